"""Variables that are read, and that nothing declares or sets."""

from collections.abc import Iterator

from workflow_engine.analysis.data import Data, names_in
from workflow_engine.analysis.routes import Routes
from workflow_engine.analysis.wording import flow, quoted, suggestion
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.model import CONTAINERS, Node
from workflow_engine.definition.templates import expressions_in
from workflow_engine.errors import Problem

COUNTERS = {
    f"{prefix}Of{which}Instances"
    for prefix in ("number", "nr")
    for which in ("", "Active", "Completed", "Terminated")
}


def problems(routes: Routes, data: Data) -> Iterator[Problem]:
    """One finding for each name, where it is first read."""
    graph = routes.graph
    reported: set[str] = set()
    for node in graph.nodes.values():
        reads = [(node.id, quoted(node), names, after) for names, after in _reads(node)]
        reads += [
            (edge.id, f"The {flow(graph, edge)}", names_in(edge.condition), True)
            for edge in graph.outgoing[node.id]
            if edge.condition
        ]
        for element, reader, names, after in reads:
            for name in sorted(names - reported):
                if _is_provided(data, node, name) or _may_be_merged(routes, data, node, after=after):
                    continue
                reported.add(name)
                yield Problem("warning", "unset_variable", _message(data, node, reader, name), element)


def _message(data: Data, node: Node, reader: str, name: str) -> str:
    graph = data.graph
    if owner := next((n for n in graph.nodes.values() if name in data.locals[n.id]), None):
        return (
            f"{reader} reads '{name}', which exists only inside {quoted(owner)}. "
            "Pass it out as an output, or declare it as a process variable instead."
        )
    known = {*data.writes, *(n for scope in graph.ancestors(node.id) for n in data.locals[scope])}
    return (
        f"{reader} reads '{name}', but nothing sets it.{suggestion(name, known)} "
        "Set it in an earlier step or, if it is given at the start, declare it as a process variable."
    )


def _reads(node: Node) -> Iterator[tuple[frozenset[str], bool]]:
    """The variables that each expression reads, and whether it does so after the node's own work.

    Outputs, `accept` and `collect` also see the keys of a result, which the model does not list.
    """
    templates = [node.assignee, node.groups, node.due, node.timeout, node.process, node.decision]
    templates += [field.default for field in node.form]
    bare: list[object] = [node.expression, node.activation]
    for event in node.events:
        templates += [event.name, event.timer and event.timer.model_dump()]
        bare += [event.key, event.condition]
    later: list[object] = [*expressions_in(node.output), node.loop and node.loop.while_]
    if node.kind in CONTAINERS:
        later += expressions_in(node.outputs)
    if each := node.for_each:
        bare += [each.items, each.count]
        later.append(None if each.until in ("all", "any") else each.until)
    yield from ((names_in(text), False) for text in expressions_in(node.inputs))
    for texts, after in (([*expressions_in(templates), *bare], False), (later, True)):
        yield from ((names_in(t).difference(node.inputs or ()), after) for t in texts if isinstance(t, str))


def _is_provided(data: Data, node: Node, name: str) -> bool:
    graph = data.graph
    scopes = [node.id, *graph.ancestors(node.id)]
    if any(name in data.locals[scope] for scope in scopes):
        return True
    if any(data.home(write) == TOP for write in data.writes.get(name, ())):
        return True
    around = [graph.nodes[scope] for scope in scopes[:-1]]
    if name == "loopCounter":
        return any(other.for_each or other.loop for other in around)
    if name in COUNTERS:
        return any(other.for_each for other in around)
    provided = {
        "attempt": node.verifies,
        "activationCount": node.activation,
        "result": node.kind in CONTAINERS,
    }
    return bool(provided.get(name))


def _may_be_merged(routes: Routes, data: Data, node: Node, *, after: bool) -> bool:
    for writer in data.open_writers:
        is_own = writer is node or node.id in routes.graph.ancestors(writer.id)
        if is_own and not after and node.id not in routes.reach(node.id):
            continue
        if is_own or routes.may_precede(writer.id, node.id):
            return True
    return False
