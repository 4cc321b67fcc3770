"""Ctrl-C during `run_until_idle()` repeats no call, and leaves in doubt only a call that was being made."""

import pytest

from workflow_engine import Handler, WorkflowEngine
from workflow_engine.runtime.workers.dispatcher import Dispatcher
from workflow_engine.testing import FakeClock

TWO_CALLS = """
id: two
nodes: [{id: a, kind: service_task, handler: call}, {id: tell, kind: throw, signal: half},
        {id: b, kind: service_task, handler: call}]
edges: [a -> tell -> b]
"""


def interrupt():
    raise KeyboardInterrupt


def start(clock, function):
    engine = WorkflowEngine.in_memory(clock, handlers={"call": Handler("call", function)}, automatic=False)
    engine.publish(TWO_CALLS)
    return engine.start("two")


def test_a_call_that_was_claimed_but_not_made_is_refused(monkeypatch):
    called, do_due_work = [], Dispatcher.do_due_work
    instance = start(FakeClock(), lambda task: called.append(task.node_id))
    # The signal makes the scheduler look for work between claiming the second call and making it.
    monkeypatch.setattr(
        Dispatcher, "do_due_work", lambda *given: interrupt() if called else do_due_work(*given)
    )
    with pytest.raises(KeyboardInterrupt):
        instance.engine.run_until_idle()

    [attempt] = instance.stages()["b"].attempts
    assert (called, attempt.outcome) == (["a"], "failed")
    assert "interrupted before it made the call" in attempt.error


def test_a_call_that_was_being_made_becomes_unknown():
    called, clock = [], FakeClock()
    instance = start(clock, lambda task: called.append(task.node_id) or interrupt())
    with pytest.raises(KeyboardInterrupt):
        instance.engine.run_until_idle()
    clock.advance("1m", instance.engine)

    assert (called, instance.stages()["a"].state) == (["a"], "unknown")
