"""How long reading files takes, and how much memory. Run: python benchmarks/files.py [banks] [responses] [awkward]"""

import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from tailorcat import UserError, read_bank, write_bank
from tailorcat.bank import Bank, Item
from tailorcat.content import Markup, Option, Question, Text

# Each read has a process of its own, so that imports count. Memory is traced on a second read, since tracing is slow.
TIMED = """
import atexit, runpy, sys, time
atexit.register(lambda: print(f"{time.process_time():6.2f} s of CPU", end="", file=sys.stderr))
"""
COMMAND = TIMED + "runpy.run_module('tailorcat', run_name='__main__')"
READ = "import sys, tailorcat; tailorcat.read_responses(sys.argv[1], key=sys.argv[2] if sys.argv[2:] else None)"
TRACED = f"""
import tracemalloc
tracemalloc.start()
{READ}
print(f"{{tracemalloc.get_traced_memory()[1] / 1e6:6.0f}} MB allocated at the peak", end="", file=sys.stderr)
"""

# Each is repeated inside one question, where a careless pattern would take quadratic time or worse.
AWKWARD = ["{", "\\", " ", "\n", "<pre ", "<p ", "<img ", "&a", "[id:", "::", "#", "%1", "*a", "1", "A) a\n", "x\n"]
FRAMES = {".gift": "// {0}\n<b>?</b>{0}{{={0}}}\n\n?{{#{0}}}", ".txt": "?{0}\nA) a\n{0}\nB) b\nANSWER: A{0}"}


def run(code: str, *arguments: str | Path) -> str:
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True).stderr


def saved(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def bank_of(count: int, markup: Markup) -> Bank:
    def text(words: str) -> Text:
        return Text(f'<p dir="ltr" style="text-align: left;">{words}<br></p>' if markup == "html" else words, markup)

    def item(n: int) -> Item:
        options = tuple(Option(text(f"{word}{n}"), word == "wxyz"[n % 4], text(f"Not {word}.")) for word in "wxyz")
        question = Question("single_choice", text(f"Which word is number {n}?"), options, feedback=text(f"It is {n}."))
        return Item(f"q{n}", question, f"topic {n // 100}")

    return Bank(tuple(map(item, range(count))))


def plain_rows(count: int) -> list[list[str]]:
    rows = [[f"q{n}", f"Which word is number {n}?", *(f"{word}{n}" for word in "wxyz"), "B"] for n in range(count)]
    return [["item", "text", *"ABCD", "answer"], *rows]


def write_xls(path: Path, rows: list[list[str]]) -> None:
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("Bank")
    for number, row in enumerate(rows):
        for place, cell in enumerate(row):
            sheet.write(number, place, cell)
    book.save(path)


def write_ods(path: Path, rows: list[list[str]]) -> None:
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    spaces = " ".join(f'xmlns:{p}="urn:oasis:names:tc:opendocument:xmlns:{p}:1.0"' for p in ("office", "table", "text"))
    sheet = f'<office:spreadsheet><table:table table:name="Bank">{body}</table:table></office:spreadsheet>'
    content = f"<office:document-content {spaces}><office:body>{sheet}</office:body></office:document-content>"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", content)


def bank_files(folder: Path, count: int) -> Iterator[Path]:
    for markup in ("plain", "html"):
        bank = bank_of(count, markup)
        for suffix in "csv", "xlsx", "gift", "xml":
            write_bank(bank, path := folder / f"{markup}.{suffix}")
            yield path
    write_ods(path := folder / "plain.ods", plain_rows(count))
    yield path
    if find_spec("xlwt"):
        write_xls(path := folder / "plain.xls", plain_rows(count))
        yield path
    else:
        print("xls is not timed: making the file needs the package xlwt.")
    yield saved(folder / "aiken.txt", (f"Word {n}?\nA) w\nB) x\nC) y\nD) z\nANSWER: B\n" for n in range(count)))


def banks(folder: Path) -> None:
    for count in 1_000, 10_000:
        for path in bank_files(folder, count):
            shown, as_json = run(COMMAND, "bank", path), run(COMMAND, "bank", path, "--json")
            print(f"{count:6,} questions, {path.name:11}{shown}; with --json{as_json}", flush=True)


def wide(persons: int, items: int, cells: str) -> Iterator[str]:
    yield "person," + ",".join(f"q{item}" for item in range(items))
    drawn = np.random.default_rng(0).choice(list(cells), (persons, items))
    for person, row in enumerate(drawn):
        yield f"p{person}," + ",".join(row.tolist())


def long(persons: int, each: int, items: int) -> Iterator[str]:
    yield "person,item,response"
    for person in range(persons):
        for step in range(each):
            yield f"p{person},q{(person + 7 * step) % items},{(person + step) % 2}"


def responses(folder: Path) -> None:
    def measure(title: str, lines: Iterable[str], *key: Path) -> None:
        path = saved(folder / "data.csv", lines)
        print(f"{title:42}{run(TIMED + READ, path, *key)}{run(TRACED, path, *key)}", flush=True)

    key = saved(folder / "key.csv", ["item,key", *(f"q{item},{'ABCD'[item % 4]}" for item in range(100))])
    for persons, items in (30, 40), (10_000, 100), (100_000, 100):
        measure(f"scored, {persons:,} x {items}", wide(persons, items, "01"))
    measure("options and a key, 100,000 x 100", wide(100_000, 100, "ABCD"), key)
    measure("long, 1,000,000 answers to 20,000 items", long(50_000, 20, 20_000))


def awkward(folder: Path) -> None:
    for suffix, frame in FRAMES.items():
        for repeats in (10_000, 100_000):
            times = {}
            for piece in AWKWARD:
                path, start = saved(folder / f"awkward{suffix}", [frame.format(piece * repeats)]), time.process_time()
                with suppress(UserError):
                    read_bank(path)
                times[piece] = time.process_time() - start
            worst = max(times, key=times.__getitem__)
            print(f"{suffix:5} slowest of {repeats:,} repeats: {worst!r} {times[worst]:.2f} s", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in banks, responses, awkward:
            if part.__name__ in sys.argv or not sys.argv[1:]:
                part(Path(scratch))
