"""Deploying decisions, and business rule tasks, on both stores."""

import pytest

from tests.decisions.tables import DISCOUNT, PRICE, table
from tests.decisions.test_docs import DECISIONS, PROCESS
from workflow_engine import DecisionDefinition, DefinitionError, NotFound, ProcessDefinition, WorkflowEngine


def deciding(keys="decision: discount, into: rate", id="p"):
    return f"""
id: {id}
nodes:
  - {{id: start, kind: start}}
  - {{id: decide, kind: business_rule_task, {keys}}}
  - {{id: done, kind: end}}
edges: [start -> decide -> done]
"""


def events(instance, type_):
    return [event for event in instance.events() if event.type == type_]


def test_the_documented_process_runs_and_history_names_the_rules(world):
    world.engine.publish(DECISIONS)
    instance = world.start(PROCESS, amount=2000, tier="gold")
    assert (instance.state, instance.get_variable("price")) == ("completed", 1700)
    [event] = events(instance, "decision.evaluated")
    assert (event.node_id, event.data["decision"], event.data["version"]) == ("rate", "price", 1)
    [discount] = event.data["required"]
    assert discount["rules"] == [{"number": 1, "output": 0.15, "description": "Large and loyal"}]
    assert discount["inputs"] == [{"label": "Order total", "value": 2000}, {"label": "tier", "value": "gold"}]


def test_decisions_are_versioned_like_processes_but_apart_from_them(world):
    engine = world.engine
    world.deploy(deciding(id="discount"))
    assert engine.publish(DISCOUNT, actor="ann", note="first").number == 1
    assert engine.deploy(DecisionDefinition.from_yaml(DISCOUNT)).number == 1
    assert engine.publish(DecisionDefinition.from_yaml(PRICE).to_dmn()).definition_id == "price"
    listed = [(found.definition_id, found.number) for found in engine.decisions()]
    assert listed == [("discount", 2), ("discount", 1), ("price", 1)]
    first = engine.decision("discount", 1)
    assert (first.source, first.author, first.note, first.name) == (DISCOUNT, "ann", "first", "Discount")
    assert [(found.definition_id, found.number) for found in engine.deployments()] == [("discount", 1)]
    with pytest.raises(NotFound, match=r"No decision 'p' is deployed. Deployed: discount, price"):
        engine.decision("p")


def test_an_error_anywhere_in_a_file_publishes_none_of_it(world):
    with pytest.raises(DefinitionError, match="not FEEL"):
        world.engine.publish(f"id: fine\nexpression: 1\n---\n{DISCOUNT.replace('>= 1000', '>= *')}")
    assert world.engine.decisions() == []


def test_another_engine_reads_a_decision_from_the_database(database):
    database.engine.publish(PRICE)
    fresh = WorkflowEngine.durable(database.clock)
    assert fresh.decision("discount").definition.evaluate({"amount": 1}).value == 0


def test_a_running_instance_gets_the_newest_version(world):
    world.engine.publish(DISCOUNT)
    instance = world.engine.create(world.deploy(deciding()), variables={"amount": 1000})
    world.engine.publish(DISCOUNT.replace("0.10", "0.12"))
    instance.start()
    assert instance.get_variable("rate") == 0.12
    assert events(instance, "decision.evaluated")[0].data["version"] == 2


def test_a_missing_decision_is_a_warning_then_an_incident_that_deploying_mends(world):
    definition = ProcessDefinition.from_yaml(deciding())
    assert [problem.code for problem in world.engine.check(definition)] == ["unknown_decision"]
    instance = world.start(deciding(), amount=1000)
    [incident] = instance.incidents()
    assert (incident.kind, incident.node_id) == ("decision", "decide")
    assert "'discount', which is not deployed" in incident.message
    world.engine.publish(DISCOUNT)
    assert {problem.code for problem in world.engine.check(definition)} == {"unset_variable"}
    instance.retry("decide")
    assert (instance.state, instance.get_variable("rate")) == ("completed", 0.1)


@pytest.mark.parametrize(
    ("amount", "words"), [(1000, "rules 2 and 3 match when Order total is 1000"), ("9", "type number")]
)
def test_a_violated_hit_policy_or_a_wrong_input_is_an_incident(world, amount, words):
    world.engine.publish(DISCOUNT.replace("first", "unique"))
    instance = world.start(deciding(), amount=amount)
    assert words in instance.incidents()[0].message
    assert events(instance, "decision.evaluated") == []
    instance.set_variable("amount", 9)
    instance.retry("decide")
    assert (instance.state, instance.get_variable("rate")) == ("completed", 0)


def test_a_result_that_cannot_be_stored_is_an_incident(memory):
    memory.engine.publish("id: discount\nexpression: '[1..2]'")
    assert "Cannot store" in memory.start(deciding()).incidents()[0].message


@pytest.mark.parametrize(
    ("decision", "keys", "expected"),
    [
        (table([1, "a"]), "", {"y": "a"}),
        (table([1, "a"], outputs=[{"label": "unnamed"}]), "", {"t": "a"}),
        (table([1, "a", "b"], outputs=["y", "z"]), "", {"y": "a", "z": "b"}),
        (table([2, "a", "b"], outputs=["y", "z"]), "", {"y": None, "z": None}),
        (table([1, "a", "b"], outputs=["y", "z"], hit_policy="C"), "", {"t": [{"y": "a", "z": "b"}]}),
        (table([2, "a"]), "into: x", {"x": None}),
        (table([1, "a"]), "outputs: {v: =result}", {"v": "a"}),
        (table([1, "a", "b"], outputs=["y", "z"]), "outputs: {v: =z}", {"v": "b"}),
        (table([2, "a"]), "inputs: {x: =x + 1}, into: v", {"v": "a"}),
        (table([1, "a"], [2, "b"]), "for_each: {items: '[2, 1]', as: x, into: v}", {"v": ["b", "a"]}),
        (table(["-", "=today().year > 2000"]), "into: v", {"v": True}),
    ],
)
def test_where_the_result_goes(memory, decision, keys, expected):
    memory.engine.deploy(decision)
    instance = memory.start(deciding(f"decision: =name, {keys}"), x=1, name="t")
    assert instance.snapshot().variables == {"x": 1, "name": "t"} | expected


def test_a_decision_is_evaluated_again_when_its_evidence_goes_stale(memory):
    memory.engine.publish(DISCOUNT)
    instance = memory.start(
        """
id: p
nodes:
  - {id: start, kind: start}
  - {id: decide, kind: business_rule_task, decision: discount, inputs: {}, into: rate}
  - {id: wait, kind: user_task}
  - {id: done, kind: end}
edges: [start -> decide -> wait -> done]
completion: [decide]
""",
        amount=1,
    )
    instance.set_variable("amount", 1000)
    instance.complete_task("wait")
    assert (instance.state, instance.get_variable("rate")) == ("completed", 0.1)


def test_an_exported_instance_brings_its_decisions_along(world):
    world.engine.publish(DISCOUNT)
    data = world.engine.create(world.deploy(deciding()), variables={"amount": 1000}).export()
    restored = WorkflowEngine.in_memory().restore(data)
    restored.start()
    assert restored.get_variable("rate") == 0.1
