"""Results through the API, and the author's pages on what a caller marked."""

import classroom
import numpy as np
import pytest
from caller import Caller
from teacher import Teacher

import tailorcat
from tailorcat.server.api import results
from tailorcat.server.models import Answer, Attempt, Test
from tailorcat.server.services import amending, people, releases, rulings
from tailorcat.server.services.standings import Standings

pytestmark = pytest.mark.django_db
KNOWN = "item,b,stratum\n" + "\n".join(f"i{n},{n / 4 - 1.5},{1 + n // 4}" for n in range(12))


@pytest.fixture
def api():
    return Caller()


def below(limit):
    return lambda item: int(item[1:]) < limit


@pytest.mark.parametrize("method", METHODS := ["selfcal", "irt", "stradaptive", "tailor", "fixed"])
def test_results_are_as_replay_gives_them(api, method, tmp_path):
    test = api.upload(KNOWN, method=method, length=5, cut=50, min_length=5 if method in METHODS[:2] else "")["id"]
    assert api.get(f"/tests/{test}/results")["persons"] == []
    for name, limit, answers in ("weak", 2, None), ("strong", 11, None), ("halfway", 6, 1), ("silent", 0, 0):
        api.sit(test, name, below(limit), answers)
    (tmp_path / "bank.csv").write_text(KNOWN)
    replayed = tailorcat.replay(np.tri(4, 12, 3), bank=tmp_path / "bank.csv", method=method, length=5, cut=50).to_dict()
    found = api.get(f"/tests/{test}/results")
    weak, strong, halfway, silent = results.Results(**found) and found["persons"]
    assert found.keys() >= replayed.keys()
    assert weak.keys() == silent.keys() >= replayed["persons"][0].keys()
    assert strong["percent"] > weak["percent"] and (strong["passed"], weak["passed"]) == (True, False)
    assert weak["answers"] == list(map(below(2), weak["items"])) and len(weak["items"]) > 1
    assert (halfway["id"], halfway["stop"], halfway["graded"], halfway["passed"]) == ("halfway", "unfinished", 0, None)
    assert halfway["percent"] is not None and (silent["percent"], silent["items"]) == (None, [])
    assert found["summary"]["persons"] == 4 and found["summary"]["stops"]["unfinished"] == 2
    if method == "irt":
        rows = (f"weak,{item},{mark}" for item, mark in zip(weak["items"], weak["answers"], strict=True))
        (tmp_path / "weak.csv").write_text("\n".join(["person,item,response", *rows]))
        assert weak["score"] == pytest.approx(
            tailorcat.score(tmp_path / "weak.csv", bank=tmp_path / "bank.csv").score[0]
        )


def test_results_include_the_last_answer_however_large_the_test(api, monkeypatch):
    monkeypatch.setattr(releases, "AT_ONCE", 1)
    test = api.upload(length=3)["id"]
    for name in "first", "second":
        api.sit(test, name)
        assert api.persons(test)[name]["graded"]


def test_results_follow_the_authors_decisions(api):
    test, author = classroom.published(options={"cut": 50, "min_length": 5}), classroom.author()
    names = "raised", "voided", "incomplete", "accepted"
    sat = [api.sit(test.pk, name, below(0), 2 if n > 1 else None)["id"] for n, name in enumerate(names)]
    raised, voided, _, accepted = Attempt.objects.filter(pk__in=sat).order_by("pk")
    assert api.persons(test.pk)["raised"]["level"] == "Fail"
    api.post(f"/tests/{test.pk}/close")
    rulings.set_level(raised, author, "Pass", "An interview")
    rulings.void(voided, author, "Notes", reissue=False)
    people.accept(accepted, author)
    found = api.persons(test.pk).values()
    assert [[each[name] for name in ("state", "graded", "level", "passed", "overridden")] for each in found] == [
        ["finished", True, "Pass", True, True],
        ["voided", False, None, None, False],
        ["incomplete", False, None, None, False],
        ["accepted", True, "Fail", False, False],
    ]
    assert [each["percent"] is None for each in found] == [False, True, False, False]


def test_released_results_do_not_move_when_someone_is_deleted(api):
    test = classroom.published()
    leaver, *_ = classroom.crowd(test, 8)
    api.post(f"/tests/{test.pk}/close")
    stored = Standings.of(test.releases.get()).persons
    amending.delete_person(leaver.examinee, classroom.author())
    found = api.get(f"/tests/{test.pk}/results")
    assert found["final"] and found["next"] is None
    for name in "percent", "score":
        assert [each[name] for each in found["persons"]] == stored[name][1:].tolist()
    page = api.get(f"/tests/{test.pk}/results", limit=3, offset=3)
    assert (page["persons"], page["count"]) == (found["persons"][3:6], 7) and page["next"].endswith("offset=6")


@pytest.mark.parametrize("bare", [True, False])
def test_no_page_breaks_on_a_callers_marks(api, bare):
    made = api.upload(length=12, levels="low=0, high=50")["id"] if bare else classroom.published().pk
    test, teacher = Test.objects.get(pk=made), Teacher()
    for limit in range(12):
        api.sit(test.pk, f"model {limit}", below(limit))
    person, place = test.examinees.first().pk, test.answers.first().place
    for _ in "open", "closed":
        for name in "", "_live", "_people", "_slips", "_results", "_questions", "_sheets", "_growth", "_history":
            teacher.visit(f"test{name}", test.pk)
        for name in "_length", "_again", "_retest":
            teacher.visit(f"test{name}", test.pk)
        for name in "bank", "new_test", "bank_formats", "bank_manage":
            teacher.visit(name, test.bank_id)
        teacher.visit("question", test.bank_id, 0)
        assert "marked by another program" in teacher.visit("test_person", test.pk, person).text
        assert "Its marks stand" in teacher.visit("test_question", test.pk, place).text
        assert len(teacher.table("test_answers_file", test.pk)) == test.answers.count()
        assert len(teacher.table("test_results_file", test.pk)) == 12
        api.post(f"/tests/{test.pk}/close")
    for suffix in "csv", "gift", "xml", "zip":
        assert teacher.client.get(f"/banks/{test.bank_id}/download/{suffix}/").status_code < 500


def test_a_test_of_bare_ids_cannot_be_sat_in_the_pages(api, client):
    test = Test.objects.get(pk=api.upload()["id"])
    assert "cannot be sat in these pages" in Teacher().visit("test", test.pk).text
    assert "cannot be sat here" in Teacher().visit("join", test.slug).text
    client.post(f"/t/{test.slug}/", {"name": "Ana"})
    assert client.post(f"/t/{test.slug}/start").status_code == 404 and not test.examinees.exists()
    assert "no question to show" in Teacher().visit("test_retest", test.pk).press("Publish the retest").text


def test_rescoring_leaves_a_callers_marks_alone(api, client):
    test = classroom.published(options={"length": 12})
    api.sit(test.pk, "ana")
    client.force_login(classroom.author())
    client.post(f"/tests/{test.pk}/questions/0/", {"key": 1})
    Teacher().visit("test_question", test.pk, 1).press("Withdraw and rescore")
    assert set(Answer.objects.values_list("counted", flat=True)) == {1}
    assert api.persons(test.pk)["ana"]["answers"] == [1] * 11
