"""The `-o` of the commands that save a bank."""

from pathlib import Path
from typing import TYPE_CHECKING

from tailorcat.cli.output import warn, working
from tailorcat.errors import UserError

if TYPE_CHECKING:
    from tailorcat.bank import Bank


def check_output(output: str | None, source: str, holding: str) -> None:
    """Before any work is done: the format can be written, and the input is not overwritten under any of its names."""
    if not output:
        return
    from tailorcat.formats.files import by_suffix
    from tailorcat.formats.writing import BANK_WRITERS

    by_suffix(output, BANK_WRITERS)
    if Path(output).exists() and Path(source).exists() and Path(output).samefile(source):
        raise UserError(f"-o would write the bank over {holding} in {source}. Give another name.")


def save_bank(bank: "Bank", output: str) -> None:
    """Say what the format could not hold, on stderr so that JSON stays clean."""
    from tailorcat.formats.writing import write_bank

    with working("Saving"):
        losses = write_bank(bank, output)
    for loss in losses:
        warn(f"{loss.where}: {loss.reason}")
    warn(f"Saved {output}.")
