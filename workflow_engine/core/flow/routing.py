"""Chooses the outgoing flows. History gets each condition's value and the variables it read."""

from typing import Any

from workflow_engine.core.state import event_types
from workflow_engine.core.state.expressions import CORRECT_THE_MODEL, Context, describe, mistake_in
from workflow_engine.core.state.records import Activity, IncidentKind
from workflow_engine.core.state.run import Run, Stuck
from workflow_engine.definition.model import Edge
from workflow_engine.definition.rules.findings import gives_null


def first_true(run: Run, activity: Activity) -> list[Edge]:
    return _choose(run, activity, exclusive=True)


def every_true(run: Run, activity: Activity) -> list[Edge]:
    edges = run.graph.outgoing[activity.node_id]
    return edges if len(edges) == 1 and not edges[0].condition else _choose(run, activity, exclusive=False)


def _choose(run: Run, activity: Activity, *, exclusive: bool) -> list[Edge]:
    edges = run.graph.outgoing[activity.node_id]
    chosen: list[Edge] = []
    checks: list[dict[str, Any]] = []
    for edge in edges:
        if edge.default:
            continue
        if edge.condition:
            context = Context(run, activity)
            value = context.truth(edge.condition)
            read = context.seen
            checks.append({"edge": edge.id, "condition": edge.condition, "value": value, "read": read})
            if not value:
                continue
        chosen.append(edge)
        if exclusive:
            break
    if checks:
        run.emit(event_types.CONDITIONS_EVALUATED, activity, conditions=checks)
    # A flow without a condition is no reason to skip the default, unless only one flow may be taken.
    if not any(exclusive or edge.condition for edge in chosen):
        chosen += [edge for edge in edges if edge.default]
    if edges and not chosen:
        raise Stuck(IncidentKind.NO_WAY_OUT, _no_way_out(run.title(activity.node_id), checks))
    return chosen


def _no_way_out(title: str, checks: list[dict[str, Any]]) -> str:
    for condition in (check["condition"] for check in checks):
        if mistake := mistake_in(condition):
            return f"{title} has no way out. {gives_null(condition, mistake)} {CORRECT_THE_MODEL}"
    read = {name: value for check in checks for name, value in check["read"].items()}
    values = ", ".join(f"{name} = {describe(value)}" for name, value in read.items())
    return (
        f"{title} has no way out. No condition is true{f' for {values}' if values else ''}, and there is no "
        "default flow. Correct the variables, then retry."
    )
