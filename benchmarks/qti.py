"""How long QTI takes to read and write. Run: python benchmarks/qti.py"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from files import bank_of

from tailorcat import read_bank
from tailorcat.formats.writing import write_bank

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from qti_files import choices, in_version_3, labels, new_item, old_item, quiz, var, when, zipped


def seconds(work: Callable[[], object]) -> float:
    """CPU time."""
    start = time.process_time()
    work()
    return time.process_time() - start


def packages(count: int) -> dict[str, dict[str, str]]:
    texts = [f"<p>Which word is number <b>{n}</b>?</p>" for n in range(count)]
    old = [old_item(labels(names="abcd"), when(var("b")), text, f"q{n}") for n, text in enumerate(texts)]
    new = {f"{n}.xml": new_item(text + choices(names="abcd"), "b", ident=f"q{n}") for n, text in enumerate(texts)}
    return {"1.2": {"quiz.xml": quiz(*old)}, "2.1": new, "3.0": {name: in_version_3(xml) for name, xml in new.items()}}


def main(path: Path) -> None:
    for count in (100, 1_000, 10_000):  # The first also pays for imports.
        for version, files in packages(count).items():
            print(f"{count:6,} QTI {version} read {seconds(partial(read_bank, zipped(path, files))):5.2f} s")
        written = seconds(partial(write_bank, bank_of(count, "plain"), path))
        read = seconds(partial(read_bank, path))
        print(f"{count:6,} QTI 2.1 read {read:5.2f} s, written {written:5.2f} s, with five feedback texts each")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch, "bank.zip"))
