"""Examinees who retry until they are acknowledged, and keep their own record of what they saw and sent."""

import json
import random
import threading
import time
from collections import Counter
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any, NamedTuple

from running import PATIENCE, Visitor

SENT_TWICE = 0.05


class TryAgain(Exception):
    """The server answered with a status of 500 or more."""


class Turn(NamedTuple):
    step: int
    item: str
    options: list[str]
    form: Any
    """Where the answer goes."""


def call(port, token, path, body=None):
    with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        method, sent = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(method, path, sent, headers)
        reply = connection.getresponse()
        text = reply.read().decode()
    _expect_success(reply.status, text)
    return text


def _expect_success(status, text):
    if status >= 500:
        raise TryAgain(f"status {status}")
    assert status == 200, f"status {status}: {text[:200]}"


class Hall:
    """What the clients share. Each start and each answer needs a permit, so that faults can be timed to meet them."""

    def __init__(self, ports, link, token, test, items):
        self.ports, self.link, self.token, self.test, self.items = ports, link, token, test, items
        self.permits, self.over, self.done = threading.Semaphore(0), threading.Event(), []


class Examinee(threading.Thread):
    """Subclasses have `begin` and `answer`, which give the next Turn, or None at the end."""

    def __init__(self, hall, number):
        super().__init__(name=f"Examinee {number}", daemon=True)
        self.hall, self.random = hall, random.Random(number)
        self.ability = self.random.gauss(0, 1)
        self.shown, self.acknowledged, self.retries, self.failure = [], [], Counter(), None

    def run(self):
        try:
            self.hall.permits.acquire()
            turn = self._retried(self.begin)
            self.hall.done.append(self)
            while turn:
                self.hall.permits.acquire()
                turn = self._take(turn)
                self.hall.done.append(self)
        except Exception as error:
            self.failure = f"{self.name}: {error!r}"

    def _take(self, turn):
        difficulty = 4 * int(turn.item[1:]) / self.hall.items - 2
        knows = self.random.gauss(self.ability, 1) > difficulty
        option = turn.item[1:] + ("a" if knows else self.random.choice("abcd"))
        after = self._retried(self.answer, turn, turn.options.index(option))
        assert after is None or after.step == turn.step + 1, f"step {after.step} came after step {turn.step}"
        self.acknowledged.append((turn.step, turn.item, option, self._sent_at))
        if after and self.random.random() < SENT_TWICE:
            self._retried(self.answer, turn, turn.options.index(option))
        return after

    def _retried(self, request, *arguments):
        while not self.hall.over.is_set():
            self.port, self._sent_at = self.random.choice(self.hall.ports), time.time()
            try:
                turn = request(*arguments)
            except (OSError, HTTPException, TryAgain) as error:
                unheard = "refused" if isinstance(error, ConnectionRefusedError) else "cut off"
                self.retries[str(error) if isinstance(error, TryAgain) else unheard] += 1
                time.sleep(self.random.uniform(0.1, 1))
            else:
                self.shown += [turn[:2]] if turn else []
                return turn
        raise TimeoutError("the run ended first")

    def record(self):
        return {"name": self.name, "shown": self.shown, "acknowledged": self.acknowledged}


class ByApi(Examinee):
    def begin(self):
        return self._post(f"tests/{self.hall.test}/attempts", examinee=self.name)

    def answer(self, turn, place):
        return self._post(turn.form, step=turn.step, response={"place": place})

    def _post(self, path, **body):
        reply = json.loads(call(self.port, self.hall.token, f"/api/v1/{path}", body))
        if (item := reply["item"]) is None:
            return None
        options = [option["text"] for option in item["options"]]
        return Turn(reply["step"], item["id"], options, f"attempts/{reply['id']}/answers")


class ByPages(Examinee):
    """After a failure it sends the same form again, as reloading does."""

    def __init__(self, hall, number):
        super().__init__(hall, number)
        self.browser, self._door, self._briefing = Visitor(0, hall.link), None, None

    def begin(self):
        self._door = self._door or self._ask(self.browser.path).form("name")
        self._briefing = self._briefing or self._send(self._door, name=self.name).form("start")
        return self._turn(self._send(self._briefing))

    def answer(self, turn, place):
        return self._turn(self._send(turn.form, option=place))

    def _send(self, form, **fields):
        return self._ask(form[0], form[1] | fields)

    def _ask(self, path, fields=None):
        self.browser.port = self.port
        self.browser.request(path, fields)
        _expect_success(self.browser.status, self.browser.text)
        return self.browser

    def _turn(self, page):
        if "You have finished" in page.text:
            return None
        assert page.options, page.text
        return Turn(page.step, f"q{page.options[0][:-1]}", page.options, page.form("answer"))
