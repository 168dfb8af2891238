"""A learning platform on loopback. Its LTI messages and checks are lti1p3platform's; the web server is ours."""

import json
import threading
from contextlib import contextmanager
from functools import cache
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import classroom
import pytest
from django.test import Client
from lxml import html
from teacher import Teacher

pytest.importorskip("lti_tool")
pytest.importorskip("lti1p3platform")

from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService

from tailorcat.server.examinee.identity import examinee_of
from tailorcat.server.lti import outbox, sending
from tailorcat.server.lti.models import Platform

ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
quietly = pytest.mark.filterwarnings("ignore:Passing a key that is not a jwt.Key")
"""Both LTI libraries hand PyJWT their keys in an older way."""
LEARNER, INSTRUCTOR = [ROLE + "Learner"], [ROLE + "Instructor"]


@cache
def key(name):
    return JWK(generate="RSA", size=2048)


@contextmanager
def serving(answer):
    """`answer(request)` gives a status, a body and headers, or writes to `request.wfile` itself."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            if reply := answer(self):
                status, body, headers = reply
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body.encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class Scores(AssignmentsGradesService):
    def update_score(self, line_item_id, score):
        school, cell = self.platform_config, (line_item_id, score["userId"])
        if cell in school.book and school.book[cell]["timestamp"][:19] >= score["timestamp"][:19]:
            return UpdateScoreStatus.OLD_TIMESTAMP
        school.book[cell] = score
        school.received.append(score)
        return UpdateScoreStatus.SUCCESS

    find_lineitems = find_lineitem = create_lineitem = update_lineitem = delete_lineitem = get_results = None


class School(LTI1P3PlatformConfAbstract):
    def init_platform_config(self):
        self.book, self.received, self.items, self.plans, self.asked = {}, [], [], [], []
        self.before_score = lambda: None
        self._registration = Registration().set_client_id("tool").set_deployment_id("one")
        self.sign_with("school")

    def sign_with(self, name):
        self._registration.set_platform_public_key(key(name).export_to_pem().decode())
        # Loading a private key is slow, and the library would do it twice for each token.
        self._registration.set_platform_private_key(key(name).get_op_key("sign"))
        self._registration.get_kid = key(name).thumbprint

    def get_registration_by_params(self):
        return self._registration

    def details(self):
        addresses = {"keyset_url": "/keys", "token_url": "/token", "auth_url": "/auth", "issuer": ""}
        return {name: self.url + path for name, path in addresses.items()} | {"client_id": "tool", "deployments": "one"}

    def add_tool(self, launch, login, keys):
        registration = self._registration.set_iss(self.url).set_oidc_login_url(login).set_tool_key_set_url(keys)
        registration.set_launch_url(launch).set_deeplink_launch_url(launch)

    def register(self):
        teacher = Teacher().visit("lti_platforms").press("Get its addresses", name="School")
        launch, login, keys = teacher.page.xpath("//section/dl//code/text()")
        teacher.press("Save", **self.details())
        self.add_tool(launch, login, keys)
        self._registration.set_tool_key_set(Client().get(keys).json())
        self.platform = Platform.objects.latest("pk")

    def start(self, user, test=None, roles=LEARNER, link="a", deep=False, graded=True, claims=None, name=None):
        """The address at which the platform begins a launch."""
        self.plans.append((user, test, roles, link, deep, graded, claims or {}, name or f"Pupil {user}"))
        login = Login(None, self)
        login.set_lti_message_hint(str(len(self.plans) - 1))
        return login.initiate_login(user)

    def authorise(self, query):
        user, test, roles, link, deep, graded, claims, name = self.plans[int(query["lti_message_hint"])]
        fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none"}
        assert (
            query.items() >= (fixed | {"login_hint": user, "redirect_uri": self._registration.get_launch_url()}).items()
        )
        launch = Launch(SimpleNamespace(get_data=query), self)
        launch.set_user_data(user, roles, name)
        launch.set_launch_context_claim(link, context_title=f"Course {link}")
        launch.set_resource_link_claim(link)
        if deep:
            launch.set_dl(self.url + "/chosen", extra_data="opaque")
        if graded:
            launch.set_ags(self.url + "/columns", f"{self.url}/columns/{link}?type=1")
        if test:
            launch.set_custom_parameters_claim({"test": test.slug})
        launch.set_extra_claims(claims)
        launch.set_id_token_expiration(0 if "iat" in claims else 300)
        return launch.lti_launch()

    def answer(self, request):
        url, form = urlsplit(request.path), dict(parse_qsl(request.body))
        query, page = dict(parse_qsl(url.query)), {"Content-Type": "text/html"}
        self.asked.append(url.path)
        match url.path.split("/")[1:]:
            case ["keys"]:
                return 200, json.dumps(self.get_jwks()), {}
            case ["token"]:
                return 200, json.dumps(self.get_access_token(form)), {}
            case ["course"]:
                return (
                    200,
                    f'<iframe title="tool" width="900" height="560" src="{escape(query["src"])}"></iframe>',
                    page,
                )
            case ["auth"]:
                signed = self.authorise(query)
                fields = "".join(f'<input name="{name}" value="{signed[name]}">' for name in ("state", "id_token"))
                form = f'<form method="post" action="{signed["launch_url"]}">{fields}</form>'
                return 200, form + "<script>document.forms[0].submit()</script>", page
            case ["chosen"]:
                self.items += self.validate_deeplinking_resp(form)
                return 200, "<h1>Added</h1>", page
            case ["columns", column, "scores"] if query == {"type": "1"}:
                assert request.headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json"
                if refusal := self.before_score():
                    return refusal
                sent = SimpleNamespace(method="POST", headers=request.headers, json=json.loads(request.body))
                service = Scores(sent, self, self.url + "/columns")
                return service.handle_resp(service.handle_update_score, line_item_id=column).code, "", {}
        return 404, "", {}

    def launch(self, *arguments, **options):
        return Visitor(self).log_in(*arguments, **options).launch()

    def seat(self, *arguments, **options):
        """The examinee that a learner's launch ends at."""
        return self.launch(*arguments, **options).press().examinee()

    def sit(self, user, test, knows=lambda place: place < 6, answers=None, **options):
        return classroom.take(self.seat(user, test, **options), knows, answers).attempt

    def send(self):
        """A round of the worker's, in this thread."""
        for test, mark in outbox.marks().items():
            outbox.gather(test, mark)
        sending.deliver(self.platform.pk)

    def grades(self, column="a"):
        return {user: score.get("scoreGiven") for (where, user), score in self.book.items() if where == column}


