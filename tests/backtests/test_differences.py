"""Each kind of change, and what is none: alone, in a subprocess, for each item, and in a called process."""

import pytest
import yaml

from tests.backtests.drafts import ORDER, answer_all, edited, orders
from workflow_engine import ProcessDefinition

NO_MATCH = "- {source: large, target: pay, default: true}"
CHANGES = {
    "path": (("> 100", "> 500"), 200, "large", "Went on to 'Approve'.", "Would go on to 'Pay'."),
    "answer": (
        ("> 100", "> 5"),
        10,
        "large",
        "Went on to 'Pay'.",
        "Would go on to 'Approve'. The replay stops",
    ),
    "inputs": (("sum: =amount", "sum: =amount + 1"), 10, "pay", "with sum = 10.", "with sum = 11."),
    "null input": (("sum: =amount", "sum: =amount, tip: null"), 10, "pay", "tip not set.", "tip = null."),
    "handler": (("handler: pay", "handler: wire"), 10, "pay", "Called 'pay'.", "Would call 'wire'."),
    "output": (("paid: =amount", "paid: 0"), 10, "done", "output {paid: 10}.", "output {paid: 0}."),
    "variable": (("fee: 5", "fee: 6"), 10, "price", "fee was 5.", "fee would be 6."),
    "new variable": (("fee: 5", "fee: 5, tax: 1"), 10, "price", "tax was not set.", "tax would be 1."),
    "lost variable": (("fee: 5", ""), 10, "price", "fee was 5.", "fee would not be set."),
    "text for a number": (("fee: 5", 'fee: "5"'), 10, "price", "fee was 5.", 'fee would be "5".'),
    "no way out": (
        (NO_MATCH, NO_MATCH.replace("default: true", "condition: amount < 0")),
        10,
        "large",
        "'Pay'.",
        "no way out",
    ),
    "fault": (
        ("sum: =amount", "sum: '=[1..amount]'"),
        10,
        "pay",
        "sum: 10",
        "Would have an incident at 'Pay': Cannot",
    ),
    "removed step": (
        ("placed -> price -> large", "placed -> large", "- {id: price", "# {id: price"),
        *(10, "placed", "Went on to 'Price'.", "Would go on to 'Large?'."),
    ),
}
NEW_GATEWAY = (
    "edges:",
    "  - {id: huge, kind: exclusive_gateway}\n  - {id: boss, kind: user_task}\nedges:",
    "  - approve -> pay -> done",
    "  - approve -> huge\n  - {source: huge, target: boss, condition: amount > 1000}\n"
    "  - {source: huge, target: pay, default: true}\n  - boss -> pay -> done",
)
NO_CHANGES = {
    "nothing": (),
    "labels": ("label: Approve", "label: Sign off", "label: Pay", "label: Settle, description: Pays"),
    "ids of flows": ("{source: large, target: pay,", "{id: small, source: large, target: pay,"),
    "another spelling": ("amount > 100", "not(amount <= 100)"),
    "a threshold that nothing is near": ("> 100", "> 150"),
    "decimals": ("fee: 5", "fee: 5.0", "sum: =amount", "sum: =amount * 1.00"),
    "a null variable": ("fee: 5", "fee: 5, tip: null"),
    "a gateway that leads where it went": NEW_GATEWAY,
}


def alone(source):
    return source


def in_subprocess(source, **keys):
    inner = yaml.safe_load(source)
    box = {"id": "box", "kind": "subprocess", "nodes": inner["nodes"], "edges": inner["edges"], **keys}
    return yaml.safe_dump({"id": "order", "nodes": [box]})


def for_each_item(source):
    return in_subprocess(source, for_each={"items": "[1, 2]"})


def in_loop(source):
    return in_subprocess(source, loop={"max": 2})


CALLER = "{id: shop, nodes: [{id: call, kind: call_activity, process: order, inputs: {amount: =amount}}]}"


def run(world, source, amount, process="order"):
    world.handle("pay")
    world.deploy(source)
    world.deploy(CALLER)
    world.engine.start(process, "one", {"amount": amount})
    answer_all(world, *map(world.engine.instance, world.engine.context.store.instances.ids()))


