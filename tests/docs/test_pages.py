"""Every command that the manual shows would parse, and every link in it leads somewhere."""

import re
import shlex
from collections import Counter
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
import typer
from manual import PAGES, name_of, tokens

from tailorcat.cli.app import app
from tailorcat.methods.plan import METHODS, Design, Plan
from tailorcat.settings import declared

PROGRAM = typer.main.get_command(app)
CALL = re.compile(r"(?:^\s*(?:\$ )?|\$\(|/bin/)(?:tailorcat|python3? run\.py(?! --test)) ([^)\n]+)", re.M)
PLACEHOLDER = re.compile("[A-Z]+")
SETTINGS = {name for kind in (Design, *METHODS.values()) for name in declared(kind)}


def calls(page):
    code = [each.content for each in tokens(page) if each.type in ("fence", "code_block", "code_inline")]
    return [line for text in code for line in CALL.findall(text) if line != "..."]


def parse(line):
    """Arguments may be left out, as in a sentence, but nothing may be there that the command would refuse."""
    words = shlex.split(line, comments=True)
    command = PROGRAM if words[0].startswith("-") else PROGRAM.commands[words.pop(0)]
    given, extra, _ = command.make_parser(command.context_class(command)).parse_args(words)
    assert not extra, f"too many arguments: {extra}"
    if any(each.name == "step_up" for each in command.params):
        Plan.of(
            **{
                name: value
                for name, value in given.items()
                if name in SETTINGS and not PLACEHOLDER.fullmatch(str(value))
            }
        )


@cache
def anchors(page):
    """As GitHub makes them: a repeated heading gets -1, -2 and so on."""
    found, seen, blocks = set(), Counter(), list(tokens(page))
    for place in (place for place, each in enumerate(blocks) if each.type == "heading_open"):
        anchor = re.sub(r"[^\w\- ]", "", blocks[place + 1].content.lower()).replace(" ", "-")
        found.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return found


def links(page):
    """The file and the anchor of each relative link and image."""
    for token in tokens(page):
        if token.type in ("link_open", "image"):
            address = urlsplit(token.attrGet("href") or token.attrGet("src"))
            if not address.scheme:
                yield (page.parent / unquote(address.path)).resolve() if address.path else page, address.fragment


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_its_commands_parse(page):
    for line in calls(page):
        try:
            parse(line)
        except Exception as error:
            pytest.fail(f"tailorcat {line}: {error!r}")


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_its_links_resolve(page):
    broken = [(file, part) for file, part in links(page) if not file.exists() or (part and part not in anchors(file))]
    assert broken == []


def test_every_page_is_linked_from_another():
    linked = {file for page in PAGES for file, _ in links(page) if file != page}
    assert [name_of(page) for page in PAGES[1:] if page not in linked] == []


@pytest.mark.parametrize(
    "line",
    ["rerun a.csv", "replay a.csv --lenght 5", "replay a.csv b.csv", "serve --method best", "replay --step-up 2"],
)
def test_a_wrong_command_is_found_and_refused(line, tmp_path):
    (page := tmp_path / "page.md").write_text(f"Run `tailorcat {line}`:\n\n    python run.py {line}\n")
    assert calls(page) == [line, line]
    with pytest.raises(Exception, match=r"rerun|lenght|b\.csv|best|step_up"):
        parse(line)
