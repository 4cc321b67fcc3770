"""Verification, and what an operator may do about doubt."""

import pytest

from tests.evidence.conftest import Outside
from tests.evidence.models import PAUSE, process, service, update
from tests.evidence.reading import at, incidents, intents, last, offered, outcomes, states
from workflow_engine import InvalidInput, WorkflowError


@pytest.fixture
def instance(outside):
    """It is authorised and validated, and its write is ready."""
    instance = outside.start(update("effect: once, outputs: {receipt: =result.receipt}"))
    instance.complete_task("authorise", {"ok": True})
    outside.succeed("validate")
    return instance


def test_a_verifier_is_given_the_attempt_whatever_the_variables_are_now(outside, instance):
    write = outside.crash("write")
    instance.set_variable("value", 2)
    task = outside.take("verify")
    seen = task.verified_attempt
    assert (seen.id, seen.idempotency_key, seen.outcome) == (
        write.attempt_id,
        write.idempotency_key,
        "unknown",
    )
    assert task.inputs == seen.inputs == {"value": 1}


def test_a_mismatch_does_not_prove_that_nothing_was_written(outside, instance):
    outside.crash("write")
    outside.disagree("verify")
    assert (states(instance, "write"), intents(instance)) == (["unknown"], [])
    assert offered(instance.stages()["write"]) == {"verify write", "settle write", "waive write"}
    assert offered(instance.stages()["verify"]) == {"verify verify", "settle write", "waive verify"}
    instance.verify("write")
    outside.succeed("verify")
    assert (outcomes(instance, "write"), intents(instance)) == (["succeeded"], ["recorded"])


def test_after_a_settlement_as_succeeded_the_verifier_must_still_pass(outside, instance):
    write = outside.crash("write")
    outside.disagree("verify")
    instance.settle(write.attempt_id, "succeeded", "Seen in the shop", {"receipt": 7}, actor="ops")
    attempt = instance.attempt(write.attempt_id)
    assert (attempt.settled_by, attempt.note, instance.get_variable("receipt")) == (
        "ops",
        "Seen in the shop",
        7,
    )
    assert intents(instance) == []
    instance.waive("verify", "Reads lag by a day")
    assert intents(instance) == ["recorded"]


def test_a_settlement_as_failed_brings_the_token_back_and_the_next_attempt_is_verified(outside, instance):
    write = outside.crash("write")
    instance.settle(write.attempt_id, "failed", "Not there")
    assert (at(instance), outside.waiting("write", "verify")) == (["join", "write"], [])
    assert instance.incidents()[0].message == "write was settled as failed, and waits for a retry."
    instance.retry("write")
    second = outside.succeed("write")
    assert outside.take("verify").verified_attempt.id == second.attempt_id


def test_a_call_that_is_still_running_is_settled_as_failed_only_by_force(outside, instance):
    write = outside.time_out("write")
    with pytest.raises(WorkflowError, match=r"still running on worker 'w1'\. Wait for its report, or force"):
        instance.settle(write.attempt_id, "failed", "Not there")
    instance.settle(write.attempt_id, "failed", "The worker's machine is off", force=True)
    assert [e.data["forced"] for e in instance.events() if e.type == "attempt.settled"] == [True]


def test_waiving_the_verifier_of_an_unknown_write_lets_the_instance_end_without_knowing(outside, instance):
    write = outside.crash("write")
    instance.waive("verify", "The service is gone")
    instance.complete_task("pause")
    assert (instance.state, instance.snapshot().needs_attention) == ("completed", False)
    assert (states(instance, "write"), offered(instance.stages()["write"]) >= {"settle write"}) == (
        ["unknown"],
        True,
    )

    instance.settle(write.attempt_id, "failed", "It was never there")
    assert intents(instance) == ["superseded"]


def test_waiving_verification_does_not_excuse_a_write_of_the_old_value(outside, instance):
    outside.crash("write")
    instance.set_variable("value", 2)
    instance.waive("verify", "The service is gone")
    assert (intents(instance), states(instance, "notify")) == ([], ["blocked"])
    assert offered(instance.blocked()[0]) >= {"settle write", "waive write"}
    instance.waive("write", "The old value will do")
    assert intents(instance) == ["recorded"]


