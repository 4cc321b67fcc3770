"""What the runtime asks of a store."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from math import inf
from threading import Event
from typing import Any, NamedTuple, Protocol, TypeVar

from workflow_engine.core.state.outbox import Notice
from workflow_engine.core.state.records import Instance, JobKind
from workflow_engine.core.state.run import RawEvent
from workflow_engine.core.state.tables import Changes, Source
from workflow_engine.definition.model import EventType
from workflow_engine.errors import RestorePending
from workflow_engine.store.codec import FORMAT
from workflow_engine.store.parts import Part

# The empty methods of `Store` are meant to do nothing.
# ruff: noqa: B027

BULK_THRESHOLD = 100
"""An instance with more jobs than this queues them apart, so that it cannot starve the others."""

ENGINE = ""
"""The handler name of the engine's own jobs: timers, timeouts, leases, continuations."""

T = TypeVar("T")


def has_bulk_jobs(instance: Instance) -> bool:
    return instance.sizes.get("Job", 0) > BULK_THRESHOLD


class TransactionLost(Exception):
    """The database has ended the transaction under an inline handler: its disk is full, say."""


class HistoryEntry(NamedTuple):
    """What one command did to one instance. `number` is that of the first event."""

    number: int
    at: datetime
    actor: str | None
    events: Sequence[RawEvent]


class StoredInstance(Source, Protocol):
    """One instance: a private copy of its row, and the way to its records."""

    instance: Instance


class Write(NamedTuple):
    stored: StoredInstance
    changes: Sequence[Changes]
    history: Sequence[HistoryEntry]
    stays_cached: bool = False
    """The writer goes on using the records, and may offer `stored` to the next `lock`."""


class DueJob(NamedTuple):
    due: datetime
    serial: int
    id: int
    instance_id: str
    kind: JobKind
    handler: str
    bulk: bool


class Subscriber(NamedTuple):
    instance_id: str
    key: str
    created_at: datetime


class InstanceStore(Protocol):
    def new(self, instance: Instance) -> StoredInstance:
        """It exists from the first `save` on, which raises `InstanceExists` if the id is taken."""

    def read(self, instance_id: str) -> StoredInstance | None: ...

    def is_current(self, stored: StoredInstance) -> bool:
        """Whether nothing was written since it was read."""

    def lock(
        self, instance_ids: Collection[str], cached: Mapping[str, StoredInstance], *, wait: bool
    ) -> list[StoredInstance]:
        """Those that exist and, unless `wait`, that nobody else has locked. One that was kept comes back
        itself if nothing was written since."""

    def save(self, writes: Sequence[Write]) -> None: ...

    def id_of(self, uid: str) -> str | None: ...

    def children(self, instance_id: str) -> list[str]: ...

    def family_size(self, root_id: str) -> int:
        """How many live instances it has called, at any depth."""

    def live_descendants(self, root_id: str, instance_id: str, *, lock: bool) -> list[str]:
        """With `lock` it waits until nobody else is working on any of them."""

    def ids(self) -> list[str]:
        """Of all instances, oldest first. For tests, which have few."""

    def history(self, instance_id: str, after: int, limit: int) -> Part[HistoryEntry]:
        """The transitions that hold an event numbered above `after`, in order, up to a page of bytes."""

    def subscribers(self, kind: EventType, name: str, key: str | None, limit: int | None) -> list[Subscriber]:
        """Oldest first, one for each instance and key. Without a key, those of any key."""

    def due_jobs(
        self,
        handlers: Collection[str],
        now: datetime,
        limit: int,
        skip_instances: Collection[str] = (),
        skip_definitions: Collection[str] = (),
    ) -> list[DueJob]:
        """Up to `limit` from the head of each queue. A handler has two queues: ordinary and bulk."""

    def next_due(self, after: datetime) -> datetime | None: ...


@dataclass(frozen=True)
class Version:
    definition_id: str
    number: int
    digest: str
    name: str | None
    created_at: datetime
    author: str | None = None
    note: str = ""
    restored: bool = False
    """It came with an exported instance, and does not replace the version that new instances get."""
    format: int = FORMAT
    """The storage format of the release that published it."""

    @property
    def title(self) -> str:
        return self.name or self.definition_id


