"""The rows by which open tasks are listed and searched. They hold nothing that the tasks do not.

A task has an entry for each of its *audiences*: all tasks, and then its assignee, or else each of its users
and groups, or everyone. A *queue* is the entries of one audience at one node of one process. The tasks of a
queue are much alike, so a filter tends to keep either most of it or very little.
"""

from base64 import b32encode
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from workflow_engine.core.state.records import UserTask
from workflow_engine.core.user_tasks.names import fold
from workflow_engine.store.words import indexed_words, plain

NO_DUE = 2**62
"""Stands for a missing due date, which sorts last."""
SORTED_LENGTH = 60
"""The characters of a title that it is sorted by."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@lru_cache(4096)
def _digest(size: int, *parts: object) -> str:
    """Names may be too long for an index."""
    joined = "\0".join(map(str, parts)).encode(errors="surrogatepass")
    return b32encode(blake2b(joined, digest_size=size).digest()).decode()


def _audience(kind: str, name: str = "") -> str:
    return _digest(10, kind, name)


ALL = _audience("all")
EVERYONE = _audience("everyone")


def assignee(name: str) -> str:
    """One audience has every spelling, since a task may be opened before its account exists."""
    return _audience("assignee", fold(name))


def user(name: str) -> str:
    return _audience("user", name)


def group(name: str) -> str:
    return _audience("group", fold(name))


def instant(moment: datetime) -> int:
    """Returns a time as a number, which both databases compare alike."""
    return (moment - _EPOCH) // timedelta(microseconds=1)


def lines(names: Iterable[str]) -> str:
    """Puts each name between line feeds, so that a database finds one as a whole."""
    return "".join(f"\n{name}\n" for name in names)


class Owner(NamedTuple):
    """What the rows take from a task's instance."""

    serial: int
    id: str
    definition_id: str
    title: str | None


class Entry(NamedTuple):
    """A row of `models.TaskEntry`."""

    instance_id: int
    id: int
    queue: str
    definition_id: str
    node_id: str
    assignee: str | None
    has_account: bool
    reassign: str
    candidates: str
    excluded: str
    place: int
    due: int
    created: int
    title: str
    text: str


class Word(NamedTuple):
    """A row of `models.TaskWord`."""

    instance_id: int
    id: int
    queue: str
    word: str


def rows_of(owner: Owner, task: UserTask) -> tuple[list[Entry], list[Word]]:
    title = plain(task.label)
    text = "\n".join([title, *(plain(it) for it in (owner.title, owner.id, task.assignee) if it)])
    candidates = [EVERYONE] * bool(task.for_everyone) + [*map(user, task.users), *map(group, task.groups)]
    shared = (
        owner.definition_id,
        task.node_id,
        task.assignee,
        task.has_account,
        str(task.reassign),
        lines(candidates),
        lines(map(fold, task.excluded)),
        -task.priority,
        instant(task.due) if task.due else NO_DUE,
        instant(task.created_at),
        title[:SORTED_LENGTH],
        text,
    )
    queues = dict.fromkeys(_queues(owner, task, candidates))
    words = sorted(indexed_words(text))
    return (
        [Entry(owner.serial, task.id, queue, *shared) for queue in queues],
        [Word(owner.serial, task.id, queue, word) for queue in queues for word in words],
    )


def _queues(owner: Owner, task: UserTask, candidates: list[str]) -> Iterator[str]:
    """A queue's name begins with its audience. What follows is the same for the tasks of one node."""
    node = (owner.definition_id, task.node_id, task.reassign)
    yield ALL + _digest(5, *node)
    if task.assignee:
        yield assignee(task.assignee) + _digest(5, *node, task.assignee, task.has_account)
    else:
        yield from (audience + _digest(5, *node) for audience in candidates)
