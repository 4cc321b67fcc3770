"""Puts events into words. Most sentences come straight from the declarations of their types."""

from collections.abc import Iterator, Mapping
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
    elif kind == event_types.TARGET_SET:
        return template.format(at=_moment(data["at"])) if data["at"] else "It no longer has a target"
    elif opens_task(event):
        due = f", due {_moment(data['due'])}" if data["due"] else ""
        return f"{title}{event.item} was opened for {_people(data)}{due}{_listing(data)}"
    elif kind == event_types.TASK_ASSIGNED and data["assignee"] is None:
        is_offered = data.get("groups") or data.get("users")
        return f"{title} was offered to {_people(data)}" if is_offered else f"{title} was released"
    elif kind == event_types.TASK_RESTRICTED:
        words["names"] = ", ".join(data["names"])
    elif kind == event_types.TASK_COMPLETED:
        absent = f", for {data['on_behalf_of']}" if data["on_behalf_of"] else ""
        return f"{title}{event.item} was completed by {data['by'] or 'a program'}{absent}"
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


def _listing(data: Mapping[str, Any]) -> str:
    unusable = data.get("unusable", ())
    phrases = {"title": ", as “{}”", "priority": ", with priority {}"}
    given = "".join(
        text.format(data[key]) for key, text in phrases.items() if key in data and key not in unusable
    )
    return f"{given}. Its {' and its '.join(unusable)} gave no usable value" if unusable else given


def _people(data: Mapping[str, Any]) -> str:
    """Says whom a task is for. Format 1 kept no `users`."""
    return data["assignee"] or ", ".join([*data.get("users", ()), *data["groups"]]) or "everyone"


def _about_task(event: Event) -> Iterator[str]:
    data = event.data
    if event.type == event_types.TASK_COMPLETED:
        is_late = data["due"] and datetime.fromisoformat(data["due"]) < event.at
        due = f", and {'overdue since' if is_late else 'due'} {_moment(data['due'])}" if data["due"] else ""
        yield f"It was for {_people(data)}{due}"
    elif data.get("on_behalf_of"):
        yield f"As the substitute for {data['on_behalf_of']}"
    if data.get("excluded"):
        yield f"Not for {', '.join(data['excluded'])}"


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
    lines += [*data.get("reasons", ()), *data.get("findings", ()), *_about_task(event)]
    for check in data.get("conditions", ()):
        seen = ", ".join(f"{name} = {shown(value, 60)}" for name, value in check["read"].items())
        lines.append(f"`{check['condition']}` was {shown(check['value'])}" + f" for {seen}" * bool(seen))
    return lines
