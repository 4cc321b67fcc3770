"""Separation of duties in the engine, on both stores."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from workflow_engine import ProcessDefinition, WorkflowEngine, WorkflowError
from workflow_engine.store import models
from workflow_engine.testing import Player

FOUR_EYES = """
id: order
nodes:
  - {id: first, kind: user_task, label: First}
  - {id: second, kind: user_task, label: Second, exclude: [=initiator, '=completed by("first")']}
  - {id: pay, kind: catch, timer: 1d}
edges: [first -> second -> pay]
"""


def start(world, source, actor="rita", **variables):
    instance = world.engine.start(world.deploy(source), None, variables, actor)
    world.work()
    return instance


def one_task(keys, variables=""):
    task = f"{{id: sign, kind: user_task, label: Sign, {keys}}}"
    return f"{{id: order, variables: [{variables}], nodes: [{task}]}}"


def excluded(instance, node="second"):
    return [sorted(task.excluded) for task in instance.tasks() if task.node_id == node]


def trouble(instance):
    return " ".join(incident.message for incident in instance.incidents())


WHO = "{id: who, nodes: [{id: note, kind: script_task, expression: initiator, into: seen}]}"


def test_the_initiator_is_whoever_created_or_else_started_it(world):
    assert start(world, WHO).get_variable("seen") == "rita"
    assert start(world, WHO, None).get_variable("seen", "unset") is None
    assert start(world, WHO, initiator="named").get_variable("seen") == "named"
    for creator, expected in (("rita", "rita"), (None, "olga")):
        instance = world.engine.create("who", actor=creator)
        instance.start(actor="olga")
        assert (instance.get_variable("seen"), instance.snapshot().initiator) == (expected, expected)


def test_a_called_instance_inherits_the_initiator_and_a_message_has_its_sender(world):
    world.deploy(WHO)
    world.deploy("""
id: outer
nodes:
  - {id: begin, kind: start, message: go}
  - {id: call, kind: call_activity, process: who, inputs: {}}
  - {id: tell, kind: end, signal: told, inputs: {seen: =seen}}
edges: [begin -> call -> tell]
""")
    ear = start(world, "{id: ear, nodes: [{id: hear, kind: catch, signal: told}]}", None)
    world.engine.send_message("go", actor="rita")
    world.work()
    assert ear.get_variable("seen") == "rita"


def test_completed_by_gives_the_latest_name_or_the_names_of_all_items(memory):
    instance = start(
        memory,
        """
id: order
nodes:
  - {id: before, kind: script_task, expression: 'completed by("once")', into: nobody}
  - {id: once, kind: user_task, loop: {max: 2}}
  - id: each
    kind: subprocess
    for_each: {items: '=[1, 2]', collect: 'completed by("item")', into: own}
    nodes: [{id: item, kind: user_task}]
  - {id: after, kind: script_task, expression: '[completed by("once"), completed by("item")]', into: all}
