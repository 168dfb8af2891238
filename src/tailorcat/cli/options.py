"""Command-line options made from settings classes, so that each is declared once."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer

from tailorcat.cli.output import check_report
from tailorcat.formats.options import ResponseOptions, SecondFileOptions
from tailorcat.methods.plan import METHODS, Design
from tailorcat.settings import Declared, Settings, Shares, declared

Command = TypeVar("Command", bound=Callable[..., None])
Panels = dict[str, tuple[type[Settings], ...]]

METHOD_PANELS: Panels = {"Test": (Design,), **{f"Method {name}": (kind,) for name, kind in METHODS.items()}}
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
ResponsesFile = Annotated[str, typer.Argument(metavar="RESPONSES", help="A table of answers, wide or long.")]
BankFile = Annotated[str | None, typer.Option("--bank", metavar="BANK", help="A file of questions or parameters.")]
Report = Annotated[
    str | None,
    typer.Option(metavar="FILE.html", callback=check_report, help="Save a report with charts, as one web page."),
]
READING: Panels = {"Reading the responses": (ResponseOptions,), "Reading the bank": (SecondFileOptions,)}


def with_settings(panels: Panels, *, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Give a command that takes `**options` an option for each setting, under its panel of the help.

    Options not given arrive as None, which means the default. The settings convert and check the rest.
    """

    def decorate(command: Command) -> Command:
        own = [each for each in inspect.signature(command).parameters.values() if each.kind is not each.VAR_KEYWORD]
        homes: dict[str, list[str]] = {}
        found: dict[str, Declared] = {}
        for panel, kinds in panels.items():
            for name, each in (pair for kind in kinds for pair in declared(kind).items() if pair[0] not in without):
                homes.setdefault(name, []).append(panel)
                found.setdefault(name, each)
        added = [_parameter(each, homes[name]) for name, each in found.items()]
        command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
        return command

    return decorate


def _parameter(each: Declared, panels: list[str]) -> inspect.Parameter:
    flag = "--" + each.name.replace("_", "-")
    kinds: dict[Any, str] = {int: "N", float: "X", Shares: "NAME=X,..."}
    words = each.help + (f" One of: {', '.join(each.choices)}." if each.choices else "")
    if len(panels) > 2 and panels[0].startswith("Method "):
        words += f" For {', '.join(panel.removeprefix('Method ') for panel in panels)}."
    option = typer.Option(
        None,
        f"{flag}/--no-{flag[2:]}" if each.kind is bool and each.default is not False else flag,
        help=words if each.default in (None, "") or each.default is False else f"{words} Default: {each.default}.",
        metavar=None if each.kind is bool else kinds.get(each.kind, "TEXT"),
        show_default=False,
        rich_help_panel=_panel(panels),
    )
    kind = bool | None if each.kind is bool else str | None
    return inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=option, annotation=kind)


def _panel(homes: list[str]) -> str:
    """The title for an option that belongs in all of these."""
    if len(homes) == 1 or not homes[0].startswith("Method "):
        return homes[0]
    return "Several methods" if len(homes) > 2 else f"Methods {' and '.join(home.split()[1] for home in homes)}"
