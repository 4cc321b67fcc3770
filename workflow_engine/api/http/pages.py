"""The parameters and the shape of a list in REST. `queries.paging` reads the rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from pydantic import Field
from rest_framework.utils.urls import replace_query_param

from workflow_engine.api.http import documents
from workflow_engine.api.http.inputs import Query
from workflow_engine.api.http.routes import ApiRequest
from workflow_engine.queries import paging

T = TypeVar("T")

CURSOR = r"^[np][0-9]{1,18}(\.[0-9]{1,18})?$"
MAX_LIMIT = 1_000
Limit = Annotated[int, Field(ge=1, le=MAX_LIMIT)]


class Paged(Query):
    cursor: Annotated[str, Field(pattern=CURSOR)] | None = None
    """Follow a page's `next` or `previous` rather than set this."""
    limit: Limit = 100

    @property
    def position(self) -> paging.Cursor:
        return paging.Cursor(self.cursor, self.limit)

    @property
    def filters(self) -> dict[str, Any]:
        return self.model_dump(exclude={"cursor", "limit"})


class OfInstances(Paged):
    instance: str | None = None
    """An instance's id."""
    definition: str | None = None
    """A process's id."""
    node: str | None = None


@dataclass
class Page(Generic[T]):
    next: str | None
    previous: str | None
    results: list[T]


def single_page(items: Iterable[T]) -> Page[T]:
    return Page(None, None, list(items))


def fit_on_page(items: Iterable[T], limit: int | None = None) -> paging.Part[T]:
    """Takes as many items as fit on a page, measured as JSON."""
    return paging.within(items, lambda item: len(documents.dumps(item).encode()), limit)


class Offset(Query):
    offset: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """Follow a page's `next` rather than set this."""


def offset_page(call: ApiRequest, query: Offset, items: Sequence[T]) -> Page[T]:
    """Returns a page of a list that is already in memory, which is usually the whole list."""
    found = fit_on_page(items[query.offset :])
    return Page(link(call, "offset", query.offset + len(found)) if found.more else None, None, found)


def link(call: ApiRequest, name: str, value: str | int) -> str:
    return replace_query_param(call.request.build_absolute_uri(), name, str(value))


def linked(call: ApiRequest, found: paging.Page[T]) -> Page[T]:
    """Turns the cursors of a query's page into URLs."""
    following, previous = (at and link(call, "cursor", at) for at in (found.next, found.previous))
    return Page(following, previous, found.rows)
