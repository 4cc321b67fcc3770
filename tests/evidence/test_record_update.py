"""The example, with its own handlers, against a record service over real HTTP."""

from itertools import count

import pytest

from tests.evidence.reading import incidents, intents, last, offered, outcomes, states
from workflow_engine import WorkflowError
from workflow_engine.examples.records import Fault

_records = count(1)


class Update:
    def __init__(self, world, service):
        self.world, self.service, self.record = world, service, f"A{next(_records)}"

    def start(self, status="done", *, authorise=True, **faults):
        for request, fault in faults.items():
            self.service.plan(self.record, request, fault)
        instance = self.world.start("record-update", record_id=self.record, status=status, recipient="ops")
        if authorise:
            instance.complete_task("authorise", {"authorised": True})
        return instance

    @property
    def written(self):
        return [status for status, _ in self.service.writes(self.record)]


@pytest.fixture
def update(world, example_handlers):
    registered, service = example_handlers
    world.handlers.update(registered)
    return Update(world, service)


def test_invalid_input_blocks_the_write_until_it_is_corrected(world, update):
    instance = update.start("finshed")
    write = instance.stages()["write"]
    assert states(instance, "validate", "write", "notify") == ["failed", "blocked", "blocked"]
    assert write.reasons == [
        "Write record waits for Validate input: the result of attempt 1 of Validate input was not accepted"
    ]
    assert (
        instance.incidents()[0].message
        == "The result of Validate input was not accepted: result.allowed is false."
    )
    assert update.written == []

    instance.set_variable("status", "done")
    world.work()
    assert outcomes(instance, "validate") == ["failed", "succeeded"]
    assert (instance.state, update.written) == ("completed", ["done"])


def test_a_known_refusal_is_failed_and_not_unknown(world, update):
    instance = update.start(write=Fault.REFUSE)
    assert states(instance, "write", "verify", "notify") == ["failed", "pending", "blocked"]
    assert not last(instance, "write").unsettled
    assert instance.incidents()[0].message == f"Write record was refused: Record {update.record} is locked"
    assert offered(instance.blocked()[0]) == {"retry write", "waive write"}

    instance.retry("write")
    world.work()
    assert (instance.state, update.written) == ("completed", ["done"])


def test_a_lost_response_is_verified_and_the_write_happens_once(world, update):
    world.engine.pause(handler="records.read")
    instance = update.start(write=Fault.LOSE_RESPONSE)
    assert states(instance, "write", "verify", "notify") == ["unknown", "ready", "blocked"]
    assert instance.blocked()[0].reasons == [
        "Intend to notify waits for Verify result: the outcome of attempt 1 of Write record is unknown"
    ]
    for operation in (instance.retry, instance.rerun):
        with pytest.raises(WorkflowError, match="is unknown, and running it again could repeat its effect"):
            operation("write")
    assert intents(instance) == []

    world.engine.unpause(handler="records.read")
    world.work()
    write = last(instance, "write")
    assert (write.outcome, write.settled_by) == ("succeeded", "attempt 1 of Verify result")
    assert update.service.writes(update.record) == [("done", write.idempotency_key)]
    assert (instance.state, intents(instance)) == ("completed", ["recorded"])


def test_a_lost_request_stays_unknown_until_an_operator_settles_it(world, update):
    instance = update.start(write=Fault.LOSE_REQUEST)
    assert states(instance, "write", "verify", "notify") == ["unknown", "failed", "blocked"]
    assert offered(instance.blocked()[0]) == {"verify verify", "waive verify", "settle write"}

    instance.settle(last(instance, "write").id, "failed", "The service's log has no such request")
    world.work()
    assert update.written == []
    instance.retry("write")
    world.work()
    assert (instance.state, update.written, outcomes(instance, "validate")) == (
        "completed",
        ["done"],
        ["succeeded"],
    )


@pytest.mark.parametrize("interruption", ["the service is down", "the worker dies"])
def test_interrupted_verification_resumes_without_repeating_anything(world, update, interruption):
    if interruption == "the service is down":
        instance = update.start(write=Fault.LOSE_RESPONSE, read=Fault.UNAVAILABLE)
        assert states(instance, "write", "verify", "notify") == ["unknown", "failed", "blocked"]
        instance.verify("write")
    else:
        read = world.handlers.pop("records.read")
        instance = update.start(write=Fault.LOSE_RESPONSE)
        world.engine.jobs.fetch(["records.read"], "doomed", lease="30s")
        world.handlers["records.read"] = read
    world.advance("30s")
    assert [outcomes(instance, name) for name in ("validate", "write", "verify")] == [
        ["succeeded"],
        ["succeeded"],
        ["failed", "succeeded"],
    ]
    assert (instance.state, update.written) == ("completed", ["done"])


