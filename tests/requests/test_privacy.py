"""Who sees and who decides where features meet: renamed accounts, migrations, calls and operators."""

import pytest

from tests.core.test_duties import FOUR_EYES, start
from tests.files.offers import fetch, upload
from workflow_engine import WorkflowError
from workflow_engine.access import absences

APPROVAL = """
id: order
title: ="Order for " + supplier
access: {start: [staff], withdraw: true}
form: [{name: supplier, required: true}, {name: amount, type: number}, {name: offer, type: file}]
nodes:
  - {id: first, kind: user_task, label: First, groups: [finance]}
  - id: second
    kind: user_task
    title: ="Approve " + supplier
    groups: [finance]
    exclude: [=initiator, '=completed by("first")']
    priority: 80
    due: {working_days: 3, calendar: DE-BY}
  - {id: confirm, kind: user_task, assignee: =initiator, form: [{name: supplier}]}
edges: [first -> second -> confirm]
"""


@pytest.fixture(autouse=True)
def _folder(settings, tmp_path):
    settings.INTERLOCK_FILES_DIR = tmp_path


def ask(firm, who, source=APPROVAL, **variables):
    body = {"definition": firm.deploy(source), "variables": {"supplier": "Acme", **variables}}
    return firm.engine.instance(who.api.post("requests/", body, 201)["id"])


def inbox(who):
    return [task["node_id"] for task in who.api.list("tasks/?mine=true")]


def rename(who, name):
    who.user.username = name
    who.user.save()


def test_an_upload_belongs_to_its_account_and_not_to_its_name(firm, person):
    sent, unsent = upload(firm.ann).json(), upload(firm.ann).json()
    ask(firm, firm.ann, offer=sent)
    rename(firm.ann, "anna")
    namesake = person("ann", "staff")
    assert [fetch(firm.ann, it) for it in (sent, unsent)] == [b"%PDF", b"%PDF"]
    for reference in (sent, unsent):
        assert fetch(namesake, reference) is None
        body = {"definition": "order", "variables": {"supplier": "Mine", "offer": reference}}
        assert "not yours" in namesake.api.post("requests/", body, 400)["detail"]


def test_a_task_for_the_initiator_goes_to_the_account_that_made_the_request(firm, person):
    instance = ask(firm, firm.ann)
    rename(firm.ann, "anna")
    namesake, _ = person("ann", "staff"), person("gus", "finance")
    firm.do(instance, "first", "fay")
    firm.do(instance, "second", "gus")
    assert (inbox(firm.ann), inbox(namesake)) == (["confirm"], [])
    firm.do(instance, "confirm", "anna", supplier="Better")
    assert firm.ann.api.get(f"requests/{instance.id}/")["submitted"] == {"supplier": "Better"}


def test_the_namesake_of_a_deleted_requester_does_not_get_their_task(firm, person):
    instance = ask(firm, firm.ann)
    firm.ann.user.delete()
    namesake, _ = person("ann", "staff"), person("gus", "finance")
    firm.do(instance, "first", "fay")
    firm.do(instance, "second", "gus")
    assert (inbox(namesake), [it.kind for it in instance.incidents()]) == ([], ["assignment"])
    instance.set_variable("initiator", "tom")
    instance.retry("confirm")
    assert inbox(firm.tom) == ["confirm"]


BUYER = """
id: order
access: {start: [staff]}
form: [{name: supplier}, {name: buyer, type: user}]
nodes:
  - {id: wait, kind: catch, timer: 1h}
  - {id: sign, kind: user_task, users: [faye, tom], exclude: =buyer, inputs: {}}
edges: [wait -> sign]
"""


def test_someone_who_is_renamed_before_the_task_opens_is_excluded_all_the_same(firm):
    ask(firm, firm.ann, BUYER, buyer="fay")
    rename(firm.fay, "faye")
    firm.advance("1h")
    assert (inbox(firm.fay), inbox(firm.tom)) == ([], ["sign"])


def test_a_participant_does_not_learn_from_the_exclusions_what_the_inputs_keep_back(firm, person):
    ask(firm, firm.ann, BUYER, buyer="ann")
    firm.advance("1h")
    [task] = firm.tom.api.list("tasks/")
    answers = task, firm.tom.api.get(f"tasks/{task['id']}/"), firm.tom.api.post(f"tasks/{task['id']}/claim/")
    assert [it["excluded"] for it in answers] == [[], [], []]
    assert person("vic", role="viewer").api.list("tasks/")[0]["excluded"] == ["ann"]


