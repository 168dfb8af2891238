"""`serve` and `demo`, and the commands for authors, as real processes."""

import re
import socket
import stat
from pathlib import Path
from urllib.parse import urlsplit

import ifaddr
import pytest
import segno
from running import Server, command, linux, python, rows, write_bank

from tailorcat.cli.serving import qr_code
from tailorcat.server.running.address import own_addresses
from tailorcat.server.running.folder import Folder

PASSWORD = {"new_password1": "correct horse battery", "new_password2": "correct horse battery"}


@pytest.fixture
def bank(tmp_path):
    return write_bank(tmp_path / "quiz.csv")


def count(server, table):
    return server.rows(f"SELECT count(*) FROM tailorcat_{table}")[0][0]


def refusal(*arguments):
    status, out, err = command(*arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1), err
    return err


@linux
def test_a_bank_is_published_once_and_a_change_makes_a_new_test(tmp_path, bank):
    bank.write_text(bank.read_text() + "odd,No key?,w,x,y,z,\n")
    with Server(tmp_path / "new" / "data", "serve", bank, "--length", 5) as server:
        first = server.link()
        assert first.startswith(f"http://127.0.0.1:{server.port}/t/")
        assert "quiz.csv, row 42" in server.err and "left out" in server.err
        assert "Question 1 of 5" in server.pupil().text
        assert server.visitor(first.rstrip("/")).status == 200
        for name, mode in ("", 0o700), ("secret.key", 0o600), ("tailorcat.sqlite3", 0o600):
            assert stat.S_IMODE((server.data / name).stat().st_mode) == mode
        setup = server.link("Author")
        assert "quiz" in server.visitor(setup).send("username", username="ana", **PASSWORD).text
        assert server.visitor(setup).status == 410
        assert server.stop() == 0

        bank.write_text(bank.read_text().replace(",", ";"))
        server.start("serve", bank, "--length", 5, "--method", "selfcal")
        assert (server.link(), count(server, "test")) == (first, 1)
        assert "already published" in server.out and "/setup/" not in server.out
        server.stop()

        server.start("serve", bank, "--length", 6)
        assert "settings have changed" in server.out
        assert (count(server, "test"), count(server, "questionbank")) == (2, 1)
        server.stop()

        server.start("serve", write_bank(bank, 30), "--length", 6)
        assert "questions have changed" in server.out and server.link() != first
        assert (count(server, "test"), count(server, "attempt")) == (3, 1)
        assert server.visitor(first).status == 200


def test_the_demo_has_results_at_once_and_duplicates_nothing(tmp_path):
    with Server(tmp_path, "demo") as server:
        join, author = server.link(), server.visitor(server.link("Author"))
        (simulated,) = server.rows("SELECT id FROM tailorcat_test WHERE mode = 'simulated'")[0]
        results = author.visit(f"/tests/{simulated}/results/")
        assert results.status == 200 and "Simulated 01" in results.text and "Secure" in results.text
        assert server.pupil().choose().step == 1
        server.stop()
        server.start()
        assert server.link() == join
        assert server.visitor(server.link("Author")).status == 200
        assert [count(server, table) for table in ("test", "questionbank", "attempt", "answer")] == [2, 1, 31, 601]
        keyed = "json_extract(data, '$.question.options[' || option || '].correct')"
        steps = "JOIN tailorcat_step USING (attempt_id, number) JOIN tailorcat_revision r ON r.id = revision_id"
        assert server.rows(f"SELECT count(*) FROM tailorcat_answer {steps} WHERE mark = {keyed}") == [(601,)]


def test_on_every_address_the_link_works_and_authors_can_be_added(tmp_path, bank):
    with Server(tmp_path / "data", "serve", bank, "--host", "0.0.0.0") as server:
        host = urlsplit(server.link()).hostname
        assert host != "0.0.0.0" and (host == "localhost") == ("on no network" in server.out)
        socket.create_server((host, 0)).close()  # Only an address of this machine can be bound.
        assert server.pupil().choose().step == 1
        assert server.visitor("http://elsewhere.test/login/").status == 400

        for arguments, fields in (("add-author", "ben"), {"username": "ben"}), (("reset-password", "BEN"), {}):
            link = re.search(r"^Author: (\S+)$", command(*arguments, "--data", server.data)[1], re.M)[1]
            assert urlsplit(link).netloc == urlsplit(server.link()).netloc
            assert server.visitor(link).send("new_password1", **fields, **PASSWORD).cookies["sessionid"].value
        assert "author, ben" in refusal("reset-password", "--data", server.data)
        assert "Another tailorcat is serving" in refusal("serve", "--data", server.data, "--port", 0)
        assert f"Port {server.port} is in use" in refusal("demo", "--data", tmp_path / "other", "--port", server.port)
        assert server.err == ""


