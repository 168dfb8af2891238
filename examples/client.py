"""Rank language models on a large benchmark, asking each only a few of its items. Standard library only.

    tailorcat serve
    TAILORCAT_TOKEN=$(tailorcat token) python examples/client.py http://127.0.0.1:8000

The server gets the items' ids and the marks, and never a prompt or a reply. The models here are simulated: put your
own harness in `gets_right`.
"""

import json
import math
import os
import random
import secrets
import sys
import time
from urllib.error import HTTPError
from urllib.request import Request, urlopen

ITEMS, LENGTH = [f"item-{number}" for number in range(200)], 40
MODELS = {"simulated-small": -2.0, "simulated-medium": 0.0, "simulated-large": 2.0}


def gets_right(model, item):
    """Ask the model the item, and mark its reply."""
    difficulty = random.Random(item).gauss(0, 1)
    return random.Random(model + item).random() < 1 / (1 + math.exp(difficulty - MODELS[model]))


def call(path, body=None, kind="application/json", tries=5):
    """Starting, answering and closing are safe to repeat, so a lost reply is simply asked for again."""
    headers = {"Authorization": f"Bearer {os.environ['TAILORCAT_TOKEN']}", "Content-Type": kind}
    data = json.dumps(body) if isinstance(body, dict) else body
    request = Request(f"{sys.argv[1]}/api/v1{path}", data and data.encode(), headers)
    for wait in range(tries):
        time.sleep(wait)
        try:
            with urlopen(request, timeout=60) as reply:
                return json.load(reply)
        except OSError as error:
            if isinstance(error, HTTPError) and error.code < 500:
                sys.exit(json.load(error)["error"]["message"])
            failure = error
    sys.exit(f"The server did not answer: {failure}")


def publish(ids, **settings):
    edge = secrets.token_hex(16)
    parts = {'name="bank"; filename="benchmark.csv"': "\n".join(["item", *ids])}
    parts |= {f'name="{name}"': value for name, value in settings.items()}
    form = [f"--{edge}\r\nContent-Disposition: form-data; {head}\r\n\r\n{value}\r\n" for head, value in parts.items()]
    return call("/tests", "".join(form) + f"--{edge}--\r\n", f"multipart/form-data; boundary={edge}", tries=1)["id"]


def main():
    test = publish(ITEMS, length=LENGTH)
    for model in MODELS:
        turn = call(f"/tests/{test}/attempts", {"examinee": model})
        while turn["item"]:
            mark = {"step": turn["step"], "correct": gets_right(model, turn["item"]["id"])}
            turn = call(f"/attempts/{turn['id']}/answers", mark)
    call(f"/tests/{test}/close", {})
    print(f"Percent right of all {len(ITEMS)} items, estimated from {LENGTH}, with a 90% interval:")
    for person in sorted(call(f"/tests/{test}/results")["persons"], key=lambda person: -person["percent"]):
        print("{id:20} {percent:3.0f} ({percent_low:.0f} to {percent_high:.0f})".format(**person))


if __name__ == "__main__":
    main()
