"""A result, in words that a parent follows. A sentence is said only where it is true of that person."""

from django.utils.translation import gettext as _

from tailorcat.server.services.explaining import Account, Rescoring
from tailorcat.server.services.gradebook import Score
from tailorcat.server.services.standings import whole

NOTICEABLE = 2
"""In points of percent."""


def why(score: Score, account: Account, *, frozen: bool) -> list[str]:
    share = 100 * score.right / score.asked
    figures = {
        **{name: whole(getattr(score, name)) for name in ("percent", "low", "high", "right", "asked")},
        **{name: round(getattr(account, name)) for name in ("size", "theirs", "typical", "alone")},
        "share": whole(share),
        "group": _("earlier classes") if frozen else _("the class"),
    }
    said = [_("They got %(right)d of %(asked)d right, which is %(share)d%%.")]
    if account.complete:
        said.append(_("They answered every question, so that is the result."))
        return [each % figures for each in said]
    said.append(
        _(
            "They were asked only some of the questions, so the result, %(percent)d%%, is an estimate of how much of "
            "the whole set of %(size)d they would get right."
        )
    )
    hardness = _sign(account.typical - account.theirs)
    said.append(_difficulty(hardness))
    if _sign(account.alone - share) not in (0, hardness):
        said.append(_("It also matters which answers were right: some questions tell more, and some can be guessed."))
    pull = _sign(score.percent - account.alone)
    if pull and pull == _sign(account.typical - account.alone):
        luck = (
            _("Luck plays a part in a short test, so the result is drawn up, towards the average of %(group)s.")
            if pull > 0
            else _("Luck plays a part in a short test, so the result is drawn down, towards the average of %(group)s.")
        )
        said.append(_("Their answers alone point to about %(alone)d%%.") + " " + luck)
    said.append(_("Nine times in ten, the true figure is in the likely range: here %(low)d%% to %(high)d%%."))
    return [each % figures for each in said]


def _sign(points: float) -> int:
    return (points >= NOTICEABLE) - (points <= -NOTICEABLE)


def _difficulty(hardness: int) -> str:
    if hardness > 0:
        return _(
            "Their questions were harder than typical: %(group)s would get %(theirs)d%% of them right, against "
            "%(typical)d%% of the whole set. The result gives credit for that."
        )
    if hardness < 0:
        return _(
            "Their questions were easier than typical: %(group)s would get %(theirs)d%% of them right, against "
            "%(typical)d%% of the whole set. The result allows for that."
        )
    return _("Their questions were about as hard as the whole set, of which %(group)s would get %(typical)d%% right.")


def rescoring(found: Rescoring) -> str:
    """Empty if it touched neither an answer of theirs nor their percent. It says nothing of who else was concerned."""
    before, after = map(whole, found.percents or (0, 0))
    if found.answer is None and before == after:
        return ""
    said = [_what(found)]
    if found.marks:
        gained = found.marks[1]
        said.append(
            _("Their answer went from wrong to right.") if gained else _("Their answer went from right to wrong.")
        )
    elif found.answer and "was" in found.act.detail:
        said.append(_("Their mark stayed the same."))
    if before != after:
        said.append(_("The result went from %(before)d%% to %(after)d%%.") % {"before": before, "after": after})
    elif found.percents:
        said.append(_("The result stayed at %d%%.") % after)
    return " ".join(said)


def _what(found: Rescoring) -> str:
    if found.act.kind == "void":
        return _("Another attempt was struck out, and everyone was scored again.")
    if found.answer is None:
        return _("A question that they did not answer was amended, and everyone was scored again.")
    words = {
        "withdraw": _("Question %(number)d was withdrawn, so their answer no longer counted."),
        "reinstate": _("Question %(number)d was put back, so their answer counted again."),
    }.get(found.act.kind, _("The key of question %(number)d was changed from “%(was)s” to “%(now)s”."))
    return str(words % (found.act.detail | {"number": found.answer.number + 1}))