class Visitor:
    """A browser without JavaScript."""

    def __init__(self, school):
        self.school, self.client = school, Client(enforce_csrf_checks=True)

    def log_in(self, *arguments, **options):
        check = self.client.get(self.school.start(*arguments, **options))["Location"]
        self.signed = self.school.authorise(dict(parse_qsl(urlsplit(self.client.get(check)["Location"]).query)))
        return self

    def launch(self, **changed):
        return self.show(self.client.post(self.signed["launch_url"], self.signed | changed))

    def press(self, headers=None, **typed):
        (form,) = self.page.forms
        return self.show(self.client.post(form.action, dict(form.form_values()) | typed, headers=headers))

    def show(self, response):
        self.response = response
        if response.content:
            self.page = html.fromstring(response.content.decode())
            self.text = " ".join(self.page.text_content().split())
        return self

    def examinee(self):
        there = self.client.get(self.response["Location"])
        return examinee_of(there.wsgi_request, there.resolver_match.kwargs["slug"])


@contextmanager
def running_school():
    found = School()
    with serving(found.answer) as found.url:
        yield found


@pytest.fixture
def school(db, monkeypatch, settings):
    """Registered by `classroom.author()`. Making and loading a key is slow, so the tool always gets the same one."""
    settings.PUBLIC_URL = "http://localhost"
    monkeypatch.setattr(JWK, "generate", lambda **_: key("tool"))
    signer = key("tool").get_op_key("sign")
    monkeypatch.setattr("pylti1p3.registration.Registration.get_tool_private_key", lambda _: signer)
    with running_school() as found:
        found.register()
        yield found
