"""Errors, escalations, terminate ends, signals, conditions and multiple events."""

import pytest

from tests.core.models import (
    AND,
    PASS,
    boundary,
    catch,
    on_event,
    process,
    script,
    service,
    subprocess,
    throw,
)
from workflow_engine import BpmnError, TaskRefused


def raising(error):
    def handler(task):
        raise error

    return handler


@pytest.mark.parametrize(("code", "caught"), [("A", "inside"), ("B", "exact"), ("C", "any")])
def test_an_error_goes_to_the_nearest_catcher_and_there_to_the_most_exact(start, code, caught):
    inner = subprocess(
        "start_1 -> fork -> end_1",
        "fork -> bystander",
        fork=AND,
        end_1={"error": code},
        handler=on_event("start_2 -> inside", start_2={"error": "A"}),
    )
    catchers = {f"on_{n}": boundary("sub", error=c) for n, c in [("any", True), ("a", "A"), ("b", "B")]}
    case = start(
        process("start -> sub", "on_any -> any", "on_a -> outside", "on_b -> exact", sub=inner, **catchers)
    )
    assert case.open == [caught]


def test_an_event_subprocess_does_not_catch_its_own_error(start):
    handler = on_event("start_2 -> end_2", start_2={"error": "A"}, end_2={"error": "A"})
    inner = subprocess("start_1 -> end_1", end_1={"error": "A"}, handler=handler)
    case = start(process("start -> sub", "caught -> outside", sub=inner, caught=boundary("sub", error="A")))
    assert (case.open, case.path.count("start_2")) == (["outside"], 1)


def test_a_business_error_brings_its_variables_code_and_message(start, world):
    world.handle("charge", raising(BpmnError("DECLINED", "No funds", {"short": 5})))
    declined = boundary("pay", error="DECLINED", outputs={"why": "=error.message", "short": "=short"})
    case = start(process("start -> pay", "declined -> ask", pay=service("charge"), declined=declined))
    assert (case.open, case.values) == (["ask"], {"why": "No funds", "short": 5})


def test_an_error_that_nothing_catches_fails_the_instance(start):
    case = start(process("start -> fork -> other", "fork -> a -> end", fork=AND, end={"error": "BROKEN"}))
    case.do("a")
    assert (case.state, case.open) == ("failed", [])
    assert "BROKEN" in case.snapshot().reason


def test_a_task_out_of_retries_opens_an_incident_and_the_rest_goes_on(start, world):
    world.handle("work", raising(TaskRefused("busy")))
    work = service("work", retry={"max_retries": 2, "backoff": "1m"})
    case = start(process("start -> fork -> work -> after", "fork -> other", fork=AND, work=work))
    world.advance("1h")
    assert (len(world.calls), case.trouble, case.open) == (3, [("task_failed", "work")], ["other"])
    world.handle("work")
    case.retry("work")
    assert case.open == ["after", "other"]


@pytest.mark.parametrize(("interrupting", "left"), [(True, ["boss"]), (False, ["boss", "next"])])
@pytest.mark.parametrize("by_boundary", [True, False])
def test_an_escalation_interrupts_only_if_its_catcher_does(start, by_boundary, interrupting, left):
    event = {"escalation": "LATE", "interrupting": interrupting}
    inner = subprocess("start_1 -> up -> next", up=throw(escalation="LATE", inputs={"days": 3}))
    if by_boundary:
        case = start(process("start -> sub", "heard -> boss", sub=inner, heard=boundary("sub", **event)))
    else:
        case = start(process("start -> sub", sub=inner, heard=on_event("start_2 -> boss", start_2=event)))
    assert (case.open, case.values) == (left, {"days": 3})


def test_an_escalation_that_nothing_catches_has_no_consequence(start):
    assert (
        start(process("start -> up -> end", up=throw(escalation="X"), end={"escalation": "Y"})).state
        == "completed"
    )


def test_a_terminate_end_at_the_top_completes_the_instance(start):
    case = start(process("start -> fork -> other", "fork -> a -> end", fork=AND, end={"terminate": True}))
    case.do("a")
    assert (case.state, case.states("other")) == ("completed", ["cancelled"])


