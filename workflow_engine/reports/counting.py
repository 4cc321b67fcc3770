"""Keeps the totals equal to the sum of the cases.

A case is never merely added: what the instance added before is taken away first. So counting an instance
again changes nothing, whatever has brought it here twice.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from itertools import chain
from typing import Any

from django.db.models import Exists, OuterRef
from django.utils import timezone

from workflow_engine.reports import cases, instances, keys, totals
from workflow_engine.reports.cases import Case
from workflow_engine.reports.quotas import Quotas
from workflow_engine.reports.totals import COUNT, Cell
from workflow_engine.store import models
from workflow_engine.store.chunks import in_chunks
from workflow_engine.store.database import sql

_Place = tuple[int, bool, int, str]
"""The primary key of a total."""
_TOTAL = ("dimension", "detailed", "span", '"key"')
_MEMBER = ("dimension", '"key"', "ended_on", "serial")


class Change:
    """Works out all writes beforehand, so that `save` holds the database's lock only briefly."""

    def __init__(self, old: Sequence[Case], new: Sequence[Case], paths: instances.Paths) -> None:
        zone = timezone.get_default_timezone()
        new = [case.dated(zone) for case in new]
        self._quotas = Quotas(old, new, paths)
        before, after = _members(old), _members(new)
        emptied, filled = _totals(old, new)
        self._statements = [
            *_delete("interlock_reportcase", ["serial"], [(case.serial,) for case in old]),
            *_insert(
                "interlock_reportcase", [*cases.COLUMNS, "marks"], [[*it.row(), it.marks()] for it in new]
            ),
            *_delete("interlock_reportmember", _MEMBER, before - after),
            *_insert("interlock_reportmember", _MEMBER, sorted(after - before)),
            *_delete("interlock_reporttotal", _TOTAL, emptied),
            *_insert(
                "interlock_reporttotal",
                [*_TOTAL, "data"],
                filled,
                f" ON CONFLICT ({','.join(_TOTAL)}) DO UPDATE SET data=excluded.data",
            ),
        ]

    def save(self) -> None:
        sql.write(self._statements)
        self._quotas.save()


def of_instances(serials: Collection[int], *, purging: bool = False) -> Change:
    """Counts those of the instances that have changed since they were last counted."""
    counted = models.ReportCase.objects.filter(serial=OuterRef("serial"), stamp=OuterRef("stamp"))
    rows = list(models.Instance.objects.filter(~Exists(counted), serial__in=serials).order_by("serial"))
    old = {it.serial: it for it in stored(uid__in=[row.uid for row in rows])}
    new, paths = instances.read(rows, old)
    if purging:
        unchanged = stored(serial__in=set(serials) - {row.serial for row in rows}, purged=False)
        old |= {it.serial: it for it in unchanged}
        new = [case.without_data() for case in (*new, *unchanged)]
    return Change(list(old.values()), new, paths)


def redated(some: Sequence[Case]) -> Change:
    return Change(some, [replace(case) for case in some], {})


def stored(limit: int | None = None, **filters: Any) -> list[Case]:
    rows = models.ReportCase.objects.filter(**filters).values_list(*cases.COLUMNS)
    return list(map(Case.from_row, rows.order_by("serial")[:limit] if limit else rows))


@lru_cache(4096)
def month_of(day: int) -> int:
    """The span of the month that a day is in."""
    return -date.fromordinal(day).replace(day=1).toordinal()


def _members(some: Iterable[Case]) -> set[tuple[int, str, int, int]]:
    return {
        (keys.dimension_id(case.process, dimension), key, case.ended_on, case.serial)
        for case in some
        for dimension, key in case.memberships()
    }


class _Numbering(dict[Cell, int]):
    """Numbers the cells of a change, since numbers are counted several times as fast."""

    def __missing__(self, cell: Cell) -> int:
        self[cell] = len(self)
        return self[cell]


def _days(some: Iterable[Case], numbers: _Numbering) -> dict[_Place, list[int]]:
    """Returns the cells that the cases add to each total of a day."""
    found: defaultdict[_Place, list[int]] = defaultdict(list)
    for case in some:
        cells: dict[object, list[list[int]]] = {}
        for dimension, own_key in [(keys.EVERYTHING, ""), *case.memberships()]:
            if (key := case.totalled_as.get(dimension, own_key)) is None:
                continue
            id_ = keys.dimension_id(case.process, dimension)
            if case.started_on:
                found[id_, False, case.started_on, key].append(numbers[cases.STARTED, COUNT])
            if case.ended_on == cases.RUNNING:
                continue
            kind = (dimension, key) if dimension in cases.WITH_TASKS else None
            if kind not in cells:
                parts = map(totals.binned, case.cells(dimension, key))
                cells[kind] = [list(map(numbers.__getitem__, part)) for part in parts]
            found[id_, False, case.ended_on, key] += cells[kind][0]
            found[id_, True, case.ended_on, key] += cells[kind][1]
    return found


def _sums(some: Iterable[Case], numbers: _Numbering) -> defaultdict[_Place, Counter[int]]:
    sums: defaultdict[_Place, Counter[int]] = defaultdict(Counter)
    for (dimension, detailed, day, key), cells in _days(some, numbers).items():
        sums[dimension, detailed, day, key].update(cells)
        sums[dimension, detailed, month_of(day), key].update(cells)
    return sums


def _totals(old: Iterable[Case], new: Iterable[Case]) -> tuple[list[_Place], list[Sequence[Any]]]:
    """Returns the totals that become empty, and the rows of the others that change."""
    numbers = _Numbering()
    added, taken = _sums(new, numbers), _sums(old, numbers)
    for place, cells in taken.items():
        added[place].subtract(cells)
    changes = {place: cells for place, cells in added.items() if any(cells.values())}
    present: dict[tuple[Any, ...], bytes] = {}
    for some in in_chunks(list(changes)):
        found = sql.query(
            f"SELECT {','.join(f't.{it}' for it in _TOTAL)},t.data FROM (VALUES {_placeholders(some)}) v "
            f"CROSS JOIN interlock_reporttotal t WHERE {_same('t', _TOTAL)}",
            [value for place in some for value in place],
        )
        present |= {row[:-1]: row[-1] for row in found}
    cell_of = list(numbers).__getitem__
    results = {
        place: totals.changed(present.get(place), zip(map(cell_of, it), it.values(), strict=True))
        for place, it in sorted(changes.items())
    }
    emptied = [place for place, data in results.items() if not data]
    return emptied, [(*place, data) for place, data in results.items() if data]


def _same(table: str, columns: Sequence[str]) -> str:
    return " AND ".join(f"{table}.{column}=v.column{number}" for number, column in enumerate(columns, 1))


def _placeholders(rows: Sequence[Sequence[Any]]) -> str:
    return ",".join([f"({sql.marks(rows[0])})"] * len(rows))


def _insert(
    table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]], rest: str = ""
) -> list[sql.Statement]:
    text = f"INSERT INTO {table} ({','.join(columns)}) VALUES {{}}{rest}"
    if not sql.is_postgres():
        return [(text.format(_placeholders([columns])), rows)]
    return [(text.format(_placeholders(some)), [list(chain(*some))]) for some in in_chunks(rows)]


def _delete(table: str, columns: Sequence[str], rows: Collection[Sequence[Any]]) -> list[sql.Statement]:
    return [(f"DELETE FROM {table} WHERE ({','.join(columns)})=({sql.marks(columns)})", list(rows))]
