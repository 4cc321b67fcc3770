"""Users in the test database."""

import pytest
from django.test import Client

from workflow_engine.users.roles import grant


@pytest.fixture
def user_with(db, django_user_model):
    """`user_with("operator")` is a user named after the role, unless given a `name`."""

    def make(*roles, name=None):
        user, _ = django_user_model.objects.get_or_create(username=name or "-".join(roles) or "nobody")
        grant(user, *roles)
        return user

    return make


@pytest.fixture
def client_as(user_with):
    """`client_as("operator")` is a signed-in test client, whose user is `.user`."""

    def make(*roles, name=None):
        client = Client()
        client.user = user_with(*roles, name=name)
        client.force_login(client.user)
        return client

    return make
