import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from workflow_engine.access import tasks
from workflow_engine.errors import InvalidInput, NotFound, WorkflowError
from workflow_engine.users.roles import set_groups

ERRAND = """
id: errand
variables: [{name: who, required: true}, {name: team, required: true}]
nodes:
  - {id: start, kind: start}
  - {id: do, kind: user_task, assignee: =who, groups: =team, inputs: {}, form: [{name: note}]}
  - {id: end, kind: end}
edges: [start -> do -> end]
"""


@pytest.fixture
def task(database):
    return lambda id, **variables: database.start(ERRAND, id, **variables).tasks()[0].id


@pytest.fixture
def clerk(user_with):
    user = user_with("participant", name="clerk")
    set_groups(user, ["Sales"])
    return user


def test_someone_who_only_does_tasks_sees_only_theirs(task, clerk, user_with, database):
    task("own", who="clerk", team="legal")
    task("group", team="legal, sales")
    database.start("{id: open, nodes: [{id: do, kind: user_task}]}", "anyone")
    hidden = [task("taken", who="other", team="sales"), task("foreign", team="presales")]
    assert {row.instance.id for row in tasks.visible(clerk)} == {"own", "group", "anyone"}
    assert (tasks.visible(user_with("viewer")).count(), tasks.visible(user_with("worker")).count()) == (5, 0)
    for task_id in [*hidden, "nonsense", "a-²", "\0-1"]:
        for act in (tasks.get, tasks.claim, tasks.release, lambda *who: tasks.complete(*who, {})):
            with pytest.raises(NotFound, match="not among yours"):
                act(clerk, task_id)


def test_seeing_a_task_is_not_enough_to_work_on_it(task, user_with):
    foreign = task("foreign", team="legal")
    for user in (user_with("viewer"), user_with("viewer", "participant")):
        assert tasks.get(user, foreign).groups == ["legal"]
        with pytest.raises(PermissionDenied):
            tasks.claim(user, foreign)


def test_claim_release_and_reassign(task, clerk, user_with):
    operator, errand = user_with("operator"), task("errand", team="sales")
    tasks.claim(clerk, errand)
    with pytest.raises(WorkflowError, match="assigned to clerk"):
        tasks.complete(operator, errand, {})
    tasks.release(clerk, errand)
    assert tasks.get(clerk, errand).assignee is None
    with pytest.raises(InvalidInput, match="Nobody named 'viewer' can do tasks"):
        tasks.reassign(clerk, errand, user_with("viewer").username)
    tasks.reassign(operator, errand, " Clerk ")
    assert tasks.get(clerk, errand).assignee == "clerk"


def test_a_participant_sets_no_variable_that_the_form_does_not_ask_for(task, clerk, database):
    errand = task("errand", who="clerk")
    with pytest.raises(InvalidInput, match="does not ask for who"):
        tasks.complete(clerk, errand, {"note": "done", "who": "me"})
    tasks.complete(clerk, errand, {"note": "done"})
    assert database.engine.instance("errand").state == "completed"


def test_an_admin_sets_a_users_groups_and_the_roles_stay(client_as, clerk):
    page, admin = reverse("interlock_access:user", args=[clerk.pk]), client_as("admin")
    assert "is a role" in admin.post(page, {"groups": "Admin"}).text
    admin.post(page, {"groups": " legal, sales,"})
    assert {group.name for group in clerk.groups.all()} == {"participant", "legal", "Sales"}
