import pytest
from django.test import Client

from workflow_engine.access.accounts import reset_password
from workflow_engine.access.tokens import issue_token, user_for_token
from workflow_engine.users.roles import roles_of


@pytest.fixture
def admin(client_as):
    return client_as("admin")


def fresh_roles(user):
    return set(roles_of(type(user).objects.get(pk=user.pk)))


def test_a_new_users_password_is_shown_once(admin):
    page = admin.post(
        "/accounts/users/", {"username": " 李雷 ", "roles": ["analyst", "operator"]}, follow=True
    )
    assert fresh_roles(page.context["subject"]) == {"analyst", "operator"}
    assert Client().login(username="李雷", password=page.context["secret"])
    assert page.context["secret"] in page.text
    assert page.context["secret"] not in admin.get(page.request["PATH_INFO"]).text


@pytest.mark.parametrize(("name", "reason"), [("ADMIN", "already a user"), ("two words", "valid username")])
def test_a_name_that_cannot_be_used(admin, django_user_model, name, reason):
    assert reason in admin.post("/accounts/users/", {"username": name}).text
    assert django_user_model.objects.count() == 1


def test_an_admin_changes_roles_but_keeps_their_own(admin, user_with):
    other = user_with("operator")
    for user in (other, admin.user):
        admin.post(f"/accounts/users/{user.pk}/")
    assert (fresh_roles(other), fresh_roles(admin.user)) == (set(), {"admin"})
    assert admin.post(f"/accounts/users/{admin.user.pk}/deactivate/").status_code == 403


@pytest.mark.parametrize("action", ["deactivate", "password"])
def test_an_admin_can_end_a_users_sessions(admin, client_as, action):
    other = client_as("operator")
    assert other.get("/accounts/me/").status_code == 200
    admin.post(f"/accounts/users/{other.user.pk}/{action}/")
    assert other.get("/accounts/me/").status_code == 302


@pytest.mark.parametrize(
    "path", ["", "{}/", "{}/password/", "{}/deactivate/", "{}/tokens/", "{}/tokens/1/revoke/"]
)
def test_only_an_admin_manages_others(client_as, user_with, path):
    url = "/accounts/users/" + path.format(user_with("viewer").pk)
    assert client_as("operator", "analyst", "worker").post(url).status_code == 403
    assert Client().post(url).url.startswith("/accounts/login/")


def test_in_a_host_project_the_admin_role_cannot_take_over_accounts(admin, user_with, settings):
    del settings.INTERLOCK_HOME
    other = user_with("viewer")
    assert admin.post(f"/accounts/users/{other.pk}/password/").status_code == 403
    assert admin.post("/accounts/users/", {"username": "new"}).status_code == 403
    admin.post(f"/accounts/users/{other.pk}/", {"roles": ["operator"]})
    assert fresh_roles(other) == {"operator"}


def test_users_make_and_revoke_their_own_tokens_only(client_as, user_with):
    me, other = client_as("viewer"), user_with("worker")
    theirs = issue_token(other)
    mine = me.post(f"/accounts/users/{me.user.pk}/tokens/", {"name": "cron"}, follow=True).context["secret"]
    assert user_for_token(mine) == me.user
    for owner in (me.user, other):
        me.post(f"/accounts/users/{me.user.pk}/tokens/{owner.interlock_tokens.get().pk}/revoke/")
    assert (user_for_token(mine), user_for_token(theirs)) == (None, other)


def test_changing_ones_password_needs_the_old_one_and_keeps_the_session(client_as):
    me = client_as("viewer")
    old = reset_password(me.user)
    me.force_login(me.user)
    new = {"new_password1": "a longer phrase", "new_password2": "a longer phrase"}
    assert "entered incorrectly" in me.post("/accounts/me/", {"old_password": "wrong", **new}).text
    assert "is changed" in me.post("/accounts/me/", {"old_password": old, **new}, follow=True).text
    assert Client().login(username="viewer", password="a longer phrase")


def test_the_list_is_searched_and_paged(admin, django_user_model):
    django_user_model.objects.bulk_create(django_user_model(username=f"clerk{n:02}") for n in range(60))
    assert "?q=CLERK&amp;page=2" in admin.get("/accounts/users/?q=CLERK").text
    assert len(admin.get("/accounts/users/?q=+CLERK%00&page=2").context["page"]) == 10


@pytest.mark.parametrize("pk", ["0", "abc", "9" * 30])
def test_an_unknown_user_is_not_found(admin, pk):
    assert admin.get(f"/accounts/users/{pk}/").status_code == 404
