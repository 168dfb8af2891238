"""Use an installed tailorcat from an empty folder, as a newcomer would: python .ci/installed.py ENVIRONMENT [--extras]

The environment was made for this, with every extra for users or with none. This script runs in the project's own.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from running import Server, command, python  # noqa: E402

EXTRAS = "distributed", "jwcrypto", "jwt", "lti_tool", "psycopg", "pylti1p3", "requests"
IMPORT_ALL = """
import importlib, pkgutil, django, tailorcat
django.setup()
for module in pkgutil.walk_packages(tailorcat.__path__, "tailorcat."):
    if not module.name.startswith(("tailorcat.__main__", "tailorcat.server.lti.")):
        importlib.import_module(module.name)
"""


def output(finished):
    status, out, err = finished
    assert status == 0, err
    return out


def check_files(environment):
    package = Path(output(python("-c", "import tailorcat; print(tailorcat.__path__[0])")).strip())
    assert package.is_relative_to(environment), package
    # Every file here that is not code: templates, static files, data and studies.
    source = ROOT / "src/tailorcat"
    wanted = [path.relative_to(source) for path in source.rglob("*.*") if path.suffix not in (".py", ".pyc")]
    assert not (missing := [path for path in wanted if not (package / path).is_file()]), missing
    subprocess.run([environment / "bin/tailorcat", "--version"], check=True)


def check_demo():
    with Server("data", "demo") as server:
        pupil, answered = server.pupil(), 0
        styles = pupil.page.xpath("//link[@rel='stylesheet']/@href")
        while pupil.options:
            pupil.choose()
            answered += 1
            assert pupil.status == 200 and answered < 100, pupil.text
        assert answered >= 10, pupil.text
        assert styles and all(pupil.request(style).status == 200 for style in styles)
        author = server.visitor(server.link("Author"))
        assert author.status == 200, author.text
        assert re.search("(?i)simulated", author.text), author.text
        assert not server.err, server.err


def check_laboratory():
    rows = [f"p{p}," + ",".join(str(int(p + (p * i * 7) % 11 > i + 5)) for i in range(20)) for p in range(25)]
    Path("exam.csv").write_text("\n".join(["person," + ",".join(f"q{i}" for i in range(20)), *rows]), "utf-8")
    assert "p24" in output(command("replay", "exam.csv", "--length", 8, "--report", "exam.html", "--json"))
    assert "<svg" in Path("exam.html").read_text("utf-8")
    assert json.loads(output(command("reproduce", "weiss1973", "--json")))
    assert "stradaptive" in output(command("study", "consistency", "--workers", 1))


def check_extras(wanted):
    count = f"from importlib.util import find_spec; print(sum(bool(find_spec(name)) for name in {EXTRAS}))"
    assert int(output(python("-c", count))) == (len(EXTRAS) if wanted else 0)
    output(
        python("-c", IMPORT_ALL, env={"DJANGO_SETTINGS_MODULE": "tailorcat.server.settings", "TAILORCAT_DATA": "data"})
    )
    if not wanted:
        # Both are refused before anything is contacted.
        status, _, err = command("serve", "--port", 0, env={"DATABASE_URL": "postgres://127.0.0.1/none"})
        assert status == 2 and "[postgres]" in err, err
        status, _, err = command("study", "figure1", "--scheduler", "inproc://none")
        assert status == 2 and "[dask]" in err, err


if __name__ == "__main__":
    environment = Path(sys.argv[1]).resolve()
    sys.executable = str(environment / "bin/python")  # What `running` starts.
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        check_files(environment)
        check_demo()
        check_laboratory()
        check_extras("--extras" in sys.argv)
    print("The installed copy works.")
