"""`study`: run the experiment that a TOML file describes."""

from collections.abc import Callable
from concurrent.futures import Executor
from itertools import groupby
from math import ceil
from os import PathLike
from pathlib import Path

from tailorcat.errors import UserError
from tailorcat.lab.studies.checkpoint import Checkpoint
from tailorcat.lab.studies.experiment import Cells, Experiment, Task
from tailorcat.lab.studies.findings import Findings, findings_of
from tailorcat.lab.studies.reading import read_study
from tailorcat.lab.studies.spreading import MOST_WORKERS, cores, on_cluster, on_cores, on_executor
from tailorcat.lab.studies.tables import locate

MOST_RUNS = 12
"""Of methods in one task, since an interruption loses the tasks under way."""


def study(
    source: str | PathLike[str],
    *,
    output: str | PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Findings:
    """Run a study file, or the shipped study of that name. An interrupted study goes on from where it stopped.

    `output` names an HTML report, and the tidy CSV goes beside it. The work goes to `workers` processes (by default,
    one a core), to the Dask `scheduler` at an address, or to an `executor` of your own. `progress` is told how many
    cells are done, and of how many.
    """
    if scheduler is not None and (workers is not None or executor is not None):
        raise UserError("A Dask cluster has its own workers. Give --scheduler or --workers, not both.")
    if workers is not None and not (isinstance(workers, int) and 1 <= workers <= MOST_WORKERS):
        raise UserError(f"--workers must be a whole number from 1 to {MOST_WORKERS:,}, not {workers}.")
    path = locate(source)
    experiment, inputs = read_study(path)
    if output is not None:
        _check_output(Path(output), inputs)
    checkpoint = Checkpoint(Path(output or path.name), experiment.digest)
    checkpoint.add({})
    cells, total = checkpoint.read(), len(experiment.conditions) * experiment.heading.replications
    tell = progress or (lambda done, total: None)
    tell(len(cells), total)
    if scheduler is not None:
        spread = on_cluster(experiment, scheduler)
    elif executor is not None:
        spread = on_executor(experiment, executor, workers or cores())
    else:
        spread = on_cores(experiment, workers or cores())
    try:
        with spread as pool:
            for found in pool.results(_tasks(experiment, cells, pool.count)):
                checkpoint.add(found)
                cells |= found
                tell(len(cells), total)
    finally:
        if not cells:
            checkpoint.remove()
    findings = findings_of(experiment, cells)
    if output is not None:
        findings.save(Path(output).with_suffix(".csv"))
        findings.report(output)
    checkpoint.remove()
    return findings


def _check_output(report: Path, inputs: list[Path]) -> None:
    if report.suffix.lower() not in (".html", ".htm") or report.is_dir():
        raise UserError(f"The report is an HTML file, which {report} is not. End its name with .html.")
    table = report.with_suffix(".csv")
    if table.exists() and not Findings.wrote(table):
        what = "which the study reads" if any(map(table.samefile, inputs)) else "which is not a study's table"
        raise UserError(f"The table beside {report.name} would replace {table}, {what}. Give -o another name.")


def _tasks(experiment: Experiment, done: Cells, workers: int) -> list[Task]:
    """The cells not yet done. Those of one scene share a task, and so the cost of making it, such as a calibration."""
    conditions, scenes = experiment.conditions, []
    for replication in range(experiment.heading.replications):
        left = [number for number in range(len(conditions)) if (number, replication) not in done]
        for _, numbers in groupby(left, lambda number: conditions[number].situation):
            scenes.append((replication, [list(run) for _, run in groupby(numbers, lambda each: conditions[each].plan)]))
    tasks = []
    for place, (replication, runs) in enumerate(scenes):
        pieces = ceil(len(runs) / MOST_RUNS)
        if workers > 1 and place >= len(scenes) - workers:  # The last are cut finer, so that all finish together.
            pieces = max(pieces, min(len(runs), ceil(2 * workers / min(workers, len(scenes)))))
        tasks += [Task(replication, [each for run in runs[piece::pieces] for each in run]) for piece in range(pieces)]
    return tasks
