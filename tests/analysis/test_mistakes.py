"""What can be read and cannot work: it blocks publishing, still deploys, and its incident says what to do."""

import json

import pytest

from tests.analysis.drawing import model, service
from tests.decisions.tables import DISCOUNT, dmn, table
from workflow_engine import DecisionDefinition, DefinitionError, Handler, ProcessDefinition, WorkflowEngine
from workflow_engine.analysis import check
from workflow_engine.feel import FeelError, evaluate, parse

BAD = "uper case(x)"
HINT = "there is no function 'uper case'; did you mean upper case()?"
USER = {"kind": "user_task"}
PLACES = {
    "accept": service(accept=BAD),
    "expression": {"kind": "script_task", "expression": BAD, "into": "y"},
    "activation": {"kind": "complex_gateway", "activation": BAD},
    "inputs": service(inputs={"a": {"deep": [f"={BAD}"]}}),
    "outputs": service(outputs={"a": f"={BAD}"}),
    "output": {"kind": "end", "output": f"={BAD}"},
    "process": {"kind": "call_activity", "process": f"={BAD}"},
    "decision": {"kind": "business_rule_task", "decision": f"={BAD}"},
    **{key: USER | {key: f"={BAD}"} for key in ("assignee", "groups", "due")},
    "groups list": USER | {"groups": ["a", f"={BAD}"]},
    "form": USER | {"form": [{"name": "a", "default": f"={BAD}"}]},
    **{f"for_each {key}": {"for_each": {key: BAD}} for key in ("items", "count")},
    **{f"for_each {key}": {"for_each": {"count": 2, "into": "y", key: BAD}} for key in ("until", "collect")},
    "loop": {"loop": {"while": BAD}},
    "condition": {"kind": "catch", "condition": BAD},
    "signal": {"kind": "throw", "signal": f"={BAD}"},
    "message name": {"kind": "receive_task", "message": f"={BAD}"},
    "message key": {"kind": "catch", "message": {"name": "m", "key": BAD}},
    **{
        f"timer {key}": {"kind": "catch", "timer": {key: f"={BAD}"}}
        for key in ("duration", "date", "cycle", "cron")
    },
    "timer zone": {"kind": "catch", "timer": {"cron": "@daily", "zone": f"={BAD}"}},
}


def errors(definition):
    return [
        problem for problem in WorkflowEngine.in_memory().check(definition) if problem.severity == "error"
    ]


def assert_deploys_and_is_not_published(definition):
    engine = WorkflowEngine.in_memory()
    with pytest.raises(DefinitionError):
        engine.publish(definition.source)
    assert engine.deploy(definition).number == 1


@pytest.mark.parametrize("place", PLACES)
def test_an_unknown_function_is_found_in_every_key_and_both_formats(place):
    written = ProcessDefinition.from_yaml(model("start -> it", it=PLACES[place]).source)
    for definition in (written, ProcessDefinition.from_bpmn(written.to_bpmn())):
        [problem] = errors(definition)
        assert (problem.code, problem.element) == ("expression", "it")
        assert problem.message == f"In '{place.split()[0]}' of 'it', `{BAD}` gives null: {HINT}"
        assert_deploys_and_is_not_published(definition)


def test_it_is_found_on_a_flow_inside_a_subprocess_of_a_called_process():
    source = f"""
id: main
nodes: [{{id: call, kind: call_activity, process: child}}]
---
id: child
nodes:
  - id: box
    kind: subprocess
    nodes: [{{id: a, kind: task}}, {{id: b, kind: task}}]
    edges:
      - source: a
        target: b
        condition: {BAD} = "A"
"""
    [problem] = errors(ProcessDefinition.from_yaml(source))
    assert (problem.element, problem.line, problem.message[-len(HINT) :]) == ("a_to_b", 13, HINT)


@pytest.mark.parametrize(
    "written",
    [
        table(["-", f"={BAD}"]),
        table([f"={BAD}", 1]),
        table(["-", 1], inputs=[BAD]),
        table(["-", 1], inputs=[{"expression": "x", "values": f"={BAD}"}]),
        table(["-", 1], outputs=[{"name": "y", "values": f"={BAD}"}]),
        table(["-", 1], outputs=[{"name": "y", "default": f"={BAD}"}]),
        DecisionDefinition.from_yaml(f"{{id: t, expression: {BAD}}}"),
    ],
)
def test_it_is_found_in_every_part_of_a_decision(written):
    for definition in (
        DecisionDefinition.from_yaml(written.source),
        DecisionDefinition.from_dmn(written.to_dmn()),
    ):
        [problem] = errors(definition)
        assert problem.message.endswith(HINT)
        assert_deploys_and_is_not_published(definition)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("upper case(a, b)", "write upper case(string)"),
        ("substring(strng: a, start position: 1)", "no parameter 'strng' (did you mean 'string'?)"),
        ("substring(string: a)", "wrong arguments"),
        ("smu(a)", "did you mean sum()?"),
        ("toUpperCase(a)", "did you mean upper case()?"),
        ("len(a)", "did you mean string length() or count()?"),
        ("a.b.contains(1)", "a value has no methods; write contains(...) around it"),
        ("for x in a return if x then [{y: nope(x)}] else 1", "no function 'nope'"),
        ("a[uper case(name) = 1]", "did you mean upper case()?"),
        ("{twice: function(x) x * 2, r: twice(1, 2)}", "write twice(x)"),
        ("{twice: function(x) x * 2, r: twice(y: 1)}", "no parameter 'y'"),
        ("{twice: function(x) x * 2, r: twise(1)}", "did you mean twice()?"),
        ("{count: 3, n: count(a, b)}", "write count(list)"),
        ("{f: 3, n: f(1)}", "'f' is a value"),
        ("[{f: function(x) x}, f(1)]", "no function 'f'"),
    ],
)
def test_a_call_that_cannot_work(text, words):
    [mistake] = parse(text).mistakes
    assert words in mistake


