"""Says why nobody can do an open user task."""

from collections.abc import Sequence

from workflow_engine.core.state.records import UserTask
from workflow_engine.core.state.run import Accounts
from workflow_engine.core.user_tasks.names import fold

MAX_NAMED = 3
"""The most groups or people that an incident's message lists."""
ALL_EXCLUDED = "Everyone whom it is for is excluded from it. Reassign it to someone else."
EXCLUSIONS_UNKNOWN = "Its `exclude` can no longer be evaluated. Correct the variables, then retry."
NAMES_NOBODY = (
    "Its assignee or groups came out empty, or it was released without groups. "
    "Reassign the task, or correct the variables and retry."
)


def find(accounts: Accounts | None, task: UserTask) -> str | None:
    """Return why nobody can do the task, and the remedy."""
    if task.exclusions_unknown:
        return EXCLUSIONS_UNKNOWN
    names_only_users = not (task.assignee or task.groups or task.for_everyone)
    if names_only_users and set(map(fold, task.users)) <= set(map(fold, task.excluded)):
        return ALL_EXCLUDED if task.users else NAMES_NOBODY
    return accounts.obstacle(task) if accounts else None


def message(task: UserTask) -> str | None:
    """Return the text of the task's incident, if it has an obstacle."""
    return task.obstacle and f"Nobody can do {task.label}. {_subject(task)}. {task.obstacle}"


def _subject(task: UserTask) -> str:
    if task.assignee:
        return f"It is assigned to '{task.assignee}'"
    groups = f"the group{'s' * (len(task.groups) > 1)} {_some(task.groups)}" if task.groups else ""
    people = " and ".join(filter(None, [_some(task.users), groups])) or "everyone" * bool(task.for_everyone)
    others = f", and excludes {_some(task.excluded)}" if task.excluded else ""
    return f"It is for {people}{others}" if people else "It names nobody"


def _some(names: Sequence[str]) -> str:
    return ", ".join(f"'{name}'" for name in names[:MAX_NAMED]) + ", …" * (len(names) > MAX_NAMED)
