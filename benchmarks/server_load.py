"""The server under load, over HTTP on loopback, with this client on the same machine. Linux only: it reads /proc.

    python benchmarks/server_load.py                  6,000 people, who each answer every 20 s, for 40 s
    python benchmarks/server_load.py --people 600     the same rate from fewer, so that they reach their results
    python benchmarks/server_load.py --client api     400 answers a second through the API
    python benchmarks/server_load.py --stored 100000  the cost of an answer with that many attempts stored, and with 100

The loop is open: answers are due at random times whatever the server does, and are timed from when they were due.
Everyone keeps a connection of their own, as a browser does. Another kind of client needs the three methods of Pupil.
"""

import argparse
import asyncio
import json
import math
import os
import random
import re
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlencode, urlsplit

QUESTIONS, LENGTH, BURST, PATIENCE = 500, 20, 500, 30
SECONDS_TO_ENROL = 240


class Connection:
    """Just enough HTTP/1.1, so that the processor is left to the server."""

    def __init__(self, port):
        self.port, self.cookies, self.reader, self.writer = port, {}, None, None

    async def send(self, path, body=None, headers="", kind="application/x-www-form-urlencoded", expect=200):
        headers += f"Host: 127.0.0.1:{self.port}\r\nCookie: {'; '.join(map('='.join, self.cookies.items()))}\r\n"
        if body is not None:
            headers += f"Content-Type: {kind}\r\nContent-Length: {len(body)}\r\n"
        request = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\n{headers}\r\n{body or ''}".encode()
        async with asyncio.timeout(PATIENCE):
            head = await self._head(request)
            page = await self.reader.readexactly(int(re.search(r"content-length: (\d+)", head, re.I)[1]))
        self.cookies.update(re.findall(r"set-cookie: *(\w+)=([^;]*)", head, re.I))
        if int(head[9:12]) != expect:
            raise ValueError(f"status {head[9:12]}")
        return page.decode()

    async def _head(self, request):
        """Like a browser, it connects again if the server has closed a connection that was kept."""
        if self.reader and not self.reader.at_eof():
            with suppress(ConnectionError, EOFError):
                self.writer.write(request)
                return (await self.reader.readuntil(b"\r\n\r\n")).decode()
        self.close()
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        self.writer.write(request)
        return (await self.reader.readuntil(b"\r\n\r\n")).decode()

    def close(self):
        if self.writer:
            self.writer.close()


class Pupil:
    """Sends what a browser with JavaScript does, apart from fetching static files."""

    RATE, P99 = 300, 150

    def __init__(self, link, number):
        self.connection, self.here = Connection(urlsplit(link).port), urlsplit(link).path
        self.number, self.theta, self.answered = number, random.gauss(0, 1), 0

    def _form(self, **fields):
        return urlencode({"csrfmiddlewaretoken": self.connection.cookies["csrftoken"], **fields})

    async def arrive(self):
        """From the link to the page with the Start button."""
        await self.connection.send(self.here)
        await self.connection.send(self.here, self._form(name=f"Simulated {self.number}"), expect=303)
        await self.connection.send(self.here)

    async def start(self):
        await self.connection.send(self.here + "start", self._form(), expect=303)
        self.page = await self.connection.send(self.here)

    async def answer(self):
        question = int(re.search(r"Question number (\d+)", self.page)[1])
        wanted = "right" if knows(self.theta, question) else "wrong"
        option = re.findall(r">(right|wrong) \w+<", self.page).index(wanted)
        form, script = self._form(step=self.answered, option=option), "X-Requested-With: fetch\r\n"
        self.page = await self.connection.send(self.here + "answer", form, script)
        self.answered += 1
        if self.answered == LENGTH:
            await self.connection.send(self.here, None, script)
        elif f'name="step" value="{self.answered}"' not in self.page:
            raise ValueError("not the next question")


