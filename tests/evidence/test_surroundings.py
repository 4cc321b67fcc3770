"""The same rules in loops, repetitions, calls and compensation, and under cancellation and suspension."""

import pytest

from tests.evidence.models import (
    PAUSE,
    container,
    each_item,
    gateways,
    notify,
    process,
    service,
    timer,
    transaction,
)
from tests.evidence.reading import at, incidents, intents, last, offered, outcomes, states
from workflow_engine import WorkflowError
from workflow_engine.core.state.records import Attempt
from workflow_engine.store.database.tables import LAYOUTS


def deadline():
    nodes = service("write", "accept: result.ok") + timer("write") + PAUSE
    return process(nodes, "start -> write -> pause -> end, late -> end")


def test_a_boundary_event_removes_the_token_and_the_attempt_holds_up_completion(world, outside):
    instance = outside.start(deadline())
    write = outside.take("write")
    world.advance("1m")
    assert (instance.state, at(instance), states(instance, "write")) == ("running", [], ["unknown"])
    assert instance.blocked()[0].reasons == [
        "The instance waits: the outcome of attempt 1 of write is unknown"
    ]
    outside.answer(write)
    assert (instance.state, outcomes(instance, "pause")) == ("completed", [])


def test_a_late_result_that_is_not_accepted_opens_an_incident_without_a_token(world, outside):
    instance = outside.start(deadline())
    write = outside.take("write")
    world.advance("1m")
    outside.answer(write, ok=False)
    assert (instance.state, incidents(instance)) == ("running", [("discrepancy", "write")])
    instance.settle(write.attempt_id, "failed", "Nothing was written")
    assert (instance.state, incidents(instance)) == ("completed", [])


def test_a_call_that_has_not_started_is_simply_cancelled(world, outside):
    instance = outside.start(deadline())
    world.advance("1m")
    assert (instance.state, outside.waiting("write")) == ("completed", [])


def test_complete_is_refused_while_it_would_leave_an_outcome_unknown(outside):
    instance = outside.start(deadline())
    outside.take("write")
    with pytest.raises(WorkflowError, match="Cancelling attempt 1 of write would leave its outcome unknown"):
        instance.complete()


@pytest.mark.parametrize("waived", [False, True])
def test_a_loop_does_not_start_an_unknown_stage_again(world, outside, waived):
    instance = outside.start(
        process(service("write", "rule: R") + timer("write"), "start -> write -> end, late -> write")
    )
    write = outside.take("write")
    world.advance("1m")
    if waived:
        instance.waive("write", "Never mind")
    world.advance("5m")
    assert outside.waiting("write") == []
    assert instance.blocked()[0].reasons == ["write waits: the outcome of attempt 1 of write is unknown"]
    assert "settle write" in offered(instance.blocked()[0])
    outside.jobs.refuse(write.attempt_id)
    assert len(outside.waiting("write")) == 1


def test_an_earlier_round_of_a_loop_is_no_evidence_for_a_later_write(outside):
    instance = outside.start("looping", again=True)
    outside.succeed("validate", "write", "verify")
    instance.complete_task("pause")
    outside.succeed("validate")
    outside.refuse("write")
    instance.set_variable("again", False)
    instance.complete_task("pause")
    assert instance.blocked()[0].reasons == [
        "notify waits for verify: attempt 2 of write has not been verified"
    ]
    assert (intents(instance), offered(instance.blocked()[0]) >= {"rerun write"}) == ([], True)


def test_an_unknown_item_bars_only_itself_even_at_another_position(world, outside):
    instance = outside.start("repeating", again=True)
    outside.crash("write")
    outside.succeed("write")
    world.advance("1m")
    instance.set_variable("items", ["c", "b", "a"])
    instance.complete_task("pause")
    assert [task.inputs["item"] for task in outside.waiting("write")] == ["c", "b"]
    assert [blocked.node_id for blocked in instance.blocked()] == ["write", "notify"]


def test_every_item_must_have_evidence_and_a_stale_one_runs_again_for_its_item(outside):
    instance = outside.start("each_item")
    outside.succeed(*["validate", "write", "verify"] * 2)
    instance.revoke(last(instance, "verify").id, "Read from a replica")
    instance.complete_task("pause")
    [task] = outside.waiting("validate", "write", "verify")
    assert (task.node_id, task.inputs["item"], intents(instance)) == ("verify", "b", [])
    outside.answer(task)
    assert (instance.state, len(last(instance, "notify").requires)) == ("completed", 2)


