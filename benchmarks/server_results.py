"""How long an author waits for a large class's pages: python benchmarks/server_results.py [PEOPLE]

Each person has 20 answers from a bank of 500. Requests go through all of Django in this process, without a socket.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import django


def measure(size):
    import classroom
    from django.core.management import call_command
    from django.test import Client

    call_command("migrate", verbosity=0)
    test = classroom.published(classroom.bank(500), {"length": 20}, levels=[["Fail", 0], ["Pass", 50]])
    person = classroom.crowd(test, size)[0].examinee_id
    client = Client(SERVER_NAME="localhost")
    client.force_login(classroom.author())
    client.get("/")

    def timed(path, data=None):
        address, wall, cpu = f"/tests/{test.pk}/{path}", time.perf_counter(), time.process_time()
        response = client.get(address) if data is None else client.post(address, data)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        assert response.status_code == (200 if data is None else 302), path
        print(f"{'GET' if data is None else 'POST':5}/{path:24}{wall:6.2f} s{cpu:6.2f} s of CPU", flush=True)

    for path in "", "live/", "people/", "people/slips/":
        timed(path)
    timed("close/", {})
    for path in "results/", "results/?sort=-percent", f"people/{person}/", "questions/", "questions/7/":
        timed(path)
    for path in "results.csv", "results.xlsx", "answers.csv":
        timed(path)
    timed("questions/7/", {"key": 1})
    timed(f"people/{person}/delete/", {})
    django.db.connection.close()


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    with tempfile.TemporaryDirectory() as data:
        Path(data, "secret.key").write_text("for this benchmark only")
        os.environ |= {"TAILORCAT_DATA": data, "DJANGO_SETTINGS_MODULE": "tailorcat.server.settings"}
        django.setup()
        measure(int(sys.argv[1]) if sys.argv[1:] else 10_000)
