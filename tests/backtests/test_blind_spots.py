"""Changes that leave no trace in an instance's own events must not pass as none."""

import pytest
from django import forms
from django.db import connection

from tests.backtests.test_replaying import process, script, service, timer
from workflow_engine.forms import registry


def verdict(world, draft):
    result = world.engine.backtest(draft)
    if result.changed:
        return tuple(result.changed[0][key] for key in ("node", "was", "now"))
    return result.skipped[0]["reason"] if result.skipped else "same" * result.same


def boundary(**event):
    return {"kind": "boundary", "attached_to": "a", **event}


@pytest.mark.parametrize("event", ["message", "signal", "error", "escalation"])
def test_what_a_called_instance_sends_or_throws(memory, event):
    def called(name="late", days="=days"):
        return process("a", id="called", a={"kind": "end", event: name, "inputs": {"days": days}})

    memory.deploy(called())
    memory.start(process("a", a={"kind": "call_activity", "process": "called"}), days=3)
    assert verdict(memory, called(days="=1 + 2")) == "same"
    assert verdict(memory, called(days="=days + 1")) == ("a", "Sent days = 3.", "Would send days = 4.")
    assert verdict(memory, called("lost"))[2] == f'Would send the {event} "lost".'


def test_an_error_that_is_renamed_in_the_caller_too_is_no_change(memory):
    def both(code):
        caller = process("a", "b c", a={"kind": "call_activity", "process": "called"}, b=boundary(error=code))
        return caller, process("a", id="called", a={"kind": "end", "error": code})

    memory.deploy(both("late")[1])
    memory.start(both("late")[0])
    assert verdict(memory, "\n---\n".join(both("lost"))) == "same"


@pytest.mark.parametrize("automatic", [{"kind": "task"}, script("null"), timer("0s")])
def test_an_approval_that_is_automated_under_its_id(memory, automatic):
    memory.start(process("a")).complete_task("a")
    assert verdict(memory, process("a", a=automatic))[:2] == ("a", "Waited for a person.")


def test_the_steps_before_a_migration(memory):
    def version(path, early="1", late="1", **nodes):
        return process(path, early=script(early), late=script(late, "y"), **nodes)

    instance = memory.start(version("early a late"))
    memory.deploy(version(path := "early new a late"))
    instance.migrate(2)
    memory.advance("2h")
    instance.complete_task("a")
    assert verdict(memory, version(path, new={"kind": "user_task", "label": "New"})) == "same"
    assert verdict(memory, version(path, late="2 - 1")) == "same"
    assert verdict(memory, version(path, late="2")) == ("late", "y was 1.", "y would be 2.")
    assert verdict(memory, version(path, early="2"))[:2] == ("early", "x was 1.")
    assert "migrated past" in verdict(memory, version("early new newer a late"))


def test_a_message_or_a_signal_that_only_the_draft_waits_for(world):
    instance = world.start(process("a"))
    world.engine.send_message("stop", instance.id)
    world.engine.send_message("cancel", "another")
    instance.complete_task("a")
    assert verdict(world, process("a", "b c", b=boundary(message="cancel"))) == "same"
    assert "nobody took it" in verdict(world, process("a", "b c", b=boundary(message="stop")))
    assert "the signal" in verdict(world, process("a", "b c", b=boundary(signal="stop")))


def test_a_signal_that_the_draft_waits_for_earlier(memory):
    def waiting(delay):
        return process(
            "w a", "b c", w={"kind": "catch_event", "timer": {"duration": delay}}, b=boundary(signal="stop")
        )

    instance = memory.start(waiting("2h"))
    memory.advance("90m")
    memory.engine.send_signal("stop")
    memory.advance("1h")
    instance.complete_task("a")
    assert verdict(memory, waiting("2h")) == "same"
    assert "the signal" in verdict(memory, waiting("1h"))


def test_a_call_that_no_longer_asks_for_an_old_version(memory):
    for label in "12":
        memory.deploy(process("a", id="called", keys={"version": label}, a=script(label)))
    call = {"kind": "call_activity", "process": "called"}
    memory.start(process("a", a={**call, "process_version": "1"}))
    assert verdict(memory, process("a", a=call))[2].endswith("x would be 2.")


def test_a_lost_call_would_be_repeated_with_a_weaker_effect(memory):
    memory.start(process("a", a=service()))
    memory.engine.jobs.fetch(["work"], "worker", lease="1m")
    memory.advance("5m")
    assert "needs a call" in verdict(memory, process("a", a=service(effect="idempotent")))[2]


@pytest.mark.parametrize("is_purged", [False, True])
def test_an_instance_that_goes_on_while_it_is_read(database, is_purged):
    instance, pending = database.start(process("a")), [True]

    def meanwhile(execute, sql, *rest):
        if "instance_id IN (" in sql and pending and pending.pop():
            instance.complete_task("a")
            database.advance("2d")
            assert not is_purged or database.engine.purge("1d") == 1
        return execute(sql, *rest)

    with connection.execute_wrapper(meanwhile):
        result = database.engine.backtest(process("a b"))
    assert (len(result.changed), result.same, result.skipped) == (0 if is_purged else 1, 0, [])


def test_a_django_form_may_refuse_the_answers_under_other_inputs(memory, monkeypatch):
    def asking(limit):
        return process("a", a={"kind": "user_task", "django_form": "limited", "inputs": {"limit": limit}})

    monkeypatch.setitem(
        registry.classes, "limited", lambda *data, task, user, **rest: forms.Form(*data, **rest)
    )
    memory.start(asking(100)).complete_task("a")
    assert verdict(memory, asking("=50 * 2")) == "same"
    assert "Django form" in verdict(memory, asking(10))[2]


def test_a_called_instance_that_changes_its_caller_only_by_ending_sooner(memory):
    memory.deploy(process("wait", id="called", wait=timer("2h")))
    call = {"kind": "call_activity", "process": "called"}
    instance = memory.start(
        process("call a", "late end", call=call, late=timer("3h", on="a"), end={"kind": "end"})
    )
    memory.advance("4h")
    instance.complete_task("a")
    assert verdict(memory, process("wait", id="called", wait=timer("90m"))) == "same"
    node, was, _ = verdict(memory, process("wait", id="called", wait=timer("1m")))
    assert (node, was) == ("wait", "In its caller, at 'a': Completed 'a'.")


def test_a_request_that_could_no_longer_be_withdrawn(memory):
    def allowing(condition):
        return process("a", keys={"access": {"start": ["staff"], "withdraw": condition}})

    memory.engine.start(memory.deploy(allowing(True)), None, {"days": 5}, "ann").withdraw("Ill", "ann")
    assert verdict(memory, allowing("=days < 9")) == "same"
    assert verdict(memory, allowing("=days < 3"))[0] == "a"
