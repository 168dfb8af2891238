"""Every author's page, and the API's lists and results: python benchmarks/pages.py [SIZE ...]

Requests go through all of Django in this process, without a socket. Each person has 20 answers. The times are seconds
on the clock, and then of CPU. The first size also pays for what is imported on first use.
"""

import os
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test import Client

SIZES = {"usual": (30, 100, 100), "tenfold": (300, 1_000, 1_000), "large": (10_000, 500, 20_000)}
"""People in a test, questions in that test, and questions in an uploaded bank."""


class Timer:
    def __init__(self):
        import classroom

        from tailorcat.server.api import tokens

        token = tokens.issue(classroom.author(), "for the benchmark")
        self.client = Client(headers={"host": "localhost", "Authorization": f"Bearer {token}"})
        self.client.force_login(classroom.author())
        self.times = defaultdict(list)

    def __call__(self, name, address, data=None, statuses=None):
        wall, cpu = time.perf_counter(), time.process_time()
        response = self.client.get(address) if data is None else self.client.post(address, data)
        self.times[name].append(f"{time.perf_counter() - wall:9.2f}{time.process_time() - cpu:7.2f}")
        assert response.status_code in (statuses or [200 if data is None else 302]), name
        return response


def bank_pages(timed, count):
    rows = "".join(f"What is {n} and one more?,{n + 1},{n + 2},{n + 3},{n + 4},A,Topic {n % 9}\n" for n in range(count))
    file = SimpleUploadedFile("sums.csv", f"question,A,B,C,D,answer,topic\n{rows}".encode())
    preview = timed("bank: upload", "/banks/new/", {"file": file}).url
    bank = preview.removesuffix("preview/")
    timed("bank: preview", preview)
    timed("bank: accept", preview, {"act": "accept", "name": "Sums", "reading": 0})
    for path in "", "?page=800", "?q=what+19", "remarks/", "name/", "questions/40/", "download/", "download/csv/":
        timed(f"bank/{path}", bank + path)
    timed("bank/publish/", f"{bank}publish/")
    timed("API: banks", "/api/v1/banks")
    timed("bank: retire", f"{bank}questions/40/retire/", {})
    timed("bank: add", f"{bank}questions/new/?kind=numeric", {"text": "Two and two?", "key": "4", "markup": "plain"})
    timed("bank: delete", f"{bank}delete/", {})


def giving_pages(timed, size, questions):
    import classroom

    test = classroom.published(classroom.bank(questions), {"length": 20}, levels=[["Fail", 0], ["Pass", 50]])
    sat = classroom.crowd(test, size)
    root, person = f"/tests/{test.pk}/", f"people/{sat[0].examinee_id}/"
    question = f"questions/{sat[0].answers.first().place}/"

    def pages(*paths, statuses=None):
        for path in paths:
            name = path.replace(person, "people/N/").replace(question, "questions/N/")
            timed(f"test/{name}", root + path, statuses=statuses)

    timed("home", "/")
    pages("", "live/", "people/", "people/slips/", "times/", "close/")
    timed("test: provisional results", f"{root}results/")
    timed("test: close", f"{root}close/", {})
    pages("results/", "results/?sort=-percent", "results/?chart=distribution", person, f"{person}?chart=path")
    pages(f"{person}sheet/", f"{person}link/", "sheets/", "questions/", "questions/?analyse", question, "history/")
    pages("results.csv", "results.xlsx", "answers.csv", "results.html", "again/", "retest/")
    pages("length/", statuses=(200, 302))  # A test that was long enough has no such page.
    timed("bank, after an exam", f"/banks/{test.bank_id}/")
    timed("API: tests", "/api/v1/tests")
    timed("API: results", f"/api/v1{root}results")
    timed("API: a page of results", f"/api/v1{root}results?limit=50")
    timed("test: correct a key", root + question, {"key": 1})
    timed("test: withdraw", f"{root}{question}withdraw/", {})
    timed("test: set a level", f"{root}{person}level/", {"level": "Pass", "reason": "An appeal"})
    timed("test: sheets, rescored", f"{root}sheets/")
    timed("test: void", f"{root}{person}void/", {"reason": "Copied"})
    timed("test: delete a person", f"{root}{person}delete/", {})
    ticket = f"{test.pk:032}"
    timed("test: retest", f"{root}retest/", {"title": "Again", "length": 20, "zone": "UTC", "ticket": ticket})
    later = test.bank.tests.latest("pk")
    later.examinees.all().delete()  # The crowd enrols the same names again.
    classroom.crowd(later, size, seed=2)
    timed("test: close the retest", f"/tests/{later.pk}/close/", {})
    timed("test/growth/", f"/tests/{later.pk}/growth/")


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    chosen = sys.argv[1:] or list(SIZES)
    with TemporaryDirectory() as folder:
        Path(folder, "secret.key").write_text("for the benchmark only")
        os.environ.update(TAILORCAT_DATA=folder, DJANGO_SETTINGS_MODULE="tailorcat.server.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        timer = Timer()
        for people, in_test, in_bank in map(SIZES.get, chosen):
            bank_pages(timer, in_bank)
            giving_pages(timer, people, in_test)
        connection.close()
    print(" " * 36, *(f"{size:>16}" for size in chosen))
    for name, times in timer.times.items():
        print(f"{name:36}", *times)
