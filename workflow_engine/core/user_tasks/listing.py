"""A task's title and priority. They only decide how it is listed, so neither is worth an incident."""

from decimal import Decimal
from typing import Any

from workflow_engine.core.state import titles
from workflow_engine.core.state.expressions import Context
from workflow_engine.core.state.records import UserTask
from workflow_engine.core.state.run import Stuck
from workflow_engine.definition.model import DEFAULT_PRIORITY, MAX_PRIORITY, Node
from workflow_engine.feel.values import to_exact


def evaluate(task: UserTask, node: Node, context: Context) -> dict[str, Any]:
    """Sets both, and returns what history keeps of them. `unusable` lists those that gave no usable value."""
    title, priority = titles.text_of(context, node.title_), _priority(context, node.priority)
    task.label, task.priority = title or node.title, DEFAULT_PRIORITY if priority is None else priority
    facts: dict[str, Any] = {}
    if node.title_:
        facts["title"] = task.label
    if node.priority != DEFAULT_PRIORITY:
        facts["priority"] = task.priority
    unusable = [
        key for key, value in (("title", title), ("priority", priority)) if key in facts and value is None
    ]
    return facts | {"unusable": unusable} if unusable else facts


def migrate(task: UserTask, node: Node, before: Node, context: Context) -> None:
    """What the new version writes as the old one did keeps the value that it had when the task was opened."""
    label, priority = task.label, task.priority
    evaluate(task, node, context)
    if node.title_ and node.title_ == before.title_ and label != before.title:
        task.label = label
    if node.priority == before.priority:
        task.priority = priority


def _priority(context: Context, written: int | str) -> int | None:
    try:
        value = written if isinstance(written, int) else to_exact(context.value(written))
    except Stuck:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return None
    return round(min(max(value, 0), MAX_PRIORITY))
