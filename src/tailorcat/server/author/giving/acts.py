"""What was done to a test, in words."""

from datetime import datetime

from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from tailorcat.server.models import Act, Examinee


def describe(act: Act) -> str:
    """Plain text, which a page must escape. Times are in the current zone."""
    detail = dict(act.detail)
    if "attempt" in detail or "person" in detail:
        detail["name"] = _name(act)
    if act.kind == "reschedule":
        detail["opens"] = _time(detail["opens_at"]) or _("at once")
        detail["closes"] = _time(detail["closes_at"]) or _("by hand")
    reason = " " + _("Reason: %(reason)s") if detail.get("reason") else ""
    return (_sentence(act) + reason) % detail


def _sentence(act: Act) -> str:
    detail = act.detail
    match act.kind:
        case "close":
            return _("Closed the test.")
        case "reschedule":
            return _("Changed the times: opens %(opens)s, closes %(closes)s.")
        case "correct_key":
            return ngettext(
                "Corrected the key of question %(item)s from “%(was)s” to “%(now)s”. %(answers_changed)d mark changed.",
                "Corrected the key of question %(item)s from “%(was)s” to “%(now)s”. "
                "%(answers_changed)d marks changed.",
                detail["answers_changed"],
            )
        case "withdraw":
            return _("Withdrew question %(item)s.")
        case "reinstate":
            return _("Put question %(item)s back.")
        case "accept":
            return _("Accepted the incomplete attempt of %(name)s.")
        case "unaccept":
            return _("Took the grade from the incomplete attempt of %(name)s.")
        case "delete_person":
            return _("Deleted a person’s data.")
        case "cap_exposure" if detail["rate"] < 1:
            return _(
                "Capped exposure, because the test is open for more than a day: "
                "no question goes to more than about half of its people."
            )
        case "cap_exposure":
            return _(
                "Left exposure uncapped, although the test is open for more than a day: "
                "it has too few questions for a cap to hold."
            )
        case "add_people":
            return ngettext("Added %(count)d person.", "Added %(count)d people.", detail["count"])
        case "accept_answer":
            return ngettext(
                "Accepted “%(answer)s” for question %(item)s. %(answers_changed)d mark changed.",
                "Accepted “%(answer)s” for question %(item)s. %(answers_changed)d marks changed.",
                detail["answers_changed"],
            )
        case "void" if detail["reissued"]:
            return _("Voided the attempt of %(name)s, and issued a new code.")
        case "void":
            return _("Voided the attempt of %(name)s.")
        case "set_level" if detail["level"]:
            return _("Set the level of %(name)s to %(level)s.")
        case "set_level":
            return _("Gave %(name)s the level that their answers earn.")
        case "link_learner" if detail["linked"]:
            return _("Linked %(name)s to their other tests.")
        case "link_learner":
            return _("Unlinked %(name)s from their other tests.")
        case "no_names":
            return _("Stopped joining by name, since a course now gives this test.")
    return act.kind


def _time(written: str | None) -> str:
    return date_format(localtime(datetime.fromisoformat(written)), "j M Y, H:i") if written else ""


def _name(act: Act) -> str:
    who = {"attempt": act.detail["attempt"]} if "attempt" in act.detail else {"pk": act.detail.get("person")}
    return Examinee.objects.filter(test_id=act.test_id, **who).values_list("name", flat=True).first() or _(
        "a deleted person"
    )
