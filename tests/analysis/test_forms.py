"""What the checks say about a form, and how a form goes through files, the diff and a merge."""

import json

import pytest

from workflow_engine import ProcessDefinition, WorkflowEngine
from workflow_engine.analysis import diff

TABLE = {"name": "t", "type": "table"}
OUTCOME = {"name": "o", "type": "outcome", "choices": ["yes", "no", "back"]}


def definition(form, *, at_start=False, **keys):
    nodes = [{"id": "ask", "kind": "user_task", "form": [] if at_start else form}, *keys.pop("nodes", [])]
    document = {"id": "p", "form": form if at_start else [], "nodes": nodes, **keys}
    return ProcessDefinition.from_yaml(json.dumps(document), strict=False)


def findings(form, **keys):
    return [
        f"{it.severity}: {it.message}" for it in WorkflowEngine.in_memory().check(definition(form, **keys))
    ]


@pytest.mark.parametrize("at_start", [False, True])
@pytest.mark.parametrize(
    ("form", "words"),
    [
        (
            [{"name": "a", "currency": "EUR"}],
            "error: The field 'a' has the type text, which does not take 'currency'",
        ),
        ([{"name": "a", "type": "email", "max": 5}], "does not take 'max'"),
        ([{"name": "a", "choices": "=[1]"}], "does not take 'choices'"),
        ([{"type": "note", "text": "Hi", "required": True}], "A note has the type note, which does not take"),
        ([{"name": "a", "type": "money"}], "needs 'currency'"),
        ([{"name": "a", "type": "money", "currency": ["EUR", "EURO"]}], "a code such as EUR"),
        (
            [{"name": "a", "type": "money", "currency": "EUR", "max": "=5"}],
            "error: The field 'a' has a 'max'",
        ),
        ([OUTCOME, OUTCOME | {"name": "p"}], "only one outcome"),
        ([TABLE], "needs columns"),
        ([TABLE | {"columns": [OUTCOME]}], "The column 'o' cannot have the type outcome"),
        ([TABLE | {"columns": [{"name": "a"}, {"name": "a"}]}], "'a' appears twice in the columns of 't'"),
        ([TABLE | {"columns": [{"name": "a", "show_if": "1 +"}]}], "error: In 'form'"),
        ([TABLE | {"columns": [{"name": "a", "show_if": "count(t) > 1"}]}], "Break that circle"),
        ([{"name": "a", "show_if": "b != null"}, {"name": "b", "show_if": "a != null"}], "Break that circle"),
        ([{"name": "a", "show_if": "a != null"}], "depends on its own answer"),
        ([{"name": "abroad"}, {"name": "b", "required": "=abrod"}], "reads 'abrod'"),
        ([{"name": "a", "check": {"rule": "lenght(a) > 1"}}], "error: In 'form' of"),
        ([{"name": f"a{n}", "show_if": "true"} for n in range(201)], "200 fields"),
        ([{"name": "total", "type": "money", "currency": "EUR"}], "variable of the type 'number'"),
    ],
)
def test_a_mistake_is_named(form, words, at_start):
    found = findings(form, at_start=at_start, variables=[{"name": "total", "type": "number"}])
    assert any(words in it for it in found), found


EVERYTHING = [
    {"type": "note", "text": "=string(sum(t.sum))", "group": "Totals"},
    TABLE
    | {
        "min": 1,
        "check": {"rule": "count(t) < 9", "message": "Too many."},
        "columns": [
            {"name": "n", "type": "number", "required": "=count(t) > 1"},
            {"name": "sum", "type": "number", "read_only": True, "default": "=n * 2"},
        ],
    },
    {"name": "who", "type": "user", "multiple": True, "groups": ["a, b"], "show_if": "initiator != null"},
    {"name": "c", "type": "choice", "choices": "=t.n"},
    {"name": "m", "type": "money", "currency": ["EUR", "USD"], "max": 9.99},
    {"name": "at", "type": "datetime", "min": "2030-01-01T00:00Z"},
    {"name": "ok", "type": "checkbox", "required": True},
]


@pytest.mark.parametrize("at_start", [False, True])
def test_a_sound_form_has_no_findings_and_survives_both_formats(at_start):
    assert findings(EVERYTHING, at_start=at_start) == []
    original = definition(EVERYTHING, at_start=at_start)
    converted = ProcessDefinition.from_bpmn(original.to_bpmn())
    assert converted.to_yaml(layout=False) == original.to_yaml(layout=False)
    assert not converted.problems


def test_the_diff_names_the_column_that_changed():
    before, after = (definition([TABLE | {"columns": [{"name": "a", "max": it}]}]) for it in (1, 2))
    assert [it.name for change in diff(before, after) for it in change.fields] == ["form.t.columns.a.max"]


def test_an_outcome_that_nothing_handles_is_named():
    nodes = [{"id": it, "kind": "task"} for it in ("pay", "refuse")]
    [unread] = findings([OUTCOME], nodes=nodes[:1], edges=["ask -> pay"])
    assert "No condition reads the outcome 'o'" in unread
    edges = [
        {"source": "ask", "target": to, "condition": f'o = "{it}"'}
        for to, it in [("pay", "yes"), ("refuse", "no")]
    ]
    assert any(
        'no condition is true when o is "back"' in it for it in findings([OUTCOME], nodes=nodes, edges=edges)
    )