def test_a_failed_write_that_is_waived_is_verified_once(outside, instance):
    outside.refuse("write")
    instance.waive("write", "Done by hand")
    outside.succeed("verify")
    assert (outside.waiting("verify"), intents(instance)) == ([], ["recorded"])


def test_a_person_can_be_the_verifier(outside):
    keys = "verifies: write, inputs: {sent: =attempt.inputs.value}, accept: result.ok"
    verifier = f"- {{id: look, kind: user_task, {keys}}}\n"
    instance = outside.start(process(service("write", "rule: R") + verifier, "start -> write -> look -> end"))
    outside.crash("write")
    assert instance.tasks()[0].inputs == {"sent": 1}
    instance.complete_task("look", {"ok": True})
    assert (instance.state, outcomes(instance, "write")) == ("completed", ["succeeded"])


def test_late_outputs_that_cannot_be_mapped_do_not_keep_a_waiting_instance_from_completing(outside):
    instance = outside.start(update("effect: once, outputs: {share: =result.total / recipient}"))
    instance.complete_task("authorise", {"ok": True})
    outside.succeed("validate")
    write = outside.time_out("write")
    outside.succeed("verify")
    instance.revoke(last(instance, "authorise").id, "Ask again")
    instance.complete_task("pause")
    outside.answer(write, ok=True, total=6)
    assert incidents(instance) == [("expression", None)]
    instance.complete_task("authorise", {"ok": True})
    assert instance.state == "completed"


def test_refusals_name_the_cause_and_what_is_allowed(outside, instance):
    write = outside.crash("write")
    outside.crash("verify")
    validation = last(instance, "validate").id
    refusals = {
        "Cannot retry write: the outcome of attempt 1 of write is unknown, and running it again could repeat "
        "its effect. Allowed now: verify, settle, waive.": lambda: instance.retry("write"),
        "Cannot verify validate: no task verifies it. Allowed now: revoke.": lambda: instance.verify(
            "validate"
        ),
        "Cannot rerun validate: it has no stale or disputed attempt. Allowed now: revoke.": (
            lambda: instance.rerun("validate")
        ),
        "Cannot waive notify: it has no failed, unknown or stale attempt. Allowed now: nothing.": (
            lambda: instance.waive("notify", "Why not")
        ),
        "Cannot settle attempt 1 of validate: it succeeded, and nothing about it is in doubt.": (
            lambda: instance.settle(validation, "failed", "Why not")
        ),
        "Cannot settle attempt 1 of write as failed with a result: only a success has one.": (
            lambda: instance.settle(write.attempt_id, "failed", "Why not", {"receipt": 7})
        ),
        "Cannot revoke attempt 1 of write: it is not evidence, "
        "as the outcome of attempt 1 of write is unknown.": (
            lambda: instance.revoke(write.attempt_id, "Why not")
        ),
    }
    before = instance.export()
    for message, operation in refusals.items():
        with pytest.raises(WorkflowError) as refusal:
            operation()
        assert str(refusal.value) == message
    with pytest.raises(InvalidInput, match="A note is needed"):
        instance.settle(write.attempt_id, "failed", " ")
    assert instance.export() == before


def test_no_token_move_or_batch_starts_an_unknown_stage_again(database):
    database.handle("write", lambda task: 1 / 0)
    instance = database.start(process(service("write", "rule: R") + PAUSE, "start -> write -> pause -> end"))
    for move in (lambda: instance.add_token("write"), lambda: instance.move_token("write", "pause")):
        with pytest.raises(WorkflowError, match="is unknown"):
            move()
    batch = database.engine.batches.create("retry", [instance.id])
    database.work()
    assert (database.engine.batches.get(batch.id).failed, len(database.calls)) == (1, 1)


def test_a_batch_verifies_what_is_in_doubt_and_leaves_the_rest(database):
    outside = Outside(database)
    sound, doubtful = outside.start("update"), outside.start("update")
    outside.succeed("validate", "write", "verify", "validate")
    outside.crash("write")
    outside.crash("verify")
    database.engine.batches.create("verify", [sound.id, doubtful.id])
    assert [task.instance_id for task in outside.waiting("verify")] == [doubtful.id]
