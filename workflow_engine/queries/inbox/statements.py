"""The SQL that reads queues. Each statement does a bounded amount of work for each queue.

The ORM cannot take the first rows of each of several queues, so it only compiles the conditions.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from django.db import transaction
from django.db.models import Model, Q

from workflow_engine.store.database import sql
from workflow_engine.store.models import TaskEntry

ENTRIES = TaskEntry._meta.db_table
_LAST_CHARACTER = "\U0010ffff"


class Queue(NamedTuple):
    audience: str
    name: str
    definition_id: str
    node_id: str
    assignee: str | None
    """Like `has_account`, it holds for the whole queue only if the audience is an assignee."""
    has_account: bool
    reassign: str


class Sql(NamedTuple):
    text: str
    values: Sequence[Any] = ()


class Range(NamedTuple):
    """The rows of a queue that lie together in an index: of the entries, or of the words."""

    model: type[Model]
    condition: Q
    column: str


def beginning_with(column: str, text: str) -> Q:
    """Unlike `startswith`, it uses an ordinary index on both databases."""
    return Q(**{f"{column}__gte": text, f"{column}__lt": text + _LAST_CHARACTER})


def compiled(condition: Q, model: type[Model] = TaskEntry) -> Sql:
    if not condition:
        return Sql("1=1")
    query = model._default_manager.filter(condition).query
    return Sql(*query.get_compiler(connection=sql.database()).compile(query.where))


@contextmanager
def along_indexes() -> Iterator[None]:
    """Keeps PostgreSQL from reading a whole queue that it expects to be short. The block may only read."""
    if not sql.is_postgres():
        yield
        return
    others = ("sort", "seqscan", "bitmapscan", "hashjoin", "mergejoin", "material", "memoize")
    with transaction.atomic():
        settings = ["jit", *(f"enable_{name}" for name in others)]
        sql.write([(f"SET LOCAL {name}=off", [()]) for name in settings])
        yield
        transaction.set_rollback(True)  # which ends the settings, also within a host's transaction


def queues(audiences: Sequence[str]) -> list[Queue]:
    """Returns the queues of these audiences. It steps through the index from each queue to the next."""

    def following(name: str) -> str:
        within = f"queue>{name} AND queue<audience||'~'"
        return f"(SELECT queue FROM {ENTRIES} WHERE {within} ORDER BY queue LIMIT 1)"

    columns = "definition_id,node_id,assignee,has_account,reassign"
    rows = sql.query(
        f"WITH RECURSIVE audiences(audience) AS ({_values(audiences)}),"
        f"q(audience,name) AS (SELECT audience,{following('audience')} FROM audiences "
        f"UNION ALL SELECT audience,{following('name')} FROM q WHERE name IS NOT NULL) "
        f"SELECT audience,name,{columns} FROM {_each(f'{ENTRIES} WHERE queue=q.name ORDER BY due LIMIT 1')}",
        audiences,
    )
    return [Queue(*row) for row in rows]


def _values(names: Sequence[str]) -> str:
    return "VALUES " + ",".join(["(CAST(%s AS text))"] * len(names))


def _each(rows: str) -> str:
    """Joins each queue `q` with some of its entries `e`. `rows` is what follows the FROM of their query."""
    if sql.is_postgres():
        return f"q,LATERAL (SELECT {ENTRIES}.* FROM {rows}) e"
    return f"q CROSS JOIN {ENTRIES} e ON e.rowid IN (SELECT {ENTRIES}.rowid FROM {rows})"


def _for_queues(names: Sequence[str], text: str, values: Sequence[Any]) -> list[tuple[Any, ...]]:
    return sql.query(f"WITH q(name) AS ({_values(names)}) {text}", [*names, *values]) if names else []


def _is_shorter(rows: str, size: int) -> str:
    return f"(SELECT 1 FROM {rows} LIMIT 1 OFFSET {size - 1}) IS NULL"


def _in_range(within: Range) -> Sql:
    where = compiled(within.condition, within.model)
    rows = f"{within.model._meta.db_table} WHERE queue=q.name AND {where.text} ORDER BY {within.column}"
    return Sql(rows, where.values)


def have_at_most(size: int, names: Sequence[str]) -> bool:
    """Whether the queues together have no more than `size` entries."""
    rows = f"q CROSS JOIN {ENTRIES} WHERE queue=q.name"
    return bool(_for_queues(names, f"SELECT {_is_shorter(rows, size + 1)}", ())[0][0])


class Scan(NamedTuple):
    """How to find the entries of some queues that meet a condition, in an order."""

    queues: Sequence[str]
    order: Sequence[str]
    condition: Sql
    bounds: Sql
    """A further condition, which says where to start and stop in the order's index."""
    within: Range | None = None
    """A short range that has all those entries. Without one, the order's index is read until it suffices."""

    def of(self, names: Sequence[str]) -> "Scan":
        return self._replace(queues=names)

    def without(self, names: Sequence[str]) -> "Scan":
        return self.of([name for name in self.queues if name not in names])

    def bounded(self, side: Literal["<", ">"], position: Sequence[Any]) -> "Scan":
        text = f"({self._sorting()}){side}({sql.marks(position)}) AND {self.bounds.text}"
        return self._replace(bounds=Sql(text, [*position, *self.bounds.values]))

    def shorter_than(self, size: int, within: Range) -> list[str]:
        """Returns the queues that have fewer than `size` rows in the range."""
        rows = _in_range(within)
        text = f"SELECT name FROM q WHERE {_is_shorter(rows.text, size)}"
        return [name for (name,) in _for_queues(self.queues, text, rows.values)]

    def ends_within(self, size: int, wanted: int) -> list[str]:
        """Returns the queues in which reading at most `size` entries in order is enough to find `wanted`."""
        rows = f"{ENTRIES} WHERE queue=q.name AND {self.bounds.text} ORDER BY {self._sorting()}"
        matching = f"(SELECT * FROM {rows} LIMIT {size}) {ENTRIES} WHERE {self.condition.text}"
        text = f"SELECT name FROM q WHERE NOT ({_is_shorter(matching, wanted)}) OR {_is_shorter(rows, size)}"
        values = [*self.bounds.values, *self.condition.values, *self.bounds.values]
        return [name for (name,) in _for_queues(self.queues, text, values)]

    def first(self, limit: int, columns: Sequence[str]) -> list[tuple[Any, ...]]:
        """`columns` must include those of the order."""
        rows, names = self._rows(limit), ",".join(f"e.{column}" for column in columns)
        text = f"SELECT DISTINCT {names} FROM {_each(rows.text)} ORDER BY {self._sorting('e')} LIMIT {limit}"
        return _for_queues(self.queues, text, rows.values)

    def heads(self) -> dict[str, tuple[Any, ...]]:
        """Returns by queue where its first entry stands in the order."""
        rows = self._rows(1)
        text = f"SELECT name,{self._sorting('e')} FROM {_each(rows.text)}"
        return {row[0]: row[1:] for row in _for_queues(self.queues, text, rows.values)}

    def some(self, limit: int) -> list[tuple[Any, ...]]:
        """Returns the keys of any `limit` entries. A task that is in two of the queues comes twice."""
        rows = self._rows(limit)
        text = f"SELECT e.instance_id,e.id FROM {_each(rows.text)} LIMIT {limit}"
        return _for_queues(self.queues, text, rows.values)

    def _sorting(self, table: str = ENTRIES) -> str:
        return ",".join(f"{table}.{column}" for column in self.order)

    def _rows(self, limit: int) -> Sql:
        # No index is chosen for what stands in a CASE.
        where = f"queue=q.name AND {self.bounds.text} AND CASE WHEN {self.condition.text} THEN 1 ELSE 0 END=1"
        values = [*self.bounds.values, *self.condition.values]
        if not self.within:
            return Sql(f"{ENTRIES} WHERE {where} ORDER BY {self._sorting()} LIMIT {limit}", values)
        rows = _in_range(self.within)
        keys = f"SELECT DISTINCT instance_id,id FROM (SELECT instance_id,id FROM {rows.text}) found"
        same = f"{ENTRIES}.instance_id=r.instance_id AND {ENTRIES}.id=r.id"
        return Sql(f"({keys}) r CROSS JOIN {ENTRIES} WHERE {same} AND {where}", [*rows.values, *values])
