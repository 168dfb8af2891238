"""An author's decisions about people and typed answers, in words."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from tailorcat.server.models import Act, Examinee


def describe(act: Act) -> str:
    """Plain text, which a page must escape. It is empty for a kind of act that is not described here."""
    detail = act.detail
    match act.kind:
        case "add_people":
            words = ngettext("Added %(count)d person.", "Added %(count)d people.", detail["count"])
        case "accept_answer":
            words = ngettext(
                "Accepted “%(answer)s” for question %(item)s. %(answers_changed)d mark changed.",
                "Accepted “%(answer)s” for question %(item)s. %(answers_changed)d marks changed.",
                detail["answers_changed"],
            )
        case "void" if detail["reissued"]:
            words = _("Voided the attempt of %(name)s, and issued a new code.")
        case "void":
            words = _("Voided the attempt of %(name)s.")
        case "set_level" if detail["level"]:
            words = _("Set the level of %(name)s to %(level)s.")
        case "set_level":
            words = _("Gave %(name)s the level that their answers earn.")
        case "link_learner" if detail["linked"]:
            words = _("Linked %(name)s to their other tests.")
        case "link_learner":
            words = _("Unlinked %(name)s from their other tests.")
        case "no_names":
            words = _("Stopped joining by name, since a course now gives this test.")
        case _other:
            return ""
    reason = " " + _("Reason: %(reason)s") if detail.get("reason") else ""
    return str((words + reason) % (detail | {"name": _name(act)}))


def _name(act: Act) -> str:
    who = {"attempt": act.detail["attempt"]} if "attempt" in act.detail else {"pk": act.detail.get("person")}
    return Examinee.objects.filter(test_id=act.test_id, **who).values_list("name", flat=True).first() or _(
        "a deleted person"
    )
