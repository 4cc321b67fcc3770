"""A case: the facts of one instance, and what they add to the totals.

The name of a count is also the name of its figure, by which a list is asked for.
"""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Any, NamedTuple, Self

from pydantic_core import from_json, to_json

from workflow_engine.reports import keys
from workflow_engine.reports.selection import GROUP, PERSON, VERSION
from workflow_engine.reports.totals import COUNT, Cell

RUNNING = date.max.toordinal()
"""The day on which a case ends that has not ended."""
MICROSECOND, EPOCH = timedelta(microseconds=1), datetime(1970, 1, 1, tzinfo=UTC)

STARTED, ENDED, COMPLETED, PURGED, UNREAD = "started", "ended", "completed", "purged", "unread"
ON_TIME, LATE, NO_TARGET = "on-time", "late", "target-unknown"
OUTCOME, PATH, CYCLE_TIME = "outcome:", "path:", "cycle"
DONE, REWORK, BY_DUE_DATE, OVERDUE = "step:", "rework:", "by-due-date:", "overdue:"
DURATION, WAITING, WORKING = "duration:", "waiting:", "working:"
TASKS = ""
"""Stands for all user tasks, in place of a node's id."""
INSTANCES = "#"
"""Before the name of a step's count, it counts each instance once."""
MISSED = -1
"""In place of whether a task was done by its due date: it was still open then, and was never done."""
VISITS = "visits"
WITH_TASKS = (*keys.PEOPLE, keys.PURGED)
"""The table of groups or people shows their tasks, so in these dimensions those are part of the summary."""

COLUMNS = (
    *("serial", "uid", "stamp", "last_event", "definition_id", "started_on", "ended_on", "outcome"),
    *("cycle_time", "punctuality", "path", "purged", "data"),
)


class Visit(NamedTuple):
    """One completion of a step, or a task that was `MISSED`. Durations are in microseconds."""

    node: str
    duration: int | None
    waiting: int | None = None
    working: int | None = None
    again: int = 0
    by_due_date: int | None = None
    person: str | None = None
    """The key of who completed it, or had it when it was missed. Only a user task has one."""
    groups: Sequence[str] = ()