@dataclass(frozen=True)
class StartSubscription:
    """An event that starts an instance of a process's current version."""

    definition_id: str
    node_id: str
    index: int
    type: EventType
    created_at: datetime
    name: str = ""
    timer: Mapping[str, str] | None = None
    due: datetime | None = None


class VersionStore(Protocol):
    def add(self, version: Version, source: str) -> None: ...

    def current(self, definition_id: str) -> Version | None: ...

    def versions(self, definition_id: str | None) -> list[Version]:
        """By id, then newest first."""

    def source(self, definition_id: str, number: int) -> str: ...


class DefinitionStore(VersionStore, Protocol):
    def lock(self) -> None:
        """Deployments take turns, until the transaction ends."""

    def starts_of(self, definition_id: str) -> list[StartSubscription]: ...

    def set_starts(self, definition_id: str, starts: Sequence[StartSubscription]) -> None: ...

    def starts_on(self, kind: EventType, name: str) -> list[StartSubscription]: ...

    def timer_starts(self, due_by: datetime | None) -> list[StartSubscription]: ...

    def move_start(self, start: StartSubscription, due: datetime | None) -> bool:
        """False if someone else has moved it first."""


class MessageState(StrEnum):
    WAITING = "waiting"
    DELIVERED = "delivered"
    EXPIRED = "expired"
    AMBIGUOUS = "ambiguous"
    RESENT = "resent"
    DISCARDED = "discarded"


MISSED = (MessageState.WAITING, MessageState.EXPIRED, MessageState.AMBIGUOUS)
"""Of a message that has reached nobody, and that nobody has dealt with."""


@dataclass
class Message:
    name: str
    key: str | None
    variables: Mapping[str, Any]
    created_at: datetime
    expires_at: datetime
    message_id: str | None = None
    actor: str | None = None
    sender: str | None = None
    """The instance that threw it."""
    hops: int = 0
    state: MessageState = MessageState.WAITING
    receiver: str | None = None
    seed: str | None = None
    fenced: bool = False
    """With `seed`, the `Origin` of an instance that it starts."""
    id: int = field(default=0, compare=False)


class MessageStore(Protocol):
    """What is on its way to an instance."""

    def post(self, notices: Sequence[Notice]) -> None: ...

    def notified_instances(self, limit: int, skip: Collection[str] = ()) -> list[str]: ...

    def notices(self, instance_ids: Collection[str], *, take: bool) -> list[Notice]: ...

    def pending(self, instance_ids: Collection[str], commands: Collection[str]) -> list[Notice]:
        """The notices of these kinds that have not been taken yet."""

    def publish(self, message: Message) -> bool:
        """False if one with that `message_id` was published before."""

    def matches(self, limit: int) -> list[Message]:
        """Waiting messages, oldest first, with a start event or a subscription made within their life."""

    def waiting_for(self, instance_id: str) -> list[Message]:
        """Those that it threw, and those with its id as their key."""

    def about(self, keys: Collection[str], names: Collection[str], limit: int) -> list[Message]:
        """The newest with one of the keys, and the newest undelivered with one of the names."""

    def missed(
        self, name: str | None, limit: int, keys: Collection[str] = (), parts: Collection[str] = ()
    ) -> list[Message]:
        """The newest. With `keys` or `parts`, those with such a key or part of one, the shortest first."""

    def get(self, number: int) -> Message | None: ...

    def retire(self, number: int, state: MessageState) -> bool:
        """Of a missed message. False if it was delivered or retired first."""

    def close(self, message: Message, state: MessageState, receiver: str | None = None) -> bool:
        """False if someone else has closed it first."""

    def expire(self, now: datetime) -> None:
        """Close those that have outlived their time and match nothing."""


class Pause(NamedTuple):
    kind: str
    """`process` or `handler`."""
    name: str
    created_at: datetime
    actor: str | None
    reason: str


class PauseStore(Protocol):
    def all(self) -> list[Pause]: ...

    def add(self, pause: Pause) -> None: ...

    def remove(self, kind: str, name: str) -> bool: ...


