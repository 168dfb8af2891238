"""The commands that examine answers already collected."""

from typing import Annotated, Any

import typer

import tailorcat
from tailorcat.cli.options import READING, BankFile, Json, ResponsesFile, with_settings
from tailorcat.cli.output import check_report, emit, save_report, working
from tailorcat.cli.saving import check_output, save_bank
from tailorcat.lab.analysis.linking_settings import Linking
from tailorcat.lab.analysis.settings import Analysing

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
    result = tailorcat.link(old, new, **options)
    if output:
        save_bank(result.bank, output)
    emit(result, as_json)
