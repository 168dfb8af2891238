"""The command that runs experiments."""

import typer

commands = typer.Typer()
