"""Item analysis: which questions to mend, and how far to trust the test."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from tailorcat.bank import Bank
from tailorcat.errors import UserError, suggestion
from tailorcat.formats.keys import matched
from tailorcat.formats.options import ResponseOptions
from tailorcat.formats.response_marks import read_key
from tailorcat.formats.responses import read_responses
from tailorcat.lab.analysis import telling
from tailorcat.lab.analysis.basis import Basis, records_of
from tailorcat.lab.analysis.estimates import Estimates, estimate
from tailorcat.lab.analysis.fairness import Fairness, fairness
from tailorcat.lab.analysis.items import Items
from tailorcat.lab.analysis.persons import PersonFit, person_fit
from tailorcat.lab.analysis.settings import Analysing
from tailorcat.lab.analysis.whole import WholeTest
from tailorcat.lab.inputs import read_matched, read_second, refuse_unknown
from tailorcat.methods.plan import Plan
from tailorcat.models.diagnostics.design import Design, design_of, is_complete
from tailorcat.models.diagnostics.posterior import Posterior
from tailorcat.responses import Numbered, Responses
from tailorcat.results import Result, Table, plain
from tailorcat.settings import take


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Result):
    """Each part is computed when it is first needed."""

    drawn_by: ClassVar[str] = "analysis"

    responses: Responses
    bank: Bank
    plan: Plan | None = None
    settings: Analysing = field(default_factory=Analysing)
    keys: Sequence[str] = ()

    @cached_property
    def estimates(self) -> Estimates:
        return estimate(self.responses, self.bank, self.settings.model)

    @cached_property
    def posterior(self) -> Posterior:
        return Posterior.of(self.estimates.curves, self.responses.answers)

    @cached_property
    def design(self) -> Design:
        """`unknown` where the answers are too thin to tell. It is then treated as adaptive, which is always safe."""
        answers = self.responses.answers
        if self.plan is not None and self.plan.design.method != "fixed" and not is_complete(answers):
            return "adaptive"
        found = design_of(answers, self.posterior.mean)
        return "random" if found == "unknown" and self.plan is not None else found

    @cached_property
    def basis(self) -> Basis:
        adaptive = self.design in ("adaptive", "unknown")
        return Basis(self.responses, self.bank, self.estimates.curves, adaptive, self.plan)

    @cached_property
    def per_item(self) -> Items:
        return Items(self.basis, self.estimates, self.posterior, self.keys)

    @cached_property
    def per_test(self) -> WholeTest:
        return WholeTest(self.per_item)

    @cached_property
    def person_fit(self) -> PersonFit:
        return person_fit(self.basis, self.settings.seed)

    @cached_property
    def fairness(self) -> Fairness | None:
        return fairness(self.basis, self.settings.reference_group)

    @property
    def reliability(self) -> float:
        return self.per_test.reliability

    def place_of(self, item: str) -> int:
        if item not in self.bank.index:
            raise UserError(f"There is no item '{item}'. {suggestion(item, self.bank.ids[:1000])}")
        return self.bank.index[item]

    @cached_property
    def flags(self) -> dict[str, dict[str, str]]:
        """For each item's id, its flags and their plain words, the gravest first."""
        found = self.per_item.flags
        if (groups := self.fairness) is not None:
            pairs = zip(groups.columns()["flags"], found, strict=True)
            found = [own | {name: groups.words[name] for name in more} for more, own in pairs]
        return dict(zip(self.bank.ids, found, strict=True))

    def items(self) -> list[dict[str, Any]]:
        """One record an item, as in the JSON."""
        columns = self.per_item.columns() | (self.fairness.columns() if self.fairness else {})
        columns["flags"] = [list(each) for each in self.flags.values()]
        columns["words"] = [list(each.values()) for each in self.flags.values()]
        return records_of(columns)

    def persons(self) -> list[dict[str, Any]]:
        """One record a person, as in the JSON."""
        answers = self.responses.answers
        ability, se = np.full((2, answers.n_persons), np.nan)
        ability[answers.lengths > 0], se[answers.lengths > 0] = self.estimates.ability, self.estimates.ability_se
        counts = {"id": list(self.responses.ids), "answers": answers.lengths, "right": answers.number_right()}
        return records_of({**counts, "ability": ability, "se": se, **self.person_fit.columns()})

    @cached_property
    def summary(self) -> dict[str, Any]:
        lengths = self.responses.answers.lengths
        found: dict[str, Any] = plain(
            {
                "persons": np.count_nonzero(lengths),
                "items": len(self.bank),
                "mean_length": lengths.sum() / max(np.count_nonzero(lengths), 1),
                "design": self.design,
                "model": self.estimates.model,
                "converged": self.estimates.converged,
            }
        )
        return found

    def to_dict(self) -> dict[str, Any]:
        test = self.per_test
        return {
            "items": self.items(),
            **plain({"reliability": test.reliability, "alpha": test.alpha, "dimensionality": test.dimensionality}),
            "precision": records_of(test.precision),
            "gaps": test.gaps,
            "persons": self.persons(),
            "person_fit": plain(self.person_fit.summary()),
            "fairness": plain(self.fairness.summary()) if self.fairness else None,
            "summary": self.summary,
            "notes": list(self.responses.notes),
        }

    @property
    def title(self) -> str:
        return telling.title(self)

    def sections(self) -> list[Table | str]:
        return [*telling.details(self, telling.TERMINAL_ROWS), *telling.findings(self, telling.TERMINAL_ROWS)]

    def report_sections(self) -> tuple[list[Table | str], list[Table | str]]:
        return telling.findings(self, telling.TERMINAL_ROWS), telling.details(self, telling.REPORT_ROWS)


def analysis_of(responses: Responses, bank: Bank, plan: Plan | None = None) -> Analysis:
    """The items of `responses` are the bank's, in order. `bank` is as it was before these answers."""
    return Analysis(responses, bank, plan)


def analyze(responses: Any, *, bank: Any = None, **options: Any) -> Analysis:
    """Check the items and the test against answers already collected, whether complete, incomplete or adaptive.

    `responses` and `bank` are paths, arrays or frames. The options are `model`, `reference_group`, `seed`, and those
    of `read_responses`, such as `key`.
    """
    settings = take(Analysing, options)
    refuse_unknown("analyze", Analysing, options)
    bank = read_second(bank, options)
    read = read_responses(responses, bank=bank, **options)
    record, items = read_matched(read, bank, {})
    if not len(record.answers.items):
        raise UserError(f"{record.name} has no answers, so there is nothing to analyse. Fill in 0 or 1.")
    return Analysis(record, items, None, settings, _keys(read, items, options))


def _keys(read: Responses, bank: Bank, options: dict[str, Any]) -> list[str]:
    """Each of the bank's items' key as written, so that options are named as the user names them."""
    if options.get("key") is None:
        return []
    keys = read_key(options["key"], read.item_ids, ResponseOptions(encoding=options.get("encoding")))
    if isinstance(read.item_ids, Numbered):
        return keys
    by_id = dict(zip(matched(read.item_ids, bank.ids), keys, strict=True))
    return [by_id.get(name, "") for name in bank.ids]
