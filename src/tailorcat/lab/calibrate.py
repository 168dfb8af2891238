"""Estimating item parameters from answers already collected."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from tailorcat.arrays import Bools, Floats
from tailorcat.bank import Bank, Item, Remark
from tailorcat.errors import UserError, listed
from tailorcat.formats.keys import matched
from tailorcat.formats.responses import read_responses
from tailorcat.formats.writing import write_bank
from tailorcat.lab.inputs import read_matched, read_second, refuse_unknown
from tailorcat.lab.settings import Calibrating
from tailorcat.models.calibration.fit import Fit, fit
from tailorcat.models.calibration.links import linked_groups
from tailorcat.models.calibration.uncertainty import standard_errors
from tailorcat.responses import Numbered, Responses
from tailorcat.results import SHOWN_ROWS, Result, Table, plain
from tailorcat.settings import take

FEW_ANSWERS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(Result):
    """Standard errors can cost more than the fit, so they are computed when first needed."""

    model: str
    fit: Fit
    remarks: tuple[str, ...]

    drawn_by = "calibration"

    @property
    def log_likelihood(self) -> float:
        """Marginal, without the priors."""
        return self.fit.expected.log_likelihood

    @property
    def converged(self) -> bool:
        return self.fit.converged

    @cached_property
    def _errors(self) -> tuple[Floats, bool]:
        return standard_errors(self.fit)

    @property
    def notes(self) -> tuple[str, ...]:
        rough = "The standard errors are approximate: each item was taken alone, with the uncertainty of the scale."
        return self.remarks if self._errors[1] else (*self.remarks, rough)

    @cached_property
    def bank(self) -> Bank:
        """The items, with their questions if a bank was given, their parameters, standard errors and answer counts."""
        return self.fit.estimated_bank(self._errors[0])

    def save(self, path: str | PathLike[str]) -> list[Remark]:
        """Write `bank`, and return what the file's format could not hold."""
        return write_bank(self.bank, path)

    def items(self) -> list[dict[str, Any]]:
        """One record an item, as in the JSON. `answers` counts those in these responses."""
        columns = {
            "id": self.bank.ids,
            **asdict(self.fit.curves()),
            **{name: self.bank.column(name) for name in ("se_a", "se_b", "se_c")},
            "answers": self.fit.counts.sum(axis=1),
            "right": self.fit.counts[:, 1],
            "anchor": self.fit.anchors,
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*plain(columns).values(), strict=True)]

    @property
    def summary(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "persons": self.fit.cohort.answers.n_persons,
            "mean": self.fit.mean,
            "sd": self.fit.sd,
            "log_likelihood": self.log_likelihood,
            "converged": self.converged,
            "iterations": self.fit.iterations,
        }

    def to_dict(self) -> dict[str, Any]:
        return {"items": self.items(), **self.summary, "notes": list(self.notes)}

    def sections(self) -> list[Table | str]:
        items, title = self.items(), "Items"
        if len(items) > 10 * SHOWN_ROWS:
            items, title = items[:SHOWN_ROWS], f"The first {SHOWN_ROWS} of {len(items):,} items (the JSON lists all)"
        return [self._table(title, items), *self._overview()]

    def report_sections(self) -> tuple[list[Table | str], list[Table | str]]:
        return self._overview(), [self._table("Items", self.items())]

    def _overview(self) -> list[Table | str]:
        summary = [(name.replace("_", " "), value) for name, value in self.summary.items()]
        return [Table("Summary", ("", ""), summary), *self.notes]

    def _table(self, title: str, items: list[dict[str, Any]]) -> Table:
        shown = ["id", "answers", "right", "a", "se_a", "b", "se_b"]
        shown += ["c", "se_c"] if any(item["c"] for item in items) else []
        shown += ["anchor"] if self.fit.anchors.any() else []
        return Table(title, shown, [[item[name] for name in shown] for item in items])


def calibrate(responses: Any, *, bank: Any = None, **options: Any) -> Calibration:
    """Estimate item curves by marginal likelihood (Bock and Aitkin, 1981). An item not given is not wrong.

    `responses` and `bank` are paths, arrays or frames. Items of `bank` that have parameters are anchors, and keep
    them. The options are `model`, `priors`, `anchors`, `max_iterations`, and those of `read_responses`.
    """
    settings = take(Calibrating, options)
    refuse_unknown("calibrate", Calibrating, options)
    bank = read_second(bank, options)
    record = read_responses(responses, bank=bank, **options)
    if bank is not None:
        record, bank = _with_new_items(record, bank)
    record, items = read_matched(record, bank, {})
    if not len(record.answers.items):
        raise UserError(f"{record.name} has no answers, so there is nothing to calibrate. Fill in 0 or 1.")
    found = fit(
        items,
        record.answers,
        settings.model,
        anchored=settings.anchors,
        priors=settings.priors,
        most_iterations=settings.max_iterations,
    )
    return Calibration(settings.model, found, (*record.notes, *_design_notes(found), *_fit_notes(found)))


def _with_new_items(record: Responses, bank: Bank) -> tuple[Responses, Bank]:
    """A bank may hold only the anchors."""
    new = [name for name in matched(record.item_ids, bank.ids) if name not in bank.index]
    if isinstance(record.item_ids, Numbered) or not new:
        return record, bank
    note = f"These items are not in {bank.name}, and were added as new: {listed(new)}."
    return replace(record, notes=(*record.notes, note)), replace(bank, items=(*bank.items, *map(Item, new)))


def _design_notes(found: Fit) -> Iterator[str]:
    answered, anchors = found.model.answered[:-1], found.anchors
    if anchors.any() and not (anchors & answered).any():
        yield (
            "The design is unlinked: nobody answered an anchor, so the new items are on this cohort's own scale and "
            "cannot be compared with the bank's. Give some of the bank's calibrated items to the same people."
        )
    elif anchors.all():
        yield "Every item is an anchor, so only the cohort was estimated. --no-anchors estimates the items afresh."
    if len(groups := linked_groups(found.cohort.answers, answered, anchors)) > 1:
        apart = listed(found.bank.ids[place] for group in groups[1:] for place in group)
        yield (
            f"The design is unlinked: no person or anchor joins its {len(groups):,} groups of items, so their "
            f"difficulties compare only if their takers are equally able. Apart from the first group: {apart}. "
            "Give the groups some items in common."
        )


def _fit_notes(found: Fit) -> Iterator[str]:
    totals, estimated = found.counts.sum(axis=1), ~found.anchors
    cases: list[tuple[Bools, str]] = [
        (totals == 0, "Nobody answered these items, so they have the prior's values: {}."),
        (
            (totals > 0) & ~found.counts.all(axis=1),
            "These items were always right or always wrong, so their values rest on the prior: {}.",
        ),
        ((totals > 0) & (totals < FEW_ANSWERS), f"These items have under {FEW_ANSWERS} answers, so are rough: {{}}."),
        (found.curves().a < 0, "Abler people do worse on these items, so check their keys: {}."),
        (found.runaway, "The fit did not converge: these items have no finite estimate: {}. Turn the priors on."),
    ]
    for flagged, message in cases:
        if len(places := np.flatnonzero(flagged & estimated)):
            yield message.format(listed(found.bank.ids[place] for place in places))
    if not found.settled:
        yield (
            f"The fit did not converge in {found.iterations:,} iterations. "
            "Raise --max-iterations, keep the priors on, or choose a simpler model."
        )
