"""Pages by key, not by offset: the millionth row costs what the first does."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet

from workflow_engine.errors import InvalidInput
from workflow_engine.store.database import sizes
from workflow_engine.store.parts import Part

M = TypeVar("M", bound=Model)
COUNTED = 1_000


def after(
    rows: QuerySet[M],
    fields: Sequence[str],
    key: Sequence[Any] | None,
    size: int,
    *,
    descending: bool = False,
) -> list[M]:
    """The rows that follow `key`, in the order of `fields`, which together are unique."""
    found: list[M] = []
    for following in _ranges(rows, fields, key, descending):
        if len(found) < size:
            found += following[: size - len(found)]
    return found


def part_after(
    rows: QuerySet[M],
    fields: Sequence[str],
    key: Sequence[Any] | None,
    size: int,
    *,
    descending: bool = False,
    beside: Any = 0,
) -> Part[M]:
    """As `after`, for rows that may be large. See `sizes.first`."""
    found = Part[M]()
    for following in _ranges(rows, fields, key, descending):
        part = sizes.first(following, size - len(found), beside)
        found += part
        if part.more:
            found.more = True
            break
    return found


def _ranges(
    rows: QuerySet[M], fields: Sequence[str], key: Sequence[Any] | None, descending: bool
) -> Iterator[QuerySet[M]]:
    """One plain range after another, since SQLite would scan an index for their union."""
    rows = rows.order_by(*(f"-{field}" if descending else field for field in fields))
    if key is None:
        yield rows
        return
    for depth in reversed(range(len(fields))):
        bounds = dict(zip(fields[:depth], key, strict=False))
        bounds[f"{fields[depth]}__{'lt' if descending else 'gt'}"] = key[depth]
        yield rows.filter(**bounds)


def key_of(row: Model, fields: Sequence[str]) -> list[Any]:
    return [getattr(row, field) for field in fields]


def cursor(key: Sequence[Any] | None) -> str:
    return json.dumps(key, default=str, ensure_ascii=False, separators=(",", ":")) if key else ""


def key_in(text: str, model: type[Model], fields: Sequence[str]) -> list[Any] | None:
    if not text:
        return None
    try:
        columns: list[Any] = [model._meta.get_field(field) for field in fields]
        key = [column.to_python(value) for column, value in zip(columns, json.loads(text), strict=True)]
        if None not in key and all(str(value).isprintable() for value in key):
            return key
    except (ValueError, TypeError, ValidationError, OverflowError, RecursionError):
        pass
    raise InvalidInput("This address does not point at a page of the list. Start again from the first.")


def count(rows: QuerySet[M]) -> str:
    return in_words(capped(rows))


def capped(rows: QuerySet[M]) -> int:
    """Exact up to `COUNTED`, and one more than that for any greater number."""
    return rows.order_by()[: COUNTED + 1].count()


def in_words(found: int) -> str:
    return f"{COUNTED:,}+" if found > COUNTED else f"{found:,}"
