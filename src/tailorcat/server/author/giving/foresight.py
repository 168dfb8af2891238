"""What the publishing form can say of a test before it exists: its precision, its pilots, and where to cut."""

from collections import Counter, defaultdict
from typing import Any

from django.utils.translation import gettext as _

from tailorcat.bank import Bank, Item
from tailorcat.errors import UserError, listed
from tailorcat.methods.cuts import check_levels
from tailorcat.methods.plan import Design
from tailorcat.server.author.giving.method_fields import PREFIX
from tailorcat.server.author.giving.pasted import levels_text, read_placed
from tailorcat.server.author.giving.publish_form import PublishForm
from tailorcat.server.services import banks, learners, references, releases
from tailorcat.sitting.pilots import KNOWN_ENOUGH, Pilots, is_known, split

WAYS = "cuts_from_labels", "cuts_from_people", "cuts_as_typed"
"""The names of the buttons that ask for cuts."""


def precision(form: PublishForm) -> dict[str, Any]:
    from tailorcat.lab.precision import MOST_LENGTH, enough_to_grade, sample_of

    length, class_size = form.sizes()
    items = banks.as_learned(form.bank, references.for_a_test(form.bank, anew=form.starts_anew, sample=sample_of)[0])
    if not (scored := _scored(items, form)):
        return {}
    found = enough_to_grade(items, length, class_size, form.is_frozen)
    short = not found.enough and form.given.get("mode", "exam") == "exam"
    whole = form.stock <= MOST_LENGTH
    fixed_length = len(scored) if whole else length
    is_fixed = form.given.get(PREFIX + "method") == "fixed" and length >= fixed_length
    return {
        "precision": found.around,
        "length": min(length, len(scored)),
        "class_size": class_size,
        "measured": all(item.b is not None and item.answers != 0 for item in scored),
        "little_known": round(100 * sum(not is_known(item) for item in scored) / len(scored)),
        "known_enough": KNOWN_ENOUGH,
        "too_short": short and found,
        "fixed_length": None if is_fixed else fixed_length,
        "fixed_is_whole": whole,
    }


def pilots(form: PublishForm) -> dict[str, int]:
    """How many there are, and how many each person gets. Only questions that could be pilots are loaded."""
    in_use, length = banks.in_use(form.bank), form.sizes()[0]
    newcomers = form.is_frozen and form.reference and not form.starts_anew
    outside = in_use.filter(in_reference=False) if newcomers else in_use.filter(pilot=True)
    counted = form.bank.revisions.filter(in_reference=True) if newcomers else in_use
    if not (member := counted.filter(pilot=False).first()) or not outside.exists():
        return {}
    items = banks.as_learned(form.bank, [member, *outside])
    found = split(items, bool(newcomers))[1]
    design = Design(length=length, pilots=form.given.get(PREFIX + "pilots"))
    return {"stock": len(found), "each": Pilots(items, found, design, length).each}


def cuts(form: PublishForm, way: str) -> dict[str, Any]:
    """Raises UserError if none can be suggested in that way."""
    from tailorcat.lab.cuts import conversions, expected_accuracy, from_labels, from_people, is_learned

    items = banks.as_learned(form.bank, references.for_a_test(form.bank, anew=form.starts_anew)[0])
    if not (scored := _scored(items, form)):
        raise UserError(_("The bank has no questions that this test could score."))
    if way == "cuts_as_typed":
        check_levels(typed := form.given.get("levels", []))
        levels = dict(typed)
    else:
        levels = from_labels(items) if way == "cuts_from_labels" else from_people(*_placed(form))
    length, class_size = form.sizes()
    accuracy = expected_accuracy(items, levels, min(length, len(scored)), class_size, form.is_frozen)
    return {
        "rows": conversions(items, levels),
        "right": round(100 * accuracy.exact),
        "near": round(100 * accuracy.within_one),
        "text": "" if way == "cuts_as_typed" else levels_text(levels.items()),
        "first_guess": way == "cuts_from_labels" and not is_learned(items),
    }


def _scored(items: Bank, form: PublishForm) -> list[Item]:
    """Those that would be asked, and count."""
    if all(item.use for item in items):
        return []
    return [item for item in split(items, form.is_frozen)[0] if not item.use]


def _placed(form: PublishForm) -> tuple[list[float], list[str]]:
    """The percent and the known level of each person pasted."""
    test, placed = form.sat.get(form.given.get("placed_in", 0)), read_placed(form.given.get("placed", ""))
    if test is None or not placed:
        raise UserError(_("Choose an earlier test, and list some of its people with their levels."))
    if form.starts_anew:
        raise UserError(_("Their percents refer to the present reference set. Keep it, or suggest cuts from labels."))
    standings, percents = releases.standings_of(test), defaultdict(list)
    for attempt in test.attempts.filter(preview=False).select_related("examinee"):
        if attempt.graded and (row := standings.rows.get(attempt.pk)) is not None:
            percents[_plain(attempt.examinee.name)].append(float(standings.persons["percent"][row]))
    if absent := [name for name, _level in placed if _plain(name) not in percents]:
        raise UserError(_("That test has no result for %s. Check the spelling, or leave them out.") % listed(absent))
    pasted = Counter(_plain(name) for name, _level in placed)
    if twice := {name: None for name, _level in placed if len(percents[_plain(name)]) * pasted[_plain(name)] > 1}:
        raise UserError(
            _("%s comes twice, in that test or in your list. Keep to names that come once.") % listed(list(twice))
        )
    return [percents[_plain(name)][0] for name, _level in placed], [level for _name, level in placed]


def _plain(name: str) -> str:
    """A name in two columns of a spreadsheet is the same as one with a comma."""
    return " ".join(learners.key_of(name).replace(",", " ").replace(";", " ").split())
