"""The commands that examine answers already collected."""

from typing import Annotated, Any

import typer

import tailorcat
from tailorcat.cli.options import READING, BankFile, Json, Report, ResponsesFile, with_settings
from tailorcat.cli.output import check_report, emit, save_report, working
from tailorcat.cli.saving import check_output, save_bank
from tailorcat.lab.analysis.linking_settings import Linking
from tailorcat.lab.analysis.settings import Analysing
from tailorcat.lab.settings import CutScale, Placing

commands = typer.Typer()


@commands.command()
@with_settings({"Analysis": (Analysing,), **READING})
def analyze(
    responses: ResponsesFile,
    bank: BankFile = None,
    output: Annotated[
        str | None,
        typer.Option(
            "-o",
            "--output",
            "--report",
            metavar="REPORT.html",
            callback=check_report,
            help="Save a report with charts.",
        ),
    ] = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Check the items and the test: keys, fit, reliability, gaps and fairness."""
    with working("Analysing"):
        result = tailorcat.analyze(responses, bank=bank, **options)
        _ = result.flags, result.person_fit
    save_report(result, output)
    emit(result, as_json)


@commands.command()
@with_settings({"Linking": (Linking,)})
def link(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The calibrated bank whose scale is kept.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="A calibrated bank that shares items with it.")],
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="BANK", help="Save the new bank, on the old scale.")
    ] = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Put one calibration on the scale of another."""
    for source in (old, new):
        check_output(output, source, "the parameters")
    with working("Linking"):
        result = tailorcat.link(old, new, **options)
    if output:
        save_bank(result.bank, output)
    emit(result, as_json)


@commands.command()
@with_settings({"Given cuts": (CutScale,), "The test": (Placing,), **READING})
def cuts(
    bank: Annotated[str, typer.Argument(metavar="BANK", help="Its difficulty labels name the levels.")],
    responses: Annotated[
        str | None, typer.Option(metavar="FILE", help="Suggest cuts from these people, who have a column 'level'.")
    ] = None,
    report: Report = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Suggest where levels start, convert cuts between scales, and say how well a test would place people."""
    with working("Finding cuts"):
        result = tailorcat.cuts(bank, responses=responses, **options)
    save_report(result, report)
    emit(result, as_json)


@commands.command()
@with_settings(READING)
def change(
    before: Annotated[str, typer.Argument(metavar="BEFORE", help="The answers to the first test.")],
    after: Annotated[str, typer.Argument(metavar="AFTER", help="The answers to the second, with the same ids.")],
    bank: BankFile = None,
    report: Report = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Show how each person and the class changed between two tests, apart from noise."""
    with working("Comparing"):
        result = tailorcat.change(before, after, bank=bank, **options)
    save_report(result, report)
    emit(result, as_json)
