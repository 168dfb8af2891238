from datetime import timedelta

import classroom
import pytest
from django.contrib.auth import get_user
from django.test import Client
from django.utils import timezone

from tailorcat.errors import UserError
from tailorcat.server.models import Failure
from tailorcat.server.services import accounts

pytestmark = pytest.mark.django_db
NEW = {"new_password1": "three unrelated words", "new_password2": "three unrelated words"}


def signs_in(password="a long password", name="author", address="192.0.2.1"):
    client = Client()
    client.post("/login/", {"username": name, "password": password}, REMOTE_ADDR=address)
    return get_user(client).is_authenticated


def test_guessing_is_stopped_for_ten_minutes_and_does_not_lock_the_author_out_elsewhere():
    classroom.author()
    assert not any(signs_in("wrong") for _ in range(4))
    assert signs_in()
    assert not signs_in("wrong", "AUTHOR")
    assert not signs_in()
    assert signs_in(address="192.0.2.2")
    Failure.objects.update(at=timezone.now() - timedelta(minutes=11))
    assert signs_in()


def test_one_address_cannot_try_many_names():
    classroom.author()
    assert not any(signs_in(name=f"name{n}") for n in range(30))
    assert not signs_in()


def test_a_setup_link_works_once_and_looking_does_not_spend_it(client):
    link = accounts.setup_link(accounts.first_author())
    assert not signs_in("")
    assert client.get(link).status_code == 200
    weak = dict.fromkeys(NEW, "password")
    assert "too common" in client.post(link, {"username": "teacher"} | weak).text
    assert client.post(link, {"username": "teacher"} | NEW).url == "/"
    assert get_user(client).username == "teacher"
    assert Client().post(link, {"username": "other"} | NEW).status_code == 410
    assert signs_in(NEW["new_password1"], "teacher")


def test_a_link_is_for_one_author_and_expires(client, settings):
    first, second = accounts.first_author(), accounts.invite("second")
    link = accounts.setup_link(second)
    assert client.get(link.replace(f"/setup/{second.pk}/", f"/setup/{first.pk}/")).status_code == 410
    assert "Another author has that name" in client.post(link, {"username": "AUTHOR"} | NEW).text
    settings.PASSWORD_RESET_TIMEOUT = -1
    assert client.get(link).status_code == 410


def test_a_reset_signs_out_other_browsers(client):
    client.force_login(author := classroom.author())
    Client().post(accounts.setup_link(author), NEW)
    assert client.get("/").status_code == 302
    assert not signs_in()


def test_changing_a_password_needs_the_old_one(client):
    client.force_login(classroom.author())
    assert client.post("/password/", {"old_password": "wrong"} | NEW).status_code == 200
    assert signs_in()
    client.post("/password/", {"old_password": "a long password"} | NEW)
    assert client.get("/").status_code == 200
    assert signs_in(NEW["new_password1"])


def test_the_demo_link_signs_in_one_browser(client):
    link = accounts.demo_link()
    assert client.get(link).status_code == client.get(link).status_code == 302
    assert get_user(client).username == accounts.DEMO_NAME
    assert Client().get(link).status_code == 410


@pytest.mark.parametrize("name", ["Author", "two words", "", accounts.DEMO_NAME])
def test_an_invitation_needs_a_free_and_valid_name(name):
    classroom.author()
    with pytest.raises(UserError):
        accounts.invite(name)
