"""`token` and `password`."""

import pytest
from django.contrib.auth import authenticate

from workflow_engine.access.tokens import user_for_token
from workflow_engine.users.roles import roles_of

pytestmark = pytest.mark.django_db


def test_token_prints_only_the_token_and_adds_roles(interlock):
    def roles_after(*arguments):
        return set(roles_of(user_for_token(interlock("token", *arguments).out.removesuffix("\n"))))

    assert roles_after("ada") == {"viewer"}
    assert roles_after("robot", "--role", "Worker") == {"worker"}
    assert roles_after("robot") == {"worker"}
    assert roles_after("robot", "--role", "operator") == {"worker", "operator"}


@pytest.mark.parametrize("call", [["a b"], [""], ["ada", "--role", "boss"], ["ada", "--name", "x" * 101]])
def test_a_wrong_token_call_creates_nobody(interlock, django_user_model, call):
    assert interlock("token", *call).status == 2
    assert not django_user_model.objects.exists()


def test_a_deactivated_user_gets_no_token(interlock, django_user_model):
    django_user_model.objects.create(username="ada", is_active=False)
    assert "deactivated" in interlock("token", "ada").err


def test_password_lets_in_a_user_that_token_made(interlock):
    assert "There is no user 'ada'" in interlock("password", "ada").err
    interlock("token", "ada")
    assert authenticate(username="ada", password=interlock("password", "ada").out.strip())
