"""When evidence is current, and what happens when it is not."""

import pytest

from tests.evidence.models import PAUSE, gateways, notify, process, service
from tests.evidence.reading import at, incidents, intents, last, offered, outcomes, states
from workflow_engine import WorkflowError


def script(name, keys=""):
    return f"- {{id: {name}, kind: script_task, expression: value, inputs: {{}}, {keys}}}\n"


@pytest.fixture
def notified(outside):
    """Its intent is recorded, and it waits at `pause`."""
    instance = outside.start("update")
    instance.complete_task("authorise", {"ok": True})
    outside.succeed("validate", "write", "verify")
    return instance


def test_a_stage_goes_from_pending_through_ready_and_running_to_succeeded(outside):
    instance = outside.start("unverified")
    seen = states(instance, "write")
    outside.succeed("validate")
    seen += states(instance, "write")
    task = outside.take("write")
    seen += states(instance, "write")
    outside.answer(task)
    assert [*seen, *states(instance, "write")] == ["pending", "ready", "running", "succeeded"]


def test_a_required_variable_holds_its_task_back_until_it_is_set(world):
    instance = world.start("record-update", record_id="7", recipient="ops")
    [blocked, *_] = instance.blocked()
    assert blocked.reasons == ["Validate input waits: the required variable status is still to be filled in"]
    assert {b.node_id: [a.variable for a in b.actions] for b in instance.blocked()} == {
        name: ["status"] for name in ("validate", "write", "notify")
    }
    instance.set_variable("status", "done")
    assert states(instance, "validate", "write") == ["ready", "pending"]


def test_evidence_is_checked_when_the_attempt_starts_and_refreshed_in_place(outside):
    instance = outside.start("unverified")
    outside.succeed("validate")
    instance.set_variable("value", 2)
    assert outside.waiting("write") == []
    outside.succeed("validate")
    assert outside.take("write").inputs == {"value": 2}
    assert len([event for event in instance.events() if event.type == "flow.taken"]) == 2


def test_an_equal_value_is_no_change_but_a_change_back_is(notified):
    notified.set_variable("value", 1)
    assert not notified.stages()["write"].stale
    notified.set_variable("value", 2)
    notified.set_variable("value", 1)
    assert notified.stages()["write"].reasons == ["Stale: value changed after attempt 1 of write"]


def test_a_stage_is_not_made_stale_by_its_own_outputs(outside):
    nodes = service("write", "accept: result.ok, outputs: {value: =value + 1}") + notify("write")
    instance = outside.start(process(nodes, "start -> write -> notify -> end"))
    outside.answer(outside.take("write"), ok=True, undeclared=1)
    assert (instance.state, instance.get_variable("value"), instance.get_variable("undeclared")) == (
        "completed",
        2,
        None,
    )


def test_stale_evidence_that_nothing_waits_for_is_left_alone(outside, notified):
    notified.set_variable("value", 2)
    assert (outside.waiting("validate", "write", "verify"), incidents(notified)) == ([], [])


def test_an_open_task_is_opened_again_for_new_values(world, outside):
    instance = outside.start("update")
    [old] = instance.tasks()
    instance.set_variable("recipient", "billing")
    assert [task.inputs for task in instance.tasks()] == [{"recipient": "billing"}]
    with pytest.raises(WorkflowError, match="no longer open"):
        world.engine.complete_task(old.id, {"ok": True})


def test_an_intent_is_recorded_until_it_is_acknowledged(world, notified):
    [intent] = notified.intents()
    for _ in range(2):
        world.engine.acknowledge(intent.id)
    assert (intent.state, intents(notified)) == ("recorded", ["acknowledged"])


def test_an_intent_that_goes_stale_is_superseded_even_under_suspension(world, notified):
    notified.suspend()
    notified.set_variable("recipient", "billing")
    with pytest.raises(WorkflowError, match="must not be delivered"):
        world.engine.acknowledge(notified.intents()[0].id)
    notified.resume()
    notified.complete_task("pause")
    notified.complete_task("authorise", {"ok": True})
    assert (notified.state, intents(notified)) == ("completed", ["superseded", "recorded"])


def test_a_superseded_intent_is_recorded_anew_when_its_reason_is_waived(notified):
    notified.set_variable("value", 2)
    notified.waive("write", "The old value will do")
    notified.complete_task("pause")
    assert (notified.state, intents(notified)) == ("completed", ["superseded", "recorded"])


def test_a_delivered_intent_is_not_repeated_without_an_operator(world, notified):
    world.engine.acknowledge(notified.intents()[0].id)
    notified.set_variable("recipient", "billing")
    notified.complete_task("pause")
    assert (incidents(notified), intents(notified)) == ([("stale", "notify")], ["acknowledged"])