@dataclass
class Case:
    serial: int
    uid: str
    stamp: int
    last_event: int
    process: str
    started_on: int | None = None
    ended_on: int = RUNNING
    outcome: str = ""
    """How it ended, and after a colon at which end event."""
    cycle_time: int | None = None
    punctuality: str | None = None
    path: int | None = None
    purged: bool = False

    version: int = 0
    started_at: int | None = None
    ended_at: int | None = None
    visits: list[Visit] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)
    """Its key in each dimension of a variable."""
    people: dict[str, list[str]] = field(default_factory=dict)
    """Its keys as to groups and persons."""
    totalled_as: dict[str, str | None] = field(default_factory=dict)
    """For a value without totals of its own: `OTHERS`, or None if its variable has no totals at all."""
    is_path_timed: bool = False
    is_unread: bool = False
    """Its history or its definition is damaged, so it has no steps and no path."""

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> Self:
        case = cls(*row[:-1], *from_json(row[-1]))
        case.purged, case.visits = bool(case.purged), [Visit(*it) for it in case.visits]
        return case

    def row(self) -> list[Any]:
        """Its values for `COLUMNS`."""
        values, split = list(vars(self).values()), len(COLUMNS) - 1
        return [*values[:split], to_json(values[split:]).decode()]

    def dated(self, zone: tzinfo) -> Self:
        started_on, ended_on = (
            None if at is None else (EPOCH + at * MICROSECOND).astimezone(zone).toordinal()
            for at in (self.started_at, self.ended_at)
        )
        return replace(self, started_on=started_on, ended_on=ended_on or RUNNING)

    def without_data(self) -> Self:
        """What a purge leaves of it."""
        visits = [it._replace(person=keys.NONE, groups=()) if it.person else it for it in self.visits]
        return replace(self, purged=True, visits=visits, values={}, people={}, totalled_as={})

    def memberships(self) -> list[tuple[str, str]]:
        """Its dimensions and keys, apart from `EVERYTHING`."""
        version = VERSION, str(self.version)
        if self.purged:
            return [version, (keys.PURGED, keys.PURGED)]
        people = [(by, key) for by in keys.PEOPLE for key in self.people.get(by) or [keys.NONE]]
        return [version, *people, *self.values.items()]

    def summary(self) -> list[Cell]:
        """What its end adds to every row that it is in."""
        names = [ENDED, OUTCOME + self.outcome, self.punctuality, self.purged and PURGED]
        names += [self.is_unread and UNREAD, self.cycle_time is not None and COMPLETED]
        cells = [(name, COUNT) for name in names if isinstance(name, str)]
        return cells if self.cycle_time is None else [*cells, (CYCLE_TIME, self.cycle_time)]

    def path_cells(self, exact: bool = False) -> list[Cell]:
        if self.path is None or self.cycle_time is None:
            return []
        name = f"{PATH}{self.path:x}"
        return [(name, COUNT), *[(name, self.cycle_time)] * (exact or self.is_path_timed)]

    def visits_in(self, dimension: str, key: str) -> list[Visit]:
        """In the row of a group or a person, only their tasks count."""
        if dimension == PERSON:
            return [it for it in self.visits if it.person == key]
        return [it for it in self.visits if key in it.groups] if dimension == GROUP else self.visits

    def cells(self, dimension: str, key: str, *, exact: bool = False) -> tuple[list[Cell], list[Cell]]:
        """What its end adds to a row's summary, and to its details."""
        visits = self.visits_in(dimension, key)
        tasks = _cells([it for it in visits if it.person], TASKS)
        details = [*self.path_cells(exact), *_cells(visits), *[(VISITS, COUNT)] * len(visits)]
        if dimension in WITH_TASKS:
            return self.summary() + tasks, details
        return self.summary(), details + tasks

    def marks(self) -> str:
        found: list[str] = []
        for it in self.visits:
            rows = () if self.purged or not it.person else (it.person, *it.groups)
            found += _marks(it.node, it.again, it.by_due_date, bool(it.person), *rows)
        return "".join(sorted(set(found)))


def mark(figure: str, *row: str) -> str:
    return " " + b64encode(keys.digest(figure, *row).to_bytes(8, "little")).decode()[:7]


@lru_cache(65536)
def _marks(node: str, again: int, by_due_date: int | None, is_task: bool, *people: str) -> list[str]:
    """`people` are the person, and then the groups."""
    rows = [(), *((GROUP if place else PERSON, key) for place, key in enumerate(people))]
    figures = _figures(again, by_due_date)
    return [mark(it + name, *row) for it in figures for name in (node, TASKS)[: 1 + is_task] for row in rows]


def _figures(again: int, by_due_date: int | None) -> list[str]:
    if by_due_date == MISSED:
        return [OVERDUE]
    return [DONE, *[REWORK] * again, *([] if by_due_date is None else [(OVERDUE, BY_DUE_DATE)[by_due_date]])]


@lru_cache(4096)
def _names(node: str, again: int, by_due_date: int | None) -> tuple[list[Cell], list[Cell], str, str, str]:
    """What a visit adds to the times, what to the instances, and its three series."""
    names = [figure + node for figure in _figures(again, by_due_date)]
    times, instances = [(it, COUNT) for it in names], [(INSTANCES + it, COUNT) for it in names]
    return times, instances, DURATION + node, WAITING + node, WORKING + node


def _cells(visits: Iterable[Visit], name: str | None = None) -> list[Cell]:
    """With a name, the visits count under that instead of under their nodes."""
    cells: list[Cell] = []
    once: set[Cell] = set()
    for it in visits:
        node = it.node if name is None else name
        times, instances, duration, waiting, working = _names(node, it.again, it.by_due_date)
        once.update(instances)
        cells += times
        if it.duration is not None:
            cells.append((duration, it.duration))
        if it.waiting is not None:
            cells.append((waiting, it.waiting))
        if it.working is not None:
            cells.append((working, it.working))
    return [*cells, *once]


def microseconds(moment: datetime) -> int:
    return (moment - EPOCH) // MICROSECOND
