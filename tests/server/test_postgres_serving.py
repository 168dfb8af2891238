"""The commands on PostgreSQL, with real servers."""

import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import postgres
import psycopg
import pytest
from running import Server, Visitor, command, python, rows, until, write_bank

from tailorcat.errors import UserError
from tailorcat.server.running.database import LOCKS, SECRET_VARIABLE, WRITERS, Database
from tailorcat.server.running.folder import Folder

PASSWORD = "a long and unusual password"


def refusal(*arguments, url, **how):
    status, out, err = command(*arguments, env={"DATABASE_URL": url}, **how)
    assert (status, out) == (2, "") and "Traceback" not in err, err
    return " ".join(err.split())


def test_two_servers_act_as_one(tmp_path, monkeypatch):
    bank, home = write_bank(tmp_path / "bank.csv"), tmp_path / "home"
    home.mkdir()
    monkeypatch.chdir(home)
    with postgres.Cluster() as cluster, ExitStack() as running, ThreadPoolExecutor(2) as threads:
        url = cluster.database()
        starting = [threads.submit(running.enter_context, Server(url, "serve", bank, "--length", 5)) for _ in "ab"]
        one, other = (each.result() for each in starting)
        assert rows(url, "SELECT count(*) FROM tailorcat_test") == [(1,)]
        assert (one.out + other.out).count("was already published") == 1

        pupil = one.pupil().choose()
        pupil.port = other.port
        assert pupil.choose().step == 2

        action, hidden = pupil.form("answer")
        cluster.stop(crash=True)
        assert pupil.request(action, hidden | {"option": 0}).status == 503
        cluster.start()
        for pupil.port in other.port, one.port, one.port:
            pupil.request(action, hidden | {"option": 0})
        assert pupil.step == 3

        # An answer is under way when its server is told to stop.
        action, hidden = pupil.form("answer")
        with psycopg.connect(url) as closing:
            closing.execute("SELECT pg_advisory_xact_lock(%s, %s)", (LOCKS, WRITERS))
            sent = threads.submit(pupil.request, action, hidden | {"option": 0}, follow=False)
            until(lambda: rows(url, "SELECT 1 FROM pg_locks WHERE NOT granted"))
            one.process.terminate()
            with pytest.raises(subprocess.TimeoutExpired):
                one.process.wait(1)
        assert sent.result().status == 303
        assert one.process.wait(30) == 0

        pupil.port = other.port
        pupil.visit().choose()
        until(lambda: "Provisional" in pupil.text or "Provisional" in pupil.visit().text, "a result")
        assert rows(url, "SELECT number FROM tailorcat_answer ORDER BY 1") == [(n,) for n in range(5)]
        until(lambda: rows(url, "SELECT 1 FROM tailorcat_lease WHERE until > now()"))
        other.stop()
        assert rows(url, "SELECT 1 FROM tailorcat_lease") == []
    assert list(home.iterdir()) == []


def test_a_folder_moves_with_its_codes_cookies_and_results(tmp_path, cluster):
    data, url = tmp_path / "data", cluster.database()
    with Server(data, "serve", write_bank(tmp_path / "bank.csv"), "--length", 3) as server:
        author = server.visitor(server.link("Author"))
        author.send("new_password1", username="teacher", new_password1=PASSWORD, new_password2=PASSWORD)
        finished = server.visitor().send("name", name="Finished")
        code = re.search(r"\b\w{5}-\w{5}\b", finished.text)[0]
        finished.send("start").choose().choose().choose()
        until(lambda: "Provisional" in finished.text or "Provisional" in finished.visit().text, "a result")
        halfway, link = server.pupil("Halfway").choose(), server.link()
        until(lambda: rows(data, "SELECT 1 FROM tailorcat_release WHERE last_answer = 4"))
        result = server.visitor().send("code", code=code).text
        assert "Stop it first" in refusal("move-to-postgres", "--data", data, url=url)
    rows(data, "UPDATE sqlite_sequence SET seq = 70 WHERE name = 'tailorcat_answer'")
    before = Folder(data).database.read_bytes()

    status, out, err = command("move-to-postgres", "--data", data, env={"DATABASE_URL": url})
    assert (status, err) == (0, "") and "tests 1, attempts 2, answers 4" in out
    assert "empty database" in refusal("move-to-postgres", "--data", data, url=url)
    assert Folder(data).database.read_bytes() == before
    for (table,) in rows(data, "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"):
        assert rows(url, f"SELECT count(*) FROM {table}") == rows(data, f"SELECT count(*) FROM {table}")
    status, out, _ = command("add-author", "second", env={"DATABASE_URL": url})
    assert status == 0 and f"127.0.0.1:{server.port}/setup/2/" in out

    with Server(url, "serve") as moved:
        halfway.port = author.port = moved.port
        assert Visitor(moved.port, link).visit().send("code", code=code).text == result
        assert "Sign out" in author.visit("/").text
        assert halfway.choose().step == 2
        assert moved.rows("SELECT max(id) FROM tailorcat_answer") == [(71,)]


def test_a_database_that_cannot_be_used_is_one_message(cluster, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"postgres://someone:hidden@127.0.0.1:{unused.getsockname()[1]}/school"
        said = refusal("serve", "--port", 0, url=url, cwd=tmp_path)
    assert "Cannot use the PostgreSQL database school" in said and "hidden" not in said
    assert "pg_dump" in refusal("backup", url=url, cwd=tmp_path)
    assert "pg_restore" in refusal("restore", "backup.zip", url=url, cwd=tmp_path)
    assert "No server has used" in refusal("reset-password", url=cluster.database(), cwd=tmp_path)
    without = "import sys; sys.modules['psycopg'] = None; from tailorcat.cli.app import main; main()"
    status, _, err = python("-c", without, "demo", "--port", 0, env={"DATABASE_URL": url}, cwd=tmp_path)
    assert status == 2 and ".[postgres]" in err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("url", ["sqlite:///x.db", "school", "postgres://host", "postgres://a:b#c@host:x/school"])
def test_a_url_of_another_kind_is_refused(url):
    with pytest.raises(UserError, match="must look like"):
        Database(url)


def test_a_database_is_not_shared_with_another_key_or_program_nor_a_folder_passed_over(cluster, monkeypatch, tmp_path):
    monkeypatch.setenv("TAILORCAT_URL", "")
    url, other, folder = cluster.database(), cluster.database(), Folder(tmp_path)
    monkeypatch.setenv(SECRET_VARIABLE, "short")
    with pytest.raises(UserError, match="at least 50"):
        Database(url).furnish()
    monkeypatch.setenv(SECRET_VARIABLE, "k" * 50)
    Database(url).furnish()
    assert "k" * 50 not in str(rows(url, "SELECT * FROM tailorcat_installation"))
    for key in "", "j" * 50:
        monkeypatch.setenv(SECRET_VARIABLE, key)
        with pytest.raises(UserError, match="another secret key"):
            Database(url).furnish()
    folder.furnish()
    with pytest.raises(UserError, match="move-to-postgres"):
        Database(other, folder).furnish()
    rows(other, "CREATE TABLE auth_user (id integer)")
    with pytest.raises(UserError, match="Something else"):
        Database(other).furnish()
