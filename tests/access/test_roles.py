import pytest
from django.contrib.auth.models import AnonymousUser, Group
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse

from workflow_engine.access import Capability, can
from workflow_engine.access.guards import requires
from workflow_engine.users.roles import set_roles


def capabilities(user):
    return {capability for capability in Capability if can(user, capability)}


@pytest.mark.parametrize(
    ("roles", "expected"),
    [
        ([], ""),
        (["viewer"], "view"),
        (["analyst"], "view publish start"),
        (["operator"], "view start steer do_tasks send"),
        (["participant"], "do_tasks"),
        (["worker"], "work send"),
        (["viewer", "worker"], "view work send"),
        (["admin"], "view publish start steer do_tasks send work administer"),
    ],
)
def test_what_each_role_may_do(user_with, roles, expected):
    assert capabilities(user_with(*roles)) == set(expected.split())


def test_a_superuser_may_do_everything_until_deactivated(admin_user):
    assert capabilities(admin_user) == set(Capability)
    admin_user.is_active = False
    assert capabilities(admin_user) == capabilities(AnonymousUser()) == set()


def test_a_misspelt_capability_is_an_error_rather_than_a_refusal(admin_user):
    with pytest.raises(ValueError, match="stear"):
        can(admin_user, "stear")


def test_setting_roles_keeps_the_users_other_groups(user_with):
    user = user_with("operator")
    user.groups.add(Group.objects.create(name="finance"))
    assert can(user, "steer")
    set_roles(user, ["viewer"])
    assert not can(user, "steer")
    assert {group.name for group in user.groups.all()} == {"viewer", "finance"}


def test_a_guarded_view(rf, user_with):
    view = requires("steer")(lambda request: HttpResponse("steered"))

    def ask(user, **headers):
        request = rf.get("/there/?a=1", headers=headers)
        request.user = user
        return view(request)

    assert ask(user_with("operator")).content == b"steered"
    with pytest.raises(PermissionDenied, match="operator or admin"):
        ask(user_with("analyst"))
    assert ask(AnonymousUser()).url == "/accounts/login/?next=/there/%3Fa%3D1"
    assert ask(AnonymousUser(), accept="application/json").status_code == 401
    assert ask(AnonymousUser(), hx_request="true")["HX-Refresh"] == "true"
