"""The `tailorcat` command. Each command imports its work only when it runs, so that help is quick."""

import atexit
import gc
import sys
from io import TextIOWrapper
from typing import Annotated, Any

import typer

import tailorcat
from tailorcat.cli import analysis, serving, studies, tokens
from tailorcat.cli.options import METHOD_PANELS, READING, BankFile, Json, Report, ResponsesFile, with_settings
from tailorcat.cli.output import emit, print_sections, save_report, warn, working
from tailorcat.cli.saving import check_output, save_bank
from tailorcat.cli.settings import Taking
from tailorcat.errors import UserError
from tailorcat.formats.options import BankOptions
from tailorcat.lab.settings import Calibrating, Population, Replication
from tailorcat.methods.cuts import Grading
from tailorcat.methods.irt.settings import Estimation

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for group in (serving, tokens, analysis, studies):
    app.add_typer(group.commands)


def _version(wanted: bool) -> None:
    if wanted:
        print(f"tailorcat {tailorcat.__version__}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    """Adaptive tests that need no pretesting."""


@app.command()
@with_settings({"Sitting": (Taking,), "Reading the bank": (BankOptions,), **METHOD_PANELS}, without=("arrival",))
def take(
    bank: Annotated[str | None, typer.Argument(metavar="[BANK]", help="Default: the vocabulary test.")] = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Sit a test in the terminal. Ctrl-C pauses it, and the same command resumes."""
    from rich.console import Console

    results = tailorcat.take(bank, console=Console(stderr=as_json), **options)
    if as_json:
        emit(results, as_json)
    elif results.stops[0]:
        print_sections([*results.sheet(results.ids[0]), *results.notes])


@app.command()
@with_settings({"Reading the bank": (BankOptions,)})
def bank(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A table, GIFT, Aiken, Moodle XML, QTI, or a zip.")],
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="OUT", help="Save it in the format that the suffix names.")
    ] = None,
    whole: Annotated[bool, typer.Option("--all", help="Show every item, with its options.")] = False,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Read, check, show and convert a bank."""
    from tailorcat.formats.banks import inspect_bank, usable
    from tailorcat.lab.listing import Listing

    check_output(output, file, "the questions")
    with working("Reading"):
        found = inspect_bank(file, **options)
    emit(Listing(found, whole), as_json)
    if output:
        save_bank(usable(found), output)


@app.command()
@with_settings({**READING, **METHOD_PANELS})
def replay(
    responses: ResponsesFile,
    bank: BankFile = None,
    person: Annotated[str | None, typer.Option(metavar="ID", help="Show this person's record alone.")] = None,
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="BANK", help="Save what was learned, for the next cohort.")
    ] = None,
    report: Report = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Show what an adaptive test would have done with answers already collected."""
    check_output(output, responses, "the responses")
    with working("Replaying") as progress:
        results = tailorcat.replay(responses, bank=bank, progress=progress, **options)
        _ = results.percent, results.summary
        learned = results.learned_bank() if output else None
    if output and learned:
        save_bank(learned, output)
    save_report(results, report, person=person)
    if person is None:
        emit(results, as_json)
    elif as_json:
        emit(results.only(results.place_of(person)), as_json)
    else:
        print_sections(results.sheet(person))


@app.command()
@with_settings({"Population": (Population,), "Reading the bank": (BankOptions,), **METHOD_PANELS})
def simulate(bank: BankFile = None, report: Report = None, as_json: Json = False, **options: Any) -> None:
    """Test simulated examinees, and compare their scores with the truth."""
    with working("Simulating") as progress:
        results = tailorcat.simulate(bank, progress=progress, **options)
    save_report(results, report)
    emit(results, as_json)


@app.command()
@with_settings({"Estimation": (Estimation,), "Grading": (Grading,), **READING})
def score(
    responses: ResponsesFile, bank: BankFile = None, report: Report = None, as_json: Json = False, **options: Any
) -> None:
    """Score answers already collected, by a calibrated bank."""
    with working("Scoring"):
        results = tailorcat.score(responses, bank=bank, **options)
        _ = results.percent
    save_report(results, report)
    emit(results, as_json)


@app.command()
@with_settings({"Calibration": (Calibrating,), **READING})
def calibrate(
    responses: ResponsesFile,
    bank: BankFile = None,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="BANK", help="Save the bank here.")] = None,
    report: Report = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Estimate item parameters, with standard errors, from answers already collected."""
    check_output(output, responses, "the responses")
    with working("Calibrating"):
        result = tailorcat.calibrate(responses, bank=bank, **options)
        _ = result.bank
    if output:
        save_bank(result.bank, output)
    save_report(result, report)
    emit(result, as_json)


@app.command()
@with_settings({"Simulation": (Replication,)})
def reproduce(
    paper: Annotated[str, typer.Argument(metavar="PAPER", help="cliff1979 or weiss1973.")],
    report: Report = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Compute a paper's results again, beside the printed ones."""
    with working("Reproducing"):
        result = tailorcat.reproduce(paper, **options)
    save_report(result, report)
    emit(result, as_json)


def main() -> None:
    # Otherwise Python searches every imported module for garbage on its way out, a sixth of a short command's time.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A pipe on Windows cannot spell every question.
    try:
        app(prog_name="tailorcat")
    except UserError as error:
        warn(str(error))
        sys.exit(2)
