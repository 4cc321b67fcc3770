from enum import StrEnum


class Kind(StrEnum):
    """What a notification is about. These names are stored."""

    TASK = "task"
    REMINDER = "reminder"
    ESCALATION = "escalation"
    OVERDUE = "overdue"
    CLAIM = "claim"
    """It is sent to nobody, and calls off the news of that task."""
    ABSENCE = "absence"
    MENTION = "mention"
    DRAFT_MENTION = "draft_mention"
    REQUEST = "request"


ABOUT_TASKS = (Kind.TASK, Kind.REMINDER, Kind.ESCALATION, Kind.OVERDUE)
"""A mail names a task once, as the last of these that applies."""