def test_a_terminate_end_ends_its_own_subprocess_only(start):
    inner = subprocess(
        "start_1 -> split -> rest", "split -> a -> end_1", split=AND, end_1={"terminate": True}
    )
    case = start(process("start -> fork -> sub -> after", "fork -> other", fork=AND, sub=inner))
    case.do("a")
    assert case.open == ["after", "other"]


def test_a_terminate_end_ends_its_own_event_subprocess_only(start):
    nodes = {"start_1": {"message": "m", "interrupting": False}, "split": AND, "end_1": {"terminate": True}}
    case = start(
        process("start -> main", aside=on_event("start_1 -> split -> rest", "split -> end_1", **nodes))
    )
    case.send("m")
    assert (case.open, case.states("aside")) == (["main"], ["completed"])


EVENTS = {
    "message": ("m", lambda case: case.send("m")),
    "signal": ("s", lambda case: case.signal("s")),
    "timer": ({"cycle": "R/PT1H"}, lambda case: case.world.advance("1h")),
    "condition": ("on", lambda case: [case.set_variable("on", value) for value in (False, True)]),
}


@pytest.mark.parametrize(("interrupting", "left"), [(True, ["react"]), (False, ["react", "react", "work"])])
@pytest.mark.parametrize("by_boundary", [True, False])
@pytest.mark.parametrize("kind", EVENTS)
def test_boundary_events_and_event_subprocesses(start, kind, by_boundary, interrupting, left):
    value, occur = EVENTS[kind]
    event = {kind: value, "interrupting": interrupting}
    if by_boundary:
        case = start(process("start -> work", "heard -> react", heard=boundary("work", **event)))
    else:
        case = start(process("start -> work", heard=on_event("start_1 -> react", start_1=event)))
    occur(case)
    occur(case)
    assert case.open == left
    case.do(*left)
    assert (case.state, case.subscriptions()) == ("completed", [])


@pytest.mark.parametrize("kind", EVENTS)
def test_no_event_wakes_a_token_that_has_left(start, kind):
    value, occur = EVENTS[kind]
    inner = subprocess("start_1 -> work", aside=on_event("start_2 -> never", start_2={kind: value}))
    case = start(
        process("start -> sub -> after", "heard -> nor", sub=inner, heard=boundary("sub", **{kind: value}))
    )
    case.do("work")
    assert case.subscriptions() == []
    occur(case)
    assert case.open == ["after"]


def test_a_condition_fires_on_entry_and_then_each_time_that_it_turns_true(start):
    high = boundary("work", condition="level > 5", interrupting=False)
    case = start(process("start -> work", "high -> alarm", high=high, alarm=PASS), level=6)
    counts = []
    for level in (7, 1, 9, 9):
        case.set_variable("level", level)
        counts.append(case.path.count("alarm"))
    assert counts == [1, 1, 2, 2]


def test_a_condition_sees_a_value_that_lasts_for_one_step(start):
    watcher = on_event("start_1 -> noticed", start_1={"condition": "n = 1", "interrupting": False})
    case = start(
        process("start -> up -> down -> rest", up=script("n", "1"), down=script("n", "0"), w=watcher)
    )
    assert case.open == ["noticed", "rest"]


def test_an_interrupting_condition_that_holds_on_entry_prevents_the_work(start, world):
    world.handle("write", inline=True)
    model = process(
        "start -> write", "off -> skipped", write=service("write"), off=boundary("write", condition="off")
    )
    assert (start(model, off=True).open, world.calls) == (["skipped"], [])


def test_a_condition_that_cannot_be_evaluated_is_an_incident_until_it_can(start):
    case = start(process("start -> wait -> after", wait=catch(condition="n > 1")), n="two")
    assert case.trouble == [("expression", "wait")]
    case.set_variable("n", 2)
    assert (case.trouble, case.open) == ([], ["after"])


