"""Which instances a backtest takes, and what it adds up."""

import json
from datetime import timedelta
from decimal import Decimal

import pytest

from tests.backtests.drafts import ORDER, STRICTER, answer_all, edited, orders
from workflow_engine import DefinitionError, InvalidInput, NotFound, ProcessDefinition
from workflow_engine.runtime.backtests import judging, summary
from workflow_engine.runtime.backtests.running import BacktestRun
from workflow_engine.runtime.backtests.summary import Count, Sum, Summary

SHOP = """
id: shop
nodes: [{id: call, kind: call_activity, process: order, inputs: {amount: =item}, for_each: {items: amounts}}]
"""
EVERYONE = edited(ORDER, "fee: 5", "fee: 6")


def changed(world, draft=EVERYONE, **selection):
    return [entry["instance"] for entry in world.engine.backtest(draft, **selection).changed]


def run_of(world, source, **options):
    return BacktestRun(world.engine.context, ProcessDefinition.from_yaml(source), **options)


def test_it_takes_the_newest_of_all_versions_and_writes_nothing(world):
    orders(world, 10, 200)
    world.advance("10d")
    world.start(edited(ORDER, "Approve", "Sign"), "waits", amount=300)
    world.start("{id: other, nodes: [{id: a, kind: task}]}")
    before = [world.engine.instance(id_).export() for id_ in ("o1", "o2", "waits")], len(world.calls)

    assert changed(world) == ["waits", "o2", "o1"]
    assert changed(world, limit=2) == ["waits", "o2"]
    for since in ("5d", timedelta(days=5), world.engine.now(), world.engine.now().date().isoformat()):
        assert changed(world, since=since) == ["waits"]
    assert changed(world, since=world.engine.now() + timedelta(days=1)) == []
    assert world.engine.backtest(ORDER).summary.on_other_versions == 2
    assert (
        [world.engine.instance(id_).export() for id_ in ("o1", "o2", "waits")],
        len(world.calls),
    ) == before
    assert len(world.engine.deployments("order")) == 2


def test_a_process_that_was_never_published_has_no_instances(world):
    assert world.engine.backtest(ORDER).to_dict() == {"replayed": 0, "same": 0, "changed": [], "skipped": []}


@pytest.mark.parametrize("wrong", [{"limit": 0}, {"limit": True}, {"limit": "5"}, {"since": "soon"}])
def test_a_wrong_selection_is_refused(memory, wrong):
    with pytest.raises(InvalidInput):
        memory.engine.backtest(ORDER, **wrong)


def test_a_draft_with_errors_is_refused(memory):
    with pytest.raises(DefinitionError, match="nowhere"):
        memory.engine.backtest(ProcessDefinition.from_source(edited(ORDER, "pay -> done", "pay -> nowhere")))


def test_called_instances_count_singly_unless_their_caller_is_in_the_file(memory):
    orders(memory, 20)
    memory.start(SHOP, "s", amounts=[10, 20, 30])
    result = memory.engine.backtest(STRICTER)
    assert (result.replayed, result.same) == (4, 1)
    assert changed(memory, f"{STRICTER}---{SHOP}") == ["s", "o1"]


def test_an_instance_that_a_stopped_caller_never_calls_is_skipped(memory):
    orders(memory)
    memory.start(edited(SHOP, "items: amounts", "items: amounts, sequential: true"), "s", amounts=[20, 10])
    result = memory.engine.backtest(STRICTER)
    assert (len(result.changed), [it["reason"] for it in result.skipped]) == (1, [judging.CALLER_STOPPED])


def test_a_family_with_a_hidden_process_is_skipped(memory):
    orders(memory, 20)
    memory.start(SHOP, "s", amounts=[20])
    run = run_of(memory, STRICTER, may_see="order".__eq__)
    called, own = run
    assert (called.skipped, called.before.nodes, own.difference.node) == (
        judging.HIDDEN,
        frozenset(),
        "large",
    )
    assert run.one(called.instance).recording is None
    with pytest.raises(NotFound):
        run.one("s")
    assert list(run_of(memory, STRICTER, may_see="shop".__eq__)) == []


def test_a_history_that_its_own_version_does_not_reproduce_is_skipped(database):
    from workflow_engine.store.models import History

    orders(database, 10)
    for row in History.objects.filter(events__contains='"fee","value":5'):
        History.objects.filter(pk=row.pk).update(events=row.events.replace('"value":5', '"value":7'))
    result = database.engine.backtest(ORDER)
    assert (result.replayed, result.skipped) == (0, [{"instance": "o1", "reason": judging.NOT_REPRODUCED}])


