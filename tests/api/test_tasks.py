import pytest

from tests.api.processes import APPROVAL, REVIEW
from workflow_engine.users.roles import set_groups


@pytest.fixture
def clerk(api_as, user_with):
    def make(name, *groups):
        set_groups(user_with("participant", name=name), groups)
        return api_as(name=name)

    return make


def test_claim_and_complete(api):
    api.start(REVIEW, "other")
    api.start(REVIEW, "a")
    [task] = api.list("tasks/?instance=a")
    assert api.post(f"tasks/{task['id']}/claim/")["assignee"] == "admin"
    assert [found["id"] for found in api.list("tasks/?assignee=admin")] == [task["id"]]
    api.post(f"tasks/{task['id']}/complete/", {"variables": {"ok": True}})
    assert "admin has completed it" in api.post(f"tasks/{task['id']}/complete/", status=409)["detail"]
    assert api.get("instances/a/")["variables"] == {"ok": True}


def test_someone_who_only_does_tasks_sees_only_theirs(api, clerk):
    ada, bob, eve = clerk("ada", "finance"), clerk("bob", "finance"), clerk("eve")
    api.start(APPROVAL)
    [task] = api.list("tasks/?group=finance")
    path = f"tasks/{task['id']}/"
    assert ada.list("tasks/") == [task]
    assert eve.list("tasks/") == api.list("tasks/?mine=true") == []
    eve.get(path, 404)
    eve.post(f"{path}complete/", status=404)

    ada.post(f"{path}claim/")
    assert bob.list("tasks/") == []
    api.post(f"{path}claim/", status=409)
    assert ada.post(f"{path}assign/", {"assignee": "bob"})["assignee"] == "bob"
    assert bob.post(f"{path}release/")["assignee"] is None


def test_the_form_is_shown_and_enforced(api, clerk):
    ada = clerk("ada", "finance")
    api.start(APPROVAL, "a")
    path = f"tasks/{ada.list('tasks/')[0]['id']}/"
    [field] = ada.get(path)["form"]
    assert (field["name"], field["default"]) == ("limit", 5)
    assert "at most 100" in ada.post(f"{path}complete/", {"variables": {"limit": 101}}, 400)["detail"]
    ada.post(f"{path}complete/", {"variables": {"limit": 1, "price": 0}}, 400)
    assert ada.post(f"{path}complete/", {"variables": {"limit": 1}})["instance_id"] == "a"
