import json

from tests.analysis.drawing import model, scope, service
from workflow_engine.analysis import FieldChange, diff
from workflow_engine.definition import ProcessDefinition

LINE = "id: p\nnodes: [{id: s, kind: start}, {id: e, kind: end}]\n"


def sentences(old, new):
    return [change.sentence for change in diff(old, new)]


def test_layout_and_flow_ids_are_no_change():
    old = ProcessDefinition.from_yaml(f"{LINE}edges: [s -> e]")
    new = ProcessDefinition.from_yaml(
        f"{LINE}edges: [{{id: f, source: s, target: e}}]\nlayout: {{s: [1, 2, 36, 36]}}"
    )
    assert new.process.layout
    assert diff(old, new) == []


def test_added_and_removed_elements():
    assert sentences(model("start -> a -> end"), model("start -> b -> end", b=service(label="Pay"))) == [
        "Added the service task 'Pay'.",
        "Removed the task 'a'.",
        "Added the flow from 'start' to 'Pay'.",
        "Added the flow from 'Pay' to 'end'.",
        "Removed the flow from 'start' to 'a'.",
        "Removed the flow from 'a' to 'end'.",
    ]


def test_changed_settings_come_with_before_and_after():
    old = model("sub", sub=scope("a", a=service(retry={"max_retries": 3}, inputs={"x": 1}, timeout="5s")))
    new = model("sub", sub=scope("a", a=service(retry={"max_retries": 5}, inputs={"x": True})))
    (change,) = diff(old, new)
    assert (change.element, change.kind) == ("a", "changed")
    assert FieldChange("retry.max_retries", 3, 5) in change.fields
    assert change.sentence == (
        "Changed the service task 'a': inputs x from 1 to true; timeout removed; "
        "retry max_retries from 3 to 5."
    )
    assert json.loads(json.dumps(change.to_dict()))["fields"][1] == {
        "name": "timeout",
        "before": "5s",
        "after": None,
    }


def test_the_settings_of_the_process_have_no_element():
    (change,) = diff(model("a"), model("a", top={"variables": [{"name": "amount"}]}))
    assert (change.element, change.sentence) == (None, "Changed the process: variables amount added.")


def test_conditions_and_their_order_count():
    old = model("start -> xor -[x > 1]-> a", "xor -[x > 2]-> b")
    assert sentences(old, model("start -> xor -[x > 2]-> b", "xor -[x > 0]-> a")) == [
        """Changed the exclusive gateway 'xor': order of conditions from ["a", "b"] to ["b", "a"].""",
        "Changed the flow from 'xor' to 'a': condition from 'x > 1' to 'x > 0'.",
    ]


def test_a_move_into_a_subprocess_is_a_change():
    (change,) = diff(model("a", sub=scope("b")), model(sub=scope("a", "b")))
    assert change.fields == (FieldChange("container", None, "sub"),)


def test_an_element_without_a_label_is_named_by_its_place():
    new = model("a -> Event_0a1b2c3", Event_0a1b2c3={"kind": "end"})
    assert sentences(model("a"), new) == [
        "Added the end event after 'a'.",
        "Added the flow from 'a' to the end event after 'a'.",
    ]
