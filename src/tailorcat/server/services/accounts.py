"""Authors' accounts. There is no signing up: whoever can run commands on the server hands out one-time links."""

from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.translation import gettext as _

from tailorcat.errors import UserError
from tailorcat.server.services.writing import writing

DEMO_NAME = "demo author"
"""No chosen user name may hold a space, so nobody can take this one."""


class _Tokens(PasswordResetTokenGenerator):
    """Signed, and spent by the next change of password or sign-in. They expire after PASSWORD_RESET_TIMEOUT."""

    def __init__(self, purpose: str) -> None:
        super().__init__()
        self.key_salt = f"tailorcat.accounts.{purpose}"

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        # Django's own drops the microseconds, so a sign-in within a second of the last would not spend the token.
        return f"{user.pk}:{user.password}:{user.last_login and user.last_login.timestamp()}:{timestamp}"


SETUP_TOKENS, DEMO_TOKENS = _Tokens("setup"), _Tokens("demo")


def first_author() -> User:
    """The earliest author, made if there is none, so that a bank has an owner before anyone has a password."""
    with writing():
        return User.objects.exclude(username=DEMO_NAME).order_by("pk").first() or User.objects.create_user("author")


def demo_author() -> User:
    with writing():
        return User.objects.filter(username=DEMO_NAME).first() or User.objects.create_user(DEMO_NAME)


def invite(username: str) -> User:
    """A further author, who cannot sign in until they have followed their `setup_link`."""
    user = User(username=User.normalize_username(username.strip()))
    user.set_unusable_password()
    with writing():
        if User.objects.filter(username__iexact=user.username).exists():
            raise UserError(_("There is already an author named “%s”. Choose another name.") % user.username)
        try:
            user.full_clean()
        except ValidationError:
            message = _("“%s” cannot be a user name. Use up to 150 letters, digits and @ . + - _ with no spaces.")
            raise UserError(message % username) from None
        user.save()
    return user


def link_to(page: str, *parts: object) -> str:
    """One of the author's pages. Naming their URLs alone spares a command, or the worker, loading the API."""
    return settings.PUBLIC_URL + reverse(page, "tailorcat.server.author.urls", parts)


def setup_link(user: User) -> str:
    """Where to choose a password, whether the first or in place of a forgotten one."""
    if user.username == DEMO_NAME:
        raise UserError(_("The demo author has no password. Run “tailorcat demo” for a link that signs in."))
    return link_to("setup", user.pk, SETUP_TOKENS.make_token(_fresh(user)))


def demo_link() -> str:
    """Signs in the demo author, and shows the simulated class's results."""
    return link_to("demo", DEMO_TOKENS.make_token(demo_author()))


def setting_up(pk: int, token: str) -> User | None:
    """Whose setup link this is, while it holds."""
    user = User.objects.filter(pk=pk, is_active=True).first()
    return user if SETUP_TOKENS.check_token(user, token) else None


def entering_demo(token: str) -> User | None:
    user = User.objects.filter(username=DEMO_NAME, is_active=True).first()
    return user if DEMO_TOKENS.check_token(user, token) else None


def _fresh(user: User) -> User:
    """A token made from an instance read before the last sign-in would be born spent."""
    return User.objects.get(pk=user.pk)
