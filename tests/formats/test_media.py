import base64
import zipfile

import pytest
from moodle_banks import PNG, said
from table_files import text_file

from tailorcat import UserError, read_bank, write_bank
from tailorcat.content import Text
from tailorcat.formats.media import MediaStore, beside, save_beside
from tailorcat.questions.render import as_html, media_names

TABLE = "item,text,answer,image,alt,audio\nq1,What is it?,cat,{},A furry animal,{}\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "bank" / "Pictures").mkdir(parents=True)
    (tmp_path / "private.png").write_bytes(PNG + b"private")
    (tmp_path / "bank" / "Pictures" / "My Cat.png").write_bytes(PNG + b"cat")
    (tmp_path / "bank" / "purr.mp3").write_bytes(b"ID3purr")
    (tmp_path / "bank" / "marks.txt").write_bytes(b"private")
    return tmp_path / "bank"


def test_a_picture_is_shown_with_its_alt_text(folder):
    bank = read_bank(text_file(folder, TABLE.format(r"pictures\my cat.PNG", "")))
    [name] = bank.media
    html = as_html(bank.items[0].question.text, lambda name: f"/media/{name}")
    assert (bank.media[name], bank.notes) == (PNG + b"cat", ())
    assert f'<img src="/media/{name}" alt="A furry animal">' in html


def test_nothing_is_read_from_outside_the_folder(folder):
    outside = folder.parent / "private.png"
    for name in "../private.png", r"..\private.png", "Pictures/../../private.png", outside, outside.as_uri():
        assert beside(folder / "bank.csv")(str(name)) is None
    for name in "../private.png", "%2e%2e/private.png", "..%2Fprivate.png", outside.as_posix(), "marks.txt":
        bank = read_bank(text_file(folder, f"text,answer,markup\n<img src='{name}'>,cat,html\n"))
        assert not bank.media and "is missing" in said(bank.notes)


def test_a_link_out_of_the_folder_is_not_followed(folder):
    try:
        (folder / "link.png").symlink_to(folder.parent / "private.png")
        (folder / "up").symlink_to(folder.parent, target_is_directory=True)
    except OSError:
        pytest.skip("this account cannot make links")
    fetch = beside(folder / "bank.csv")
    assert [fetch(name) for name in ("link.png", "LINK.png", "up/private.png", "UP/private.png")] == [None] * 4


def test_a_remote_picture_is_listed_and_never_fetched():
    store = MediaStore()
    store.adopt(Text('<img src="https://example.invalid/a.png">', "html"), "row 2", pytest.fail)
    assert not store.files and "on another site" in said(store.notes)


def test_names_are_flat_and_each_stands_for_one_file():
    files = {"a/x.png": PNG + b"1", "b/X.png": PNG + b"2", "c/copy.png": PNG + b"1", "con.png": PNG + b"3"}
    store = MediaStore()
    texts = [store.adopt(Text(f"![]({name})", "markdown"), "", files.get) for name in [*files, "x.png"]]
    assert [[store.files[name] for name in media_names(text)] for text in texts] == [*([f] for f in files.values()), []]
    assert len({name.lower() for name in store.files}) == 3 and "con.png" not in store.files


def test_an_embedded_picture_becomes_a_file():
    store = MediaStore()
    text = store.adopt(Text(f'<img src="data:image/png;base64,{base64.b64encode(PNG).decode()}">', "html"), "", {}.get)
    assert (text.source, store.files) == ('<img src="media.png">', {"media.png": PNG})


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".gift", ".xml"])
def test_media_survives_a_round_trip(folder, tmp_path, suffix):
    (tmp_path / "out").mkdir()
    write_bank(
        read_bank(text_file(folder, TABLE.format("Pictures/My Cat.png", "purr.mp3"))), f"{tmp_path}/out/b{suffix}"
    )
    bank = read_bank(f"{tmp_path}/out/b{suffix}")
    text = bank.items[0].question.text
    assert [bank.media[name] for name in media_names(text)] == [PNG + b"cat", b"ID3purr"]
    assert 'alt="A furry animal"' in as_html(text, str)


def test_saving_never_replaces_another_file(folder):
    for name in "purr.mp3", "../escaped.png":
        with pytest.raises(UserError, match="not free"):
            save_beside(folder / "bank.csv", {"new.png": PNG, name: b"other"})
    assert (folder / "purr.mp3").read_bytes() == b"ID3purr" and not (folder / "new.png").exists()


def test_a_zip_brings_its_media_and_writes_nothing_outside_itself(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "scratch"))
    with zipfile.ZipFile(tmp_path / "bank.zip", "w") as archive:
        archive.writestr("bank.csv", TABLE.format("cat.png", ""))
        for name in "cat.png", "../escaped.png", "../../escaped.png":
            archive.writestr(name, PNG)
    assert read_bank(tmp_path / "bank.zip").media == {"cat.png": PNG}
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["bank.zip", "scratch"]
