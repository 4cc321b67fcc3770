"""An attempt in doubt holds the same things back in a called instance, at any depth, as in its caller."""

import pytest

from tests.core.models import AND, boundary, call, process, service, subprocess, throw, transaction
from tests.evidence.reading import at, incidents, offered
from workflow_engine import WorkflowError

PAY = service("pay", inputs={"amount": "=amount"}, timeout="10m")
PAYOUT = process("start -> pay -> end", id="payout", pay=PAY)
RELAY = process("start -> inner -> end", id="relay", inner=call("payout"))
DEADLINE = {"timer": "1h"}


@pytest.fixture(params=["payout", "relay"], ids=["child", "grandchild"])
def called(request, world):
    world.deploy(PAYOUT)
    world.deploy(RELAY)
    return request.param


@pytest.fixture(params=["own", "subprocess", "payout", "relay"])
def step(request, world):
    """The payment as a task of the process, or moved into something."""
    world.deploy(PAYOUT)
    world.deploy(RELAY)
    moved = {"own": PAY, "subprocess": subprocess("start1 -> pay", pay=PAY)}
    return moved.get(request.param) or call(request.param)


def order(step, id="p", name="step"):
    """A deadline leads to a person, and from there back to the payment."""
    return process(
        f"start -> {name} -> ship -> end",
        f"late -> look -> {name}",
        id=id,
        late=boundary(name, **DEADLINE),
        **{name: step},
    )


def settle(world, task, outcome, **options):
    world.engine.instance(task.instance_id).settle(task.attempt_id, outcome, "On the statement", **options)
    world.work()


def come_back(world, instance):
    instance.fire_timer("late")
    world.work()
    instance.complete_task("look")
    world.work()


def test_the_follow_up_shows_as_blocked_on_the_caller_and_is_settled_from_there(world, outside, called):
    caller = outside.start(order(call(called)), amount=5)
    payment = outside.crash("pay")
    [blocked] = caller.blocked()
    [reason], [action] = blocked.reasons, blocked.actions
    assert (blocked.node_id, caller.stages()["ship"].state) == ("ship", "blocked")
    assert reason == (
        f"ship waits for step: in the called instance '{payment.instance_id}', "
        "the outcome of attempt 1 of pay is unknown"
    )
    assert (reason.instance_id, action, action.attempt_id) == (
        payment.instance_id,
        "settle",
        payment.attempt_id,
    )
    caller.settle(action.attempt_id, "succeeded", "On the statement")
    world.work()
    assert (at(caller), caller.blocked(), outside.waiting("pay")) == (["ship"], [], [])


@pytest.mark.parametrize("proof", ["settlement", "late report"])
def test_a_success_does_not_set_off_the_token_that_waited_for_it(world, outside, step, proof):
    instance = outside.start(order(step), amount=5)
    payment = outside.take("pay")
    come_back(world, instance)
    settle(world, payment, "succeeded") if proof == "settlement" else outside.answer(payment)
    assert outside.waiting("pay") == []
    [(kind, node)] = incidents(instance)
    assert (kind, offered(instance.blocked()[0])) == ("repeat", {f"rerun {node}", f"waive {node}"})
    with pytest.raises(WorkflowError, match="would repeat its effect"):
        instance.retry(node)
    instance.waive(node, "It is paid")
    assert (outside.waiting("pay"), at(instance), incidents(instance)) == ([], ["ship"], [])


def test_the_hold_outlasts_the_token_and_ends_with_the_operator_s_word(world, outside, step):
    instance = outside.start(order(step), amount=5)
    payment = outside.crash("pay")
    instance.fire_timer("late")
    world.work()
    settle(world, payment, "succeeded")
    instance.complete_task("look")
    world.work()
    come_back(world, instance)
    assert outside.waiting("pay") == []
    instance.waive(incidents(instance)[0][1], "It is paid")
    instance.move_token("ship", "step")
    assert len(outside.waiting("pay")) == 1


@pytest.mark.parametrize(("amount", "payments"), [(5, 0), (7, 1)])
def test_a_call_that_waited_is_judged_by_the_inputs_of_the_payment(world, outside, called, amount, payments):
    caller = outside.start(process("start -> step -> ask -> step", step=call(called)), amount=5, note="a")
    payment = outside.crash("pay")
    world.engine.instance(payment.instance_id).waive("pay", "Go on")
    world.work()
    caller.complete_task("ask", {"amount": amount, "note": "b"})
    settle(world, payment, "succeeded")
    assert len(outside.waiting("pay")) == payments


