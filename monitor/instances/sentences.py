"""Puts events into words. Most sentences come straight from the declarations of their types."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.utils import timezone

from monitor.formatting import shown
from workflow_engine.queries.history import LabelledEvent
from workflow_engine.runtime.snapshots import Event, event_types
from workflow_engine.text import counted


def sentence(event: LabelledEvent) -> str:
    """Says what happened. Code stands between backticks."""
    kind, data, title = event.type, event.data, event.title
    if kind not in event_types.DECLARED:  # a later version has written it
        return kind.replace(".", " ").replace("_", " ").capitalize() + f" at {title}" * bool(event.node_id)
    words = {name: "nobody" if value is None else value for name, value in data.items()}
    words["node"], words["value"] = title, f"`{shown(data.get('value'), 80)}`"
    words["attempt"] = f"{event.ordinal} of {title}{event.item}"
    template = event_types.DECLARED[kind].sentence
    if kind == event_types.ACTIVITY_REPEATED:
        words["total"] = counted(data["total"], "item")
    elif kind == event_types.TOKEN_MOVED:
        words["before"] = event.moved_from
    elif kind == event_types.VARIABLE_SET and "previous" in data:
        return f"`{data['name']}` was changed from `{shown(data['previous'], 80)}` to {words['value']}"
    elif kind == event_types.TIMER_MOVED:
        words |= {"before": _moment(data["before"]), "after": _moment(data["after"])}
        if datetime.fromisoformat(data["after"]) == event.at:
            template = "The timer of {node} was fired by hand. It was due at {before}"
    elif opens_task(event):
        people = data["assignee"] or ", ".join(data["groups"]) or "everyone"
        due = f", due {_moment(data['due'])}" if data["due"] else ""
        return f"{title}{event.item} was opened for {people}{due}"
    elif kind == event_types.TASK_ASSIGNED and data["assignee"] is None:
        groups = data.get("groups")
        return f"{title} was offered to {', '.join(groups)}" if groups else f"{title} was released"
    elif kind == event_types.TASK_REMINDED:
        return f"A reminder went out that {title}{event.item} is due {_moment(data['due'])}"
    elif kind == event_types.TASK_ESCALATED:
        return f"{title}{event.item} was {escalation(data)}"
    elif kind in (event_types.MESSAGE_RECEIVED, event_types.SIGNAL_RECEIVED) and data.get("by"):
        template += ", sent by {by}"
    elif data.get("withdrawn"):
        template = "Withdrawn by the requester"
    elif left_without_result(event):
        template = "The token left {node} without a result"
    elif kind == event_types.ACTIVITY_MAPPED and data.get("child_id"):
        template = "{node} called the instance `{child_id}`"
    return template.format_map(words)


def escalation(data: Mapping[str, Any]) -> str:
    is_handed = data["assignee"] not in (None, data["previous"])
    people = [data["assignee"]] if is_handed else [*data["users"], *data["groups"]]
    priority = f", with the priority {data['priority']}" if "priority" in data else ""
    return "escalated" + f" to {', '.join(people)}" * bool(people) + priority


def opens_task(event: Event) -> bool:
    return event.type == event_types.ATTEMPT_STARTED and "groups" in event.data


def left_without_result(event: Event) -> bool:
    return event.type == event_types.ACTIVITY_COMPLETED and "outcome" in event.data


def _moment(text: str) -> str:
    return f"{timezone.localtime(datetime.fromisoformat(text)):%Y-%m-%d %H:%M:%S %Z}"


def details(event: Event) -> list[str]:
    data = event.data
    lines = [data[name] for name in ("reason", "note", "error", "message") if data.get(name)]
    lines += [*data.get("reasons", ()), *data.get("findings", ())]
    for check in data.get("conditions", ()):
        seen = ", ".join(f"{name} = {shown(value, 60)}" for name, value in check["read"].items())
        lines.append(f"`{check['condition']}` was {shown(check['value'])}" + f" for {seen}" * bool(seen))
    return lines