def test_behind_tls(tmp_path, bank):
    with Server(tmp_path / "data", "serve", bank, "--url", "https://Tests.example.org:443/") as server:
        assert server.link().startswith("https://tests.example.org/t/")
        pupil = server.pupil().choose()
        assert pupil.step == 1
        assert pupil.cookies["examinee"]["secure"] and pupil.cookies["csrftoken"]["secure"]
        headers = pupil.reply.headers
        assert headers["Strict-Transport-Security"].startswith("max-age=31536000")
        assert "default-src 'none'" in headers["Content-Security-Policy"]
        assert (headers["X-Frame-Options"], headers["Cache-Control"]) == ("DENY", "no-store")

        action, fields = pupil.form("answer")
        assert pupil.request(action, fields | {"option": 0, "csrfmiddlewaretoken": ""}).status == 403
        pupil.headers["Origin"] = "https://elsewhere.test"
        assert pupil.request(action, fields | {"option": 0}).status == 403
        assert count(server, "answer") == 1
        plain = server.visitor(server.link().replace("https", "http"))
        assert (plain.status, plain.reply.headers["Location"]) == (301, server.link())

        manage, where = Path(__file__).parents[2] / "manage.py", {"TAILORCAT_DATA": str(server.data)}
        status, out, err = python(manage, "check", "--deploy", "--fail-level", "WARNING", env=where)
        assert (status, out.strip()) == (0, "System check identified no issues (0 silenced)."), err


def test_stalled_and_oversized_requests_hold_nobody_up(tmp_path, bank):
    with Server(tmp_path / "data", "serve", bank) as server:
        pupil = server.pupil()
        action, fields = pupil.form("answer")
        cookies = "; ".join(f"{name}={each.value}" for name, each in pupil.cookies.items())
        half = "&".join(f"{name}={value}" for name, value in fields.items()) + "&option=1"

        def begin(length):
            connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
            head = f"POST {action} HTTP/1.1\r\nHost: localhost\r\nCookie: {cookies}\r\nContent-Length: {length}\r\n"
            connection.sendall(f"{head}Content-Type: application/x-www-form-urlencoded\r\n\r\n{half}".encode())
            return connection

        stalled = [begin(len(half) + 9) for _each in range(12)]
        assert server.pupil("Another").choose().step == 1
        for connection in stalled:
            connection.close()
        with begin(10**10) as connection:
            assert connection.recv(12) == b"HTTP/1.1 413"
        assert pupil.visit().step == 0


def test_the_qr_code_is_light_on_dark_with_a_quiet_border():
    link = "http://192.168.1.20:8000/t/abcdefghjk/"
    lines = qr_code(link).splitlines()
    light = [[block in halves for block in line] for line in lines for halves in ("█▀", "█▄")]
    wanted = [[not dark for dark in row] for row in segno.make_qr(link).matrix_iter(border=4)]
    assert light[: len(wanted)] == wanted


def test_the_link_prefers_a_real_network_to_a_virtual_one(monkeypatch):
    found = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth0": "169.254.3.4", "Wi-Fi": "192.168.1.20"}
    adapters = [ifaddr.Adapter(name, name, [ifaddr.IP(ip, 24, name)]) for name, ip in found.items()]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    assert own_addresses(4) == ["192.168.1.20", "172.17.0.1"]


def test_mistakes_get_one_message(tmp_path, bank):
    data = "--port", 0, "--data", tmp_path / "data"
    assert "missing.csv" in refusal("serve", tmp_path / "missing.csv", *data)
    assert "the bank has 40" in refusal("serve", bank, "--length", 41, *data)
    assert rows(tmp_path / "data", "SELECT * FROM tailorcat_questionbank") == []
    assert "--length describes a test" in refusal("serve", "--length", 5, *data)
    assert "--url must look like" in refusal("serve", "--url", "tests.example.org", *data)
    assert "Cannot keep data in" in refusal("serve", "--port", 0, "--data", bank / "data")
    assert "holds no server's data" in refusal("reset-password", "--data", tmp_path / "nowhere")

    rows(tmp_path / "data", "INSERT INTO django_migrations VALUES (NULL, 'tailorcat', '9999_later', '2100-01-01')")
    assert "newer tailorcat" in refusal("serve", *data)
    rows(tmp_path / "data", "DELETE FROM django_migrations WHERE name = '9999_later'")
    rows(tmp_path / "data", "PRAGMA user_version=999000000")
    assert "newer tailorcat" in refusal("serve", *data)
    Folder(tmp_path / "data").secret.unlink()
    assert "secret.key is missing" in refusal("serve", *data)
