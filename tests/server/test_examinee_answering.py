from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from operator import attrgetter

import classroom
import pytest
from classroom import published
from django.db import OperationalError, connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from lxml import html
from pupils import LEVELS, PICTURE, SCRIPT, Pupil, only, sound, started, varied

from tailorcat.bank import Bank, Item
from tailorcat.content import Option, Question, Text
from tailorcat.methods.plan import METHODS
from tailorcat.questions.marking import AskAgain, mark
from tailorcat.server.examinee.answering import MARKING_SAYS
from tailorcat.server.models import Answer, Attempt, Examinee, Step, Test
from tailorcat.server.services import hot_queries, people, releases
from tailorcat.server.services.people import Person, code_of
from tailorcat.server.services.refitting import Worker
from tailorcat.server.services.standings import Standing

pytestmark = pytest.mark.django_db


def asking(name, **fields):
    return started(published(only(name), {"length": 1}, **fields))


def by_script(pupil, below, **fields):
    return pupil.client.post(pupil.here + below, pupil.form("answer")[1] | fields, headers=SCRIPT)


def time_passes(**amount):
    Attempt.objects.update(deadline=F("deadline") - timedelta(**amount))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_runs_and_nobody_waits(method):
    bank = classroom.bank()
    test = published(bank.with_columns(a=1.0, b=bank.column("level") - 2), {"method": method})
    started(test, "Stalled")
    worker = Worker()
    for number in range(3):
        assert "Your result" in started(test, f"P{number}").finish(right=number % 2).text
        worker.tick()


def test_row_1_no_difficulties_and_provisional_until_closed():
    test = published(Bank(tuple(Item(f"q{n}", classroom.question(n)) for n in range(40))))
    for number in range(29):
        classroom.sit(test, f"P{number}", lambda place, number=number: place < number + 5)
    pupil = started(test).finish()
    assert "provisional until the test closes" in pupil.text
    releases.close(test, None)
    code = pupil.code
    assert "provisional" not in pupil.visit().coded(code).text.lower() and "Final" in pupil.text


@pytest.mark.parametrize(
    ("shows", "seen", "unseen"),
    [
        ("percent", ["59%", "between 51% and 67%", "Secure borderline", "cannot rule out Strong"], []),
        ("level", ["Secure borderline", "cannot rule out Strong"], ["%", "between"]),
        ("nothing", ["nothing more to do"], ["%", "Secure", "Strong", "borderline", "rovisional"]),
    ],
)
def test_row_6_just_under_a_cut(monkeypatch, shows, seen, unseen):
    monkeypatch.setattr(
        releases,
        "standing_of",
        lambda attempt: (Standing(5, 3, 59.8, 51.2, 67.5, 0, 1, (), [0, 0, 0.52, 0.48, 0]), False),
    )
    pupil = started(published(levels=LEVELS, shows=shows)).finish()
    assert all(words in pupil.text for words in seen)
    assert not any(words in pupil.source for words in unseen)


def test_quitting_gets_no_grade_until_the_author_decides():
    test = published(levels=LEVELS)
    pupil = started(test).choose().choose()
    releases.close(test, None)
    assert "incomplete" in pupil.visit().text
    code = pupil.code
    assert not any(words in pupil.source for words in ("%", *(name for name, _ in LEVELS)))
    people.accept(Attempt.objects.get(), classroom.author())
    assert "Your result" in pupil.visit().coded(code).text


def test_row_8_an_exam_page_is_the_same_whatever_the_key():
    def source(key):
        choices = tuple(Option(Text(f"choice {n}"), n == key, Text(f"remark {key}")) for n in range(4))
        question = Question("single_choice", Text("Which?"), choices, feedback=Text(f"It is {key}"), shuffle=False)
        test = published(Bank((Item(f"key-{key}", question),)), {"length": 1}, shows="nothing")
        pupil = started(test)
        pages = pupil.client.get(pupil.here, headers=SCRIPT).text + by_script(pupil, "answer", option=0).text
        assert pupil.visit("feedback/1").status == 404
        return pages.replace(test.slug, "").replace(f'"attempt" value="{test.attempts.get().pk}"', "")

    assert source(0) == source(2)


