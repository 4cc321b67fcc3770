"""Writes one person's mail. Whatever is over, or is no longer theirs to know, is left out."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, tzinfo
from textwrap import indent
from typing import Any, NamedTuple

from django.urls import NoReverseMatch, reverse
from django.utils.text import Truncator

from workflow_engine.connectors import options
from workflow_engine.core.evidence.attempts import public_id
from workflow_engine.notifications import preferences
from workflow_engine.notifications.kinds import ABOUT_TASKS, Kind
from workflow_engine.queries import comments, requests, tasks
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.store import models
from workflow_engine.store.chunks import in_chunks
from workflow_engine.text import counted
from workflow_engine.users import substitutes

MAX_LISTED = 20
"""Tasks that a mail lists. It counts the others."""
MAX_TITLE = 150
_OPENINGS = {
    Kind.TASK: "New task",
    Kind.REMINDER: "Reminder",
    Kind.ESCALATION: "Escalated",
    Kind.OVERDUE: "Overdue",
}


class Item(NamedTuple):
    noun: str
    """What the subject of a mail with several items counts it as."""
    headline: str
    detail: str
    path: str


def mail(user: Any, rows: Sequence[models.Notification]) -> dict[str, str] | None:
    """Returns the subject and the text, or None if there is nothing to say."""
    preference = preferences.get(user)
    if preference.mode == "off":
        return None
    own = _tasks(user, [row for row in rows if row.kind in ABOUT_TASKS], preference.tzinfo)
    others = {(row.kind, row.instance_id, row.number): row for row in rows if row.kind not in ABOUT_TASKS}
    worded = [(item, row.site) for row in others.values() if (item := _item(user, row))]
    if not (items := own + [item for item, _ in worded]):
        return None
    parts = [_paragraph(item) for item in own[:MAX_LISTED]]
    if more := len(own[MAX_LISTED:]):
        parts.append(_paragraph(Item("", f"And {counted(more, 'more task')}", "", _path("index"))))
    parts += [_paragraph(item, site) for item, site in worded]
    site = next((site for _, site in worded if site), "")
    parts.append(_paragraph(Item("", "Choose when you get these mails:", "", _path("notifications")), site))
    summary = ", ".join(counted(count, noun) for noun, count in Counter(it.noun for it in items).items())
    subject = items[0].headline if len(items) == 1 else f"For you: {summary}"
    if preference.mode == "digest":
        subject = f"Your daily digest: {summary}"
    return {"subject": subject, "text": "\n\n".join(parts)}


def quoted(text: str) -> str:
    """Marks each line as someone's words, so that none can pass for a part of the mail."""
    return indent(text, "> ", lambda _: True)


def _paragraph(item: Item, site: str = "") -> str:
    site = (options.option("INTERLOCK_URL") or site or "").rstrip("/")
    link = item.path and (site + item.path if site else f"In Interlock, open {item.path}")
    return "\n".join(filter(None, (" ".join(item.headline.split()), item.detail, link)))


def _path(route: str, *arguments: str, app: str = "tasks") -> str:
    with suppress(NoReverseMatch):  # a project may use the engine without its pages
        return reverse(f"interlock_{app}:{route}", args=arguments)
    return ""


def _short(title: str) -> str:
    return Truncator(" ".join(title.split())).chars(MAX_TITLE)


def _title(instance: models.Instance) -> str:
    definition = WorkflowEngine.durable().context.catalog.definition_of(instance.record)
    return _short(instance.title or definition.name or definition.id)


def _time(moment: datetime, zone: tzinfo) -> str:
    local = moment.astimezone(zone)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M %Z}"


def _tasks(user: Any, rows: Sequence[models.Notification], zone: tzinfo) -> list[Item]:
    """Words the tasks that are in the user's inbox now, the earliest due first."""
    by_urgency = sorted(rows, key=lambda row: ABOUT_TASKS.index(Kind(row.kind)))
    kinds = {(row.instance_id, row.number): Kind(row.kind) for row in by_urgency}
    now, items = WorkflowEngine.durable().now(), []
    found = [task for task in _in_inbox(user, {serial for serial, _ in kinds}) if task.pk in kinds]
    for task in sorted(found, key=lambda task: (task.due is None, task.due, task.created_at, task.pk)):
        kind, facts = kinds[task.pk], [_title(task.instance)]
        if task.due:
            facts.append(f"{'Overdue since' if task.due <= now else 'Due'} {_time(task.due, zone)}")
        if task.assignee not in (None, user.get_username()):
            facts.append(f"You stand in for {task.assignee}")
        noun = "overdue task" if kind is Kind.OVERDUE else "task"
        path = _path("task", public_id(task.instance.uid, task.id))
        items.append(Item(noun, f"{_OPENINGS[kind]}: {_short(task.label)}", "\n".join(facts), path))
    return items


def _in_inbox(user: Any, serials: set[int | None]) -> Iterator[models.UserTask]:
    for some in in_chunks(serials):
        yield from tasks.own(user).filter(instance__in=some).select_related("instance")


def _item(user: Any, row: models.Notification) -> Item | None:
    if row.kind == Kind.REQUEST:
        return _ended(user, row.instance) if row.instance else None
    return WORDINGS[row.kind](user, row.number) if row.kind in WORDINGS else None


def _ended(user: Any, instance: models.Instance) -> Item | None:
    if not requests.may_follow(user, instance.id):
        return None
    headline = f"{_title(instance)}: {_short(requests.outcome(instance.record) or '')}"
    return Item("ended request", headline, "Your request has ended.", _path("request", instance.uid))


def _absence(user: Any, number: int) -> Item | None:
    now = WorkflowEngine.durable().now()
    absence = models.Absence.objects.filter(pk=number, substitute=str(user.pk), ends_at__gt=now).first()
    for absent in substitutes.stands_in_for(user, now):
        if absence and absence.account == str(absent.pk):
            until = _time(absence.ends_at, preferences.get(user).tzinfo)
            detail = f"Their tasks, including those that are open now, are in your inbox until {until}."
            return Item("absence", f"You stand in for {absent.get_username()}", detail, _path("index"))
    return None


def _mention(user: Any, number: int) -> Item | None:
    comment = models.Comment.objects.filter(pk=number).select_related("instance").first()
    if comment is None or not comments.may_read(user, comment.instance.id):
        return None
    instance = comment.instance
    if task := comments.open_tasks(tasks.own(user), comment.thread).select_related("instance").first():
        instance, path = task.instance, _path("task", public_id(task.instance.uid, task.id))
    elif requests.may_follow(user, comment.thread):
        instance = models.Instance.objects.get(id=comment.thread)
        path = _path("request", instance.uid)
    else:
        path = _path("instance", instance.id, app="monitor")
    headline = f"{comment.author} mentioned you in “{_title(instance)}”"
    return Item("mention", headline, quoted(comment.text), path and f"{path}#comments")


WORDINGS: dict[str, Callable[[Any, int], Item | None]] = {Kind.ABSENCE: _absence, Kind.MENTION: _mention}
"""For each kind, a function of the user and the notification's number. The designer adds its own."""
