"""Checks a user task's due date, reminders and escalation, and a process's target."""

from datetime import UTC, datetime
from typing import Any

from workflow_engine.definition.limits import MAX_REMINDERS
from workflow_engine.definition.model import Node, Process, WorkingTime
from workflow_engine.definition.rules.findings import Findings, error
from workflow_engine.definition.schedule import parse_duration, parse_moment
from workflow_engine.definition.templates import is_expression
from workflow_engine.definition.working_time import WorkingSpan, settings_of, times_of
from workflow_engine.errors import InvalidInput

_ANY_TIME = datetime(2000, 1, 1, tzinfo=UTC)
_PLACEHOLDERS = {"duration": "1h", "date": "2000-01-01", "cycle": "R/PT1H", "cron": "@daily", "zone": "UTC"}
_PLACEHOLDERS |= {"working_days": "1", "working_hours": "1", "calendar": "DE", "until": "2000-01-01"}


def without_expressions(settings: dict[str, Any]) -> dict[str, Any]:
    """Replaces the expressions in a timer or a working time, so that its literal parts can be checked."""
    return {key: _PLACEHOLDERS[key] if is_expression(value) else value for key, value in settings.items()}


def of_process(process: Process) -> Findings:
    if process.target:
        yield from _time(None, "target", process.target)


def _time(element: str | None, key: str, time: str | WorkingTime, due: object = None) -> Findings:
    try:
        if isinstance(time, WorkingTime):
            WorkingSpan.of(without_expressions(settings_of(time, due)))
        elif not is_expression(time):
            parse_moment(time, _ANY_TIME) if key in ("due", "target") else parse_duration(time)
    except InvalidInput as fault:
        yield error("bad_time", element, key, str(fault))


def of_node(node: Node) -> Findings:
    for key, time in times_of(node):
        yield from _time(node.id, key, time, node.due)
    for key in ("remind", "escalate"):
        if getattr(node, key) and not node.due:
            message = f"'{key}' counts from the due date, and {node.title} has none. Give it 'due'."
            yield error("missing_key", node.id, key, message)
    if len(node.remind) > MAX_REMINDERS:
        yield error("limit", node.id, "remind", f"A task has {MAX_REMINDERS} reminders at most.")
    if escalate := node.escalate:
        if not (escalate.names_people or escalate.priority is not None):
            message = "'escalate' changes nothing. Give it 'groups', 'users', 'assignee' or 'priority'."
            yield error("missing_key", node.id, "escalate", message)
        if escalate.priority is not None and escalate.priority > 100:
            yield error("bad_value", node.id, "escalate", "A priority is a whole number from 0 to 100.")