def test_progress_is_told_and_can_end_the_run(memory):
    orders(memory, 10, 20)
    told = []
    memory.engine.backtest(ORDER, progress=lambda *counts: told.append(counts))
    assert told == [(0, 2), (1, 2), (2, 2)]
    with pytest.raises(ZeroDivisionError):
        memory.engine.backtest(ORDER, progress=lambda done, total: 1 / (1 - done))


def test_steps_add_up_to_the_whole(world):
    orders(world, 10, 20, 200, 30)
    world.start(SHOP, "s", amounts=[10, 20, 30])
    total, position, is_done = Summary(), None, False
    while not is_done:
        run, step = run_of(world, STRICTER, limit=6, position=position), Summary()
        for outcome in run.outcomes(seconds=0):
            step.add(outcome)
        assert step.replayed == 1
        total = Summary.from_data(json.loads(json.dumps(total.merge(step).to_data())))
        position, is_done = run.position, run.is_done
    assert total == world.engine.backtest(STRICTER, limit=6).summary


def test_groups_and_counts(memory):
    orders(memory, 10, 20, 30, 200, 600)
    draft = edited(
        ORDER,
        "amount > 100",
        "amount in (15..500)",
        "{source: large, target: pay,",
        "{id: small, source: large, target: pay,",
    )
    found = memory.engine.backtest(draft).summary
    assert [(it.node, it.headline, it.count, it.stopped) for it in found.groups] == [
        ("large", "Goes to 'Approve' instead of 'Pay'", 2, 2),
        ("large", "Goes to 'Pay' instead of 'Approve'", 1, 0),
    ]
    assert [it.instance for it in found.groups[0].examples] == ["o3", "o2"]
    assert (found.nodes["order"]["approve"], found.nodes["order"]["done"]) == (Count(2, 3, 2), Count(5, 3))
    assert (found.flows["order"]["small"], found.flows["order"]["large_to_approve"]) == (
        Count(3, 2),
        Count(2, 3),
    )
    assert [group.sums.of("amount")[0].amounts for group in found.groups] == [{"": 50}, {"": 600}]
    assert (found.changed_sums.of("amount")[0], found.sums.of("amount")[0]) == (
        Sum({"": 650}, 3),
        Sum({"": 860}, 5),
    )


def test_sums_are_exact_and_by_currency(memory):
    source = "{id: p, nodes: [{id: a, kind: script_task, expression: '{fee: 0.1}'}]}"
    money = [
        {"amount": amount, "currency": code} for amount, code in ((0.1, "EUR"), (0.2, "EUR"), (5, "USD"))
    ]
    for cost in (*money, Decimal("1e40"), Decimal("1e-20"), None, "7", True):
        memory.start(source, cost=cost, order={"total": 2, "note": "x"}, name="x")
    found = memory.engine.backtest(edited(source, "0.1", "0.2")).summary
    assert found.variables == ["cost", "fee", "order.total"]
    exact = Decimal(f"1{'0' * 40}.{'0' * 19}1")
    assert found.sums.of("cost")[0] == Sum({"EUR": Decimal("0.3"), "USD": 5, "": exact}, count=5)
    assert found.groups[0].sums.of("fee") == (Sum({"": Decimal("0.8")}, 8), Sum({"": Decimal("1.6")}, 8))


def test_a_summary_stays_small_and_no_sum_in_it_is_short(memory, monkeypatch):
    monkeypatch.setattr(summary, "MAX_VARIABLES", 2)
    monkeypatch.setattr(summary, "MAX_GROUPS", 2)
    monkeypatch.setattr(summary, "MAX_EXAMPLES", 1)
    source = "{id: p, nodes: [{id: a, kind: script_task, expression: '{}'}]}"
    for name in "abcde":
        answer_all(memory, memory.start(source, name=name, z=1, **{name: 1}))
    found = memory.engine.backtest(edited(source, "{}", "context put({}, name, 2)")).summary
    assert found.variables == ["a", "b"]
    assert [(it.count, len(it.examples)) for it in found.groups] == [(3, 1), (1, 1), (1, 1)]
    assert found.groups[0].headline == summary.OTHERS
