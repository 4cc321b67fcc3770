"""Rows are damaged behind the engine's back. The walks in tests/evidence show that healthy ones pass."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tests.evidence.conftest import Outside
from tests.evidence.reading import at, incidents, outcomes, states
from tests.support.random_models import HANDLER, random_model
from workflow_engine.runtime.maintenance import doctor
from workflow_engine.store import models

WATCHED = """
id: watched
nodes:
  - {id: start, kind: start}
  - {id: work, kind: user_task}
  - {id: nudge, kind: boundary, attached_to: work, interrupting: false, timer: {duration: 1m}}
  - {id: stop, kind: boundary, attached_to: work, message: stop}
  - {id: end, kind: end}
  - id: aside
    kind: event_subprocess
    nodes: [{id: asked, kind: start, interrupting: false, signal: ask}]
edges: [start -> work -> end, stop -> end]
"""


@pytest.fixture
def outside(database):
    return Outside(database)


def cure(world, instance, *kinds):
    """Examining changes nothing, one repair is enough, and history says what was done."""
    context = world.engine.context
    stamps = list(models.Instance.objects.values_list("stamp"))
    found = doctor.examine(context, instance.id)
    assert list(models.Instance.objects.values_list("stamp")) == stamps
    assert {finding.kind for finding in found} - {"wrong_counter"} == set(kinds)
    assert [f.repaired for f in doctor.examine(context, instance.id, repair=True)] == [True] * len(found)
    assert doctor.examine(context, instance.id) == []
    [event] = [event for event in instance.events() if event.type == "instance.repaired"]
    assert (event.actor, event.data["findings"]) == ("doctor", [finding.message for finding in found])
    world.work()
    return event.data["findings"]


def edit(rows, **fields):
    for row in rows:
        row.data = json.dumps(json.loads(row.data) | fields)
        row.save()


def test_a_lost_job_is_queued_again(database, outside):
    instance = outside.start("unverified")
    models.Job.objects.all().delete()
    assert "validate waits for a worker, but has no job." in cure(database, instance, "lost_job")
    outside.succeed("validate")


def test_a_call_that_lost_its_lease_becomes_unknown_and_is_not_made_again(database, outside):
    instance = outside.start("unverified")
    outside.succeed("validate")
    outside.take("write")
    models.Job.objects.all().delete()
    cure(database, instance, "lost_job")
    database.advance("1m")
    assert (outcomes(instance, "write"), outside.waiting("write")) == (["unknown"], [])


def test_a_call_that_lost_its_record_is_unknown(database, outside):
    instance = outside.start("unverified")
    outside.succeed("validate")
    write = outside.take("write")
    models.Attempt.objects.filter(node_id="write").delete()
    cure(database, instance, "wait_without_token", "token_without_wait")
    assert (states(instance, "write"), outside.waiting("write")) == (["unknown"], [])
    instance.settle(write.attempt_id, "succeeded", "Seen in the shop")
    assert at(instance) == ["pause"]


def test_a_lost_timer_keeps_its_time(database):
    order = database.start("order", amount=10)
    due = [found.due for found in order.subscriptions()]
    database.advance("3d")
    models.Job.objects.all().delete()
    cure(database, order, "lost_job")
    assert [found.due for found in order.subscriptions()] == due
    database.advance("4d")
    assert order.state == "completed"


def test_a_job_that_stayed_parked_is_released(database, outside):
    instance = outside.start("unverified")
    models.Job.objects.update(parked=True)
    cure(database, instance, "lost_job")
    outside.succeed("validate")


def test_lost_subscriptions_are_made_again_but_a_timer_that_has_fired_is_not(database):
    instance = database.start(WATCHED)
    database.advance("1m")
    models.Subscription.objects.all().delete()
    cure(database, instance, "token_without_wait")
    assert sorted(found.node_id for found in instance.subscriptions()) == ["asked", "stop"]
    database.engine.send_message("stop", instance.id)
    database.work()
    assert instance.state == "completed"


def test_a_lost_user_task_is_opened_again(database):
    instance = database.start(WATCHED)
    models.UserTask.objects.all().delete()
    cure(database, instance, "token_without_wait")
    database.engine.complete_task(instance.tasks()[0].id)
    assert instance.state == "completed"


def test_a_lost_incident_is_opened_again_and_nothing_is_called(database, outside):
    instance = outside.start("unverified")
    outside.refuse("validate")
    models.Incident.objects.all().delete()
    cure(database, instance, "token_without_wait")
    assert (incidents(instance), outside.waiting("validate")) == ([("task_failed", "validate")], [])


def test_a_token_that_missed_its_result_goes_on_from_it(database, outside):
    instance = outside.start("unverified")
    outside.take("validate")
    models.Attempt.objects.update(outcome="succeeded")
    assert "validate waits for attempt 1, which has succeeded." in cure(
        database, instance, "token_without_wait"
    )
    assert at(instance) == ["write"]


def test_a_token_that_waits_for_nothing_gets_an_incident_that_a_retry_ends(database, outside):
    instance = outside.start("unverified")
    models.Activity.objects.filter(node_id="validate").update(wait=None)
    edit(models.Activity.objects.filter(node_id="validate"), job=None)
    cure(database, instance, "wait_without_token", "token_without_wait")
    instance.retry("validate")
    outside.succeed("validate")
    assert at(instance) == ["write"]


def test_what_a_lost_token_waited_for_is_removed_and_an_operator_is_asked(database):
    instance = database.start(WATCHED)
    models.Activity.objects.filter(node_id="work").delete()
    assert "A token at work is lost." in cure(database, instance, "wait_without_token")
    assert (instance.tasks(), [found.node_id for found in instance.subscriptions()]) == ([], ["asked"])
    assert (incidents(instance), models.Job.objects.count()) == ([("stuck", None)], 0)
    instance.add_token("end")
    assert instance.state == "completed"


def test_a_token_whose_scope_is_lost_is_cancelled_and_its_call_is_unknown(database, outside):
    instance = outside.start("each_item", items=["a"])
    outside.succeed("validate")
    outside.take("write")
    models.Activity.objects.filter(role="iteration").delete()
    cure(database, instance, "wait_without_token", "token_without_wait")
    assert (states(instance, "write"), ("stuck", "each") in incidents(instance)) == (["unknown"], True)


def test_an_ended_instance_keeps_no_token(database):
    instance = database.start(WATCHED)
    models.Instance.objects.update(state="terminated")
    cure(database, instance, "wait_without_token")
    assert (instance.tasks(), instance.subscriptions(), at(instance)) == ([], [], [])


@pytest.mark.parametrize(
    "damage",
    [
        {"sizes": {}},
        {"tokens": {"join": 3}},
        {"unsettled": 0},
        {"blocked": 2},
        {"last_id": 1},
        {"last_attempt": 0},
    ],
    ids=lambda damage: next(iter(damage)),
)
def test_wrong_counters_are_corrected(database, outside, damage):
    instance = outside.start("update")
    outside.succeed("validate")
    outside.crash("write")
    right = models.Instance.objects.get().record
    edit(models.Instance.objects.all(), **damage)
    assert cure(database, instance)
    instance.complete_task("authorise", {"ok": True})
    outside.succeed("verify")
    assert (right.unsettled, at(instance), doctor.examine(database.engine.context, instance.id)) == (
        1,
        ["pause"],
        [],
    )


def test_a_scope_that_miscounts_its_tokens_is_corrected(database):
    instance = database.start(WATCHED)
    edit(models.Activity.objects.filter(id=0), live=2)
    assert cure(database, instance) == ["The count of tokens in the process is 2, but should be 1."]
    instance.complete_task("work")
    assert instance.state == "completed"


@pytest.mark.parametrize(
    ("lost", "caller_state", "child_state"),
    [
        ("start", "running", "running"),
        ("resume", "running", "running"),
        ("terminate", "terminated", "terminated"),
        ("child_ended", "running", "terminated"),
    ],
)
def test_a_lost_notice_between_caller_and_child_is_sent_again(
    database, outside, lost, caller_state, child_state
):
    caller = outside.start("calling")
    if lost == "start":
        caller = database.engine.start("p")
    elif lost == "resume":
        caller.suspend()
        database.work()
        caller.resume()
    else:
        (caller if lost == "terminate" else caller.children()[0]).terminate("Called off")
    assert doctor.examine(database.engine.context, caller.id) == []
    assert models.Notice.objects.filter(command=lost).delete()[0] == 1
    cure(database, caller, "family")
    assert (caller.state, caller.children()[0].state) == (caller_state, child_state)
    assert incidents(caller) == ([("call", "call")] if lost == "child_ended" else [])


def test_a_child_that_is_gone_is_not_called_anew_without_an_operator(database, outside):
    caller = outside.start("calling")
    models.Instance.objects.exclude(parent_id=None).delete()
    cure(database, caller, "family")
    assert (incidents(caller), caller.children()) == ([("stuck", "call")], [])


def test_the_lost_record_of_a_call_is_made_anew(database, outside):
    caller = outside.start("calling")
    models.Call.objects.all().delete()
    cure(database, caller, "family")
    outside.succeed("validate", "write")
    caller.children()[0].complete_task("pause")
    database.work()
    assert at(caller) == ["pause"]


@pytest.mark.parametrize("seed", range(25))
def test_no_false_alarm_wherever_a_random_process_waits(memory, seed):
    instance = memory.start(random_model(seed, 30))
    while not instance.state.ended:
        for step in (instance.suspend, instance.resume)[: 2 * (seed % 2)]:
            step()
            assert doctor.examine(memory.engine.context, instance.id) == []
        assert doctor.examine(memory.engine.context, instance.id) == []
        awaited = [found for found in instance.subscriptions() if found.name]
        if calls := memory.engine.jobs.fetch([HANDLER], "w1"):
            assert doctor.examine(memory.engine.context, instance.id) == []
            memory.engine.jobs.complete(calls[0].attempt_id)
        elif tasks := instance.tasks():
            memory.engine.complete_task(tasks[0].id)
        else:
            for found in awaited:
                if found.type == "message":
                    memory.engine.send_message(found.name, found.key)
                else:
                    memory.engine.send_signal(found.name)
            memory.advance("1d")
    assert doctor.examine(memory.engine.context, instance.id) == []


def command(*arguments):
    output, status = StringIO(), 0
    try:
        call_command("interlock_doctor", *arguments, stdout=output)
    except CommandError as error:
        status = error.returncode
    return status, output.getvalue().splitlines()


def test_the_command_reports_and_repairs_on_request(database, outside):
    database.start(WATCHED, "gone")
    database.start(WATCHED, "sound")
    database.start(WATCHED, "done").complete_task("work")
    assert command() == (0, ["Examined 2 instances: nothing is wrong."])

    models.Job.objects.filter(instance__id="sound").update(parked=True)
    models.Instance.objects.filter(id="gone")._raw_delete("default")
    status, lines = command()
    assert (status, "1 UserTask row belongs to no instance. Repair: remove them." in lines) == (1, True)
    assert lines[-2].startswith("sound: The timer job")
    assert lines[-1].endswith("0 repaired. `--repair` makes the repairs.")
    assert [json.loads(line)["kind"] for line in command("sound", "--json")[1]] == ["lost_job"]
    assert command("--repair")[0] == 0
    assert command() == (0, ["Examined 1 instance: nothing is wrong."])


def test_an_unreadable_instance_is_reported_and_keeps_no_other_from_being_examined(database):
    database.start(WATCHED, "garbled")
    database.start(WATCHED, "sound")
    models.Activity.objects.filter(instance__id="garbled").update(data="{")
    status, lines = command("--repair")
    assert (status, lines[0].startswith("garbled: It cannot be read (JSONDecodeError")) == (1, True)
    assert lines[1] == "Examined 2 instances: 1 finding, 0 repaired."
