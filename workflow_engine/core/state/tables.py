"""A command's view of one instance: records are read when first asked for, and changes are tracked."""

from collections.abc import Iterable, Iterator, Reversible
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Generic, Protocol, TypeVar

from workflow_engine.core.state import records
from workflow_engine.core.state.records import TABLE_NAMES, Instance, Record

R = TypeVar("R", bound=Record)

KEPT_ROWS, KEPT_ATTEMPTS = 24, 3
"""A larger table keeps only its just written rows for the next command, since each kept row is compared."""
SURVEY = 12
"""After this many queries, a frozen table reads all its rows at once."""


class Source(Protocol):
    """Where an instance's records are read from. It is all that the core needs of a store."""

    small_table: int
    """Up to this many rows, one query for all is cheaper than one for each question."""

    def select(self, kind: type[R], field: str | None, value: Any) -> Iterable[R]:
        """Return copies of the instance's records that have that value, or of all if `field` is None. For the
        field `id`, the value may be a tuple of ids."""


@dataclass(slots=True)
class Changes:
    kind: type[Any]
    added: list[Record]
    changed: list[Record]
    removed: list[int | str]


class Table(Generic[R]):
    __slots__ = ("_asked", "_indexes", "_loaded", "_rows", "_source", "_whole", "kind", "size")

    def __init__(self, kind: type[R], source: Source, sizes: dict[str, int]) -> None:
        self.size = size = sizes.get(TABLE_NAMES[kind], 0)
        self.kind = kind
        self._source = source
        self._whole = size == 0
        self._rows: dict[Any, R] = {}
        self._loaded: dict[Any, dict[str, Any]] = {}
        self._asked: dict[tuple[str, Any], None] = {}  # unlike a set, it costs next to nothing while empty
        self._indexes: dict[str, dict[Any, list[R]]] | None = None

    def freeze(self) -> None:
        """Declare that no row will change, so that the rows may be indexed."""
        self._indexes = {}

    def get(self, key: int | str | None) -> R | None:
        record = self._rows.get(key)
        if record is not None or self._whole or key is None or key in self._loaded:
            return record
        self._load("id", key)
        return self._rows.get(key)

    def __getitem__(self, key: int | str | None) -> R:
        record = self._rows.get(key) or self.get(key)
        if record is None:
            raise LookupError(f"{self.kind.__name__} {key} is missing")
        return record

    def find(self, field: str, value: Any) -> list[R]:
        if not self.size:
            return []
        self._load(field, value)
        if self._indexes is not None and self._whole:
            if field not in self._indexes:
                index = self._indexes[field] = {}
                for row in self.all():
                    index.setdefault(getattr(row, field), []).append(row)
            return list(self._indexes[field].get(value, ()))
        return sorted([row for row in self._rows.values() if getattr(row, field) == value], key=_by_id)

    def all(self) -> list[R]:
        if not self._whole:
            self._load(None, None)
        rows = list(self._rows.values())
        return sorted(rows, key=_by_id) if len(rows) > 1 else rows

    def add(self, record: R) -> R:
        self._rows[record.id] = record
        self.size += 1
        return record

    def remove(self, record: R) -> None:
        if self._rows.pop(record.id, None) is not None:
            self.size -= 1

    def discard(self, key: int | str | None) -> None:
        if key is not None and (record := self.get(key)):
            self.remove(record)

    def _load(self, field: str | None, value: Any) -> None:
        if self._whole or (field, value) in self._asked:
            return
        is_surveyed = self._indexes is not None and len(self._asked) >= SURVEY
        if field is None or is_surveyed or self.size <= self._source.small_table:
            field, self._whole = None, True
        else:
            self._asked[field, value] = None
        for record in self._source.select(self.kind, field, value):
            if record.id not in self._loaded:
                self._rows[record.id] = record
                self._loaded[record.id] = vars(record).copy()

    def prefetch(self, keys: Iterable[int]) -> None:
        if not self._whole and len(wanted := [key for key in keys if key not in self._loaded]) > 1:
            self._load("id", tuple(wanted))

    def at_hand(self) -> Reversible[R]:
        """Return the rows that have been read or added, without a query."""
        return self._rows.values()

    def added(self) -> list[R]:
        return [row for key, row in self._rows.items() if key not in self._loaded]

    def changes(self, going_on: bool) -> Changes | None:
        rows, loaded = self._rows, self._loaded
        added: list[Record] = []
        changed: list[Record] = []
        for key, row in rows.items():
            if (before := loaded.get(key)) is None:
                added.append(row)
            elif row.__dict__ != before:
                changed.append(row)
        removed = [key for key in loaded if key not in rows] if len(loaded) + len(added) > len(rows) else []
        if not (added or changed or removed):
            return None
        if going_on:
            self._count_from(added + changed, removed)
        return Changes(self.kind, added, changed, removed)

    def _count_from(self, written: list[Any], removed: list[int | str]) -> None:
        if len(self._rows) > (KEPT_ATTEMPTS if self.kind is records.Attempt else KEPT_ROWS):
            self._rows = {row.id: row for row in written}
            self._loaded, self._asked, self._whole = {}, {}, False
        for key in removed:
            self._loaded.pop(key, None)
        for row in written:
            self._loaded[row.id] = row.__dict__.copy()


_by_id = attrgetter("id")


class InstanceState:
    def __init__(self, instance: Instance, source: Source) -> None:
        self.instance = instance
        sizes = instance.sizes
        self.activities = Table(records.Activity, source, sizes)
        self.variables = Table(records.Variable, source, sizes)
        self.items = Table(records.Item, source, sizes)
        self.subscriptions = Table(records.Subscription, source, sizes)
        self.jobs = Table(records.Job, source, sizes)
        self.attempts = Table(records.Attempt, source, sizes)
        self.latest = Table(records.LatestAttempt, source, sizes)
        self.incidents = Table(records.Incident, source, sizes)
        self.user_tasks = Table(records.UserTask, source, sizes)
        self.intents = Table(records.Intent, source, sizes)
        self.compensations = Table(records.Compensation, source, sizes)
        self.calls = Table(records.ChildCall, source, sizes)
        self.doubts = Table(records.Doubt, source, sizes)
        self._tables: tuple[Table[Any], ...] = (
            *(self.activities, self.variables, self.items, self.subscriptions, self.jobs, self.attempts),
            *(self.latest, self.incidents, self.user_tasks, self.intents, self.compensations, self.calls),
            self.doubts,
        )

    def tables(self) -> Iterator[tuple[str, Table[Any]]]:
        return ((TABLE_NAMES[table.kind], table) for table in self._tables)

    def changes(self, *, going_on: bool = False) -> list[Changes]:
        """Return what must be written. With `going_on`, the tables stay usable for the next command."""
        found, sizes = [], {}
        for table in self._tables:
            if table.size:
                sizes[TABLE_NAMES[table.kind]] = table.size
            if (table._rows or table._loaded) and (changes := table.changes(going_on)):
                found.append(changes)
        self.instance.sizes = sizes
        return found
