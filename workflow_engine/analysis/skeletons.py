"""Writes a Python module with a function for each handler that is missing."""

import json
import keyword
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from textwrap import wrap

from workflow_engine.analysis.data_flow import names_in
from workflow_engine.analysis.import_report import HandlerUse
from workflow_engine.analysis.wording import listed, quoted
from workflow_engine.definition.listeners import TASK_EVENTS
from workflow_engine.definition.model import GATEWAYS, EventType
from workflow_engine.definition.reading import unused
from workflow_engine.definition.templates import is_expression
from workflow_engine.text import printable

_MOST_USES = 4
_LONGEST_VALUE = 120
_HEAD = '''"""Handlers to write. Each refuses its task until you replace its body.

`task.inputs` holds what a function gets, and the mapping that it returns becomes variables. In the comments,
a value after = is a FEEL expression. For a business error, raise `workflow_engine.BpmnError`. Where calling a
function twice does no harm, declare `effect="idempotent"`, or `effect="none"` if it only reads.
"""

from workflow_engine import TaskRefused, handler
'''


def skeletons(handlers: Mapping[str, Sequence[HandlerUse]]) -> str:
    if not handlers:
        return "# No handler is missing.\n"
    parts, taken = [_HEAD], {"handler", *keyword.kwlist}
    for name, uses in handlers.items():
        taken.add(function := _function_name(name, taken))
        lines = [f"@handler({json.dumps(name, ensure_ascii=False)})", f"def {function}(task):"]
        lines += [f"    # {line}" for remark in _remarks(uses) for line in _wrapped(remark)]
        lines.append('    raise TaskRefused("This handler is not written yet", retry=False)\n')
        parts.append("\n".join(lines))
    return "\n\n".join(parts)


def _function_name(handler: str, taken: Collection[str]) -> str:
    """`com.acme.ChargeCard` becomes `charge_card`, and `billing.charge` becomes `billing_charge`."""
    last = handler.rpartition(".")[2]
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", last if last[:1].isupper() else handler)
    name = "_".join(words).lower()
    return unused(name if name[:1].isalpha() else f"handle_{name}".rstrip("_"), taken)


def _remarks(uses: Sequence[HandlerUse]) -> list[str]:
    """What it gets and what it should return. Uses that agree in both are described together."""
    places = defaultdict(list)
    for use in uses:
        places[*_given(use), *_expected(use)].append(use.where)
    remarks = []
    for facts, found in list(places.items())[:_MOST_USES]:
        remarks += [f"Used by {listed(found)}.", *facts]
    if others := [where for found in list(places.values())[_MOST_USES:] for where in found]:
        remarks.append(f"Also used by {listed(others)}.")
    return remarks


def _given(use: HandlerUse) -> Iterator[str]:
    node = use.node
    if not node.inputs:
        yield f"Gets {'every' if node.is_given_all else 'no'} variable."
        return
    yield "Gets every variable, and:" if node.is_given_all else "Gets only:"
    for name, value in node.inputs.items():
        yield f"- {name}" if value == f"={name}" else f"- {name}: {_shown(value)}"


def _expected(use: HandlerUse) -> Iterator[str]:
    node, graph = use.node, use.definition.graph
    if (attached := graph.listeners.get(node.id)) and attached.listener.event in TASK_EVENTS:
        yield 'Gets user_task too. To correct the task, return {"user_task": {"assignee": ...}}.'
        if attached.listener.event not in ("create", "timeout"):
            yield 'To refuse what the user did, return {"user_task": {"deny": "the reason"}}.'
    if node.into:
        yield f"What it returns goes into {node.into}."
    if node.outputs:
        yield "Afterwards the model sets:"
        yield from (f"- {name} to {_shown(value)}" for name, value in node.outputs.items())
    flows = graph.outgoing.get(node.id, [])
    following = (graph.nodes.get(flow.target) for flow in flows)
    gateways = [it.id for it in following if it and it.kind in GATEWAYS]
    flows = [*flows, *(flow for gateway in gateways for flow in graph.outgoing[gateway])]
    if tested := sorted({name for flow in flows if flow.condition for name in names_in(flow.condition)}):
        yield f"The conditions after it read {', '.join(tested)}."
    for boundary in graph.boundaries.get(node.id, ()):
        for event in boundary.events:
            if event.type is EventType.ERROR and event.name:
                yield f"BpmnError({_shown(event.name)}) leads to {quoted(boundary)}."


def _shown(value: object) -> str:
    """An expression as the model has it, and anything else as JSON."""
    is_feel = isinstance(value, str) and is_expression(value)
    text = str(value) if is_feel else json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def _wrapped(text: str) -> list[str]:
    """A model's words must not leave the comment that they stand in."""
    return wrap(printable(text), 82, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False)