@pytest.mark.parametrize("is_open", [True, False])
def test_a_migration_does_not_forget_who_completed_a_renamed_task(firm, person, is_open):
    source = APPROVAL.replace(
        "edges: [first ->", "  - {id: wait, kind: catch, timer: 1h}\nedges: [first -> wait ->"
    )
    instance, _ = ask(firm, firm.ann, source), person("gus", "finance")
    firm.do(instance, "first", "fay")
    if is_open:
        firm.advance("1h")
    firm.deploy(source.replace("first", "manager").replace("First", "Manager"))
    instance.migrate(2)
    firm.advance("1h")
    assert (instance.tasks()[0].excluded, inbox(firm.fay)) == (["ann", "fay"], [])


def test_an_exclusion_that_was_kept_follows_its_task_through_a_migration(firm):
    source = """
id: order
variables: [{name: buyer}]
nodes:
  - {id: wait, kind: receive_task, message: changed}
  - {id: hold, kind: catch, timer: 1h}
  - {id: sign, kind: user_task, label: Sign, exclude: =buyer}
edges: [wait -> hold -> sign]
"""
    instance = firm.engine.start(firm.deploy(source), None, {"buyer": "fay"})
    firm.do(instance, "wait", "fay", buyer="tom")
    firm.deploy(source.replace("sign", "approve"))
    instance.migrate(2)
    firm.advance("1h")
    assert sorted(instance.tasks()[0].excluded) == ["fay", "tom"]


CALLER = """
id: order
nodes:
  - {id: first, kind: user_task}
  - {id: before, kind: catch, timer: 1h}
  - {id: call, kind: call_activity, process: approval, inputs: {checker: '=completed by("first")'}}
  - {id: after, kind: catch, timer: 1d}
edges: [first -> before -> call -> after]
"""
CALLED = """
id: approval
variables: [{name: checker}]
nodes: [{id: sign, kind: user_task, exclude: =checker}]
"""


@pytest.mark.parametrize("when", ["to come", "open", "done"])
def test_an_operator_cannot_steer_round_a_called_task_that_excludes_them_through_an_input(firm, person, when):
    person("olga", role="operator")
    firm.deploy(CALLED)
    instance = firm.engine.start(firm.deploy(CALLER))
    firm.do(instance, "first", "olga")
    if when != "to come":
        firm.advance("1h")
    if when == "done":
        firm.do(instance.children()[0], "sign", "tom")
    with pytest.raises(WorkflowError, match="olga is excluded"):
        instance.set_variable("amount", 1, actor="olga")
    instance.set_variable("amount", 1, actor="tom")


def test_nor_round_one_that_excluded_them_in_a_called_instance_that_has_ended(world):
    world.deploy(FOUR_EYES.replace("id: order", "id: approval").replace("catch, timer: 1d", "end"))
    instance = start(world, CALLER)
    instance.complete_task("first", actor="tom")
    world.advance("1h")
    for node, actor in (("first", "olga"), ("second", "gus")):
        instance.children()[0].complete_task(node, actor=actor)
    world.work()
    with pytest.raises(WorkflowError, match="olga is excluded from Second"):
        instance.set_variable("amount", 1, actor="olga")


@pytest.mark.parametrize("act", ["terminate", "fail"])
def test_ending_a_called_approval_does_not_let_its_caller_go_on(firm, act):
    firm.deploy(CALLED)
    instance = firm.engine.start(firm.deploy(CALLER))
    firm.do(instance, "first", "olga")
    firm.advance("1h")
    getattr(instance.children()[0], act)("Away with it", "olga")
    firm.work()
    assert [it.node_id for it in instance.incidents()] == ["call"]


@pytest.mark.parametrize("way", ["claim", "assign", "stand in"])
def test_taking_a_task_without_a_form_gives_an_excluded_admin_no_way_to_edit_variables(firm, person, way):
    boss = person("boss", "staff", role="admin")
    [task] = ask(firm, boss, amount=9000).tasks()
    if way == "stand in":
        absences.add(boss.user, "boss", firm.clock.now.replace(year=2100), absent="fay")
    else:
        boss.api.post(f"tasks/{task.id}/{way}/", {"assignee": "boss"})
    refusal = boss.api.post(f"tasks/{task.id}/complete/", {"variables": {"amount": 1}}, 409)
    assert "boss is excluded" in refusal["detail"]


def test_an_instance_is_the_request_of_whoever_starts_it_if_nobody_was_named_at_its_creation(firm):
    instance = firm.engine.create(firm.deploy(APPROVAL), variables={"supplier": "Acme"})
    instance.start({"amount": 5}, "ann")
    assert firm.ann.api.get(f"requests/{instance.id}/")["submitted"] == {"supplier": "Acme", "amount": 5}


def test_mentions_are_completed_by_full_name(firm):
    instance = firm.ask()
    firm.fay.user.first_name = "Felicity"
    firm.fay.user.save()
    found = firm.ann.get("/tasks/comments/people/", {"instance": instance.id, "text": "feli"}).json()
    assert found["people"] == [{"name": "fay", "fullName": "Felicity"}]
