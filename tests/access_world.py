"""One author's things, and everyone who might ask for them. For tests/server/test_access.py."""

from dataclasses import replace

import bank_uploads
import classroom
from django.db import connection
from django.test import Client

from tailorcat.bank import Item
from tailorcat.content import Question, Text
from tailorcat.server.api import tokens
from tailorcat.server.examinee import shown
from tailorcat.server.services import accounts, attempts, banks, people, publishing, releases, uploads
from tailorcat.server.services.engines import engine_of

SECRETS = "Private bank", "Pupil One", "Which?", "Program of author", "Private platform"
"""The owner's words, which a refusal must not show."""


def stored():
    """Every row of every table."""
    with connection.cursor() as cursor:
        found = {}
        for table in connection.introspection.table_names(cursor):
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)} ORDER BY 1")
            found[table] = cursor.fetchall()
        return found


def _bank():
    """Every question has a picture. The sixth is typed, and the seventh is a pilot."""
    made, picture = classroom.bank(7), Text('<p>Which? <img src="dot.png" alt="dot"></p>', "html")
    items = [replace(item, question=replace(item.question, text=picture)) for item in made]
    items[5] = Item("typed", Question("short_answer", picture, accepted=("yes",)), difficulty="3", level=3)
    items[6] = replace(items[6], use="pilot")
    return replace(made, items=tuple(items), name="Private bank", media={"dot.png": bank_uploads.PNG})


def _bearing(author):
    return Client(headers={"Authorization": f"Bearer {tokens.issue(author, f'Program of {author}')}"})


class World:
    """`test` is open, for practice. Its first pupil is on their second question. `closed` has final results."""

    def __init__(self):
        self.owner, self.rival = classroom.author(), classroom.author("rival")
        self.bank, self.unused = banks.store(self.owner, _bank()), banks.store(self.owner, classroom.bank(3))
        self.draft = uploads.begin(self.owner, "more.csv", b"question,A,B,answer\nIs it?,yes,no,A\n", None)
        self.closed, self.test = self._published(), self._published(mode="practice", minutes=60)
        self.graded, self.quitter, self.absent = self.closed.examinees.order_by("pk")
        self._answer(self.graded, 3)
        self._answer(self.quitter, 1)
        releases.close(self.closed, self.owner)
        self.release = self.closed.releases.get()
        self.pupil, classmate, _ = self.test.examinees.order_by("pk")
        self.turn = self._answer(self.pupil, 1)
        attempts.begin(classmate)
        self.picture = next(iter(shown.asked(self.test.slug, engine_of(self.test).revisions[0]).media))
        self.clients = {
            "nobody": Client(),
            "examinee": self._joined(self.pupil),
            "other examinee": self._joined(classmate),
            "other author": self._signed_in(self.rival),
            "other token": _bearing(self.rival),
            "owner token": _bearing(self.owner),
            "owner": self._signed_in(self.owner),
        }
        self.invited = accounts.invite("invited")
        self.rivals_test = classroom.published(owner="rival")
        for test in self.test, self.rivals_test:
            releases.standings_of(test)  # Otherwise the first page to read them would store them.

    def _published(self, **fields):
        roster = [people.Person(f"Pupil {name}") for name in ("One", "Two", "Three")]
        fields |= {"roster": roster, "access": "roster", "levels": [["Low", 0], ["High", 50]]}
        return publishing.publish(self.bank, "A test", {"length": 3, "seed": 1}, **fields)

    def _answer(self, examinee, count):
        turn = attempts.begin(examinee)
        while turn.step and (count == 3 or turn.step.number < count):
            turn = attempts.answer(turn.attempt.pk, turn.step.number, [0] if turn.step.order else "no")
        return turn

    def _joined(self, examinee):
        client = Client()
        client.post(f"/t/{self.test.slug}/", {"code": people.code_of(examinee)}, follow=True)
        return client

    def _signed_in(self, author):
        client = Client()
        client.force_login(author)
        return client
