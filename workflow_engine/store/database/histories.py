"""Reads the whole history of many instances, a page at a time."""

from collections.abc import Collection, Iterator
from typing import Any

from workflow_engine.store import history
from workflow_engine.store.base import HistoryEntry
from workflow_engine.store.database import sizes, sql

ROWS = 2_000
Row = tuple[Any, ...]
"""It begins with its instance's serial."""


def rows_of(serials: Collection[int]) -> Iterator[Row]:
    """Yields the rows by instance, each instance's oldest first."""
    left, after = sorted(serials), 0
    while left:
        text = (
            f"SELECT instance_id,number,at,actor,{sizes.clipped('events', 'instance_id,number')} "
            f"FROM interlock_history WHERE instance_id IN ({sql.marks(left)}) "
            f"AND (instance_id>%s OR number>%s) ORDER BY instance_id,number LIMIT {ROWS}"
        )
        rows = sizes.query(text, [*left, left[0], after])
        yield from rows
        if not (rows.more or len(rows) == ROWS):
            return
        last, after = rows[-1][:2]
        left = [serial for serial in left if serial >= last]


def entry_in(row: Row) -> HistoryEntry:
    _, number, at, actor, events = row
    return history.entry(number, sql.aware(at), actor, events)
