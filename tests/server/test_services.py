from dataclasses import replace
from datetime import timedelta

import classroom
import numpy as np
import pytest
from classroom import published, response, sit
from django.core.management import call_command
from django.utils import timezone

import tailorcat
from tailorcat.bank import Bank
from tailorcat.content import Question, Span, Text, Unit
from tailorcat.errors import UserError
from tailorcat.methods.plan import METHODS
from tailorcat.server.models import Answer, Attempt, Release
from tailorcat.server.services import amending, attempts, banks, people, publishing, releases
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.refitting import Worker
from tailorcat.server.services.standings import Level, Standings, level_of
from tailorcat.server.stored import item_from_json, item_to_json

pytestmark = pytest.mark.django_db


def a_class(test, size=8):
    return [sit(test, f"pupil {n}", lambda place, n=n: place < 2 + n).attempt for n in range(size)]


def test_the_migrations_match_the_models():
    call_command("makemigrations", "--check", "--dry-run")


def test_an_item_is_stored_whole():
    numeric = Question("numeric", Text("<b>?</b>", "html"), spans=(Span(0, np.inf),), units=(Unit("cm", 100),))
    for item in *classroom.bank(1), tailorcat.Item("0", numeric, enemies=("x",), b=0.0, answers=0, evidence=(0.0, 1.5)):
        assert item_from_json(item_to_json(item)) == item


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"items": Bank(())}, "no questions"),
        ({"items": Bank.of(9)}, "no question to show"),
        ({"options": {"length": 15}}, "add 3 more"),
        ({"options": {"topics": "evn=1"}}, "Did you mean 'even'"),
        ({"options": {"method": "irt"}}, "irt_b"),
        ({"access": "roster"}, "roster is empty"),
        ({"levels": [["low", 0], ["high", 0]]}, "must start above"),
        ({"closes_at": timezone.now()}, "in the future"),
        ({"options": {"method": "stradaptive"}, "roster": [people.Person("ana", prior=99)]}, "99"),
    ],
)
def test_every_fault_is_caught_at_publishing(arguments, message):
    with pytest.raises(UserError, match=message):
        published(**arguments)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_runs_with_and_without_snapshots(method):
    items = classroom.bank(18).with_columns(b=np.linspace(-2, 2, 18)) if method == "irt" else classroom.bank(18)
    test, worker = published(items, {"method": method, "length": 12}), Worker()
    for number in range(6):
        turn = sit(test, f"pupil {number}", lambda place, number=number: place < 3 * number + 1)
        assert turn.attempt.graded
        worker._following.clear()
        worker.tick()
    test.refresh_from_db()
    assert test.edition == (6 if method in ("selfcal", "tailor") else 0)
    releases.close(test, None)
    percent = releases.standings_of(test).persons["percent"]
    assert percent[0] < 35 < 65 < percent[-1]


def test_the_server_chooses_as_the_library_does():
    test = published(options={"method": "stradaptive", "length": 9})
    attempt = sit(test, "ana", lambda place: place % 3 > 0).attempt
    sitting, asked = tailorcat.start(classroom.bank(), method="stradaptive", length=9, seed=1), []
    while item := sitting.next_item(str(attempt.pk)):
        asked.append(int(item.id[1:]))
        sitting.answer(str(attempt.pk), item.id, correct=asked[-1] % 3 > 0)
    assert list(attempt.answers.order_by("number").values_list("place", flat=True)) == asked


def test_a_repeated_or_stale_answer_changes_nothing():
    turn = sit(published(), "ana", answers=2)
    for number in 1, 1, 0, 3:
        again = attempts.answer(turn.attempt.pk, number, [2])
        assert (again.step.pk, again.step.order, again.stored) == (turn.step.pk, turn.step.order, False)
    assert list(Answer.objects.values_list("mark", flat=True)) == [1, 1]


def test_questions_on_one_passage_come_together():
    items = (
        replace(item, question=classroom.question(n, passage=Text(f"p{n % 4}")))
        for n, item in enumerate(classroom.bank())
    )
    attempt = sit(published(Bank(tuple(items)), {"length": 9}), "ana").attempt
    passages = np.array(attempt.steps.order_by("number").values_list("place", flat=True)).reshape(3, 3) % 4
    assert (passages == passages[:, :1]).all()


def test_exposure_is_capped_across_people():
    test = published(options={"length": 3, "max_exposure": 0.5})
    a_class(test, 10)
    assert np.bincount(test.answers.values_list("place", flat=True)).max() <= 5


def test_the_clock_honours_extra_time_and_a_selection_counts(monkeypatch):
    roster = [people.Person("ana"), people.Person("bo", extra_time=100)]
    ana, bo = map(attempts.begin, published(minutes=10, roster=roster).examinees.order_by("pk"))
    attempts.save_draft(ana.attempt.pk, 0, response(ana, True))
    later = timezone.now() + timedelta(minutes=11)
    monkeypatch.setattr(timezone, "now", lambda: later)
    Worker().tick()
    ended = attempts.answer(ana.attempt.pk, 0, response(ana, False)).attempt
    assert (ended.stop, ended.graded, ended.answers.get().mark) == ("time_up", False, 1)
    assert attempts.answer(bo.attempt.pk, 0, response(bo, True)).step.number == 1


