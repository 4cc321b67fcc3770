"""Attempts, the three effects, acceptance, and what a late report does."""

import threading

import pytest
from django.contrib.auth.models import Group

from tests.evidence.models import IDEMPOTENT, PAUSE, process, service, unverified, update
from tests.evidence.reading import at, incidents, last, offered, outcomes, states
from workflow_engine import BpmnError, TaskRefused, WorkflowError

RETRY = "retry: {max_retries: 2}"


def single(keys="timeout: 10s", more="", *edges):
    return process(service("write", keys) + PAUSE + more, "start -> write -> pause -> end", *edges)


def raising(error):
    def function(task):
        raise error

    return function


@pytest.mark.parametrize(
    ("effect", "error", "keys", "expected"),
    [
        *[(effect, TaskRefused(), RETRY, ["failed"] * 3) for effect in ("none", "idempotent", "once")],
        ("once", TaskRefused(retry=False), RETRY, ["failed"]),
        ("once", TaskRefused(), "rule: R", ["failed"]),
        ("none", OSError(), RETRY, ["failed"] * 3),
        ("none", OSError(), "rule: R", ["failed"]),
        ("idempotent", OSError(), RETRY, ["failed", "failed", "unknown"]),
        ("idempotent", OSError(), "rule: R", ["unknown"]),
        ("once", OSError(), RETRY, ["unknown"]),
        ("none", OSError(), f"effect: once, {RETRY}", ["unknown"]),
        ("once", OSError(), f"effect: none, {RETRY}", ["unknown"]),
    ],
)
def test_the_effect_decides_what_an_exception_means(memory, effect, error, keys, expected):
    memory.handle("write", raising(error), effect=effect)
    instance = memory.start(single(keys))
    memory.advance("1d")
    assert (outcomes(instance, "write"), at(instance)) == (expected, ["write"])
    assert len({task.idempotency_key for task in memory.calls}) == 1
    assert incidents(instance) == ([] if "unknown" in expected else [("task_failed", "write")])
    assert instance.snapshot().needs_attention


@pytest.mark.parametrize(
    ("effect", "expected"),
    [("none", ["failed"] * 4), ("idempotent", ["failed"] * 3 + ["unknown"]), ("once", ["unknown"])],
)
def test_a_lost_worker_is_replaced_a_few_times_unless_the_effect_is_once(world, outside, effect, expected):
    instance = outside.start(single(f"effect: {effect}"))
    while outside.waiting("write"):
        world.advance("1h")
    assert outcomes(instance, "write") == expected
    assert last(instance, "write").error == "Worker 'w1' was lost during the call"


def test_a_heartbeat_keeps_a_call_from_being_lost_but_not_from_timing_out(world, outside):
    instance = outside.start(single("timeout: 3h"))
    task = outside.take("write")
    for _ in range(3):
        world.advance("50m")
        outside.jobs.heartbeat(task.attempt_id, "1h")
    assert states(instance, "write") == ["running"]
    world.advance("30m")
    assert instance.stages()["write"].reasons == ["No answer within the timeout of 3h"]


def test_retries_under_one_key_reuse_their_inputs_and_a_new_attempt_does_not(world, outside):
    instance = outside.start(single(IDEMPOTENT))
    first = outside.crash("write")
    instance.set_variable("value", 2)
    world.advance("1s")
    second = outside.take("write")
    assert (second.idempotency_key, second.inputs) == (first.idempotency_key, {"value": 1})

    instance.settle(second.attempt_id, "failed", "It never arrived", force=True)
    instance.retry("write")
    third = outside.take("write")
    assert (third.idempotency_key != first.idempotency_key, third.inputs) == (True, {"value": 2})


def test_a_later_refusal_does_not_clear_earlier_doubt(world, outside):
    caught = '- {id: refused, kind: boundary, attached_to: write, error: "interlock:failed"}\n'
    instance = outside.start(single("effect: idempotent, retry: {max_retries: 1}", caught, "refused -> end"))
    outside.crash("write")
    outside.refuse("write")
    assert (states(instance, "write"), at(instance)) == (["unknown"], ["write"])
    assert last(instance, "write").error == "Locked (an earlier call under this key may have taken effect)"


def test_a_repeat_under_the_old_key_does_not_start_on_stale_evidence(world, outside):
    instance = outside.start(unverified(IDEMPOTENT))
    outside.succeed("validate")
    outside.crash("write")
    instance.set_variable("value", 2)
    world.advance("1m")
    assert outside.waiting("write") == []
    assert instance.stages()["write"].reasons[-1] == (
        "It cannot be repeated under its key, because value changed after attempt 1 of validate"
    )
    assert states(instance, "write") == ["unknown"]


