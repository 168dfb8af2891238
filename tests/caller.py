"""A program with a token, at Django's test client."""

import json

import classroom
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from tailorcat.server.api import tokens

BARE = "item\n" + "\n".join(f"i{n}" for n in range(12))


class Caller:
    def __init__(self, name="author"):
        self.token = tokens.issue(classroom.author(name), "for the tests")
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {self.token}"})

    def get(self, path, status=200, **query):
        return told(self.client.get(f"/api/v1{path}", query), status)

    def post(self, path, status=200, **body):
        return told(self.client.post(f"/api/v1{path}", json.dumps(body), "application/json"), status)

    def upload(self, content=BARE, status=200, to="/tests", file="bank.csv", **fields):
        if content is not None:
            fields["bank"] = SimpleUploadedFile(file, content.encode() if isinstance(content, str) else content)
        return told(self.client.post(f"/api/v1{to}", fields), status)

    def start(self, test, name, status=200, **more):
        return self.post(f"/tests/{test}/attempts", status, examinee=name, **more)

    def answer(self, turn, status=200, **body):
        return self.post(f"/attempts/{turn['id']}/answers", status, **{"step": turn["step"]} | body)

    def sit(self, test, name, knows=lambda item: True, answers=None):
        """With the caller's own marks. `knows` is given an item's id."""
        turn = self.start(test, name)
        while turn["item"] and turn["step"] != answers:
            turn = self.answer(turn, correct=knows(turn["item"]["id"]))
        return turn

    def persons(self, test):
        return {person["id"]: person for person in self.get(f"/tests/{test}/results")["persons"]}


def told(response, status):
    """The reply, or for a failure what is inside the one shape that failures have."""
    assert response.status_code == status, response.content
    if status == 200:
        return response.json()
    assert list(response.json()) == ["error"] and list(response.json()["error"]) == ["code", "message"]
    return response.json()["error"]