@pytest.mark.parametrize(
    "wrap", [alone, in_subprocess, for_each_item, in_loop, "called", "in the caller's file"]
)
class TestEverywhere:
    def backtest(self, world, wrap, edits, amount):
        is_called = isinstance(wrap, str)
        shaped = alone if is_called else wrap
        run(world, shaped(ORDER), amount, "shop" if is_called else "order")
        draft = shaped(edited(ORDER, *edits))
        text = f"{CALLER}\n---\n{draft}" if wrap == "in the caller's file" else draft
        return world.engine.backtest(ProcessDefinition.from_yaml(text)).to_dict()

    @pytest.mark.parametrize("change", CHANGES)
    def test_a_change_is_found_where_it_begins(self, memory, wrap, change):
        edits, amount, node, was, now = CHANGES[change]
        result = self.backtest(memory, wrap, edits, amount)
        assert (result["replayed"], result["same"], result["skipped"]) == (1, 0, [])
        [found] = result["changed"]
        assert found["instance"].startswith("one~") == (wrap == "called")
        assert (found["node"], was in found["was"], now in found["now"]) == (node, True, True), found

    @pytest.mark.parametrize("edit", NO_CHANGES)
    def test_what_is_no_change(self, memory, wrap, edit):
        result = self.backtest(memory, wrap, NO_CHANGES[edit], 200)
        assert result == {"replayed": 1, "same": 1, "changed": [], "skipped": []}


def only_change(world, draft):
    result = world.engine.backtest(draft)
    assert (result.skipped, len(result.changed)) == ([], 1)
    return tuple(result.changed[0][key] for key in ("node", "was", "now"))


def test_a_new_gateway_is_where_they_part(memory):
    orders(memory, 200, 2000)
    node, was, now = only_change(memory, edited(ORDER, *NEW_GATEWAY))
    assert (node, was) == ("huge", "Went on to 'Pay'.")
    assert now.startswith("Would go on to 'boss'. The replay stops")


def test_a_new_gateway_before_the_first_step_is_no_change(memory):
    memory.start("{id: p, nodes: [{id: a, kind: task}]}")
    draft = "{id: p, nodes: [{id: new, kind: exclusive_gateway}, {id: a, kind: task}], edges: [new -> a]}"
    assert memory.engine.backtest(draft).same == 1


def test_a_file_in_another_format_changes_nothing(memory):
    orders(memory, 10, 200)
    assert memory.engine.backtest(ProcessDefinition.from_yaml(ORDER).to_bpmn()).same == 2


def test_true_is_not_one(memory):
    source = "{id: p, nodes: [{id: set, kind: script_task, expression: '{flags: [1]}'}]}"
    memory.start(source)
    assert only_change(memory, source.replace("[1]", "[true]")) == (
        "set",
        "flags was [1].",
        "flags would be [true].",
    )


def test_a_value_that_is_overwritten_is_no_change(memory):
    source = """
    id: p
    nodes:
      - {id: a, kind: script_task, expression: '{x: 1}'}
      - {id: b, kind: script_task, expression: '{x: 9}'}
    edges: [a -> b]
    """
    memory.start(source)
    assert memory.engine.backtest(source.replace("x: 1", "x: 2")).same == 1


def test_a_long_value_is_cut_to_where_it_differs(memory):
    source = (
        """{id: p, nodes: [{id: a, kind: script_task, expression: '{all: [text, {end: text + "a"}]}'}]}"""
    )
    memory.start(source, text="x" * 10_000)
    _, was, now = only_change(memory, source.replace('"a"', '"b"'))
    assert (was, now) == (f'all[2].end was "…{"x" * 20}a".', f'all[2].end would be "…{"x" * 20}b".')


