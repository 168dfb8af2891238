"""One run: the examinees, the faults, closing, and the checks."""

import json
import random
import time
from collections import Counter
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from running import command, python, until

from faults.checks import DAMAGE
from faults.clients import ByApi, ByPages, Hall, call
from faults.site import METRICS_TOKEN, site_on

BY_PAGES = 5
"""One examinee in so many."""


@dataclass(frozen=True)
class Size:
    people: int = 500
    length: int = 20
    items: int = 200
    kills: int = 50
    restarts: int = 5
    seconds: int = 900
    """The run fails if the sitting takes longer."""


def run(database, folder, size):
    """`database` is "sqlite" or "postgres". Returns the figures; `failures_in` judges them."""
    started = time.monotonic()
    with site_on(database, folder, size.items, size.length) as site:
        where = {"env": site.servers[0].env, "cwd": folder}
        token = _output(command("token", "--data", site.folder, **where)).strip()
        (test,) = json.loads(call(site.ports[0], token, "/api/v1/tests"))["data"]
        hall = Hall(site.ports, site.link, token, test["id"], size.items)
        people = [(ByApi if number % BY_PAGES else ByPages)(hall, number) for number in range(size.people)]
        _sit(site, hall, people, size)
        until(lambda: "lag_seconds 0.0\n" in call(site.ports[0], METRICS_TOKEN, "/metrics"), "refitting to catch up")
        call(site.ports[-1], token, f"/api/v1/tests/{test['id']}/close", {})
        for server in site.servers:
            site.end(server)
        records = folder / "records.json"
        records.write_text(json.dumps({"length": size.length, "people": [each.record() for each in people]}))
        where["cwd"] = Path(__file__).parents[1]
        checked = json.loads(_output(python("-m", "faults.checks", site.folder, records, **where)))
    return {
        "seconds": round(time.monotonic() - started),
        "examinees": Counter(type(each).__name__ for each in people),
        "events": site.events,
        "retries": sum((each.retries for each in people), Counter()),
        "servers' errors": site.errors,
        "clients that gave up": [each.failure for each in people if each.failure],
        "answers acknowledged": sum(len(each.acknowledged) for each in people),
        **checked,
    }


def failures_in(report):
    failures = [f"{check}: {', '.join(found[:5])}" for check, found in report["faults"].items()]
    failures += [f"{check} missed its damage" for check in DAMAGE if check not in report["checks that noticed damage"]]
    if not report["retries"]:
        failures.append("no fault met a request")
    return failures + report["clients that gave up"][:5]


def _output(finished):
    status, out, err = finished
    assert status == 0, err
    return out


def _sit(site, hall, people, size):
    """The work is let in by equal bursts, and each fault strikes partway through one."""
    chance, give_up = random.Random(1), time.monotonic() + size.seconds
    faults = list(islice(cycle(("server", "web", "refitter")), size.kills))
    for number in range(size.restarts, 0, -1):
        faults.insert(number * size.kills // (size.restarts + 1), "database")
    burst = size.people * (size.length + 1) // len(faults)

    def reached(count):
        while len(hall.done) < count and not any(each.failure for each in people):
            assert time.monotonic() < give_up, f"the sitting took over {size.seconds} s"
            time.sleep(0.003)

    try:
        for each in people:
            each.start()
        for number, fault in enumerate(faults):
            strike = site.aim(fault, site.servers[number % len(site.servers)])
            hall.permits.release(burst)
            reached((number + chance.uniform(0.1, 0.6)) * burst)
            strike()
            site.recover()
            reached((number + 1) * burst)
        hall.permits.release(size.people * (size.length + 1))
        for each in people:
            each.join(max(give_up - time.monotonic(), 0))
    finally:
        hall.over.set()
        hall.permits.release(size.people)
