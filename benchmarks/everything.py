"""Each method, estimator and selection rule, through Python and the command, from a class's size upwards.

    python benchmarks/all.py everything                    with one thread
    python benchmarks/everything.py [WORD ...] [--full]    the jobs whose names hold one of these words

Each job starts from fresh answers and ends with the whole result, `percent` included. Python's figures are processor
seconds. The command's are seconds on the clock, with start-up and reading the files. A size is flagged (!) when it
takes over twice as long as the job's growth explains. Without --full, a size that would take long is left out (-), and
the command runs the large sizes only for the default method.
"""

import argparse
import os
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import tailorcat
from tailorcat.lab.settings import Calibrating
from tailorcat.methods.irt.settings import IrtSettings
from tailorcat.methods.plan import METHODS
from tailorcat.settings import declared

CLASS, LENGTH = (30, 40), 20
SMALLER = {(300, 40): CLASS, (3000, 40): (300, 40), (30, 400): CLASS, (30, 4000): (30, 400)}
"""Each size, and the one that it is ten times."""
SIZES = [CLASS, *SMALLER]
NOTICEABLE, TOO_LONG = 0.2, 0.25
"""Seconds: under the first, growth is not judged; over the second, ten times the job is left to --full."""


@dataclass(frozen=True)
class Job:
    name: str
    verb: str
    options: dict = field(default_factory=dict)
    calibrated: bool = True
    always_large: bool = False


def jobs():
    for method in METHODS:
        options, calibrated = {"method": method, "length": LENGTH}, method not in ("selfcal", "tailor")
        yield Job(f"{method}, together", "replay", options, calibrated, always_large=method == "selfcal")
        yield Job(f"{method}, one by one", "replay", options | {"arrival": "one-by-one"}, calibrated)
        yield Job(f"{method}, live", "start", options, calibrated)
    yield Job("stradaptive, no bank", "replay", {"method": "stradaptive"}, calibrated=False)
    for name in "estimator", "selection":
        for choice in declared(IrtSettings)[name].choices[1:]:
            yield Job(f"irt, {choice}", "replay", {"method": "irt", "length": LENGTH, name: choice})
    yield Job("simulate", "simulate", {"length": LENGTH})
    yield Job("score", "score")
    for model in declared(Calibrating)["model"].choices:
        yield Job(f"calibrate, {model}", "calibrate", {"model": model}, calibrated=False)


class Exam:
    """Answers by the 3PL, and the bank that made them, in memory and as files."""

    def __init__(self, folder, persons, items, random):
        a, b = random.lognormal(0.2, 0.3, items), random.normal(size=items)
        chance = 0.2 + 0.8 / (1 + np.exp(a * (b - random.normal(size=(persons, 1)))))
        self.marks = (random.random(chance.shape) < chance).astype(int)
        ids = [f"q{item}" for item in range(items)]
        self.banks = {True: tailorcat.Bank.of(ids, a=a, b=b, c=0.2), False: tailorcat.Bank.of(ids)}
        self.responses, self.bank = (Path(folder, f"{name}{persons}x{items}.csv") for name in ("responses", "bank"))
        rows = [["person", *ids], *([f"p{person}", *row] for person, row in enumerate(self.marks))]
        self.responses.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        tailorcat.write_bank(self.banks[True], self.bank)

    def arguments(self, job, responses, bank):
        options = job.options | ({"bank": bank} if job.calibrated else {})
        return ([], options | {"persons": len(self.marks)}) if job.verb == "simulate" else ([responses], options)

    def sit_live(self, job):
        bank = self.banks[job.calibrated]
        sitting = tailorcat.start(bank, **job.options)
        for person, row in enumerate(self.marks):
            while item := sitting.next_item(str(person)):
                sitting.answer(str(person), item.id, correct=bool(row[bank.index[item.id]]))
        return sitting.close()


def through_python(job, exam):
    start, (answers, options) = time.process_time(), exam.arguments(job, exam.marks, exam.banks[True])
    result = exam.sit_live(job) if job.verb == "start" else getattr(tailorcat, job.verb)(*answers, **options)
    result.to_dict()
    return time.process_time() - start


def command(*arguments, typed=""):
    start, line = time.perf_counter(), [sys.executable, "-m", "tailorcat", *map(str, arguments)]
    subprocess.run(line, input=typed, stdout=subprocess.DEVNULL, text=True, check=True)
    return time.perf_counter() - start


def through_command(job, exam):
    files, options = exam.arguments(job, exam.responses, exam.bank)
    return command(job.verb, *files, *(f"--{name}={value}" for name, value in options.items()))


def in_python(job, exams, full):
    """Seconds by size, or None where a stated limit refuses it."""
    through_python(job, exams[CLASS])  # Imports are the command's cost, not the job's.
    seconds = {}
    for size in SIZES:
        if full or job.always_large or size == CLASS or seconds.get(SMALLER[size], np.inf) < TOO_LONG:
            try:
                seconds[size] = through_python(job, exams[size])
            except tailorcat.UserError as error:
                if "past the limit" not in str(error):
                    raise
                seconds[size] = None
    return seconds


def outgrows(seconds, size):
    return size in SMALLER and (seconds.get(size) or 0) > max(NOTICEABLE, 20 * seconds.get(SMALLER[size], np.inf))


def row(name, way, seconds):
    cells = (
        "-" if size not in seconds else "limit" if seconds[size] is None else f"{seconds[size]:.2f}" for size in SIZES
    )
    marked = (f"{cell:>10}{'!' if outgrows(seconds, size) else ' '}" for cell, size in zip(cells, SIZES, strict=True))
    print(f"{name:26}{way:8}", *marked, sep="", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", metavar="WORD")
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--python", action="store_true", help="leave the command out")
    parser.add_argument("--seed", type=int, default=time.time_ns() % 10**6)
    given, flagged = parser.parse_args(), []
    random = np.random.default_rng(given.seed)
    with TemporaryDirectory() as folder:
        if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
            # An installed package is compiled once, not at every command.
            os.environ["PYTHONPYCACHEPREFIX"] = folder
            command("simulate", "--persons=1")
        if not given.words and not given.python:
            print(f"tailorcat --help: {min(command('--help') for _ in range(3)):.2f} s")
            sat = command("take", "--data", folder, typed="a\n" * LENGTH)
            print(f"tailorcat take, {LENGTH} answers: {sat:.2f} s")
        exams = {size: Exam(folder, *size, random) for size in SIZES}
        print(f"{f'seed {given.seed}; persons x items':34}", *(f"{f'{n} x {k}':>10} " for n, k in SIZES), sep="")
        for job in jobs():
            if given.words and not any(word in job.name for word in given.words):
                continue
            seconds = in_python(job, exams, given.full)
            row(job.name, "Python", seconds)
            flagged += [f"{job.name} at {n} x {k}" for n, k in SIZES if outgrows(seconds, (n, k))]
            if job.verb != "start" and not given.python:
                sizes = [size for size in seconds if seconds[size] is not None]
                sizes = sizes if given.full or job.always_large else [CLASS]
                row("", "command", {size: through_command(job, exams[size]) for size in sizes})
    print("Grows faster than the job:", "; ".join(flagged) or "nothing")


if __name__ == "__main__":
    main()
