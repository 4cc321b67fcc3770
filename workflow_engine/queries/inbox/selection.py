"""What someone asks of a list of tasks, and the conditions on entries that it comes to."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from django.db.models import Q

from workflow_engine.queries.inbox.statements import Queue, Range, beginning_with
from workflow_engine.store.models import TaskEntry, TaskWord
from workflow_engine.store.task_index import NO_DUE, SORTED_LENGTH, instant
from workflow_engine.store.words import plain, words_in

Sort = Literal["due", "priority", "process", "title"]

_BY_DUE = ("due", "place", "created", "instance_id", "id")
ORDERS: dict[Sort, tuple[str, ...]] = {
    "due": _BY_DUE,
    "priority": ("place", "due", "created", "instance_id", "id"),
    "process": _BY_DUE,
    "title": ("title", "due", "instance_id", "id"),
}
"""The columns that order a queue. Each order has an index."""
MAX_TEXT = 200
"""The characters of a search."""
MAX_LOOKED_UP = 4
"""The words of a search that are looked up in the index, the longest first. All of them must match."""


@dataclass(frozen=True)
class Selection:
    sort: Sort = "due"
    q: str = ""
    """Each of its parts must occur in the task's title or assignee, or in its instance's title or id."""
    inside_words: bool = False
    """Look for `q` inside words in a long list too, which means reading it all."""
    title: str = ""
    """How the title begins."""
    definition: str | None = None
    node: str | None = None
    min_priority: int | None = None
    max_priority: int | None = None
    due_after: datetime | None = None
    """The earliest due date."""
    due_before: datetime | None = None
    has_due: bool | None = None
    instance: int | None = None
    """An instance's serial."""
    also: Q = field(default_factory=Q)
    """A further condition, for which there is no index."""

    def has(self, queue: Queue) -> bool:
        return self.definition in (None, queue.definition_id) and self.node in (None, queue.node_id)

    @property
    def ranges(self) -> list[Range]:
        """The filters that an index of the entries serves."""
        conditions = {"id": Q() if self.instance is None else Q(instance_id=self.instance)}
        conditions |= {"place": self._priority(), "due": self._due()}
        if title := plain(self.title):
            conditions["title"] = beginning_with("title", title[:SORTED_LENGTH])
        return [Range(TaskEntry, condition, column) for column, condition in conditions.items() if condition]

    @property
    def word_ranges(self) -> list[Range]:
        words = sorted(words_in(plain(self.q)), key=len, reverse=True)[:MAX_LOOKED_UP]
        return [Range(TaskWord, beginning_with("word", word), "word") for word in words]

    @property
    def condition(self) -> Q:
        """Every filter but the process and the node, which pick whole queues."""
        parts = [Q(text__contains=part) for part in dict.fromkeys(plain(self.q).split())]
        if len(title := plain(self.title)) > SORTED_LENGTH:
            parts.append(Q(text__startswith=title))
        return Q(*parts, *(it.condition for it in self.ranges)) & self.also

    def _priority(self) -> Q:
        least, most = self.min_priority, self.max_priority
        return (Q() if least is None else Q(place__lte=-least)) & (
            Q() if most is None else Q(place__gte=-most)
        )

    def _due(self) -> Q:
        where = Q(due__gte=instant(self.due_after)) if self.due_after else Q()
        if self.due_before:
            where &= Q(due__lt=instant(self.due_before))
        elif self.has_due or self.due_after:
            where &= Q(due__lt=NO_DUE)
        return where & Q(due=NO_DUE) if self.has_due is False else where
