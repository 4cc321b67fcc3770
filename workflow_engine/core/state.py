"""A command's view of one instance: records are read when first asked for, and changes are tracked."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from workflow_engine.core import records
from workflow_engine.core.records import Instance, Record

R = TypeVar("R", bound=Record)


class Source(Protocol):
    """All that the core asks of a store."""

    small_table: int
    """Up to this many rows, one query for all is cheaper than one for each question."""

    def select(self, kind: type[R], field: str | None, value: Any) -> Iterable[R]:
        """Private copies of the instance's records with that field value, or of all if field is None."""


@dataclass
class Changes:
    kind: type[Any]
    added: list[Record]
    changed: list[Record]
    removed: list[int | str]


class Table(Generic[R]):
    __slots__ = ("_asked", "_loaded", "_rows", "_source", "_whole", "kind", "size")

    def __init__(self, kind: type[R], source: Source, size: int) -> None:
        self.size = size
        self.kind = kind
        self._source = source
        self._whole = size == 0
        self._rows: dict[Any, R] = {}
        self._loaded: dict[Any, dict[str, Any]] = {}
        self._asked: set[tuple[str, Any]] = set()

    def get(self, key: int | str | None) -> R | None:
        if key not in self._rows and key is not None and key not in self._loaded:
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
        return sorted((row for row in self._rows.values() if getattr(row, field) == value), key=_by_id)

    def all(self) -> list[R]:
        self._load(None, None)
        return sorted(self._rows.values(), key=_by_id)

    def add(self, record: R) -> R:
        self._rows[record.id] = record
        self.size += 1
        return record

    def remove(self, record: R) -> None:
        if self._rows.pop(record.id, None) is not None:
            self.size -= 1

    def discard(self, key: int | str | None) -> None:
        if record := self.get(key):
            self.remove(record)

    def _load(self, field: str | None, value: Any) -> None:
        if self._whole or (field, value) in self._asked:
            return
        if field is None or self.size <= self._source.small_table:
            field, self._whole = None, True
        else:
            self._asked.add((field, value))
        for record in self._source.select(self.kind, field, value):
            if record.id not in self._loaded:
                self._rows[record.id] = record
                self._loaded[record.id] = vars(record).copy()

    def added(self) -> list[R]:
        return [row for key, row in self._rows.items() if key not in self._loaded]

    def whole(self) -> list[R] | None:
        """All rows, if that takes no query."""
        return list(self._rows.values()) if self._whole else None

    def changes(self) -> Changes | None:
        rows, loaded = self._rows, self._loaded
        if not rows and not loaded:
            return None
        added: list[Record] = [row for key, row in rows.items() if key not in loaded]
        changed: list[Record] = [
            row for key, row in rows.items() if key in loaded and vars(row) != loaded[key]
        ]
        removed = [key for key in loaded if key not in rows]
        return Changes(self.kind, added, changed, removed) if added or changed or removed else None


def _by_id(record: Record) -> Any:
    return record.id


class InstanceState:
    def __init__(self, instance: Instance, source: Source) -> None:
        self.instance = instance
        self._tables: list[tuple[str, Table[Any]]] = []
        self._source = source
        self.activities = self._table(records.Activity)
        self.variables = self._table(records.Variable)
        self.items = self._table(records.Item)
        self.subscriptions = self._table(records.Subscription)
        self.jobs = self._table(records.Job)
        self.attempts = self._table(records.Attempt)
        self.latest = self._table(records.Latest)
        self.incidents = self._table(records.Incident)
        self.user_tasks = self._table(records.UserTask)
        self.intents = self._table(records.Intent)
        self.compensations = self._table(records.Compensation)
        self.calls = self._table(records.Call)

    def _table(self, kind: type[R]) -> Table[R]:
        table = Table(kind, self._source, self.instance.sizes.get(kind.__name__, 0))
        self._tables.append((kind.__name__, table))
        return table

    def tables(self) -> Iterator[tuple[str, Table[Any]]]:
        return iter(self._tables)

    def whole_tables(self) -> dict[type[Any], list[Any]]:
        return {table.kind: rows for _, table in self._tables if (rows := table.whole())}

    def changes(self) -> list[Changes]:
        self.instance.sizes = {name: table.size for name, table in self._tables if table.size}
        return [changes for _, table in self._tables if (changes := table.changes())]
