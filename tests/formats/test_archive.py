import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st
from moodle_banks import survives
from qti_files import PNG, choices, new_item, zipped

from tailorcat import read_bank
from tailorcat.errors import UserError
from tailorcat.formats.archive import Archive


def claiming(path, size):
    """A zip whose directory gives this as the unpacked size of its one file."""
    data = bytearray(zipped(path, {"a.xml": b"x" * 100_000}).read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, size)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("name", ["a.xml", "a.gift"])
def test_a_zip_writes_nothing_outside_itself(tmp_path, monkeypatch, name):
    (inner := tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(inner)
    monkeypatch.setattr("tempfile.tempdir", str(inner))
    outside = dict.fromkeys(["../up.png", "../../up.png", "..\\back.png", (tmp_path / "root.png").as_posix()], PNG)
    picture = '<p><img src="../up.png"/></p>'
    questions = new_item(picture + choices(), "a") if name == "a.xml" else f"[html]{picture}{{=a ~b}}"
    bank = read_bank(zipped(inner / "bank.zip", {name: questions, **outside}))
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["bank.zip"]
    assert set(bank.media) <= {"up.png"}


def test_a_zip_too_large_is_refused_without_unpacking(tmp_path):
    with pytest.raises(UserError, match="1 GB"):
        Archive(claiming(tmp_path / "a.zip", 1_000_000_001))


def test_a_size_that_lies_is_damage(tmp_path):
    with pytest.raises(UserError, match=r"damaged at a\.xml"):
        Archive(claiming(tmp_path / "a.zip", 10)).read("a.xml")


def test_names_are_forgiven_and_clutter_is_left_out(tmp_path):
    archive = Archive(zipped(tmp_path / "a.zip", {"A\\b.PNG": PNG, "__MACOSX/._b.xml": "", ".DS_Store": ""}))
    assert (archive.names, archive.read("a/B.png"), archive.read("b.png")) == (("A/b.PNG",), PNG, None)


@given(st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_zip_gives_a_message(tmp_path_factory, changes):
    folder = tmp_path_factory.mktemp("zip")
    data = bytearray(zipped(folder / "a.zip", {"a.xml": new_item("<p>?</p>" + choices(), "a"), "b": PNG}).read_bytes())
    for share, byte in changes:
        data[int(share * len(data))] = byte
    assert survives(folder, "a.zip", bytes(data))
