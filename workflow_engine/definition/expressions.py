"""Every place in a process that holds an expression."""

from collections.abc import Iterator

from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import Node
from workflow_engine.definition.templates import expressions_in

_TEMPLATE_KEYS = ("inputs", "outputs", "output", "process", "decision", "assignee", "groups", "due")


def all_expressions(graph: Graph) -> Iterator[tuple[str, str, str]]:
    """The element, the key and the FEEL source of each."""
    yield from ((edge.id, "condition", edge.condition) for edge in graph.edges.values() if edge.condition)
    for node in graph.nodes.values():
        yield from ((node.id, key, source) for key, source in expressions_of(node))


def expressions_of(node: Node) -> Iterator[tuple[str, str]]:
    """Each expression of a node, after the key that holds it."""
    sources: list[tuple[str, object]] = [
        (key, getattr(node, key)) for key in ("accept", "expression", "activation")
    ]
    templates = [(key, getattr(node, key)) for key in _TEMPLATE_KEYS if getattr(node, key)]
    templates.append(("form", [field.default for field in node.form]))
    if each := node.for_each:
        until = None if each.until in ("all", "any") else each.until
        sources += [("for_each", source) for source in (each.items, each.count, each.collect, until)]
    if node.loop:
        sources.append(("loop", node.loop.while_))
    for event in node.events:
        sources += [(event.type, event.key), (event.type, event.condition)]
        templates.append((event.type, [event.name, event.timer and event.timer.model_dump()]))
    yield from ((key, source) for key, source in sources if isinstance(source, str))
    yield from ((key, source) for key, template in templates for source in expressions_in(template))
