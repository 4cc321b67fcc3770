"""A task fails closed: it reaches those whom it names, or nobody and the attention queue."""

import unicodedata
from hashlib import sha512
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.contrib.auth.models import Group
from django.db import connection

from tests.support.office import url
from workflow_engine import WorkflowEngine, WorkflowError
from workflow_engine.access import tasks
from workflow_engine.errors import InvalidInput, NotFound
from workflow_engine.store.models import TaskEntry, TaskWord, UserTask
from workflow_engine.users.roles import set_groups, set_roles

NOBODY = [None, "", "  ", [], [None], [" ", ""]]


def process(keys, id="raise"):
    return f"""
id: {id}
variables: [{{name: who, required: true}}]
nodes: [{{id: approve, kind: user_task, label: Approve, {keys}}}]
"""


def inbox(user):
    return {row.instance.id for row in tasks.visible(user)}


def trouble(instance):
    assert instance.snapshot().needs_attention == bool(instance.incidents())
    return " ".join(incident.message for incident in instance.incidents())


@pytest.fixture
def person(user_with):
    def make(name, *groups):
        user = user_with("participant", name=name)
        set_groups(user, groups)
        return user

    return make


@pytest.mark.parametrize("key", ["assignee", "groups"])
def test_a_restriction_that_comes_out_empty_opens_no_task(world, key):
    for nobody in NOBODY:
        instance = world.start(process(f"{key}: =who"), who=nobody)
        assert (instance.tasks(), "`who`" in trouble(instance)) == ([], True)
    instance.set_variable("who", "pat")
    instance.retry("approve")
    [task] = instance.tasks()
    assert ([task.assignee] if key == "assignee" else task.groups, trouble(instance)) == (["pat"], "")


def test_without_an_assignee_a_task_is_for_its_groups(world):
    [task] = world.start(process("assignee: =who, groups: [hr]"), who=" ").tasks()
    assert (task.assignee, task.groups) == (None, ["hr"])


def test_only_the_item_without_an_assignee_stops_in_a_called_subprocess(world):
    world.deploy("""
id: inner
nodes:
  - id: each
    kind: subprocess
    for_each: {items: =bosses, as: boss}
    nodes: [{id: approve, kind: user_task, assignee: =boss}]
""")
    outer = "{id: outer, nodes: [{id: call, kind: call_activity, process: inner, inputs: {bosses: =who}}]}"
    [child] = world.start(outer, who=["pat", None]).children()
    assert ([task.assignee for task in child.tasks()], len(child.incidents())) == (["pat"], 1)


def test_a_task_that_is_opened_again_fails_closed(world):
    instance = world.start(
        """
id: raise
nodes:
  - {id: approve, kind: user_task, assignee: =boss, inputs: {pay: =pay}}
  - {id: tell, kind: intent_task, requires: [approve]}
edges: [approve -> tell]
""",
        boss="pat",
        pay=1,
    )
    instance.set_variables({"boss": None, "pay": 2})
    assert (instance.tasks(), "Nobody can do" in trouble(instance)) == ([], True)
    instance.set_variable("boss", "kim")
    instance.retry("approve")
    assert [task.assignee for task in instance.tasks()] == ["kim"]


def test_a_task_without_groups_cannot_be_released(world):
    [own] = world.start(process("assignee: pat")).tasks()
    with pytest.raises(WorkflowError, match="no groups to go back to"):
        world.engine.assign_task(own.id, None)
    [anyones] = world.start(process("due: 1d")).tasks()
    world.engine.claim_task(anyones.id, "pat")
    world.engine.assign_task(anyones.id, None)
    assert [world.engine.task(task.id).assignee for task in (own, anyones)] == ["pat", None]


def test_any_name_will_do_until_someone_has_a_role(world):
    instance = world.start(process("assignee: Employee 7"))
    assert trouble(instance) == ""
    world.engine.complete_task(instance.tasks()[0].id, actor="Employee 7", claim=True)
    assert instance.state == "completed"


