"""Exclusions, candidates and substitutes with real accounts, through Python, the pages and REST."""

from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied

from tests.api.conftest import Api
from tests.core.test_duties import FOUR_EYES, one_task, start, trouble
from tests.support.office import Page, said, url
from workflow_engine import InvalidInput, NotFound, WorkflowError
from workflow_engine.access import absences, tasks
from workflow_engine.queries.task_rights import recipients
from workflow_engine.store.models import UserTask
from workflow_engine.users.roles import set_groups


@pytest.fixture
def person(office, user_with):
    def make(name, *groups, role="participant"):
        user = user_with(role, name=name)
        set_groups(user, groups)
        return user

    return make


@pytest.fixture
def away(office):
    return lambda user, substitute: absences.add(user, substitute, office.clock.now + timedelta(days=7))


def sees(user):
    return [row.label for row in tasks.visible(user)]


def told():
    return [user.get_username() for row in UserTask.objects.all() for user in recipients(row)]


def test_an_excluded_admin_finds_the_task_by_no_route(office, person, client_as):
    rita, ann, bob = person("rita", role="admin"), person("ann"), person("bob")
    instance = start(office, FOUR_EYES)
    tasks.complete(ann, instance.tasks()[0].id, {})
    [task], api, client = instance.tasks(), Api(rita), client_as(name="rita")
    assert (sees(rita), sees(ann), sees(bob), api.list("tasks/"), told()) == ([], [], ["Second"], [], ["bob"])
    assert "Second" not in client.get(url("interlock_tasks:index") + "?tab=all").text
    assert client.get(url("interlock_tasks:task", task.id)).status_code == 404
    api.get(f"tasks/{task.id}/", 404)
    for act, body in (("claim", {}), ("release", {}), ("complete", {}), ("assign", {"assignee": "bob"})):
        api.post(f"tasks/{task.id}/{act}/", body, 404)
    api.post(f"instances/{instance.id}/complete-task/", {"node": "second"}, 409)
    with pytest.raises(WorkflowError, match="rita is excluded"):
        tasks.reassign(bob, task.id, "Rita")

    office.engine.batches.create("complete", [instance.id], reason="Hurry", actor="rita")
    office.work()
    assert instance.tasks() == [task]


def test_a_renamed_account_stays_excluded(office, person, django_user_model):
    rita, ann, _ = person("rita"), person("ann"), person("bob")
    instance = start(office, FOUR_EYES)
    django_user_model.objects.filter(pk=rita.pk).update(username="margarita")
    tasks.complete(ann, instance.tasks()[0].id, {})
    django_user_model.objects.filter(pk=ann.pk).update(username="anna")
    for user in (rita, ann):
        user.refresh_from_db()
        assert sees(user) == []
        with pytest.raises(WorkflowError, match="is excluded"):
            instance.complete_task("second", actor=user)


@pytest.mark.parametrize("people", ["groups: [hr]", "users: [rita, BOB]", "due: 1d"])
def test_a_task_with_nobody_left_needs_attention_until_somebody_is(office, person, people):
    person("rita", "hr")
    instance = start(office, one_task(f"{people}, exclude: =initiator"))
    assert "excludes 'rita'. Everyone who could do it is excluded" in trouble(instance)
    bob = person("bob", "hr")
    office.work()
    assert (trouble(instance), sees(bob)) == ("", ["Sign"])


def test_an_operator_is_bound_by_reassign_until_nobody_can_do_the_task(office, person):
    olga, ann, bob, _ = (
        person("olga", role="operator"),
        person("ann", "hr"),
        person("bob", "hr"),
        person("cy"),
    )
    [task] = start(office, one_task("groups: [hr], reassign: never")).tasks()
    for attempt in (tasks.claim, lambda *it: tasks.complete(*it, {}), lambda *it: tasks.reassign(*it, "cy")):
        with pytest.raises(WorkflowError, match="cannot be passed on"):
            attempt(olga, task.id)
    tasks.claim(ann, task.id)
    ann.is_active = False
    ann.save()
    with pytest.raises(WorkflowError, match="only to its candidates"):
        tasks.reassign(olga, task.id, "cy")
    bob.delete()
    tasks.reassign(olga, task.id, "cy")
    assert told() == ["cy"]


