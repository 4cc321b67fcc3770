import pytest

from workflow_engine import WorkflowError

LINE = """
id: line
nodes:
  - {id: start, kind: start}
  - {id: first, kind: user_task}
  - {id: late, kind: boundary, attached_to: first, timer: {duration: 2d}}
  - id: inner
    kind: subprocess
    nodes: [{id: a, kind: user_task}, {id: b, kind: user_task}]
    edges: [a -> b]
  - {id: charge, kind: service_task, handler: charge}
  - {id: ship, kind: user_task}
  - {id: end, kind: end}
edges: [start -> first -> inner -> charge -> ship -> end, late -> end]
"""

STUCK_JOIN = """
id: stuck
nodes:
  - {id: start, kind: start}
  - {id: choose, kind: exclusive_gateway}
  - {id: left, kind: task}
  - {id: right, kind: task}
  - {id: join, kind: parallel_gateway}
  - {id: end, kind: end}
edges:
  - start -> choose
  - {source: choose, target: left, condition: "true"}
  - {source: choose, target: right, default: true}
  - left -> join -> end
  - right -> join
"""


def lose(task):
    raise TimeoutError


def active(instance):
    return instance.snapshot().active_node_ids


def test_a_timer_is_moved_and_fired(world):
    instance = world.start(LINE)
    (timer,) = instance.subscriptions()
    instance.move_timer(timer.id, "5d", "The customer asked", "ops")
    moved = instance.events()[-1]
    assert (moved.actor, moved.data) == (
        "ops",
        {
            "before": "2030-01-03T00:00:00+00:00",
            "after": "2030-01-06T00:00:00+00:00",
            "reason": "The customer asked",
        },
    )
    world.advance("4d")
    assert active(instance) == ["first"]
    instance.fire_timer(timer.id)
    assert instance.state == "completed"


def test_a_preview_names_what_will_be_hit(world):
    instance = world.start(LINE)
    assert [task.node_id for task in instance.preview("terminate").tasks] == ["first"]
    instance.suspend()
    assert instance.preview("resume").timers == []
    world.advance("3d")
    assert [timer.node_id for timer in instance.preview("resume").timers] == ["late"]

    other = world.start(LINE)
    other.move_token("first", "charge")
    (call,) = world.engine.jobs.fetch(["charge"], "outside")
    assert [attempt.id for attempt in other.preview("terminate").calls] == [call.attempt_id]


def test_tokens_move_into_within_and_out_of_a_subprocess(world):
    instance = world.start(LINE)
    with pytest.raises(WorkflowError, match="inner, which is not running"):
        instance.move_token("first", "b")
    instance.move_token("first", "inner", "Approved by phone")
    assert (active(instance), instance.subscriptions()) == (["inner", "a"], [])
    instance.move_token("a", "b")
    assert [task.node_id for task in instance.tasks()] == ["b"]
    instance.move_token("b", "ship")
    assert active(instance) == ["ship"]
    instance.cancel_token("ship")
    assert instance.state == "completed"


def test_a_token_that_is_moved_under_suspension_shows_at_once_and_runs_on_resume(world):
    instance = world.start(LINE)
    instance.suspend()
    instance.move_token("first", "ship")
    assert (active(instance), instance.tasks()) == (["ship"], [])
    instance.resume()
    assert [task.node_id for task in instance.tasks()] == ["ship"]


def test_an_added_token_frees_a_stuck_join(world):
    instance = world.start(STUCK_JOIN)
    assert [incident.kind for incident in instance.incidents()] == ["stuck"]
    instance.add_token("join")
    assert (instance.state, instance.incidents()) == ("completed", [])


def test_no_repair_gets_round_an_unknown_outcome(world):
    world.handle("charge", lose)
    instance = world.start(LINE)
    instance.move_token("first", "charge")
    world.work()
    for repair in (
        lambda: instance.move_token("charge", "ship"),
        lambda: instance.add_token("ship"),
        lambda: instance.add_token("charge"),
    ):
        with pytest.raises(WorkflowError, match="is unknown"):
            repair()
    instance.move_token("charge", "inner")
    instance.complete_task("a")
    instance.complete_task("b")
    world.work()
    instance.cancel_token("charge")
    assert (instance.state, len(world.calls)) == ("running", 1)
    instance.settle(world.calls[0].attempt_id, "succeeded", "The bank confirms it")
    assert instance.state == "completed"


def test_a_token_is_not_moved_past_a_call_in_flight(world):
    instance = world.start(LINE)
    instance.move_token("first", "charge")
    (call,) = world.engine.jobs.fetch(["charge"], "outside")
    with pytest.raises(WorkflowError, match="Cannot put a token at ship"):
        instance.move_token("charge", "ship")
    assert instance.attempt(call.attempt_id).outcome == "running"


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize("what", [{"handler": "charge"}, {"process": "line"}])
def test_a_pause_holds_calls_back(world, what, inline):
    world.handle("charge", inline=inline)
    instance = world.start(LINE)
    world.engine.pause(**what, reason="The bank is down")
    instance.move_token("first", "charge")
    world.work()
    assert (world.calls, instance.stages()["charge"].state) == ([], "ready")
    world.engine.unpause(**what)
    world.work()
    assert active(instance) == ["ship"]


@pytest.mark.parametrize("skipped", ["a", "b", "c"])
@pytest.mark.parametrize("moved", [True, False])
def test_a_token_put_at_a_join_stands_for_the_branch_that_it_replaces(world, skipped, moved):
    instance = world.start("""
id: three
nodes:
  - {id: fork, kind: parallel_gateway}
  - {id: a, kind: user_task}
  - {id: b, kind: user_task}
  - {id: c, kind: user_task}
  - {id: join, kind: parallel_gateway}
edges: [fork -> a -> join, fork -> b -> join, fork -> c -> join]
""")
    if moved:
        instance.move_token(skipped, "join")
    else:
        instance.cancel_token(skipped)
        instance.add_token("join")
    for other in sorted({"a", "b", "c"} - {skipped}):
        instance.complete_task(other)
    assert instance.state == "completed"
