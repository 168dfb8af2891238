from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailorcat.questions.numbers import AmbiguousNumber, number_text, parse_number

SPELLINGS = {
    "1/2": ["0,5", ".5", ",5", "1/2", "1 / 2", "½", "5e-1", "+0.50", "٠٫٥", "５×10^-1"],
    "3/2": ["1 1/2", "1½", "1,5", "1.500"],
    "11/2": ["11/2"],
    "-3/2": ["-1 1/2", "−1.5", "- 3/2"],
    "1/8": ["0,125"],
    "2001/2": ["1,000.5", "1.000,5", "1 000,5", "1'000.5", "1\u00a0000.5"],
    "1000000": ["1,000,000", "1.000.000", "1e6"],
}


@pytest.mark.parametrize(("text", "value"), [(text, value) for value in SPELLINGS for text in SPELLINGS[value]])
def test_spellings(text, value):
    assert parse_number(text) == Fraction(value)


@pytest.mark.parametrize("text", ["", ".", "nan", "inf", "1/0", "10²", "1 2", "1,2,3", "1_000", "1e999", "9" * 5000])
def test_not_numbers(text):
    assert parse_number(text) is None


def test_a_comma_before_three_digits_is_ambiguous():
    with pytest.raises(AmbiguousNumber, match=r"Write -1250 or -1\.250"):
        parse_number("-1,250")
    assert parse_number("-1,250", decimal_comma=True) == -1.25


@given(st.floats(-1e200, 1e200))
def test_number_text_reads_back(value):
    assert float(parse_number(number_text(value))) == pytest.approx(value, rel=1e-14, abs=1e-300)


@given(st.text("0123456789 .,/e-+½x^", max_size=10))
def test_any_text_is_a_fraction_or_nothing(text):
    with suppress(AmbiguousNumber):
        assert isinstance(parse_number(text), Fraction | None)
