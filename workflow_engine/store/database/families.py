"""Reads the whole past of families of instances: one statement to find them, and two for each page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from workflow_engine.core.state.places import root_of
from workflow_engine.core.state.records import Attempt
from workflow_engine.store.base import StoredPast
from workflow_engine.store.codec import check_format
from workflow_engine.store.database import sizes, sql
from workflow_engine.store.database.tables import HEADER, LAYOUTS
from workflow_engine.store.history import entry
from workflow_engine.store.parts import PAGE_BYTES

ROOTS = 100
"""The most families that one statement looks for."""
TRIES = 4


@dataclass
class _Family:
    members: dict[int, StoredPast] = field(default_factory=dict)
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
        family.members[serial] = StoredPast(instance, [], [])
        family.size += int(bytes_)
    return [family for family in found.values() if family.members]


def _filled(page: list[_Family], max_bytes: int, tries: int = TRIES) -> Iterator[list[StoredPast]]:
    """Each call makes lists of its own, so that a page is freed once it has been read.

    Nothing is locked. So a family that has gone on or was purged between the statements is read again.
    """
    wanted = (each for each in page if each.size <= max_bytes)
    kept = {serial: StoredPast(it.instance, [], []) for each in wanted for serial, it in each.members.items()}
    moved: set[int] = set()
    if kept:
        which, layout = f"instance_id IN ({','.join(map(str, kept))})", LAYOUTS[Attempt]
        for row in sql.query(layout.select + which):
            kept[row[0]].attempts.append(layout.record(row[1:]))
        for serial, last, commit, at, actor, events in sql.query(
            "SELECT instance_id,number,id,at,actor,events FROM interlock_history "
            f"WHERE {which} ORDER BY instance_id,number"
        ):
            if last <= kept[serial].instance.last_event:
                kept[serial].history.append((commit, entry(last, sql.aware(at), actor, events)))
            else:
                moved.add(serial)
        moved.update(serial for serial, it in kept.items() if not it.history)
    for family in page:
        members = [kept.get(serial, it) for serial, it in family.members.items()]
        if tries > 1 and not moved.isdisjoint(family.members):
            yield from _filled(_find([members[0].instance.id]), max_bytes, tries - 1)
        else:
            yield members
