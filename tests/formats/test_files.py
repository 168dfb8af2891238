import pytest
from hypothesis import given
from hypothesis import strategies as st
from table_files import text_file

from tailorcat import UserError, read_bank
from tailorcat.formats.files import decode

TURKISH = 'item,text,A,B,answer\nq1,"İstanbul;ğüş;0,5",evet,hayır,A\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1254"])
def test_the_same_text_in_each_encoding(tmp_path, encoding):
    path = text_file(tmp_path, TURKISH, encoding=encoding)
    for bank in read_bank(path), read_bank(path, encoding=encoding.removesuffix("-sig")):
        assert (bank.ids, bank.items[0].question.text.source) == (("q1",), "İstanbul;ğüş;0,5")


def test_a_guess_is_noted_and_a_tie_is_refused():
    assert "cp1254" in decode(TURKISH.encode("cp1254"), "f")[1][0]
    with pytest.raises(UserError, match=r"cp1252 .*Ýstanbul.*cp1254 .*İstanbul.*--encoding"):
        decode("item,text,A,B,answer\nq1,İstanbul;ğüş;0,5,x,A\n".encode("cp1254"), "f")


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff")))
def test_utf_8_is_never_taken_for_something_else(text):
    assert decode(f"text\n{text}".encode(), "f") == (f"text\n{text}", [])


@pytest.mark.parametrize(("encoding", "message"), [("klingon", "no encoding"), ("utf-8", "not in the encoding")])
def test_a_wrong_encoding(encoding, message):
    with pytest.raises(UserError, match=message):
        decode(b"\xdd", "f", encoding)


def test_an_absent_file(tmp_path):
    with pytest.raises(UserError, match=r"Cannot read .*nothing\.csv"):
        read_bank(tmp_path / "nothing.csv")
