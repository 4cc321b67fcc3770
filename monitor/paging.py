"""Pages of a list that is too long to be counted."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.http import QueryDict

from workflow_engine.runtime.arguments import tidy
from workflow_engine.store.database import sizes

SIZE = 50


class Page(NamedTuple):
    rows: list[Any]
    previous: str | None
    next: str | None


def page_of(rows: Any, query: QueryDict, beside: Any = 0) -> Page:
    """A page of large rows is shorter. The next then begins within one: `2.5` skips five rows of page 2."""
    number, _, skipped = query.get("page", "").partition(".")
    offset = ((_whole(number) or 1) - 1) * SIZE + (_whole(skipped) or 0)
    found = sizes.first(rows, SIZE, beside, offset)
    back = _address(max(offset - (len(found) if found.more else SIZE), 0)) if offset else None
    return Page(found, back, _address(offset + len(found)) if found.more else None)


def _address(offset: int) -> str:
    pages, skipped = divmod(offset, SIZE)
    return f"{pages + 1}.{skipped}" if skipped else str(pages + 1)


def whole_number(query: QueryDict, name: str) -> int | None:
    return _whole(query.get(name, ""))


def _whole(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 16 else None


def words(query: QueryDict, name: str) -> str:
    return tidy(query.get(name, "")).strip()


def one_of(query: QueryDict, name: str, allowed: Iterable[str]) -> str:
    """The first of them, unless the query names another."""
    choices = list(allowed)
    return query.get(name, "") if query.get(name) in choices else choices[0]
