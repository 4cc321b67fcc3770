"""Evidence goes stale when the variable behind a copy changes: a subprocess's or call's input, or an item."""

import pytest

from tests.core.models import call, process, script, service, subprocess
from tests.evidence.reading import at, incidents, intents
from workflow_engine import WorkflowError

CHECK = service("check", effect="none", inputs={"sum": "=sum"}, accept="result.ok")
COPY = {"inputs": {"sum": "=amount"}}


def pay(amount="=amount"):
    return service("pay", inputs={"amount": amount}, requires=["check"])


@pytest.fixture(autouse=True)
def handlers(world):
    world.handle("check", lambda task: {"ok": task.inputs["sum"] < 100}, effect="none")
    world.handle("pay")


def seen(world, name):
    world.work()
    return [value for task in world.called(name) for value in task.inputs.values()]


def leaf(instance):
    while children := instance.children():
        instance = children[-1]
    return instance


ALL_INSIDE = ("start1 -> check -> wait -> pay",)
SURROUNDINGS = {
    "an ended subprocess": [
        process("start -> review -> wait -> pay", review=subprocess(check=CHECK, keys=COPY), pay=pay())
    ],
    "two ended subprocesses": [
        process(
            "start -> outer -> wait -> pay",
            outer=subprocess(inner=subprocess(check=CHECK, keys={"inputs": {"sum": "=sum"}}), keys=COPY),
            pay=pay(),
        )
    ],
    "a live subprocess": [
        process("start -> all", all=subprocess(*ALL_INSIDE, check=CHECK, pay=pay("=sum"), keys=COPY))
    ],
    "a call": [
        process(*ALL_INSIDE, id="child", check=CHECK, pay=pay("=sum")),
        process("start -> sub", sub=call("child", **COPY)),
    ],
    "a call without inputs in a call in a subprocess": [
        process(*ALL_INSIDE, id="child", check=CHECK, pay=pay("=sum")),
        process("start -> sub", id="middle", sub=call("child")),
        process("start -> box", box=subprocess(sub=call("middle", inputs={"sum": "=sum"}), keys=COPY)),
    ],
    "an item": [
        process(
            "start -> check -> wait -> pay",
            check=CHECK | {"for_each": {"items": "[amount]", "as": "sum"}},
            pay=pay(),
        )
    ],
    "an item of a subprocess": [
        process(
            "start -> each -> wait -> pay",
            each=subprocess(check=CHECK, keys={"for_each": {"items": "[amount]", "as": "sum"}}),
            pay=pay(),
        )
    ],
}

IN_USE = [where for where in SURROUNDINGS if where.startswith(("a live", "a call"))]


@pytest.mark.parametrize("where", SURROUNDINGS)
@pytest.mark.parametrize(("amount", "paid"), [(20, [20]), (1_000_000, [])])
def test_only_an_amount_that_was_checked_is_paid(world, outside, where, amount, paid):
    order = outside.start(*SURROUNDINGS[where], amount=10)
    order.set_variable("amount", amount)
    leaf(order).complete_task("wait")
    if where in IN_USE:
        assert (seen(world, "pay"), incidents(leaf(order))) == ([], [("stale", "check")])
        assert "still has its old value: rerun check" in leaf(order).incidents()[0].message
        leaf(order).rerun("check")
    assert (seen(world, "check"), seen(world, "pay")) == ([10, amount], paid)


@pytest.mark.parametrize("where", IN_USE)
def test_a_waiver_goes_on_with_the_input_that_was_checked(world, outside, where):
    order = outside.start(*SURROUNDINGS[where], amount=10)
    order.set_variable("amount", 20)
    leaf(order).complete_task("wait")
    world.work()
    leaf(order).waive("check", "The old amount stands")
    assert seen(world, "pay") == [10]


@pytest.mark.parametrize("where", IN_USE)
def test_a_check_that_has_refused_takes_a_corrected_input_when_it_is_retried(world, outside, where):
    order = outside.start(*SURROUNDINGS[where], amount=5000)
    order.set_variable("amount", 20)
    assert seen(world, "check") == [5000]
    leaf(order).retry("check")
    world.work()
    leaf(order).complete_task("wait")
    assert seen(world, "pay") == [20]


@pytest.mark.parametrize("called", [False, True])
def test_an_input_never_changes_by_itself(world, outside, called):
    nodes = {"pay": service("pay", inputs={"amount": "=sum"}, accept="true")}
    moved = call("child", **COPY) if called else subprocess("wait -> pay", keys=COPY, **nodes)
    order = outside.start(
        process("wait -> pay", id="child", **nodes), process("start -> it", it=moved), amount=10
    )
    order.set_variable("amount", 1_000_000)
    leaf(order).complete_task("wait")
    assert (seen(world, "pay"), order.state) == ([10], "completed")


@pytest.mark.parametrize("given", [{}, {"sum": 0}])
def test_what_one_iteration_of_a_call_returns_does_not_reach_the_others(world, outside, given):
    child = process(
        "price -> check -> wait -> pay",
        id="child",
        price=script("sum", "item * 10"),
        check=CHECK,
        pay=pay("=sum"),
    )
    order = outside.start(
        child, process("start -> sub", sub=call("child", for_each={"items": "[1, 2]"})), **given
    )
    for each in order.children():
        each.complete_task("wait")
        world.work()
    assert (seen(world, "pay"), order.state) == ([10, 20], "completed")


