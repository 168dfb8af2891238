"""The demo's class of simulated examinees."""

from datetime import timedelta

import numpy as np
from django.utils import timezone

from tailorcat.lab.simulate import simulate
from tailorcat.results import Stop
from tailorcat.server.models import Answer, Attempt, Step, Test
from tailorcat.server.services import people
from tailorcat.server.services.engines import Engine
from tailorcat.server.services.writing import writing

TITLE, SIMULATED_TITLE = "Vocabulary", "Vocabulary: a simulated class"
CLASS, LENGTH = 30, 20
LEVELS = [["Beginning", 0], ["Developing", 40], ["Secure", 60], ["Advanced", 80]]


def seat_class(test: Test) -> None:
    """Sit the test as one batch, which is quicker than answer by answer, and store the log that it leaves.

    The times, the order of the options and the choice among wrong options are drawn at random.
    """
    assert test.mode == Test.Mode.SIMULATED
    engine, random, now = Engine.load(test.pk), np.random.default_rng(0), timezone.now()
    log = simulate(engine.bank, persons=CLASS, length=LENGTH, seed=1).answers
    steps, answers = [], []
    with writing():
        examinees = people.insert(test, [people.Person(f"Simulated {number + 1:02}") for number in range(CLASS)])
        for row, examinee in enumerate(examinees):
            own = slice(log.offsets[row], log.offsets[row + 1])
            seconds = random.uniform(6, 30, log.lengths[row] + 1).cumsum()
            times = [now - timedelta(seconds=each) for each in seconds[::-1].tolist()]
            attempt = Attempt.objects.create(
                test=test, examinee=examinee, started_at=times[0], finished_at=times[-1], stop=Stop.LENGTH.name.lower()
            )
            for number, (index, mark) in enumerate(zip(log.items[own].tolist(), log.marks[own].tolist(), strict=True)):
                place, question = engine.places[index], engine.bank.items[index].question
                assert question is not None
                order = random.permutation(len(question.options)).tolist()
                option = int(random.choice([each for each in order if question.options[each].correct == mark]))
                where = {"attempt": attempt, "number": number, "place": place}
                steps.append(Step(**where, revision=engine.revisions[place], order=order, asked_at=times[number]))
                given = {"response": [option], "option": option, "mark": mark, "counted": mark}
                answers.append(Answer(**where, **given, test=test, answered_at=times[number + 1]))
        Step.objects.bulk_create(steps)
        Answer.objects.bulk_create(answers)