@pytest.mark.parametrize(
    "text",
    [
        "{twice: function(x) x * 2, r: twice(x: 2)}.r",
        "{f: function(n) if n < 2 then 4 else g(n - 1), g: function(n) f(n), r: f(3)}.r",
        "{count: function(a, b) a + b, r: count(2, 2)}.r",
        "{apply: function(f) f(2, 2), f: function(x) x, r: apply(function(a, b) a + b)}.r",
        "(for f in [function(x) x] return f(4))[1]",
        "{lib: {twice: function(x) x * 2}, r: lib.twice(2)}.r",
        "{make: function(n) function(x) x * n, twice: make(2), r: twice(2)}.r",
        "{f: function(x) x, r: [{f: function(a, b) a + b}][f(2, 2) = 4][1].f(2, 2)}.r",
        "(function(x) x)(4)",
        "{count: 3, r: count([1, 2, 3, 4])}.r",
    ],
)
def test_a_function_that_the_expression_defines_is_no_mistake(text):
    assert (parse(text).mistakes, evaluate(text)) == ((), 4)


def test_a_misspelt_type_in_an_expression_is_offered_its_spelling():
    with pytest.raises(FeelError, match=r"there is no type 'nubmer'; did you mean number\?"):
        parse("x instance of list<nubmer>")


def typed(type_, **keys):
    return model("start -> end", top={"variables": [{"name": "x", "type": type_, **keys}]})


def test_an_unknown_type_blocks_publishing_wherever_it_stands():
    local = model("box", box={"kind": "subprocess", "variables": [{"name": "x", "type": "nubmer"}]})
    form = model("it", it=USER | {"form": [{"name": "x", "type": "number"}]}).to_bpmn()
    column = table(["-", 1], inputs=[{"expression": "x", "type": "nubmer"}])
    for definition in (
        ProcessDefinition.from_yaml(typed("nubmer").source),
        ProcessDefinition.from_bpmn(local.to_bpmn()),
        ProcessDefinition.from_bpmn(form.replace('"number"', '"nubmer"')),
        DecisionDefinition.from_dmn(column.to_dmn()),
        table(["-", 1], outputs=[{"name": "y", "type": "nubmer"}]),
        table(["-", 1], variables=[{"name": "x", "type": "nubmer"}]),
    ):
        [problem] = errors(definition)
        assert (problem.code, problem.message[-22:]) == ("unknown_type", "Did you mean 'number'?")
        assert_deploys_and_is_not_published(definition)


@pytest.mark.parametrize(
    ("type_", "default", "words"),
    [
        ("Number", None, "Write 'type: number'"),
        ("bool", None, "Write 'type: boolean'"),
        ("number", "many", "'default_value' does not fit"),
        ("integer", 1.5, "'default_value' does not fit"),
        ("date", "soon", "'default_value' does not fit"),
    ],
)
def test_a_type_that_does_not_do_its_work_is_a_warning(type_, default, words):
    [problem] = check(typed(type_, default_value=default))
    assert (problem.severity, words in problem.message) == ("warning", True)


def test_a_type_that_a_dmn_file_defines_is_known_in_yaml_too():
    definition = DecisionDefinition.from_dmn(
        dmn("""<itemDefinition name="tOrder"><itemComponent name="total"/></itemDefinition>
        <decision id="t"><decisionTable><output name="y" typeRef="tOrder"/></decisionTable></decision>""")
    )
    assert errors(definition) == errors(DecisionDefinition.from_yaml(definition.to_yaml())) == []


