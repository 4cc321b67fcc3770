"""A user task's due date, and the reminders and the escalation that count from it.

Their times are fixed when the task opens. One job stands for whichever comes next.
"""

from dataclasses import replace
from datetime import datetime
from typing import Any

from workflow_engine.core.state import event_types, incidents, times
from workflow_engine.core.state.expressions import Context
from workflow_engine.core.state.records import Activity, IncidentKind, JobKind, UserTask
from workflow_engine.core.state.run import STEP_NAMES, Run, Stuck, step
from workflow_engine.core.user_tasks import assignment
from workflow_engine.core.user_tasks.initiators import PeopleContext
from workflow_engine.core.user_tasks.names import names_in
from workflow_engine.definition.model import Escalate, Node, WorkingTime
from workflow_engine.definition.schedule import parse_duration
from workflow_engine.errors import InvalidInput, WorkflowError


def plan(run: Run, task: UserTask, context: Context) -> None:
    """Set the times of a task that is about to open, or raise `Stuck`."""
    node = run.graph.nodes[task.node_id]
    plan_from(run, task, _due(task, node, context), context)


def plan_from(run: Run, task: UserTask, due: datetime | None, context: Context) -> None:
    node, moved = run.graph.nodes[task.node_id], replace(task, due=due)
    task.reminders, task.escalates_at = (
        _reminders(run, moved, node, context),
        _escalation(moved, node, context),
    )
    task.due = due


def move(run: Run, task: UserTask, due: datetime | None) -> None:
    """Give an open task another due date."""
    context = assignment.context_of(run, run.activities[task.activity], run.attempts[task.id].inputs)
    plan_from(run, task, due, context)
    schedule(run, task)


def _due(task: UserTask, node: Node, context: Context) -> datetime | None:
    if isinstance(node.due, WorkingTime):
        return _moved(node, "due date", context, task.created_at, node.due, 1)
    return times.moment(context, node.due, "a due date", task.created_at) if node.due else None


def _reminders(run: Run, task: UserTask, node: Node, context: Context) -> list[str]:
    """Those whose time has passed are left out: people have only just been told of the task."""
    moments = {_moved(node, "reminder", context, task.due, time, -1) for time in node.remind if task.due}
    return [time.isoformat() for time in sorted(moments) if time > run.now]


def _escalation(task: UserTask, node: Node, context: Context) -> datetime | None:
    if task.escalated or not (node.escalate and task.due):
        return None
    return _moved(node, "escalation", context, task.due, node.escalate.after or "0s", 1)


def _moved(
    node: Node, what: str, context: Context, start: datetime, time: str | WorkingTime, sign: int
) -> datetime:
    try:
        if isinstance(time, str):
            return start + sign * parse_duration(context.text(time, f"the time of the {what}"))
        return times.working_span(context, time, node.due).after(start, sign)
    except (InvalidInput, OverflowError) as error:
        cause = error if isinstance(error, InvalidInput) else "It lies outside the years 1 to 9999."
        raise Stuck(IncidentKind.EXPRESSION, f"The {what} of {node.title} cannot be set: {cause}") from error


def next_time(task: UserTask) -> datetime | None:
    moments = [*map(datetime.fromisoformat, task.reminders[:1]), task.escalates_at]
    return min(filter(None, moments), default=None)


def schedule(run: Run, task: UserTask) -> None:
    run.jobs.discard(task.job)
    time = next_time(task)
    task.job = run.schedule(JobKind.DEADLINE, task.id, time) if time else None


@step("meet_deadline")
def meet(run: Run, token: Activity) -> None:
    """Reminders that fell due together, as during a suspension, make one."""
    task = run.user_tasks.get(token.attempt)
    if task is None or task.due is None:
        return
    coming = [time for time in task.reminders if datetime.fromisoformat(time) > run.now]
    if len(coming) < len(task.reminders):
        task.reminders = coming
        run.emit(event_types.TASK_REMINDED, run.attempts[task.id], due=task.due.isoformat())
    if task.escalates_at and task.escalates_at <= run.now:
        task.escalates_at = None
        escalate(run, token)
    schedule(run, task)


@step("escalate_task")
def escalate(run: Run, token: Activity) -> None:
    """If that fails, the task stays as it is and can be done, so the incident does not stop its token."""
    task, target = run.user_tasks.get(token.attempt), run.node(token).escalate
    if task is None or task.due is None or target is None:
        return
    attempt, previous = run.attempts[task.id], task.assignee
    try:
        facts = _widen(run, task, target, assignment.context_of(run, token, attempt.inputs, PeopleContext))
    except Stuck as stuck:
        message = f"{task.label} is overdue, and cannot be escalated. {stuck.message}"
        failure = Stuck(IncidentKind.ESCALATION, message, attempt=task.id)
        incidents.record(run, failure, task.node_id, token.id, [STEP_NAMES[escalate]])
        return
    if target.priority is not None:
        task.priority = facts["priority"] = max(task.priority, target.priority)
    task.escalated = True
    facts |= {"due": task.due.isoformat(), "assignee": task.assignee, "previous": previous}
    run.emit(event_types.TASK_ESCALATED, attempt, **facts)


def _widen(run: Run, task: UserTask, target: Escalate, context: Context) -> dict[str, Any]:
    assignee = context.fill(target.assignee)
    person = names_in(target.assignee, "an assignee", [None if assignee == [] else assignee])
    groups = names_in(target.groups, "a group's name", assignment.listed(context.fill(target.groups)))
    users = names_in(target.users, "a user's name", assignment.listed(context.fill(target.users)))
    named = [*person, *users, *groups]
    if target.names_people and not named:
        message = "Its 'escalate' names nobody. Correct the variables and retry, or reassign the task."
        raise Stuck(IncidentKind.ESCALATION, message)
    if named and not assignment.widen(run, task, person[0] if person else None, groups, users):
        message = (
            f"It would go to {', '.join(named[:3])}{', …' * (len(named) > 3)}, where everyone is excluded "
            "or cannot do tasks. Correct the accounts and retry, or reassign the task."
        )
        raise Stuck(IncidentKind.ESCALATION, message)
    return {"groups": groups, "users": [name for name in users if name not in task.excluded]}


def migrate(run: Run, task: UserTask, before: Node) -> None:
    """What the new version says differently is counted again, from when the task opened."""
    node, token = run.graph.nodes[task.node_id], run.activities[task.activity]
    context, due = assignment.context_of(run, token, run.attempts[task.id].inputs), task.due
    # A due date that nothing depends on stays as it was promised.
    is_counted = node.remind or node.escalate or isinstance(node.due, WorkingTime)
    has_other_people = any(getattr(node, it) != getattr(before, it) for it in ("assignee", "users", "groups"))
    try:
        if is_counted and (node.due != before.due or due is None):
            task.due = _due(task, node, context)
        if (task.due, node.remind) != (due, before.remind):
            task.reminders = _reminders(run, task, node, context)
        if has_other_people or (task.due, node.escalate) != (due, before.escalate):
            task.escalated &= not has_other_people  # those whom it had added have gone
            task.escalates_at = _escalation(task, node, context)
            assignment.end_failed_escalation(run, task)
    except Stuck as stuck:
        raise WorkflowError(stuck.message) from stuck
    schedule(run, task)
