"""Write the reference pages from the code: `python docs/generate.py`. A test fails while they are stale."""

import ast
import inspect
import os
import re
from itertools import pairwise
from pathlib import Path

import django
import typer

import tailorcat
from tailorcat.cli.app import app

FOLDER = Path(__file__).parent / "reference"
NOTICE = "<!-- Made by docs/generate.py. Change the code, and run that again. -->"
COMMANDS = typer.main.get_command(app).commands


def page(title, *parts):
    return "\n\n".join([NOTICE, f"# {title}", *filter(None, parts)]) + "\n"


def table(header, rows):
    def line(cells):
        return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)]) if rows else ""


def link(title, path=""):
    """A class that shares its name with a function is the second heading of that name."""
    second = title != title.lower() and title.lower() in tailorcat.__all__
    return f"[{title}]({path}#{title.lower().replace(' ', '-')}{'-1' * second})"


def options_of(command):
    """Each argument and option as it is typed, with its panel and its help."""

    def typed(each):
        if each.param_type_name == "argument":
            return f"`{each.metavar}`"
        value = "" if each.is_flag else f" {each.metavar or 'TEXT'}"
        return f"`{', '.join([*each.opts, *each.secondary_opts])}{value}`"

    return {(typed(each), each.help or ""): each.rich_help_panel or "" for each in command.params}


def shared_options():
    """The options that many commands take, by the title under which they are listed once."""

    def under(command, *starts):
        return {row: panel for row, panel in options_of(COMMANDS[command]).items() if panel.startswith(starts)}

    return {
        "Test settings": under("replay", "Test", "Method", "Several"),
        "Reading responses": under("replay", "Reading"),
        "Reading a bank": under("bank", "Reading"),
    }


def commands_page():
    shared, parts = shared_options(), []
    for name, command in sorted(COMMANDS.items()):
        own, also = list(options_of(command)), []
        for title, rows in shared.items():
            lacking = [typed for typed, words in rows if (typed, words) not in own]
            if len(lacking) < len(rows) / 2:
                also.append(link(title) + (f", except {', '.join(lacking)}" if lacking else ""))
                own = [row for row in own if row not in rows]
        arguments = [each.metavar for each in command.params if each.param_type_name == "argument"]
        parts += [f"## {name}", "    " + " ".join(["tailorcat", name, *arguments]), command.help]
        parts += [table(("option", "meaning"), own), also and f"Also: {'; '.join(also)}."]
    for title, rows in shared.items():
        parts.append(f"## {title}")
        for panel in dict.fromkeys(rows.values()):
            parts.append(table((panel.lower(), "meaning"), [row for row in rows if rows[row] == panel]))
    return page(
        "Commands",
        "Every command takes `--help`. A mistake that you can mend gives one message, and status 2.",
        " · ".join(map(link, [*sorted(COMMANDS), *shared])),
        *parts,
    )


def node_of(thing):
    return ast.parse(inspect.getsource(thing)).body[0]


def signature(function):
    """Without annotations, which say little where a path, an array or a frame will do."""
    for each in ast.walk(function.args):
        if isinstance(each, ast.arg):
            each.annotation = None
    return f"{function.name}({re.sub(r'^self,? ?', '', ast.unparse(function.args))})"


def returned_classes():
    from tailorcat.grading import Percent
    from tailorcat.results import Result

    found = [Result, Percent]
    for name in tailorcat.__all__:
        if inspect.isfunction(function := getattr(tailorcat, name)):
            kind = function.__annotations__["return"]
            found.append(function.__globals__[kind] if isinstance(kind, str) else kind)
        else:
            found.append(function)
    return {kind.__name__: kind for kind in found if kind.__module__.startswith("tailorcat")}


PLAIN_TYPES = {"Any", "Bools", "Callable", "Figure", "Floats", "Ints", "Literal", "Mapping", "None", "Sequence"}
PLAIN_TYPES |= {"Question", "Remark"}
WIRING = {"grades", "keys", "measure", "origin", "predict", "remarks", "wrote"}


def members(kind, known):
    """What a caller can use: public members whose types are plain, or are on this page."""
    for node, after in pairwise([*node_of(kind).body, None]):
        if isinstance(node, ast.AnnAssign):
            name = shown = node.target.id
            words = after.value.value if isinstance(after, ast.Expr) else ""
            gives = node.annotation
        elif isinstance(node, ast.FunctionDef):
            marks = " ".join(map(ast.unparse, node.decorator_list))
            if "classmethod" in marks:
                continue
            name, words, gives = node.name, ast.get_docstring(node) or "", node.returns
            shown = name if "property" in marks else signature(node)
        else:
            continue
        gives = gives.value if isinstance(gives, ast.Constant) and gives.value else ast.unparse(gives)
        repeated = not words and any(hasattr(base, name) for base in kind.__bases__)
        if name[0] == "_" or name in WIRING or repeated:
            continue
        if set(re.findall(r"\b[A-Z]\w+", gives)) <= PLAIN_TYPES | set(known):
            yield f"`{shown}`", f"`{gives}`", words


