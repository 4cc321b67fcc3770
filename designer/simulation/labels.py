"""Formats nodes and values for the simulation's panel."""

from collections.abc import Iterable
from typing import Any

from workflow_engine.analysis.wording import quoted, without_made_up_ids
from workflow_engine.definition.graph import Graph
from workflow_engine.feel.json_text import value_text
from workflow_engine.text import shortened

LONGEST_VALUE = 300


def title(graph: Graph, node_id: str | None) -> str:
    if node_id not in graph.nodes:
        return node_id or graph.process.name or graph.process.id
    name = quoted(graph.nodes[node_id])
    described = without_made_up_ids(graph, name)
    return name[1:-1] if described == name else described


def titles(graph: Graph, node_ids: Iterable[str]) -> str:
    return ", ".join(title(graph, node_id) for node_id in node_ids)


def value(stored: Any) -> str:
    text = value_text(stored)
    return shortened(text, LONGEST_VALUE)


def variables(values: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {value(stored)}" for name, stored in values.items())