def test_a_contradiction_of_one_success_does_not_release_the_other(world, outside):
    both = process("start -> pay", id="both", pay=PAY | {"for_each": {"items": "[5, 7]", "as": "amount"}})
    caller = outside.start(both, order(call("both")))
    five, seven = outside.waiting("pay")
    come_back(world, caller)
    settle(world, five, "succeeded")
    settle(world, seven, "succeeded")
    outside.jobs.refuse(seven.attempt_id, "Declined")
    settle(world, seven, "failed")
    assert (outside.waiting("pay"), incidents(caller)) == ([], [("repeat", "step")])


def test_an_operator_can_have_the_effect_once_more(world, outside, step):
    instance = outside.start(order(step), amount=5)
    first = outside.crash("pay")
    come_back(world, instance)
    settle(world, first, "succeeded")
    instance.rerun(incidents(instance)[0][1])
    assert outside.take("pay").idempotency_key != first.idempotency_key


def test_a_failure_lets_the_token_that_waited_for_it_pay(world, outside, step):
    instance = outside.start(order(step), amount=5)
    first = outside.crash("pay")
    come_back(world, instance)
    assert outside.waiting("pay") == []
    settle(world, first, "failed")
    assert len(outside.waiting("pay")) == 1


def test_an_answer_that_overtakes_the_cancellation_counts_as_late(world, outside, called):
    caller = outside.start(
        process("start -> step", "late -> step", step=call(called), late=boundary("step", **DEADLINE))
    )
    payment = outside.take("pay")
    caller.fire_timer("late")
    outside.answer(payment)
    assert (outside.waiting("pay"), incidents(caller)) == ([], [("repeat", "step")])


@pytest.mark.parametrize(("outcome", "payments"), [("succeeded", 0), ("failed", 1)])
def test_a_retry_of_the_call_is_refused_unless_nothing_was_paid(world, outside, called, outcome, payments):
    caller = outside.start(order(call(called)), amount=5)
    payment = outside.crash("pay")
    caller.children()[0].terminate("Stuck")
    world.work()
    with pytest.raises(WorkflowError, match="is unknown, and running it again could repeat its effect"):
        caller.retry("step")
    settle(world, payment, outcome)
    assert outside.waiting("pay") == []
    if payments:
        caller.retry("step")
    else:
        with pytest.raises(WorkflowError, match="Allowed now: waive, rerun"):
            caller.retry("step")
    assert len(outside.waiting("pay")) == payments


def test_the_incident_of_a_terminated_call_says_what_a_retry_would_repeat(world, outside):
    caller = outside.start(process("start -> pay -> wait", id="slow", pay=PAY), order(call("slow")))
    outside.succeed("pay")
    caller.children()[0].terminate("By mistake")
    world.work()
    assert caller.incidents()[0].message.endswith("A retry calls it anew, and so repeats pay.")


@pytest.mark.parametrize("other", ["payout", "relay"])
def test_another_call_activity_does_not_reach_the_stage_either(world, outside, called, other):
    model = process(
        "start -> step",
        "late -> second",
        step=call(called),
        second=call(other),
        late=boundary("step", **DEADLINE),
    )
    caller = outside.start(model)
    payment = outside.crash("pay")
    caller.fire_timer("late")
    assert outside.waiting("pay") == []
    settle(world, payment, "succeeded")
    assert outside.waiting("pay") == []


@pytest.mark.parametrize(("amount", "payments"), [(5, 0), (7, 1)])
def test_a_call_beside_it_waits_and_then_pays_only_something_else(world, outside, called, amount, payments):
    nodes = {"one": call(called, inputs={"amount": 5}), "two": call("slow", inputs={"amount": amount})}
    slow = process("start -> wait -> inner", id="slow", inner=call("payout", inputs={"amount": "=amount"}))
    caller = outside.start(slow, process("start -> fork -> one", "fork -> two", fork=AND, **nodes))
    payment = outside.crash("pay")
    caller.children()[1].complete_task("wait")
    assert outside.waiting("pay") == []
    settle(world, payment, "succeeded")
    assert len(outside.waiting("pay")) == payments


def test_a_sibling_that_is_called_already_waits_before_any_worker_has_told_it(world, outside, called):
    outside.start(
        process("start -> fork -> one", "fork -> two", fork=AND, one=call(called), two=call(called))
    )
    outside.jobs.error(outside.take("pay").attempt_id, "Connection reset")
    assert outside.jobs.fetch(["pay"], "w2") == []
    assert outside.waiting("pay") == []


