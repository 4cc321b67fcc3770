"""Business rule tasks whose decision is not deployed."""

from collections.abc import Collection, Iterator

from workflow_engine.analysis.wording import quoted, suggestion
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.templates import is_expression
from workflow_engine.errors import Problem


def problems(graph: Graph, deployed: Collection[str]) -> Iterator[Problem]:
    for node in graph.nodes.values():
        if node.decision and not is_expression(node.decision) and node.decision not in deployed:
            yield Problem(
                "warning",
                "unknown_decision",
                f"{quoted(node)} uses the decision '{node.decision}', which is not published, so it would "
                f"stop with an incident.{suggestion(node.decision, deployed)} "
                "Publish the decision, or pick another.",
                node.id,
            )