@pytest.mark.parametrize(
    ("keys", "hint"),
    [
        (
            "kind: service_task, version: 2",
            "Unknown key 'version'. A service task has no such setting. Remove it.",
        ),
        (
            "kind: script_task, version: 2",
            "Unknown key 'version'. A script task has no such setting. Remove it.",
        ),
        (
            "kind: user_task, urgency: 1",
            "Unknown key 'urgency'. A user task has no such setting. Remove it.",
        ),
        ("kind: task, asignee: ada", "Unknown key 'asignee'. A task has no such setting. Remove it."),
        ("asignee: ada, kind: user_task", "Unknown key 'asignee'. Did you mean 'assignee'?"),
        ("kind: service_task, retries: 3", "Unknown key 'retries'. Did you mean 'retry'?"),
        ("kind: task, name: Pay", "Unknown key 'name'. Did you mean 'label'?"),
        ("kind: task, output: 1", "A task does not take 'output'. Did you mean 'outputs'?"),
    ],
)
def test_a_hint_offers_only_a_close_key_of_that_kind(keys, hint):
    definition = ProcessDefinition.from_yaml(f"{{id: p, nodes: [{{id: a, {keys}}}]}}", strict=False)
    assert hint in [problem.message for problem in definition.problems]


def test_what_a_registered_handler_overrides_or_cannot_bear_is_named():
    definition = model("it", it=service(effect="none", timeout="5m"))
    weaker, slow = check(definition, {"work": Handler("work", print, inline=True)})
    assert "ignores 'effect', because the handler 'work' declares 'once'" in weaker.message
    assert slow.code == "long_inline"
    assert check(definition, {"work": Handler("work", print, effect="none")}) == []


def old(expression):
    return f"""
id: old
variables: [{{name: x, type: nubmer}}]
nodes:
  - {{id: wait, kind: user_task, label: =x, form: [{{name: a, choices: [1]}}]}}
  - {{id: shout, kind: script_task, expression: {json.dumps(expression)}, into: loud}}
  - {{id: done, kind: end, outputs: {{x: =1 / 0}}, timeout: 1h}}
edges: [wait -> shout -> done]
"""


def test_a_deployed_version_starts_migrates_and_is_mended_as_its_incident_says(world):
    instance = world.start(old(BAD), x="a")
    world.deploy(old(f"{BAD} + null"))
    instance.migrate(2)
    instance.complete_task("wait")
    [incident] = instance.incidents()
    assert incident.message.endswith(
        f"{HINT} Correct the expression, publish the process, migrate the instance to it, then retry."
    )
    world.deploy(old("upper case(x)"))
    instance.migrate(3)
    instance.retry("shout")
    assert (instance.state, instance.get_variable("loud"), instance.get_variable("x")) == (
        "completed",
        "A",
        "a",
    )


@pytest.mark.parametrize(
    ("definition", "remedy"),
    [
        (model("it", it=PLACES["expression"] | {"expression": "1 / x"}), "Correct the variables"),
        (model("it", it=PLACES["expression"] | {"expression": "1 / 0"}), "Correct the expression"),
        (model("it", it=PLACES["expression"] | {"expression": "count(x, x)"}), "Correct the expression"),
        (model(f'xor -[{BAD} = "A"]-> a'), f"{HINT} Correct the expression"),
        (model("it", it={"accept": BAD, "inputs": {}}), f"{HINT} Correct 'accept'"),
        (model("it", it={"kind": "business_rule_task", "decision": "t"}), f"{HINT} Correct the decision"),
    ],
)
def test_the_remedy_of_an_incident_fits_its_cause(memory, definition, remedy):
    memory.engine.deploy(table(["-", f"={BAD}"]))
    [incident] = memory.start(definition.source, x=0).incidents()
    assert remedy in incident.message


def deciding(*chains, top=None, **keys):
    return model(
        *chains or ["it"], top=top, it={"kind": "business_rule_task", "decision": "discount", **keys}
    )


DECLARED = {"variables": [{"name": "amount"}, {"name": "tier"}]}


def test_a_name_that_a_decision_reads_and_its_caller_never_sets(world):
    world.engine.publish(DISCOUNT)
    [problem] = world.engine.check(deciding(top={"variables": [{"name": "amount"}, {"name": "teir"}]}))
    assert (problem.code, problem.element) == ("unset_variable", "it")
    assert "'Discount' reads 'tier', but nothing sets it for 'it'" in problem.message
    assert "Did you mean 'teir'?" in problem.message
    for sound in (
        deciding(top=DECLARED),
        deciding(inputs={"amount": 1}, for_each={"items": "[]", "as": "tier"}),
        model("ask -> it", ask=USER, it={"kind": "business_rule_task", "decision": "discount"}),
    ):
        assert world.engine.check(sound) == []


def test_a_decision_that_begins_to_read_such_a_name_names_its_callers(world):
    world.engine.publish(DISCOUNT)
    world.engine.publish(deciding(top=DECLARED))
    assert world.engine.check(DecisionDefinition.from_yaml(DISCOUNT.replace("0.10", "0.12"))) == []
    [problem] = world.engine.check(DecisionDefinition.from_yaml(DISCOUNT.replace("n: tier", "n: level")))
    assert (problem.code, problem.element) == ("unset_variable", "discount")
    assert "reads 'level', which the process 'p' never sets for 'it'" in problem.message