class RestoreDetector:
    """Whether the store has been put back to an earlier state. As it stands, for one that cannot be."""

    def pending(self) -> str | None:
        """While an operator's word is awaited: what has been noticed, and what to do."""
        return None

    def require_none_pending(self) -> None:
        if message := self.pending():
            raise RestorePending(message)

    def clear_cache(self) -> None:
        """Forget what `pending` has found."""

    def record_commit(self) -> None:
        """So that losing it would be noticed."""

    def last(self) -> datetime | None:
        """When the last restore was fenced."""
        return None


class AuditEntry(NamedTuple):
    """For the audit log: something that was done to no one instance."""

    at: datetime
    actor: str | None
    action: str
    subject: str
    reason: str = ""
    details: Mapping[str, Any] | None = None


class SharedTransaction(Protocol):
    """One thread's open transaction, for another thread to work in while the first waits."""

    def joined(self) -> AbstractContextManager[None]:
        """On the other thread."""

    def keep_alive(self) -> None:
        """Show the database that this process has not frozen."""

    def as_in_this_thread(self, function: Callable[[], T]) -> Callable[[], T]:
        """The function, with this thread's time zone, language and URLs wherever it runs."""

    def take_back(self) -> None:
        """The other thread has finished."""

    def revoke(self) -> None:
        """The other thread has not finished. Its statement is cancelled, and it can run no further one."""


class WorkerStatus(NamedTuple):
    name: str
    started_at: datetime
    seen_at: datetime
    threads: int
    busy: int
    handlers: list[str]


class Store(ABC):
    """The methods that are not abstract concern a database. As written here they suit a store without one."""

    durable: bool
    instances: InstanceStore
    definitions: DefinitionStore
    decisions: VersionStore
    messages: MessageStore
    pauses: PauseStore
    restores: RestoreDetector

    @abstractmethod
    def transaction(self) -> AbstractContextManager[object]:
        """Begin a transaction or, inside another, a savepoint."""

    @abstractmethod
    def savepoint(self) -> AbstractContextManager[object]:
        """A savepoint for inline handlers, which can be entered again and again."""

    @abstractmethod
    def in_transaction(self) -> bool: ...

    @abstractmethod
    def is_shared_by_threads(self) -> bool:
        """Whether another thread would see what this one has written."""

    @abstractmethod
    def after_commit(self, callback: Callable[[], object]) -> None: ...

    def in_caller_transaction(self) -> bool:
        """Whether the caller could still roll back what is written. A test's transaction does not count."""
        return self.in_transaction()

    def is_idle(self, now: datetime) -> bool:
        """True if it is certain, without a query, that nothing is due."""
        return False

    def now(self) -> datetime:
        return datetime.now(UTC)

    def seconds_since_jump(self) -> float:
        """How long ago the time that `now` gives was last corrected."""
        return inf

    def is_transient(self, error: BaseException) -> bool:
        """Whether the store is at fault and the same work may succeed later."""
        return False

    def is_lost(self, error: BaseException) -> bool:
        """Whether the database has ended the transaction. If that recurs, the work itself is the cause."""
        return False

    def share_transaction(self) -> SharedTransaction | None:
        """Let another thread work in this thread's transaction. None if that is not possible."""
        return None

    def own_connection(self, silence: float | None = None) -> AbstractContextManager[None]:
        """Give this thread a connection outside the pool until the block ends.

        With `silence` it is a worker's: it hardly waits for an instance's lock, and the database ends a
        transaction in which it has said nothing for that many seconds.
        """
        return nullcontext()

    def pool_size(self) -> int | None:
        """The most connections that this process's pool gives out, if it has a pool."""
        return None

    def listen(self, wake: Callable[[], object], stop: Event) -> bool:
        """Call `wake` when another process has work, until `stop` is set. False if this store cannot."""
        return False

    def wake_workers(self) -> None:
        """Tell the workers of other processes that there is work."""

    def connect(self) -> None:
        """Connect now, rather than with the first query."""

    def release(self) -> None:
        """Give back this thread's connection."""

    def audit(self, entry: AuditEntry) -> None:
        """Add to the audit log."""

    def report_worker(self, status: WorkerStatus) -> None:
        """Record that a worker is running."""

    def withdraw_worker(self, name: str) -> None:
        """Record that a worker has stopped."""
