"""What cannot work shows while an analyst draws, and a simulation asks for what a decision reads."""

from tests.decisions.tables import DISCOUNT
from tests.designer.test_simulation import Run
from workflow_engine import WorkflowEngine

MISSPELT = """
id: p
variables: [{name: x, type: nubmer}]
nodes: [{id: shout, kind: script_task, expression: uper case(x), into: y}]
"""
DECIDING = """
id: p
nodes:
  - {id: start, kind: start}
  - id: box
    kind: subprocess
    nodes: [{id: rate, kind: business_rule_task, decision: discount, inputs: {amount: =total}}]
  - id: ask
    kind: user_task
    form: [{name: team, type: choice, choices: [{value: 1, label: IT}]}]
edges: [start -> box, {source: box, target: ask, condition: rate > 0}]
"""


def test_an_unknown_function_and_type_are_errors_on_the_canvas(desk, drawn):
    problems = desk.post("check", xml=drawn(MISSPELT))["problems"]
    assert [(it["severity"], it["code"], it["element"]) for it in problems] == [
        ("error", "expression", "shout"),
        ("error", "unknown_type", None),
    ]
    assert "did you mean upper case()" in desk.post("expression", text="uper case(x)")["error"]["message"]


def test_a_simulation_asks_for_what_a_decision_reads_and_offers_labelled_choices(desk):
    WorkflowEngine.durable().publish(DISCOUNT)
    run = Run(desk, desk.upload(DECIDING))
    questions = run.scene["moves"][0]["options"][0]["questions"]
    assert [(it["name"], it["type"]) for it in questions] == [("total", "number"), ("tier", "string")]
    [team] = run.start(total="2000", tier="gold").scene["moves"][0]["options"][0]["questions"]
    assert (team["choices"], team["captions"]) == (["1"], ["IT"])
    run.do(None, None, 200, team="1")
    assert (run.variables["rate"], run.variables["team"]) == ("0.15", "1")
