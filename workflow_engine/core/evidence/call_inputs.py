"""Tells a called instance when a variable behind one of its inputs has changed.

Only inputs on which some evidence may depend are watched, so that plain calls cost nothing.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from workflow_engine import feel
from workflow_engine.core import outbox, variables
from workflow_engine.core.evidence import copies, items
from workflow_engine.core.records import Activity, Call, IntentState
from workflow_engine.core.run import Run, Stuck
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import Node
from workflow_engine.definition.templates import expressions_in

ALL = "*"


def watch(run: Run, activity: Activity, call: Call, given: Collection[str]) -> None:
    wanted = _behind_evidence(run, call.process)
    if not wanted:
        return
    declared = run.node(activity).inputs
    names = [name for name in given if ALL in wanted or name in wanted]
    sources = {}
    for name in names if declared is not None else sorted({*names, *wanted} - {ALL}):
        context = copies.Sources(run, activity)
        context.get(name) if declared is None else context.fill(declared[name])
        sources[name] = context.reads
    call.sources, call.copies, call.watched = sources, _scopes(run, activity), True
    _note_names(run, [*copies.behind_items(call.copies), *(at for reads in sources.values() for at in reads)])
    _bring_up_to_date(run, call)


def _scopes(run: Run, activity: Activity) -> Mapping[str, Any]:
    """Unlike an attempt, a call needs its scopes even if nothing in them is a copy."""
    return copies.scopes_around(run, activity) or {
        scope.node_id: [scope.id, variables.local_values(run, scope), {}]
        for scope in run.lineage(activity)[:1]
    }


def _note_names(run: Run, addresses: Iterable[str]) -> None:
    names = {address.partition("/")[2] for address in addresses}
    if not names.issubset(run.instance.copied):
        run.instance.copied = sorted(names.union(run.instance.copied))


def _behind_evidence(run: Run, process: str) -> set[str]:
    """The names that evidence may depend on, in a process or in any that it calls. Too many do no harm."""
    line, has_evidence = [process], False
    names: set[str] = set()
    for name in line:
        if (graph := run.host.graph_of(name)) is None:
            continue
        has_evidence |= bool(graph.evidence_stages)
        names.update(found for node in graph.nodes.values() for found in _read_by(graph, node))
        for node in graph.calls.values():
            if (node.process or "").startswith("="):
                has_evidence = True
                names.update([ALL] if node.inputs is None else ())
            elif node.process and node.process not in line:
                line.append(node.process)
    return names if has_evidence else set()


def _read_by(graph: Graph, node: Node) -> Iterable[str]:
    is_stage = node.id in graph.evidence_stages
    if is_stage and (node.decision or (node.handler and node.inputs is None)):
        yield ALL
    texts = [node.for_each.items] if node.for_each else []
    if is_stage or node.nodes or node.id in graph.calls:
        texts += [node.accept, node.expression, *expressions_in(node.inputs or {})]
    for text in filter(None, texts):
        yield from feel.parse(text).names


def pass_on(run: Run) -> None:
    run.copies_outdated = False
    for call in run.calls.find("watched", True):
        _bring_up_to_date(run, call)


def _bring_up_to_date(run: Run, call: Call) -> None:
    sources, values = dict(call.sources or {}), {}
    lost = run.instance.lost_input or items.removed(run, call.copies, call.path)
    for name, reads in sources.items():
        if variables.changed_since(run, reads):
            context = copies.Current.within(run, call.copies)
            try:
                values[name] = _input(run, call, context, name)
            except Stuck:
                lost = lost or f"its caller can no longer evaluate the input {name}"
            else:
                sources[name] = context.reads
                _note_names(run, context.reads)
    if values or lost != call.lost_input:
        call.sources, call.lost_input = sources, lost
        run.outbox.append(outbox.Notice(call.child_id, "inputs_changed", {"values": values, "lost": lost}))


def _input(run: Run, call: Call, context: copies.Current, name: str) -> Any:
    node = run.graph.nodes.get(call.node_id)
    declared = node.inputs if node else None
    return context.fill(declared[name]) if declared and name in declared else context.get(name)


@contextmanager
def returning(run: Run, call: Call | None) -> Iterator[None]:
    """What a call returns does not make its own evidence stale."""
    sources = call.sources if call else None
    current = [name for name, reads in (sources or {}).items() if not variables.changed_since(run, reads)]
    yield
    if call and sources:
        now = {name: {at: variables.version_at(run, at) or 0 for at in sources[name]} for name in current}
        call.sources = {**sources, **now}


def hear(run: Run, arguments: Mapping[str, Any]) -> None:
    """The new values wait until an evidence stage reads them."""
    instance = run.instance
    newer = dict(instance.newer_inputs or {})
    for name, value in arguments["values"].items():
        known = newer.get(name, {})
        newer[name] = {**known, "changes": known.get("changes", 0) + 1, "value": value}
    instance.newer_inputs, instance.lost_input = newer or None, arguments["lost"]
    run.emit("inputs.changed", names=list(arguments["values"]), reason=arguments["lost"])
    run.collections.clear()
    run.facts_changed = run.variables_changed = run.copies_outdated = True


def still_matter(run: Run) -> bool:
    """Whether an instance that has ended holds something that newer inputs would supersede."""
    recorded = run.intents.find("state", IntentState.RECORDED)
    return any(intent.node_id in run.graph.evidence_stages for intent in recorded) or bool(
        run.calls.find("watched", True)
    )
