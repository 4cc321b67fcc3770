"""Messages, and what became of them."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from django.db.models import Q, QuerySet

from workflow_engine.definition.model import EventType
from workflow_engine.errors import NotFound
from workflow_engine.queries import paging, visibility
from workflow_engine.runtime.snapshots import every_digit, plain_entries
from workflow_engine.store import models
from workflow_engine.store.base import MISSED
from workflow_engine.store.base import MessageState as MessageState


@dataclass
class Message:
    id: str | None
    name: str
    key: str | None
    variables: dict[str, Any]
    state: MessageState
    created_at: datetime
    expires_at: datetime
    actor: str | None
    sender: str | None
    """The instance that threw it."""
    receiver: str | None
    number: int
    """Every message has one, unlike an `id`."""

    @classmethod
    @every_digit()
    def of(cls, row: models.Message) -> Self:
        own: dict[str, Any] = {"id": row.message_id, "number": row.pk}
        own["variables"] = plain_entries(json.loads(row.variables))
        return cls(**{name: getattr(row, name) for name in cls.__annotations__.keys() - own} | own)

    @property
    def is_missed(self) -> bool:
        return self.state in MISSED


def find(
    user: Any, at: paging.Position, *, missed: bool = False, text: str = "", **columns: str | None
) -> paging.Page[Message]:
    """Lists messages, newest first. `text` is a name or a key. An empty value does not filter."""
    rows = _visible(user).filter(**{name: value for name, value in columns.items() if value})
    if missed:
        rows = rows.filter(state__in=MISSED)
    if text:
        rows = rows.filter(Q(key=text) | Q(name=text))
    return at.read(rows, ["-pk"]).map(Message.of)


def get(user: Any, number: int) -> Message:
    if row := _visible(user).filter(pk=number).first():
        return Message.of(row)
    raise NotFound(f"No message has the number {number}.")


def subscribers(user: Any, name: str, key: str) -> list[tuple[int, int]]:
    """Lists the subscriptions that wait for a message, as their instance's serial and their own number."""
    rows = models.Subscription.objects.filter(type=EventType.MESSAGE, name=name, key=key)
    return sorted(visibility.visible(user, rows).values_list("instance_id", "id"))


def _visible(user: Any) -> QuerySet[models.Message]:
    """A user who sees only some processes sees a message if those alone have sent or received it."""
    if visibility.visible_processes(user) is None:
        return models.Message.objects.all()
    ids = visibility.instances(user).values("id")
    ends = (Q(sender=None) | Q(sender__in=ids)) & (Q(receiver=None) | Q(receiver__in=ids))
    return models.Message.objects.filter(ends).exclude(sender=None, receiver=None)
