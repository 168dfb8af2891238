"""`cuts`: a bank's levels or pass mark on every scale, with the accuracy to expect."""

from dataclasses import asdict, dataclass
from typing import Any

from tailorcat.bank import Bank
from tailorcat.errors import UserError
from tailorcat.formats.options import ResponseOptions, options_of
from tailorcat.formats.response_groups import given_groups
from tailorcat.lab.cuts import (
    Conversion,
    conversions,
    expected_accuracy,
    from_labels,
    from_people,
    in_percent,
    is_learned,
)
from tailorcat.lab.decisions import Accuracy
from tailorcat.lab.inputs import bank_notes, read_matched, read_second
from tailorcat.lab.precision import MOST_LENGTH
from tailorcat.lab.score import recorded_fit
from tailorcat.lab.settings import CutScale, Placing
from tailorcat.methods.cuts import check_levels
from tailorcat.results import Result, Table, as_chance, plain
from tailorcat.settings import take

SOURCES = {"labels": "suggested by the questions' labels", "people": "suggested by people of known level"}
FIRST_GUESS = (
    "Nobody has answered these questions yet, so these cuts are only a first guess from the labels. Try the test on "
    "some people, save the bank, and ask again."
)
NO_THETA = "Nothing is known of the items yet, so there is no theta, and the accuracy is that of a typical bank."


@dataclass(frozen=True, eq=False, repr=False)
class Cuts(Result):
    bank: Bank
    source: str
    """labels, people or given."""
    starts: list[Conversion]
    accuracy: Accuracy
    test: Placing
    notes: tuple[str, ...]

    drawn_by = "cuts"

    @property
    def title(self) -> str:
        return f"Cuts for {self.bank.name}"

    @property
    def levels(self) -> dict[str, float]:
        """As the setting `levels` takes them."""
        return {each.name: each.percent for each in self.starts}

    @property
    def length(self) -> int:
        return min(self.test.length, len(self.bank), MOST_LENGTH)

    def to_dict(self) -> dict[str, Any]:
        summary = {"source": self.source, "length": self.length, "persons": self.test.persons}
        summary |= {"frozen": self.test.frozen, **asdict(self.accuracy), "notes": self.notes}
        return {"levels": self.levels, "cuts": list(map(asdict, self.starts)), "summary": plain(summary)}

    def sections(self) -> list[Table | str]:
        rows = [(each.name, f"{each.percent:g}", f"{each.raw} of {each.out_of}", each.theta) for each in self.starts]
        title = f"Where each level starts, {SOURCES.get(self.source, 'as given')}"
        accuracy = (
            f"With {self.length} items, expect about {self.accuracy.exact:.0%} of people to get the level that the "
            "whole reference set would give them"
        )
        accuracy += (
            f", and {as_chance(min(self.accuracy.within_one, 0.999))} to be within one level." if len(rows) > 2 else "."
        )
        listed = ", ".join(f"{name}={start:g}" for name, start in self.levels.items())
        use = f"--cut {self.starts[1].percent:g}" if list(self.levels) == ["fail", "pass"] else f'--levels "{listed}"'
        stops = ". A cut ends a test once it is decided, unless --min-length is the length." * use.startswith("--cut")
        table = Table(title, ("level", "percent", "raw score", "theta"), rows, digits=2)
        return [table, accuracy, f"To use these: {use}{stops}", *self.notes]


def cuts(bank: Any, *, responses: Any = None, known_levels: Any = None, **options: Any) -> Cuts:
    """Suggest cuts from the `difficulty` labels of the questions, or from `responses` of people of known level.

    Their levels are in the column "level", or the one that `group` names, or `known_levels` by id or in order.
    `levels` or `cut` gives cuts instead, on the `scale` percent, raw or theta. The accuracy is for a test of that
    `length`, sat by so many `persons`, `frozen` or not.
    """
    given, test = take(CutScale, options), take(Placing, options)
    if bank is None or sum(each is not None for each in (given.levels, given.cut, responses)) > 1:
        raise UserError("Give a bank, and at most one of levels, cut and responses.")
    if responses is None:
        items = read_second(bank, options)
        assert items is not None
        if known_levels is not None or options_of(ResponseOptions, options) != ResponseOptions():
            raise UserError("Known levels and the options of reading responses need responses. Give them too.")
        source, notes = "labels" if given.levels is None and given.cut is None else "given", bank_notes(items)
        levels = from_labels(items) if source == "labels" else _in_percent(items, given)
    else:
        if known_levels is None:
            options["group"] = options.get("group") or "level"
        record, items = read_matched(responses, bank, options)
        options_of(ResponseOptions, options)
        known = record.groups if known_levels is None else given_groups(known_levels, record.ids)
        if known is None:
            raise UserError(f"{record.name} gives nobody's level. Add a column 'level', or give known_levels.")
        source, notes = "people", list(record.notes)
        levels = from_people(recorded_fit(items, record).percent().estimate, known)
    if not is_learned(items):
        notes += [FIRST_GUESS] * (source == "labels") + [NO_THETA]
    accuracy = expected_accuracy(items, levels, test.length, test.persons, test.frozen)
    return Cuts(items, source, conversions(items, levels), accuracy, test, tuple(notes))


def _in_percent(bank: Bank, given: CutScale) -> dict[str, float]:
    wanted = given.levels or {"fail": min(0, (given.cut or 0) - 1) * (given.scale == "theta"), "pass": given.cut or 0}
    starts = sorted(wanted.items(), key=lambda level: level[1])
    if given.scale != "percent":
        # The lowest level has no lower end, whichever theta is written for it.
        lowest = [(starts.pop(0)[0], 0.0)] if given.scale == "theta" else []
        starts = lowest + [(name, in_percent(bank, start, given.scale)) for name, start in starts]
    if given.cut is not None and not 0 < dict(starts)["pass"] <= 100:
        raise UserError("The pass mark must be above 0 percent, and 100 at most.")
    check_levels(starts)
    return dict(starts)
