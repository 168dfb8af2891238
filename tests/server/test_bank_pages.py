import re
import tempfile
from dataclasses import replace

import classroom
import pupils
import pytest
from bank_uploads import MIXED, PNG, mixed_zip, zipped
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from tailorcat.bank import Bank, Item
from tailorcat.content import Option, Question, Span, Text, Unit
from tailorcat.formats.writing import BANK_WRITERS
from tailorcat.server.author.banks.urls import _of_a_bank
from tailorcat.server.models import Media, QuestionBank, Revision
from tailorcat.server.services import banks, publishing, releases
from tailorcat.server.services.engines import Engine

pytestmark = pytest.mark.django_db
HOSTILE = "<script>alert(1)</script>"


@pytest.fixture
def client(client):
    client.force_login(classroom.author())
    return client


def upload(client, name, data, to="/banks/new/"):
    file = SimpleUploadedFile(name, data.encode() if isinstance(data, str) else data)
    return client.post(to, {"file": file}, follow=True)


def act(client, page, act="accept", **fields):
    fields = {"act": act, "name": "Mine", "reading": page.context["upload"].reading} | fields
    return client.post(reverse("bank_preview", args=[page.context["bank"].pk]), fields, follow=True)


def accepted(client, name, data):
    return act(client, upload(client, name, data)).context["bank"]


def items(bank):
    return [revision.item for revision in banks.in_use(bank)]


def form_at(client, url):
    """What a browser would send of the form as it stands."""
    page = client.get(url)
    values = {field.name: field.value() for field in page.context["form"] if field.value()}
    fields = {name: "on" if value is True else re.sub("\r?\n", "\r\n", value) for name, value in values.items()}
    return fields | ({"revision": page.context["revision"].pk} if "revision" in page.context else {})


def save(client, url, **changes):
    fields = {name: value for name, value in (form_at(client, url) | changes).items() if value is not None}
    return client.post(url, fields, follow=True)


