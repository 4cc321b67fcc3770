"""Handlers that nothing serves, and what those that are served have to say."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol

from workflow_engine.analysis.wording import quoted, suggestion
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import Effect, Kind, Node
from workflow_engine.errors import Problem


class Served(Protocol):
    def effect_on(self, node: Node) -> Effect: ...

    def problems(self, node: Node) -> Iterable[Problem]: ...


def problems(graph: Graph, handlers: Mapping[str, Served]) -> Iterator[Problem]:
    for node in graph.nodes.values():
        via = (node.inputs or {}).get("via") if node.kind is Kind.INTENT_TASK else None
        name = "interlock.email" if str(via).lower() == "email" else node.handler
        if name and name in handlers:
            yield from handlers[name].problems(node)
        elif node.handler:
            yield Problem(
                "warning",
                "unknown_handler",
                f"{quoted(node)} uses the handler '{node.handler}', which is not registered here, so it will "
                f"wait until an external worker takes it.{suggestion(node.handler, handlers)} "
                "Pick a registered handler, or ask a developer to provide this one.",
                node.id,
            )