def test_the_order_of_parallel_branches_is_no_change_but_that_of_steps_is(memory):
    source = """
    id: p
    nodes:
      - {id: fork, kind: parallel_gateway}
      - {id: a, kind: service_task, handler: work, inputs: {}}
      - {id: b, kind: script_task, expression: '{b: 1}'}
      - {id: c, kind: task}
      - {id: join, kind: parallel_gateway}
      - {id: each, kind: task}
    edges: [fork -> a -> each -> join, fork -> b -> c -> join]
    """
    memory.handle("work")
    memory.start(source)
    branches = "fork -> a -> each -> join", "fork -> b -> c -> join"
    assert memory.engine.backtest(edited(source, ", ".join(branches), ", ".join(branches[::-1]))).same == 1
    assert only_change(memory, edited(source, "b -> c", "c -> b"))[0] == "fork"


def test_the_order_of_rounds_is_a_change(memory):
    source = """
    id: p
    variables: [{name: n, default_value: 0}]
    nodes:
      - {id: start, kind: start}
      - {id: count, kind: script_task, expression: '{n: n + 1}'}
      - {id: which, kind: exclusive_gateway}
      - {id: x, kind: task}
      - {id: y, kind: task}
      - {id: end, kind: end}
    edges:
      - start -> count -> which
      - {source: which, target: end, condition: n = 3}
      - {source: which, target: x, condition: n = 1}
      - {source: which, target: y, default: true}
      - x -> count
      - y -> count
    """
    memory.start(source)
    assert only_change(memory, edited(source, "n = 1", "n = 2")) == (
        "which",
        "Went on to 'x'.",
        "Would go on to 'y'.",
    )


def test_more_items_and_more_rounds(memory):
    source = "{id: p, nodes: [{id: each, kind: task, for_each: {items: '[1, 2]'}}]}"
    memory.start(source)
    assert only_change(memory, edited(source, "2]", "2, 3]")) == (
        "each",
        "Ran for 2 items.",
        "Would run for 3 items.",
    )
    source = "{id: q, nodes: [{id: again, kind: task, loop: {max: 2}}]}"
    memory.start(source)
    assert only_change(memory, edited(source, "2", "3"))[2] == "Would come to round 3 of 'again'."


def test_a_shorter_timer_beats_the_answer(memory):
    source = """
    id: p
    nodes:
      - {id: review, kind: user_task, label: Review}
      - {id: late, kind: boundary, label: Too late, attached_to: review, timer: 2h}
    """
    answer_all(memory, memory.start(source), approved=True)
    found = only_change(memory, edited(source, "2h", "30m"))
    assert found == ("review", "Completed 'Review'.", "Would be interrupted at 'Review' by 'Too late'.")


def test_a_branch_more_or_less(memory):
    source = """
    id: p
    nodes: [{id: split, kind: inclusive_gateway}, {id: a, kind: task}, {id: b, kind: task}]
    edges: [split -> a, {source: split, target: b, condition: n > 1}]
    """
    for n in (1, 2):
        memory.start(source, n=n)
    groups = memory.engine.backtest(edited(source, "n > 1", "n < 2")).summary.groups
    assert [group.headline for group in groups] == ["Also goes to 'b'", "No longer goes to 'b'"]


def test_another_final_state(memory):
    source = "{id: p, nodes: [{id: a, kind: task}, {id: stop, kind: end}], edges: [a -> stop]}"
    memory.start(source)
    node, was, now = only_change(memory, edited(source, "kind: end", "kind: end, error: broken"))
    assert (node, was, now) == ("stop", "Completed.", "Would fail.")


def test_a_running_instance_is_same_where_it_waits_and_changed_elsewhere(memory):
    memory.start(ORDER, amount=200)
    assert memory.engine.backtest(ORDER).same == 1
    assert only_change(memory, edited(ORDER, "> 100", "> 500"))[0] == "large"


def test_a_difference_in_a_called_process_that_is_not_in_the_draft_is_told_at_the_call(memory):
    run(memory, ORDER, 10, "shop")
    found = only_change(memory, edited(CALLER, "=amount", "=amount + 1"))
    assert found[:2] == ("call", "Was called with amount = 10.")
    memory.deploy(edited(ORDER, "id: order", "id: other"))
    assert only_change(memory, edited(CALLER, "process: order", "process: other"))[:2] == (
        "call",
        "Called 'order'.",
    )
