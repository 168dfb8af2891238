"""An author at Django's test client, for tests of the pages that make, watch and grade a test."""

import csv
import io

import classroom
from django.test import Client
from django.urls import reverse
from lxml import html


def signed_in(tab, server, client):
    """The author's page in a real browser."""
    client.force_login(classroom.author())
    page = tab(base_url=server.url, timezone_id="Asia/Tokyo")
    page.context.add_cookies([{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": server.url}])
    return page


class Teacher:
    """A browser without JavaScript: it sends what the page's forms hold, and CSRF is checked."""

    def __init__(self, name="author"):
        self.client = Client(enforce_csrf_checks=True)
        self.client.force_login(classroom.author(name))

    def visit(self, name, *args, **query):
        return self._show(self.client.get(reverse(name, args=args), query, follow=True))

    def press(self, words, **typed):
        (button,) = self.page.xpath("//main//form//button[normalize-space()=$words]", words=words)
        form, fields = next(button.iterancestors("form")), {}
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value)
        if button.get("name"):
            fields[button.get("name")] = ""
        return self._show(self.client.post(form.action or self.here, fields | typed, follow=True))

    def file(self, name, *args):
        return self.client.get(reverse(name, args=args)).content

    def table(self, name, *args):
        return list(csv.DictReader(io.StringIO(self.file(name, *args, "csv").decode("utf-8-sig"))))

    def row(self, heading):
        (row,) = self.page.xpath("//tr[th/a=$heading]", heading=heading)
        return " ".join(row.text_content().split())

    def _show(self, response):
        assert response.status_code == 200
        self.here, self.page = response.request["PATH_INFO"], html.fromstring(response.content.decode())
        self.text = " ".join(self.page.text_content().split())
        return self
