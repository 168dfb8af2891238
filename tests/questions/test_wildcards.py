from fnmatch import fnmatchcase
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from tailorcat.content import Question, Text
from tailorcat.questions.marking import mark
from tailorcat.questions.wildcards import escaped, fits, overlap, pieces

PATTERNS = st.text("ab*", max_size=4)
TEXTS = ["".join(letters) for length in range(8) for letters in product("ab", repeat=length)]


@settings(max_examples=150)
@given(PATTERNS, PATTERNS)
def test_agrees_with_fnmatch(one, other):
    assert [fits(text, one) for text in TEXTS] == [fnmatchcase(text, one) for text in TEXTS]
    both = any(fnmatchcase(text, one) and fnmatchcase(text, other) for text in TEXTS)
    assert overlap(pieces(one), pieces(other)) == both


@given(st.text("a*\\"))
def test_an_escaped_text_has_no_wildcard(text):
    assert pieces(escaped(text)) == [text]


def test_marking_uses_wildcards_only_when_told():
    wild = Question("short_answer", Text("?"), accepted=("*fuel*oxygen*",), wildcards=True)
    assert mark(wild, "Fuel, heat and OXYGEN").correct
    assert not mark(wild, "oxygen and fuel").correct
    assert not mark(Question("short_answer", Text("?"), accepted=("2*3",)), "2+3").correct
