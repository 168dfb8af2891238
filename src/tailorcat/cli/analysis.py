"""The commands that examine answers already collected."""

import typer

commands = typer.Typer()
