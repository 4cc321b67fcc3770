from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client

from tests.support.office import Page, url
from workflow_engine.access.sockets import session_user

ROUTES = ("/accounts/me/", "/monitor/", "/api/v1/instances/", "/")


def audit_log(client):
    """Who, what, on whom and why, oldest first."""
    rows = Page(client.get(url("audit"), {"scope": "accounts"})).all("//*[@id='audit']/tr")
    return [[" ".join(cell.text_content().split()) for cell in row[1:]] for row in reversed(rows)]


def test_every_change_to_an_account_is_audited(client_as):
    admin = client_as("admin")
    new = {"username": "pat", "roles": ["viewer"], "reason": "Joined"}
    pat = admin.post("/accounts/users/", new, follow=True).context["subject"]
    page = f"/accounts/users/{pat.pk}/"
    for _ in range(2):
        admin.post(page, {"roles": ["operator"], "reason": "On call"})
    admin.post(page, {"groups": "hr"})
    assert "valid email" in admin.post(page, {"email": "pat"}).text
    assert "pat@shop.invalid" in admin.post(page, {"email": "pat@shop.invalid"}, follow=True).text
    admin.post(f"{page}tokens/", {"name": "cron", "reason": "Reports"})
    admin.post(f"{page}tokens/{pat.interlock_tokens.get().pk}/revoke/", {"reason": "Leaked"})
    for action in ("password", "deactivate", "activate"):
        admin.post(f"{page}{action}/", {"reason": action})
    assert audit_log(admin) == [
        ["admin", deed, "pat", reason]
        for deed, reason in [
            ("Created the user", "Joined"),
            ("Changed roles: added viewer", "Joined"),
            ("Changed roles: added operator; removed viewer", "On call"),
            ("Changed groups: added hr", ""),
            ("Changed the e-mail address", ""),
            ("Issued the token cron", "Reports"),
            ("Revoked the token cron", "Leaked"),
            ("Reset the password", "password"),
            ("Deactivated the user", "deactivate"),
            ("Activated the user", "activate"),
        ]
    ]


def test_commands_are_audited(client_as, monkeypatch):
    monkeypatch.setenv("LOGNAME", "deploy")
    call_command("interlock_token", "robot", "--role=worker", "--reason=Billing", stdout=StringIO())
    call_command("interlock_password", "robot", stdout=StringIO())
    assert audit_log(client_as("admin")) == [
        ["deploy (shell)", "Created the user", "robot", "Billing"],
        ["deploy (shell)", "Changed roles: added worker", "robot", "Billing"],
        ["deploy (shell)", "Issued a token", "robot", "Billing"],
        ["deploy (shell)", "Reset the password", "robot", ""],
    ]


@pytest.mark.parametrize("backend", ["db", "signed_cookies"])
@pytest.mark.parametrize("in_bulk", [False, True])
def test_no_session_outlives_a_deactivation(client_as, settings, django_user_model, backend, in_bulk):
    settings.SESSION_ENGINE = f"django.contrib.sessions.backends.{backend}"
    clients = {route: client_as("operator") for route in ROUTES}
    socket = {"session": client_as("operator").session}
    user = clients["/"].user
    user.is_active = False
    django_user_model.objects.update(is_active=False) if in_bulk else user.save()
    user.is_active = True
    user.save()
    assert not session_user(socket).is_authenticated
    for route, client in clients.items():
        answer = client.get(route)
        assert answer.status_code == 401 or answer.url.startswith("/accounts/login/")
    again = Client()
    again.force_login(user)
    assert again.get("/monitor/").status_code == 200


@pytest.mark.parametrize("route", ["/", "/tasks/", "/monitor/"])
def test_a_user_without_a_role_is_told_what_to_ask_for(client_as, route):
    page = client_as(name="newcomer").get(route).text
    assert all(words in page for words in ("You have no role yet", "<strong>newcomer", "Sign out"))
