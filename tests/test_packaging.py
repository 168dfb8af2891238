"""What can be known of other people's computers without one. .ci/outside installs and uses the wheel."""

import ast
import re
import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import tailorcat

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
POSIX_MODULES = {"curses", "fcntl", "grp", "pty", "pwd", "readline", "resource", "syslog", "termios", "tty"}
# On Windows, os.kill ends a process whatever the signal.
POSIX_NAMES = re.compile(
    r"os\.(fork|kill|killpg|get[eu]+id|setsid|chown|mkfifo|uname|nice|sched_\w+|getloadavg|statvfs)"
    r"|signal\.(SIG(HUP|KILL|ALRM|USR\d|CHLD|PIPE|QUIT)|alarm|pause|pthread_\w+)|socket\.AF_UNIX|time\.tzset"
)


@cache
def sources():
    paths = [ROOT / "run.py", *(ROOT / "src").rglob("*.py")]
    return {path.relative_to(ROOT).as_posix(): ast.parse(path.read_bytes()) for path in paths}


def imported(node):
    names = [each.name for each in node.names] if isinstance(node, ast.Import) else []
    names += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
    return {name.partition(".")[0] for name in names}


def is_trap(node):
    match node:
        case ast.Attribute(value=ast.Name(id=module), attr=name):
            return POSIX_NAMES.fullmatch(f"{module}.{name}")
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name), args=given, keywords=keywords):
            words = [each.value for each in given if isinstance(each, ast.Constant) and isinstance(each.value, str)]
            encoded = any(each.arg == "encoding" for each in keywords)
            if name in ("read_text", "write_text"):
                return not encoded and len(given) == (name == "write_text")
            if name == "open":
                modes = [word for word in words if re.fullmatch("[rwaxbt+]+", word)]
                return not encoded and ("b" not in modes[0] if modes else isinstance(node.func, ast.Name))
            return name == "strftime" and any("%-" in word for word in words)
        case ast.FormattedValue(format_spec=ast.JoinedStr() as spec):
            return "%-" in ast.unparse(spec)
    return imported(node) & POSIX_MODULES


def traps(node):
    """The lines that would fail on Windows, but for those under an `if` that asks about the system."""
    if isinstance(node, ast.If | ast.IfExp) and re.search(r"sys\.platform|os\.name|hasattr", ast.unparse(node.test)):
        return
    if is_trap(node):
        yield node.lineno
    for child in ast.iter_child_nodes(node):
        yield from traps(child)


@pytest.mark.parametrize(
    "code",
    ["import fcntl", "os.fork()", "signal.SIGKILL", "p.read_text()", "p.write_text(t)", "open(p)", "p.open('w')"],
)
def test_a_trap_is_seen_unless_the_system_is_asked_first(code):
    assert list(traps(ast.parse(code))) == [1]
    assert not list(traps(ast.parse(f"if sys.platform != 'win32': {code}")))


def test_nothing_needs_posix_or_its_default_encoding():
    assert [f"{name}:{line}" for name, tree in sources().items() for line in traps(tree)] == []


def test_every_imported_package_is_declared():
    extras = [each for name in ("dask", "lti", "postgres") for each in PROJECT["optional-dependencies"][name]]
    declared = {canonicalize_name(Requirement(each).name) for each in PROJECT["dependencies"] + extras}
    declared.add("distributed")  # As dask[distributed].
    modules = {name for tree in sources().values() for node in ast.walk(tree) for name in imported(node)}
    makers = packages_distributions()
    outside = modules - sys.stdlib_module_names - {"tailorcat"}
    assert {name for name in outside if not declared & set(map(canonicalize_name, makers[name]))} == set()


def test_every_dependency_is_pinned_within_its_bounds():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert all(pin.specifier and not pin.url for pin in pins)
    for wanted in map(Requirement, PROJECT["dependencies"]):
        own = [pin for pin in pins if canonicalize_name(pin.name) == canonicalize_name(wanted.name)]
        assert own and all(each.version in wanted.specifier for pin in own for each in pin.specifier), wanted


def test_the_changelog_has_this_version():
    assert f"## {tailorcat.__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")