def test_a_project_with_names_of_its_own_turns_the_check_off(database, person, settings):
    person("pat")
    instance = database.start(process("assignee: Employee 7"))
    assert "No account has that name" in trouble(instance)
    settings.INTERLOCK_CHECK_ASSIGNEES = False
    database.work()
    assert trouble(instance) == ""


def test_names_match_in_any_case_and_unicode_form(database, person):
    early = database.start(process("assignee: =who"), "early", who="JÖRG")
    joerg = person("jörg", "ärzte")
    database.engine.start("raise", "late", {"who": unicodedata.normalize("NFD", " Jörg")})
    assert inbox(joerg) == {"early", "late"}
    tasks.complete(joerg, early.tasks()[0].id, {})
    group = database.start(process("groups: =who"), "group", who=[unicodedata.normalize("NFD", "ÄRZTE")])
    database.start(process("groups: =who"), "other", who=["x\närzte"])
    assert (inbox(joerg), trouble(group)) == ({"late", "group"}, "")


def test_accounts_that_differ_in_case_never_get_each_others_tasks(database, person, user_with):
    lower, upper = person("pat"), person("Pat")
    found = {who: database.start(process("assignee: =who"), who, who=who) for who in ("pat", "Pat", "PAT")}
    assert (inbox(lower), inbox(upper)) == ({"pat"}, {"Pat"})
    assert "Several accounts" in trouble(found["PAT"])
    with pytest.raises(InvalidInput, match="could mean Pat or pat"):
        tasks.reassign(user_with("operator"), found["PAT"].tasks()[0].id, "pAt")
    upper.delete()
    database.work()
    assert (inbox(lower), "renamed or deleted" in trouble(found["Pat"])) == ({"pat", "PAT"}, True)


@pytest.mark.parametrize("keys", ["assignee: pat", "groups: [hr, missing]"])
@pytest.mark.parametrize("loss", ["deactivated", "deleted", "role", "renamed"])
def test_attention_follows_the_accounts(database, person, django_user_model, keys, loss):
    pat, outsider = person("pat", "hr"), person("outsider")
    instance, row = database.start(process(keys)), django_user_model.objects.filter(pk=pat.pk)
    assert trouble(instance) == ""
    {
        "deactivated": lambda: row.update(is_active=False),
        "deleted": row.delete,
        "role": lambda: set_roles(pat, ["viewer"]),
        "renamed": lambda: (
            row.update(username="sam"),
            Group.objects.filter(name="hr").update(name="people"),
        ),
    }[loss]()
    database.work()
    assert trouble(instance).startswith("Nobody can do Approve")
    with pytest.raises(NotFound):
        tasks.get(outsider, instance.tasks()[0].id)
    row.update(is_active=True)
    pat = person("pat", "hr")
    database.work()
    assert (trouble(instance), inbox(pat)) == ("", {instance.id})


def test_the_remedies_of_a_task_that_nobody_can_do(database, person, user_with):
    pat, operator = person("pat"), user_with("operator")
    source = process("assignee: =who") + "on_incident: fail"
    given, retried, done, ended = (database.start(source, id, who="ghost") for id in "abcd")
    assert all("No account has that name" in trouble(it) for it in (given, retried, done, ended))
    tasks.reassign(operator, given.tasks()[0].id, "PAT")
    retried.set_variable("who", "pat")
    database.engine.retry_incident(retried.incidents()[0].id)
    done.complete_task("approve")
    ended.terminate()
    assert ([trouble(it) for it in (given, retried, done, ended)], inbox(pat)) == ([""] * 4, {"a", "b"})