def test_option_values_are_places_in_the_order_shown():
    pupil, places = started(published()), set()
    while pupil.options:
        assert pupil.page.xpath("//input[@name='option']/@value") == ["0", "1", "2", "3"]
        assert pupil.source.count("Question number") == 1
        places.add(pupil.place_of("a"))
        pupil.choose()
    assert len(places) > 1 and set(Answer.objects.values_list("mark", flat=True)) == {1}


def test_row_8_practice_explains_once_the_answer_is_fixed():
    pupil = asking("picture", mode="practice")
    form, right = pupil.form("answer"), pupil.place_of("Right-angled")
    assert "square corner" not in pupil.source and pupil.client.get(pupil.here + "feedback/1").status_code == 404
    pupil.answer(option=pupil.place_of("Obtuse"))
    for _ in range(2):
        for words in ("That is not right", "Obtuse Your answer", "Right-angled Right answer", "square corner"):
            assert words in pupil.text
        pupil.send(form, option=right).visit("feedback/1")
    assert Answer.objects.get().mark == 0
    assert "Right answer5 m" in asking("number", mode="practice").answer(typed="6").text


@pytest.mark.parametrize(("name", "typed"), [("words", " Silence"), ("number", "500/100 m")])
def test_typed_answers_are_marked(name, typed):
    pupil = asking(name)
    assert "silence" not in pupil.source
    pupil.answer(typed=typed)
    assert Answer.objects.get().mark == 1


@pytest.mark.parametrize(
    ("name", "fields", "message"),
    [
        ("number", {"typed": '"><b>five'}, "Type a number such as"),
        ("number", {"typed": "1,500"}, "two ways"),
        ("words", {"typed": "x" * 10_001}, "10,000"),
        ("words", {"option": "0"}, "Type an answer"),
        ("several", {}, "at least one"),
        ("truth", {"option": ["0", "1"]}, "Choose one option"),
        ("truth", {"option": ["²", "-1", "9" * 5000]}, "options shown"),
    ],
)
def test_asking_again_keeps_what_was_typed_and_costs_nothing(name, fields, message):
    pupil = asking(name).answer(**fields)
    assert message in pupil.page.get_element_by_id("problem").text
    assert "".join(pupil.page.xpath("//input[@name='typed']/@value")) == fields.get("typed", "")
    assert not Answer.objects.exists() and Step.objects.count() == 1


def test_the_messages_listed_for_translators_are_those_that_marking_gives():
    number = replace(only("number").items[0].question, units=())
    questions = [only(name).items[0].question for name in ("truth", "several", "words")]
    for question, response, message in zip([*questions, number], ([], [], "", "x"), MARKING_SAYS, strict=True):
        with pytest.raises(AskAgain) as raised:
            mark(question, response)
        assert str(raised.value) == message


def test_row_12_reloads_and_stale_forms_change_nothing():
    pupil = started(published())
    form, right, wrong = pupil.form("answer"), pupil.place_of("a"), pupil.place_of("b")
    shown = pupil.choose().options
    assert all(pupil.visit().options == shown for _ in range(5))
    assert pupil.send(form, option=wrong).options == shown and "first one stands" in pupil.text
    assert "first one stands" not in pupil.send(form, option=right).text
    assert pupil.send(form, option=wrong, step="3").options == shown
    assert (Answer.objects.get().mark, Step.objects.count()) == (1, 2)


