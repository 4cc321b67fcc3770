"""Handlers that nothing serves."""

from collections.abc import Iterator, Mapping

from workflow_engine.analysis.wording import quoted, suggestion
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import Effect
from workflow_engine.errors import Problem


def problems(graph: Graph, handlers: Mapping[str, Effect]) -> Iterator[Problem]:
    for node in graph.nodes.values():
        if node.handler and node.handler not in handlers:
            yield Problem(
                "warning",
                "unknown_handler",
                f"{quoted(node)} uses the handler '{node.handler}', which is not registered here, so it will "
                f"wait until an external worker takes it.{suggestion(node.handler, handlers)} "
                "Pick a registered handler, or ask a developer to provide this one.",
                node.id,
            )
