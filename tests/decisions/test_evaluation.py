"""Hit policies, dependencies, and what cannot be evaluated."""

from datetime import date
from decimal import Decimal

import pytest

from tests.decisions.tables import DISCOUNT, PRICE, table
from workflow_engine.decisions import DecisionDefinition
from workflow_engine.errors import DecisionError, DefinitionError

STEPS = ([">= 1", 10], [">= 2", 30], [">= 3", 20], [">= 4", 10])
RANKED = [{"name": "y", "values": [20, 30, 10]}]


def outcome(definition, **variables):
    result = definition.evaluate(variables)
    return result.value, [rule.number for rule in result.rules]


@pytest.mark.parametrize(
    ("keys", "value", "rules", "unmatched"),
    [
        ({"hit_policy": "first"}, 10, [1], None),
        ({"hit_policy": "priority"}, 20, [3], None),
        ({"hit_policy": "rule order"}, [10, 30, 20, 10], [1, 2, 3, 4], []),
        ({"hit_policy": "OUTPUT ORDER"}, [20, 30, 10, 10], [3, 2, 1, 4], []),
        ({"hit_policy": "C"}, [10, 30, 20, 10], [1, 2, 3, 4], []),
        ({"aggregation": "sum"}, 70, [1, 2, 3, 4], None),
        ({"aggregation": "min"}, 10, [1, 2, 3, 4], None),
        ({"aggregation": "max"}, 30, [1, 2, 3, 4], None),
        ({"aggregation": "count"}, 4, [1, 2, 3, 4], 0),
    ],
)
def test_hit_policies(keys, value, rules, unmatched):
    steps = table(*STEPS, outputs=RANKED, **keys)
    assert outcome(steps, x=4) == (value, rules)
    assert outcome(steps, x=0) == (unmatched, [])


def test_unique_allows_one_rule():
    assert outcome(table(*STEPS), x=1) == (10, [1])
    with pytest.raises(
        DecisionError, match="rules 1, 2 and 3 match when x is 3, but the hit policy 'unique'"
    ):
        table(*STEPS).evaluate({"x": 3})


def test_any_needs_the_rules_to_agree():
    agreeing = table([">= 1", 1], [">= 2", "=2 - 1"], [">= 3", True], hit_policy="any")
    assert outcome(agreeing, x=2) == (1, [1, 2])
    with pytest.raises(DecisionError, match="needs them to agree"):
        agreeing.evaluate({"x": 3})


def test_priority_goes_by_the_outputs_that_list_values_from_left_to_right():
    outputs = ["note", {"name": "a", "values": ["high", "low"]}, {"name": "b", "values": [2, 1]}]
    rules = (["-", "p", "low", 2], ["-", "q", "high", 1], ["-", "r", "high", 2], ["-", "s", "odd", 2])
    assert outcome(table(*rules, outputs=outputs, hit_policy="output_order"))[1] == [3, 2, 1, 4]
    assert outcome(table(*rules, outputs=outputs, hit_policy="priority"))[0] == {
        "note": "r",
        "a": "high",
        "b": 2,
    }


@pytest.mark.parametrize(
    ("keys", "value"), [({}, 7), ({"hit_policy": "collect"}, [7]), ({"aggregation": "count"}, 7)]
)
def test_the_default_stands_in_when_no_rule_matches(keys, value):
    assert outcome(table([1, 1], outputs=[{"default": "=x + 2"}], **keys), x=5) == (value, [])


@pytest.mark.parametrize(
    ("cell", "passing", "failing"),
    [
        ("gold", "gold", "Gold"),
        ("no", "no", "false"),
        ('"a", "b"', "b", "c"),
        ([1, "> 5"], 6, 2),
        ("(1..5]", 5, 1),
        ("(1..5]", 2, None),
        ('not("a")', "b", "a"),
        (None, None, 0),
        (True, True, False),
        ("=limit", 3, 4),
        ("<= limit", 3, None),
        ("? > 1 and ? < limit", 2, 3),
        ('=starts with(?, "ab")', "abc", "b"),
        ('=starts with(?, "ab")', "abc", None),
        (0.1, Decimal("0.1"), 0.2),
    ],
)
def test_cells(cell, passing, failing):
    one = table([cell, "hit"])
    assert [one.evaluate({"x": x, "limit": 3}).value for x in (passing, failing)] == ["hit", None]