def test_a_zip_is_previewed_with_its_picture_and_all_that_is_missing(client):
    page = upload(client, "quiz.zip", mixed_zip())
    draft = page.context["bank"]
    assert f'src="/banks/{draft.pk}/media/dot.png"' in page.text
    assert 'alt="A single dot"' in page.text
    assert "gone.png&#x27; is missing" in page.text
    assert "row 8:</b> It has no key" in page.text
    assert client.get(f"/banks/{draft.pk}/media/dot.png").content == PNG
    assert client.get(f"/banks/{draft.pk}/media/upload%2Ffile").status_code == 404
    assert client.get(reverse("new_test", args=[draft.pk])).status_code == 404
    act(client, page)
    assert list(Media.objects.values_list("name", flat=True)) == ["dot.png"]
    assert [item.id for item in items(draft)] == ["dot", "gone", "primes", "bats", "square", "city"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1254"])
def test_turkish_is_the_same_in_preview_test_and_export(client, encoding):
    page = upload(client, "soru.csv", "question;A;B;answer\nİstanbul;ğüş;0,5;A\n".encode(encoding))
    if encoding == "cp1254" and page.context["problem"]:  # So short a file may fit several encodings.
        assert "Choose the encoding under" in page.text
        page = act(client, page, "read", encoding=encoding)
    assert all(f">{words}<" in page.text for words in ("İstanbul", "ğüş", "0,5"))
    bank = act(client, page).context["bank"]
    question = Engine.load(publishing.publish(bank, "Test", {"length": 1}).pk).bank.items[0].question
    assert [text.source for text in question.texts()] == ["İstanbul", "ğüş", "0,5"]
    assert '"İstanbul","ğüş","0,5"' in client.get(f"/banks/{bank.pk}/download/csv/").content.decode()
    assert client.get(f"/banks/{bank.pk}/", {"q": "İSTANBUL"}).context["page"].paginator.count == 1


@pytest.mark.parametrize("zip_it", [False, True])
def test_columns_and_encoding_are_chosen_without_uploading_again(client, zip_it, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    data = 'Soru;"Bir, x=1";İki;Doğru\nKaç?;2;1;1\nNe?;1;2;2\n'.encode("cp1254")
    page = upload(client, "a.zip", zipped({"a.csv": data})) if zip_it else upload(client, "a.csv", data)
    assert "No questions read yet" in page.text
    assert "--" not in page.context["problem"]
    page = act(client, page, "read", encoding="cp1254")
    chosen = {"text": "Soru", "answer": "Doğru", "options": ["Bir, x=1", "İki"], "encoding": "cp1254"}
    by_number = act(client, page, "read", style="answer_number", **chosen)
    assert [card["key"] for card in by_number.context["cards"]] == ["2", "2"]
    by_text = act(client, by_number, "read", style="answer_text", **chosen)
    assert [card["key"] for card in by_text.context["cards"]] == ["1", "2"]
    assert "changed in another window" in act(client, by_number).text
    assert list(tmp_path.iterdir()) == []


def test_a_key_that_is_a_letter_does_not_hide_a_header_of_unknown_names(client):
    page = upload(client, "a.csv", "Soru,Bir,Iki,Cevap\nNe?,x,y,A\nKim?,x,y,B\n")
    assert "Say below which column" in page.text
    page = act(client, page, "read", text="Soru", answer="Cevap", options=["Bir", "Iki"])
    assert [card["key"] for card in page.context["cards"]] == ["x", "y"]


@pytest.mark.parametrize("name", ["a.csv", "a.zip", "a.xlsx", "a.xml", "a.gift", "a.txt", "a.pdf", "..csv", "ü" * 200])
def test_what_cannot_be_read_gets_a_reason_and_can_only_be_discarded(client, name):
    page = upload(client, name, bytes(range(256)))
    assert page.context["problem"]
    assert "No question could be read" in act(client, page).text
    act(client, page, "discard")
    assert not QuestionBank.objects.exists()
    assert not Media.objects.exists()


@pytest.mark.parametrize("zip_it", [False, True])
def test_no_file_on_the_server_becomes_media(client, zip_it, tmp_path, monkeypatch):
    (secret := tmp_path / "secret.png").write_bytes(PNG)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    ways = [str(secret), secret.as_uri(), "secret.png", "../secret.png", "..%2Fsecret.png", "..\\secret.png"]
    table = "text,answer,image\n" + "".join(f"Q{n}?,yes,{way}\n" for n, way in enumerate(ways))
    bank = accepted(client, "a.zip", zipped({"a.csv": table})) if zip_it else accepted(client, "a.csv", table)
    assert len(items(bank)) == len(ways)
    assert not Media.objects.exists()


def test_too_much_is_refused_unread_and_csrf_still_holds(client):
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(classroom.author())
    strict.get("/banks/new/")
    file = {"file": SimpleUploadedFile("a.csv", MIXED.encode())}
    # The test client fails if more is read than was sent.
    assert "200 MB" in strict.post("/banks/new/", file, CONTENT_LENGTH="300000000").text
    assert strict.post("/banks/new/", file).status_code == 403
    assert not QuestionBank.objects.exists()


def test_nobody_else_reaches_any_page_of_a_bank(client):
    bank = accepted(client, "quiz.zip", mixed_zip())
    other, stranger = Client(), Client()
    other.force_login(classroom.author("other"))
    assert "Mine" not in other.get("/").text
    values = {"name": "dot.png", "suffix": "csv", "position": 0}
    for route in _of_a_bank:
        url = reverse(route.name, kwargs={"pk": bank.pk} | {name: values[name] for name in route.pattern.converters})
        assert {other.get(url).status_code, other.post(url).status_code} - {405} == {404}, url
        assert {stranger.get(url).get("Location"), stranger.post(url).get("Location")} - {None} == {
            f"/login/?next={url}"
        }


def test_names_and_questions_stay_text(client):
    table = f"id,text,A,B,answer,topic,difficulty,{HOSTILE}\n" + f"{HOSTILE}," * 3 + "b,A" + f",{HOSTILE}" * 3
    page = upload(client, "<img src=x>.csv", table)
    url = f"/banks/{page.context['bank'].pk}/"
    pages = [page, act(client, page, name=HOSTILE), client.get("/"), client.get(url, {"q": HOSTILE})]
    pages += [client.get(url + rest) for rest in ("questions/0/", "remarks/", "name/", "download/gift/")]
    for each in [*pages, client.post(url + "delete/", follow=True)]:
        assert "&lt;script&gt;" in each.text
        assert HOSTILE not in each.text
        assert "<img src=x" not in each.text


CHOICES = {"option0": "a", "option1": "b", "option3": "c", "right1": "on"}
A, B, C = Option(Text("a")), Option(Text("b"), True), Option(Text("c"))


@pytest.mark.parametrize(
    ("kind", "fields", "parts"),
    [
        ("single_choice", CHOICES, {"options": (A, B, C)}),
        ("multiple_response", CHOICES | {"right3": "on"}, {"options": (A, B, replace(C, correct=True))}),
        (
            "true_false",
            {"right1": "on"},
            {"options": (Option(Text("True")), Option(Text("False"), True)), "shuffle": False},
        ),
        ("short_answer", {"key": "grey\r\n gray\r\n"}, {"accepted": ("grey", "gray")}),
        (
            "numeric",
            {"key": "2 ± 0,5", "units": "m; cm=100"},
            {"spans": (Span(1.5, 2.5),), "units": (Unit("m"), Unit("cm", 100))},
        ),
    ],
)
def test_each_kind_is_added_and_refused_without_a_key(client, kind, fields, parts):
    bank = client.post("/banks/empty/", follow=True).context["bank"]
    url = f"/banks/{bank.pk}/questions/new/?kind={kind}"
    assert save(client, url, text="Well?").context["form"].errors
    save(client, url, text="Well?", difficulty="hard", **fields)
    assert items(bank) == [Item("1", Question(kind, Text("Well?"), **parts), difficulty="hard", level=4)]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"right1": "on"}, "tick only one"),
        ({"right4": "on"}, "it is empty"),
        ({"option1": "option 0a"}, "identical options"),
        ({"difficulty": "hard"}, "Keep to one scale"),
        ({"file": SimpleUploadedFile("a.html", b"<p>")}, "not a picture or a sound"),
        ({"file": SimpleUploadedFile("a.png", PNG)}, "Say what the picture shows"),
        ({"more": ""}, "Option 6"),
    ],
)
def test_a_slip_is_named_and_what_was_typed_is_kept(client, changes, said):
    bank = banks.store(classroom.author(), classroom.bank(2))
    page = save(client, f"/banks/{bank.pk}/questions/0/", text="Typed", **changes)
    assert said in page.text
    assert "Typed</textarea>" in page.text
    assert Revision.objects.count() == 2


