"""Lists by cursor. A cursor is a row's key, so rows that come or go meanwhile shift no page."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from django.db.models import Q, QuerySet
from pydantic import Field
from rest_framework.utils.urls import replace_query_param

from workflow_engine.api.http import documents
from workflow_engine.api.http.inputs import Query
from workflow_engine.api.http.routes import ApiRequest
from workflow_engine.errors import InvalidInput
from workflow_engine.store.database import sizes
from workflow_engine.store.parts import Part, within

T = TypeVar("T")

MAX_LIMIT = 1_000
Limit = Annotated[int, Field(ge=1, le=MAX_LIMIT)]

OF_INSTANCES = ("instance_id", "id")
"""The key of an instance's records: the oldest instance first, then the oldest record."""


class Paged(Query):
    cursor: Annotated[str, Field(pattern=r"^[np][0-9]{1,18}(\.[0-9]{1,18})?$")] | None = None
    """Follow a page's `next` or `previous` rather than set this."""
    limit: Limit = 100


@dataclass
class Page(Generic[T]):
    next: str | None
    previous: str | None
    results: list[T]


def whole(items: Iterable[T]) -> Page[T]:
    return Page(None, None, list(items))


def filled(items: Iterable[T], limit: int | None = None) -> Part[T]:
    """For items that are not rows."""
    return within(items, lambda item: len(documents.dumps(item).encode()), limit)


class Offset(Query):
    offset: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """Follow a page's `next` rather than set this."""


def whole_if_it_fits(call: ApiRequest, query: Offset, items: Sequence[T]) -> Page[T]:
    found = filled(items[query.offset :])
    return Page(link(call, "offset", query.offset + len(found)) if found.more else None, None, found)


def link(call: ApiRequest, name: str, value: str | int) -> str:
    return replace_query_param(call.request.build_absolute_uri(), name, str(value))


def page(
    call: ApiRequest,
    query: Paged,
    rows: QuerySet[Any],
    show: Callable[[list[Any]], Iterable[T]],
    key: Sequence[str] = ("pk",),
    *,
    newest_first: bool = False,
    beside: Any = 0,
) -> Page[T]:
    """`key` names whole-number columns that are unique together. `show` takes all rows of the page.

    `beside` is the size of what `show` reads for a row from other tables.
    """
    back = bool(query.cursor and query.cursor[0] == "p")
    falling = back != newest_first
    if query.cursor:
        rows = rows.filter(_beyond(key, [int(part) for part in query.cursor[1:].split(".")], falling))
    found = sizes.first(
        rows.order_by(*(f"-{name}" if falling else name for name in key)), query.limit, beside
    )
    if not found:
        return whole([])
    if back:
        found.reverse()

    def onward(way: str, row: Any) -> str:
        return link(call, "cursor", way + ".".join(str(getattr(row, name)) for name in key))

    return Page(
        onward("n", found[-1]) if found.more or back else None,
        onward("p", found[0]) if (found.more if back else query.cursor) else None,
        list(show(found)),
    )


def _beyond(key: Sequence[str], values: list[int], falling: bool) -> Q:
    if len(values) != len(key):
        raise InvalidInput("That cursor belongs to another list.")
    past = "lt" if falling else "gt"
    first = Q(**{f"{key[0]}__{past}": values[0]})
    if len(key) == 1:
        return first
    # The outer bound lets the database seek in the index.
    return Q(**{f"{key[0]}__{past}e": values[0]}) & (first | Q(**{f"{key[1]}__{past}": values[1]}))