def test_a_read_that_shows_another_value_is_a_discrepancy_with_both(world, update):
    instance = update.start(write=Fault.OVERWRITE)
    discrepancy = last(instance, "verify").discrepancy
    assert [discrepancy["values"][name] for name in discrepancy["failing"][:2]] == ["archived", "done"]
    assert (
        'result.status is "archived", but attempt.inputs.status is "done"' in instance.incidents()[0].message
    )
    assert "result.id" not in instance.incidents()[0].message
    assert states(instance, "write", "verify", "notify") == ["succeeded", "failed", "blocked"]
    assert offered(instance.blocked()[0]) == {"verify verify", "waive verify", "rerun write"}

    instance.rerun("write")
    world.work()
    assert (instance.state, update.written) == ("completed", ["done", "archived", "done"])


def test_input_that_changes_while_the_write_is_unknown_notifies_nobody(world, update):
    instance = update.start(write=Fault.LOSE_RESPONSE, read=Fault.UNAVAILABLE)
    instance.set_variable("status", "closed")
    instance.verify("verify")
    world.work()
    old = last(instance, "write")
    assert (old.outcome, old.inputs["status"], old.input_versions["status"]) == ("succeeded", "done", 1)
    assert [instance.stages()[name].stale for name in ("validate", "write", "verify")] == [True] * 3
    assert (intents(instance), update.written) == ([], ["done"])
    assert instance.incidents()[0].message == (
        "Intend to notify waits for Verify result: status changed after attempt 1 of Write record. "
        "The engine does not run Write record again by itself: rerun it, or waive it."
    )
    assert offered(instance.blocked()[0]) == {"rerun write", "waive write"}

    instance.rerun("write")
    world.work()
    validation = last(instance, "validate")
    assert (validation.inputs["status"], last(instance, "write").requires) == ("closed", [validation.id])
    assert instance.attempt(old.id) == old
    assert (instance.state, update.written, intents(instance)) == (
        "completed",
        ["done", "closed"],
        ["recorded"],
    )


def test_the_old_validation_does_not_authorise_a_new_value(world, update):
    instance = update.start(write=Fault.LOSE_REQUEST)
    instance.set_variable("status", "nonsense")
    instance.settle(last(instance, "write").id, "failed", "Not in the service's log")
    instance.retry("write")
    world.work()
    assert (outcomes(instance, "validate"), update.written) == (["succeeded", "failed"], [])


def test_a_new_recipient_needs_a_new_authorisation_and_no_new_write(world, update):
    instance = update.start(read=Fault.UNAVAILABLE)
    instance.set_variable("recipient", "billing")
    instance.verify("verify")
    world.work()
    assert [(task.node_id, task.inputs) for task in instance.tasks()] == [
        ("authorise", {"recipient": "billing"})
    ]
    assert (intents(instance), incidents(instance)) == ([], [])

    instance.complete_task("authorise", {"authorised": True})
    assert [intent.inputs["recipient"] for intent in instance.intents()] == ["billing"]
    assert (instance.state, update.written) == ("completed", ["done"])


def test_an_error_returned_as_data_is_not_success(world, update):
    instance = update.start(write=Fault.ERROR_AS_DATA)
    assert states(instance, "write", "verify", "notify") == ["unknown", "failed", "blocked"]
    assert last(instance, "write").error == (
        "`result.confirmed` is neither true nor false, as result.confirmed is null "
        '(the result was {"error": "The storage quota is used up"})'
    )
    assert (intents(instance), update.written) == ([], [])


def test_the_resume_record_says_where_the_work_stands(update):
    instance = update.start(write=Fault.LOSE_RESPONSE, read=Fault.UNAVAILABLE)
    record = instance.resume_record()
    stages, write = record["stages"], last(instance, "write")
    assert (record["instance_id"], record["rules"]) == (instance.id, {"validate": "C2"})
    assert record["variables"]["status"] == {"value": "done", "version": 1}
    assert stages["validate"]["evidence"] == last(instance, "validate").id
    assert (stages["write"]["state"], stages["write"]["evidence"]) == ("unknown", None)
    assert stages["write"]["attempts"][0]["input_versions"] == {"record_id": 1, "status": 1}
    reason = record["blocked"][0]["reasons"][0]
    assert (reason["kind"], reason["attempt_id"]) == ("unknown", write.id)
    assert ("settle", write.id) in [(action["name"], action["attempt_id"]) for action in record["actions"]]
