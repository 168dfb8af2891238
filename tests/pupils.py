"""A pupil at Django's test client, and a bank with every kind of question, for tests of the examinee's pages."""

import io
import wave

from django.test import Client
from lxml import html

from tailorcat.bank import Bank, Item
from tailorcat.content import Option, Question, Span, Text, Unit

SCRIPT = {"X-Requested-With": "fetch"}
LEVELS = [["Beginning", 0], ["Developing", 20], ["Secure", 40], ["Strong", 60], ["Mastery", 80]]
PICTURE = (
    b'<svg xmlns="http://www.w3.org/2000/svg" width="220" height="130"><script>document.title="ran"</script>'
    b'<path d="M20 110H200L20 20Z" fill="#e2f0ec" stroke="#1f2a2c" stroke-width="2"/></svg>'
)
PASSAGE = Text(
    "The ferry left at six, as it had every morning since the bridge was closed. Most of those aboard carried flasks "
    "and said little.\n\nHalfway across, the fog lifted, and for a minute the whole town could be seen: the grain "
    "tower, the two spires, and the school on its hill. Then the fog came down again, and the engine slowed.",
    "markdown",
)


def sound():
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 1, 8000, 0, "NONE", ""))
        writer.writeframes(b"\x80" * 8000)
    return file.getvalue()


def options(*texts, right=1):
    return tuple(Option(Text(text), number < right) for number, text in enumerate(texts))


def varied():
    """The keys come first among the options."""
    picture = Text("What kind of triangle is this?\n\n![A triangle](right-angled.svg)", "markdown")
    why = Text("Because of its square corner. ![The corner](corner.svg)", "markdown")
    listen = Text('<p>What do you hear?</p><audio src="silence.wav"></audio>', "html")
    sum_ = Text(r"A rope is $\sqrt{x^2 + 9}$ metres long. How long is it when $x = 4$?", "markdown")
    questions = {
        "picture": Question("single_choice", picture, options("Right-angled", "Equilateral", "Obtuse"), feedback=why),
        "several": Question("multiple_response", Text("Which are prime?"), options("2", "7", "9", "15", right=2)),
        "truth": Question("true_false", Text("الشمس نجم."), options("True", "False")),
        "words": Question("short_answer", listen, accepted=("silence",)),
        "number": Question("numeric", sum_, spans=(Span(5, 5),), units=(Unit("m"),)),
        "passage": Question(
            "single_choice",
            Text("Why do these people take the ferry?"),
            options("The bridge is closed", "They enjoy the view", "It is cheaper", "The fog is too thick to drive"),
            passage=PASSAGE,
        ),
    }
    media = {"right-angled.svg": PICTURE, "corner.svg": PICTURE + b" ", "silence.wav": sound()}
    return Bank(tuple(Item(f"id-of-{name}", question) for name, question in questions.items()), "varied", media)


def only(name):
    bank = varied()
    return Bank((bank.items[bank.index[f"id-of-{name}"]],), bank.name, bank.media)


class Pupil:
    """A browser without JavaScript: it sends only what the page's forms hold, and CSRF is checked."""

    def __init__(self, test, address="127.0.0.1"):
        self.client = Client(enforce_csrf_checks=True, REMOTE_ADDR=address)
        self.here = f"/t/{test.slug}/"
        self.visit()

    def visit(self, below=""):
        return self._show(self.client.get(self.here + below, follow=True))

    def form(self, control):
        """The address and hidden fields of the form that has this control or this action."""
        (form,) = self.page.xpath(f"//form[.//*[@name='{control}'] or @action='{self.here}{control}']")
        return form.action, {each.name: each.value for each in form.xpath(".//input[@type='hidden']")}

    def send(self, form, **fields):
        return self._show(self.client.post(form[0], form[1] | fields, follow=True))

    def named(self, name):
        return self.send(self.form("name"), name=name)

    def coded(self, code):
        return self.send(self.form("code"), code=code)

    def start(self, **fields):
        return self.send(self.form("start"), **fields)

    def answer(self, **fields):
        return self.send(self.form("answer"), **fields)

    def choose(self, right=True):
        """Answer a question of `classroom.bank`."""
        return self.answer(option=self.place_of("a" if right else "b"))

    def place_of(self, ending):
        return next(place for place, text in enumerate(self.options) if text.endswith(ending))

    def finish(self, right=True):
        while self.options:
            self.choose(right)
        return self

    @property
    def options(self):
        return [label.text_content() for label in self.page.xpath("//label[@class='option']")]

    @property
    def code(self):
        return self.page.xpath("//*[@class='code'][not(self::input)]")[0].text

    def _show(self, response):
        self.status, self.source = response.status_code, response.content.decode()
        self.page = html.fromstring(self.source)
        self.text = " ".join(self.page.text_content().split())
        return self


def started(test, name="Pupil"):
    return Pupil(test).named(name).start()