def test_revoking_reaches_all_that_was_built_on_it(outside, notified):
    notified.revoke(last(notified, "validate").id, "Wrong price list")
    assert [name for name, stage in notified.stages().items() if stage.stale] == [
        "validate",
        "write",
        "verify",
        "notify",
    ]
    assert notified.stages()["notify"].reasons == [
        "Stale: attempt 1 of validate was revoked (Wrong price list)"
    ]
    assert intents(notified) == ["superseded"]


def test_revoking_withdraws_the_intent_of_an_instance_that_has_ended(notified):
    notified.complete_task("pause")
    notified.revoke(last(notified, "authorise").id, "Given in error")
    assert (notified.state, intents(notified)) == ("completed", ["superseded"])


def test_completion_waits_for_current_evidence_and_so_does_complete(outside, notified):
    notified.set_variable("value", 2)
    with pytest.raises(WorkflowError, match="waits for verify: value changed after attempt 1 of write"):
        notified.complete()
    notified.complete_task("pause")
    assert (notified.state, notified.blocked()[-1].label) == ("running", "The instance")
    notified.rerun("write")
    outside.succeed("validate", "write", "verify")
    assert notified.state == "completed"


def test_a_waiver_holds_for_the_values_it_was_given_for(outside):
    instance = outside.start("unverified")
    outside.succeed("validate", "write")
    instance.set_variable("value", 2)
    instance.waive("write", "Close enough", actor="ops")
    assert last(instance, "write").waiver == {"reason": "Close enough", "by": "ops"}
    instance.set_variable("value", 3)
    instance.complete_task("pause")
    assert instance.blocked()[0].reasons == [
        "notify waits for write: value changed after the waiver of write"
    ]


def test_a_waiver_does_not_cover_what_is_revoked_after_it(outside):
    instance = outside.start("unverified")
    outside.succeed("validate")
    outside.refuse("write")
    instance.waive("write", "Done by hand")
    instance.revoke(last(instance, "validate").id, "Wrong price list")
    instance.complete_task("pause")
    assert (intents(instance), incidents(instance)) == ([], [("stale", "write")])


def test_evidence_that_no_token_can_bring_asks_for_an_operator(outside):
    nodes = service("write", "accept: result.ok") + notify("write") + gateways("exclusive", "choice")
    edges = (
        "{source: choice, target: write, condition: again}, {source: choice, target: notify, default: true}"
    )
    instance = outside.start(process(nodes, "start -> choice, write -> notify -> end", edges))
    assert instance.incidents()[0].message == (
        "notify waits for write: it has not run. "
        "No token can still reach write: waive it, or terminate the instance."
    )
    assert offered(instance.blocked()[0]) == {"waive write"}
    instance.waive("write", "Not needed here")
    assert (instance.state, outside.waiting("write")) == ("completed", [])


def test_a_token_at_a_join_that_waits_for_the_blocked_one_brings_no_evidence(outside):
    refused = '- {id: refused, kind: boundary, attached_to: write, error: "interlock:failed"}\n'
    nodes = service("write", "accept: result.ok") + refused + notify("write")
    nodes += gateways("parallel", "fork", "join") + gateways("exclusive", "top", "merge", "more")
    instance = outside.start(
        process(
            nodes,
            "start -> top -> fork -> write -> merge -> join -> more, refused -> merge",
            "fork -> notify -> join",
            "{source: more, target: top, condition: again}, {source: more, target: end, default: true}",
        )
    )
    outside.refuse("write")
    assert incidents(instance) == [("stuck", "write")]
    assert offered(instance.blocked()[0]) == {"rerun write", "waive write"}
    instance.rerun("write")
    outside.succeed("write")
    assert instance.state == "completed"


def test_a_long_ladder_of_requirements_is_judged_and_refreshed(memory):
    """Each stage requires the two before it, so there are 10^16 paths from the last to the first."""
    names = [f"s{number}" for number in range(80)]
    nodes = "".join(
        script(n, f"requires: [{', '.join(names[max(i - 2, 0) : i])}]") for i, n in enumerate(names)
    )
    instance = memory.start(
        process(PAUSE + nodes + notify("s79"), f"start -> {' -> '.join(names)} -> pause -> notify -> end")
    )
    instance.set_variable("value", 2)
    assert all(instance.stages()[name].stale for name in names[::40])
    instance.complete_task("pause")
    assert (instance.state, outcomes(instance, "s0"), at(instance)) == ("completed", ["succeeded"] * 2, [])