def test_relabelling_keeps_any_question_exactly_and_so_what_was_learned(client):
    bank = accepted(client, "quiz.zip", mixed_zip())
    odd = (
        Question("numeric", Text("  x\r\ny \n"), spans=(Span(0.1 + 0.2, float("inf")),), units=(Unit("a,b", 1 / 3),)),
        Question(
            "short_answer",
            Text("<p>x</p>", "html"),
            accepted=("a*", " b"),
            wildcards=True,
            passage=Text("*p*", "markdown"),
        ),
        Question(
            "single_choice", Text("*x*", "markdown"), (B, Option(Text("<i>c</i>", "html"), True, Text("f"), True))
        ),
    )
    for question in odd:
        banks.add(bank, Item("", question, b=0.5))
    for old in list(banks.in_use(bank)):
        save(client, f"/banks/{bank.pk}/questions/{old.position}/", topic="New")
        new = banks.in_use(bank)[old.position]
        assert (new.item, new.lineage) == (replace(old.item, topic="New"), old.lineage)


def test_an_edit_starts_a_new_item_and_leaves_the_published_test_alone(client):
    test = classroom.published(classroom.bank(5))
    for number in range(12):
        classroom.sit(test, f"Pupil {number}", lambda place, number=number: 3 * place < number + 1)
    releases.close(test, None)
    url, before = f"/banks/{test.bank_id}/", Engine.load(test.pk).bank
    rows = client.get(url).context["rows"]
    assert [row["known"].answers for row in rows] == [12] * 5
    assert rows[0]["percent"] > 70 > 40 > rows[4]["percent"]
    stale = form_at(client, url + "questions/0/")
    save(client, url + "questions/0/", text="Reworded?")
    save(client, url + "questions/1/", right0=None, right1="on")
    save(client, url + "questions/2/", feedback="Well done")
    client.post(url + "questions/3/retire/")
    assert "changed while you were editing" in client.post(url + "questions/0/", stale | {"topic": "x"}).text
    assert [row["known"].answers for row in client.get(url).context["rows"]] == [0, 0, 12, 12]
    assert Engine.load(test.pk).bank == before
    client.post(url + "questions/3/retire/", {"back": ""})
    assert len(items(test.bank)) == 5
    assert "cannot be deleted" in client.post(url + "delete/", follow=True).text


