from dataclasses import replace

import classroom
import pupils
import pytest
from classroom import crowd, published, sit, take
from teacher import Teacher

from tailorcat.bank import Bank
from tailorcat.errors import UserError
from tailorcat.server.author.giving import reasons
from tailorcat.server.models import Attempt, Learner, Test
from tailorcat.server.services import amending, attempts, banks, people, publishing, releases, retests, rulings
from tailorcat.server.services.explaining import Account
from tailorcat.server.services.gradebook import Score
from tailorcat.server.services.people import Person

pytestmark = pytest.mark.django_db
PASS = [["Fail", 0], ["Pass", 50]]


def rostered(*names, bank=None, **fields):
    bank = bank or banks.store(classroom.author(), classroom.bank())
    return publishing.publish(bank, "A test", {"length": 5}, roster=list(map(Person, names)), access="roster", **fields)


def learners_of(test):
    return list(test.examinees.order_by("pk").values_list("learner", flat=True))


def test_a_voided_attempt_earns_and_teaches_nothing_and_its_code_dies():
    test, teacher = rostered("ana"), Teacher()
    ana = test.examinees.get()
    first = take(ana, answers=3).attempt
    assert "required" in teacher.visit("test_void", test.pk, ana.pk).press("Void it and issue a new code").text
    teacher.press("Void it and issue a new code", reason="100% <b>power cut</b>")
    assert people.by_code(test, people.code_of(ana)) is None
    assert not attempts.answer(first.pk, 3, [0]).stored
    again = test.examinees.latest("pk")
    assert people.code_of(again) in teacher.text
    second = take(again).attempt
    assert not {step.place for step in first.steps.all()} & {step.place for step in second.steps.all()}
    releases.close(test, None)
    assert sum(entry.taught[-1] for entry in test.entries.exclude(taught=None)) == 5
    rows = [
        (row["state"], bool(row["percent"]), row["added"], row["reason"])
        for row in teacher.table("test_results_file", test.pk)
    ]
    assert rows == [("voided", False, "", "100% <b>power cut</b>"), ("finished", True, "reissued", "")]
    assert [row["voided"] for row in teacher.table("test_answers_file", test.pk)] == list("11100000")
    assert "issued a new code. Reason: 100% <b>power cut</b>" in teacher.visit("test_history", test.pk).text
    assert "Name used twice" not in teacher.visit("test_results", test.pk).text
    amending.delete_person(again, classroom.author())
    assert (test.examinees.count(), Learner.objects.count()) == (0, 0)
    assert "power cut" not in str(list(test.acts.values("detail")))


def test_each_release_keeps_the_decisions_of_its_time():
    test, teacher, author = published(levels=PASS), Teacher(), classroom.author()
    ana, bo = (sit(test, name).attempt for name in ("ana", "bo"))
    releases.close(test, None)
    first = teacher.table("test_release_file", test.pk, test.releases.get().pk)
    rulings.set_level(ana, author, "Fail", "an interview")
    assert "Fail set by the author; the answers give Pass" in teacher.visit("test_results", test.pk).row("ana")
    with pytest.raises(UserError, match="closed"):
        rulings.void(bo, author, "copied", reissue=True)
    rulings.void(bo, author, "copied", reissue=False)
    rulings.set_level(ana, author, "", "an appeal")
    tables = [teacher.table("test_release_file", test.pk, each.pk) for each in test.releases.order_by("pk")]
    assert tables[0] == first
    assert [(one["level"], one["reason"], two["state"]) for one, two in tables] == [
        ("Pass", "", "finished"),
        ("Fail", "an interview", "finished"),
        ("Fail", "an interview", "voided"),
        ("Pass", "", "voided"),
    ]


