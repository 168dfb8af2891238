"""Making and revoking tokens, and finding whose one is."""

import hmac
import secrets

from django.conf import settings
from django.contrib.auth.models import User

from tailorcat.server.api.models import Token
from tailorcat.server.models import Attempt, Media, QuestionBank, Test
from tailorcat.server.services import hot_queries
from tailorcat.server.services.writing import writing

PREFIX = "tct_"
"""So that a token left in a file can be recognised."""

_BANK = f"{QuestionBank._meta.db_table} b"
_TEST = f"{_BANK} JOIN {Test._meta.db_table} t ON t.bank_id = b.id"
_OWNERS = {
    "bank_id": f"{_BANK} WHERE NOT b.draft AND b.id = %s",
    "media_id": f"{_BANK} JOIN {Media._meta.db_table} m ON m.bank_id = b.id WHERE NOT b.draft AND m.id = %s",
    "test_id": f"{_TEST} WHERE t.id = %s",
    "attempt_id": f"{_TEST} JOIN {Attempt._meta.db_table} a ON a.test_id = t.id WHERE NOT a.preview AND a.id = %s",
}
"""By the name of a path's parameter."""
_HOLDER = (
    f"FROM {Token._meta.db_table} k JOIN {User._meta.db_table} u ON u.id = k.owner_id "
    "WHERE u.is_active AND k.digest = %s"
)


def issue(owner: User, name: str) -> str:
    """The token itself, which is not stored and cannot be shown again."""
    token = PREFIX + secrets.token_hex(24)
    with writing():
        Token.objects.create(owner=owner, name=name, digest=_digest(token), ending=token[-4:])
    return token


def revoke(owner: User, pk: int) -> bool:
    """Whether they had such a token."""
    with writing():
        return Token.objects.filter(owner=owner, pk=pk).delete()[0] > 0


def holder(token: str, kind: str = "bank_id", pk: int = 0) -> tuple[int, bool] | None:
    """The token's author, and whether they own that thing. Nothing is cached, so revoking takes effect at once."""
    sql = f"SELECT k.owner_id, (SELECT b.owner_id FROM {_OWNERS[kind]}) {_HOLDER}"
    found = hot_queries.fetch(sql, pk if pk < 2**63 else 0, _digest(token))
    return (found[0][0], found[0][0] == found[0][1]) if found else None


def _digest(token: str) -> str:
    return hmac.digest(f"tailorcat.token {settings.SECRET_KEY}".encode(), token.encode(), "sha256").hex()
