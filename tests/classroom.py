"""Stored banks, tests and examinees, for tests of the server."""

import numpy as np
from django.contrib.auth.models import User
from django.utils import timezone

from tailorcat.bank import Bank, Item
from tailorcat.content import Option, Question, Text
from tailorcat.server.models import Answer, Attempt, Step
from tailorcat.server.services import attempts, banks, people, publishing
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.writing import writing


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
    return take(people.enrol(test, [people.Person(name)])[0], knows, answers)


def take(examinee, knows=lambda place: True, answers=None):
    turn = attempts.begin(examinee)
    while turn.step and turn.step.number != answers:
        turn = attempts.answer(turn.attempt.pk, turn.step.number, response(turn, knows(turn.step.place)))
    return turn


def crowd(test, size, seed=1, miskeyed=None):
    """Store many finished attempts at once, from a Rasch model in which difficulty rises with the place.

    At the place `miskeyed`, those who know the answer choose the second option, which the key calls wrong.
    """
    rng, length = np.random.default_rng(seed), test.options["length"]
    revisions = engine_of(test).revisions
    places = rng.random((size, len(revisions))).argsort(axis=1)[:, :length]
    logits = rng.normal(0.5, 1.5, (size, 1)) - np.linspace(-2, 2, len(revisions))[places]
    knows = rng.logistic(size=logits.shape) < logits
    chosen = np.where(places == miskeyed, knows, np.where(knows, 0, rng.integers(1, 4, knows.shape)))
    with writing():
        examinees = people.insert(test, [people.Person(f"Pupil {n + 1:02}") for n in range(size)])
        ended = {"stop": "length", "finished_at": timezone.now()}
        sat = Attempt.objects.bulk_create(Attempt(test=test, examinee=each, **ended) for each in examinees)
        for attempt, asked, options in zip(sat, places.tolist(), chosen.tolist(), strict=True):
            steps = [{"attempt": attempt, "number": number, "place": place} for number, place in enumerate(asked)]
            Step.objects.bulk_create(Step(revision=revisions[step["place"]], **step) for step in steps)
            Answer.objects.bulk_create(
                Answer(test=test, response=[option], option=option, mark=option == 0, counted=option == 0, **step)
                for step, option in zip(steps, options, strict=True)
            )
    return sat