@pytest.mark.parametrize(
    ("error", "code", "place"),
    [
        (BpmnError("FULL"), "FULL", []),
        (TaskRefused(), "interlock:failed", []),
        (TaskRefused(), "FULL", ["write"]),
        (OSError(), "interlock:failed", ["write"]),
    ],
)
def test_errors_and_final_refusals_are_caught_and_unknown_never_is(memory, error, code, place):
    memory.handle("write", raising(error))
    caught = f'- {{id: caught, kind: boundary, attached_to: write, error: "{code}"}}\n'
    assert at(memory.start(single("rule: R", caught, "caught -> end"))) == place


def test_unknown_does_not_fail_an_instance_that_fails_on_incidents(outside):
    instance = outside.start(single() + "on_incident: fail\n")
    outside.crash("write")
    assert (instance.state, states(instance, "write")) == ("running", ["unknown"])


@pytest.mark.parametrize("result", [object(), {"amount": float("nan")}, "\0"])
def test_an_effect_whose_result_cannot_be_stored_is_neither_lost_nor_repeated(world, result):
    world.handle("write", lambda task: result)
    instance = world.start(single(RETRY))
    attempt = last(instance, "write")
    assert (attempt.outcome, "The handler returned, but" in attempt.error) == ("unknown", True)
    instance.settle(attempt.id, "succeeded", "It is in the shop", result={"receipt": 7})
    assert (at(instance), instance.get_variable("receipt"), len(world.calls)) == (["pause"], 7, 1)


def test_a_broken_output_mapping_is_retried_from_the_stored_result(world):
    world.handle("write", lambda task: {"total": 6})
    instance = world.start(single("outputs: {share: =result.total / parts}"), parts="three")
    assert incidents(instance) == [("expression", "write")]
    instance.set_variable("parts", 3)
    instance.retry("write")
    world.work()
    assert (instance.get_variable("share"), len(world.calls)) == (2, 1)


@pytest.mark.parametrize("error", [TaskRefused(), OSError()])
def test_an_inline_handler_is_rolled_back_when_it_raises_and_is_never_unknown(database, error):
    def write(task):
        Group.objects.create(name=f"call {len(database.calls)}")
        if len(database.calls) == 1:
            raise error

    database.handle("write", write, inline=True)
    instance = database.start(single(RETRY))
    assert outcomes(instance, "write") == ["failed", "succeeded"]
    assert [group.name for group in Group.objects.filter(name__startswith="call")] == ["call 2"]


def test_an_inline_write_goes_with_a_result_that_cannot_be_stored(database):
    database.handle("write", lambda task: Group.objects.create(name="call"), inline=True)
    assert outcomes(database.start(single()), "write") == ["failed"]
    assert not Group.objects.filter(name="call").exists()


@pytest.mark.parametrize(
    ("effect", "result", "outcome", "actions"),
    [
        ("none", {"ok": False}, "failed", {"retry write", "waive write"}),
        ("none", {"error": "?"}, "failed", {"retry write", "waive write"}),
        ("once", {"ok": False}, "failed", {"settle write", "waive write"}),
        ("once", {"error": "?"}, "unknown", {"settle write", "waive write"}),
        ("once", {"ok": "yes"}, "unknown", {"settle write", "waive write"}),
    ],
)
def test_returning_data_is_not_success(outside, effect, result, outcome, actions):
    instance = outside.start(single(f"effect: {effect}, accept: result.ok, outputs: {{seen: true}}, {RETRY}"))
    outside.answer(outside.take("write"), **result)
    assert (outcomes(instance, "write"), offered(instance.stages()["write"])) == ([outcome], actions)
    assert (at(instance), instance.get_variable("seen")) == (["write"], None)
    assert incidents(instance) == ([("discrepancy", "write")] if outcome == "failed" else [])

    instance.set_variable("value", 2)
    assert len(outside.waiting("write")) == (effect == "none")


@pytest.mark.parametrize(
    ("accept", "explanation"),
    [
        ("result.count = 1 and result.count > 0", "result.count is 2, not 1"),
        ("result.count = value", "result.count is 2, but value is 1"),
        ("result.count < value", "`result.count < value` is false, as result.count is 2 and value is 1"),
        ("result.id = 7", 'result.id is null, not 7 (the result was {"count": 2})'),
    ],
)
def test_a_discrepancy_names_what_did_not_hold(memory, accept, explanation):
    memory.handle("write", lambda task: {"count": 2}, effect="none")
    assert last(memory.start(single(f'accept: "{accept}"')), "write").error == explanation


def test_accept_sees_the_variables_as_the_attempt_found_them(outside):
    instance = outside.start(single("accept: result.to = recipient"))
    task = outside.take("write")
    instance.set_variable("recipient", "billing")
    outside.answer(task, to="ops")
    assert (states(instance, "write"), instance.stages()["write"].stale) == (["succeeded"], True)


