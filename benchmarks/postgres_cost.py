"""What an answer costs PostgreSQL, and what a cohort costs the refitter. Linux only: it reads /proc.

    python benchmarks/postgres_cost.py [--people 60] [--cohort 10000]

A real server on a private cluster with default settings. The database's figures are for whole sittings of 20 answers,
joining and starting included, and with the refitter at work. docs/deployment.md builds its estimate on them.
"""

import argparse
import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from postgres import Cluster, rows
from server_load import LENGTH, Pupil, Server

from tailorcat.server.running.database import LOCKS, WRITERS

SIZE = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables WHERE relname !~ 'snapshot|release'"
CAUGHT_UP = "SELECT 1 FROM tailorcat_release WHERE last_answer = (SELECT max(id) FROM tailorcat_answer)"


def cpu_of(postmaster):
    """Seconds so far, of all the cluster's processes, living or ended."""
    pids = [postmaster, *Path(f"/proc/{postmaster}/task/{postmaster}/children").read_text().split()]
    stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    return sum(int(ticks) for each in stats for ticks in each[11:15]) / os.sysconf("SC_CLK_TCK")


async def sit(link, people, at_once):
    room = asyncio.Semaphore(at_once)

    async def one(number):
        async with room:
            pupil = Pupil(link, number)
            await pupil.arrive()
            await pupil.start()
            for _ in range(LENGTH):
                await pupil.answer()
            pupil.connection.close()

    await asyncio.gather(*map(one, range(people)))


def per_answer(cluster, url, server, people, at_once):
    def reading():
        ((log, size),) = rows(url, f"SELECT pg_current_wal_lsn() - '0/0', ({SIZE})")
        return 1000 * cpu_of(cluster.pid), float(log), float(size), 1000 * server.cpu()[0]

    before = reading()
    asyncio.run(sit(server.link, people, at_once))
    cpu, log, size, web = ((now - then) / (people * LENGTH) for then, now in zip(before, reading(), strict=True))
    print(
        f"{at_once} at once, per answer: database CPU {cpu:.2f} ms, WAL {log:,.0f} bytes, "
        f"tables and indexes {size:,.0f} bytes, web CPU {web:.2f} ms"
    )


def refitting(url, server, cohort):
    """The people so far are copied until there are `cohort` of them, and the refitter meets them all at once."""
    ((people,),) = rows(url, "SELECT count(*) FROM tailorcat_attempt")
    copies, statements = cohort // people - 1, []
    shifted = {"examinee": ("id",), "attempt": ("id", "examinee_id"), "answer": ("id", "attempt_id")}
    for table, ids in shifted.items():
        changes = [f"'{column}', {column} + n * 100000" for column in ids] + ["'code_digest', gen_random_uuid()"]
        row = f"jsonb_populate_record(own, jsonb_build_object({', '.join(changes)}))"
        sources = f"tailorcat_{table} own, generate_series(1, {copies}) n, {row} copied"
        statements.append(f"INSERT INTO tailorcat_{table} SELECT copied.* FROM {sources}")
    statements.append("SELECT setval('tailorcat_answer_id_seq', max(id)) FROM tailorcat_answer")
    while not rows(url, CAUGHT_UP):
        time.sleep(0.5)
    # Under the writers' lock, as every writer must be.
    rows(url, ";".join([f"SELECT pg_advisory_xact_lock({LOCKS}, {WRITERS})", *statements, "ANALYZE"]))
    before = server.cpu()[1]
    while not rows(url, CAUGHT_UP):
        time.sleep(0.5)
    ((snapshot,),) = rows(url, "SELECT length(data) FROM tailorcat_snapshot")
    print(
        f"{people * (copies + 1):,} people: {server.cpu()[1] - before:.1f} s of CPU to read, refit and score them; "
        f"snapshot {snapshot:,} bytes"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--people", type=int, default=60)
    parser.add_argument("--cohort", type=int, default=10_000)
    given = parser.parse_args()
    with Cluster() as cluster, tempfile.TemporaryDirectory() as folder:
        url = os.environ["DATABASE_URL"] = cluster.database()
        server = Server(Path(folder))
        try:
            asyncio.run(sit(server.link, 5, 5))
            rows(url, "ANALYZE")
            for at_once in 1, 32:
                per_answer(cluster, url, server, given.people, at_once)
            refitting(url, server, given.cohort)
        finally:
            server.close()


if __name__ == "__main__":
    main()
