"""Reads the parameters of a page's query string. A value that makes no sense is ignored."""

from collections.abc import Iterable

from django.http import QueryDict

from workflow_engine.queries import paging
from workflow_engine.runtime.arguments import tidy


def page_number(query: QueryDict) -> paging.PageNumber:
    return paging.PageNumber(query.get("page", ""))


def whole_number(query: QueryDict, name: str) -> int | None:
    return paging.whole_number(query.get(name, ""))


def words(query: QueryDict, name: str) -> str:
    return tidy(query.get(name, "")).strip()


def one_of(query: QueryDict, name: str, allowed: Iterable[str]) -> str:
    """Returns the parameter if it is allowed, and otherwise the first allowed value."""
    choices = list(allowed)
    return query.get(name, "") if query.get(name) in choices else choices[0]
