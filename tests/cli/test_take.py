import json
import signal
import subprocess
import sys
from collections import Counter

import pytest

import tailorcat

COMMAND = [sys.executable, "-m", "tailorcat"]


def take(folder, typed, *arguments):
    done = subprocess.run(
        [*COMMAND, "take", "--json", *arguments], input=typed, cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["persons"], done.stderr


def test_a_test_resumes_after_a_pause_and_a_torn_last_line(tmp_path):
    (tmp_path / "unbroken").mkdir()
    arguments = "--length", "6", "--seed", "3"
    (unbroken,), _ = take(tmp_path / "unbroken", "a\nb\nc\nd\ne\na\n", *arguments)
    (paused,), _ = take(tmp_path, "a\nwhat?\n\nb\n", *arguments)
    assert (len(paused["items"]), paused["stop"]) == (2, "unfinished")
    (log,) = tmp_path.glob("tailorcat-data/attempts/*/*.jsonl")
    log.write_bytes(log.read_bytes() + b'{"line": "answ')
    (resumed,), said = take(tmp_path, "c\nd\ne\na\n", *arguments)
    assert "after 2 saved answers" in said
    assert resumed == unbroken
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert [line["response"] for line in lines if line["line"] == "answered"] == list("abcdea")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_keeps_the_answers_and_the_question_on_show(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    restore = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen([*COMMAND, "take"], cwd=tmp_path, preexec_fn=restore, **pipes) as process:
        process.stdin.write("a\nb\n")
        process.stdin.flush()
        next(line for line in process.stdout if "Question 3" in line)
        shown = process.stdout.readline().strip()
        process.send_signal(signal.SIGINT)
        assert "Your answers are saved" in process.stdout.read()
    (person,), said = take(tmp_path, "")
    assert len(person["items"]) == 2
    assert shown in said


def test_every_kind_of_question_is_marked(tmp_path):
    (tmp_path / "bank.csv").write_text(
        "item,kind,text,A,B,C,answer\n"
        'q1,single_choice,[red]One?,x,y,z,B\nq2,multiple_response,Two?,x,y,z,"A,C"\n'
        "q3,true_false,Three?,,,,false\nq4,short_answer,Four?,,,,Paris\nq5,numeric,Five?,,,,0.5\n"
    )
    sitting = tailorcat.start(tailorcat.read_bank(tmp_path / "bank.csv"), method="fixed", seed=1)
    keys, typed = {"q1": "b", "q2": "c a", "q3": "false", "q4": " paris", "q5": "1/2"}, ""
    while item := sitting.next_item("you"):
        typed += keys[item.id] + "\n"
        sitting.answer("you", item.id, correct=True)
    (person,), said = take(tmp_path, typed, "bank.csv", "--method", "fixed", "--seed", "1")
    assert person["answers"] == [1] * 5
    assert "[red]One?" in said


def test_the_entry_question_sets_the_first_stratum(tmp_path):
    (person,), _ = take(tmp_path, "a\na\n", "--method", "stradaptive", "--entry-question", "gpa", "--length", "1")
    bank = tailorcat.read_bank(None)
    assert bank.items[bank.index[person["items"][0]]].level == 9


def test_the_bundled_bank():
    bank = tailorcat.read_bank(None)
    assert len(bank) >= 150
    assert not bank.skipped
    assert {len(item.question.options) for item in bank} == {5}
    keys = Counter(place for item in bank for place, option in enumerate(item.question.options) if option.correct)
    assert keys.total() == len(bank)
    assert max(keys.values()) - min(keys.values()) <= 2