def test_a_date_may_come_as_text():
    due = table(['< date("2030-01-01")', "=x"], inputs=[{"expression": "x", "type": "date"}])
    assert outcome(due, x=date(2029, 1, 1)) == (date(2029, 1, 1), [1])
    assert due.evaluate({"x": "2029-01-01"}).inputs == (("x", date(2029, 1, 1)),)
    text = "id: age\nvariables: [{name: born, type: date}]\nexpression: born.year"
    assert DecisionDefinition.from_yaml(text).evaluate({"born": "1990-05-01"}).value == 1990


@pytest.mark.parametrize(
    ("definition", "x", "words"),
    [
        (table(["> 5", 1], ["-", 2], hit_policy="first"), "9", r"`> 5` \(rule 1\): cannot compare"),
        (table([5, 1], inputs=[{"expression": "x", "type": "number"}]), "5", 'type number, but is "5"'),
        (table(["-", 1], inputs=[{"expression": "x", "values": ["a"]}]), "b", 'it is "b", but may only be'),
        (table(["-", 1], ["-", 2]), "a" * 5000, 'x is "a{78}…, but'),
        (table(["-", "=1 / x"]), 0, r"`1 / x` \(rule 1\)"),
        (table(["-", "a"], ["-", 1], aggregation="sum"), 0, "cannot take the sum"),
        (table(["-", "=for i in 1..x return i"]), 10**9, r"\(rule 1\)"),
        (table(["-", 1]), object(), "is not data"),
    ],
)
def test_what_cannot_be_evaluated_is_an_error_and_never_a_quiet_miss(definition, x, words):
    with pytest.raises(DecisionError, match=words):
        definition.evaluate({"x": x})


def test_a_faulty_cell_does_no_harm_in_a_rule_that_fails_anyway():
    mixed = table(["> 5", "number", 1], ["-", "text", 2], inputs=["x", "kind"])
    assert outcome(mixed, x="a", kind="text") == (2, [2])


def test_a_table_with_an_error_is_not_evaluated():
    with pytest.raises(DefinitionError, match="not FEEL"):
        table(["> >", 1]).evaluate()


def test_the_result_tells_how_it_came_about():
    price = DecisionDefinition.from_yaml(PRICE)
    assert price.variables == {"amount": "number", "tier": "string"}
    discount = {
        "decision": "discount",
        "name": "Discount",
        "value": 0.15,
        "inputs": [{"label": "Order total", "value": 2000}, {"label": "tier", "value": "gold"}],
        "rules": [{"number": 1, "output": 0.15, "description": "Large and loyal"}],
        "required": [],
    }
    result = price.evaluate({"amount": 2000, "tier": "gold", "discount": "a variable of that name"})
    assert result.to_dict() == {
        "decision": "price",
        "name": "price",
        "value": 1700,
        "inputs": [],
        "rules": [],
        "required": [discount],
    }


@pytest.mark.parametrize("name", ["discount", "Discount", "rate", "off/on"])
def test_a_required_result_goes_by_its_id_its_name_or_its_output(name):
    text = f"id: top\nrequires: discount\nexpression: {name}\n---\nas: off/on\n{DISCOUNT}"
    assert DecisionDefinition.from_yaml(text).evaluate({"amount": 1000}).value == Decimal("0.1")


def test_a_declared_variable_is_not_hidden_by_a_required_output():
    text = f"id: top\nrequires: discount\nvariables: [rate]\nexpression: rate\n---\n{DISCOUNT}"
    assert DecisionDefinition.from_yaml(text).evaluate({"rate": 7}).value == 7


def test_a_decision_that_many_require_is_evaluated_once():
    layers = [f"id: d{n}\nrequires: [d{n + 1}, d{n + 2}]\nexpression: d{n + 1} + d{n + 2}" for n in range(60)]
    text = "\n---\n".join([*layers, "id: d60\nexpression: 1", "id: d61\nexpression: 0"])
    result = DecisionDefinition.from_yaml(text).evaluate()
    assert (result.value, len(result.required)) == (2504730781961, 61)
