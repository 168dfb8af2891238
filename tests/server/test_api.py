"""Publishing and sitting through the API, and who may."""

import io
import json
import zipfile
from datetime import timedelta

import classroom
import pytest
from caller import Caller, told
from django.contrib.auth.models import User
from django.db import OperationalError
from django.utils import timezone
from PIL import Image

from tailorcat.bank import Bank, Item
from tailorcat.content import Option, Question, Span, Text
from tailorcat.methods.plan import METHODS, Design
from tailorcat.server.api.items import letter
from tailorcat.server.api.models import Token
from tailorcat.server.api.reference import schema
from tailorcat.server.api.sitting import Turn
from tailorcat.server.models import Answer, Attempt, Examinee, QuestionBank, Test
from tailorcat.server.services import amending, attempts, people, rulings
from tailorcat.settings import declared

pytestmark = pytest.mark.django_db


@pytest.fixture
def api():
    return Caller()


def test_an_answer_can_be_repeated_but_not_changed(api):
    test = api.upload(length=2)["id"]
    first = api.start(test, "ana")
    assert first["step"] == 0 and api.start(test, " ana ") == first != api.start(test, "Ana")
    assert api.answer(first, 409, step=1, correct=True)["code"] == "wrong_step"
    second = api.answer(first, correct=True)
    assert second["step"] == 1 and second["item"]["id"] != first["item"]["id"]
    assert api.answer(first, correct=1) == api.start(test, "ana") == api.get(f"/attempts/{first['id']}") == second
    assert api.answer(first, 409, correct=False)["code"] == "different_answer"
    last = api.answer(second, correct=False)
    assert (last["step"], last["item"], last["state"], last["stop"]) == (2, None, "finished", "length")
    assert api.answer(second, correct=False) == api.start(test, "ana") == last
    assert api.answer(last, 409, correct=True)["code"] == "attempt_ended"
    assert list(Answer.objects.order_by("pk").values_list("mark", flat=True)) == [1, 0]
    assert all(Turn(**each).model_dump().keys() == each.keys() for each in (first, last))


def choice(texts, keys, kind="single_choice", **fields):
    options = tuple(Option(Text(text), text in keys) for text in texts)
    return Question(kind, Text("Which?"), options, **{"shuffle": False} | fields)


ANIMALS = choice(["cat", "dog", "hen"], ["dog"])
SEVERAL = choice(["cat", "dog", "hen"], ["cat", "hen"], "multiple_response")
TRUTH = choice(["False", "True"], ["True"], "true_false")
BLOOD, SUMS = choice(["B", "A", "O"], ["A"]), choice(["1", "2", "7.5"], ["1"])
WORD = Question("short_answer", Text("Capital?"), accepted=("Paris", "12"))
NUMBER = Question("numeric", Text("How much?"), spans=(Span(1.234, 1.234), Span(1e-7, 1e-7)))
RESPONSES = [
    (ANIMALS, ["B", "b", 1, "dog", " DOG ", ["B"], {"place": 1}, {"letter": "b"}, {"text": "dog"}], ["A", 0], ["D"]),
    (ANIMALS, [], [], [3, -1, "1", 1.5, True, [], ["A", "B"], "", {"place": 10**30}, {"key": 1}, [["B"]], "\ud800"]),
    (SEVERAL, [["A", "C"], [2, "cat"]], ["A", ["A", "B", "C"]], [[], ["A", "Z"]]),
    (TRUTH, [True, "true", "B", 1], [False, 0], ["maybe"]),
    (BLOOD, [{"text": "A"}, {"letter": "B"}, 1], ["O", "C"], ["A", "B"]),
    (SUMS, ["1", 0, {"text": "1"}], [7.5, {"place": 1}], [1, 2]),
    (WORD, ["paris", 12, 12.0, {"text": "Paris"}, "Par\0is"], ["Rome", True], ["", ["Paris"], "x" * 10_001]),
    (NUMBER, [1.234, "1.234", 1e-7], [1234, -1], ["lots", True, 10**400, float("nan")]),
]


@pytest.mark.parametrize(("question", "right", "wrong", "refused"), RESPONSES)
def test_responses_as_callers_send_them(api, question, right, wrong, refused):
    test = classroom.published(Bank((Item("q", question),)), {"length": 1}).pk
    for mark, responses in (1, right), (0, wrong):
        for number, response in enumerate(responses):
            turn = api.start(test, f"{mark} {number}")
            assert api.answer(turn, response=response) == api.answer(turn, response=response)
            assert Answer.objects.get(attempt=turn["id"]).mark == mark, response
    turn = api.start(test, "refused")
    for response in refused:
        assert api.answer(turn, 422, response=response)["code"] == "invalid"
    assert api.start(test, "refused") == turn


