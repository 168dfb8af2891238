"""What a real server does when it is killed, runs out of disk, or is backed up and restored under way."""

import os
import signal
import socket
import threading
import zipfile
from contextlib import contextmanager, suppress
from http.client import HTTPException
from itertools import count

import pytest
from running import Server, command, is_running, linux, rows, until, write_bank

LOG = """SELECT name, number FROM tailorcat_answer JOIN tailorcat_attempt a ON a.id = attempt_id
         JOIN tailorcat_examinee e ON e.id = examinee_id"""


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "data", "serve", write_bank(tmp_path / "quiz.csv"), "--length", 30) as found:
        yield found


@contextmanager
def flowing(server):
    """Three people at a time answer as fast as they can. Gives the (name, step) of each answer acknowledged."""
    acknowledged, over, numbers = [], threading.Event(), count()

    def sit():
        while not over.wait(0.02):
            with suppress(OSError, HTTPException, ValueError):  # The server is down, or has forgotten them.
                pupil = server.pupil(name := f"Flowing {next(numbers)}")
                while not over.is_set() and (step := pupil.step) < 25 and pupil.choose().step == step + 1:
                    acknowledged.append((name, step))

    threads = [threading.Thread(target=sit) for _each in range(3)]
    for thread in threads:
        thread.start()
    try:
        yield acknowledged
    finally:
        over.set()
        for thread in threads:
            thread.join()


def more(acknowledged):
    wanted = len(acknowledged) + 20
    until(lambda: len(acknowledged) >= wanted, "more answers")


def edition(server):
    return server.rows("SELECT edition FROM tailorcat_test")[0][0]


@linux
def test_acknowledged_answers_and_the_question_on_show_survive_a_kill(server):
    """Scenario 10."""
    pupil = server.pupil().choose().choose()
    third = pupil.options
    with flowing(server) as acknowledged:
        more(acknowledged)
        os.killpg(server.process.pid, signal.SIGKILL)
        server.process.wait()
    server.start()
    assert set(acknowledged) <= set(server.rows(LOG))
    assert (pupil.visit().step, pupil.options) == (2, third) and len(third) == 4
    assert pupil.choose().step == 3


@linux
@pytest.mark.parametrize(
    ("send", "name", "status"),
    [
        (os.kill, "SIGKILL", -9),
        (os.kill, "SIGTERM", 0),
        (os.kill, "SIGHUP", -1),
        (getattr(os, "killpg", 0), "SIGINT", 0),
    ],
)
def test_nothing_outlives_the_command(server, send, name, status):
    children = server.children()
    assert len(children) >= 2
    with socket.create_connection(("127.0.0.1", server.port)):  # A browser keeps its connection open.
        send(server.process.pid, getattr(signal, name))
        assert server.process.wait(30) == status
        until(lambda: not any(map(is_running, children)), "its processes to end")
        socket.create_server(("127.0.0.1", server.port)).close()
    assert server.err == ""


@linux
def test_refitting_follows_answers_and_dead_processes_are_replaced(server):
    pupil = server.pupil().choose()
    until(lambda: edition(server) == 1, "a snapshot")
    web, refitter = server.workers()
    os.kill(refitter, signal.SIGKILL)
    pupil.choose()
    until(lambda: edition(server) == 2, "another snapshot")
    assert "refitting process ended" in server.err

    def is_back():
        with suppress(OSError, HTTPException):
            return pupil.visit()

    os.kill(web, signal.SIGKILL)
    until(lambda: not is_running(web))
    assert until(is_back).choose().step == 3


@linux
def test_on_a_full_disk_the_answer_can_be_sent_again(server):
    import resource

    def allow(size):
        for pid in server.workers():
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    pupil = server.pupil().choose()
    allow(4096)
    assert pupil.choose().status == 503 and "could not be saved" in pupil.text
    assert server.rows(LOG) == [("Pupil", 0)]
    allow(resource.RLIM_INFINITY)
    assert pupil.send("answer").step == 2
    assert server.rows(LOG) == [("Pupil", 0), ("Pupil", 1)]
    until(lambda: server.rows("SELECT last_answer FROM tailorcat_release") == [(2,)], "refitting to go on")


def test_backup_and_restore_while_answers_flow(server, tmp_path):
    backup, pupil = tmp_path / "backup.zip", server.pupil().choose()
    with flowing(server) as acknowledged:
        more(acknowledged)
        before = set(acknowledged)
        assert command("backup", backup, "--data", server.data)[0] == 0
        pupil.choose()
        status, out, err = command("restore", backup, "--data", server.data)
        assert status == 0, err
        until(lambda: server.out.count("Ctrl-C stops") == 2, "the server to go on")
        more(acknowledged)
    kept = out.strip().rpartition(": ")[2]
    assert before <= set(server.rows(LOG))
    assert set(acknowledged) <= {*server.rows(LOG), *rows(kept, LOG)}
    assert pupil.visit().step == 1
    assert server.rows("PRAGMA foreign_key_check") == []

    server.stop()
    assert command("restore", kept, "--data", server.data)[0] == 0
    assert ("Pupil", 1) in server.rows(LOG)

    server.data = tmp_path / "another machine"
    assert command("restore", backup, "--data", server.data)[0] == 0
    server.start()
    assert pupil.visit().choose().step == 2  # The cookie holds only under the same secret key.


def test_a_bad_backup_changes_nothing_and_a_good_one_mends_a_damaged_database(server, tmp_path):
    server.pupil().choose()
    server.stop()
    good, data, database = tmp_path / "good.zip", ("--data", server.data), server.data / "tailorcat.sqlite3"
    assert command("backup", good, *data)[0] == 0
    assert "exists already" in command("backup", good, *data)[2]
    (tmp_path / "cut.zip").write_bytes(good.read_bytes()[:-200])
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("tailorcat.sqlite3", "")
        archive.writestr("secret.key", "key")
    before = database.read_bytes()
    for name in "cut.zip", "other.zip":
        status, _out, err = command("restore", tmp_path / name, *data)
        assert status == 2 and "Nothing was changed" in err and database.read_bytes() == before

    database.write_bytes(b"damaged" * 999)
    assert "is damaged" in command("serve", "--port", 0, *data)[2]
    assert command("restore", good, *data)[0] == 0
    assert server.rows(LOG) == [("Pupil", 0)]
    assert next(server.data.glob("replaced-*/tailorcat.sqlite3")).read_bytes() == b"damaged" * 999
