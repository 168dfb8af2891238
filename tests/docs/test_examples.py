"""Each page's examples run in order, in a folder of sample files. A block's label says what is done with it.

`sh`: tailorcat commands, run in this process.    `python`: run, sharing names with the page's other blocks.
`csv NAME`, `toml NAME` and the like: saved.      `bash`: run by bash.

Pages whose code names ADDRESS share a real server. A command that never ends, or waits for a person, goes in an
indented block, which test_pages.py parses.
"""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from manual import PAGES, name_of, tokens
from running import Server, command
from typer.testing import CliRunner

from tailorcat.cli.app import app
from tailorcat.lab.studies import study

ADDRESS = "http://127.0.0.1:8000"
SETTING_UP = "README.md", "install.md"  # Their commands install things.


def blocks(page):
    fences = [(each.info.split(), each.content) for each in tokens(page) if each.type == "fence"]
    return [(label, code) for label, code in fences if len(label) == 2 or label in (["sh"], ["python"], ["bash"])]


RUN = [page for page in PAGES if page.name not in SETTING_UP and blocks(page)]
SERVED = [page for page in RUN if any(ADDRESS in code for _, code in blocks(page))]


def run_commands(code):
    for line in filter(None, (shlex.split(line, comments=True) for line in code.splitlines())):
        assert line[0] == "tailorcat", "an sh block holds only tailorcat commands"
        result = CliRunner().invoke(app, line[1:], catch_exceptions=False)
        assert result.exit_code == 0, (line, result.output)


def run_bash(code):
    if not (shutil.which("bash") and shutil.which("curl")):
        pytest.skip("it needs bash and curl")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    done = subprocess.run(["bash", "-ec", code], env=environment | {"PATH": path}, capture_output=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr


def shrunken(study):
    return re.sub(r"(?m)^persons = \d+", "persons = 15", re.sub(r"(?m)^replications = \d+", "replications = 2", study))


def run(examples):
    names = {}
    for (language, *file), code in examples:
        if file:
            Path(*file).write_text(shrunken(code), "utf-8")
        elif language == "python":
            exec(code, names)
        else:
            {"sh": run_commands, "bash": run_bash}[language](code)


@pytest.fixture
def folder(samples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(samples, tmp_path / "work"))
    with ThreadPoolExecutor(1) as thread:  # Starting a study's processes costs more than its work here.
        monkeypatch.setattr(study, "on_cores", lambda experiment, _: study.on_executor(experiment, thread, 1))
        yield Path.cwd()


@pytest.mark.parametrize("page", [page for page in RUN if page not in SERVED], ids=name_of)
def test_the_examples_run(page, folder):
    run(blocks(page))


def test_the_examples_that_call_a_server_run(folder, monkeypatch):
    assert SERVED[0].name == "api.md", "it names test 1, so it must come first"
    with Server(folder / "tailorcat-data", "serve") as server:
        monkeypatch.setenv("TAILORCAT_TOKEN", command("token")[1].strip())
        for page in SERVED:
            run((label, code.replace(ADDRESS, f"http://127.0.0.1:{server.port}")) for label, code in blocks(page))


@pytest.mark.parametrize(
    ("language", "code"),
    [("sh", "tailorcat bank absent.csv"), ("sh", "tailorcat bank --nonsense"), ("bash", "false\ntrue")],
)
def test_a_broken_example_fails(language, code, folder):
    with pytest.raises(Exception, match=r"absent\.csv|--nonsense|returncode"):
        run([([language], code)])
