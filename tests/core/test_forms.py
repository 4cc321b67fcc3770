"""The engine checks the answers to a form, and tells how the form stands with some of them."""

import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from workflow_engine import InvalidAnswers, ProcessDefinition, WorkflowEngine
from workflow_engine.definition.forms import MAX_ROWS

OUTCOME = {"name": "decision", "type": "outcome", "choices": [{"value": "yes", "label": "Approve"}, "no"]}
ITEMS = {
    "name": "items",
    "type": "table",
    "columns": [
        {"name": "price", "type": "money", "currency": "EUR", "required": True},
        {"name": "count", "type": "number", "default": 1},
        {
            "name": "sum",
            "type": "money",
            "currency": "EUR",
            "read_only": True,
            "default": "=price.amount * count",
        },
    ],
}


def deployed(**keys):
    engine = WorkflowEngine.in_memory()
    nodes = [{"id": "ask", "kind": "user_task", **keys.pop("task", {})}, {"id": "wait", "kind": "user_task"}]
    engine.deploy(
        ProcessDefinition.from_yaml(json.dumps({"id": "p", "nodes": nodes, "edges": ["ask -> wait"], **keys}))
    )
    return engine


def asking(*form, variables=None, **task):
    return deployed(task={"form": form, **task}).start("p", variables=variables)


def stored(form, answers, variables=None):
    instance = asking(*form, variables=variables)
    instance.complete_task("ask", answers)
    return instance.snapshot().variables


def refused(form, answers, variables=None):
    with pytest.raises(InvalidAnswers) as refusal:
        stored(form, answers, variables)
    return refusal.value


def state(instance, answers=None):
    return instance.engine.task_form_state(instance.tasks()[0].id, answers)


def euros(amount):
    return {"amount": amount, "currency": "EUR"}


MONEY = {"type": "money", "currency": "EUR"}
SEVERAL = {"type": "choice", "choices": ["a", "b", "c"], "multiple": True}


@pytest.mark.parametrize(
    ("field", "answer", "value"),
    [
        (MONEY, Decimal("9999999999999.99"), euros(9999999999999.99)),
        (MONEY, euros("0.10"), euros(0.1)),
        (
            MONEY | {"currency": ["EUR", "KWD"]},
            {"amount": 1.125, "currency": "KWD"},
            {"amount": 1.125, "currency": "KWD"},
        ),
        ({"type": "datetime"}, "2030-01-31T09:00+01:00", "2030-01-31T09:00:00+01:00"),
        ({"type": "email"}, " o'hara@bücher.example ", "o'hara@bücher.example"),
        ({"type": "email"}, "", None),
        ({"type": "url"}, "https://example.com/a?b=1", "https://example.com/a?b=1"),
        ({"type": "checkbox"}, None, False),
        (SEVERAL, ["c", "a"], ["c", "a"]),
        (SEVERAL, None, []),
        ({"type": "choice", "choices": '=[{value: 1, label: "One"}]'}, 1, 1),
    ],
)
def test_an_answer_is_stored_in_one_form(field, answer, value):
    assert stored([{"name": "a", **field}], {"a": answer}) == {"a": value}


@pytest.mark.parametrize(
    ("field", "answer", "fault"),
    [
        (MONEY, 1.005, "at most 2 decimals in EUR"),
        (MONEY | {"currency": "JPY"}, 1.5, "no decimals in JPY"),
        (MONEY, {"amount": 1, "currency": "USD"}, "must be in EUR"),
        (MONEY | {"currency": ["EUR", "USD"]}, 1, "must be in EUR or USD"),
        (MONEY | {"currency": "=unknown"}, euros(1), "has no currency"),
        (MONEY | {"max": 10}, 10.01, "at most 10"),
        (MONEY, 10**13, "at most 13 digits"),
        (MONEY, True, "must be money"),
        (MONEY, euros(1) | {"paid": True}, "must be money"),
        ({"type": "datetime"}, datetime(2030, 1, 1), "with a zone"),
        ({"type": "datetime", "min": "2030-01-01T01:00Z"}, datetime(2030, 1, 1, tzinfo=UTC), "or later"),
        ({"type": "email"}, "a@b.example\nBcc: c@d.example", "e-mail address"),
        *(
            ({"type": "url"}, it, "a link")
            for it in ("javascript:alert(1)", "//a.example", "http://", "http://a\\@b")
        ),
        ({"type": "checkbox", "required": True}, False, "must be ticked"),
        ({"type": "file"}, {"name": "a"}, "must be a file"),
        (SEVERAL, "a", "must be a list"),
        (SEVERAL, ["a", "a"], "twice"),
        (SEVERAL, ["a", "x"], "one of 'a', 'b', 'c'"),
        (SEVERAL | {"max": 1}, ["a", "b"], "at most 1 entry"),
        (SEVERAL | {"required": True}, [], "needs a value"),
        ({"type": "choice", "choices": "=unknown"}, "a", "nothing to choose from"),
        ({"type": "choice", "choices": "=[]"}, "a", "nothing to choose from"),
        (OUTCOME, None, "needs a value"),
        (OUTCOME, "Approve", "one of 'yes', 'no'"),
        (ITEMS, [{"price": 1, "free": True}], "has no column 'free', which row 1 gives"),
        (ITEMS, [5], "mapping of columns"),
        (ITEMS, [{"price": 1}] * (MAX_ROWS + 1), "at most 500 rows"),
        (ITEMS | {"min": 1}, None, "at least 1 row"),
    ],
)
def test_an_answer_that_does_not_fit_is_refused(field, answer, fault):
    refusal = refused([field | {"name": "a"}], {"a": answer})
    assert fault in str(refusal)
    assert fault in refusal.errors["a",]


