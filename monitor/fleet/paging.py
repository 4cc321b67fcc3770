"""Pages of a list that is too long to be counted."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.http import QueryDict

from workflow_engine.runtime.arguments import tidy

SIZE = 50


class Page(NamedTuple):
    rows: list[Any]
    previous: int | None
    next: int | None


def page_of(rows: Any, query: QueryDict) -> Page:
    number = whole_number(query, "page") or 1
    found = list(rows[(number - 1) * SIZE : number * SIZE + 1])
    return Page(found[:SIZE], number - 1 or None, number + 1 if len(found) > SIZE else None)


def whole_number(query: QueryDict, name: str) -> int | None:
    text = query.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 16 else None


def words(query: QueryDict, name: str) -> str:
    return tidy(query.get(name, "")).strip()


def one_of(query: QueryDict, name: str, allowed: Iterable[str]) -> str:
    """The first of them, unless the query names another."""
    choices = list(allowed)
    return query.get(name, "") if query.get(name) in choices else choices[0]
