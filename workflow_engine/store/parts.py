"""Lists that are read a part at a time."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

PAGE_BYTES = 4_000_000
"""A page ends with the item that takes it past this."""


class Part(list[T]):
    """The beginning of a list. Bytes bound it too, so its length does not tell whether there is more."""

    more = False


def within(items: Iterable[T], size: Callable[[T], int], limit: int | None = None) -> Part[T]:
    """The first items that fill a page, at least one."""
    found, total = Part[T](), 0
    for item in items:
        if total >= PAGE_BYTES or len(found) == limit:
            found.more = True
            break
        found.append(item)
        total += size(item)
    return found