ABROAD = [
    {"name": "fee", "type": "number", "required": True, "show_if": 'starts with(iban, "CH")'},
    {"name": "iban", "required": True, "show_if": "abroad"},
    {"name": "abroad", "type": "checkbox"},
]


def test_a_hidden_field_is_not_required_not_stored_and_not_seen():
    assert stored(ABROAD, {"abroad": False, "iban": "CH1", "fee": "nonsense"}) == {"abroad": False}
    assert list(refused(ABROAD, {"abroad": True, "iban": "CH1"}).errors) == [("fee",)]


def test_hiding_a_field_clears_an_earlier_answer_but_no_other_variable():
    instance = asking(*ABROAD, loop={"while": "abroad"}, variables={"fee": 7})
    instance.complete_task("ask", {"abroad": True, "iban": "DE1"})
    instance.complete_task("ask", {"abroad": False})
    assert instance.snapshot().variables == {"abroad": False, "iban": None, "fee": 7}


def test_hiding_a_field_clears_the_start_forms_answer_to_it():
    engine = deployed(form=ABROAD, task={"form": ABROAD})
    instance = engine.start("p", variables={"abroad": True, "iban": "DE1"})
    instance.complete_task("ask", {"abroad": False})
    assert instance.snapshot().variables == {"abroad": False, "iban": None}


def test_leaving_an_answer_out_does_not_escape_a_rule():
    form = [{"name": "amount", "type": "number"}, {"name": "why", "required": "=amount > 100"}]
    assert list(refused(form, {}, {"amount": 500}).errors) == [("why",)]
    assert stored(form, {"amount": None}, {"amount": 500}) == {"amount": None}


def test_a_labelled_choice_sent_whole_does_not_escape_a_rule():
    kind = {"name": "kind", "type": "choice", "choices": [{"value": "car", "label": "A car"}]}
    form = [kind, {"name": "why", "required": '=kind = "car"'}]
    assert list(refused(form, {"kind": kind["choices"][0]}).errors) == [("why",)]


def test_a_comment_can_be_required_for_one_outcome_and_no_outcome_is_preselected():
    form = [{"name": "why", "required": '=decision = "no"'}, OUTCOME]
    assert stored(form, {"decision": "yes"}) == {"decision": "yes"}
    assert list(refused(form, {"decision": "no", "why": " "}).errors) == [("why",)]
    instance = asking(*form, variables={"decision": "no"})
    for answers in (None, {}):
        why, decision = state(instance, answers).fields
        assert (why.field.required, decision.field.default) == (False, None)


def test_no_answer_changes_a_read_only_field():
    form = [
        {"name": "amount", "type": "number", "read_only": True},
        {"name": "tax", "type": "number", "read_only": True, "default": "=amount / 10"},
        {"name": "hint", "type": "note", "text": "Hello"},
    ]
    assert stored(form, {"amount": 1, "tax": 0, "hint": "x"}, {"amount": 50}) == {"amount": 50, "tax": 5}


@pytest.mark.parametrize(
    "keys",
    [
        {"show_if": "secret > 1"},
        {"show_if": "secret"},
        {"show_if": "missing > 1"},
        {"required": "=secret > 1"},
        {"check": {"rule": "a > missing"}},
        {"type": "choice", "choices": "=secret"},
        {"read_only": True, "default": "=number(secret) + date(secret)"},
    ],
)
def test_an_expression_that_cannot_be_evaluated_stops_the_form_and_reveals_nothing(keys):
    refusal = refused([{"name": "a", **keys}], {"a": "x"}, {"secret": "hunter2"})
    assert "of 'a' cannot be evaluated" in str(refusal)
    assert "hunter2" not in str(refusal)


