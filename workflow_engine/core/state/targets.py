"""When an instance should have ended, and how it stands against that.

A target only measures. One that cannot be worked out opens no incident: the instance keeps the reason.
"""

from datetime import datetime
from typing import Literal, Protocol

from workflow_engine import feel
from workflow_engine.core.state import event_types, times
from workflow_engine.core.state.expressions import Context, without_remedy
from workflow_engine.core.state.records import ROOT
from workflow_engine.core.state.run import Run, Stuck
from workflow_engine.definition.graph import TOP, Graph
from workflow_engine.definition.model import WorkingTime
from workflow_engine.errors import InvalidInput
from workflow_engine.text import shortened

LAST_PART = 5
"""An instance is at risk in the last fifth of its time."""
MAX_ERROR = 500

Standing = Literal["unknown", "late", "on_time", "at_risk", "on_track"]


class Targeted(Protocol):
    ended_at: datetime | None
    target_at: datetime | None
    at_risk_at: datetime | None
    target_error: str | None


def standing(instance: Targeted, now: datetime) -> Standing | None:
    """`search.by_target` has the same rule as a query, so change the two together."""
    if instance.target_at is None or instance.at_risk_at is None:
        return "unknown" if instance.target_error else None
    if instance.target_at < (instance.ended_at or now):
        return "late"
    if instance.ended_at:
        return "on_time"
    return "at_risk" if instance.at_risk_at < now else "on_track"


def work_out(run: Run) -> None:
    """Set the target, counted from the instance's start. `now()` is that moment too."""
    instance, target, start = run.instance, run.graph.process.target, run.instance.started_at
    instance.target_at = instance.at_risk_at = instance.target_error = None
    if not (target and start):
        return
    root = run.activities[ROOT]
    context = Context(run, root, (root.trigger or {}).get("variables")).with_names({feel.NOW: start})
    try:
        instance.target_at, instance.at_risk_at = _times(context, target, start)
    except Stuck as stuck:
        instance.target_error = shortened(without_remedy(stuck.message), MAX_ERROR)
    except InvalidInput as error:
        instance.target_error = shortened(str(error), MAX_ERROR)


def _times(context: Context, target: str | WorkingTime, start: datetime) -> tuple[datetime, datetime]:
    if isinstance(target, str):
        end = times.moment(context, target, "a target", start)
        return end, end - (end - min(start, end)) / LAST_PART
    span = times.working_span(context, target)
    end = span.after(start)
    return end, span.last_part(start, end, LAST_PART)


def fix(run: Run) -> None:
    work_out(run)
    instance = run.instance
    if instance.target_error:
        run.emit(event_types.TARGET_UNKNOWN, error=instance.target_error)
    else:
        run.emit(event_types.TARGET_SET, at=instance.target_at and instance.target_at.isoformat())


def awaits_start_event(graph: Graph) -> bool:
    """Whether it is fixed only after the start event, whose outputs it may read."""
    return bool(graph.process.target) and any(start.outputs for start in graph.start_events(TOP))


def migrate(run: Run, before: str | WorkingTime | None) -> None:
    """A target that the new version words alike stays, whatever has become of the variables that it read."""
    if run.instance.started_at and (run.graph.process.target != before or run.instance.target_error):
        fix(run)
