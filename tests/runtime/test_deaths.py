"""An inline handler that kills its process. Here the death is an exception that nothing catches."""

import threading
from contextlib import suppress

import pytest
from django.contrib.auth.models import Group

from tests.runtime.test_worker import done, working
from tests.support.server import wait_until
from workflow_engine.core import interpreter
from workflow_engine.runtime.worker import Worker
from workflow_engine.runtime.workers import postponed
from workflow_engine.runtime.workers.thread_executor import ThreadExecutor

BOOK = "{id: book, kind: service_task, handler: book}, {id: ship, kind: service_task, handler: ship}"
FIRST = {
    "timer": "kind: catch, timer: 1s",
    "message": "kind: catch, message: go",
    "signal": "kind: catch, signal: go",
    "answer": "kind: service_task, handler: pay",
    "continuation": "kind: task, for_each: {count: 10}",
    "batch": "kind: task",
    "pause": "kind: task",
}


class Death(BaseException):
    pass


@pytest.fixture
def shop(committed):
    def book(task):
        Group.objects.create(name=task.instance_id)
        if task.inputs["bad"]:
            raise Death

    committed.handle("book", book, inline=True)
    committed.handle("pay")
    committed.handle("ship")
    return committed


def deploy(shop, first):
    return shop.deploy(f"{{id: order, nodes: [{{id: a, {first}}}, {BOOK}], edges: [a -> book -> ship]}}")


def supervise(shop, is_over):
    """Starts a worker again whenever it dies. Returns how often it did."""
    for deaths in range(8):
        shop.clock.advance("2s")
        worker, died = Worker(shop.engine), threading.Event()

        def run(worker=worker, died=died):
            try:
                worker.run()
            except Death:
                died.set()

        thread = threading.Thread(target=run)
        thread.start()
        try:
            wait_until(lambda died=died: died.is_set() or is_over())
        finally:
            worker.stop()
            thread.join()
        if not died.is_set():
            return deaths
    pytest.fail("It kills every worker")


@pytest.mark.parametrize("way", FIRST)
def test_the_culprit_is_set_aside_and_the_others_go_on(shop, way, monkeypatch):
    engine, process = shop.engine, deploy(shop, FIRST[way])
    if way == "continuation":
        monkeypatch.setattr(interpreter, "STEP_BUDGET", 15)
    if way == "pause":
        engine.pause(handler="book")
    make = engine.create if way == "batch" else engine.start
    good, bad, other = everyone = [make(process, id, {"bad": id == "b"}) for id in "abc"]
    engine.unpause(handler="book")
    engine.send_signal("go")
    for id in "abc":
        engine.send_message("go", id)
    if way == "batch":
        engine.batches.create("start", ["a", "b", "c"])
    if way == "answer":  # all three calls have returned before the worker hears of one
        together, collect = threading.Barrier(3), ThreadExecutor.collect

        def collect_together(executor):
            wait_until(lambda: len(executor._arrived) == len(executor.running))
            return collect(executor)

        shop.handle("pay", lambda task: together.wait(60) and None)
        monkeypatch.setattr(ThreadExecutor, "collect", collect_together)

    deaths = supervise(shop, lambda: bad.incidents() and good.state == other.state == "completed")

    [incident] = bad.incidents()
    assert (deaths, bad.state, incident.kind) == (3, "suspended", "engine")
    assert "'book'" in incident.message
    assert sorted(Group.objects.filter(name__in="abc").values_list("name", flat=True)) == ["a", "c"]
    assert sorted(task.instance_id for task in shop.called("ship")) == ["a", "c"]
    assert not [event for each in everyone for event in each.events() if event.type == "attempt.unknown"]


def test_a_resume_leaves_the_handler_to_a_worker(shop):
    caller = "{id: caller, nodes: [{id: a, kind: call_activity, process: order}]}"
    deploy(shop, "kind: task")
    parent = shop.engine.start(shop.deploy(caller), None, {"bad": True})
    [called] = parent.children()
    assert supervise(shop, called.incidents) == 3

    called.resume()  # it would have killed the web process
    assert supervise(shop, called.incidents) == 1

    called.set_variable("bad", False)
    called.resume()
    assert supervise(shop, lambda: parent.state == "completed") == 0


def test_a_worker_with_a_payment_under_way_leaves_the_suspect_alone(shop, monkeypatch):
    release, seen, add = threading.Event(), threading.Event(), postponed.Postponed.add
    shop.handle("pay", lambda task: release.wait(60) and None)
    bad = shop.engine.start(deploy(shop, FIRST["timer"]), None, {"bad": True})
    payment = shop.engine.start(shop.deploy("{id: p, nodes: [{id: a, kind: service_task, handler: pay}]}"))
    monkeypatch.setattr(
        postponed.Postponed, "add", lambda it, result: add(it, result) or (result.suspects and seen.set())
    )
    monkeypatch.setattr(postponed, "CALL_AFTER", 600)
    with working(shop.engine, lease=600) as busy:
        wait_until(lambda: shop.called("pay"))
        busy._scheduler.dispatcher.fires_timers = False
        shop.clock.advance("2s")
        with suppress(Death):
            Worker(shop.engine).run()
        shop.clock.advance("2s")
        assert seen.wait(60)
        seen.clear()
        assert seen.wait(60)
        assert len(shop.called("book")) == 1
        bad.set_variable("bad", False)
        release.set()
        done(payment, bad)


def test_an_outside_workers_answer_outlives_the_handler_that_follows(shop):
    bad = shop.engine.start(deploy(shop, "kind: service_task, handler: outside"), None, {"bad": True})
    good = shop.engine.start("order", None, {"bad": False})
    first, second = shop.engine.jobs.fetch(["outside"], "far away", limit=2)
    with pytest.raises(Death):
        shop.engine.jobs.complete(first.attempt_id)
    shop.engine.jobs.complete(first.attempt_id)
    shop.engine.jobs.complete(second.attempt_id)
    assert (bad.stages()["a"].state, good.stages()["book"].state) == ("succeeded", "succeeded")
    assert supervise(shop, bad.incidents) == 2
