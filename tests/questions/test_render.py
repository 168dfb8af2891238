import pytest

from tailorcat import UserError
from tailorcat.content import Text
from tailorcat.questions.render import as_html, flaws, media_names

URLS = {"cat.png": "/m/1", "purr.mp3": "/m/2"}


@pytest.mark.parametrize(
    ("source", "markup", "html"),
    [
        ("2*3*4", "plain", "2*3*4"),
        ("> 5", "plain", "&gt; 5"),
        ("<b>x</b> &amp;", "plain", "&lt;b&gt;x&lt;/b&gt; &amp;amp;"),
        ("if x:\n  y", "plain", "if x:<br>&nbsp;&nbsp;y"),
        *(("$5 and $10", markup, "$5 and $10") for markup in ("plain", "markdown", "html")),
        ("**a** `$x$`", "markdown", "<strong>a</strong> <code>$x$</code>"),
        ("<p>a</p>", "html", "a"),
        ("<p>a</p><p>b</p>", "html", "<p>a</p><p>b</p>"),
        ("<h1>a</h1>", "html", "<h3>a</h3>"),
        ('<span style="text-decoration: underline">a</span>', "html", "<span><u>a</u></span>"),
        ('a<span style="display: none">the key</span><!-- B -->', "html", "a"),
        ("مرحبا \u200fשלום", "plain", "مرحبا \u200fשלום"),
        ('<p dir="rtl" lang="he">שלום</p>', "html", '<span dir="rtl" lang="he">שלום</span>'),
        ('<p style="direction: rtl">שלום</p>', "html", '<span dir="rtl">שלום</span>'),
        ("![A cat](cat.png)", "markdown", '<img src="/m/1" alt="A cat">'),
        ('<img src="dog.png" alt="A pet">', "html", "[picture: A pet]"),
        ('<img src="https://example.invalid/cat.png">', "html", "[picture]"),
        ('<a href="purr.mp3">Listen</a>', "html", '<audio aria-label="Listen" controls=""><source src="/m/2"></audio>'),
        ("<m:math><m:mi>x</m:mi></m:math>", "html", "<math><mi>x</mi></math>"),
        (
            "<math><mfenced><mi>x</mi><mi>y</mi></mfenced></math>",
            "html",
            "<math><mrow><mo>(</mo><mi>x</mi><mo>,</mo><mi>y</mi><mo>)</mo></mrow></math>",
        ),
    ],
)
def test_what_a_page_gets(source, markup, html):
    assert as_html(Text(source, markup), URLS.get) == html


@pytest.mark.parametrize("markup", ["plain", "markdown", "html"])
@pytest.mark.parametrize("marks", ["${}$", "$${}$$", r"\({}\)", r"\[{}\]"])
def test_latex_becomes_mathml(markup, marks):
    html = as_html(Text("So " + marks.format(r"\frac{1}{2}*a*b") + ".", markup), URLS.get)
    assert "<mfrac><mn>1</mn><mn>2</mn></mfrac>" in html and "<em>" not in html


@pytest.mark.parametrize(("source", "words"), [(r"\(\frak{1\)", "shown as typed"), ("<video></video>", "<video>")])
def test_what_cannot_be_shown_is_reported(source, words):
    [flaw] = flaws(Text(source, "html"))
    assert words in flaw


def test_a_mistyped_formula_is_shown_as_typed_and_prices_are_no_flaw():
    assert as_html(Text(r"\(\fraq{1}{2} < 1\)"), URLS.get) == r"\(\fraq{1}{2} &lt; 1\)"
    assert not list(flaws(Text(r"$5 and $10, or \(x^2\)")))


@pytest.mark.parametrize("text", [Text("<div>" * 300 + "x", "html"), Text("> " * 300 + "x", "markdown")])
def test_deep_nesting_is_refused(text):
    with pytest.raises(UserError, match="200 levels"):
        as_html(text, URLS.get)


def test_media_names():
    source = '<img src="a%20b.png"><audio><source src="c.mp3"></audio><img src="a b.png"><img src="../d.png">'
    assert (media_names(Text(source, "html")), media_names(Text(source))) == (["a b.png", "c.mp3"], [])
