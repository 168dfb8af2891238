"""A study on one core and on two, through the command. Run it on a quiet machine: python benchmarks/study.py"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

STUDY = """
replications = {replications}
measures = ["validity", "error", "length", "coverage", "worth"]

[[bank]]
items = 150
blind = [false, true]

[[population]]
persons = 300

[[method]]
method = ["fixed", "irt", "selfcal"]
length = [10, 20]
"""
TARGET = 1.7


def timed(folder: str, workers: int) -> tuple[float, bytes]:
    command = [sys.executable, "-m", "tailorcat", "study", "study.toml", "--json", "--workers", str(workers)]
    start = time.perf_counter()
    printed = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    return time.perf_counter() - start, printed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replications", type=int, default=30)
    replications = parser.parse_args().replications
    with TemporaryDirectory() as folder:
        Path(folder, "study.toml").write_text(STUDY.format(replications=replications))
        (one, first), (two, second) = timed(folder, 1), timed(folder, 2)
    print(f"{replications} replications: {one:.1f} s on one core, {two:.1f} s on two, start-up included")
    print(f"speed-up {one / two:.2f} (target {TARGET}); results {'identical' if first == second else 'DIFFER'}")
    sys.exit(first != second)


if __name__ == "__main__":
    main()
