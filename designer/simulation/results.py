"""What a model expects from a step, so that an analyst fills in fields rather than writes a record."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from designer.questions import Question
from workflow_engine import feel
from workflow_engine.definition.graph import TOP, Graph
from workflow_engine.definition.model import Node
from workflow_engine.definition.templates import expressions_in
from workflow_engine.feel import tree
from workflow_engine.feel.values import to_stored
from workflow_engine.forms.typed import write

WHOLE = "result"
"""The name of the question that asks for the result as one value."""


def expected_of(graph: Graph, node: Node, known: Collection[str]) -> list[Question]:
    """The parts of the result that are read, with values that `accept` takes where it says which."""
    sources = [node.accept, node.for_each.collect if node.for_each else None, *expressions_in(node.outputs)]
    roots = [root for source in sources for root in _parsed(source)]
    paths = [path for root in roots for part in root.walk() if (path := _path(part))]
    parts = [path.removeprefix("result.") for path in paths if path.startswith("result.")]
    names = [name for name in parts if not any(other.startswith(f"{name}.") for other in parts)]
    if not names and (node.into or WHOLE in paths):
        names = [WHOLE]
    elif node.outputs is None and not node.into:
        names += wanted_later(graph, node, known)
    passing = {name: text for root in _parsed(node.accept) for name, text in _passing(root)}
    return [Question(name, value=passing.get(name, "")) for name in dict.fromkeys(names)]


def needed_at_start(graph: Graph) -> list[Question]:
    """The declared variables, and those that conditions read although nothing declares them."""
    declared = [Question.of(variable) for variable in graph.process.variables]
    known = {question.name for question in declared}
    others = (name for node in graph.entry_nodes(TOP) for name in wanted_later(graph, node, known))
    return declared + [Question(name, description="A condition reads it.") for name in dict.fromkeys(others)]


def wanted_later(graph: Graph, node: Node, known: Collection[str]) -> list[str]:
    """The variables that later conditions read, and that have no value and no other source."""
    taken = {*known}
    for other in graph.nodes.values():
        taken |= {*(other.outputs or ()), *(field.name for field in other.form), other.into or ""}
        taken |= {other.for_each.into or ""} if other.for_each else set()
    edges = [edge for edge in graph.edges.values() if edge.id in graph.downstream(node.id)]
    names: list[str] = []
    for edge in (edge for edge in edges if edge.condition):
        with suppress(feel.FeelError):
            names += sorted(feel.parse(edge.condition or "").certain_names - taken)
    return list(dict.fromkeys(names))


def as_result(values: dict[str, Any]) -> Any:
    """`{"a.b": 1}` is the record `{"a": {"b": 1}}`."""
    if values.keys() == {WHOLE}:
        return values[WHOLE]
    result: dict[str, Any] = {}
    for name, value in values.items():
        *outer, last = name.split(".")
        record = result
        for key in outer:
            if not isinstance(record.get(key), dict):
                record[key] = {}
            record = record[key]
        record[last] = value
    return result


def _parsed(source: str | None) -> list[tree.Node]:
    try:
        return [feel.parse(source).tree] if source else []
    except feel.FeelError:
        return []


def _path(node: tree.Node) -> str | None:
    if isinstance(node, tree.Path):
        return (base := _path(node.base)) and f"{base}.{node.name}"
    return node.name if isinstance(node, tree.Name) else None


def _passing(condition: tree.Node) -> Iterator[tuple[str, str]]:
    match condition:
        case tree.Logic("and", operands):
            for operand in operands:
                yield from _passing(operand)
        case tree.Comparison("=" | ">=" | "<=", left, right):
            for part, other in ((left, right), (right, left)):
                if isinstance(other, tree.Literal):
                    yield from _part(part, write(to_stored(other.value), None))
                elif (path := _path(other)) and path.partition(".")[0] != WHOLE:
                    yield from _part(part, f"={path}")
        case tree.Call(tree.Name("not"), (operand,)):
            yield from _part(operand, "false")
        case _:
            yield from _part(condition, "true")


def _part(node: tree.Node, text: str) -> Iterator[tuple[str, str]]:
    if (path := _path(node)) and path.partition(".")[0] == WHOLE:
        yield path.removeprefix("result."), text
