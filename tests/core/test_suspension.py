"""What suspend, resume, complete, terminate and fail do to the things that an instance waits for."""

import re
from pathlib import Path

import pytest

from tests.core.models import AND, boundary, catch, process, service
from workflow_engine import WorkflowError
from workflow_engine.core.state.lifecycle import TRANSITIONS

BUSY = process(
    "start -> fork -> person",
    "fork -> letter -> after_letter",
    "fork -> shout -> after_shout",
    "fork -> wait -> after_wait",
    "fork -> ready -> after_ready",
    "fork -> outside -> after_outside",
    fork=AND,
    letter=catch(message="m"),
    shout=catch(signal="s"),
    wait=catch(timer="1h"),
    ready=catch(condition="ready"),
    outside=service("outside"),
)


def test_the_manual_shows_the_lifecycle_table():
    manual = (Path(__file__).parents[2] / "docs/semantics.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \| ([a-z, ]+) \| (\w+) \|", manual, re.MULTILINE)
    assert rows == [(t.operation, ", ".join(t.sources), t.target) for t in TRANSITIONS.values()]


def test_nothing_moves_under_suspension_and_nothing_is_lost(start, world):
    case = start(BUSY)
    (call,) = world.engine.jobs.fetch(["outside"], "worker", lease="1d")
    case.suspend()
    tokens = case.snapshot().tokens
    with pytest.raises(WorkflowError, match="suspended"):
        case.do("person")
    case.send("m")
    case.signal("s")
    case.set_variable("ready", True)
    world.engine.jobs.complete(call.attempt_id, {"n": 1})
    world.advance("2h")
    assert (case.snapshot().tokens, case.values) == (tokens, {"ready": True})
    case.resume()
    assert case.open == [f"after_{n}" for n in ("letter", "outside", "ready", "shout", "wait")] + ["person"]
    assert case.values["n"] == 1


def test_no_job_starts_under_suspension(start, world):
    case = start(process("start -> work -> after", work=service("work")))
    case.suspend()
    assert world.engine.jobs.fetch(["work"], "worker") == []
    world.handle("work")
    world.work()
    assert world.calls == []
    case.start()
    assert case.open == ["after"]


@pytest.mark.parametrize("first", [catch(message="m"), {"kind": "receive_task", "message": "m"}])
def test_kept_input_is_applied_in_order(start, first):
    case = start(process("start -> first -> second -> after", first=first, second=catch(signal="s")))
    case.suspend()
    case.send("m")
    case.signal("s")
    case.resume()
    assert case.open == ["after"]


@pytest.mark.parametrize(("order", "left"), [("ab", "received"), ("ba", "withdrawn")])
def test_of_two_kept_rivals_the_first_wins(start, order, left):
    nodes = {"take": {"kind": "receive_task", "message": "a"}, "off": boundary("take", message="b")}
    case = start(process("start -> take -> received", "off -> withdrawn", **nodes))
    case.suspend()
    for name in order:
        case.send(name)
    case.resume()
    assert case.open == [left]


def test_a_kept_message_outlives_its_time_to_live(start, world):
    case = start(BUSY)
    case.suspend()
    world.engine.send_message("m", case.id, ttl="1m")
    world.advance("10m")
    case.resume()
    assert "after_letter" in case.open


def test_a_kept_message_goes_to_another_instance_if_its_own_is_terminated(start, world):
    model = process("start -> paid -> after", paid=catch(message={"name": "paid", "key": "order"}))
    first = start(model, order=1)
    first.suspend()
    world.engine.send_message("paid", 1)
    world.work()
    first.terminate()
    assert start(model, order=1).open == ["after"]


def test_an_overdue_cycle_fires_once_on_resume(start, world):
    tick = boundary("work", timer={"cycle": "R/PT10M"}, interrupting=False)
    case = start(process("start -> work", "tick -> remind", tick=tick))
    case.suspend()
    world.advance("65m")
    assert case.open == ["work"]
    case.resume()
    assert case.open == ["remind", "work"]
    assert f"{case.subscriptions()[0].due:%H:%M}" == "01:10"


def test_a_timer_that_a_migration_brings_does_not_fire_until_resume(start, world):
    case = start(process("start -> work"))
    case.suspend()
    world.deploy(process("start -> work", "late -> chase", late=boundary("work", timer="1m")))
    case.migrate(2)
    world.advance("1h")
    assert (case.open, case.trouble) == (["work"], [])
    case.resume()
    assert case.open == ["chase"]


@pytest.mark.parametrize(("operation", "state"), [("resume", "completed"), ("terminate", "terminated")])
def test_a_handler_can_suspend_its_own_instance(start, world, operation, state):
    world.handle("halt", lambda task: world.engine.instance(task.instance_id).suspend())
    case = start(process("start -> halt -> end", halt=service("halt")))
    assert (case.state, case.path) == ("suspended", ["start"])
    getattr(case, operation)()
    assert (case.state, len(world.calls)) == (state, 1)


@pytest.mark.parametrize("operation", ["complete", "terminate", "fail"])
def test_an_end_by_hand_removes_all_that_is_live(start, world, operation):
    case = start(BUSY)
    getattr(case, operation)("no longer needed")
    assert (case.open, case.subscriptions(), world.engine.next_due()) == ([], [], None)
    assert world.engine.jobs.fetch(["outside"], "worker") == []
    snapshot = case.snapshot()
    assert (snapshot.reason, snapshot.current_node_id, snapshot.active_node_ids) == (
        "no longer needed",
        None,
        [],
    )
    assert [event.node_id for event in case.seen("activity.cancelled")] == [
        *("person", "letter", "shout", "wait", "ready", "outside")
    ]


def test_terminating_undoes_nothing(start, world):
    world.handle("undo")
    case = start(process("start -> book -> rest", book={"compensated_by": "undo"}, undo=service("undo")))
    case.do("book")
    case.terminate()
    assert (world.calls, case.states("book")) == ([], ["completed"])


def test_a_call_in_flight_outlives_its_instance_as_unknown_until_its_result_comes(start, world):
    case = start(BUSY)
    (call,) = world.engine.jobs.fetch(["outside"], "worker")
    case.terminate()
    assert (case.attempt(call.attempt_id).outcome, case.snapshot().needs_attention) == ("unknown", True)
    world.engine.jobs.complete(call.attempt_id, {"n": 1})
    attempt = case.attempt(call.attempt_id)
    assert (attempt.outcome, attempt.result, case.snapshot().needs_attention) == (
        "succeeded",
        {"n": 1},
        False,
    )
    assert (case.state, case.values) == ("terminated", {})


def test_completion_needs_its_evidence_by_hand_too(start):
    model = process("start -> sign -> rest", sign={"inputs": {}}, top={"completion": ["sign"]})
    case = start(model)
    with pytest.raises(WorkflowError, match=r"Cannot complete.*sign"):
        case.complete()
    case.do("sign")
    case.complete()
    assert case.state == "completed"


@pytest.mark.parametrize(("effect", "calls", "stage"), [("once", 1, "unknown"), ("none", 4, "failed")])
def test_a_job_that_is_never_answered_is_not_handed_out_for_ever(start, world, effect, calls, stage):
    case = start(process("start -> work -> end", work=service("work", effect=effect)))
    taken = []
    for _ in range(8):
        taken += world.engine.jobs.fetch(["work"], "worker", lease="1m")
        assert world.engine.jobs.fetch(["work"], "rival") == []
        world.advance("2m")
    assert (len(taken), case.stages()["work"].state, case.snapshot().needs_attention) == (calls, stage, True)