edges: [before -> once -> each -> after]
""",
    )
    for node, actor in (("once", "ann"), ("once", "bob"), ("item", "cy"), ("item", "di")):
        instance.complete_task(node, actor=actor)
    assert instance.snapshot().variables == {
        "nobody": None,
        "own": ["cy", "di"],
        "all": ["bob", ["cy", "di"]],
    }


def test_accept_knows_who_completed_a_task(memory):
    source = FOUR_EYES.replace("label: First", """inputs: {}, accept: 'completed by("first") != initiator'""")
    accepted, refused = start(memory, source), start(memory, source)
    accepted.complete_task("first", actor="ann")
    refused.complete_task("first", actor="rita")
    assert (len(accepted.tasks()), refused.tasks(), "is false" in trouble(refused)) == (1, [], True)


def test_an_excluded_person_neither_claims_nor_is_given_nor_completes(world):
    instance = start(world, FOUR_EYES)
    instance.complete_task("first", actor="Ann")
    [task], engine = instance.tasks(), world.engine
    for name in ("rita", "ANN", "ａｎｎ"):
        for attempt in (
            lambda name: engine.claim_task(task.id, name),
            lambda name: engine.assign_task(task.id, name, "olga"),
            lambda name: engine.assign_task(task.id, "bob", name),
            lambda name: engine.complete_task(task.id, actor=name),
            lambda name: instance.complete_task("second", actor=name),
        ):
            with pytest.raises(WorkflowError, match="is excluded from Second"):
                attempt(name)
    with pytest.raises(WorkflowError, match="Say who completes it"):
        engine.complete_task(task.id)
    engine.complete_task(task.id, actor="bob")
    *_, done = (event.data for event in instance.events() if event.type == "task.completed")
    assert (done["by"], done["excluded"], done["on_behalf_of"]) == ("bob", ["rita", "Ann"], None)


def test_exclude_takes_nested_lists_and_nulls_but_no_errors(memory):
    source = one_task("exclude: [ann, [=who, null], '=[[null, \"di\"]]']")
    assert excluded(start(memory, source, who=["Bob", ["cy", "ANN", " "]]), "sign") == [
        ["ANN", "Bob", "cy", "di"]
    ]
    for keys in (
        "exclude: =who",
        "exclude: '=[initiator, upper case(who)]'",
        "exclude: '=[completed by(node)]'",
    ):
        instance = start(memory, one_task(keys), who={"name": "ann"}, node="typo")
        assert (instance.tasks(), "Cannot evaluate" in trouble(instance)) == ([], True)


@pytest.mark.parametrize(
    ("declared", "given", "expected"),
    [
        ("", "bob", ["bob", "rita"]),
        ("{name: initiator}", "bob", ["bob"]),
        ("{name: initiator}", None, ["rita"]),
    ],
)
def test_only_a_variable_of_the_definition_replaces_the_initiator(memory, declared, given, expected):
    assert excluded(
        start(
            memory,
            one_task("exclude: =initiator, inputs: {initiator: =initiator}", declared),
            initiator=given,
        ),
        "sign",
    ) == [expected]


def test_an_excluded_assignee_leaves_the_task_to_its_candidates_or_to_attention(world):
    [shared] = start(world, one_task("assignee: RITA, groups: [hr], exclude: =initiator")).tasks()
    assert (shared.assignee, shared.obstacle) == (None, None)
    alone = start(world, one_task("assignee: rita, exclude: =initiator, reassign: never"))
    assert "It is for 'rita', and excludes 'rita'" in trouble(alone)
    world.engine.assign_task(alone.tasks()[0].id, "bob", "olga")
    assert (alone.tasks()[0].assignee, trouble(alone)) == ("bob", "")


def test_exclusions_grow_while_the_task_is_open(world):
    instance = start(
        world,
        """
id: order
nodes:
  - {id: first, kind: user_task, loop: {max: 2}}
  - {id: second, kind: user_task, exclude: ['=completed by("first")', =buyer]}
""",
    )
    task = instance.tasks()[-1] if instance.tasks()[-1].node_id == "second" else instance.tasks()[0]
    world.engine.claim_task(task.id, "ann")
    instance.complete_task("first", actor="ann")
    assert world.engine.task(task.id).assignee is None
    instance.complete_task("first", {"buyer": "cy"}, "bob")
    instance.set_variable("buyer", None)
    assert excluded(instance) == [["ann", "bob", "cy"]]

    instance.set_variable("buyer", {"not": "a name"})
    with pytest.raises(WorkflowError, match="not known whom"):
        instance.complete_task("second", actor="di")
    instance.set_variable("buyer", "di")
    instance.retry("second")
    assert (excluded(instance), trouble(instance)) == ([["ann", "bob", "di"]], "")


def test_an_item_excludes_only_its_own_first_approver(world):
    instance = start(
        world,
        """
id: order
nodes:
  - id: each
    kind: subprocess
    for_each: {items: '=["a", "b"]'}
    nodes: [{id: first, kind: user_task}, {id: second, kind: user_task, exclude: '=completed by("first")'}]
    edges: [first -> second]
  - {id: last, kind: user_task, exclude: '=completed by("first")'}
edges: [each -> last]
""",
    )
    instance.complete_task("first", actor="ann")
    instance.complete_task("first", actor="bob")
    assert excluded(instance) == [["ann"], ["bob"]]
    instance.complete_task("second", actor="bob")
    instance.complete_task("second", actor="ann")
    assert excluded(instance, "last") == [["ann", "bob"]]


def test_a_repeated_task_can_need_another_person_each_time(memory):
    instance = start(memory, one_task("""for_each: {count: 3}, exclude: '=completed by("sign")'"""))
    instance.complete_task("sign", actor="ann")
    assert excluded(instance, "sign") == [["ann"], ["ann"]]


TRICKS = {
    "move": lambda it, who: it.move_token(it.snapshot().current_node_id, "pay", actor=who),
    "add": lambda it, who: it.add_token("pay", actor=who),
    "cancel": lambda it, who: it.cancel_token(it.snapshot().current_node_id, actor=who),
    "complete": lambda it, who: it.complete("Done", who),
    "edit": lambda it, who: it.set_variable("initiator", "bob", actor=who),
    "resume": lambda it, who: (it.suspend(actor=who), it.start({"initiator": "bob"}, who)),
    "migrate": lambda it, who: it.migrate(2, actor=who),
}


@pytest.mark.parametrize("trick", TRICKS)
@pytest.mark.parametrize("is_open", [False, True])
def test_an_excluded_operator_cannot_get_past_the_task(memory, trick, is_open):
    own, others = start(memory, FOUR_EYES), start(memory, FOUR_EYES, "bob")
    memory.deploy(FOUR_EYES.replace("=initiator, ", ""))
    for instance in (own, others) if is_open else ():
        instance.complete_task("first", actor="ann")
    with pytest.raises(WorkflowError, match="rita is excluded from Second"):
        TRICKS[trick](own, "rita")
    TRICKS[trick](others, "rita")
    own.terminate("Not needed", "rita")


def test_nor_past_a_task_of_a_called_process(world):
    world.deploy(FOUR_EYES)
    outer = start(
        world,
        """