class Program:
    """One examinee's calls to the API. The server shows and marks."""

    RATE, P99 = 400, 100

    def __init__(self, server, number):
        self.connection, self.headers = (
            Connection(urlsplit(server.link).port),
            f"Authorization: Bearer {server.token}\r\n",
        )
        self.number, self.theta = number, random.gauss(0, 1)

    async def _call(self, path, **body):
        self.turn = json.loads(
            await self.connection.send(f"/api/v1{path}", json.dumps(body), self.headers, "application/json")
        )

    async def arrive(self):
        pass

    async def start(self):
        await self._call("/tests/1/attempts", examinee=f"Simulated {self.number}")

    async def answer(self):
        step, right = self.turn["step"], knows(self.theta, int(self.turn["item"]["id"][1:]))
        await self._call(f"/attempts/{self.turn['id']}/answers", step=step, response="right a" if right else "wrong b")
        if self.turn["step"] != step + 1:
            raise ValueError("not the next question")


CLIENTS = {"pages": lambda server, number: Pupil(server.link, number), "api": Program}


def knows(theta, question):
    difficulty = 5 * question / QUESTIONS - 2.5
    return random.random() < 0.25 + 0.75 / (1 + math.exp(1.3 * (difficulty - theta)))


class Server:
    def __init__(self, folder):
        self.data, bank = folder / "data", folder / "bank.csv"
        rows = (f"q{n},Question number {n}?,right a,wrong b,wrong c,wrong d,A" for n in range(QUESTIONS))
        bank.write_text("\n".join(["item,text,A,B,C,D,answer", *rows]))
        command = [sys.executable, "-m", "tailorcat", "serve", bank, "--length", str(LENGTH), "--data", self.data]
        began = time.perf_counter()
        self.process = subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True)
        self.link = next(line.split()[1] for line in self.process.stdout if line.startswith("Join: "))
        self.ready = time.perf_counter() - began
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        self.pids = [self.process.pid, *(int(pid) for task in tasks for pid in task.read_text().split())]
        self.pids.sort(key=lambda pid: -len(list(Path(f"/proc/{pid}/task").iterdir())))  # The web process is first.

    @cached_property
    def token(self):
        return subprocess.check_output(
            [sys.executable, "-m", "tailorcat", "token", "--data", self.data], text=True
        ).strip()

    def cpu(self):
        """Seconds so far: of the web process, and of the others."""
        stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in self.pids]
        seconds = [(int(each[11]) + int(each[12])) / os.sysconf("SC_CLK_TCK") for each in stats]
        return seconds[0], sum(seconds[1:])

    def megabytes(self):
        """Each process's peak. Shared libraries are counted in every one."""
        statuses = (Path(f"/proc/{pid}/status").read_text() for pid in self.pids)
        return [round(int(re.search(r"VmHWM:\s*(\d+)", each)[1]) * 1024 / 1e6) for each in statuses]

    def value(self, query):
        with closing(sqlite3.connect(self.data / "tailorcat.sqlite3")) as database:
            return database.execute(query).fetchone()[0]

    def close(self):
        self.process.terminate()
        self.process.wait(PATIENCE)


def report(what, figure, met):
    print(f"{'met   ' if met else 'MISSED'} {what}: {figure}", flush=True)
    return met


async def burst(server, jobs):
    """Everyone at the same instant. Gives the seconds until the last is served, and the web CPU of each in ms."""
    began, cpu = time.perf_counter(), server.cpu()[0]
    await asyncio.gather(*jobs)
    return time.perf_counter() - began, 1000 * (server.cpu()[0] - cpu) / len(jobs)


