"""The same people, tested again."""

from typing import Any

from tailorcat.server.models import Test
from tailorcat.server.services import exposure, gradebook, learners, people, publishing
from tailorcat.server.services.writing import writing


def publish(earlier: Test, title: str, length: int | None, **fields: Any) -> Test:
    """A test with the same settings, and a new code for each person. `fields` are those of Test."""
    options = {name: value for name, value in exposure.as_chosen(earlier).items() if name != "seed"} | {
        "length": length
    }
    kept = {name: getattr(earlier, name) for name in ("mode", "shows", "minutes")}
    roster = _roster(earlier)
    return publishing.publish(earlier.bank, title, options, roster=roster, access=Test.Access.ROSTER, **kept | fields)


def _roster(test: Test) -> list[people.Person]:
    """Namesakes from an open link are numbered, so that each gets the right code."""
    found: dict[int, people.Person] = {}
    taken = set()
    with writing():
        for each in gradebook.examinees(test).reverse():
            found.setdefault(
                learner := learners.identified(each), people.Person(each.name, each.extra_time, learner=learner)
            )
    roster = []
    for person in reversed(found.values()):
        name, number = person.name, 1
        while learners.key_of(name) in taken:
            number += 1
            name = f"{person.name[:190]} ({number})"
        taken.add(learners.key_of(name))
        roster.append(people.Person(name, person.extra_time, learner=person.learner))
    return roster
