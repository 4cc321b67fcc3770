"""The limits that a running instance meets, at their real sizes. `test_capped` runs them."""

import pytest

from workflow_engine import DefinitionError, InvalidInput

LOOP = """
id: p
nodes: [{id: start, kind: start}, {id: grow, kind: %s}]
edges: [start -> grow -> grow]
"""
ASK = "{id: p, nodes: [{id: ask, kind: user_task}]}"


def script(expression):
    return LOOP % f"script_task, into: a, expression: '{expression}'"


@pytest.mark.parametrize(
    ("source", "first", "words"),
    [
        (script("a + a"), "x", "keeps changing 'a'"),
        (script("append(a, more)"), [], "keeps changing 'a'"),
        (LOOP % "service_task, handler: grow", "", "keeps changing 'a'"),
        (script("[a]"), [], "64 deep"),
        (script("a * a"), 2, "beyond the range"),
        (script("some i in 1..9999, j in 1..9999 satisfies false"), None, "2,000,000 steps"),
        (LOOP % "task, for_each: {count: a}", 10**9, "limit of 1,000,000"),
        (LOOP % "task, completion_quantity: 999999999", None, "2,000 tokens"),
        (LOOP % "catch, timer: {cycle: =a}", "R/PT0.000001S", "too frequent"),
    ],
    ids=["text", "list", "handler", "depth", "number", "cost", "collection", "tokens", "timer"],
)
def test_a_token_gets_an_incident(memory, source, first, words):
    memory.handle("grow", lambda task: {"a": task.inputs["a"] + task.inputs["more"]})
    [incident] = memory.start(source, a=first, more="x" * 50_000).incidents()
    assert words in incident.message


def test_a_loop_may_change_a_large_variable_after_each_wait(memory):
    source = """
    id: p
    nodes:
      - {id: start, kind: start}
      - {id: nap, kind: catch, timer: 1h}
      - {id: grow, kind: script_task, into: a, expression: 'a + "x"'}
    edges: [start -> nap -> grow -> nap]
    """
    instance = memory.start(source, a="x" * 5_000_000)
    memory.advance("25h")
    assert (instance.incidents(), instance.variables()["a"].version) == ([], 26)


def nested(levels, width):
    """Small in memory, but each level multiplies its size once it is written out."""
    return [nested(levels - 1, width)] * width if levels else "x" * 100


@pytest.mark.parametrize(
    ("value", "words"),
    [("x" * 10_000_000, "10,000,000"), (nested(60, 2), "10,000,000"), (nested(70, 1), "64 deep")],
    ids=["size", "repeated", "depth"],
)
def test_a_variable_is_refused(memory, value, words):
    with pytest.raises(InvalidInput, match=words):
        memory.start(ASK, a=value)


def test_a_timer_that_is_too_frequent_is_not_deployed(memory):
    with pytest.raises(DefinitionError, match="too frequent"):
        memory.deploy("{id: p, nodes: [{id: start, kind: start, timer: {cycle: R/PT0.000001S}}]}")