def test_quitting_never_pays():
    test = published()
    quitter = sit(test, "ana", answers=2)
    releases.close(test, classroom.author())
    assert not attempts.answer(quitter.attempt.pk, 2, [0]).stored
    assert not Attempt.objects.get().graded
    people.accept(quitter.attempt, classroom.author())
    assert Attempt.objects.get().graded
    with pytest.raises(attempts.NotOpen):
        sit(test, "late")


def test_a_result_just_under_a_cut_is_borderline():
    levels = [["E", 0], ["D", 20], ["C", 40], ["B", 60], ["A", 80]]
    assert level_of(levels, 59.6, 48, 71, [0, 0, 0.52, 0.48, 0]) == Level("C", ("B",), (("C", 0.52), ("B", 0.48)))
    assert level_of(levels, 60, 60, 60, [0, 0, 0, 1, 0]).others == ()


def test_editing_the_bank_moves_no_result_and_rescoring_is_a_recorded_act():
    test = published(options={"length": 12})
    first = a_class(test)[0]
    releases.close(test, classroom.author())
    frozen = bytes(Release.objects.get().data)
    assert releases.standings_of(test).of_attempt(first.pk).percent == pytest.approx(100 * 2 / 12)
    edited = banks.in_use(test.bank)[11]
    banks.revise(edited, replace(edited.item, question=classroom.question(99)))
    old = classroom.question(10)
    options = tuple(replace(option, correct=place == 1) for place, option in enumerate(old.options))
    amending.correct_key(test, 10, replace(old, options=options), classroom.author())
    assert releases.standings_of(test).of_attempt(first.pk).percent == pytest.approx(100 * 3 / 12)
    amending.withdraw(test, 11, classroom.author())
    assert releases.standings_of(test).of_attempt(first.pk).percent == pytest.approx(100 * 3 / 11, abs=1e-3)
    assert list(test.acts.order_by("pk").values_list("kind", flat=True)) == ["close", "correct_key", "withdraw"]
    assert bytes(test.releases.order_by("pk").first().data) == frozen
    assert first.answers.get(place=10).mark == 0
    assert banks.in_use(test.bank)[10].item.question.options[1].correct


def test_the_next_class_inherits_from_closed_exams_only_and_once():
    exam = published()
    a_class(exam)
    preview = attempts.begin(people.previewer(exam, classroom.author()))
    attempts.answer(preview.attempt.pk, 0, [0])
    practice = publishing.publish(exam.bank, "Practice", {"length": 5}, mode="practice")
    a_class(practice)
    for test in exam, practice:
        releases.close(test, None)
    assert preview.attempt.pk not in releases.standings_of(exam).rows

    def inherited():
        return engine_of(publishing.publish(exam.bank, "Next", {"length": 5})).bank.column("answers")

    counts = inherited()
    assert counts.sum() == 8 * 5
    second = exam.bank.tests.last()
    a_class(second, 3)
    releases.close(second, None)
    assert inherited().sum() == 11 * 5
    reworded, relabelled = (banks.in_use(exam.bank)[int(place)] for place in counts.argsort()[-2:])
    banks.revise(reworded, replace(reworded.item, question=classroom.question(99)))
    banks.revise(relabelled, replace(relabelled.item, topic="other"))
    assert inherited()[reworded.position] == 0 < inherited()[relabelled.position]


def test_deleting_a_person_leaves_nothing_of_them_and_moves_nobody_else():
    test = published()
    gone, kept, *_ = a_class(test)
    releases.close(test, None)
    before = releases.standings_of(test).of_attempt(kept.pk)
    amending.delete_person(gone.examinee, classroom.author())
    test.refresh_from_db()
    assert not Answer.objects.filter(attempt_id=gone.pk).exists()
    assert all(gone.pk not in Standings.of(release).rows for release in Release.objects.all())
    assert releases.standings_of(test).of_attempt(kept.pk) == before


def test_only_a_code_opens_an_attempt_and_it_is_not_stored():
    test = published()
    first, second = (people.enrol(test, [people.Person("ana")])[0] for _ in range(2))
    code = people.code_of(first)
    assert people.by_code(test, f" {code.lower().replace('-', ' ')} ") == first != second
    assert people.by_code(test, "ana") is None
    assert code.replace("-", "") not in str(list(test.examinees.values()))


def test_one_worker_at_a_time_and_it_closes_on_time(monkeypatch):
    test, first, second = published(closes_at=timezone.now() + timedelta(seconds=1)), Worker(), Worker()
    first.tick()
    sit(test, "ana")
    second.tick()
    assert not test.releases.exists()
    later = timezone.now() + timedelta(minutes=1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    second.tick()
    assert test.releases.get().final