@pytest.mark.parametrize("transfer", [PAY, call("inner")])
def test_a_version_that_renames_or_moves_the_stage_does_not_get_round_it(world, outside, transfer):
    caller = outside.start(
        PAYOUT,
        RELAY,
        process(
            "start -> step",
            "late -> second",
            step=call("payout"),
            second=call("relay"),
            late=boundary("step", **DEADLINE),
        ),
    )
    outside.crash("pay")
    world.deploy(process("start -> pay", id="inner", pay=PAY))
    world.deploy(process("start -> transfer", id="payout", transfer=transfer))
    caller.fire_timer("late")
    assert outside.waiting("pay") == []


def test_other_items_go_on(world, outside, called):
    each = call(called, for_each={"items": "[5, 7]", "as": "amount"})
    caller = outside.start(order(each))
    outside.crash("pay")
    assert outside.succeed("pay").inputs == {"amount": 7}
    come_back(world, caller)
    assert [task.inputs for task in outside.waiting("pay")] == [{"amount": 7}]


@pytest.mark.parametrize("answered", [False, True], ids=["in flight", "unknown"])
def test_no_token_is_moved_past_it_and_nobody_completes_by_hand(world, outside, step, answered):
    instance = outside.start(order(step))
    outside.crash("pay") if answered else outside.take("pay")
    for act in (lambda: instance.move_token("step", "ship"), instance.complete):
        with pytest.raises(WorkflowError, match="unknown"):
            act()


def test_no_token_is_put_at_the_call_again(world, outside, called):
    caller = outside.start(order(call(called)))
    outside.crash("pay")
    with pytest.raises(WorkflowError, match="Settle it first"):
        caller.add_token("step")


def test_a_migration_must_keep_the_call_and_its_process(world, outside, called):
    caller = outside.start(order(call(called)))
    outside.crash("pay")
    caller.fire_timer("late")
    world.work()
    world.deploy(order(call(called), name="renamed"))
    world.deploy(order(call("another")))
    assert "has no counterpart" in caller.migrate(2, dry_run=True).obstacles[0]
    assert "gets another process" in caller.migrate(3, dry_run=True).obstacles[0]
    caller.migrate(2, {"step": "renamed"})
    caller.complete_task("look")
    assert (outside.waiting("pay"), caller.blocked()[0].node_id) == ([], "renamed")


def test_a_contradiction_after_the_end_bars_the_next_call_at_once(world, outside, called):
    caller = outside.start(order(call(called)))
    payment = outside.take("pay")
    caller.fire_timer("late")
    world.work()
    settle(world, payment, "failed", force=True)
    outside.jobs.complete(payment.attempt_id, {})
    caller.complete_task("look")
    assert "a late report contradicts" in caller.blocked()[0].reasons[0]
    assert outside.waiting("pay") == []


def test_a_contradiction_calls_off_a_second_payment_that_has_not_begun(world, outside, called):
    caller = outside.start(order(call(called)))
    payment = outside.take("pay")
    come_back(world, caller)
    settle(world, payment, "failed", force=True)
    assert len(caller.children()) == 2
    outside.answer(payment)
    assert outside.waiting("pay") == []
    settle(world, payment, "succeeded")
    assert outside.waiting("pay") == []


def test_a_contradiction_after_the_end_holds_completion_back_at_once(world, outside, called):
    caller = outside.start(order(call(called)))
    payment = outside.take("pay")
    settle(world, payment, "succeeded", force=True)
    outside.jobs.refuse(payment.attempt_id, "Declined")
    caller.complete_task("ship", actor="clerk")
    assert (caller.state, offered(caller.blocked()[0])) == ("running", {"settle None"})
    assert [event.actor for event in caller.events() if event.type == "call.doubted"] == [None]
    settle(world, payment, "succeeded")
    assert caller.state == "completed"


@pytest.mark.parametrize(("outcome", "refunds"), [("succeeded", [{"receipt": 9}]), ("failed", [])])
def test_a_cancelled_step_is_compensated_once_it_proves_to_have_paid(world, outside, step, outcome, refunds):
    nodes = {
        "step": step | {"compensated_by": "refund"},
        "refund": service("refund", inputs={"receipt": "=receipt"}),
        "late": boundary("step", **DEADLINE),
        "undo": throw(compensate=True),
    }
    instance = outside.start(process("start -> step -> end", "late -> undo -> end", **nodes))
    payment = outside.crash("pay")
    instance.fire_timer("late")
    assert outside.waiting("refund") == []
    assert instance.blocked()[0].label == "Compensation of step"
    settle(world, payment, outcome, result={"receipt": 9} if refunds else None)
    assert [outside.answer(task).inputs for task in outside.waiting("refund")] == refunds
    assert instance.state == "completed"


