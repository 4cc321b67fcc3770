"""Activity instances, snapshots, and the streams of events and outputs."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.core.models import AND, catch, process, subprocess

TWO_ENDS = process(
    "start -> fork -> a -> end_a",
    "fork -> b -> end_b",
    fork=AND,
    end_a={"output": "=n"},
    end_b={"output": {"b": True}},
)


def test_an_activity_instance_records_its_element_data_and_times(start, world):
    inner = subprocess("start_1 -> work -> rest", work={"inputs": {"n": "=n + 1"}})
    case = start(process("start -> sub", sub=inner), n=1)
    world.advance("1h")
    case.complete_task(case.activities()[-1].id, {"ok": True})
    found = {activity.node_id: activity for activity in case.activities()}
    work, rest = found["work"], found["rest"]
    assert (work.kind, work.state, work.inputs, work.outputs) == (
        "user_task",
        "completed",
        {"n": 2},
        {"ok": True},
    )
    assert (work.ended_at - work.started_at, work.parent_id) == (timedelta(hours=1), found["sub"].id)
    assert (found["sub"].state, rest.state, rest.waits_for, rest.ended_at) == (
        "active",
        "waiting",
        "person",
        None,
    )


def test_the_current_node_is_the_active_one_that_was_entered_last(start):
    case = start(process("start -> fork -> a -> later", "fork -> longer_name", fork=AND))
    seen = [case.snapshot().current_node_id]
    for node in ("a", "later", "longer_name"):
        case.do(node)
        seen.append(case.snapshot().current_node_id)
    assert seen == ["longer_name", "later", "longer_name", None]


def test_events_are_numbered_and_outputs_come_in_the_order_of_their_ends(start):
    case = start(TWO_ENDS, n=1)
    case.do("b")
    seen = case.snapshot().last_event
    case.do("a")
    assert list(case.outputs()) == [{"b": True}, 1]
    assert list(case.outputs(after=seen)) == [1]
    later = case.events(after=seen + 1)
    assert [event.number for event in later] == list(range(seen + 2, case.snapshot().last_event + 1))
    assert later[-1].type == "instance.completed"


def test_a_followed_stream_goes_on_until_the_instance_ends(start):
    case = start(TWO_ENDS, n=1)
    case.do("b")
    outputs = iter(case.outputs(follow=True))
    assert next(outputs) == {"b": True}
    case.do("a")
    assert list(outputs) == [1]


@pytest.fixture(params=["memory", pytest.param("committed", marks=pytest.mark.django_db(transaction=True))])
def shared(request):
    """A world that other threads can see."""
    return request.getfixturevalue(request.param)


def in_thread(world, function, *arguments):
    try:
        return function(*arguments)
    finally:
        world.engine.context.store.release()


def test_streams_work_with_async_for(shared):
    instance = shared.start(TWO_ENDS, n=1)
    instance.complete_task("b")

    async def follow():
        values = []
        async for value in instance.outputs(follow=True):
            values.append(value)
            if len(values) == 1:
                await asyncio.to_thread(in_thread, shared, instance.complete_task, "a")
        return values, [event.type async for event in instance.events()][-1]

    with ThreadPoolExecutor(1) as loop:  # a browser test may have left a loop on this thread
        assert loop.submit(asyncio.run, follow()).result(20) == ([{"b": True}, 1], "instance.completed")


def test_the_last_two_branches_finishing_at_once_complete_the_instance_once(shared):
    instances = [shared.start(TWO_ENDS, n=1) for _ in range(5)]
    with ThreadPoolExecutor(2) as pool:
        for done in [
            pool.submit(in_thread, shared, i.complete_task, node) for i in instances for node in "ab"
        ]:
            done.result(20)
    for instance in instances:
        assert [event.type for event in instance.events()].count("instance.completed") == 1


def test_publishing_and_subscribing_at_the_same_moment_meet(shared):
    model = process("start -> before -> paid -> end", paid=catch(message="paid"))
    instances = [shared.start(model) for _ in range(8)]

    def then_work(operation, *arguments):
        operation(*arguments)
        shared.work()

    with ThreadPoolExecutor(2) as pool:
        for instance in instances:
            rivals = (instance.complete_task, "before"), (shared.engine.send_message, "paid", instance.id)
            for done in [pool.submit(in_thread, shared, then_work, *rival) for rival in rivals]:
                done.result(20)
    assert {instance.state for instance in instances} == {"completed"}