def python_page():
    classes, parts = returned_classes(), []
    functions = [name for name in sorted(tailorcat.__all__) if name not in classes]
    for name in functions:
        node = node_of(getattr(tailorcat, name))
        gives = ast.unparse(node.returns).strip("'")
        after = [f"Returns {link(gives)}."] * (gives in classes)
        after += [f"Options: {link(name, 'commands.md')}."] * (name in COMMANDS and bool(node.args.kwarg))
        parts += [f"## {name}", f"    tailorcat.{signature(node)}", ast.get_docstring(node), " ".join(after)]
    for name, kind in sorted(classes.items()):
        bases = [f"It has all that {link(base.__name__)} has." for base in kind.__bases__ if base.__name__ in classes]
        parts += [f"## {name}", ast.get_docstring(node_of(kind)), *bases]
        rows = list(members(kind, classes))
        bare = [shown for shown, _, words in rows if not words]
        parts.append(table(("member", "gives", "meaning"), [row for row in rows if row[2]]))
        parts.append(bare and f"Also: {', '.join(bare)}.")
    return page(
        "Python",
        "A function's options are the [command line's](commands.md), with underscores: `--min-length 5` is\n"
        "`min_length=5`. `Floats`, `Ints` and `Bools` are NumPy arrays.",
        " · ".join(map(link, functions)),
        " · ".join(map(link, sorted(classes))),
        *parts,
    )


def openapi():
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tailorcat.server.settings")
    django.setup()
    from tailorcat.server.api.reference import schema

    return schema()


def json_type(shape):
    if "$ref" in shape:
        return link(shape["$ref"].rpartition("/")[2])
    if "anyOf" in shape or "enum" in shape:
        return " or ".join([*map(json_type, shape.get("anyOf", ())), *(f"`{each}`" for each in shape.get("enum", ()))])
    if shape.get("type") == "array":
        return f"list of ({json_type(shape['items'])})"
    return "file" if shape.get("format") == "binary" else shape.get("format") or shape.get("type", "any")


def fields(shape, request=False):
    required = shape.get("required", ()) if request else ()
    rows = [
        (f"`{name}`" + " (required)" * (name in required), json_type(each), each.get("description", ""))
        for name, each in shape.get("properties", {}).items()
    ]
    return table(("field", "type", "meaning"), rows)


def http_page():
    described, parts = openapi(), []
    shapes = described["components"]["schemas"]
    settings = {re.search(r"--([\w-]+)", typed)[1].replace("-", "_") for typed, _ in shared_options()["Test settings"]}
    for path, methods in sorted(described["paths"].items(), key=lambda pair: ("/tests" not in pair[0], pair[0])):
        for method, operation in methods.items():
            query = {each["name"]: each["schema"] for each in operation["parameters"] if each["in"] == "query"}
            parts += [
                f"## {method.upper()} {path}",
                operation.get("description", f"{operation['summary'].capitalize()}."),
            ]
            parts += [query and "In the query:", fields({"properties": query})]
            for media, body in operation.get("requestBody", {}).get("content", {}).items():
                shape = shapes.get(body["schema"].get("$ref", "").rpartition("/")[2], body["schema"])
                own = {name: each for name, each in shape["properties"].items() if name not in settings}
                also = f" the {link('Test settings', 'commands.md')}, with underscores, and"
                parts.append(f"The body is `{media}`. It takes{also * (own != shape['properties'])}:")
                parts.append(fields(shape | {"properties": own}, request=True))
            [reply] = operation["responses"]["200"]["content"].values()
            parts.append(f"Returns {json_type(reply['schema'])}.")
    about = {
        name: [shape.get("description"), fields(shape) or f"{json_type(shape)}."] for name, shape in shapes.items()
    }
    used = "".join(filter(None, [*parts, *(words for each in about.values() for words in each)]))
    for name in sorted(name for name in shapes if link(name) in used):
        parts += [f"## {name}", *about[name]]
    return page(
        "HTTP endpoints",
        "Send `Authorization: Bearer TOKEN` with each request. [The HTTP API](../api.md) explains tokens, retrying\n"
        "and errors. The shapes of the replies follow the endpoints.",
        *parts,
    )


PAGES = {"commands.md": commands_page, "python.md": python_page, "http.md": http_page}

if __name__ == "__main__":
    for file, make in PAGES.items():
        (FOLDER / file).write_text(make(), "utf-8", newline="\n")