def test_a_null_from_an_unanswered_field_or_an_unset_flag_is_ordinary():
    form = [
        {"name": "start", "type": "date"},
        {"name": "end", "type": "date", "check": {"rule": "end > start", "message": "End after the start."}},
        {"name": "why", "required": True, "show_if": 'start > date("2030-01-01")'},
        {"name": "reply", "required": True, "show_if": "sent_back"},
    ]
    assert stored(form, {"end": "2020-01-01"}) == {"end": "2020-01-01"}
    assert refused(form, {"start": "2021-01-01", "end": "2020-01-01"}).errors == {
        ("end",): "End after the start."
    }


def test_a_table_computes_its_columns_and_totals_exactly():
    total = {"type": "note", "text": '="Total: " + string(sum(items.sum.amount))'}
    instance = asking(total, ITEMS)
    rows = [{"price": 0.1, "count": 1, "sum": 99}, {"price": "0.05", "count": 4.1}]
    note, items = state(instance, {"items": rows}).fields
    assert note.field.text == "Total: 0.31"
    assert [cell.value for cell in items.new_row] == [None, 1, None]
    instance.complete_task("ask", {"items": rows})
    assert [row["sum"] for row in instance.snapshot().variables["items"]] == [euros(0.1), euros(0.21)]


def test_a_fault_names_its_row_and_column():
    refusal = refused([ITEMS], {"items": [{"price": 1}, {"count": 2}]})
    assert refusal.errors == {("items", 1, "price"): "This needs a value."}
    assert "in row 2 of 'items', 'price' needs a value" in str(refusal)


def test_an_empty_cell_does_not_escape_a_rule_about_the_sum():
    rows = {"items": [{"price": 900, "count": 1}, {"price": 1}]}
    assert list(refused([ITEMS | {"check": {"rule": "sum(items.sum.amount) < 100"}}], rows).errors) == [
        ("items",)
    ]
    assert list(
        refused([ITEMS, {"name": "why", "required": "=sum(items.sum.amount) > 99"}], rows).errors
    ) == [("why",)]


def test_given_rows_keep_what_the_person_cannot_change_or_see():
    columns = [{"name": "what", "read_only": True}, {"name": "ok", "type": "checkbox"}]
    form = [{"name": "items", "type": "table", "columns": columns}]
    given = {"items": [{"what": "Desk", "margin": "hunter2"}]}
    answers = {"items": [{"what": "Car", "ok": True}]}
    assert stored(form, answers, given) == {"items": [{"what": "Desk", "margin": "hunter2", "ok": True}]}
    assert "must keep its rows" in str(refused(form, {"items": [{}, {}]}, given))
    assert "hunter2" not in repr(state(asking(*form, variables=given), answers).fields)


def test_the_state_shows_only_what_the_form_shows():
    form = [
        {"name": "salary", "read_only": True, "show_if": "false"},
        {"name": "bonus", "default": "=salary", "show_if": "false"},
        {"type": "note", "text": "=salary", "show_if": "false"},
        {"name": "who", "type": "choice", "choices": '=[{value: 1, label: "Ada", pay: salary}]'},
        {"name": "salary2", "check": {"rule": "true"}},
    ]
    instance = asking(*form, inputs={}, variables={"salary": "hunter2", "salary2": "hunter2"})
    for answers in (None, {}):
        assert "hunter2" not in repr(state(instance, answers))


def test_each_iteration_has_its_own_form():
    form = [{"name": "n", "type": "number", "check": {"rule": "n = item"}}]
    instance = asking(*form, for_each={"items": "[1, 2]"})
    second = instance.tasks()[1].id
    with pytest.raises(InvalidAnswers):
        instance.engine.complete_task(second, {"n": 1})
    instance.engine.complete_task(second, {"n": 2})


START = [*ABROAD, {"name": "limit", "type": "number", "read_only": True}]
LIMIT = [{"name": "limit", "default_value": 5}]


def test_the_start_form_is_checked_before_there_is_an_instance():
    engine = deployed(form=START, variables=LIMIT)
    with pytest.raises(InvalidAnswers, match="Cannot start p: 'iban' needs a value"):
        engine.start("p", "one", {"abroad": True})
    instance = engine.start("p", "one", {"iban": "CH1", "limit": 99, "other": 1})
    assert instance.snapshot().variables == {"abroad": False, "limit": 5, "other": 1}
    assert [it.shown for it in engine.start_form_state("p", {"abroad": True}).fields] == [
        False,
        True,
        True,
        True,
    ]


def test_an_instance_that_was_only_created_is_checked_when_it_starts():
    instance = deployed(form=START, variables=LIMIT).create(
        "p", variables={"abroad": True, "limit": 99, "fee": 1}
    )
    with pytest.raises(InvalidAnswers, match="'iban' needs a value"):
        instance.start()
    instance.start({"iban": "DE1"})
    assert instance.snapshot().variables == {"abroad": True, "iban": "DE1", "limit": 5, "fee": None}