id: outer
nodes: [{id: wait, kind: user_task}, {id: call, kind: call_activity, process: order}, {id: pay, kind: end}]
edges: [wait -> call -> pay]
""",
    )
    with pytest.raises(WorkflowError, match="rita is excluded"):
        outer.move_token("wait", "pay", actor="rita")
    outer.complete_task("wait", actor="rita")
    world.work()
    outer.children()[0].complete_task("first", actor="ann")
    with pytest.raises(WorkflowError, match="ann is excluded"):
        outer.move_token("call", "pay", actor="ann")


def test_nor_through_a_called_instance_or_the_answers_to_another_task(memory):
    memory.deploy("{id: inner, nodes: [{id: ask, kind: user_task, form: [{name: note}]}]}")
    calling = FOUR_EYES.replace("user_task, label: First", "call_activity, process: inner")
    [child] = start(memory, calling.replace(""", '=completed by("first")'""", "")).children()
    with pytest.raises(WorkflowError, match="rita is excluded from Second"):
        child.set_variable("amount", 1, actor="rita")
    with pytest.raises(WorkflowError, match="that the form does not ask for"):
        child.complete_task("ask", {"amount": 1}, "rita")
    child.complete_task("ask", {"note": "Urgent"}, "rita")
    with pytest.raises(WorkflowError, match="rita is excluded from Second"):
        start(memory, FOUR_EYES.replace("label: First", "assignee: ann")).complete_task(
            "first", {"n": 1}, "rita"
        )


@pytest.mark.parametrize("route", ["message", "signal", "task"])
def test_variables_that_nobody_asked_for_do_not_lift_their_senders_exclusion(memory, route):
    first = "kind: user_task" if route == "task" else f"kind: catch, {route}: go"
    source = f"""
