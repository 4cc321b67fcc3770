"""Lists what a lifecycle operation would affect, so that an operator can see it before confirming."""

from dataclasses import dataclass, field

from workflow_engine.core.state import lifecycle
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import JobKind
from workflow_engine.core.state.run import Run
from workflow_engine.definition.model import EventType
from workflow_engine.errors import InvalidInput
from workflow_engine.runtime.snapshots import AttemptView, SubscriptionView, UserTaskView, View


@dataclass
class Consequences(View):
    timers: list[SubscriptionView] = field(default_factory=list)
    """For a resume, the timers that fire at once. Otherwise, those that are paused or removed."""
    calls: list[AttemptView] = field(default_factory=list)
    """The attempts whose handlers are running. The operation does not interrupt them."""
    tasks: list[UserTaskView] = field(default_factory=list)
    children: list[str] = field(default_factory=list)
    effects_below: list[str] = field(default_factory=list)
    """The names of the calls with an effect that are running in called instances, at any depth."""


def consequences(run: Run, operation: str) -> Consequences:
    if operation not in lifecycle.TRANSITIONS:
        known = ", ".join(lifecycle.TRANSITIONS)
        raise InvalidInput(f"The operation must be one of {known}, not {operation!r}.")
    instance = run.instance
    lifecycle.guard(operation, instance.state, instance.id)
    timers = [SubscriptionView.of(run, found) for found in run.subscriptions.find("type", EventType.TIMER)]
    children = [call.child_id for call in run.open_calls() if run.activities.get(call.activity)]
    if lifecycle.TRANSITIONS[operation].target is ProcessState.RUNNING:
        return Consequences([it for it in timers if it.due and it.due <= run.now], children=children)
    running = [run.attempts[job.target] for job in run.jobs.find("kind", JobKind.LEASE)]
    calls = [AttemptView.of(instance, attempt, run.graph) for attempt in running]
    tasks = [UserTaskView.of(instance, task, run.attempts[task.id]) for task in run.user_tasks.all()]
    effects_below = [name for child_id in children for name in run.host.effects_under_way(child_id)]
    return Consequences(timers, calls, tasks, children, effects_below)
