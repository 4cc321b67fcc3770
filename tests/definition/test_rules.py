"""Each rule reports the element at fault, and nothing else."""

import pytest

from tests.definition.samples import draft, found

SERVICE = "kind: service_task, handler: h, inputs: {}"
STAGE = f"{SERVICE}, accept: result.ok"


def model(nodes, edges="", top=""):
    """`nodes` are 'id, keys', separated by semicolons. A start event 's' and a task 't' are always there."""
    listed = ", ".join(
        f"{{id: {node}}}" for node in f"s, kind: start; t, kind: task; {nodes}".split(";") if node.strip()
    )
    return draft(f"id: p\nnodes: [{listed}]\nedges: [{edges}]\n{top}")


@pytest.mark.parametrize(
    ("nodes", "edges", "code", "element"),
    [
        ("", "s -> tt", "unknown_reference", "s_to_tt"),
        ("", "t -> s", "bad_flow", "t_to_s"),
        ("e, kind: end", "e -> t", "bad_flow", "e_to_t"),
        (
            "n, kind: subprocess, nodes: [{id: i, kind: task}, {id: j, kind: task}]",
            "s -> i",
            "crosses_scope",
            "s_to_i",
        ),
        ("n, kind: subprocess, nodes: [{id: i, kind: task}], edges: [i -> i]", "", "no_start", "n"),
        ("", "{source: s, target: t, default: true}", "bad_flow", "s_to_t"),
        (
            "",
            "{source: t, target: t, default: true}, {id: f, source: t, target: t, default: true}",
            "several_defaults",
            "f",
        ),
        ("", "{id: f, source: s, target: t, condition: a == 1}", "expression", "f"),
        ("n, kind: task, handler: h", "", "misplaced_key", "n"),
        ("n, kind: task, timer: 5m", "", "misplaced_key", "n"),
        ("n, kind: task, inputs: {a: [{b: =1 +}]}", "", "expression", "n"),
        ("n, kind: service_task", "", "missing_key", "n"),
        ("n, kind: send_task", "", "missing_key", "n"),
        ("n, kind: call_activity", "", "missing_key", "n"),
        ("n, kind: business_rule_task, decision: d, handler: h", "", "bad_value", "n"),
        (f"n, {SERVICE}, timeout: 10", "", "bad_time", "n"),
        (f"n, {SERVICE}, retry: {{backoff: P1M}}", "", "bad_time", "n"),
        ("n, kind: user_task, due: tomorrow", "", "bad_time", "n"),
        ("n, kind: user_task, form: [{name: a}, {name: a}]", "", "duplicate_name", "n"),
        ("n, kind: user_task, form: [{name: a, type: choice}]", "", "missing_key", "n"),
        ("n, kind: task, for_each: {as: x}", "", "loop", "n"),
        ("n, kind: task, for_each: {count: 2, until: 0}", "", "loop", "n"),
        ("n, kind: task, for_each: {count: 2}, loop: {max: 2}", "", "loop", "n"),
        ("n, kind: task, loop: {}", "", "loop", "n"),
        ("n, kind: task, compensated_by: s", "", "compensation", "n"),
        ("n, kind: task, compensated_by: t", "s -> t", "bad_flow", "s_to_t"),
        ("n, kind: throw, compensate: gone", "", "unknown_reference", "n"),
        ("n, kind: catch", "", "missing_key", "n"),
        ("n, kind: catch, signal: true", "", "missing_key", "n"),
        ("n, kind: catch, error: E", "", "misplaced_event", "n"),
        ("n, kind: catch, timer: {cron: =line, zone: Mars}", "", "bad_time", "n"),
        ("n, kind: end, link: x", "", "misplaced_event", "n"),
        ("n, kind: end, cancel: true", "", "misplaced_event", "n"),
        ("n, kind: start, error: E", "", "misplaced_event", "n"),
        ("n, kind: throw, link: nowhere", "", "link", "n"),
        ("n, kind: boundary, signal: x", "", "missing_key", "n"),
        ("n, kind: boundary, signal: x, attached_to: s", "", "bad_attachment", "n"),
        ("n, kind: boundary, error: E, attached_to: t, interrupting: false", "", "misplaced_event", "n"),
        ("n, kind: event_subprocess, nodes: [{id: i, kind: start}]", "", "missing_key", "i"),
        ("n, kind: event_based_gateway", "n -> t", "bad_flow", "n_to_t"),
        ("n, kind: task, requires: [s]", "", "not_a_stage", "n"),
        (f"a, {SERVICE}; b, {STAGE}, requires: a", "", "needs_accept", "a"),
        (f"a, {STAGE}, requires: a", "", "requires_cycle", "a"),
        (f"a, {STAGE}, requires: v; v, {STAGE}, verifies: a", "a -> v", "requires_cycle", "a"),
        (f"a, {STAGE}; v, {STAGE}, verifies: a", "a -> v, a -> t", "verifier", "v"),
        (f"a, {STAGE}; v, {STAGE}, verifies: a", "a -> t -> v", "verifier", "v"),
        (f"a, {STAGE}; v, {STAGE}, verifies: a, effect: once", "a -> v", "verifier", "v"),
        (f"a, {STAGE}, loop: {{max: 2}}; v, {STAGE}, verifies: a", "a -> v", "verifier", "v"),
        (f"a, {STAGE}; v, {SERVICE}, verifies: a", "a -> v", "needs_accept", "v"),
    ],
)
def test_error(nodes, edges, code, element):
    assert found(model(nodes, edges)) == [(code, element)]


@pytest.mark.parametrize(
    ("nodes", "edges", "code", "element"),
    [
        ("n, kind: start", "", "several_starts", "n"),
        ("n, kind: parallel_gateway", "{id: f, source: n, target: t, condition: a}", "ignored", "f"),
        ("n, kind: receive_task", "", "missing_key", "n"),
        ("n, kind: end, error: true", "", "missing_key", "n"),
        ("n, kind: task, for_each: {count: 2, collect: a}", "", "ignored", "n"),
        ("n, kind: user_task, accept: result.ok", "", "undeclared_inputs", "n"),
        ("n, kind: boundary, attached_to: t, compensate: true", "", "compensation", "n"),
    ],
)
def test_warning(nodes, edges, code, element):
    definition = model(nodes, edges)
    assert (found(definition), found(definition, "warning")) == ([], [(code, element)])


def test_a_verified_stage_may_have_boundary_events():
    nodes = f"a, {STAGE}; v, {STAGE}, verifies: a; late, kind: boundary, attached_to: a, timer: 1h"
    assert model(nodes, "s -> a -> v, late -> t").problems == ()


def test_a_dangling_name_comes_with_the_nearest_one_and_the_line_of_its_key():
    [problem] = model(f"write, {STAGE}", top="completion: [wirte]").problems
    assert (problem.line, problem.message[-21:]) == (4, "Did you mean 'write'?")


def test_declared_lanes_are_the_only_ones():
    assert found(model("n, kind: task, lane: sale", top="lanes: [sales]")) == [("unknown_reference", "n")]