def test_letters_follow_the_order_shown(api):
    test, letters = classroom.published().pk, set()
    for name in range(3):
        turn = api.start(test, name)
        while turn["item"]:
            [key] = [each for each in turn["item"]["options"] if each["text"].endswith("a")]
            letters.add(key["letter"])
            before, turn = turn, api.answer(turn, response=key["letter"])
            assert api.answer(before, response=key["text"]) == turn
            api.answer(before, 409, response=(key["place"] + 1) % 4)
            api.answer(before, 409, correct=True)
    assert len(letters) > 1 and set(Answer.objects.values_list("mark", flat=True)) == {1}
    assert [letter(n) for n in (0, 25, 26, 52)] == ["A", "Z", "AA", "BA"]


def test_an_item_is_sanitised_and_tells_nothing_of_its_key(api):
    def shown(key):
        options = tuple(Option(Text(text), text == key, Text("secret")) for text in ("a < b", "b"))
        stem = Text("<b>Which</b><script>alert(1)</script>?", "html")
        question = Question("single_choice", stem, options, feedback=Text("secret"), shuffle=False)
        return api.start(classroom.published(Bank((Item("q", question),)), {"length": 1}).pk, "ana")["item"]

    item = shown("b")
    assert item == shown("a < b") and "secret" not in json.dumps(item)
    assert (item["html"], item["text"]) == ("<b>Which</b>?", "Which?")
    assert item["options"][0] == {"place": 0, "letter": "A", "text": "a < b", "html": "a &lt; b"}


def test_a_picture_needs_its_owners_token(api, client):
    picture, packed = io.BytesIO(), io.BytesIO()
    Image.new("RGB", (2, 2)).save(picture, "png")
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("q.gift", '[html]What is it? <img src\\="heron.png" alt\\="a bird"> {=x ~y}')
        archive.writestr("heron.png", picture.getvalue())
    item = api.start(api.upload(packed.getvalue(), file="b.zip")["id"], "ana")["item"]
    [file] = item["media"]
    assert file["type"] == "image/png" and file["url"] in item["html"] and "heron" not in json.dumps(item)
    assert api.client.get(file["url"]).content == picture.getvalue()
    told(client.get(file["url"]), 401)
    told(Caller("other").client.get(file["url"]), 404)


def test_every_endpoint_is_closed_to_strangers_and_other_authors(api, client):
    made = api.upload()
    ids = {"test_id": made["id"], "bank_id": made["bank_id"], "attempt_id": api.start(made["id"], "ana")["id"]}
    other = Caller("other")
    client.force_login(classroom.author())  # A session is no token.
    for path, methods in schema()["paths"].items():
        for method in methods:
            told(client.generic(method.upper(), path.format(media_id=1, **ids)), 401)
            if "{" in path:
                told(other.client.generic(method.upper(), path.format(media_id=1, **ids)), 404)
                told(api.client.generic(method.upper(), path.format(**dict.fromkeys([*ids, "media_id"], 10**30))), 404)
    assert other.get("/tests")["data"] == other.get("/banks")["data"] == []
    other.upload(None, 422, bank_id=made["bank_id"])
    api.get(f"/attempts/{classroom.take(people.previewer(classroom.published(), classroom.author())).attempt.pk}", 404)


def test_a_token_is_not_stored_and_ends_with_its_author(api):
    assert api.token[4:-4] not in repr(list(Token.objects.values()))
    User.objects.update(is_active=False)
    api.get("/tests", 401)


def test_every_setting_can_be_given(api):
    form = schema()["paths"]["/api/v1/tests"]["post"]["requestBody"]["content"]["multipart/form-data"]["schema"]
    names = {name for kind in (Design, *METHODS.values()) for name in declared(kind)}
    assert names - form["properties"].keys() == {"arrival"}
    made = api.upload(length=3, randomesque=2, levels="low=0, high=50", title="Mine", minutes=5, seed="")
    assert (made["title"], made["minutes"], made["link"]) == ("Mine", 5, None)
    assert made["settings"].items() >= {"length": 3, "randomesque": 2, "levels": {"low": 0, "high": 50}}.items()


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"lenght": 3}, "Did you mean 'length'"),
        ({"length": 13}, "the bank has 12"),
        ({"length": [3, 4]}, "Give it once"),
        ({"method": "irt"}, "bank.csv"),
        ({"title": "a\0b"}, "NUL"),
        ({"closes_at": "2999-01-01T00:00"}, "closes_at"),
        ({"roster": "ana"}, "roster"),
        ({"roster": "[]"}, "roster is empty"),
        ({"bank_id": 1}, "either"),
        ({"content": None}, "as a file"),
        ({"content": b"\xff\0\1", "file": "b.zip"}, "b.zip"),
    ],
)
def test_a_refused_test_leaves_nothing_behind(api, fields, said):
    assert said in api.upload(status=422, **fields)["message"]
    assert not QuestionBank.objects.exists()