def test_cancelling_an_iteration_by_hand_is_no_way_round_its_evidence(outside):
    instance = outside.start("repeating")
    outside.succeed("write")
    instance.cancel_token(instance.activities()[-1].id)
    instance.complete_task("pause")
    assert (intents(instance), incidents(instance)) == ([], [("stuck", "write")])
    instance.waive("write", "The second item was withdrawn")
    assert instance.state == "completed"


def test_until_cancels_the_other_items_and_keeps_their_doubt(outside):
    instance = outside.start("any_item")
    outside.succeed("validate", "validate")
    first, second = outside.waiting("write")
    outside.answer(first)
    outside.succeed("verify")
    instance.complete_task("pause")
    assert (instance.state, outcomes(instance, "write")) == ("running", ["succeeded", "unknown"])
    outside.jobs.refuse(second.attempt_id)
    assert instance.state == "completed"


def test_two_runs_of_a_subprocess_each_go_by_their_own_evidence(outside):
    instance = outside.start("side_by_side")
    first, second = outside.waiting("validate")
    outside.answer(first)
    outside.answer(second, ok=False)
    outside.succeed("write", "verify")
    instance.complete_task("pause")
    assert (outside.waiting("write"), intents(instance)) == ([], ["recorded"])
    instance.retry("validate")
    outside.succeed("validate", "write", "verify")
    instance.complete_task("pause")
    assert (instance.state, intents(instance)) == ("completed", ["recorded"] * 2)


def test_two_runs_of_a_subprocess_each_go_by_their_own_iterations(outside):
    each = service("write", "accept: result.ok, for_each: {items: items, as: item}", "item: =item")
    part = container("part", "kind: subprocess", each + PAUSE + notify("write"), "write -> pause -> notify")
    twice = "{id: one, source: fork, target: part}, {id: two, source: fork, target: part}"
    instance = outside.start(
        process(part + gateways("parallel", "fork"), "start -> fork, part -> end", twice)
    )
    outside.succeed(*["write"] * 4)
    for _ in range(2):
        instance.complete_task("pause")
    first, second = (set(attempt.requires) for attempt in instance.stages()["notify"].attempts)
    assert (instance.state, len(first | second)) == ("completed", 4)


@pytest.mark.parametrize("waived", [False, True])
def test_a_process_is_not_called_again_while_its_last_call_is_in_doubt(world, outside, waived):
    caller = outside.start("calling", again=True)
    outside.succeed("validate")
    write = outside.crash("write")
    world.advance("5m")
    [child] = caller.children()
    if waived:
        child.waive("write", "Never mind")
    caller.complete_task("pause")
    world.work()
    assert (child.state, len(caller.children())) == ("terminated", 1)
    assert [reason.instance_id for reason in caller.blocked()[0].reasons] == [child.id]
    child.settle(write.attempt_id, "failed", "Not there")
    world.work()
    assert len(caller.children()) == 2


def test_a_caller_completes_once_the_doubt_in_its_child_is_waived(world, outside):
    caller = outside.start("calling")
    outside.succeed("validate")
    outside.crash("write")
    world.advance("5m")
    caller.complete_task("pause")
    assert caller.state == "running"
    caller.children()[0].waive("write", "Never mind")
    world.work()
    assert caller.state == "completed"


@pytest.fixture
def deal(outside):
    instance = outside.start("transaction")
    instance.complete_task("authorise", {"ok": True})
    outside.succeed("validate")
    return instance


@pytest.mark.parametrize(("outcome", "undone"), [("succeeded", 1), ("failed", 0)])
def test_an_unknown_outcome_holds_compensation_back_until_it_is_settled(
    world, outside, deal, outcome, undone
):
    world.advance("55s")
    write = outside.take("write")
    world.advance("5s")
    assert deal.blocked()[0].reasons == [
        "Compensation of write waits: the outcome of attempt 1 of write is unknown"
    ]
    assert outside.waiting("undo") == []
    deal.settle(write.attempt_id, outcome, "Looked it up", force=True)
    assert len([outside.answer(task) for task in outside.waiting("undo")]) == undone
    assert (deal.state, outcomes(deal, "verify")) == ("completed", [])


def test_an_attempt_whose_token_left_twice_is_compensated_once(outside, deal):
    write = outside.time_out("write")
    deal.settle(write.attempt_id, "failed", "Not there", force=True)
    outside.answer(write)
    deal.settle(write.attempt_id, "succeeded", "It arrived")
    outside.succeed("verify")
    deal.complete_task("pause")
    outside.succeed("undo")
    assert (deal.state, outcomes(deal, "undo")) == ("completed", ["succeeded"])


