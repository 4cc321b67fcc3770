"""Lists that are read a part at a time."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")

PAGE_BYTES = 4_000_000
"""A page ends with the item that takes it past this."""


class Part(list[T]):
    """The beginning of a list. It may be cut short by size, so only `more` tells whether it goes on."""

    more = False
    bytes = 0

    def map(self, function: Callable[[T], U]) -> "Part[U]":
        mapped = Part(map(function, self))
        mapped.more = self.more
        return mapped


def within(items: Iterable[T], size: Callable[[T], int], limit: int | None = None, spent: int = 0) -> Part[T]:
    """Takes items until a page is full. `spent` is the number of bytes that are on the page already."""
    found = Part[T]()
    found.bytes = spent
    for item in items:
        if found.bytes >= PAGE_BYTES or len(found) == limit:
            found.more = True
            break
        found.append(item)
        found.bytes += size(item)
    return found


def merged(
    parts: Sequence[Part[T]], key: Callable[[T], Any], limit: int, *, reverse: bool = False
) -> Part[T]:
    """Merge sorted parts. The result stops where a part with more stops, as later items may be unread."""
    found = Part[T]()
    for item in heapq.merge(*parts, key=key, reverse=reverse):
        found.append(item)
        if len(found) == limit or any(part.more and item is part[-1] for part in parts if part):
            break
    found.more = len(found) < sum(map(len, parts)) or any(part.more for part in parts)
    return found