def test_levels_come_with_chances_and_closing_lists_whose_moved():
    test, teacher = published(classroom.bank(40), levels=PASS), Teacher()
    ana = sit(test, "ana").attempt
    crowd(test, 10)
    releases.standings_of(test)
    Attempt.objects.filter(pk=ana.pk).update(first_level="Fail")
    teacher.visit("test_close", test.pk).press("Close it and score everyone")
    assert [each.text_content() for each in teacher.page.xpath("//*[@id='moved']//li")] == ["ana: from Fail to Pass"]
    for row in teacher.table("test_results_file", test.pk):
        likeliest = float(row["likeliest_probability"])
        assert 0.5 <= likeliest == pytest.approx(1 - float(row["runner_up_probability"]), abs=2e-4)
        assert f"Chances: {row['likeliest']}" in teacher.row(row["name"])


def test_a_frozen_result_is_final_but_never_from_a_fit_that_lacks_its_last_answers(monkeypatch):
    known = classroom.bank().with_columns(b=[n / 4 - 1.5 for n in range(12)])
    test, teacher = published(known, {"frozen": True}), Teacher()
    sit(test, "ana")
    bo = sit(test, "bo", answers=2).attempt.examinee
    assert "Provisional" not in teacher.visit("test_results", test.pk).text
    monkeypatch.setattr(releases, "AT_ONCE", 1)
    take(bo)
    rows = teacher.table("test_results_file", test.pk)
    assert [(row["results"], bool(row["percent"])) for row in rows] == [("final", True), ("provisional", False)]


def test_pilots_and_retired_questions_are_marked_and_break_nothing():
    earlier, teacher = published(), Teacher()
    sit(earlier, "ana")
    banks.retire(earlier.bank.revisions.get(position=0))
    data = earlier.bank.revisions.get(position=1).data
    earlier.bank.revisions.create(position=12, data=data | {"id": "new"}, pilot=True)
    test = publishing.publish(earlier.bank, "Later", {"length": 10}, levels=PASS)
    person = sit(test, "bo").attempt.examinee_id
    releases.close(test, None)
    answers = teacher.table("test_answers_file", test.pk)
    assert [(row["item"], row["withdrawn"]) for row in answers if row["pilot"] == "1"] == [("new", "0")]
    for name, *more in ("test_questions",), ("test_person", person), ("test_sheets",):
        assert "Pilot: not counted" in teacher.visit(name, test.pk, *more).text
        assert "Withdrawn" not in teacher.text
    assert "10 of 10" in teacher.text
    assert "is a pilot" in teacher.visit("test_question", test.pk, 12).text
    assert "is retired" in teacher.visit("test_question", test.pk, 0).text
    assert "Retired" in teacher.visit("test_questions", test.pk).row("Question number 0?")
    assert b"Each person" in teacher.file("test_results_file", test.pk, "html")


@pytest.mark.parametrize(
    ("name", "typed", "other"), [("words", ["qu*et", "Qu*et "], "quiet"), ("number", ["16/3 m"] * 2, "5.3")]
)
def test_a_wrong_typed_answer_is_accepted_with_one_click(name, typed, other):
    [item] = bank = pupils.only(name)
    item = replace(item, question=replace(item.question, wildcards=True))
    test = published(Bank((item,), "typed", bank.media), {"length": 1})
    for number, answer in enumerate([other, *typed]):
        attempts.answer(attempts.begin(people.enrol(test, [Person(f"p{number}")])[0]).attempt.pk, 0, answer)
    releases.close(test, None)
    teacher = Teacher().visit("test_question", test.pk, 0)
    common, rare = teacher.page.xpath("//input[@name='answer']/@value")
    assert rare == other
    teacher.press(f"Accept {common} and rescore")
    assert list(test.answers.order_by("pk").values_list("counted", flat=True)) == [0, 1, 1]
    assert "2 marks changed" in teacher.visit("test_history", test.pk).text
    unmoved, moved, _same = teacher.visit("test_sheets", test.pk).page.xpath("//*[@class='rescorings']/li/text()")
    assert "from wrong to right. The result went from 0% to 100%." in moved
    assert "Their mark stayed the same. The result stayed at 0%." in unmoved


