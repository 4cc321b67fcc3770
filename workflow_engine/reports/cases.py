"""A case: the facts of one instance, and what they add to the totals.

The name of a count is also the name of its figure, by which a list is asked for.
"""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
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
VISITS = "visits"

COLUMNS = (
    *("serial", "uid", "stamp", "last_event", "definition_id", "started_on", "ended_on", "outcome"),
    *("cycle_time", "punctuality", "path", "purged", "data"),
)


class Visit(NamedTuple):
    """One completion of a step. Durations are in microseconds."""

    node: str
    duration: int
    waiting: int | None = None
    working: int | None = None
    again: int = 0
    by_due_date: int | None = None
    person: str | None = None
    """The key of who completed it. Only a user task has one."""
    groups: Sequence[str] = ()

    def figures(self) -> list[str]:
        punctuality = [] if self.by_due_date is None else [BY_DUE_DATE if self.by_due_date else OVERDUE]
        return [DONE, *[REWORK] * self.again, *punctuality]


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
        tasks, details = task_cells(visits), self.path_cells(exact) + step_cells(visits)
        # The table of groups or people shows their tasks, so there those are part of the summary.
        if dimension in (*keys.PEOPLE, keys.PURGED):
            return self.summary() + tasks, details
        return self.summary(), details + tasks

    def marks(self) -> str:
        found = set()
        for visit in self.visits:
            for figure in visit.figures():
                found.add(mark(figure + visit.node))
                if visit.person:
                    found.add(mark(figure + TASKS))
                if visit.person and not self.purged:
                    for by, key in [(PERSON, visit.person), *((GROUP, it) for it in visit.groups)]:
                        found |= {mark(figure + visit.node, by, key), mark(figure + TASKS, by, key)}
        return "".join(sorted(found))


@lru_cache(65536)
def mark(figure: str, *row: str) -> str:
    return " " + b64encode(keys.digest(figure, *row).to_bytes(8, "little")).decode()[:7]


def step_cells(visits: Sequence[Visit]) -> list[Cell]:
    return [*_cells((it.node, it) for it in visits), *[(VISITS, COUNT)] * len(visits)]


def task_cells(visits: Sequence[Visit]) -> list[Cell]:
    return list(_cells((TASKS, it) for it in visits if it.person))


def _cells(visits: Iterable[tuple[str, Visit]]) -> Iterator[Cell]:
    names = []
    for node, visit in visits:
        names += [figure + node for figure in visit.figures()]
        yield DURATION + node, visit.duration
        if visit.waiting is not None:
            yield WAITING + node, visit.waiting
        if visit.working is not None:
            yield WORKING + node, visit.working
    yield from ((name, COUNT) for name in names)
    yield from ((INSTANCES + name, COUNT) for name in dict.fromkeys(names))


def microseconds(moment: datetime) -> int:
    return (moment - EPOCH) // MICROSECOND
