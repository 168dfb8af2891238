import subprocess
import sys

import classroom
import pytest
from classroom import crowd, published, sit
from lxml import etree
from teacher import Teacher

from tailorcat.server.models import Test
from tailorcat.server.services import amending, banks, insight, people, releases

pytestmark = pytest.mark.django_db


def images(teacher):
    """The words in each of the page's charts, by its name."""
    found = {}
    for address in teacher.page.xpath("//*[@class='drawing']//img/@src"):
        response = teacher.client.get(address)
        assert (response.status_code, response["Cache-Control"]) == (200, "no-store"), address
        assert b"style" not in response.content
        found[address.split("=")[1]] = list(etree.fromstring(response.content).itertext())
    return found


@pytest.mark.parametrize(
    ("method", "of_class", "of_person"),
    [("selfcal", [], []), ("stradaptive", ["trace"], ["record", "trace"]), ("tailor", ["order"], ["order"])],
)
def test_each_method_has_its_charts(method, of_class, of_person):
    test, teacher = published(options={"method": method}), Teacher()
    sit(test, "ana")
    person = sit(test, "<b>$bo$", lambda place: place < 6).attempt.examinee_id
    found = images(teacher.visit("test_results", test.pk))
    assert list(found) == ["distribution", "percent", *of_class]
    assert "<b>$bo$" in found["percent"]
    found = images(teacher.visit("test_person", test.pk, person))
    assert list(found) == ["path", *of_person]
    assert "ana" not in found.get("order", [])


def test_a_chart_follows_acceptance_and_deletion():
    test, teacher = published(), Teacher()
    gone, late = sit(test, "ana").attempt, sit(test, "bo", answers=2).attempt
    sit(test, "cy")
    releases.close(test, None)

    def named():
        return {"ana", "bo"} & set(images(teacher.visit("test_results", test.pk))["percent"])

    assert named() == {"ana"}
    teacher.visit("test_person", test.pk, late.examinee_id).press("Accept and grade it")
    assert named() == {"ana", "bo"}
    amending.delete_person(gone.examinee, classroom.author())
    assert named() == {"bo"}


def test_a_path_drawn_from_the_standings_meets_the_grade():
    test = published(classroom.bank(30), {"length": 12})
    sat = crowd(test, 60)
    standings = releases.standings_of(test)
    for attempt in sat[:8]:
        running = insight.running(test, standings, insight.answers_of(attempt))
        assert running.estimate[-1] == pytest.approx(standings.of_attempt(attempt.pk).percent, abs=2)


def test_a_wrong_key_is_named_drawn_and_reported(monkeypatch):
    test, teacher = published(options={"length": 10}), Teacher()
    crowd(test, 150, miskeyed=4)
    with monkeypatch.context() as patched:
        patched.setattr(insight, "AT_ONCE", 100)
        assert "Reliability" not in teacher.visit("test_questions", test.pk).text
        assert "Reliability" in teacher.visit("test_questions", test.pk, analyse="").text
        assert "it may be B" in teacher.visit("test_questions", test.pk).row("Question number 4?")
    assert list(images(teacher)) == ["map"]
    assert "A (key)" in images(teacher.visit("test_question", test.pk, 4))["options"]
    report = teacher.file("test_results_file", test.pk, "html").decode()
    assert all(words in report for words in ("it may be B", "Pupil 150", "provisional", "<svg"))
    teacher.press("Withdraw and rescore")
    assert images(teacher) == {}
    assert teacher.client.get(teacher.here, {"chart": "curve"}).status_code == 404


def test_a_test_without_answers_has_a_report_and_no_chart():
    test, teacher = published(), Teacher()
    absent = people.enrol(test, [people.Person("ana")])[0]
    assert b"provisional" in teacher.file("test_results_file", test.pk, "html")
    for page in ("test_results",), ("test_questions",), ("test_question", 0), ("test_person", absent.pk):
        assert images(teacher.visit(page[0], test.pk, *page[1:])) == {}
        for name in "percent", "order", "map", "curve", "path":
            assert teacher.client.get(teacher.here, {"chart": name}).status_code == 404


def test_the_form_shows_precision_without_publishing():
    teacher = Teacher().visit("new_test", banks.store(classroom.author(), classroom.bank(40)).pk)

    def lengths():
        return [each.strip() for each in teacher.page.xpath("//*[@id='precision']//tbody//th/text()")]

    assert lengths() == ["10", "20", "30", "40"]
    teacher.press("Work it out again", length="8", class_size="12", title="Kept")
    assert lengths() == ["4", "8", "12", "16"]
    assert "a class of 12" in teacher.text
    teacher.press("Work it out again", class_size="-1")
    assert not Test.objects.exists()
    teacher.press("Publish", class_size="")
    assert Test.objects.get().title == "Kept"


def test_the_pages_load_neither_matplotlib_nor_the_analysis():
    code = (
        "import sys, django; django.setup(); import tailorcat.server.urls; "
        "print([name for name in sys.modules if name.startswith(('matplotlib', 'tailorcat.lab.analysis.'))])"
    )
    code = f"import sys; sys.path = {sys.path!r}; {code}"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
