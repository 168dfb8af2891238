import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailorcat.content import Text
from tailorcat.questions.plain import words_of
from tailorcat.questions.render import as_plain
from tailorcat.questions.tree import tree


@pytest.mark.parametrize(
    ("html", "words"),
    [
        ("<p>a\n b</p><p>c &lt; d<br>e</p>", "a b\nc < d\ne"),
        ("10<sup>2</sup> H<sub>2</sub>O x<sup>n+1</sup>", "10^2 H_2O x^(n+1)"),
        ("<ol><li>a</li><li>b</li></ol>", "1. a\n2. b"),
        ("<table><tr><td>a</td><td>b</td></tr></table>", "a | b"),
        ("<pre>if x:\n  y</pre>", "if x:\n  y"),
        ("<math><mfrac><mn>1</mn><mrow><mi>x</mi><mo>+</mo><mn>2</mn></mrow></mfrac></math>", "1/(x+2)"),
        (r"\(x^2\)", r"\(x^2\)"),
        ('<img src="paris.png"> <audio src="a.mp3" title="A bell"></audio>', "[picture] [sound: A bell]"),
        ("a<script>b</script><style>c</style><i hidden>d</i>", "a"),
    ],
)
def test_html_in_words(html, words):
    assert as_plain(Text(html, "html")) == words


@pytest.mark.parametrize("markup", ["plain", "markdown", "html"])
def test_no_control_character_reaches_a_terminal(markup):
    words = as_plain(Text("a\x1b[2J\x07&#27;\x9bb", markup))
    assert words.isprintable() and words[0] + words[-1] == "ab"


@settings(max_examples=200)
@given(st.text("aé> \t\n\r\x0c\xa0\x01", max_size=6), st.sampled_from(["{}", "<p>{}</p>", '<p dir="ltr">{}<br></p>']))
def test_bare_words_read_as_they_would_if_parsed(words, frame):
    text = Text(frame.format(words), "html")
    assert as_plain(text) == words_of(tree(text))