OWN = service("own")
UNDONE_THERE = {
    "a task": {"paying": PAY | {"compensated_by": "own"}, "own": OWN},
    "by a call": {"paying": PAY | {"compensated_by": "own"}, "own": call("undoing")},
    "a subprocess": {"paying": subprocess(pay=PAY, keys={"compensated_by": "own"}), "own": OWN},
    "a call": {"paying": call("payout", compensated_by="own"), "own": OWN},
}


@pytest.mark.parametrize("what", UNDONE_THERE)
@pytest.mark.parametrize("doubted", [False, True])
@pytest.mark.parametrize(("undone_there", "refunds"), [(False, 1), (True, 0)])
def test_a_cancelled_call_that_had_paid_is_compensated_unless_it_did_so_itself(
    world, outside, what, doubted, undone_there, refunds
):
    world.deploy(PAYOUT)
    world.deploy(process("start -> own", id="undoing", own=OWN))
    own = UNDONE_THERE[what] | {"undo": throw(compensate=True)}
    child = process("start -> paying -> wait -> undo -> rest", id="slow", **own)
    deal = transaction(
        "start1 -> fork -> step",
        "fork -> regret -> end1",
        fork=AND,
        step=call("slow", compensated_by="refund"),
        refund=service("refund"),
        end1={"cancel": True},
    )
    caller = outside.start(
        child, process("start -> deal", "off -> end", deal=deal, off=boundary("deal", cancel=True))
    )
    settle(world, outside.crash("pay"), "succeeded") if doubted else outside.succeed("pay")
    if undone_there:
        caller.children()[0].complete_task("wait")
        outside.succeed("own")
    caller.complete_task("regret")
    assert len([outside.answer(task) for task in outside.waiting("refund")]) == refunds
    assert caller.state == "completed"


@pytest.mark.parametrize("operation", ["terminate", "suspend"])
def test_after_a_stop_no_call_begins_below_though_no_worker_has_passed_it_on(
    world, outside, called, operation
):
    caller = outside.start(order(call(called)))
    getattr(caller, operation)()
    assert outside.jobs.fetch(["pay"], "w1") == []
    if operation == "suspend":
        caller.resume()
        assert len(outside.waiting("pay")) == 1


@pytest.mark.parametrize("operation", ["terminate", "suspend"])
def test_after_a_stop_no_task_below_leads_to_an_inline_call(world, outside, operation):
    world.handle("book", inline=True)
    leaf = process("start -> ask -> book", id="payout", book=service("book"))
    caller = outside.start(leaf, RELAY, order(call("relay")))
    [leaf] = caller.children()[0].children()
    getattr(caller, operation)()
    with pytest.raises(WorkflowError, match="Cannot complete a task"):
        leaf.complete_task("ask")
    assert world.called() == []


def test_a_suspension_reaches_past_an_instance_that_is_suspended_already(world, outside):
    caller = outside.start(PAYOUT, RELAY, order(call("relay")))
    [middle] = caller.children()
    middle.suspend()
    world.work()
    middle.children()[0].resume()
    caller.suspend()
    assert outside.waiting("pay") == []


def test_a_family_stops_growing_at_its_limit(world, outside, monkeypatch):
    monkeypatch.setattr("workflow_engine.core.elements.call_activity.MAX_RECURSIVE_FAMILY", 20)
    root = outside.start(process("start -> fork -> a", "fork -> b", fork=AND, a=call("p"), b=call("p")))
    family = [root]
    for member in family:
        family += member.children()
    assert len(family) == 21
    assert "the limit of 20 live called instances" in family[-1].incidents()[0].message
    root.terminate()
    world.work()
    assert {member.state for member in family} == {"terminated"}


@pytest.mark.parametrize("late", [False, True])
def test_an_error_does_not_clear_the_doubt_of_an_earlier_call_under_its_key(world, outside, late):
    pay = PAY | {"effect": "idempotent", "retry": {"max_retries": 1}}
    instance = outside.start(process("start -> pay", "no -> unpaid", pay=pay, no=boundary("pay", error="no")))
    outside.crash("pay")
    again = outside.take("pay")
    if late:
        world.advance("10m")
    outside.jobs.throw(again.attempt_id, "no", "Still processing")
    world.work()
    assert (instance.stages()["pay"].state, at(instance)) == ("unknown", ["pay"])