def test_a_substitute_covers_open_tasks_for_the_period(office, person, client_as):
    ann, sam, tom = person("ann", "hr"), person("sam"), person("tom")
    own, shared = start(office, one_task("assignee: ann, due: 2d")), start(office, one_task("groups: [hr]"))
    now = office.clock.now
    absences.add(ann, "SAM", now + timedelta(days=3), now + timedelta(days=1))
    absences.add(sam, "tom", now + timedelta(days=3))
    assert sees(sam) == []
    office.advance("1d")
    assert (sees(sam), sees(tom), told()) == (["Sign", "Sign"], [], ["ann", "sam"] * 2)

    status = Page(client_as(name="sam").get(url("interlock_tasks:task", own.tasks()[0].id))).text(
        "task-status"
    )
    assert "You stand in for ann" in status
    tasks.claim(sam, shared.tasks()[0].id)
    tasks.complete(sam, own.tasks()[0].id, {})
    history = client_as("viewer").get(url("instance", own.id) + "?tab=history").text
    assert "Sign was completed by sam, for ann" in history
    assert "It was for ann, and due 20" in history

    office.advance("2d")
    assert (sees(sam), shared.tasks()[0].assignee) == ([], "ann")
    with pytest.raises(NotFound):
        tasks.complete(sam, shared.tasks()[0].id, {})


@pytest.mark.parametrize(
    ("keys", "is_covered", "listed"),
    [
        ("assignee: ann, exclude: sam", False, "sam is excluded"),
        ("groups: [hr], exclude: ann", False, None),
        ("assignee: ann, reassign: never, users: [sam]", False, "it cannot be passed on"),
        ("groups: [hr], reassign: candidates", False, "sam is not among"),
        ("assignee: ann, users: [sam], reassign: candidates", True, None),
    ],
)
def test_what_a_substitute_does_not_cover(office, person, away, client_as, keys, is_covered, listed):
    ann, sam = person("ann", "hr"), person("sam")
    [task] = start(office, one_task(keys)).tasks()
    card = f"absence-{away(ann, 'sam').id}"
    assert (bool(sees(sam)), "sam" in told()) == (is_covered, is_covered)
    assert (listed or "is covered") in Page(client_as(name="ann").get(url("interlock_tasks:absence"))).text(
        card
    )
    if is_covered:
        tasks.complete(sam, task.id, {})
    else:
        with pytest.raises(NotFound):
            tasks.complete(sam, task.id, {})


def test_neither_the_substitute_nor_the_absent_approves_twice(office, person, away):
    ann, sam = person("ann"), person("sam")
    away(ann, "sam")
    instance = start(office, FOUR_EYES.replace("label: First", "assignee: ann"))
    tasks.complete(sam, instance.tasks()[0].id, {})
    assert (instance.tasks()[0].excluded, sees(ann), sees(sam)) == (["rita", "sam", "ann"], [], [])


def test_a_deactivated_account_covers_nothing_and_is_not_covered(office, person, away):
    ann, sam = person("ann"), person("sam")
    [task] = start(office, one_task("assignee: ann")).tasks()
    away(ann, "sam")
    for user in (sam, ann):
        type(user).objects.update(is_active=True)
        type(user).objects.filter(pk=user.pk).update(is_active=False)
        with pytest.raises(WorkflowError, match="assigned to ann"):
            office.engine.complete_task(task.id, actor="sam", claim=True)


def test_only_an_admin_names_a_substitute_for_others(office, person, away, client_as):
    ann, sam, admin = person("ann"), person("sam"), person("boss", role="admin")
    body = {"substitute": "sam", "until": "2040-01-31", "absent": "ann"}
    Api(sam).post("absences/", body, 403)
    Api(sam).get("absences/?user=ann", 403)
    added = Api(admin).post("absences/", body | {"reason": "Ill"}, 201)
    assert added["ends_at"].startswith("2040-02-01T00:00")
    assert Api(ann).get("absences/")["absences"] == Api(sam).get("absences/")["covering"] == [added]
    Api(sam).post(f"absences/{added['id']}/remove/", status=404)
    Api(ann).post(f"absences/{added['id']}/remove/")
    log = client_as(name="boss").get(url("audit")).text
    assert ("Named sam as the substitute" in log, "Removed sam" in log, absences.upcoming(ann)) == (
        True,
        True,
        [],
    )

    for wrong in (
        {"substitute": "ann"},
        {"substitute": "nobody"},
        {"until": "2001-01-01"},
        {"until": "soon"},
    ):
        Api(admin).post("absences/", body | wrong, 400)
    with pytest.raises(InvalidInput):
        absences.add(ann, "sam", None)
    with pytest.raises(PermissionDenied):
        away(person("vic", role="viewer"), "sam")


def test_the_page_takes_days_in_the_readers_time_zone(office, person, client_as):
    ann, _, client = person("ann"), person("sam"), client_as(name="ann")
    client.cookies["interlock_zone"] = "Asia/Tokyo"
    form = {"substitute": "sam", "since": "2040-01-10", "until": "2040-01-09"}
    assert "must end after" in said(client.post(url("interlock_tasks:add_absence"), form))
    client.post(url("interlock_tasks:add_absence"), form | {"until": "2040-01-10"})
    [found] = absences.upcoming(ann)
    assert (f"{found.starts_at:%d %H}", f"{found.ends_at:%d %H}") == ("09 15", "10 15")
    assert "10 Jan 2040 to 10 Jan 2040" in client.get(url("interlock_tasks:absence")).text
