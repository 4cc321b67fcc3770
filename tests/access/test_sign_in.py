from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from workflow_engine.access.accounts import reset_password
from workflow_engine.access.models import FailedSignIn


@pytest.fixture
def ada(user_with):
    user = user_with("viewer", name="ada")
    reset_password(user, "right")
    return user


def sign_in(password, username="ada", **more):
    return Client().post("/accounts/login/", {"username": username, "password": password, **more})


def guess(times, username="ada"):
    for _ in range(times):
        assert "Wrong username or password" in sign_in("wrong", username).text


def test_signing_in_leads_on_only_within_the_site(ada):
    assert sign_in("right", " ada ", next="/monitor/").url == "/monitor/"
    assert sign_in("right", next="https://elsewhere.invalid/").url == "/"


def test_ten_wrong_passwords_lock_the_name_for_five_minutes(ada):
    guess(10)
    assert "Too many wrong passwords" in sign_in("right").text
    guess(1, "someone else")
    FailedSignIn.objects.update(at=F("at") - timedelta(minutes=5))
    assert sign_in("right").status_code == 302


def test_the_limit_does_not_tell_which_names_exist(db):
    guess(10, "nobody")
    assert "Too many wrong passwords" in sign_in("wrong", "nobody").text


def test_the_right_password_starts_the_count_again(ada):
    for _ in range(2):
        guess(9)
        assert sign_in("right").status_code == 302


def test_a_new_password_lifts_the_lock(ada):
    guess(10)
    assert sign_in(reset_password(ada)).status_code == 302


@pytest.mark.parametrize("username", ["", "a\0", "x" * 1000])
def test_an_impossible_name_is_refused(db, username):
    assert sign_in("wrong", username).context["form"].errors


def test_signing_out_ends_the_session(client_as):
    client = client_as("viewer")
    client.post("/accounts/logout/")
    assert client.get("/accounts/me/").url.startswith("/accounts/login/")