def test_a_compensation_that_has_gone_stale_is_not_run_twice(outside):
    instance = outside.start(
        transaction()
        .replace("cancelled -> end", "cancelled -> last -> end")
        .replace("- {id: end, kind: end}", "- {id: end, kind: end}\n- {id: last, kind: user_task}")
    )
    instance.complete_task("authorise", {"ok": True})
    outside.succeed("validate", "write", "verify")
    instance.complete_task("pause")
    outside.succeed("undo")
    instance.set_variable("recipient", "billing")
    assert (instance.stages()["undo"].stale, offered(instance.stages()["undo"])) == (True, {"waive undo"})


def test_a_compensation_handler_honours_requires(outside, deal):
    outside.succeed("write", "verify")
    deal.set_variable("recipient", "billing")
    deal.complete_task("pause")
    assert (outside.waiting("undo"), states(deal, "undo")) == ([], ["blocked"])
    deal.complete_task("authorise", {"ok": True})
    outside.succeed("undo")
    assert deal.state == "completed"


def test_under_suspension_outcomes_are_recorded_and_only_movement_waits(world, outside):
    instance = outside.start("unverified")
    outside.succeed("validate")
    write = outside.take("write")
    instance.suspend()
    world.advance("10s")
    assert states(instance, "write") == ["unknown"]
    outside.answer(write)
    assert (states(instance, "write"), at(instance)) == (["succeeded"], ["write"])
    instance.resume()
    assert at(instance) == ["pause"]


def test_a_suspended_instance_can_be_repaired_in_one_go(outside):
    instance = outside.start("update")
    outside.succeed("validate")
    write = outside.take("write")
    instance.suspend()
    outside.jobs.error(write.attempt_id)
    instance.settle(write.attempt_id, "failed", "Not there")
    instance.retry("write")
    assert outside.waiting("write") == []
    instance.resume()
    assert (len(outside.waiting("write", "verify")), incidents(instance)) == (1, [])


@pytest.mark.parametrize("ending", ["terminate", "fail"])
@pytest.mark.parametrize("by_report", [False, True])
def test_in_an_ended_instance_doubt_stays_in_sight_and_settling_only_records(outside, ending, by_report):
    instance = outside.start("update")
    outside.succeed("validate")
    write = outside.take("write")
    getattr(instance, ending)("Called off")
    assert (states(instance, "write"), instance.snapshot().needs_attention) == (["unknown"], True)
    assert offered(instance.stages()["write"]) == {"settle write", "waive write"}
    if by_report:
        outside.answer(write)
    else:
        instance.settle(write.attempt_id, "succeeded", "Seen in the shop")
    assert (states(instance, "write"), instance.snapshot().needs_attention) == (["succeeded"], False)
    assert (at(instance), outside.waiting("verify")) == ([], [])


def test_doubt_survives_export_and_restore(memory, database):
    memory.handle("write", lambda task: 1 / 0)
    database.handle("write")
    restored = database.engine.restore(memory.start(deadline()).export())
    database.work()
    assert (states(restored, "write"), database.calls) == (["unknown"], [])


def test_many_stale_items_give_a_few_reasons_and_are_all_brought_up_to_date(memory):
    for name, effect in (("validate", "none"), ("write", "once"), ("verify", "none")):
        memory.handle(name, lambda task: {"ok": True}, effect=effect)
    instance = memory.start(each_item().replace("timeout: 10s, ", ""), items=list(range(25)))
    instance.set_variable("value", 2)
    instance.complete_task("pause")
    assert (len(instance.incidents()), instance.blocked()[0].reasons[10:]) == (25, ["And 15 more"])
    instance.rerun("write")
    written = sorted(task.inputs["item"] for task in memory.called("write") if task.inputs["value"] == 2)
    assert (instance.state, written) == ("completed", list(range(25)))


def test_an_item_reads_no_doubt_but_its_own_and_stays_barred_by_that(database, monkeypatch):
    database.handle("write", lambda task: 1 / 0)
    layout, read = LAYOUTS[Attempt], []
    monkeypatch.setattr(layout, "record", lambda row, decode=layout.record: read.append(row) or decode(row))
    nodes = service("write", "for_each: {items: items}", "item: =item") + PAUSE
    source = process(nodes, "start -> write -> end, start -> pause -> write")
    instance = database.start(source, items=list(range(200)))
    assert len(database.calls) == 200
    assert len(read) < 5 * 200

    instance.complete_task("pause", {"items": [150, 200]})
    database.work()
    assert [task.inputs["item"] for task in database.calls[200:]] == [200]
