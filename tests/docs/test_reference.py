"""The reference pages are those that the code gives today, and they leave nothing out."""

import re
import runpy

import pytest
from manual import ROOT

import tailorcat

GENERATOR = runpy.run_path(ROOT / "docs" / "generate.py")


def written(file):
    return (ROOT / "docs" / "reference" / file).read_text("utf-8")


def section(file, title):
    return re.search(rf"^## {re.escape(title)}\n(.*?)(?=^## |\Z)", written(file), re.M | re.S)[1]


@pytest.mark.parametrize("file", GENERATOR["PAGES"])
def test_it_is_not_stale(file):
    assert written(file) == GENERATOR["PAGES"][file](), "Run: python docs/generate.py"


@pytest.mark.parametrize("name", GENERATOR["COMMANDS"])
def test_every_option_has_help_and_is_listed_under_its_command_or_where_that_points(name):
    command, own = GENERATOR["COMMANDS"][name], section("commands.md", name)
    listed = own + "".join(section("commands.md", title) for title in re.findall(r"\[([^]]+)\]\(#", own))
    assert command.help
    for each in command.params:
        typed = each.opts[0] if each.param_type_name == "option" else each.metavar
        assert each.help and re.search(rf"^\| `{re.escape(typed)}[ ,`].* {re.escape(each.help[:20])}", listed, re.M)


@pytest.mark.parametrize("name", tailorcat.__all__)
def test_every_public_name_has_a_docstring_and_a_section(name):
    assert getattr(tailorcat, name).__doc__.splitlines()[0] in section("python.md", name)


def test_every_endpoint_has_a_section():
    for path, methods in GENERATOR["openapi"]()["paths"].items():
        for method in methods:
            assert "Returns " in section("http.md", f"{method.upper()} {path}")
