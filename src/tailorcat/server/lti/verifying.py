"""Checking and reading a platform's launch (Security Framework 5.1.3; LTI Core 5.3; Deep Linking 4.4).

PyLTI1p3's own check is not used: it accepts a nonce twice, a token that never expires, and audiences beside ours.
"""

from datetime import timedelta
from typing import Any

import jwt
from django.utils import timezone
from django.utils.translation import gettext as _
from pylti1p3.exception import LtiException
from pylti1p3.message_validators.deep_link import DeepLinkMessageValidator
from pylti1p3.message_validators.resource_message import ResourceMessageValidator

from tailorcat.errors import UserError
from tailorcat.server.lti.fetching import Guarded, Unreachable
from tailorcat.server.lti.messages import CLAIM, DEEP, GRADES, MEMBER, SCORES, TEST_USER, Message
from tailorcat.server.lti.models import Platform
from tailorcat.server.lti.origins import origin_of
from tailorcat.server.services.writing import writing

SKEW = timedelta(seconds=60)
KEYS_LAST, KEYS_REST = timedelta(hours=1), timedelta(seconds=10)


def verified(platform: Platform, token: str, nonce: str) -> Message:
    registration = platform.registration
    client = registration.client_id
    try:
        claims = jwt.decode(
            token,
            _key(platform, jwt.get_unverified_header(token).get("kid")),
            algorithms=["RS256"],
            audience=client,
            issuer=registration.issuer,
            leeway=SKEW,
            options={"require": ["exp", "iat", "sub", "nonce"]},
        )
    except UserError:
        raise
    except (jwt.ExpiredSignatureError, jwt.ImmatureSignatureError):
        raise UserError(_("The launch is out of date. If this goes on, one server’s clock is wrong.")) from None
    except (jwt.PyJWTError, ValueError):
        raise UserError(_("The launch does not match this platform’s registration.")) from None
    if claims["aud"] not in (client, [client]) or claims.get("azp", client) != client or claims["nonce"] != nonce:
        raise UserError(_("The launch does not match this platform’s registration."))
    try:
        message = _read(claims)
    except (LtiException, LookupError, AttributeError, TypeError, ValueError):
        raise UserError(_("The platform sent an incomplete launch, or a kind that tailorcat does not take.")) from None
    if not registration.deployments.filter(deployment_id=message.deployment, is_active=True).exists():
        raise UserError(_("The test’s author has not registered the deployment ID %s.") % message.deployment)
    return message


def _key(platform: Platform, kid: str | None) -> jwt.PyJWK:
    """An unknown key makes us ask again, since platforms rotate them; but anyone can send one, so not at once."""
    age = timezone.now() - platform.keys_at if platform.keys_at else KEYS_LAST
    if age >= (KEYS_LAST if _named(platform, kid) else KEYS_REST):
        try:
            platform.keys = _fetched_keys(platform)
        except Unreachable:
            if not _named(platform, kid):
                raise
        finally:
            with writing(f"platform {platform.pk}"):
                Platform.objects.filter(pk=platform.pk).update(keys=platform.keys, keys_at=timezone.now())
    if not (key := _named(platform, kid)):
        raise UserError(_("The launch was not signed with a key that the platform publishes."))
    return jwt.PyJWK(key, "RS256")


def _named(platform: Platform, kid: str | None) -> dict[str, str] | None:
    return next((key for key in platform.keys if key["kid"] == kid), None)


def _fetched_keys(platform: Platform) -> list[dict[str, str]]:
    with Guarded() as session:
        response = session.get(platform.registration.keyset_url)
    try:
        keys = (key for key in response.json()["keys"] if key["kty"] == "RSA" and "kid" in key)
        return [{part: _text(key[part]) for part in ("kty", "kid", "n", "e")} for key in keys]
    except (ValueError, LookupError, TypeError):
        raise Unreachable(_("The platform’s key set address did not give its keys.")) from None


def _read(claims: dict[str, Any]) -> Message:
    [kind] = (each for each in (ResourceMessageValidator(), DeepLinkMessageValidator()) if each.can_validate(claims))
    kind.validate(claims)
    deep = claims[DEEP + "deep_linking_settings"] if isinstance(kind, DeepLinkMessageValidator) else None
    if deep and not origin_of(deep["deep_link_return_url"]):
        raise ValueError
    # Only roles in this course count: a student here may be an instructor elsewhere in the institution.
    # LTI Core A.2.3 lets such a role be given by its last word alone.
    roles = {f"{MEMBER}#{role}" if role.isalnum() else role for role in claims[CLAIM + "roles"]}
    staff = {f"{MEMBER}#Instructor", f"{MEMBER}#Administrator"}
    course, grades = claims.get(CLAIM + "context") or {}, claims.get(GRADES) or {}
    name = _text(claims.get("name")) or _text(f"{_text(claims.get('given_name'))} {_text(claims.get('family_name'))}")
    return Message(
        subject=_id(claims["sub"]),
        name=(name or _("User %s") % claims["sub"])[:200],
        teaches=bool(roles & staff) or any(role.startswith(f"{MEMBER}/Instructor#") for role in roles),
        learns=f"{MEMBER}#Learner" in roles,
        pretends=TEST_USER in roles,
        deployment=_id(claims[CLAIM + "deployment_id"]),
        resource="" if deep else _id(claims[CLAIM + "resource_link"]["id"]),
        course=_text(course.get("title") or course.get("label"))[:200],
        slug=_text((claims.get(CLAIM + "custom") or {}).get("test")),
        column=_text(grades.get("lineitem")) if SCORES in grades.get("scope", ()) else "",
        deep=deep,
    )


def _text(value: object) -> str:
    return " ".join(str(value or "").replace("\0", "").split())


def _id(value: object) -> str:
    """Never shortened or tidied, which could make two people one."""
    if not isinstance(value, str | int) or not 0 < len(str(value)) <= 255 or not str(value).isprintable():
        raise ValueError
    return str(value)