def test_a_signal_reaches_every_instance_and_is_not_kept(start, world, everyone):
    model = process("start -> wait -> after", wait=catch(signal="go"))
    early = [start(model), start(model)]
    world.deploy(process("start -> begun", id="other", start={"signal": "go"}))
    start(process("start -> end", id="sender", end={"signal": "go", "inputs": {"n": 1}}))
    late = start(model)
    assert [(case.open, case.values) for case in early] == [(["after"], {"n": 1})] * 2
    assert late.open == []
    assert [case.values for case in everyone() if case.open == ["begun"]] == [{"n": 1}]


def test_a_thrown_signal_reaches_tokens_that_were_on_the_agenda(start):
    flows = "start -> fork -> shout -> end", "fork -> hear -> after"
    assert start(process(*flows, fork=AND, shout=throw(signal="s"), hear=catch(signal="s"))).open == ["after"]


def test_a_thrown_signal_is_caught_before_the_thrower_leaves(start):
    inner = subprocess("start_1 -> shout -> next", shout=throw(signal="s"), next=PASS)
    case = start(process("start -> sub", "heard -> after", sub=inner, heard=boundary("sub", signal="s")))
    assert (case.open, case.states("next")) == (["after"], [])


def test_a_signal_is_not_caught_by_a_token_that_comes_after_it(start):
    nodes = {"shout": throw(signal="s"), "first": catch(signal="s"), "second": catch(signal="s")}
    case = start(process("start -> shout -> first -> second -> end", **nodes))
    case.signal("s")
    assert case.snapshot().active_node_ids == ["second"]


def test_a_multiple_event_takes_the_first_and_a_parallel_one_needs_all(start, world):
    events = [{"message": "m"}, {"signal": "s"}, {"timer": "1h"}]
    nodes = {"one": catch(events=events), "every": catch(events=events, parallel_multiple=True)}
    case = start(process("start -> one -> every -> after", **nodes))
    case.signal("s")
    case.send("m", a=1)
    world.advance("1h")
    assert case.snapshot().active_node_ids == ["every"]
    case.signal("s", b=2)
    assert (case.open, case.values) == (["after"], {"a": 1, "b": 2})


@pytest.mark.parametrize(("interrupting", "left"), [(True, ["react"]), (False, ["react", "react", "work"])])
@pytest.mark.parametrize("by_boundary", [True, False])
def test_a_parallel_multiple_catcher_needs_all_its_events_each_time(start, by_boundary, interrupting, left):
    event = {
        "events": [{"signal": "a"}, {"signal": "b"}],
        "parallel_multiple": True,
        "interrupting": interrupting,
    }
    if by_boundary:
        case = start(process("start -> work", "heard -> react", heard=boundary("work", **event)))
    else:
        case = start(process("start -> work", heard=on_event("start_1 -> react", start_1=event)))
    for name in "aabbaa":
        case.signal(name)
    assert case.open == left


def test_a_parallel_multiple_start_needs_all_its_events(world, everyone):
    begin = {"events": [{"message": "a"}, {"message": "b"}], "parallel_multiple": True}
    world.deploy(process("start -> work", start=begin))
    world.engine.send_message("b")
    assert [case.open for case in everyone()] == [[]]
    world.engine.send_message("a")
    assert [case.open for case in everyone()] == [["work"]]


def test_an_end_event_throws_each_of_its_events(start):
    inner = subprocess("start_1 -> end_1", end_1={"events": [{"signal": "s"}, {"error": "E"}]})
    flows = "start -> fork -> hear -> heard", "fork -> sub", "caught -> failed"
    case = start(
        process(*flows, fork=AND, hear=catch(signal="s"), sub=inner, caught=boundary("sub", error="E"))
    )
    assert case.open == ["failed", "heard"]


def test_a_start_by_hand_takes_the_start_event_whose_condition_holds(start):
    nodes = {"start_low": {"condition": "n < 5"}, "start_high": {"condition": "n >= 5"}}
    assert start(process("start_low -> low", "start_high -> high", **nodes), n=9).open == ["high"]