@pytest.mark.parametrize(
    ("right", "percent", "theirs", "alone", "said"),
    [
        (6, 72, 40, 80, {"harder", "drawn down"}),
        (5, 38, 80, 30, {"easier", "drawn up"}),
        (6, 60, 60, 60, set()),
        (10, 88, 40, 100, {"harder", "drawn down"}),
        (6, 50, 40, 50, {"harder", "which answers"}),
    ],
)
def test_the_reasons_given_are_those_that_hold(right, percent, theirs, alone, said):
    words = " ".join(
        reasons.why(Score(percent, 0, 100, right, 10), Account(50, False, theirs, 60, alone), frozen=False)
    )
    assert {each for each in ("harder", "easier", "drawn up", "drawn down", "which answers") if each in words} == said


def test_roster_names_are_linked_and_typed_ones_only_by_the_author():
    autumn, teacher = rostered("Zoë Lee", "bo"), Teacher()
    spring = rostered("ZOE\u0308  lee", "Zoe Lee", bank=autumn.bank)
    teacher.visit("test_people", spring.pk).press("Add", roster="Bo")
    (zoe, bo), (same, another, late) = learners_of(autumn), learners_of(spring)
    assert (same, late) == (zoe, bo)
    assert another not in (zoe, bo, None)
    assert [row["added"] for row in teacher.table("test_results_file", spring.pk)] == ["", "", "late"]
    assert learners_of(published(owner="other", roster=[Person("bo")])) != [bo]
    with pytest.raises(UserError, match="repeats"):
        rostered("bo", "BO")

    link = published()
    typed = people.walk_in(link, "bo", "ticket")
    assert typed.learner is None
    teacher.visit("test_link", link.pk, typed.pk, q="Bo").page.xpath("//main//li[2]")[0].drop_tree()
    teacher.press("This is the same person")
    assert learners_of(link) == [bo]
    teacher.press("This is someone else: unlink")
    assert learners_of(link) != [bo]
    assert learners_of(rostered("bo")) == [None]

    teacher.visit("test_delete_person", autumn.pk, autumn.examinees.get(name="bo").pk)
    teacher.press("Delete from all these tests")
    assert (learners_of(autumn), learners_of(spring), link.examinees.count()) == ([zoe], [zoe, another], 1)
    assert not Learner.objects.filter(examinees=None).exists()


def test_growth_says_why_two_tests_cannot_be_compared():
    test, teacher = rostered("ana"), Teacher()
    take(test.examinees.get())
    again = retests.publish(test, "Again", 5)
    assert "Nobody has a grade in both" in teacher.visit("test_growth", again.pk).text
    amending.withdraw(again, 3, classroom.author())
    assert "Only one of these tests counts" in teacher.visit("test_growth", again.pk).text
    banks.retire(test.bank.revisions.get(position=0))
    for other, why in (
        (rostered("ana"), "different banks"),
        (rostered("ana", bank=test.bank, new_reference=True), "set changed"),
    ):
        assert why in teacher.visit("test_growth", test.pk, **{"with": other.pk}).text
    foreign = published(owner="other")
    assert teacher.client.get(teacher.here, {"with": foreign.pk}).status_code == 404
    stranger, ana = sit(foreign, "ana").attempt.examinee, test.examinees.get()
    teacher.visit("test_link", test.pk, ana.pk)
    token = teacher.page.xpath("//input[@name='csrfmiddlewaretoken']/@value")[0]
    assert teacher.client.post(teacher.here, {"other": stranger.pk, "csrfmiddlewaretoken": token}).status_code == 404


def test_namesakes_from_an_open_link_are_retested_as_two_people():
    test = published()
    for name in "ana", "Ana":
        sit(test, name)
    Teacher().visit("test_retest", test.pk).press("Publish the retest")
    again = Test.objects.latest("pk")
    assert [each.name for each in again.examinees.order_by("pk")] == ["ana", "Ana (2)"]
    assert learners_of(again) == learners_of(test)
    assert len(set(learners_of(test))) == 2
