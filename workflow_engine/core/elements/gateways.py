"""Gateways as splits. `flow.joins` has them as joins."""

from collections.abc import Mapping, Sequence
from typing import Any

from workflow_engine.core.flow import routing, subscriptions, tokens
from workflow_engine.core.flow.element import Element
from workflow_engine.core.state.records import Activity
from workflow_engine.core.state.run import Run
from workflow_engine.definition.model import Edge, Node


def _pass(
    run: Run, gateway: Activity, edges: Sequence[Edge], trigger: Mapping[str, Any] | None = None
) -> None:
    tokens.finish(run, gateway)
    tokens.take_flows(run, gateway, edges, trigger)


class ExclusiveGateway(Element):
    def begin(self, run: Run, activity: Activity) -> None:
        _pass(run, activity, routing.first_true(run, activity))


class InclusiveGateway(Element):
    """It also serves the complex gateway, which differs only in how it joins."""

    def begin(self, run: Run, activity: Activity) -> None:
        _pass(run, activity, routing.every_true(run, activity))


class ParallelGateway(InclusiveGateway):
    def begin(self, run: Run, activity: Activity) -> None:
        _pass(run, activity, run.graph.outgoing[activity.node_id])


class EventBasedGateway(Element):
    """The gateway owns the subscriptions of the events after it, so the winner cancels the others."""

    def awaited(self, run: Run, activity: Activity) -> list[Node]:
        return [run.graph.nodes[edge.target] for edge in run.graph.outgoing[activity.node_id]]

    def begin(self, run: Run, activity: Activity) -> None:
        if run.graph.outgoing[activity.node_id]:
            subscriptions.wait_for(run, activity)
        else:
            _pass(run, activity, ())

    def triggered(self, run: Run, activity: Activity, trigger: Mapping[str, Any]) -> None:
        edges = run.graph.outgoing[activity.node_id]
        winner = next(edge for edge in edges if edge.target == trigger["node"])
        _pass(run, activity, [winner], trigger=trigger)
