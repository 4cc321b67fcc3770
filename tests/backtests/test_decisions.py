"""Backtesting a decision, and counting its rules."""

import pytest

from tests.backtests.drafts import DISCOUNT, QUOTE, edited, quotes
from workflow_engine import DecisionDefinition
from workflow_engine.runtime.backtests.rules import counterparts, rule_changes

TOP, MIDDLE, LOW = (f"  - {{when: ['>= {10**n}'], then: [{n}]}}\n" for n in (3, 2, 1))


def backtest(world, source):
    draft = DecisionDefinition.from_yaml(source)
    result = world.engine.backtest(draft)
    return result, {table.decision: table for table in rule_changes(draft, result.summary)}


def rows(table):
    return [(rule.number, rule.before, rule.after, rule.trend) for rule in table.rules]


def test_rules_fire_more_less_or_never(world):
    quotes(world, 5, 20, 60, 200, 700)
    inserted = "  - {when: ['>= 500'], then: [9]}\n"
    result, tables = backtest(world, edited(DISCOUNT, MIDDLE, inserted + MIDDLE, "'>= 10'", "'>= 50'"))
    assert result.changed == [
        {"instance": "q5", "node": "decide", "was": "Decided 2.", "now": "Would decide 9."},
        {"instance": "q2", "node": "decide", "was": "Decided 1.", "now": "Would decide null."},
    ]
    table = tables["discount"]
    assert rows(table) == [(1, 0, 0, "never"), (2, 0, 1, "more"), (3, 2, 1, "less"), (4, 2, 1, "less")]
    assert (table.evaluations, table.unmatched, table.failed) == ((5, 5), (1, 2), (0, 0))


def test_another_rule_with_the_same_result_is_no_change(memory):
    quotes(memory, 20, 200)
    result, tables = backtest(memory, edited(DISCOUNT, "rules:\n", "rules:\n  - {when: [20], then: [1]}\n"))
    assert (result.same, rows(tables["discount"])[0]) == (2, (1, 0, 1, "more"))


def test_a_removed_rule_is_one_row_over_all_versions(memory):
    quotes(memory, 20)
    memory.engine.publish(edited(DISCOUNT, TOP, ""))
    memory.engine.start("quote", None, {"amount": 30})
    result, tables = backtest(memory, edited(DISCOUNT, LOW, ""))
    gone = tables["discount"].rules[-1]
    assert (gone.number, gone.text, gone.before, gone.after) == (None, "amount >= 10 → 1", 2, 0)
    assert result.summary.on_other_versions == 1


def test_a_table_that_fails(memory):
    quotes(memory, 20, 200)
    result, tables = backtest(memory, edited(DISCOUNT, "first", "unique"))
    [found] = result.changed
    assert (found["instance"], found["node"], found["was"]) == ("q2", "decide", "Decided 2.")
    assert found["now"].startswith("Would have an incident at 'Decide': ")
    assert tables["discount"].failed == (0, 1)


def test_a_draft_that_mends_a_table(memory):
    quotes(memory)
    memory.engine.publish(edited(DISCOUNT, "first", "unique"))
    memory.engine.start("quote", None, {"amount": 200})
    result, tables = backtest(memory, DISCOUNT)
    assert [(it["was"][:27], it["now"]) for it in result.changed] == [
        ("Has an incident at 'Decide'", "Would decide 2.")
    ]
    assert tables["discount"].failed == (1, 0)


def test_it_takes_the_instances_that_evaluated_it_however_they_did(memory):
    price = "\n---\n{id: price, requires: [discount], expression: amount - discount}"
    memory.engine.publish(DISCOUNT + price)
    memory.start(edited(QUOTE, "decision: discount", "decision: price"), "required", amount=20)
    memory.start(
        edited(QUOTE, "quote", "any", "decision: discount", "decision: =name"),
        "computed",
        amount=20,
        name="discount",
    )
    memory.start(
        "{id: top, nodes: [{id: c, kind: call_activity, process: quote, inputs: {amount: 20}}]}", "top"
    )
    memory.start(edited(QUOTE, "kind: start", "kind: user_task"), "waits", amount=20)
    result, tables = backtest(memory, edited(DISCOUNT, "then: [1]", "then: [7]") + price)
    assert [it["instance"].partition("~")[0] for it in result.changed] == ["top", "computed", "required"]
    assert (result.replayed, rows(tables["discount"])[2]) == (3, (3, 3, 3, "same"))


@pytest.mark.parametrize(
    ("edits", "pairs"),
    [
        ((TOP + MIDDLE + LOW, LOW + TOP + MIDDLE), {0: 1, 1: 2, 2: 0}),
        ((MIDDLE, ""), {0: 0, 2: 1}),
        ((TOP, "", "'>= 10'", "'>= 20'"), {1: 0, 2: 1}),
        (("then: [2]", "then: [5]"), {0: 0, 1: 1, 2: 2}),
        ((MIDDLE, "  - {when: [7], then: [7]}\n"), {0: 0, 2: 2}),
        (("inputs: [", "inputs: [tier, ", "when: [", "when: ['-', "), {0: 0, 1: 1, 2: 2}),
        (("expression: amount", "expression: total"), {0: 0, 1: 1, 2: 2}),
    ],
)
def test_rules_are_matched_when_moved_removed_or_edited(edits, pairs):
    old, new = (DecisionDefinition.from_yaml(it).decision for it in (DISCOUNT, edited(DISCOUNT, *edits)))
    assert counterparts(old, new) == pairs