async def starting(server, people):
    first, rest = people[:BURST], iter(people[BURST:])
    arriving, arrival_cpu = await burst(server, [person.arrive() for person in first])
    seconds, cpu = await burst(server, [person.start() for person in first])
    met = report(f"{len(first)} press Start at once (5 s)", f"{seconds:.1f} s, {cpu:.1f} ms of CPU each", seconds < 5)
    figure = f"{arriving + seconds:.1f} s, {arrival_cpu + cpu:.1f} ms of CPU each"
    met &= report("the same, from opening the link (5 s)", figure, arriving + seconds < 5)

    async def enrol():
        for person in rest:
            await person.arrive()
            await person.start()

    await asyncio.wait_for(asyncio.gather(enrol(), enrol(), enrol()), SECONDS_TO_ENROL)
    return met


async def answering(server, people, rate, seconds):
    waits, errors, turns, snapshots = [], Counter(), {}, {}

    async def answer(person, due, previous):
        if previous:
            await previous
        try:
            await person.answer()
            waits.append(time.perf_counter() - due)
        except (OSError, EOFError, ValueError, TypeError) as error:
            errors[f"{type(error).__name__}: {error}"] += 1

    async def watch():
        while True:
            snapshots.setdefault(server.value("SELECT edition FROM tailorcat_test"), time.perf_counter())
            await asyncio.sleep(0.1)

    watcher, cpu, own = asyncio.create_task(watch()), server.cpu(), time.process_time()
    due = began = time.perf_counter()
    for number in range(min(int(rate * seconds), LENGTH * len(people))):
        due += random.expovariate(rate)
        await asyncio.sleep(due - time.perf_counter())
        person = people[number % len(people)]
        turns[person] = asyncio.create_task(answer(person, due, turns.get(person)))
    times = [*snapshots.values(), time.perf_counter()]
    await asyncio.wait_for(asyncio.gather(*turns.values()), 4 * PATIENCE)
    watcher.cancel()
    took, done = time.perf_counter() - began, len(waits)
    web, others = (1000 * (after - before) / done for before, after in zip(cpu, server.cpu(), strict=True))
    p50, p99, worst = (1000 * sorted(waits)[int(share * (done - 1))] for share in (0.5, 0.99, 1))
    lost = done - server.value("SELECT count(*) FROM tailorcat_answer")
    print(f"       CPU for each answer: web {web:.2f} ms, refitting {others:.2f} ms, ", end="")
    print(f"this client {1000 * (time.process_time() - own) / done:.2f} ms")
    gap = max(after - before for before, after in pairwise(times))
    figure = f"{done / took:.0f} a second for {took:.0f} s; median {p50:.0f} ms, p99 {p99:.0f} ms, worst {worst:.0f} ms"
    met = report(f"{rate} answers a second (p99 {people[0].P99} ms)", figure, p99 < people[0].P99)
    met &= report("errors, and answers lost (none)", f"{dict(errors) or 0} and {lost}", not errors and not lost)
    return met & report("longest time between snapshots (2 s)", f"{gap:.1f} s", gap < 2)


async def load(server, options):
    people = [CLIENTS[options.client](server, number) for number in range(options.people)]
    try:
        met = await starting(server, people)
        met &= await answering(server, people, options.rate or people[0].RATE, options.seconds)
    except TimeoutError:
        met = report("the run", "given up, because the server fell too far behind", False)
    finally:
        for person in people:
            person.connection.close()
    memory = server.megabytes()
    return met & report("memory (400 MB)", f"{' + '.join(map(str, memory))} = {sum(memory)} MB", sum(memory) < 400)


