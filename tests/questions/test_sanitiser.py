from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailorcat.content import Text
from tailorcat.questions.render import as_html
from tailorcat.questions.sanitiser import sanitise

RUN = "document.title=1"
SCRIPTED = [
    f"<script>{RUN}</script>",
    f'<img src="cat.png" onerror="{RUN}" onload="{RUN}" srcset="x.png">',
    f'<a href=" JaVa&#9;script:{RUN}">x</a>',
    f"[x](javascript:{RUN}) <javascript:{RUN}>",
    f'<svg onload="{RUN}"><script>{RUN}</script></svg>',
    f'<iframe srcdoc="<script>{RUN}</script>"></iframe>',
    f'<math href="javascript:{RUN}"><mtext><table><mglyph><style><img src=x onerror="{RUN}">',
    f'<math><annotation-xml encoding="text/html"><img src=x onerror="{RUN}"></annotation-xml></math>',
    f'<noscript><p title="</noscript><img src=x onerror={RUN}>">',
    f'<img src="cat.png" alt="&quot; onload=&quot;{RUN}">',
    rf"\(\text{{<img src=x onerror={RUN}>}}\)",
    '<form action="x"><input name="step"><button formaction="x">x</button></form>',
    '<base href="x"><meta http-equiv="refresh" content="0"><link rel="stylesheet" href="x">',
    '<p id="answer" class="key" style="position: fixed">x</p><object data="x.html"></object><embed src="x">',
]
ACTIVE = {"script", "style", "svg", "iframe", "form", "input", "button", "base", "meta", "link", "object", "embed"}
MARKUPS = ["plain", "markdown", "html"]


class Inspector(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag not in ACTIVE
        for name, value in attributes:
            assert not name.startswith("on") and name not in ("style", "id", "class", "name", "srcset")
            assert name not in ("src", "href") or value == "/m/1"


def rendered(source, markup):
    return as_html(Text(source, markup), {"cat.png": "/m/1"}.get)


@pytest.mark.parametrize("markup", MARKUPS)
def test_script_never_reaches_a_page(markup):
    for source in SCRIPTED:
        Inspector().feed(rendered(source, markup))


def test_the_sanitiser_needs_no_help():
    for source in SCRIPTED:
        Inspector().feed(sanitise(source, {}))
    with pytest.raises(AssertionError):
        Inspector().feed(SCRIPTED[1])


@settings(max_examples=200)
@given(st.lists(st.tuples(st.sampled_from(SCRIPTED), st.slices(70)), max_size=4), st.sampled_from(MARKUPS))
def test_nor_does_it_when_cut_and_joined(pieces, markup):
    Inspector().feed(rendered("".join(source[cut.start : cut.stop] for source, cut in pieces), markup))


def test_a_link_to_the_web_opens_apart_from_the_test():
    html = sanitise('<a href="https://example.invalid/">x</a>', {})
    assert all(part in html for part in ('href="https://example.invalid/"', 'target="_blank"', "noopener"))
