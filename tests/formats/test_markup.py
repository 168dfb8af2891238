import socket

import pytest

from tailorcat.errors import UserError
from tailorcat.formats.markup import parse_xml


def test_an_entity_never_reads_a_file(tmp_path):
    (tmp_path / "private.txt").write_text("private words")
    xml = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{(tmp_path / "private.txt").as_uri()}">]><a>&e;</a>'
    with pytest.raises(UserError, match="entities are never loaded") as caught:
        parse_xml(xml.encode(), "a.xml")
    assert "private words" not in str(caught.value)


@pytest.mark.parametrize("doctype", ['SYSTEM "{}"', '[<!ENTITY % p SYSTEM "{}"> %p;]'])
def test_a_dtd_is_never_fetched(tmp_path, doctype):
    (tmp_path / "a.dtd").write_text("<<< damaged, so that loading it would fail")
    assert parse_xml(f"<!DOCTYPE a {doctype.format((tmp_path / 'a.dtd').as_uri())}><a/>".encode(), "a.xml").tag == "a"


def test_a_dtd_on_a_server_is_never_asked_for():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        parse_xml(f'<!DOCTYPE a SYSTEM "http://127.0.0.1:{server.getsockname()[1]}/a.dtd"><a/>'.encode(), "a.xml")
        with pytest.raises(BlockingIOError):
            server.accept()


def test_entities_that_multiply_are_refused():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(UserError, match=r"a\.xml"):
        parse_xml(f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e9;</a>'.encode(), "a.xml")


@pytest.mark.parametrize("depth", [201, 100_000])
def test_deep_nesting_is_refused(depth):
    assert parse_xml(b"<a>" * 200 + b"</a>" * 200, "a.xml").tag == "a"
    with pytest.raises(UserError, match="200 levels"):
        parse_xml(b"<a>" * depth + b"</a>" * depth, "a.xml")


def test_encodings_and_blank_lines_on_top():
    assert parse_xml("<a>é</a>".encode("utf-16"), "a.xml").text == "é"
    assert parse_xml(b'\n<?xml version="1.0" encoding="ISO-8859-1"?><a>\xe9</a>', "a.xml").text == "é"
    assert parse_xml(b"<a>\xfe</a>", "a.xml", "cp1254").text == "ş"
    with pytest.raises(UserError, match="line 2"):
        parse_xml(b"<a>\n</b>", "a.xml")
