import re
from pathlib import Path

import pytest
from django.db import OperationalError, connection
from django.test import Client

from tests.support.server import ROOT
from workflow_engine.access.templatetags.interlock import STATE_ICONS, icon_sprite


def break_database(*query):
    raise OperationalError("the disk is gone")


def test_health_needs_no_sign_in_but_a_database(client, db):
    assert client.get("/healthz").json() == {"status": "ok"}
    with connection.execute_wrapper(break_database):
        assert client.get("/healthz").status_code == 503


def test_the_front_door(client, client_as):
    assert client.get("/").url == "/accounts/login/?next=/"
    assert client_as("viewer").get("/").url == "/monitor/"


def test_navigation_shows_what_the_user_may_open(client_as):
    def sections(role):
        return {link.label for link in client_as(role).get("/accounts/me/").context["frame"]["links"]}

    assert sections("viewer") >= {"Designer", "Monitor", "API docs"}
    assert sections("worker") == {"API docs"}


def test_errors_are_pages_for_people_and_problem_documents_for_programs(client_as):
    client = client_as("viewer")
    assert "This needs the role admin" in client.get("/accounts/users/").text
    assert "<h1>Nothing here</h1>" in client.get("/nowhere").text
    for response in (client.get("/api/v1/nowhere/"), client.get("/nowhere", headers={"HX-Request": "true"})):
        assert (response.status_code, response["Content-Type"]) == (404, "application/problem+json")


def test_the_error_page_does_not_need_the_database(client_as):
    client = client_as("viewer")
    client.raise_request_exception = False
    with connection.execute_wrapper(break_database):
        response = client.get("/accounts/me/")
    assert response.status_code == 500
    assert "Something went wrong" in response.text


@pytest.mark.django_db
def test_a_post_without_the_csrf_token_is_refused():
    response = Client(enforce_csrf_checks=True).post("/accounts/login/")
    assert response.status_code == 403
    assert "The page has expired" in response.text


def test_every_icon_that_a_page_names_is_in_the_sprite():
    sources = [
        *(ROOT / "templates").rglob("*.html"),
        *ROOT.glob("[dm]*/js/**/*.js*"),
        ROOT / "workflow_engine/runtime/acts/entries.py",
        *ROOT.glob("w*/*/js/*.js"),
    ]
    text = "".join(Path(source).read_text(encoding="utf-8") for source in sources)
    named = {*re.findall(r"""\bicon(?:[ (=]|: )["']([a-z0-9-]+)["']""", text), *STATE_ICONS.values()}
    named.remove("intent-icon")  # a class for bpmn-js's palette
    assert {name for name in named if f'id="icon-{name}"' not in icon_sprite()} == set()
