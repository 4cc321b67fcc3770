import pytest

from tests.core.models import AND, PASS, boundary, call, process, service, throw
from workflow_engine import TaskRefused

CHILD = process("start -> work -> end", id="child")
MIDDLE = process("start -> inner -> end", id="middle", inner=call("child"))


def test_a_call_is_a_linked_instance_that_returns_what_it_changed(start, world):
    world.deploy(CHILD)
    case = start(process("start -> sub -> after", sub=call("child")), kept=1, changed=1)
    (child,) = case.called
    assert (child.snapshot().parent_id, child.values) == (case.id, {"kept": 1, "changed": 1})
    assert case.activities()[-1].child_id == child.id
    case.set_variable("kept", 2)
    child.do("work", changed=3, new=4)
    assert (case.open, case.values) == (["after"], {"kept": 2, "changed": 3, "new": 4})


def test_mappings_and_iterations_of_a_call(start, world):
    world.deploy(CHILD)
    each = {"items": "[1, 2]", "collect": "result.out", "into": "outs"}
    case = start(
        process("start -> sub", sub=call("=which", inputs={"n": "=item"}, outputs={}, for_each=each)),
        which="child",
    )
    for child in reversed(case.called):
        child.do("work", out=child.values["n"] * 10)
    assert (case.state, case.values) == ("completed", {"which": "child", "outs": [10, 20]})


def test_a_process_that_is_not_deployed_is_an_incident_until_it_is(start, world):
    case = start(process("start -> sub", sub=call("child")))
    assert case.trouble == [("call", "sub")]
    world.deploy(CHILD)
    case.retry("sub")
    assert [child.open for child in case.called] == [["work"]]


def two_deep(start, world, child=CHILD, *flows, **nodes):
    world.deploy(child)
    world.deploy(MIDDLE)
    top = start(process("start -> sub -> after", *flows, sub=call("middle"), **nodes))
    return top, top.called[0], top.called[0].called[0]


@pytest.mark.parametrize("operation", ["terminate", "fail", "complete"])
def test_an_end_closes_called_instances_two_deep_once_each(start, world, operation):
    top, *called = two_deep(start, world)
    getattr(top, operation)()
    assert [(case.state, len(case.seen("instance.terminated"))) for case in called] == [("terminated", 1)] * 2


def test_a_terminate_end_closes_called_instances_too(start, world):
    top, *called = two_deep(start, world, CHILD, "start -> stop -> end", end={"terminate": True})
    top.do("stop")
    assert [case.state for case in (top, *called)] == ["completed", "terminated", "terminated"]


def test_suspend_and_resume_reach_called_instances_but_for_one_that_was_suspended_by_itself(start, world):
    cases = top, _, child = two_deep(start, world)
    top.suspend()
    assert [case.state for case in cases] == ["suspended"] * 3
    top.resume()
    assert [case.state for case in cases] == ["running"] * 3
    child.suspend()
    top.suspend()
    top.resume()
    assert [case.state for case in cases] == ["running", "running", "suspended"]


def test_a_called_instance_that_is_terminated_is_an_incident_of_its_caller(start, world):
    _, middle, child = two_deep(start, world)
    child.terminate("by mistake")
    assert middle.trouble == [("call", "inner")]
    middle.retry("inner")
    assert [case.state for case in middle.called] == ["terminated", "running"]


def test_an_error_travels_up_through_callers(start, world):
    child = process("start -> end", id="child", end={"error": "E", "inputs": {"why": "late"}})
    top, *called = two_deep(start, world, child, "caught -> mend", caught=boundary("sub", error="E"))
    assert (top.open, top.values, [case.state for case in called]) == (
        ["mend"],
        {"why": "late"},
        ["failed"] * 2,
    )


def test_a_refusal_travels_up_only_if_a_caller_catches_it(start, world):
    def refuse(task):
        raise TaskRefused

    world.handle("work", refuse)
    child = process("start -> work", id="child", work=service("work"))
    assert two_deep(start, world, child)[2].trouble == [("task_failed", "work")]
    top, *_ = two_deep(
        start, world, child, "caught -> mend", caught=boundary("sub", error="interlock:failed")
    )
    assert top.open == ["mend"]


@pytest.mark.parametrize(
    ("catcher", "left", "went_on"),
    [
        ({"escalation": "UP"}, ["boss"], False),
        ({"escalation": "UP", "interrupting": False}, ["after", "boss"], True),
        ({"escalation": "OTHER"}, ["after"], True),
    ],
)
def test_after_an_escalation_nothing_follows_until_it_is_known_not_to_interrupt(
    start, world, catcher, left, went_on
):
    child = process("start -> up -> next", id="child", up=throw(escalation="UP"), next=PASS)
    top, _, thrower = two_deep(start, world, child, "heard -> boss", heard=boundary("sub", **catcher))
    assert (top.open, "next" in thrower.path) == (left, went_on)
    assert thrower.state == ("completed" if went_on else "terminated")


def test_a_result_waits_for_a_suspended_caller(start, world):
    world.deploy(CHILD)
    case = start(process("start -> fork -> sub -> after", "fork -> other", fork=AND, sub=call("child")))
    case.suspend()
    case.called[0].resume()
    case.called[0].do("work")
    assert case.open == ["other"]
    case.resume()
    assert case.open == ["after", "other"]


def test_endless_recursion_ends_in_an_incident(start, everyone):
    top = start(process("start -> again", again=call("p")))
    assert [case.trouble for case in everyone()] == [[]] * 32 + [[("runaway", "again")]]
    top.terminate()
    assert {case.state for case in everyone()} == {"terminated"}
