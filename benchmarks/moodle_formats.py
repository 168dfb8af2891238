"""How long GIFT, Aiken and Moodle XML take to read and write. Run: python benchmarks/moodle_formats.py"""

import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from tailorcat import read_bank
from tailorcat.bank import Bank, Item
from tailorcat.content import Markup, Option, Question, Text
from tailorcat.errors import UserError
from tailorcat.formats.writing import write_bank

# Each is repeated inside one question, where a careless pattern would take quadratic time or worse.
AWKWARD = ["{", "\\", " ", "\n", "<pre ", "<p ", "<img ", "&a", "[id:", "::", "#", "%1", "*a", "1", "A) a\n", "x\n"]
FRAMES = {".gift": "// {0}\n<b>?</b>{0}{{={0}}}\n\n?{{#{0}}}", ".txt": "?{0}\nA) a\n{0}\nB) b\nANSWER: A{0}"}


def bank_of(count: int, markup: Markup) -> Bank:
    def text(words: str) -> Text:
        return Text(f'<p dir="ltr" style="text-align: left;">{words}<br></p>' if markup == "html" else words, markup)

    def item(n: int) -> Item:
        options = tuple(Option(text(f"{word}{n}"), word == "wxyz"[n % 4], text(f"Not {word}.")) for word in "wxyz")
        question = Question("single_choice", text(f"Which word is number {n}?"), options, feedback=text(f"It is {n}."))
        return Item(f"q{n}", question, f"topic {n // 100}")

    return Bank(tuple(map(item, range(count))))


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def read_or_refuse(path: Path) -> None:
    with suppress(UserError):
        read_bank(path)


def main(folder: Path) -> None:
    for count in (100, 1_000, 10_000):  # The first also pays for imports.
        for markup in ("plain", "html"):
            for path in folder / "bank.gift", folder / "bank.xml":
                written = seconds(partial(write_bank, bank_of(count, markup), path))
                read = seconds(partial(read_bank, path))
                print(f"{count:6,} {markup:5} {path.suffix:5} read {read:5.2f} s, written {written:5.2f} s")
        path = folder / "bank.txt"
        path.write_text("".join(f"Word {n}?\nA) w\nB) x\nC) y\nD) z\nANSWER: B\n\n" for n in range(count)))
        print(f"{count:6,} Aiken       read {seconds(partial(read_bank, path)):5.2f} s")
    for suffix, frame in FRAMES.items():
        for repeats in (10_000, 100_000):
            times = {}
            for piece in AWKWARD:
                (path := folder / f"awkward{suffix}").write_text(frame.format(piece * repeats))
                times[piece] = seconds(partial(read_or_refuse, path))
            worst = max(times, key=times.__getitem__)
            print(f"{suffix:5} slowest of {repeats:,} repeats: {worst!r} {times[worst]:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