@pytest.mark.parametrize("where", SURROUNDINGS)
def test_another_variable_makes_nothing_stale(world, outside, where):
    order = outside.start(*SURROUNDINGS[where], amount=10, note="")
    order.set_variable("note", "Hurry")
    leaf(order).complete_task("wait")
    assert (seen(world, "check"), seen(world, "pay"), order.state) == ([10], [10], "completed")


@pytest.mark.parametrize("where", SURROUNDINGS)
def test_a_null_amount_is_not_paid(world, outside, where):
    world.handle("check", lambda task: {"ok": task.inputs["sum"] is not None}, effect="none")
    order = outside.start(*SURROUNDINGS[where], amount=10)
    order.set_variable("amount", None)
    leaf(order).complete_task("wait")
    assert seen(world, "pay") == []


@pytest.mark.parametrize(
    "moved", [subprocess("wait -> pay", pay=service("pay"), keys=COPY), call("child", **COPY)]
)
def test_without_evidence_an_input_is_evaluated_once(world, outside, moved):
    order = outside.start(
        process("wait -> pay", id="child", pay=service("pay")), process("start -> it", it=moved), amount=10
    )
    order.set_variable("amount", 20)
    leaf(order).complete_task("wait")
    world.work()
    assert world.called("pay")[0].inputs["sum"] == 10


def test_a_call_two_generations_below_waits_until_it_has_heard_of_the_change(world, outside):
    del world.handlers["pay"]
    order = outside.start(*SURROUNDINGS["a call without inputs in a call in a subprocess"], amount=10)
    leaf(order).complete_task("wait")
    order.set_variable("amount", 20)
    assert outside.jobs.fetch(["pay"], "w1") == []
    assert (outside.waiting("pay"), incidents(leaf(order))) == ([], [("stale", "check")])


def test_a_change_of_a_local_is_not_forgotten_when_its_subprocess_ends(world, outside):
    keys = {"inputs": {"sum": 10}, "outputs": {"amount": "=sum"}}
    review = subprocess("check -> raise", check=CHECK, keys=keys, **{"raise": script("sum", "5000")})
    outside.start(process("start -> review -> pay", review=review, pay=pay()))
    assert (seen(world, "check"), seen(world, "pay")) == ([10, 5000], [])


def test_a_stage_s_own_output_may_go_back_to_where_the_copy_came_from(world, outside):
    check = CHECK | {"outputs": {"sum": "=sum + 1"}}
    review = subprocess(check=check, keys=COPY | {"outputs": {"amount": "=sum"}})
    outside.start(process("start -> review -> pay", review=review, pay=pay()), amount=10)
    assert (seen(world, "check"), seen(world, "pay")) == ([10], [11])


def test_a_newer_input_is_not_written_back_over_a_still_newer_value(world, outside):
    child = process("start -> check -> wait -> pay -> rest", id="child", check=CHECK, pay=pay("=sum"))
    order = outside.start(child, process("start -> sub -> after", sub=call("child")), sum=10)
    order.set_variable("sum", 20)
    leaf(order).complete_task("wait")
    leaf(order).rerun("check")
    world.work()
    order.set_variable("sum", 30)
    leaf(order).complete_task("rest")
    world.work()
    assert (at(order), order.get_variable("sum")) == (["after"], 30)


@pytest.mark.parametrize(("flow", "state"), [("tell -> wait", "superseded"), ("tell -> end", "recorded")])
def test_an_intent_of_a_called_instance_is_superseded_only_while_that_runs(world, outside, flow, state):
    tell = {"kind": "intent_task", "inputs": {}, "requires": ["check"]}
    child = process("start -> check -> tell", flow, id="child", check=CHECK, tell=tell)
    order = outside.start(child, process("start -> sub -> after", sub=call("child", **COPY)), amount=10)
    assert intents(leaf(order)) == ["recorded"]
    order.set_variable("amount", 20)
    world.work()
    assert intents(leaf(order)) == [state]


def each_line(check=CHECK, **keys):
    repeated = check | {"for_each": {"items": "lines", "as": "sum", **keys}}
    return process("start -> check -> wait -> pay", check=repeated, pay=pay("=lines"))


@pytest.mark.parametrize(
    ("lines", "checked"), [([2, 1], [1, 2]), ([1], [1, 2]), ([], [1, 2]), ([1, 2, 2, 3], [1, 2, 2, 3])]
)
def test_only_new_items_are_checked(world, outside, lines, checked):
    order = outside.start(each_line(), lines=[1, 2])
    order.set_variable("lines", lines)
    order.complete_task("wait")
    assert (seen(world, "check"), seen(world, "pay")) == (checked, [lines])


