"""Reads the whole past of families of instances: one statement to find them, and two for each page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from workflow_engine.core.state.places import root_of
from workflow_engine.core.state.records import Attempt, Instance
from workflow_engine.store.base import StoredPast
from workflow_engine.store.codec import check_format
from workflow_engine.store.database import sizes, sql
from workflow_engine.store.database.tables import HEADER, LAYOUTS
from workflow_engine.store.history import entry
from workflow_engine.store.parts import PAGE_BYTES

ROOTS = 100
"""The most families that one statement looks for."""
TRIES = 4
_HISTORY = "SELECT instance_id,number,id,at,actor,events FROM interlock_history WHERE "


@dataclass
class _Family:
    members: dict[int, Instance] = field(default_factory=dict)
    """By serial number."""
    size: int = 0


def read(root_ids: Sequence[str], max_bytes: int) -> Iterator[list[StoredPast]]:
    for first in range(0, len(root_ids), ROOTS):
        page: list[_Family] = []
        size = 0
        for family in _find(root_ids[first : first + ROOTS]):
            if size >= PAGE_BYTES:
                yield from _filled(page, max_bytes)
                page, size = [], 0
            page.append(family)
            size += family.size
        yield from _filled(page, max_bytes)


def _find(root_ids: Sequence[str]) -> list[_Family]:
    size = "+".join(
        f"coalesce((SELECT sum({sizes.size_in_sql(f'r.{column}')}) FROM {table} r "
        "WHERE r.instance_id=i.serial),0)"
        for table, column in (("interlock_history", "events"), (LAYOUTS[Attempt].table, "data"))
    )
    rows = sql.query(
        "WITH RECURSIVE family(member,member_id) AS (SELECT serial,id FROM interlock_instance "
        f"WHERE id IN ({sql.marks(root_ids)}) AND parent_id IS NULL UNION ALL "
        "SELECT c.serial,c.id FROM family JOIN interlock_instance c ON c.parent_id=member_id) "
        f"SELECT serial,format,{size},{HEADER.read_columns} "
        "FROM family JOIN interlock_instance i ON i.serial=member",
        list(root_ids),
    )
    found = {root_id: _Family() for root_id in root_ids}
    for serial, format_, bytes_, *values in sorted(rows):
        check_format(format_, f"Instance '{values[0]}'")
        instance = HEADER.record(values)
        family = found[root_of(instance)]
        family.members[serial] = instance
        family.size += int(bytes_)
    return [family for family in found.values() if family.members]


def _filled(page: list[_Family], max_bytes: int, tries: int = TRIES) -> Iterator[list[StoredPast]]:
    """Rows are decoded only in their family's turn, which spares memory and the garbage collector.

    Nothing is locked. So a family that has gone on or was purged between the statements is read again.
    """
    serials = [serial for family in page if family.size <= max_bytes for serial in family.members]
    layout = LAYOUTS[Attempt]
    attempts = _rows_by_instance(layout.select, serials)
    history = _rows_by_instance(_HISTORY, serials, " ORDER BY instance_id,number")
    for family in page:
        members, has_moved = [], False
        for serial, instance in family.members.items():
            rows = history.get(serial, [])
            has_moved |= serial in history and (not rows or rows[-1][0] > instance.last_event)
            entries = [
                (commit, entry(last, sql.aware(at), actor, events))
                for last, commit, at, actor, events in rows
                if last <= instance.last_event
            ]
            members.append(StoredPast(instance, entries, list(map(layout.record, attempts.get(serial, ())))))
        if has_moved and tries > 1:
            yield from _filled(_find([members[0].instance.id]), max_bytes, tries - 1)
        else:
            yield members


def _rows_by_instance(select: str, serials: list[int], order: str = "") -> dict[int, list[tuple[Any, ...]]]:
    found: dict[int, list[tuple[Any, ...]]] = {serial: [] for serial in serials}
    if serials:
        for row in sql.query(f"{select}instance_id IN ({','.join(map(str, serials))}){order}"):
            found[row[0]].append(row[1:])
    return found
