"""Reads and writes the documents of a YAML file alike, whether they are processes or decisions."""

from collections.abc import Sequence
from typing import TypeVar

from workflow_engine.decisions.model import Decision
from workflow_engine.decisions.yaml import reader as decision_reader
from workflow_engine.decisions.yaml import writer as decision_writer
from workflow_engine.definition.model import Frozen, Node, Process
from workflow_engine.definition.yaml import reader, writer
from workflow_engine.errors import Problem

Model = Process | Decision
Container = TypeVar("Container", Process, Node)
T = TypeVar("T")


def read(text: str, kind: type[Model]) -> tuple[list[Model], list[Problem]]:
    """Returns the models in the order of the file, and the errors for what they leave out."""
    found: list[tuple[Model, list[Problem]]]
    if kind is Decision:
        found = [(each.decision, each.problems) for each in decision_reader.read_yaml(text)]
    else:
        found = [(each.process, each.problems) for each in reader.read_yaml(text)]
    errors = [problem for _, problems in found for problem in problems if problem.severity == "error"]
    return [model for model, _ in found], errors


def write(models: Sequence[Model]) -> str:
    if decisions := [model for model in models if isinstance(model, Decision)]:
        return decision_writer.write_yaml(decisions)
    return writer.write_yaml(models)


def meaning(models: Sequence[Model]) -> list[str]:
    """Returns something to compare. Python itself holds 1 and true to be equal, and ignores keys' order."""
    return [
        model.model_dump_json(exclude={"layout"})
        + repr(sorted(model.layout.items()) if isinstance(model, Process) else model.layout)
        for model in models
    ]


def with_layout_of(model: Model, other: Model | None) -> Model:
    """Returns the model with only the positions that the other has too."""
    if isinstance(model, Process):
        drawn = other.layout if isinstance(other, Process) else {}
        return model.model_copy(update={"layout": {k: v for k, v in model.layout.items() if k in drawn}})
    if isinstance(other, Decision) and (other.layout or any(each.layout for each in other.variables)):
        return model
    variables = tuple(variable.model_copy(update={"layout": None}) for variable in model.variables)
    return model.model_copy(update={"layout": None, "variables": variables})


def differing(old: Sequence[Model], new: Sequence[Model]) -> tuple[list[Model], list[Model]]:
    """Leaves out the elements that are alike in both and between the same neighbours, as writing is slow."""
    before, after = list(old), list(new)
    for number, (was, now) in enumerate(zip(old, new, strict=False)):
        if isinstance(was, Process) and isinstance(now, Process) and was.id == now.id:
            layouts = _differing(sorted(was.layout.items()), sorted(now.layout.items()))
            before[number], after[number] = (
                process.model_copy(update={"layout": dict(layout)})
                for process, layout in zip(_containers(was, now), layouts, strict=True)
            )
    return before, after


def _containers(old: Container, new: Container) -> tuple[Container, Container]:
    nodes, edges = _differing(old.nodes, new.nodes), _differing(old.edges, new.edges)
    places = {node.id: number for number, node in enumerate(nodes[0]) if node.nodes}
    for number, node in enumerate(nodes[1]):
        if node.nodes and (place := places.get(node.id)) is not None:
            nodes[0][place], nodes[1][number] = _containers(nodes[0][place], node)
    return (
        old.model_copy(update={"nodes": tuple(nodes[0]), "edges": tuple(edges[0])}),
        new.model_copy(update={"nodes": tuple(nodes[1]), "edges": tuple(edges[1])}),
    )


def _differing(old: Sequence[T], new: Sequence[T]) -> tuple[list[T], list[T]]:
    was, now = runs(old), runs(new)
    same = set(was) & set(now)
    return (
        [item for item, run in zip(old, was, strict=True) if run not in same],
        [item for item, run in zip(new, now, strict=True) if run not in same],
    )


def runs(items: Sequence[object]) -> list[tuple[str, ...]]:
    """Returns something to compare for each item, together with its two neighbours."""
    texts = ["", *(it.model_dump_json() if isinstance(it, Frozen) else repr(it) for it in items), ""]
    return list(zip(texts, texts[1:], texts[2:], strict=False))
