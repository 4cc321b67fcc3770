"""A request is never withdrawn while something may have been done for it."""

import threading

import pytest
from django.db import connection

from tests.requests.conftest import PAYMENT, PURCHASE
from workflow_engine import WorkflowEngine, WorkflowError

AROUND = """
id: around
access: {withdraw: %s}
nodes:
  - {id: first, kind: user_task}
  - {id: step, label: The step, %s}
  - {id: last, kind: user_task}
edges: [first -> step -> last]
"""


def ask(world, source):
    instance = world.engine.start(world.deploy(source), actor="ann")
    world.work()
    return instance


def finish(world, instance, node, **answers):
    instance.complete_task(node, answers, "fay")
    world.work()


def test_only_the_requester_withdraws_and_only_while_it_runs(world):
    instance = ask(world, AROUND % ("true", "kind: task"))
    for actor in ("fay", "Ann", None):
        with pytest.raises(WorkflowError, match="Only ann"):
            instance.withdraw(actor=actor)
    instance.suspend()
    with pytest.raises(WorkflowError, match="on hold"):
        instance.withdraw(actor="ann")
    instance.resume()
    instance.withdraw("Too dear", "ann")
    *_, last = instance.events()
    assert (last.type, last.actor) == ("instance.terminated", "ann")
    assert (last.data, instance.tasks()) == ({"reason": "Too dear", "withdrawn": True}, [])
    with pytest.raises(WorkflowError, match="withdrawn already"):
        instance.withdraw(actor="ann")


@pytest.mark.parametrize(
    ("allowed", "refusal"),
    [
        ("false", "not a request"),
        ("false, start: [staff]", "of this kind"),
        ("=approved = null", "at this stage"),
        ("=missing > 1", "at this stage"),
        ("=approved", None),
    ],
)
def test_the_definition_says_whether_and_until_when(memory, allowed, refusal):
    instance = ask(memory, AROUND % (allowed, "kind: task"))
    finish(memory, instance, "first", approved=True)
    if refusal:
        with pytest.raises(WorkflowError, match=refusal):
            instance.withdraw(actor="ann")
    else:
        instance.withdraw(actor="ann")
    assert instance.state == ("running" if refusal else "terminated")


def silent(task):
    raise TimeoutError


@pytest.mark.parametrize("called", [False, True])
@pytest.mark.parametrize(
    "step",
    [
        "kind: service_task, handler: pay",
        "kind: service_task, handler: pay, effect: idempotent",
        "kind: service_task, handler: silent",
        "kind: service_task, handler: inline",
        "kind: intent_task",
        "kind: send_task, message: pay",
        "kind: throw, signal: pay",
    ],
)
def test_a_step_with_an_outside_effect_ends_the_chance(memory, step, called):
    memory.handle("pay", effect="idempotent" if "idempotent" in step else "once")
    memory.handle("silent", silent)
    memory.handle("inline", inline=True)
    if called:
        memory.deploy(f"{{id: inner, nodes: [{{id: step, label: The step, {step}}}]}}")
        memory.deploy("{id: middle, nodes: [{id: call, kind: call_activity, process: inner}]}")
    instance = ask(memory, AROUND % ("true", "kind: call_activity, process: middle" if called else step))
    finish(memory, instance, "first")
    with pytest.raises(WorkflowError, match="“The step” has already begun"):
        instance.withdraw(actor="ann")


def test_a_restored_request_may_have_been_paid_after_the_backup(memory):
    export = ask(memory, AROUND % ("true", "kind: service_task, handler: pay")).export()
    export["instances"][0]["instance"]["fenced"] = True
    with pytest.raises(WorkflowError, match="not certain what has been done"):
        WorkflowEngine.in_memory().restore(export).withdraw(actor="ann")


def test_a_call_without_an_effect_is_no_obstacle(memory):
    memory.handle("look", effect="none")
    instance = ask(memory, AROUND % ("true", "kind: service_task, handler: look"))
    finish(memory, instance, "first")
    instance.withdraw(actor="ann")
    assert (len(memory.called()), instance.state) == (1, "terminated")


def test_a_payment_that_waits_for_a_worker_is_never_made(firm):
    order = firm.ask()
    firm.do(order, "approve", "fay", verdict="yes")
    [payment] = order.children()
    payment.complete_task("sign", actor="tom")
    order.withdraw(actor="ann")
    firm.work()
    assert (firm.called(), payment.state) == ([], "terminated")


def test_a_payment_under_way_is_refused_and_the_page_says_why(firm):
    order, told = firm.ask(), []
    firm.handle("pay", lambda task: told.append(firm.ann.api.post(f"requests/{order.id}/withdraw/", {}, 409)))
    firm.do(order, "approve", "fay", verdict="yes")
    firm.do(order.children()[0], "sign", "tom")
    found = firm.ann.api.get(f"requests/{order.id}/")
    assert (found["can_withdraw"], found["why_not_withdraw"]) == (False, told[0]["detail"])
    assert "“Pay the supplier” has already begun" in told[0]["detail"]


def test_a_condition_is_not_read_before_a_called_instance_has_reported(database):
    database.deploy("{id: inner, nodes: [{id: pay, kind: user_task}]}")
    instance = ask(database, AROUND % ("=paid = null", "kind: call_activity, process: inner"))
    finish(database, instance, "first")
    instance.children()[0].complete_task("pay", {"paid": True})
    with pytest.raises(WorkflowError, match="just moving on"):
        instance.withdraw(actor="ann")


def test_of_a_withdrawal_and_the_last_approval_at_once_only_one_counts(committed):
    committed.handle("pay")
    committed.deploy(PAYMENT)
    committed.deploy(PURCHASE)
    for _ in range(3):
        order = committed.engine.start("purchase", None, {"supplier": "Acme"}, "ann")
        finish(committed, order, "approve", verdict="yes")
        [payment], together, before = order.children(), threading.Barrier(2), len(committed.called())

        def attempt(act, together=together):
            together.wait()
            try:
                act()
            except WorkflowError:
                pass
            finally:
                connection.close()

        acts = (lambda it=payment: finish(committed, it, "sign"), lambda it=order: it.withdraw(actor="ann"))
        threads = [threading.Thread(target=attempt, args=[act]) for act in acts]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        committed.work()
        assert (order.state, len(committed.called()) - before) in [("terminated", 0), ("running", 1)]
