"""The bank pages at 50 and at 20,000 questions, through Django's own client: python benchmarks/bank_pages.py"""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test import Client


def measure(client, count):
    def timed(name, url, data=None):
        wall, cpu = time.perf_counter(), time.process_time()
        response = client.get(url) if data is None else client.post(url, data)
        assert response.status_code == (200 if data is None else 302), name
        print(f"{count:>6} {name:<10} {time.perf_counter() - wall:7.3f} s, CPU {time.process_time() - cpu:7.3f} s")
        return response

    rows = "".join(f"What is {n} and one more?,{n + 1},{n + 2},{n + 3},{n + 4},A,Topic {n % 9}\n" for n in range(count))
    file = SimpleUploadedFile("sums.csv", f"question,A,B,C,D,answer,topic\n{rows}".encode())
    preview = timed("upload", "/banks/new/", {"file": file}).url
    bank = preview.removesuffix("preview/")
    timed("preview", preview)
    timed("accept", preview, {"act": "accept", "name": "Sums", "reading": 0})
    timed("bank", bank)
    timed("last page", f"{bank}?page=800")
    timed("search", f"{bank}?q=what+19")
    timed("home", "/")
    timed("question", f"{bank}questions/40/")
    timed("retire", f"{bank}questions/40/retire/", {})
    timed("add", f"{bank}questions/new/?kind=numeric", {"text": "Two and two?", "key": "4", "markup": "plain"})
    timed("download", f"{bank}download/csv/")
    timed("delete", f"{bank}delete/", {})


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        Path(folder, "secret.key").write_text("for the benchmark only")
        os.environ.update(TAILORCAT_DATA=folder, DJANGO_SETTINGS_MODULE="tailorcat.server.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        from tailorcat.server.services.accounts import first_author

        author = Client(headers={"host": "localhost"})
        author.force_login(first_author())
        for size in 50, 20_000:
            measure(author, size)
        connection.close()
