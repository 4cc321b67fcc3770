"""The calendars that admins have defined. They belong to no process, so every user sees them."""

from typing import Any

from workflow_engine import WorkflowEngine
from workflow_engine.calendars import Calendar


def defined(user: Any) -> list[Calendar]:
    return WorkflowEngine.durable().calendars.all()


def named(user: Any, name: str) -> Calendar:
    return WorkflowEngine.durable().calendars.get(name)
