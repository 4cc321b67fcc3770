"""Processes that put validate, write, verify and notify into every kind of surrounding.

No handler is registered for them: a test answers their calls as an outside worker would.
"""

from textwrap import indent

ONCE = "effect: once"
IDEMPOTENT = "effect: idempotent, retry: {max_retries: 2, backoff: 1s}"

_VARIABLES = """
variables:
  - {name: value, default_value: 1}
  - {name: recipient, default_value: ops}
  - {name: items, default_value: [a, b]}
  - {name: again, default_value: false}
"""


def service(name, keys="effect: none", inputs="value: =value"):
    return f"- {{id: {name}, kind: service_task, handler: {name}, inputs: {{{inputs}}}, {keys}}}\n"


def stages(write=ONCE, *, verified=True, item=""):
    inputs = "value: =value" + (", item: =item" if item else "")
    nodes = service("validate", "effect: none, accept: result.ok, rule: R1", inputs)
    nodes += service("write", f"{write}, timeout: 10s, requires: [validate], accept: result.ok", inputs)
    if verified:
        keys = "effect: none, verifies: write, accept: result.ok"
        nodes += service("verify", keys, "value: =attempt.inputs.value" + (", item: =item" if item else ""))
    return nodes


def notify(*requires):
    inputs = "inputs: {recipient: =recipient}"
    return f"- {{id: notify, kind: intent_task, {inputs}, requires: [{', '.join(requires)}]}}\n"


def container(name, keys, nodes, *edges):
    body = f"nodes:\n{indent(nodes, '  ')}edges: [{', '.join(edges)}]\n"
    return f"- id: {name}\n" + indent(f"{keys}\n{body}", "  ")


def process(nodes, *edges, completion="", name="p"):
    ends = "- {id: start, kind: start}\n- {id: end, kind: end}\n"
    flows = ", ".join(edges)
    return f"id: {name}{_VARIABLES}nodes:\n{ends}{nodes}edges: [{flows}]\ncompletion: [{completion}]\n"


def gateways(kind, *names):
    return "".join(f"- {{id: {name}, kind: {kind}_gateway}}\n" for name in names)


def timer(on, duration="1m"):
    return f"- {{id: late, kind: boundary, attached_to: {on}, timer: {{duration: {duration}}}}}\n"


def again(back, on):
    return (
        f"{{source: more, target: {back}, condition: again}}, {{source: more, target: {on}, default: true}}"
    )


PAUSE = "- {id: pause, kind: user_task, inputs: {}}\n"
AUTHORISE = "- {id: authorise, kind: user_task, inputs: {recipient: =recipient}, accept: result.ok}\n"
CHAIN = "validate -> write -> verify"
UNDO = service("undo", "effect: idempotent, requires: [authorise]")


def update(write=ONCE):
    return process(
        stages(write)
        + AUTHORISE
        + notify("verify", "authorise")
        + PAUSE
        + gateways("parallel", "fork", "join"),
        f"start -> fork -> {CHAIN} -> join -> notify -> pause -> end",
        "fork -> authorise -> join",
        completion="verify, notify",
    )


def unverified(write=ONCE, name="p"):
    nodes = stages(write, verified=False) + PAUSE + notify("write")
    return process(nodes, "start -> validate -> write -> pause -> notify -> end", name=name)


def looping(write=ONCE):
    """A deadline on the write leads round again; a refusal leads past it."""
    refused = '- {id: refused, kind: boundary, attached_to: write, error: "interlock:failed"}\n'
    return process(
        stages(write) + timer("write") + refused + PAUSE + notify("verify") + gateways("exclusive", "more"),
        f"start -> {CHAIN} -> pause -> more",
        "late -> validate, refused -> pause, notify -> end",
        again("validate", "notify"),
    )


def impatient(write=ONCE):
    """With no verifier the token stays at an unknown write, until the deadline sends it round."""
    nodes = (
        stages(write, verified=False)
        + timer("write", "20s")
        + notify("write")
        + gateways("exclusive", "more")
    )
    return process(
        nodes, "start -> validate -> write -> more, late -> write, notify -> end", again("write", "notify")
    )


def watching(write=ONCE):
    """The follow-up's token is there long before the evidence."""
    return process(
        stages(write) + timer("verify") + notify("verify") + PAUSE + gateways("parallel", "fork", "join"),
        f"start -> fork -> {CHAIN} -> more -> join -> end",
        "fork -> notify -> pause -> join, late -> more",
        completion="notify",
    ).replace("edges:", gateways("exclusive", "more") + "edges:")


def each_item(write=ONCE, until="all"):
    keys = f"kind: subprocess\nfor_each: {{items: items, as: item, until: {until}}}"
    return process(
        container("each", keys, stages(write, item=True), CHAIN) + PAUSE + notify("verify"),
        "start -> each -> pause -> notify -> end",
    )


def repeating(write=ONCE):
    keys = f"{write}, accept: result.ok, for_each: {{items: items, as: item}}"
    return process(
        service("write", keys, "value: =value, item: =item")
        + timer("write")
        + PAUSE
        + notify("write")
        + gateways("exclusive", "more"),
        "start -> write -> pause -> more, late -> pause, notify -> end",
        again("write", "notify"),
    )


def side_by_side(write=ONCE):
    """Two tokens enter one subprocess."""
    inside = container(
        "part", "kind: subprocess", stages(write) + PAUSE + notify("verify"), f"{CHAIN} -> pause -> notify"
    )
    return process(
        inside + gateways("parallel", "fork"),
        "start -> fork, {id: one, source: fork, target: part}, {id: two, source: fork, target: part}",
        "part -> end",
    )


def transaction(write=ONCE):
    """The write is compensated whether it ends, or is cancelled by its deadline."""
    nodes = stages(f"{write}, compensated_by: undo") + UNDO + AUTHORISE + timer("write") + PAUSE
    nodes += "- {id: abort, kind: end, cancel: true}\n"
    inside = container(
        "deal", "kind: transaction", nodes, f"authorise -> {CHAIN} -> pause -> abort", "late -> abort"
    )
    cancelled = "- {id: cancelled, kind: boundary, attached_to: deal, cancel: true}\n"
    return process(inside + cancelled, "start -> deal -> end, cancelled -> end")


def calling():
    call = "- {id: call, kind: call_activity, process: child, outputs: {}}\n"
    return process(
        call + timer("call", "5m") + PAUSE + gateways("exclusive", "more"),
        "start -> call -> pause -> more, late -> pause",
        again("call", "end"),
    )


MODELS = {
    "update": lambda write: [update(write)],
    "unverified": lambda write: [unverified(write)],
    "looping": lambda write: [looping(write)],
    "impatient": lambda write: [impatient(write)],
    "watching": lambda write: [watching(write)],
    "each_item": lambda write: [each_item(write)],
    "any_item": lambda write: [each_item(write, "any")],
    "repeating": lambda write: [repeating(write)],
    "side_by_side": lambda write: [side_by_side(write)],
    "transaction": lambda write: [transaction(write)],
    "calling": lambda write: [unverified(write, "child"), calling()],
}
"""Each gives the sources to deploy, `p` last."""
