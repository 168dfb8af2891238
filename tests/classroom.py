"""Stored banks, tests and examinees, for tests of the server."""

from django.contrib.auth.models import User

from tailorcat.bank import Bank, Item
from tailorcat.content import Option, Question, Text
from tailorcat.server.services import attempts, banks, people, publishing


def question(number, **fields):
    options = tuple(Option(Text(f"option {number}{letter}"), letter == "a") for letter in "abcd")
    return Question("single_choice", Text(f"Question number {number}?"), options, **fields)


def bank(count=12):
    """Each key is the first option. Topics alternate, and difficulty rises from 1 to 3."""
    items = (
        Item(f"q{n}", question(n), ("even", "odd")[n % 2], difficulty=str(1 + 3 * n // count), level=1 + 3 * n // count)
        for n in range(count)
    )
    return Bank(tuple(items), "made up")


def author(name="author"):
    return User.objects.filter(username=name).first() or User.objects.create_user(name, password="a long password")


def published(items=None, options=None, owner="author", **fields):
    stored = banks.store(author(owner), bank() if items is None else items)
    return publishing.publish(stored, "A test", {"length": 5, "seed": 1} | (options or {}), **fields)


def response(turn, right):
    """A response to a question of `bank`, in the order shown."""
    return [turn.step.order.index(0 if right else 1)]


def sit(test, name, knows=lambda place: True, answers=None):
    """Enrol someone, and answer that many questions or all. `knows` says from a place whether they get it right."""
    turn = attempts.begin(people.enrol(test, [people.Person(name)])[0])
    while turn.step and turn.step.number != answers:
        turn = attempts.answer(turn.attempt.pk, turn.step.number, response(turn, knows(turn.step.place)))
    return turn
