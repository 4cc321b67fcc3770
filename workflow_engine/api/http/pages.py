"""Lists by cursor. A cursor is a row's key, so rows that come or go meanwhile shift no page."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from django.db.models import Q, QuerySet
from pydantic import Field
from rest_framework.utils.urls import replace_query_param

from workflow_engine.api.http.inputs import Query
from workflow_engine.api.http.routes import Call
from workflow_engine.errors import InvalidInput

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


def link(call: Call, name: str, value: str | int) -> str:
    return replace_query_param(call.request.build_absolute_uri(), name, str(value))


def page(
    call: Call,
    query: Paged,
    rows: QuerySet[Any],
    show: Callable[[list[Any]], Iterable[T]],
    key: Sequence[str] = ("pk",),
    *,
    newest_first: bool = False,
) -> Page[T]:
    """`key` names whole-number columns that are unique together. `show` takes all rows of the page."""
    back = bool(query.cursor and query.cursor[0] == "p")
    falling = back != newest_first
    if query.cursor:
        rows = rows.filter(_beyond(key, [int(part) for part in query.cursor[1:].split(".")], falling))
    found = list(rows.order_by(*(f"-{name}" if falling else name for name in key))[: query.limit + 1])
    more, found = len(found) > query.limit, found[: query.limit]
    if not found:
        return whole([])
    if back:
        found.reverse()

    def beside(way: str, row: Any) -> str:
        return link(call, "cursor", way + ".".join(str(getattr(row, name)) for name in key))

    return Page(
        beside("n", found[-1]) if more or back else None,
        beside("p", found[0]) if (more if back else query.cursor) else None,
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