@pytest.mark.parametrize(("before", "effect"), [([], "none"), ([1], "once")])
def test_an_operator_decides_on_new_items_that_the_engine_cannot_run(world, outside, before, effect):
    world.handle("check", lambda task: {"ok": True}, effect=effect)
    order = outside.start(each_line(CHECK | {"effect": effect}), lines=before)
    order.set_variable("lines", [1, 3])
    order.complete_task("wait")
    assert (seen(world, "pay"), incidents(order)) == ([], [("stuck", "check")])
    assert "move a token back to check, or waive it" in order.incidents()[0].message
    order.suspend()
    order.waive("check", "Seen by hand")
    order.set_variable("lines", [1, 4])
    order.resume()
    assert seen(world, "pay") == []
    order.waive("check", "Seen again")
    assert seen(world, "pay") == [[1, 4]]


def test_results_may_be_collected_into_the_collection(world, outside):
    order = outside.start(each_line(collect="sum * 2", into="lines"), lines=[1, 2])
    order.complete_task("wait")
    assert (seen(world, "check"), seen(world, "pay")) == ([1, 2], [[2, 4]])


@pytest.mark.parametrize("called", [False, True])
def test_an_item_that_has_left_the_collection_is_not_paid(world, outside, called):
    keys, nodes = {"for_each": {"items": "lines", "as": "sum"}}, {"check": CHECK, "pay": pay("=sum")}
    each = call("child", **keys) if called else subprocess(*ALL_INSIDE, keys=keys, **nodes)
    order = outside.start(
        process(*ALL_INSIDE, id="child", **nodes), process("start -> each", each=each), lines=[1, 2]
    )
    order.set_variable("lines", [2])
    holders = order.children() or [order, order]
    for holder in holders:
        holder.complete_task("wait")
    assert (seen(world, "pay"), incidents(holders[0])) == ([2], [("stale", "check")])
    with pytest.raises(WorkflowError, match="Allowed now: waive"):
        holders[0].rerun("check")
    order.set_variable("lines", [1, 2])
    assert (seen(world, "pay"), order.state) == ([2, 1], "completed")


def test_a_later_activity_does_not_pay_an_item_that_has_left(world, outside):
    each = {"for_each": {"items": "lines", "as": "sum"}}
    later = subprocess("wait -> pay", keys=each, pay=pay("=sum"))
    order = outside.start(process("start -> check -> later", check=CHECK | each, later=later), lines=[1, 2])
    order.revoke(order.stages()["check"].attempts[1].id, "Forged")
    order.set_variable("lines", [1])
    order.complete_task("wait")
    order.complete_task("wait")
    assert (seen(world, "pay"), incidents(order)) == ([1], [("stale", "pay")])


def test_iterations_may_take_their_own_items_off_the_collection(world, outside):
    tell = {"kind": "intent_task", "inputs": {}, "requires": ["check"]}
    nodes = {"check": CHECK, "done": script("lines", "lines[item != sum]"), "tell": tell}
    each = subprocess("check -> done -> tell", keys={"for_each": {"items": "lines", "as": "sum"}}, **nodes)
    order = outside.start(process("start -> each -> wait", each=each), lines=[1, 2])
    assert (at(order), order.get_variable("lines"), intents(order)) == (["wait"], [], ["recorded"] * 2)


@pytest.mark.parametrize("lines", [5000, None, {"a": 1}])
def test_a_collection_that_is_no_longer_a_list_is_no_evidence(world, outside, lines):
    order = outside.start(each_line(), lines=[1])
    order.set_variable("lines", lines)
    order.complete_task("wait")
    assert (seen(world, "pay"), incidents(order)) == ([], [("stuck", "check")])


def test_a_count_that_grows_is_checked_too(world, outside):
    check = CHECK | {"inputs": {"sum": "=lines[loopCounter]"}, "for_each": {"count": "count(lines)"}}
    order = outside.start(process("start -> check -> wait -> pay", check=check, pay=pay("=lines")), lines=[1])
    order.set_variable("lines", [1, 5000])
    order.complete_task("wait")
    assert (5000 in seen(world, "check"), seen(world, "pay")) == (True, [])


def test_a_check_of_the_whole_collection_says_nothing_of_an_item_that_has_left(world, outside):
    later = subprocess("wait -> pay", keys={"for_each": {"items": "lines", "as": "line"}}, pay=pay("=line"))
    check = CHECK | {"inputs": {"sum": "=min(lines)"}}
    order = outside.start(process("start -> check -> later", check=check, later=later), lines=[1, 5000])
    order.set_variable("lines", [1])
    order.complete_task("wait")
    order.complete_task("wait")
    assert (seen(world, "pay"), incidents(order)) == ([1], [("stale", "pay")])


def test_items_that_came_through_an_outdated_input_are_not_taken_for_current(world, outside):
    check = CHECK | {"for_each": {"items": "lines", "as": "sum"}}
    review = subprocess("wait -> check", check=check, keys={"inputs": {"lines": "=lines"}})
    order = outside.start(process("start -> review -> pay", review=review, pay=pay("=lines")), lines=[1])
    order.set_variable("lines", [1, 5000])
    order.complete_task("wait")
    assert (seen(world, "check"), seen(world, "pay")) == ([1, 5000], [])