def test_failures_have_one_shape(api, monkeypatch):
    test = api.upload()["id"]
    turn, start = api.start(test, "ana"), f"/api/v1/tests/{test}/attempts"
    for body, status in ("{", 400), ("[" * 100_000, 400), (b"\xff", 400), ("[]", 422), (" " * 3_000_000, 413):
        told(api.client.post(start, body, "application/json"), status)
    for name in "", " ", "a\0", "\ud800", "x" * 201, None, 10**300:
        api.start(test, name, 422)
    for body in {}, {"correct": True, "response": "A"}, {"correct": "no"}, {"correct": 2}, {"response": "A"}:
        api.answer(turn, 422, **body)
    api.answer(turn, 422, step=10**30, correct=True)
    told(api.client.generic("POST", "/api/v1/tests", "x", "multipart/form-data"), 400)
    told(api.client.post("/api/v1/banks", CONTENT_LENGTH=10**9), 413)
    told(api.client.put(start), 405)
    api.post("/tests/", 404)
    api.get("/tests", 422, offset=10**30)

    def fail(*_):
        raise OperationalError

    monkeypatch.setattr(attempts, "answer", fail)
    assert api.answer(turn, 503, correct=True)["code"] == "unavailable"


def test_a_late_answer_is_not_acknowledged(api):
    test = api.upload(minutes=1)["id"]
    late, cut_off = api.sit(test, "late", answers=1), api.sit(test, "cut off", answers=1)
    Attempt.objects.filter(pk=late["id"]).update(deadline=timezone.now() - timedelta(minutes=1))
    assert "time_up" in api.answer(late, 409, correct=True)["message"]
    assert api.post(f"/tests/{test}/close")["state"] == api.post(f"/tests/{test}/close")["state"] == "closed"
    assert api.answer(cut_off, 409, correct=True)["code"] == "attempt_ended"
    assert api.answer(cut_off, step=0, correct=True)["state"] == "incomplete"
    assert api.start(test, "too late", 409)["code"] == "not_open"
    assert Answer.objects.count() == Examinee.objects.count() == 2


def test_a_roster_gives_codes_and_keeps_others_out(api):
    bank = classroom.published().bank_id
    made = api.upload(None, bank_id=bank, minutes=10, roster=json.dumps(["Ana", {"name": "Ben", "extra_time": 50}]))
    test, roster = Test.objects.get(pk=made["id"]), f"/tests/{made['id']}/roster"
    assert "roster has no" in api.start(test.pk, "Cy", 422)["message"]
    api.post(roster, 422, people=["Cy", "ana"])
    [added] = api.post(roster, people=["Cy"])["data"]
    people.extend_roster(test, [people.Person("Di")])
    turns = [api.start(test.pk, name) for name in ("Ana", "Ben", "Cy", "Di")]
    seats = api.get(roster)["data"]
    assert [seat["attempt"] for seat in seats] == [turn["id"] for turn in turns] and seats[2]["code"] == added["code"]
    ben = people.by_code(test, seats[1]["code"]).attempt
    assert ben.pk == turns[1]["id"] and ben.deadline - ben.started_at == timedelta(minutes=15)


def test_a_name_typed_at_the_open_link_is_someone_else(api):
    test = classroom.published()
    [added] = people.extend_roster(test, [people.Person("Ben")])
    stranger = attempts.begin(people.walk_in(test, "Ana", "ticket")).attempt
    assert api.start(test.pk, "Ana")["id"] != stranger.pk
    assert api.start(test.pk, "Ben")["id"] == Attempt.objects.get(examinee=added).pk


@pytest.mark.parametrize("reissue", [False, True])
def test_voiding_and_deleting(api, reissue):
    test = api.upload()["id"]
    turn = api.sit(test, "ana", answers=1)
    attempt = Attempt.objects.get(pk=turn["id"])
    rulings.void(attempt, classroom.author(), "A fire alarm", reissue=reissue)
    api.answer(turn, 409, correct=True)
    again = api.start(test, "ana")
    assert (again["state"], again["step"]) == (("sitting", 0) if reissue else ("voided", 1))
    amending.delete_person(Examinee.objects.get(attempt=again["id"]), classroom.author())
    api.answer(again, 404, correct=True)
    assert api.start(test, "ana")["step"] == 0


def test_banks_and_paged_lists(api):
    bank = api.upload(to="/banks", name="Mine")
    assert (bank["name"], bank["items"]) == ("Mine", 12) and api.get(f"/banks/{bank['id']}") == bank
    ids, address = [], f"/api/v1/banks/{bank['id']}/items?limit=5"
    while address:
        page = api.client.get(address).json()
        ids, address = ids + [item["id"] for item in page["data"]], page["next"]
        assert page["count"] == 12 and len(page["data"]) <= 5
    assert ids == [f"i{n}" for n in range(12)]
    test = api.upload(None, bank_id=bank["id"])["id"]
    api.start(test, "ana")
    assert [(each["examinee"], each["state"]) for each in api.get(f"/tests/{test}/attempts")["data"]] == [
        ("ana", "sitting")
    ]
    told(api.client.delete(f"/api/v1/banks/{bank['id']}"), 422)
    told(api.client.delete(f"/api/v1/banks/{api.upload(to='/banks')['id']}"), 200)
    assert api.get("/banks")["count"] == 1