def test_a_migration_applies_the_new_versions_restriction(database, person):
    pat, outsider = person("pat", "hr"), person("outsider")
    named, empty = (database.start(process("due: 1d"), who, who=who and "hr") for who in ("named", None))
    tasks.claim(outsider, named.tasks()[0].id)
    database.deploy(process("groups: =who"))
    for instance in (named, empty):
        instance.migrate(2)
    assert (inbox(pat), inbox(outsider), trouble(named)) == ({"named"}, set(), "")
    assert "It names nobody" in trouble(empty)
    tasks.claim(pat, named.tasks()[0].id)
    database.deploy(process("groups: =who, due: 2d"))
    named.migrate(3)
    assert named.tasks()[0].assignee == "pat"


def test_many_long_group_names(database, person):
    names = [sha512(bytes([number])).hexdigest() for number in range(100)]
    member = person("pat", names[-1])
    database.start(process("groups: =who"), "a", who=names)
    assert inbox(member) == {"a"}


def test_history_keeps_the_due_date_and_whom_a_task_was_first_for(world):
    instance = world.start(process("groups: [hr], due: 2d"))
    [task] = instance.tasks()
    world.engine.complete_task(task.id, actor="pat", claim=True)
    events = {event.type: event.data for event in instance.events()}
    first = [events["attempt.started"][name] for name in ("assignee", "groups", "due")]
    assert (first, "task.assigned" in events) == ([None, ["hr"], task.due.isoformat()], False)


def test_tasks_that_format_1_offered_to_everyone_close(database, person):
    outsider, doctor = person("outsider"), person("doctor", "ärzte")
    anyones = database.start(process("due: 1d"), "anyone's")
    found = {
        id: database.start(process("groups: =who"), id, who="ÄRZTE") for id in ("group", "empty", "taken")
    }
    database.engine.claim_task(found["taken"].tasks()[0].id, "outsider")
    for row in UserTask.objects.exclude(instance__id__in=["group", anyones.id]):
        UserTask.objects.filter(pk=row.pk).update(
            group_names="", data=f'{{"activity": {row.record.activity}}}'
        )
    UserTask.objects.filter(instance__id="group").update(group_names="\nÄRZTE\n")
    UserTask.objects.update(for_everyone=None, has_account=False)
    exports = [it.export() for it in (anyones, *found.values())]

    migration = import_module("workflow_engine.migrations.0006_task_assignment")
    migration.address_open_tasks(apps, SimpleNamespace(connection=connection))
    TaskEntry.objects.all().delete(), TaskWord.objects.all().delete()
    migration = import_module("workflow_engine.migrations.0013_task_index")
    migration.list_open_tasks(apps, SimpleNamespace(connection=connection))
    assert (inbox(outsider), inbox(doctor)) == ({"anyone's"}, {"anyone's", "group"})
    database.work()
    assert [id for id, instance in found.items() if trouble(instance)] == ["empty", "taken"]
    found["empty"].retry("approve")
    assert (trouble(found["empty"]), "empty" in inbox(doctor)) == ("", True)

    restored = list(map(WorkflowEngine.in_memory().restore, exports))
    assert [it.id for it in restored if trouble(it)] == ["empty", "taken"]
    assert [it.id for it in restored if it.tasks()[0].for_everyone] == ["anyone's"]


def test_the_pages_show_the_remedy_as_soon_as_an_admin_deactivates_the_assignee(
    office, person, client_as, django_capture_on_commit_callbacks
):
    pat, admin = person("pat"), client_as("admin")
    [task] = office.start(process("assignee: Pat"), "a").tasks()
    with django_capture_on_commit_callbacks(execute=True):
        admin.post(f"/accounts/users/{pat.pk}/deactivate/")
    for page in (url("attention"), url("instance", "a"), url("interlock_tasks:task", task.id)):
        assert "That account is deactivated. Activate it, or reassign the task." in admin.get(page).text
    assert admin.post(url("interlock_tasks:release", task.id)).status_code == 409
    admin.post(url("interlock_tasks:reassign", task.id), {"assignee": "Admin"})
    assert "Nobody can do" not in admin.get(url("attention")).text