def test_a_handler_that_outlasts_its_timeout_settles_its_own_attempt(memory):
    release = threading.Event()
    memory.handle("write", lambda task: release.wait(30) and {"receipt": 7})
    instance = memory.start(single("timeout: PT0.01S"))
    assert states(instance, "write") == ["unknown"]
    release.set()
    next(event for event in instance.events(follow=True) if event.type == "attempt.succeeded")
    assert (last(instance, "write").settled_by, instance.get_variable("receipt")) == ("late report", 7)


@pytest.mark.parametrize(
    ("word", "outcome", "place"),
    [("complete", "succeeded", "pause"), ("refuse", "failed", "write"), ("error", "unknown", "write")],
)
def test_a_late_report_settles_what_it_can_and_counts_once(outside, word, outcome, place):
    instance = outside.start(single())
    task = outside.time_out("write")
    getattr(outside.jobs, word)(task.attempt_id)
    outside.jobs.refuse(task.attempt_id)
    assert (outcomes(instance, "write"), at(instance)) == ([outcome], [place])


def test_the_late_success_of_any_call_under_a_key_settles_the_last(outside):
    instance = outside.start(single("effect: idempotent, timeout: 10s, retry: {max_retries: 1}"))
    first = outside.time_out("write")
    outside.crash("write")
    outside.answer(first, receipt=7)
    assert last(instance, "write").settled_by == "the late report of attempt 1"
    assert (at(instance), instance.get_variable("receipt")) == (["pause"], 7)


def test_a_late_result_brings_its_outputs_after_the_token_has_gone_to_the_verifier(outside):
    instance = outside.start(update("effect: once, outputs: {receipt: =result.receipt}"))
    outside.succeed("validate")
    task = outside.time_out("write")
    outside.succeed("verify")
    outside.answer(task, ok=True, receipt=7)
    assert (instance.get_variable("receipt"), incidents(instance)) == (7, [])


def test_a_late_report_against_a_settlement_makes_what_was_built_on_it_stale(outside):
    instance = outside.start("update")
    instance.complete_task("authorise", {"ok": True})
    outside.succeed("validate")
    task = outside.time_out("write")
    instance.settle(task.attempt_id, "succeeded", "Looks fine", actor="ops")
    outside.succeed("verify")
    outside.jobs.refuse(task.attempt_id, "Locked")
    assert instance.incidents()[0].message == (
        "A late report contradicts a settlement: attempt 1 of write was settled as succeeded by ops, "
        "but its handler refused (Locked). Find out which is true, and settle it again."
    )
    assert (instance.stages()["verify"].stale, instance.intents()[0].state) == (True, "superseded")
    instance.complete_task("pause")
    assert offered(instance.blocked()[0]) >= {"settle write"}

    instance.settle(task.attempt_id, "succeeded", "It is there after all")
    assert (instance.state, [i.state for i in instance.intents()]) == (
        "completed",
        ["superseded", "recorded"],
    )


@pytest.mark.parametrize("suspended", [False, True])
def test_a_late_success_calls_off_the_retry_that_was_asked_for(world, outside, suspended):
    instance = outside.start(single())
    task = outside.time_out("write")
    if suspended:
        instance.suspend()
    instance.settle(task.attempt_id, "failed", "Not there", force=True)
    instance.retry("write")
    outside.answer(task, receipt=7)
    assert (incidents(instance), outside.waiting("write")) == ([("contradiction", "write")], [])

    instance.settle(task.attempt_id, "succeeded", "It arrived")
    if suspended:
        instance.resume()
    assert (outside.waiting("write"), at(instance), instance.get_variable("receipt")) == ([], ["pause"], 7)


def test_a_contradicted_attempt_can_be_waived_while_its_token_is_at_the_next(outside):
    instance = outside.start(single())
    first = outside.time_out("write")
    instance.settle(first.attempt_id, "failed", "Not there", force=True)
    instance.retry("write")
    outside.take("write")
    outside.answer(first)
    [offer] = [action for action in instance.stages()["write"].actions if action == "waive"]
    instance.waive(offer.activity_id, "Twice does no harm")
    assert (instance.attempt(first.attempt_id).waiver["reason"], incidents(instance)) == (
        "Twice does no harm",
        [],
    )


def test_a_verifier_that_passes_after_a_settlement_as_failed_contradicts_it(outside):
    instance = outside.start("update")
    outside.succeed("validate")
    write, reading = outside.crash("write"), outside.take("verify")
    instance.settle(write.attempt_id, "failed", "Not there")
    outside.answer(reading)
    assert "but attempt 1 of verify found that it succeeded" in instance.incidents()[0].message
    with pytest.raises(WorkflowError, match="contradicts"):
        instance.retry("write")
