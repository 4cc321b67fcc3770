"""Faults of structure, overlaps, gaps and dead rules."""

import re
from itertools import product
from random import Random

import pytest

from tests.decisions.tables import DISCOUNT, PRICE, table
from workflow_engine.decisions import DecisionDefinition, columns

NUMBER = [{"expression": "x", "type": "number"}]
ON_RATE = "id: t\nrequires: discount\ninputs: [rate]\noutputs: [y]\nrules: [{when: 0..0.15, then: 1}]\n"
TEXT = [{"expression": "x", "type": "string"}]


def yaml(text):
    return DecisionDefinition.from_yaml(text, strict=False)


@pytest.mark.parametrize(
    ("definition", "code", "words"),
    [
        (table(["> >", 1]), "expression", "In rule 1, input 1, `> >` is not FEEL"),
        (table(["-", "=1 +"]), "expression", "In rule 1, output 1"),
        (table(["-", 1, 2]), "cell_count", "one cell in 'then' for each output: 1, not 2"),
        (table(["-", 1], inputs=[{"label": "Age"}]), "missing_key", "Input 1 has no expression"),
        (table(["-", 1, 2], outputs=["a", {"label": "b"}]), "missing_key", "Output 2 needs a name"),
        (table(["-", 1], hit_policy="priority"), "hit_policy", "the highest priority first"),
        (
            table(["-", 1], hit_policy="first", aggregation="sum"),
            "hit_policy",
            "needs the hit policy 'collect'",
        ),
        (table(["-", 1, 2], outputs=["a", "b"], aggregation="sum"), "hit_policy", "works on one output"),
        (table(["-", 1], hit_policy="frist"), "bad_value", "Did you mean 'first'?"),
        (table(["> 5", 1], inputs=TEXT), "wrong_type", "cannot test a value of the type string"),
        (table(["1, 2", 1], inputs=NUMBER), "wrong_type", '`"1, 2"` cannot test'),
        (table(["-", 1], expression="1"), "misplaced_key", "a table or an 'expression'"),
        (table(["-", 1], requires="t"), "requires_cycle", "depends on itself"),
        (yaml(PRICE.replace("[discount]", "[discont]")), "unknown_reference", "Did you mean 'discount'?"),
        (yaml(f"{DISCOUNT}---\n{DISCOUNT}"), "duplicate_id", "two decisions called 'discount'"),
        (yaml("id: t\noutputs: []"), "missing_key", "nothing to decide"),
    ],
)
def test_errors(definition, code, words):
    [error] = [problem for problem in definition.problems if problem.severity == "error"]
    assert error.code == code
    assert words in error.message


@pytest.mark.parametrize(
    ("definition", "code", "words"),
    [
        (table(["<= 5", 1], [">= 5", 2]), "overlapping_rules", "Rules 1 and 2 both match when x is 5."),
        (table(["<= 5", 1], [">= 5", 2], hit_policy="any"), "overlapping_rules", "same result"),
        (table(["< 5", 1], ["> 5", 2]), "table_gap", "No rule matches when x is 5,"),
        (table(["<= 5", 1], [">= 6", 2]), "table_gap", "x is 5.5"),
        (table(["a", 1], ["b", 2]), "table_gap", "x is anything else"),
        (table(["a", 1], inputs=[{"expression": "x", "values": ["a", "b"]}]), "table_gap", 'x is "b"'),
        (table([True, 1]), "table_gap", "x is false"),
        (table(['< @"2030-01-01"', 1], ['> @"2030-01-01"', 2]), "table_gap", "x is 2030-01-01"),
        (table([True, "-", 1], [False, "> 0", 2], inputs=["a", "b"]), "table_gap", "a is false and b is 0"),
        (table(), "table_gap", "no rules yet"),
        (table(["< 5", 1], [">= 5", 2], [7, 3], hit_policy="first"), "dead_rule", "Rule 3 never counts"),
        (table(["> 5", "< 3", 1], inputs=["x", "x"], hit_policy="collect"), "dead_rule", "never matches"),
        (table(["=gold", 1], inputs=TEXT), "unquoted_text", 'write "gold" with the quotes'),
        (table(["-", 1], outputs=[{"type": "string"}]), "wrong_type", "not of the type string"),
        (table(["-", "c"], outputs=[{"values": ["a", "b"]}]), "unlisted_value", '"c" is not among'),
        (table(["-", "=smu(1)"]), "expression", "gives null"),
        (
            yaml(PRICE.replace("requires: [discount]", "")),
            "missing_requirement",
            "does not require 'Discount'",
        ),
    ],
)
def test_warnings(definition, code, words):
    [problem] = definition.problems
    assert (problem.severity, problem.code) == ("warning", code)
    assert words in problem.message


