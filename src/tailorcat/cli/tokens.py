"""The command that makes a token for the API."""

from typing import Annotated, Any

import typer

from tailorcat.cli.options import with_settings
from tailorcat.errors import UserError
from tailorcat.server.running.options import Keeping
from tailorcat.settings import take

commands = typer.Typer()


@commands.command()
@with_settings({"Server": (Keeping,)})
def token(
    name: Annotated[str, typer.Option(metavar="TEXT", help="What it is for, to know it by later.")] = "Command line",
    author: Annotated[str | None, typer.Option(metavar="NAME", help="Whose it is. Default: the first author.")] = None,
    **options: Any,
) -> None:
    """Print a new token for the HTTP API. It is shown only once, and can be revoked in the author's pages."""
    from tailorcat.server.running.database import store_for
    from tailorcat.server.running.folder import Folder
    from tailorcat.server.running.processes import migrated, point_at

    if not 0 < len(name.strip()) <= 100 or not name.isprintable():
        raise UserError("--name must have from 1 to 100 characters, on one line.")
    folder = Folder(take(Keeping, options).data)
    if (store := store_for(folder)) is folder:
        folder.make()
    with store.in_use():
        store.furnish()
        point_at(folder)
        with migrated(store):
            from tailorcat.server.api import tokens
            from tailorcat.server.services import accounts, opening

            print(tokens.issue(opening.author_named(author) if author else accounts.first_author(), name.strip()))
