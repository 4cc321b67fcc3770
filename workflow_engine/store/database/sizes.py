"""Reads that stop at a number of bytes. One value may have megabytes, so a count of rows bounds nothing."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

from django.db import models
from django.db.models import Func, OuterRef, QuerySet, Subquery, Sum
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast, Coalesce

from workflow_engine.store.database import sql
from workflow_engine.store.models import Attempt, Variable
from workflow_engine.store.parts import PAGE_BYTES, Part, within


def size_in_sql(column: str) -> str:
    return f"octet_length({column})" if sql.is_postgres() else f"length(CAST({column} AS BLOB))"


def size(field: str | Cast) -> Func:
    """An expression for the field's size in bytes, which is 0 for null."""
    template = f"coalesce({size_in_sql('%(expressions)s')},0)"
    return Func(field, template=template, output_field=models.BigIntegerField())


def total_size(rows: QuerySet[Any], field: str = "data") -> Coalesce:
    """A subquery for the total size of one instance's rows, which `rows` selects by an `OuterRef`."""
    total = rows.order_by().values("instance").annotate(total=Sum(size(field))).values("total")
    return Coalesce(Subquery(total), 0, output_field=models.BigIntegerField())


def variables_size() -> Coalesce:
    """A subquery for the size of an instance's variables."""
    return total_size(Variable.objects.filter(instance=OuterRef("pk")))


def attempt_size() -> Coalesce:
    """A subquery for the size of the attempt that holds a user task's or an intent's inputs."""
    return total_size(Attempt.objects.filter(instance=OuterRef("instance"), id=OuterRef("id")))


def attempts_of(rows: Sequence[Any]) -> dict[Any, Attempt]:
    """Read the attempts of these tasks or intents, by primary key. It reads no other: any may be large."""
    if not rows:
        return {}
    pairs = ",".join(f"({row.instance_id:d},{row.id:d})" for row in rows)
    exactly = RawSQL(f"(instance_id,id) IN (VALUES {pairs})", (), models.BooleanField())
    serials, ids = {row.instance_id for row in rows}, {row.id for row in rows}
    return {row.pk: row for row in Attempt.objects.filter(exactly, instance__in=serials, id__in=ids)}


def first(rows: QuerySet[Any], limit: int, beside: Any = 0, offset: int = 0, spent: int = 0) -> Part[Any]:
    """The first of these ordered rows, at least one. `beside` is the size of what else is read for each."""
    weighed = rows.annotate(weight=_own_size(rows) + beside)
    weights = weighed.values_list("weight", flat=True)[offset : offset + limit + 1]
    # SQLite reads a value to measure it, so it must be able to stop early.
    fitting = within(weights if sql.is_postgres() else weights.iterator(chunk_size=8), int, spent=spent)
    wanted = len(fitting) if fitting.more else limit + 1
    found = within(rows[offset : offset + wanted], lambda _: 0, limit)
    found.more |= fitting.more
    found.bytes = fitting.bytes
    return found


def _own_size(rows: QuerySet[Any]) -> Any:
    deferred = rows.query.deferred_loading[0]
    fields = [field for field in rows.model._meta.concrete_fields if field.name not in deferred]
    sizes = [size(it.name) for it in fields if isinstance(it, models.TextField)]
    sizes += [size(Cast(it.name, models.TextField())) for it in fields if isinstance(it, models.JSONField)]
    if isinstance(rows.query.select_related, dict) and "instance" in rows.query.select_related:
        sizes.append(size("instance__data"))
    return sum(sizes[1:], sizes[0])


def clipped(column: str, order: str) -> str:
    """SQL for the last column of `query`. PostgreSQL sends a result whole, so it is null past a page."""
    if not sql.is_postgres():
        return column
    before = f"sum(octet_length({column})) OVER (ORDER BY {order})-octet_length({column})"
    return f"CASE WHEN {before}<{PAGE_BYTES} THEN {column} END"


def query(text: str, parameters: Sequence[Any]) -> Part[tuple[Any, ...]]:
    """The rows up to the one whose last column, which is `clipped`, fills a page."""
    if sql.is_postgres():
        rows = sql.query(text, parameters)
        found = Part(row for row in rows if row[-1] is not None)
        found.more = len(found) < len(rows)
        return found
    with closing(sql.database().cursor()) as cursor:
        cursor.execute(text, parameters)
        return within(cursor, lambda row: len(row[-1].encode()))