def store_attempts(data, count, length):
    """Finished attempts at the open test itself, written straight into the database."""
    with closing(sqlite3.connect(data / "tailorcat.sqlite3")) as database, database:
        revisions = dict(database.execute("SELECT place, revision_id FROM tailorcat_entry"))

        def copy(table, rows):
            """Each is the table's first row, but for the columns that it names."""
            found = database.execute(f"SELECT * FROM {table} LIMIT 1")
            usual = dict(zip((column[0] for column in found.description), found.fetchone(), strict=True)) | {"id": None}
            names = ", ".join(f'"{name}"' for name in usual)
            sql = f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(usual))})"
            database.executemany(sql, (tuple((usual | row).values()) for row in rows))

        ids = range(2, count + 1)
        asked = [random.sample(range(QUESTIONS), length) for _ in ids]

        def steps():
            for n, places in zip(ids, asked, strict=True):
                theta = random.gauss(0, 1)
                yield from (({"attempt_id": n, "number": k, "place": place}, theta) for k, place in enumerate(places))

        def answer(step, theta):
            right = int(knows(theta, step["place"]))
            return step | {"mark": right, "counted": right, "option": 1 - right, "response": f"[{1 - right}]"}

        copy("tailorcat_examinee", ({"id": n, "name": f"Stored {n}", "code_digest": str(n)} for n in ids))
        copy("tailorcat_api_handle", ({"examinee_id": n, "name": f"Stored {n}"} for n in ids))
        copy("tailorcat_attempt", ({"id": n, "examinee_id": n} for n in ids))
        copy("tailorcat_step", (step | {"revision_id": revisions[step["place"]]} for step, _ in steps()))
        copy("tailorcat_answer", (answer(*each) for each in steps()))


async def costs(server, numbers, rate):
    """In ms of CPU: the web's for a start, and the web's and the worker's for an answer. One request at a time."""
    people = [Program(server, number) for number in numbers]
    marks = [server.cpu()]
    for person in people:
        await person.start()
    marks.append(server.cpu())
    began, turns = time.perf_counter(), people[:100] * LENGTH
    for number, person in enumerate(turns):
        await asyncio.sleep(began + number / rate - time.perf_counter())
        await person.answer()
    marks.append(server.cpu())
    for person in people:
        person.connection.close()
    web, worker = (1000 * (after - before) / len(turns) for before, after in zip(*marks[1:], strict=True))
    return 1000 * (marks[1][0] - marks[0][0]) / len(people), web, worker


def with_stored(most, length, rate):
    found = []
    for count in 100, most:
        with tempfile.TemporaryDirectory() as folder:
            with closing(Server(Path(folder))) as server:
                asyncio.run(costs(server, [0], math.inf))
            store_attempts(server.data, count, length)
            with closing(Server(Path(folder))) as server:
                began, edition = time.perf_counter(), server.value("SELECT edition FROM tailorcat_test")
                while server.value("SELECT edition FROM tailorcat_test") == edition:
                    time.sleep(0.5)
                caught_up = time.perf_counter() - began
                asyncio.run(costs(server, range(1, 6), math.inf))  # Caches are filled.
                found.append(asyncio.run(costs(server, range(6, 506), rate)))
                print(
                    f"       {count:,} stored, first snapshot in {caught_up:.0f} s, {server.megabytes()} MB", flush=True
                )
    names = "web CPU for a start", "web CPU for an answer", "worker's CPU for an answer"
    pairs = zip(names, *found, strict=True)
    met = [report(f"{name} (within 20%)", f"{a:.2f}, then {b:.2f} ms", b < 1.2 * a) for name, a, b in pairs]
    return all(met)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in ("people", 6000), ("rate", 0), ("seconds", 40), ("stored", 0), ("answers-each", LENGTH):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--client", choices=CLIENTS, default="pages")
    options, met = parser.parse_args(), True
    random.seed(0)
    resource.setrlimit(resource.RLIMIT_NOFILE, (options.people + 100, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    print(f"{os.cpu_count()} cores, with a load of {os.getloadavg()[0]:.1f} before starting")
    if options.stored:
        sys.exit(not with_stored(options.stored, options.answers_each, options.rate or 200))
    with tempfile.TemporaryDirectory() as folder:
        for run in "first", "second":
            with closing(Server(Path(folder))) as server:
                figure = f"{server.ready:.1f} s, {sum(server.cpu()):.1f} s of CPU"
                met &= report(f"ready, {run} run (3 s)", figure, server.ready < 3)
                if run == "second":
                    met &= asyncio.run(load(server, options))
    sys.exit(not met)


if __name__ == "__main__":
    main()