def test_the_scripts_answer_is_one_request_with_no_lookup_of_people():
    pupil = started(published()).choose()
    with CaptureQueriesContext(connection) as queries:
        reply = by_script(pupil, "answer", option=0)
    assert reply.status_code == 200 and "<title>Question 3" in reply.text and "<html" not in reply.text
    assert not any(table in query["sql"] for query in queries for table in ("session", "auth_", '_examinee"'))
    assert sum(not any(word in query["sql"] for word in ("SAVEPOINT", "advisory")) for query in queries) == 4


@pytest.mark.parametrize("name", ["picture", "several", "truth", "words", "number", "passage"])
def test_the_script_gets_the_same_question_as_a_full_page(monkeypatch, name):
    pupil, now = asking(name, minutes=5), timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    Test.objects.update(title="<b>\"'&%s")
    fragment = html.fromstring(by_script(pupil, "answer", typed='"><i>' * 3000).text)
    (token,) = pupil.answer(typed='"><i>' * 3000).page.xpath("//input[@name='csrfmiddlewaretoken']")
    token.drop_tree()
    assert html.tostring(fragment.get_element_by_id("page")) == html.tostring(pupil.page.get_element_by_id("page"))


def test_row_13_the_selection_counts_at_zero():
    pupil = started(published(minutes=1))
    time_passes(seconds=61)
    assert "Time is up" in by_script(pupil, "time-up", option=pupil.place_of("a")).text
    assert Answer.objects.get().mark == 1


def test_more_time_given_meanwhile_leaves_the_selection_open():
    pupil = started(published(minutes=1))
    people.set_extra_time(Examinee.objects.get(), 100)
    assert 'value="2" checked' in by_script(pupil, "time-up", option=2).text
    assert 110 < pupil.client.get(pupil.here + "clock").json()["seconds"] <= 120
    assert not Answer.objects.exists()


def test_row_14_the_servers_clock_decides_and_honours_extra_time():
    test = published(minutes=10, access="roster", roster=[Person("Usual"), Person("Double", extra_time=100)])
    usual, double = (Pupil(test).coded(code_of(each)).start() for each in test.examinees.order_by("pk"))
    assert "10:00" in usual.text and "20:00" in double.text
    by_script(usual, "clock", option=usual.place_of("b"))
    time_passes(minutes=11)
    assert "Time is up" in usual.choose().text and Answer.objects.get().mark == 0  # The draft, not the late answer.
    assert "Question 2" in double.choose().text
    assert 530 < float(double.page.get_element_by_id("clock").get("data-seconds")) <= 540


def test_a_distant_closing_time_shows_no_clock_until_it_nears():
    pupil = started(published(closes_at=timezone.now() + timedelta(days=3)))
    assert "hidden" in pupil.page.get_element_by_id("clock").attrib
    Test.objects.update(closes_at=timezone.now() + timedelta(minutes=5))
    assert "hidden" not in pupil.visit().page.get_element_by_id("clock").attrib


def test_after_a_failed_write_the_same_answer_can_be_sent_again():
    def full(execute, sql, *rest):
        if sql.startswith('INSERT INTO "tailorcat_step"'):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    pupil = started(published())
    with connection.execute_wrapper(full):
        pupil.choose()
    assert pupil.status == 503 and not Answer.objects.exists()
    assert "Question 2" in pupil.answer().text and Answer.objects.get().mark == 1


def test_media_is_served_only_for_questions_already_asked():
    test = published(varied(), {"length": 1, "method": "selfcal"})
    pupils = []
    while not (shown := (pupil := started(test)).page.xpath("//form//img/@src")) or not pupils:
        pupils += [] if shown else [pupil]
    assert "angled" not in shown[0] and pupil.page.xpath("//form//img/@alt") == ["A triangle"]
    reply = pupil.client.get(shown[0])
    assert (reply.content, reply["Content-Type"]) == (PICTURE, "image/svg+xml")
    assert reply["Content-Security-Policy"].startswith("sandbox;") and reply["X-Content-Type-Options"] == "nosniff"
    assert [client.get(shown[0]).status_code for client in (pupils[0].client, Client())] == [404, 404]


