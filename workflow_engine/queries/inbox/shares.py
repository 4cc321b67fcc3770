"""Which tasks a user finds. Every list and every look-up of a single task goes by these filters."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Q

from workflow_engine.queries.inbox import statements
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.store import task_index
from workflow_engine.users import known_names, substitutes
from workflow_engine.users.directory import Directory

NOTHING = Q(id=-1)


@dataclass(frozen=True, eq=False)
class Share:
    """The entries of some audiences that meet a condition."""

    audiences: tuple[str, ...]
    condition: Q
    assignees: frozenset[tuple[str | None, bool]] | None = None
    """If given, the values of `assignee` and `has_account` that count."""
    reassign: str | None = None
    """If given, the value of `reassign` that counts."""
    absent: str | None = None
    """The person for whom the user stands in."""

    def has(self, queue: statements.Queue) -> bool:
        """Whether a queue may hold any of the entries."""
        return (
            queue.audience in self.audiences
            and self.reassign in (None, queue.reassign)
            and (self.assignees is None or (queue.assignee, queue.has_account) in self.assignees)
        )

    @property
    def where(self) -> Q:
        """The whole share as a filter of entries."""
        where = any_of([statements.beginning_with("queue", it) for it in self.audiences]) & self.condition
        if self.assignees is not None:
            where &= any_of([Q(assignee=name, has_account=matched) for name, matched in self.assignees])
        return where & Q(reassign=self.reassign) if self.reassign else where


def any_of(conditions: list[Q]) -> Q:
    """Unlike an empty `Q`, an empty list matches nothing."""
    return Q(*conditions, _connector=Q.OR) if conditions else NOTHING


class Shares:
    """One user's shares. None of them has a task from which the user is excluded."""

    def __init__(self, user: Any) -> None:
        self._user = user
        self._admitted = _not_excluding(user)

    @cached_property
    def everything(self) -> list[Share]:
        return [Share((task_index.ALL,), self._admitted)]

    @cached_property
    def assigned(self) -> list[Share]:
        name = self._user.get_username()
        return [Share((task_index.assignee(name),), self._admitted, _spellings(name))]

    @cached_property
    def offered(self) -> list[Share]:
        return [Share(_audiences(self._user), self._admitted)]

    @cached_property
    def assigned_to_absent(self) -> list[Share]:
        """With `reassign: candidates`, only a substitute who is a candidate gets the task."""
        shares = []
        for name, _, admitted in self._absent:
            own = self.offered[0].audiences
            is_candidate = any_of([Q(candidates__contains=task_index.lines([it])) for it in own])
            audiences, spellings = (task_index.assignee(name),), _spellings(name)
            shares.append(Share(audiences, admitted, spellings, "anyone", name))
            shares.append(Share(audiences, admitted & is_candidate, spellings, "candidates", name))
        return shares

    @cached_property
    def offered_to_absent(self) -> list[Share]:
        return [
            Share(audiences, admitted, reassign="anyone", absent=name)
            for name, person, admitted in self._absent
            if (audiences := tuple(it for it in _audiences(person) if it not in self.offered[0].audiences))
        ]

    @property
    def mine(self) -> list[Share]:
        return [*self.assigned, *self.assigned_to_absent]

    @property
    def to_do(self) -> list[Share]:
        """The user's own shares come first, so the first that has a task says for whom it is done."""
        return [*self.assigned, *self.offered, *self.assigned_to_absent, *self.offered_to_absent]

    @cached_property
    def _absent(self) -> list[tuple[str, Any, Q]]:
        people = substitutes.stands_in_for(self._user, WorkflowEngine.durable().now())
        return [(it.get_username(), it, self._admitted & _not_excluding(it)) for it in people]


def _not_excluding(user: Any) -> Q:
    return ~any_of(
        [Q(excluded__contains=task_index.lines([it])) for it in sorted(known_names.names_of(user))]
    )


def _audiences(user: Any) -> tuple[str, ...]:
    groups = sorted(set(map(task_index.group, user.groups.values_list("name", flat=True))))
    return (task_index.EVERYONE, task_index.user(user.get_username()), *groups)


def _spellings(name: str) -> frozenset[tuple[str | None, bool]]:
    """A task may spell the name differently until the engine has matched it with the account."""
    directory, queues = Directory(), statements.queues([task_index.assignee(name)])
    unmatched = {it.assignee for it in queues if not it.has_account and it.assignee != name}
    meant = [(it, False) for it in unmatched if it and directory.spelling(it) == name]
    return frozenset([(name, True), (name, False), *meant])


def spellings_of(name: str) -> list[str]:
    """Returns every spelling of the name in open tasks that does not belong to another account."""
    directory, queues = Directory(), statements.queues([task_index.assignee(name)])
    others = {it.assignee for it in queues if it.assignee and it.assignee != name}
    own = directory.spelling(name) if others else None
    return [name, *(it for it in others if own is None or directory.spelling(it) == own)]
