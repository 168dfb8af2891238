"""The command that runs experiments."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

import tailorcat
from tailorcat.cli.options import Json
from tailorcat.cli.output import emit, warn

commands = typer.Typer()


@commands.command()
def study(
    file: Annotated[str, typer.Argument(metavar="STUDY.toml", help="A study file, or the name of a shipped study.")],
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="REPORT.html", help="Save a report, and a CSV beside it.")
    ] = None,
    as_json: Json = False,
    workers: Annotated[int | None, typer.Option(metavar="N", help="How many processes. Default: one a core.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
) -> None:
    """Compare methods in an experiment. Ctrl-C pauses it, and the same command resumes."""
    try:
        with _bar() as progress:
            findings = tailorcat.study(file, output=output, workers=workers, scheduler=scheduler, progress=progress)
    except KeyboardInterrupt:
        warn("Paused. The same command goes on from here.")
        raise typer.Exit(130) from None
    emit(findings, as_json)
    if output:
        warn(f"Saved {output} and {Path(output).with_suffix('.csv')}.")


@contextmanager
def _bar() -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns, hidden = (*Progress.get_default_columns(), MofNCompleteColumn()), not sys.stderr.isatty()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False, disable=hidden) as bar:

        def show(done: int, total: int) -> None:
            if not bar.tasks:
                bar.add_task("Studying", total=total, completed=done)
                if done:
                    warn(f"Resuming: {done:,} of {total:,} cells were already done.")
            bar.update(bar.task_ids[0], completed=done)

        yield show
