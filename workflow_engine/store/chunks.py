"""Divides long lists of ids, since a statement takes only so many parameters."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

IDS_PER_QUERY = 500


def in_chunks(ids: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(ids)
    while some := list(islice(remaining, IDS_PER_QUERY)):
        yield some
