from datetime import UTC, datetime

import classroom
import pytest
from classroom import published
from teacher import Teacher

from tailorcat.bank import Bank
from tailorcat.errors import UserError
from tailorcat.methods.plan import METHODS
from tailorcat.server.author.giving.pasted import read_roster
from tailorcat.server.models import Test
from tailorcat.server.services import banks, people, releases
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.people import Person
from tailorcat.settings import declared

pytestmark = pytest.mark.django_db


def form(items=None):
    stored = banks.store(classroom.author(), classroom.bank() if items is None else items)
    return Teacher().visit("new_test", stored.pk)


@pytest.mark.parametrize(("stock", "length"), [(3, 3), (60, 20)])
def test_the_form_can_be_accepted_as_it_stands(stock, length):
    teacher = form(classroom.bank(stock))
    assert not teacher.page.xpath("//details[@open]")
    teacher.press("Publish")
    test = Test.objects.get()
    assert (test.options["method"], test.options["length"], test.mode) == ("selfcal", length, "exam")
    assert f"/t/{test.slug}/" in teacher.text
    assert teacher.page.xpath("//*[@class='qr']/svg")


def test_a_form_sent_twice_publishes_once():
    teacher = form()
    page, here = teacher.page, teacher.here
    first = teacher.press("Publish").here
    teacher.page, teacher.here = page, here
    assert teacher.press("Publish").here == first
    assert Test.objects.count() == 1


def test_advanced_offers_every_declared_setting():
    names = set(form().page.xpath("//details[summary='Advanced']//@name"))
    assert {f"set_{name}" for kind in METHODS.values() for name in declared(kind)} - names == {
        f"set_{name}" for name in ("topics", "levels", "stop_at_level")
    }, "These have fields of their own."


def test_all_that_is_typed_is_kept_and_offered_for_the_next_class():
    typed = {"length": "4", "share:odd": "3", "share:even": "1", "minutes": "12.5", "set_max_exposure": "0.9"}
    typed |= {"levels": 'Pass, 50\n"Not yet, sorry", 0', "shows": "level", "access": "roster"}
    teacher = form().press("Publish", **typed, roster="ana, 25\nbo", closes_at="2999-01-01T09:00", zone="Asia/Tokyo")
    assert "too short to grade on" in teacher.text
    teacher.press("Publish")
    first = Test.objects.get()
    assert first.closes_at == datetime(2999, 1, 1, 0, tzinfo=UTC)
    assert list(first.examinees.order_by("pk").values_list("name", "extra_time")) == [("ana", 25), ("bo", 0)]
    classroom.sit(first, "cy")
    assert "still open" in teacher.visit("test_again", first.pk).text
    releases.close(first, None)
    assert "what 1 earlier exam taught" in teacher.visit("test_again", first.pk).text
    teacher.press("Publish", roster="di")
    second = Test.objects.latest("pk")
    assert second.options["seed"] != first.options["seed"]
    assert second.options | {"seed": 0} == first.options | {"seed": 0}
    assert (second.options["topics"], second.options["max_exposure"]) == ({"even": 1, "odd": 3}, 0.9)
    assert (second.levels, second.minutes, second.closes_at) == ([["Not yet, sorry", 0], ["Pass", 50]], 12.5, None)
    assert engine_of(second).bank.column("answers").sum() == 4


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"length": "15"}, "add 3 more"),
        ({"length": "8", "share:odd": "1"}, "Add 2 more"),
        ({"share:geometry": "1"}, "no items on the topic 'geometry'"),
        ({"share:odd": "0"}, "share"),
        ({"set_method": "irt"}, "irt_b"),
        ({"set_method": "fixed", "set_max_exposure": "0.5"}, "not of fixed"),
        ({"set_seed": "x"}, "whole number"),
        ({"access": "roster"}, "roster is empty"),
        ({"roster": "ana"}, "anyone with the link could join"),
        ({"access": "roster", "roster": "ana\nana"}, "repeats ana"),
        ({"levels": "Pass, 50"}, "start the lowest at 0"),
        ({"levels": "Fail, 0\nPass"}, "Line 2"),
        ({"shows": "level"}, "Name some levels"),
        ({"minutes": "0"}, "more than 0"),
        ({"closes_at": "2001-01-01T00:00"}, "in the future"),
        ({"opens_at": "9999-12-31T23:59", "zone": "America/Lima"}, "2000 to 2999"),
    ],
)
def test_a_fault_is_refused_with_its_cure_and_the_form_keeps_what_was_typed(typed, message):
    teacher = form().press("Publish", title="Mine", long_enough="", **typed)
    assert message in teacher.text
    assert teacher.page.xpath("//input[@name='title']/@value") == ["Mine"]
    assert not teacher.page.xpath("//details[not(@open)]//*[@class='errorlist']")
    assert not Test.objects.exists()


def test_an_empty_bank_is_refused():
    assert "no questions in use" in form(Bank(())).press("Publish", title="Mine").text


@pytest.mark.parametrize(
    "text",
    [
        "Ünal, Ana, 25\nLee, Bo",
        'Name,Extra time\r\n"Ünal, Ana",25%\r\n\r\n"Lee, Bo",\r\n',
        "\ufeffÜnal, Ana\t25\nLee, Bo\t",
        "Ünal, Ana;25\n;\nLee, Bo;",
    ],
)
def test_a_roster_is_read_however_it_was_pasted(text):
    assert read_roster(text) == [Person("Ünal, Ana", 25), Person("Lee, Bo")]


@pytest.mark.parametrize("text", ["ana\t25\nbo\tdouble", "ana\nbo, 2.5", "ana\nbo, 1, 2, 3", "ana\nbo, 7b"])
def test_a_doubtful_roster_line_is_named(text):
    with pytest.raises(UserError, match="Line 2"):
        read_roster(text)


def test_people_are_added_given_time_and_printed_with_codes_that_work():
    test = published(access="roster", minutes=10, roster=[Person("ana")])
    teacher = Teacher().visit("test_people", test.pk)
    assert "already has ana" in teacher.press("Add", roster="ana").text
    teacher.press("Add", roster="bo")
    teacher.visit("test_person", test.pk, test.examinees.get(name="bo").pk).press("Save", extra_time="50")
    slips = teacher.visit("test_slips", test.pk).page.xpath("//*[@class='slips']/li")
    owners = [people.by_code(test, slip.findtext(".//p[@class='code']")) for slip in slips]
    assert [(each.name, each.extra_time) for each in owners] == [("ana", 0), ("bo", 50)]
    assert [slip.findtext(".//h3") for slip in slips] == ["ana", "bo"]


def test_changing_the_times_is_recorded_in_the_tests_zone():
    test = published()
    teacher = Teacher().visit("test_times", test.pk).press("Save", opens_at="2999-01-01T09:00", zone="Asia/Tokyo")
    assert "Not open yet" in teacher.text
    assert "opens 1 Jan 2999, 09:00" in teacher.visit("test_history", test.pk).text