@pytest.mark.parametrize(
    "definition",
    [
        yaml(DISCOUNT),
        table(["<= 5", 1], [">= 5", "=2 - 1"], hit_policy="any"),
        table(["<= 5", 1], [">= 6", 2], inputs=[{"expression": "x", "type": "integer"}]),
        table(["[0..5]", 1], ["> 5", 2], inputs=[{"expression": "x", "values": ">= 0"}]),
        table(["a", 1], outputs=[{"default": 0}]),
        table(["a", 1], ["a", 2], hit_policy="collect"),
        table(["< limit", 1], [">= limit", 2]),
        table(["> 5", "-", 1], ["-", False, 2], inputs=["x", "x > 5"]),
        table(["< 0", "-", 1], [">= 0", "< 9", 2], ["-", ">= 9", 3], inputs=["x", "x"]),
        yaml(f"{ON_RATE}---\n{DISCOUNT}"),
    ],
)
def test_no_false_alarm(definition):
    assert definition.problems == ()


def test_a_finding_names_its_line_and_its_cells():
    [problem] = yaml(DISCOUNT.replace("then: [0.10]", "then: [=0.1 *]")).problems
    assert (problem.element, problem.line, problem.column) == ("discount", 11, 37)
    assert problem.trace == ("rule 2, output 1",)
    assert table(["<= 5", 1], [">= 5", 2]).problems[0].trace == ("rule 2", "rule 1")


def test_a_long_lookup_table_is_checked_in_full():
    [problem] = table(
        *([f"code{n}", n] for n in range(2000)), ["code7", 0], outputs=[{"default": 0}]
    ).problems
    assert "Rules 8 and 2001" in problem.message


def test_the_check_says_when_it_could_not_finish(monkeypatch):
    monkeypatch.setattr(columns, "MOST_STEPS", 50)
    brackets = table(*([f"[{n}..{n + 1})", n] for n in range(20)))
    assert [problem.code for problem in brackets.problems] == ["search_incomplete"]


def random_cell(chance):
    low, high = sorted(chance.sample(range(4), 2))
    return chance.choice(
        ["-", "-", low, [low, high], f"< {high}", f">= {low}", f"({low}..{high}]", f"not({low})"]
    )


@pytest.mark.parametrize("seed", range(60))
def test_the_findings_are_those_of_trying_every_input(seed):
    chance, inputs = Random(seed), ["a", "b"]
    rules = [[random_cell(chance), random_cell(chance), n] for n in range(1, chance.randint(3, 6))]
    every = table(*rules, inputs=inputs, hit_policy="collect")
    grid = product([n / 2 for n in range(-1, 8)], repeat=2)
    hits = [every.evaluate({"a": a, "b": b}).value for a, b in grid]

    def found(policy, code):
        return [p for p in table(*rules, inputs=inputs, hit_policy=policy).problems if p.code == code]

    def example(problem):
        values = {
            name: float(value) for name, value in re.findall(r"([ab]) is (-?\d+(?:\.5)?)", problem.message)
        }
        return {f"rule {number}" for number in every.evaluate(values).value}

    overlaps, gaps = found("unique", "overlapping_rules"), found("unique", "table_gap")
    assert {problem.trace[0] for problem in overlaps} == {f"rule {n}" for hit in hits for n in hit[1:]}
    assert all(example(problem) >= set(problem.trace) for problem in overlaps)
    assert [example(problem) for problem in gaps] == [set()] * ([] in hits)
    dead = {f"rule {rule[-1]}" for rule in rules} - {f"rule {hit[0]}" for hit in hits if hit}
    assert {problem.trace[0] for problem in found("first", "dead_rule")} == dead
