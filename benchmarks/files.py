"""How long the readers take, and how much memory. Run: python benchmarks/files.py"""

import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

# Each read has a process of its own, so that imports count. Memory is traced on a second read, since tracing is slow.
READ = """
import sys, time, tracemalloc
start = time.process_time()
import tailorcat
read, options = getattr(tailorcat, sys.argv[1]), {"key": sys.argv[3]} if sys.argv[3:] else {}
read(sys.argv[2], **options)
seconds = time.process_time() - start
tracemalloc.start()
read(sys.argv[2], **options)
print(f"{seconds:6.2f} s {tracemalloc.get_traced_memory()[1] / 1e6:6.0f} MB allocated at the peak")
"""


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


def questions(count: int) -> Iterator[str]:
    yield "item,text,A,B,C,D,answer,topic,difficulty,feedback"
    for n in range(count):
        yield f'q{n},"Which word, of these, is number {n}?",w{n},x{n},y{n},z{n},{"ABCD"[n % 4]},words,easy,It is {n}.'


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:

        def saved(name: str, lines: Iterable[str]) -> str:
            path = Path(folder, name)
            path.write_text("\n".join(lines), encoding="utf-8")
            return str(path)

        def measure(title: str, reader: str, lines: Iterable[str], *key: str) -> None:
            print(f"{title:42}", end="", flush=True)
            subprocess.run([sys.executable, "-c", READ, reader, saved("data.csv", lines), *key], check=True)

        key = saved("key.csv", ["item,key", *(f"q{item},{'ABCD'[item % 4]}" for item in range(100))])
        for persons, items in (30, 40), (10_000, 100), (100_000, 100):
            measure(f"scored, {persons:,} x {items}", "read_responses", wide(persons, items, "01"))
        measure("options and a key, 100,000 x 100", "read_responses", wide(100_000, 100, "ABCD"), key)
        measure("long, 1,000,000 answers to 20,000 items", "read_responses", long(50_000, 20, 20_000))
        for count in 1_000, 10_000:
            measure(f"{count:,} questions", "read_bank", questions(count))


if __name__ == "__main__":
    main()
