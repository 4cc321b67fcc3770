from functools import partial

import pytest
from django.db import transaction

from workflow_engine import TaskRefused, WorkflowEngine, signals

REVIEW = """
id: review
nodes:
  - {id: start, kind: start}
  - {id: look, kind: user_task}
  - {id: tell, kind: intent_task}
  - {id: file, kind: service_task, handler: file}
  - {id: done, kind: end}
edges: [start -> look -> tell -> file -> done]
"""
NAMED = [name for name in signals.__all__ if name not in ("event_recorded", "attention_needed")]


@pytest.fixture
def listen():
    connected = []

    def connect(signal, receiver):
        signal.connect(receiver, weak=False)
        connected.append((signal, receiver))

    yield connect
    for signal, receiver in connected:
        signal.disconnect(receiver)


@pytest.fixture
def heard(listen):
    """The arguments of each named signal, in order."""
    calls = []
    for name in NAMED:
        listen(getattr(signals, name), lambda name=name, **facts: calls.append({"name": name, **facts}))
    return calls


def names(heard):
    return [call["name"] for call in heard]


def test_the_life_of_an_instance_and_its_task(committed, heard):
    committed.handle("file")
    review = committed.start(REVIEW, "r1")
    task_id = heard[1]["task_id"]
    committed.engine.claim_task(task_id, "ada")
    review.suspend()
    review.resume()
    committed.engine.complete_task(task_id, actor="ada")
    committed.work()
    assert names(heard) == [
        *("instance_started", "task_created", "task_assigned", "instance_suspended", "instance_resumed"),
        *("task_completed", "intent_recorded", "instance_completed"),
    ]
    assert {(call["sender"], call["instance_id"], call["definition_id"]) for call in heard} == {
        (WorkflowEngine, "r1", "review")
    }
    assert (heard[5]["task_id"], heard[5]["event"].actor, heard[5]["event"].node_id) == (
        task_id,
        "ada",
        "look",
    )
    assert heard[6]["intent_id"] == review.intents()[0].id


def test_trouble(committed, heard):
    errors = [TaskRefused("no"), OSError("perhaps")]

    def file(task):
        raise errors.pop(0)

    committed.handle("file", file)
    committed.start(REVIEW).terminate("not wanted")
    assert names(heard)[2:] == ["task_withdrawn", "instance_terminated"]
    review = committed.start(REVIEW)
    review.complete_task("look")
    committed.work()
    committed.engine.retry_incident(heard[-1]["incident_id"])
    committed.work()
    review.fail("given up")
    assert names(heard)[-3:] == ["incident_opened", "outcome_unknown", "instance_failed"]
    assert heard[-2]["attempt_id"] == committed.calls[-1].attempt_id


def test_only_what_is_committed_is_told(committed, listen):
    events = []
    listen(signals.event_recorded, lambda event, **_: events.append(event))
    committed.deploy(REVIEW)
    with transaction.atomic():
        with transaction.atomic():
            committed.engine.start("review", "undone")
            transaction.set_rollback(True)
        kept = committed.engine.start("review", "kept")
        assert events == []
    assert events == list(kept.events())


def test_a_receiver_may_fail_or_use_the_engine(committed, listen, caplog, monkeypatch):
    def broken(why, **facts):
        raise RuntimeError(why)

    committed.handle("file")
    listen(signals.event_recorded, partial(broken, "a broken receiver"))
    listen(signals.task_created, lambda task_id, **_: committed.engine.complete_task(task_id))
    extensions = committed.engine.extensions
    observers = [lambda *_: broken("a broken observer"), *extensions.observers]
    monkeypatch.setattr(extensions, "observers", observers)
    assert committed.start(REVIEW).state == "completed"
    assert len(committed.calls) == 1
    assert "a broken receiver" in caplog.text
    assert "a broken observer" in caplog.text


def test_nothing_is_done_while_nobody_listens():
    def receiver(**facts):
        pass

    observers = WorkflowEngine.durable().extensions.observers
    before = len(observers)
    signals.task_created.connect(receiver)
    assert len(observers) == before + 1
    signals.task_created.disconnect(receiver)
    assert len(observers) == before
