"""An idempotent call repeats under the key that it had, and no two calls share one."""

import pytest

from workflow_engine import TaskRefused

PUT = "kind: service_task, handler: put"
CHILD = f"id: child\nnodes: [{{id: put, {PUT}, inputs: {{what: =what}}}}]"
MODELS = {
    "two branches": (
        f"{{id: x, {PUT}, inputs: {{what: x}}}}, {{id: y, {PUT}, inputs: {{what: y}}}}",
        "a -> x, b -> y",
    ),
    "a merge without a join": (
        f"{{id: x, {PUT}, inputs: {{what: =who}}}}",
        "a -> x, b -> x",
    ),
    "a subprocess after such a merge": (
        f"{{id: s, kind: subprocess, nodes: [{{id: x, {PUT}, inputs: {{what: =who}}}}]}}",
        "a -> s, b -> s",
    ),
    "a join": (
        f"{{id: j, kind: parallel_gateway}}, {{id: x, {PUT}, inputs: {{what: x}}}}",
        "a -> j, b -> j, j -> x",
    ),
    "called instances": (
        "{id: x, kind: call_activity, process: child, inputs: {what: x}}, "
        "{id: y, kind: call_activity, process: child, for_each: {items: '[1, 2]'}, inputs: {what: =item}}",
        "a -> x, b -> y",
    ),
    "a loop and items in another order": (
        f"{{id: x, {PUT}, loop: {{max: 3}}, inputs: {{what: =loopCounter}}}}, "
        f"{{id: y, {PUT}, for_each: {{items: order}}, inputs: {{what: =item}}}}",
        "a -> x, b -> y",
    ),
    "instances that a message and a signal start": (
        "{id: x, kind: throw, message: go, inputs: {what: x}}, "
        "{id: y, kind: throw, signal: go, inputs: {what: y}}",
        "a -> x, b -> y",
    ),
    "instances that a handler starts": (
        "{id: x, kind: service_task, handler: starts, inputs: {all: =order}}",
        "a -> x",
    ),
}


def keys(calls):
    return {task.inputs["what"]: task.idempotency_key for task in calls}


@pytest.mark.parametrize("name", MODELS)
def test_the_order_of_parallel_work_does_not_matter(database, lost, name):
    world = database
    world.handle("put", effect="idempotent")
    world.handle(
        "starts",
        lambda task: [world.engine.start("child", None, {"what": it}) for it in task.inputs["all"]] and None,
        inline=True,
    )
    world.deploy(CHILD)
    for event in ("message", "signal"):
        world.deploy(
            f"id: on-{event}\nnodes: [{{id: s, kind: start, {event}: go}}, "
            f"{{id: put, {PUT}, inputs: {{what: =what}}}}]\nedges: [s -> put]"
        )
    nodes, edges = MODELS[name]
    instance = world.start(
        "id: p\nnodes: [{id: split, kind: parallel_gateway}, {id: a, kind: user_task}, "
        f"{{id: b, kind: user_task}}, {nodes}]\nedges: [split -> a, split -> b, {edges}]"
    )

    def run(order):
        world.calls.clear()
        for who in order:
            instance.complete_task(who, {"who": who, "order": order})
            world.work()
        assert instance.state == "completed"
        return keys(world.called("put"))

    with lost():
        first = run(["a", "b"])
    assert len(set(first.values())) == len(world.called("put")) > 0
    assert run(["b", "a"]) == first


def test_moving_a_token_past_a_step_keeps_the_keys_that_follow(database, lost):
    database.handle("put", effect="idempotent")
    instance = database.start(
        f"id: p\nnodes: [{{id: a, kind: user_task}}, {{id: b, kind: task}}, {{id: x, {PUT}}}]\n"
        "edges: [a -> b -> x]"
    )
    with lost():
        instance.complete_task("a")
        database.work()
    instance.move_token("a", "x")
    database.work()
    first, second = database.calls
    assert first.idempotency_key == second.idempotency_key


def test_a_compensation_keeps_its_key(database, lost):
    database.handle("put", effect="idempotent")
    instance = database.start(f"""
id: p
nodes:
  - {{id: wait, kind: user_task}}
  - {{id: book, {PUT}, inputs: {{what: book}}, compensated_by: cancel}}
  - {{id: cancel, {PUT}, inputs: {{what: cancel}}}}
  - {{id: undo, kind: throw, compensate: true}}
edges: [wait -> book -> undo]
""")
    with lost():
        instance.complete_task("wait")
        database.work()
    instance.complete_task("wait")
    database.work()
    assert keys(database.calls[:2]) == keys(database.calls[2:])
    assert len(set(keys(database.calls).values())) == 2


def test_instances_rounds_and_an_operators_retries_have_keys_of_their_own(world):
    def put(task):
        if len(world.calls) == 1:
            raise TaskRefused("No")

    world.handle("put", put, effect="idempotent")
    source = f"""
id: p
nodes: [{{id: s, kind: start}}, {{id: x, {PUT}}}, {{id: again, kind: user_task}}]
edges: [s -> x -> again -> x]
"""
    instance = world.start(source)
    instance.retry("x")
    world.work()
    instance.complete_task("again")
    world.start(source)
    assert len({task.idempotency_key for task in world.calls}) == len(world.calls) == 4