def test_a_picture_is_attached_described_and_removed_without_editing_html(client):
    bank = accepted(client, "quiz.zip", mixed_zip())
    url = f"/banks/{bank.pk}/questions/3/"
    page = save(client, url, text="Is 1 < 2?", file=SimpleUploadedFile("gone.png", PNG), description='A "dot"')
    assert 'alt="A &quot;dot&quot;"' in page.text
    assert form_at(client, url)["text"] == "Is 1 < 2?"
    assert "[picture: Another dot]" in client.get(f"/banks/{bank.pk}/questions/1/").text
    assert "<audio" in save(client, url, file=SimpleUploadedFile("a b.mp3", b"ID3")).text
    save(client, url, remove0="on", remove1="on")
    assert items(bank)[3].question.text == Text("Is 1 < 2?")


def test_a_further_file_changes_nothing_that_the_bank_has(client):
    bank = accepted(client, "quiz.zip", mixed_zip())
    before, url = items(bank), f"/banks/{bank.pk}/upload/"
    assert "0 questions were added. 6 were in" in act(client, upload(client, "a.zip", mixed_zip(), url)).text
    assert "1 question was added" in act(client, upload(client, "b.zip", mixed_zip(PNG + b"other"), url)).text
    *old, new = items(bank)
    assert (old, new.id) == (before, "dot-2")
    other = bank.media.exclude(name="dot.png").get()
    assert other.name in new.question.text.source
    assert (bytes(bank.media.get(name="dot.png").data), bytes(other.data)) == (PNG, PNG + b"other")
    assert QuestionBank.objects.count() == 1


@pytest.mark.parametrize("suffix", BANK_WRITERS)
def test_each_download_can_be_uploaded_again(client, suffix):
    bank = accepted(client, "quiz.zip", mixed_zip())
    file = client.get(f"/banks/{bank.pk}/download/{suffix[1:]}/?anyway")
    again = accepted(client, file["Content-Disposition"].split('"')[1], file.content)
    assert [item.question.kind for item in items(again)] == [item.question.kind for item in items(bank)]
    assert [bytes(each.data) for each in again.media.all()] == [PNG]


def test_a_format_says_what_it_cannot_hold_first(client):
    bank = banks.store(classroom.author(), classroom.bank(2))
    assert "are left out: q0, q1" in client.get(f"/banks/{bank.pk}/download/gift/").text


def test_a_bank_is_paged_searched_renamed_and_deleted(client):
    bank = banks.store(classroom.author(), Bank((*classroom.bank(60), Item("bare"))))
    url = f"/banks/{bank.pk}/"

    def ids(**query):
        return [row["item"].id for row in client.get(url, query).context["rows"]]

    assert ids(page=3) == [*(f"q{n}" for n in range(50, 60)), "bare"]
    assert ids(q="ODD 7?") == ["q7", "q17", "q27", "q37", "q47", "q57"]
    assert (ids(q="bare"), ids(q=".*"), ids(retired=1)) == (["bare"], [], [])
    assert "<bdi>Renamed</bdi></h1>" in client.post(url + "name/", {"name": "Renamed"}, follow=True).text
    client.post(url + "delete/")
    assert not Revision.objects.exists()


def test_an_examinee_sees_an_uploaded_picture_with_its_description(client):
    bank = accepted(client, "a.zip", zipped({"a.csv": "\n".join(MIXED.splitlines()[:2]), "dot.png": PNG}))
    pupil = pupils.started(publishing.publish(bank, "Test", {"length": 1}))
    (address,) = pupil.page.xpath("//img[@alt='A single dot']/@src")
    assert pupil.client.get(address).content == PNG
