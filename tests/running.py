"""Real servers, each started by its command with a data folder of its own, and a browser of plain HTTP for them."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import postgres
import pytest
from lxml import html

PATIENCE = 60
_OURS = "DJANGO_", "TAILORCAT_", "DATABASE_URL"
# Under nohup, hang-ups would be ignored by inheritance.
_AS_IN_A_TERMINAL = None if os.name == "nt" else lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc, or limits another process")


def until(found, what="it"):
    """The first true value that `found` gives."""
    deadline = time.monotonic() + PATIENCE
    while not (value := found()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def _start(arguments, **how):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_OURS)}
    return subprocess.Popen([sys.executable, *map(str, arguments)], env=environment | how.pop("env", {}), **how)


def python(*arguments, **how):
    """Run to the end, and give the status, stdout and stderr."""
    with _start(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **how) as process:
        try:
            out, err = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
    return process.returncode, out, err


def command(*arguments, **how):
    return python("-m", "tailorcat", *arguments, **how)


def write_bank(path, count=40):
    """Each key ends in "a"."""
    rows = (f"q{n},Question {n}?,{n}a,{n}b,{n}c,{n}d,A" for n in range(count))
    path.write_text("\n".join(["item,text,A,B,C,D,answer", *rows, ""]))
    return path


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Server:
    """`with Server(folder, "serve", bank) as server`. It keeps its port when started again.

    In place of the folder, `data` may be the URL of a PostgreSQL database.
    """

    def __init__(self, data, *arguments, env=None):
        self.env = (env or {}) | ({"DATABASE_URL": data} if _is_url(data) else {})
        self.data, self.arguments, self.port, self.process = data, arguments, 0, None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        self._logs.cleanup()

    def start(self, *arguments):
        self.arguments = arguments or self.arguments
        if self.process is None:
            self._logs = tempfile.TemporaryDirectory()
        whole = ["-m", "tailorcat", *self.arguments, "--port", self.port]
        whole += [] if _is_url(self.data) else ["--data", self.data]
        how = {"env": self.env, "start_new_session": True, "preexec_fn": _AS_IN_A_TERMINAL}
        with Path(self._logs.name, "out").open("w") as out, Path(self._logs.name, "err").open("w") as err:
            self.process = _start(whole, stdout=out, stderr=err, **how)
        try:
            until(lambda: "Ctrl-C stops" in self.out or self.process.poll() is not None, "the server")
            assert self.process.poll() is None, self.err
        except BaseException:
            self.process.kill()
            raise
        self.port = int(re.search(r"(?:Listening on |Author: http://)\S+?:(\d+)[,/]", self.out)[1])
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE)

    @property
    def out(self):
        return Path(self._logs.name, "out").read_text()

    @property
    def err(self):
        return Path(self._logs.name, "err").read_text()

    def link(self, name="Join"):
        return re.findall(rf"^{name}: (\S+)$", self.out, re.M)[-1]

    def children(self):
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return [int(pid) for task in tasks for pid in task.read_text().split()]

    def workers(self):
        """The ids of the web process and the refitting process. Granian's threads tell them apart."""
        spawned = [pid for pid in self.children() if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()]
        return sorted(spawned, key=lambda pid: -len(list(Path(f"/proc/{pid}/task").iterdir())))

    def rows(self, query):
        return rows(self.data, query)

    def visitor(self, link=None):
        """Someone who has opened the link."""
        return Visitor(self.port, link or self.link()).visit()

    def pupil(self, name="Pupil"):
        """Someone who is looking at their first question."""
        return self.visitor().send("name", name=name).send("start")


def _is_url(data):
    return str(data).startswith("postgres://")


def rows(data, query):
    if _is_url(data):
        return postgres.rows(data, query)
    with closing(sqlite3.connect(Path(data, "tailorcat.sqlite3"), timeout=PATIENCE, isolation_level=None)) as database:
        return database.execute(query).fetchall()


class Visitor:
    """A browser without JavaScript. Whatever the link says, it connects to loopback, as a proxy there would."""

    def __init__(self, port, link):
        parts = urlsplit(link)
        self.port, self.path, self.cookies = port, parts.path, SimpleCookie()
        origin = f"{parts.scheme}://{parts.netloc}"
        self.headers = {"Host": parts.netloc, "Origin": origin, "X-Forwarded-Proto": parts.scheme}

    def request(self, path, fields=None, follow=True):
        headers = self.headers | {"Cookie": "; ".join(f"{name}={each.value}" for name, each in self.cookies.items())}
        if fields is not None:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            connection.request("GET" if fields is None else "POST", path, fields and urlencode(fields), headers)
            self.reply = connection.getresponse()
            self.status, body = self.reply.status, self.reply.read()
        for cookie in self.reply.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        if follow and self.status in (301, 302, 303) and self.reply.headers["Location"].startswith("/"):
            return self.request(self.reply.headers["Location"])
        self.page = html.fromstring(body.decode(errors="replace") if self.status != 301 and body else "<p>")
        self.text = " ".join(self.page.text_content().split())
        return self

    def visit(self, path=None):
        self.at = path or self.path
        return self.request(self.at)

    def form(self, control):
        """The address and hidden fields of the form that has this control, or whose address ends so."""
        (form,) = [each for each in self.page.forms if control in each.inputs or (each.action or "").endswith(control)]
        return form.action or self.at, {each.name: each.value for each in form.xpath(".//input[@type='hidden']")}

    def send(self, control, **fields):
        action, hidden = self.form(control)
        return self.request(action, hidden | fields)

    @property
    def options(self):
        return [label.text_content() for label in self.page.xpath("//label[@class='option']")]

    @property
    def step(self):
        return int(self.form("answer")[1]["step"])

    def choose(self):
        return self.send("answer", option=0)
