"""Reads a long list a page at a time. A page is limited in bytes as well as in rows.

A query takes a `Position` and calls its `read`, so the same query serves the monitor and REST.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet

from workflow_engine.errors import InvalidInput
from workflow_engine.store.database import sizes
from workflow_engine.store.parts import Part as Part
from workflow_engine.store.parts import within as within

T = TypeVar("T")
U = TypeVar("U")
M = TypeVar("M", bound=Model)
Key = Sequence[Any] | None
"""A row's values in the columns of an order, or None for the place before the first row."""

SIZE = 50
COUNTED = 1_000


@dataclass
class Page(Generic[T]):
    """Some rows, and the positions of the pages before and after them, as text for a URL."""

    rows: list[T]
    previous: str | None = None
    next: str | None = None

    def map(self, function: Callable[[T], U]) -> "Page[U]":
        return self.with_rows(list(map(function, self.rows)))

    def with_rows(self, rows: list[U]) -> "Page[U]":
        return Page(rows, self.previous, self.next)


@dataclass
class PageNumber:
    """The monitor's position. Large rows end a page early, and `2.5` then skips five rows of page 2."""

    text: str = ""

    def read(self, rows: QuerySet[M], order: Sequence[str], beside: Any = 0) -> Page[M]:
        number, _, skipped = self.text.partition(".")
        offset = ((whole_number(number) or 1) - 1) * SIZE + (whole_number(skipped) or 0)
        found = sizes.first(rows.order_by(*order), SIZE, beside, offset)
        previous = self._at(max(offset - (len(found) if found.more else SIZE), 0)) if offset else None
        return Page(found, previous, self._at(offset + len(found)) if found.more else None)

    @staticmethod
    def _at(offset: int) -> str:
        pages, skipped = divmod(offset, SIZE)
        return f"{pages + 1}.{skipped}" if skipped else str(pages + 1)


@dataclass
class Cursor:
    """REST's position: `n` (next) or `p` (previous) and a row's key, so that new rows shift no page."""

    text: str | None
    limit: int

    def read(self, rows: QuerySet[M], order: Sequence[str], beside: Any = 0) -> Page[M]:
        """`order` names integer columns that are unique together and sort in the same direction."""
        fields = [name.removeprefix("-") for name in order]
        key = [int(part) for part in self.text[1:].split(".")] if self.text else None
        if key and len(key) != len(fields):
            raise InvalidInput("That cursor belongs to another list.")
        backwards = bool(self.text and self.text[0] == "p")
        descending = backwards != order[0].startswith("-")
        found = part_after(rows, fields, key, self.limit, beside, descending=descending)
        if not found:
            return Page([])
        if backwards:
            found.reverse()
        first, last = (".".join(map(str, key_of(row, fields))) for row in (found[0], found[-1]))
        has_previous, has_next = (found.more, True) if backwards else (bool(key), found.more)
        return Page(found, f"p{first}" if has_previous else None, f"n{last}" if has_next else None)


class Reads(Protocol):
    def read(self, rows: QuerySet[M], order: Sequence[str], beside: Any = 0) -> Page[M]: ...


Position = PageNumber | Cursor
"""Which page to read. The `beside` of `read` is the size of what is read for a row from other tables."""


def whole_number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 16 else None


def after(rows: QuerySet[M], fields: Sequence[str], key: Key, size: int, *, descending: bool) -> list[M]:
    """Returns the rows that follow `key` in the order of `fields`, which must be unique together."""
    found: list[M] = []
    for following in _ranges(rows, fields, key, descending):
        if len(found) < size:
            found += following[: size - len(found)]
    return found


def part_after(
    rows: QuerySet[M], fields: Sequence[str], key: Key, size: int, beside: Any = 0, *, descending: bool
) -> Part[M]:
    """Does what `after` does, but stops early when the rows are large."""
    found = Part[M]()
    for following in _ranges(rows, fields, key, descending):
        part = sizes.first(following, size - len(found), beside, spent=found.bytes)
        found += part
        found.bytes = part.bytes
        if part.more:
            found.more = True
            break
    return found


def _ranges(rows: QuerySet[M], fields: Sequence[str], key: Key, descending: bool) -> Iterator[QuerySet[M]]:
    """Yields a query for each field of the key. Joined by OR, they would make SQLite scan the index."""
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


def cursor(key: Key) -> str:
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
    """Counts the rows, but stops at one more than `COUNTED`."""
    return rows.order_by()[: COUNTED + 1].count()


def in_words(found: int) -> str:
    return f"{COUNTED:,}+" if found > COUNTED else f"{found:,}"