def test_feedback_media_waits_for_an_answer_in_practice():
    test = published(only("picture"), {"length": 1}, mode="practice")
    answered, unanswered = started(test).answer(option=0), started(test)
    (address,) = answered.page.xpath("//img[@alt='The corner']/@src")
    assert [pupil.client.get(address).status_code for pupil in (answered, unanswered)] == [200, 404]
    Test.objects.update(mode="exam")
    assert answered.client.get(address).status_code == 404


def test_sound_is_served_in_ranges():
    pupil, data = asking("words"), sound()
    (address,) = pupil.page.xpath("//audio/source/@src")
    assert len(data) == 8044
    for wanted, status, told, body in [
        ("bytes=0-1", 206, "bytes 0-1/8044", data[:2]),
        ("bytes=8000-", 206, "bytes 8000-8043/8044", data[8000:]),
        ("bytes=40-99999", 206, "bytes 40-8043/8044", data[40:]),
        ("bytes=-4", 206, "bytes 8040-8043/8044", data[-4:]),
        ("bytes=8044-", 416, "bytes */8044", b""),
        ("bytes=0-1,4-5", 200, None, data),
    ]:
        reply = pupil.client.get(address, headers={"Range": wanted})
        assert (reply.status_code, reply.get("Content-Range"), reply.content) == (status, told, body)


def test_names_titles_and_questions_stay_text():
    odd = "</title><script>alert(1)</script>\"'&"
    question = Question("single_choice", Text(odd), (Option(Text(odd), True), Option(Text("b"))), passage=Text(odd))
    test = published(Bank((Item("q", question),)), {"length": 1}, mode="practice", levels=[[odd, 0], [odd + "2", 50]])
    Test.objects.update(title=odd)
    pupil = Pupil(test)
    visits = pupil.visit, lambda: pupil.named(odd), pupil.start, lambda: pupil.answer(option=0), pupil.visit
    for visit in (*visits, lambda: pupil.visit("leave")):
        assert odd in visit().text and "<script>" not in pupil.source


def test_row_9_thirty_at_once_each_keep_their_own(transactional_db):
    test = published()
    pupils = [started(test, str(number)) for number in range(30)]

    def sit(number):
        try:
            for step in range(5):
                pupils[number].choose(right=number >> step & 1)
        finally:
            connection.close()

    with ThreadPoolExecutor(30) as threads:
        list(threads.map(sit, range(30)))
    for number in range(30):
        answers = Answer.objects.filter(attempt__examinee__name=str(number)).order_by("number")
        assert [each.mark for each in answers] == [number >> step & 1 for step in range(5)]


def test_the_written_out_query_reads_what_the_orm_reads():
    pupil = started(published(minutes=5, levels=LEVELS, closes_at=timezone.now() + timedelta(days=1))).choose()
    by_script(pupil, "clock", option=1)
    expected = Step.objects.get(number=1)
    found = hot_queries.latest_step(expected.attempt_id)
    for path in ("attempt.test", "attempt"):
        assert fields_of(attrgetter(path)(found)) == fields_of(attrgetter(path)(expected))
    assert fields_of(found) == fields_of(expected) and found.draft == [1]


def fields_of(row):
    return [repr(field.value_from_object(row)) for field in row._meta.concrete_fields]


@pytest.mark.parametrize("method", METHODS)
def test_questions_on_one_passage_come_together(method):
    bank = classroom.bank().with_columns(a=1.0, b=0.0)
    items = (replace(item, question=classroom.question(n, passage=Text(f"P{n % 4}"))) for n, item in enumerate(bank))
    pupil, seen = started(published(Bank(tuple(items)), {"method": method, "length": 6})), []
    while pupil.options:
        seen += pupil.page.xpath("//section/div")[0].text_content().split()
        pupil.choose(right=len(seen) % 2)
    assert seen == [seen[0]] * 3 + [seen[3]] * 3
