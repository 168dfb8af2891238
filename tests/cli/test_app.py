import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import tailorcat
from tailorcat.cli.app import app
from tailorcat.methods.plan import METHODS
from tailorcat.settings import declared


@pytest.fixture
def responses(tmp_path):
    path = tmp_path / "class.csv"
    path.write_text("person,q1,q2,q3\nana,1,1,0\nbo,1,0,0\n007,1,1,1\n")
    return str(path)


def test_json_is_what_python_gives(responses):
    printed = CliRunner().invoke(app, ["replay", responses, "--method", "fixed", "--length", "2", "--json"]).stdout
    assert json.loads(printed) == tailorcat.replay(responses, method="fixed", length=2).to_dict()


def test_replay_prints_length_agreement_and_the_random_form(responses):
    printed = CliRunner().invoke(app, ["replay", responses, "--method", "tailor"]).stdout
    for words in "007", "mean length", "whole test spearman", "random form spearman":
        assert words in printed


@pytest.mark.parametrize("command", ["replay", "simulate", "take"])
def test_every_setting_of_every_method_is_an_option(command):
    printed = CliRunner().invoke(app, [command, "--help"], env={"COLUMNS": "250"}).stdout
    for name in {name for kind in METHODS.values() for name in declared(kind)}:
        assert "--" + name.replace("_", "-") in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["replay", "absent.csv"], "absent.csv"), (["simulate", "--persons", "2000000"], "1,000,000")],
)
def test_a_mistake_is_one_message_and_status_2(arguments, message):
    done = subprocess.run([sys.executable, "-m", "tailorcat", *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert message in done.stderr