id: order
nodes: [{{id: first, {first}}}, {{id: second, kind: user_task, exclude: =buyer}}]
edges: [first -> second]
"""
    instance, lie = start(memory, source, buyer="rita"), {"buyer": "bob"}
    if route == "task":
        instance.complete_task("first", lie, "rita")
    else:
        getattr(memory.engine, f"send_{route}")("go", variables=lie, actor="rita")
    assert excluded(instance) == [["bob", "rita"]]


def test_a_migration_applies_the_new_exclusions(world):
    instance = start(world, one_task("users: [rita, bob]"))
    world.engine.claim_task(instance.tasks()[0].id, "rita")
    world.deploy(one_task("users: [rita, bob], exclude: =initiator, reassign: never"))
    instance.migrate(2, actor="olga")
    [task] = instance.tasks()
    assert (task.assignee, task.excluded, task.reassign) == (None, ["rita"], "never")


@pytest.mark.parametrize("users", ["[]", "=who", "['=who']"])
def test_empty_users_mean_nobody(memory, users):
    instance = start(memory, one_task(f"users: {users}"), who=None)
    assert (instance.tasks(), "Nobody can do Sign" in trouble(instance)) == ([], True)


def test_reassign_limits_where_a_task_goes(memory):
    engine = memory.engine
    [task] = start(memory, one_task("users: [ann, bob], reassign: candidates")).tasks()
    engine.assign_task(task.id, "bob", "olga")
    for attempt in (
        lambda: engine.assign_task(task.id, "cy"),
        lambda: engine.complete_task(task.id, actor="cy"),
    ):
        with pytest.raises(WorkflowError, match="only to its candidates"):
            attempt()

    [task] = start(memory, one_task("users: [ann, bob], reassign: never")).tasks()
    engine.claim_task(task.id, "ann")
    with pytest.raises(WorkflowError, match="cannot be passed on"):
        engine.assign_task(task.id, "bob", "ann")
    engine.assign_task(task.id, None, "ann")
    [task] = start(memory, one_task("assignee: ann, users: [bob], reassign: never")).tasks()
    with pytest.raises(WorkflowError, match="Only ann can do it"):
        engine.assign_task(task.id, None, "olga")


def test_instances_of_format_1_get_their_initiator_from_history(database):
    database.deploy(WHO)
    database.deploy("{id: outer, nodes: [{id: call, kind: call_activity, process: who}]}")
    started = [database.engine.create("outer", actor=creator) for creator in ("rita", None, None)]
    for instance, starter in zip(started, ("olga", "olga", None), strict=True):
        instance.start(actor=starter)
    database.work()
    models.Instance.objects.update(initiator=None)

    def initiators(instances):
        return [it.snapshot().initiator for caller in instances for it in (caller, *caller.children())]

    expected = ["rita", "rita", "olga", "olga", None, None]
    loaded = [WorkflowEngine.in_memory(handlers={}).restore(it.export() | {"format": 1}) for it in started]
    assert initiators(loaded) == expected
    upgrade = import_module("workflow_engine.migrations.0009_duties").find_initiators
    upgrade(apps, SimpleNamespace(connection=connection))
    assert initiators(started) == expected


def test_a_scenario_says_who_acts_and_expects_whom_a_task_is_for():
    player = Player(ProcessDefinition.from_yaml(FOUR_EYES), handlers={})
    player.apply({"start": {"actor": "rita"}})
    player.apply({"complete": {"element": "first", "actor": "ann"}})
    player.apply({"complete": {"element": "second", "actor": "ann"}, "refused": "is excluded"})
    player.expect(people={"second": {"assignee": None, "excluded": ["ann", "rita"]}})
    for wrong in ({"second": {"excluded": None}}, {"second": {"assignee": "bob"}}, {"first": {"users": []}}):
        with pytest.raises(AssertionError, match="people: "):
            player.expect(people=wrong)


def findings(memory, source):
    return [
        (it.severity, it.message)
        for it in memory.engine.check(ProcessDefinition.from_yaml(source, strict=False))
    ]


@pytest.mark.parametrize(
    ("old", "new", "severity", "words"),
    [
        ('by("first")', 'by("frist")', "error", "Did you mean 'first'"),
        ('by("first")', 'by("pay")', "error", "no person completes it"),
        ("=initiator", "initiator", "error", "is not evaluated"),
        ("first -> second -> pay", "second -> first -> pay", "warning", "never comes before it"),
        ("first -> second -> pay", "first -> pay, second -> pay", "warning", "one person can do both"),
        ("label: First", "form: [{name: initiator}]", "warning", "chooses who is excluded"),
        ("id: order", "id: order\nvariables: [{name: initiator}]", "warning", "the start form asks"),
    ],
)
def test_the_checks_find_exclusions_that_do_not_hold(memory, old, new, severity, words):
    assert findings(memory, FOUR_EYES) == []
    assert [kind for kind, text in findings(memory, FOUR_EYES.replace(old, new)) if words in text] == [
        severity
    ]


def test_a_condition_on_who_completed_a_task_is_not_taken_for_constant(memory):
    source = """
id: order
nodes:
  - {id: first, kind: user_task}
  - {id: who, kind: exclusive_gateway}
  - {id: a, kind: end}
  - {id: b, kind: end}
edges:
  - first -> who
  - {source: who, target: a, condition: 'completed by("first") = "ann"'}
  - {source: who, target: b, default: true}
"""
    assert findings(memory, source) == []


@pytest.mark.parametrize("users", ["[]", "[ann, bob]", "=who", "[ann, =who, 'Doe, J']"])
def test_the_keys_survive_bpmn(users):
    keys = f"users: {users}, groups: [=team, hr], exclude: [=initiator, [ann]], reassign: never"
    before = ProcessDefinition.from_yaml(one_task(keys))
    after = ProcessDefinition.from_yaml(ProcessDefinition.from_source(before.to_bpmn()).to_yaml())
    assert after.graph.nodes["sign"] == before.graph.nodes["sign"]


def test_candidate_users_of_camunda_7_are_read():
    xml = ProcessDefinition.from_yaml(one_task("due: 1d")).to_bpmn()
    users = 'xmlns:c="http://camunda.org/schema/1.0/bpmn" c:candidateUsers="ann, ${boss}" id="sign"'
    assert ProcessDefinition.from_bpmn(xml.replace('id="sign"', users)).graph.nodes["sign"].users == [
        "ann",
        "=boss",
    ]
