"""Compares the database with the clients' records, in a process of its own, and then shows that each check can fail.

python -m faults.checks DATA RECORDS.json
"""

import json
import sys
from collections import defaultdict
from pathlib import Path


def stored_attempts(test):
    """By name: for each attempt, how it ended, and each answer's step, item, chosen option's text and time."""
    items = {entry.place: entry.revision.item for entry in test.entries.select_related("revision")}
    answers, found = defaultdict(list), defaultdict(list)
    for row in test.answers.order_by("number"):
        item = items[row.place]
        (option,) = (item.question.options[place].text.source for place in row.response)
        answers[row.attempt_id].append(((row.number, item.id, option), row.answered_at.timestamp()))
    for attempt in test.attempts.select_related("examinee"):
        found[attempt.examinee.name].append({"stop": attempt.stop, "answers": dict(answers[attempt.pk])})
    return found


def faults_of(test, records):
    from tailorcat.server.services.audit import audit

    stored, audited = stored_attempts(test), audit(test)
    found = {check: [] for check in DAMAGE} | {"log": audited.log_faults, "results": audited.result_faults}
    found["doubled"] += sorted(stored.keys() - {person["name"] for person in records["people"]})
    for person in records["people"]:
        name, attempts = person["name"], stored[person["name"]]
        given = {tuple(answer) for *answer, _sent_at in person["acknowledged"]}
        kept = [answer for attempt in attempts for answer in attempt["answers"]]
        shown = set(map(tuple, person["shown"])) | {(step, item) for step, item, _option in kept}
        wrong = {
            "lost": given - set(kept),
            "doubled": len(attempts) > 1 or len(kept) > len(given),
            "repeated": not len(shown) == len({item for _, item in shown}) == len({step for step, _ in shown}),
            "unfinished": len(given) != records["length"] or [each["stop"] for each in attempts] != ["length"],
        }
        for check in filter(wrong.get, wrong):
            found[check].append(name)
    if audited.results != len(records["people"]):
        found["results"].append(f"there are {audited.results} results")
    return found, audited.gap


def _lose(test, answer):
    answer.delete()


def _double(test, answer):
    """As if a retry had been taken for the next step's answer."""
    answer.pk, answer.number = None, answer.number + 1
    answer.save()


def _repeat(test, answer):
    answer.place = answer.attempt.answers.get(number=0).place
    answer.save()


def _cut_short(test, answer):
    test.attempts.filter(pk=answer.attempt_id).update(stop="closed")


def _mismark(test, answer):
    answer.counted = 1 - answer.counted
    answer.save()


def _nudge(test, answer):
    from tailorcat.server.services.standings import Standings

    release = test.releases.get(final=True)
    standings = Standings.of(release)
    standings.persons["percent"][0] += 2e-6
    release.data = standings.to_bytes()
    release.save()


DAMAGE = {
    "lost": _lose,
    "doubled": _double,
    "repeated": _repeat,
    "unfinished": _cut_short,
    "log": _mismark,
    "results": _nudge,
}


def notices(check, test, records, before):
    """The damage is done to a transaction's own copy of the data, which is then thrown away."""
    from django.db import transaction

    with transaction.atomic():
        DAMAGE[check](test, test.answers.latest("number", "pk"))
        noticed = bool(set(faults_of(test, records)[0][check]) - set(before[check]))
        transaction.set_rollback(True)
    return noticed


def report(records):
    from tailorcat.server.models import Test

    test = Test.objects.get()
    faults, gap = faults_of(test, records)
    times = {name: attempts[0]["answers"] for name, attempts in stored_attempts(test).items()}
    in_doubt = sum(
        times.get(person["name"], {}).get(tuple(answer), sent_at) < sent_at
        for person in records["people"]
        for *answer, sent_at in person["acknowledged"]
    )
    return {
        "answers stored": test.answers.count(),
        "answers stored by a try whose reply never came": in_doubt,
        "refits": test.edition,
        "largest difference in a result": gap,
        "faults": {check: found for check, found in faults.items() if found},
        "checks that noticed damage": [check for check in DAMAGE if notices(check, test, records, faults)],
    }


if __name__ == "__main__":
    from tailorcat.server.running.folder import Folder
    from tailorcat.server.running.processes import opened

    with opened(Folder(sys.argv[1])):
        print(json.dumps(report(json.loads(Path(sys.argv[2]).read_text()))))
