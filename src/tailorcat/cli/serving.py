"""The server's commands."""

import sys
from typing import Annotated, Any

import typer

from tailorcat.cli.options import METHOD_PANELS, with_settings
from tailorcat.cli.output import warn
from tailorcat.errors import UserError
from tailorcat.formats.options import BankOptions
from tailorcat.server.running.options import Giving, Keeping, Notice, Opening, Serving
from tailorcat.settings import take

commands = typer.Typer()


@commands.command()
@with_settings({"Server": (Serving,)})
def demo(**options: Any) -> None:
    """Serve the bundled vocabulary test, and the results of a simulated class."""
    from tailorcat.server.running import launch

    launch.serve(take(Serving, options), Opening(demo=True), _announce)


@commands.command()
@with_settings(
    {"Server": (Serving,), "Giving the test": (Giving,), "Reading the bank": (BankOptions,), **METHOD_PANELS},
    without=("arrival",),
)
def serve(
    bank: Annotated[str | None, typer.Argument(metavar="[BANK]", help="Questions to publish as a test.")] = None,
    **options: Any,
) -> None:
    """Run the web server. With BANK, publish it as a test: once, however often this is run."""
    from tailorcat.server.running import launch

    serving = take(Serving, options)
    given = {name: value for name, value in options.items() if value is not None}
    if given and bank is None:
        raise UserError(f"--{next(iter(given)).replace('_', '-')} describes a test. Name a BANK too, or leave it out.")
    launch.serve(serving, Opening(bank=bank, options=given), _announce)


def _announce(notice: Notice) -> None:
    for remark in notice.remarks:
        warn(remark)
    encoding = sys.stdout.encoding
    if notice.join and sys.stdout.isatty() and encoding.lower().startswith("utf"):
        from rich.console import Console

        Console().print(qr_code(notice.join), style="#ffffff on #000000", soft_wrap=True)
    # A title that the output cannot spell must not stop the server.
    print("\n".join(notice.lines).encode(encoding, "replace").decode(encoding), flush=True)


def qr_code(link: str) -> str:
    """In half blocks, which stand for the light squares."""
    from io import StringIO

    import segno

    drawn = StringIO()
    segno.make_qr(link).terminal(drawn, compact=True)
    return drawn.getvalue().rstrip("\n")


@commands.command()
@with_settings({"Server": (Keeping,)})
def backup(
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="A new zip, or a folder to put one in.")] = None,
    **options: Any,
) -> None:
    """Save all of a server's data in one file. The server can go on running."""
    from tailorcat.server.running.backups import back_up
    from tailorcat.server.running.folder import Folder

    saved = back_up(Folder(take(Keeping, options).data), file)
    print(f"Saved {saved}. It holds every answer and the secret key, so keep it private.")


@commands.command()
@with_settings({"Server": (Keeping,)})
def restore(file: Annotated[str, typer.Argument(metavar="FILE", help="What `backup` saved.")], **options: Any) -> None:
    """Put a backup in place, keeping what it replaces. A running server pauses, and goes on from the backup."""
    from tailorcat.server.running import backups
    from tailorcat.server.running.folder import Folder

    folder = Folder(take(Keeping, options).data)
    kept = backups.restore(folder, file)
    print(f"Restored {file} to {folder.name}.")
    if kept:
        print(f"What it replaced is kept. To go back to it, restore this folder: {kept}")


@commands.command()
@with_settings({"Server": (Keeping,)})
def move_to_postgres(**options: Any) -> None:
    """Copy a stopped server's data folder into the empty database that DATABASE_URL names."""
    from tailorcat.server.running.folder import Folder
    from tailorcat.server.running.moving import move

    folder = Folder(take(Keeping, options).data)
    database, counts = move(folder)
    moved = ", ".join(f"{name}s {counts[f'tailorcat_{name}']:,}" for name in ("test", "attempt", "answer"))
    print(f"Copied {folder.name} to {database}: {moved}. The folder is as it was.")
    print("Start each server with this DATABASE_URL. Links, codes and passwords work as before.")


@commands.command()
@with_settings({"Server": (Keeping,)})
def add_author(name: Annotated[str, typer.Argument(metavar="NAME", help="A user name.")], **options: Any) -> None:
    """Add an author, and print a one-time link where they choose a password."""
    from tailorcat.server.running.folder import Folder
    from tailorcat.server.running.processes import opened

    with opened(Folder(take(Keeping, options).data)):
        from tailorcat.server.services import accounts

        author = accounts.invite(name)
        _print_link(author.username, accounts.setup_link(author))


@commands.command()
@with_settings({"Server": (Keeping,)})
def reset_password(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Needed if there are several authors.")] = None,
    **options: Any,
) -> None:
    """Print a one-time link where an author chooses a new password."""
    from tailorcat.server.running.folder import Folder
    from tailorcat.server.running.processes import opened

    with opened(Folder(take(Keeping, options).data)):
        from tailorcat.server.services import accounts, opening

        author = opening.author_named(name)
        _print_link(author.username, accounts.setup_link(author))


def _print_link(name: str, link: str) -> None:
    print(f"Give this link to {name} alone. It works once, within three days, while the server runs.\nAuthor: {link}")
