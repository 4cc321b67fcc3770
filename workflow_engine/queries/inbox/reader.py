"""Reads the first tasks of some shares, choosing for each queue the index that gives them soonest."""

from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import Q

from workflow_engine.queries import visibility
from workflow_engine.queries.inbox import statements
from workflow_engine.queries.inbox.selection import ORDERS, Selection
from workflow_engine.queries.inbox.shares import Share
from workflow_engine.queries.inbox.statements import Range, Scan, compiled
from workflow_engine.store.words import plain

READ_WHOLE = 2_000
"""A search reads a share of up to this many entries whole, and so also finds text inside words."""
FIRST_TRY = 64
GROWTH = 4

Position = Sequence[Any]
"""Where a task stands in an order: its process, and its values in the order's columns."""


class Found(NamedTuple):
    definition_id: str
    instance_id: int
    id: int
    place: int
    due: int
    created: int
    title: str
    absent: str | None

    @property
    def key(self) -> tuple[int, int]:
        return self.instance_id, self.id


class _Plan(NamedTuple):
    """How to read a share."""

    quick: list[Scan]
    undecided: list[Scan]
    """The queues of which each filter keeps much. They are looked into only as far as they are needed."""
    ranges: list[Range]


class Reader:
    """Finds the selected tasks that follow `after`. Use it within `statements.along_indexes`."""

    def __init__(
        self, user: Any, shares: Sequence[Share], selection: Selection, after: Position | None = None
    ) -> None:
        self._selection, self._after = selection, after
        self._order = ORDERS[selection.sort]
        self._plans: dict[Share, _Plan] = {}
        found = statements.queues(sorted({audience for share in shares for audience in share.audiences}))
        self._queues = {it.name: it for it in found if visibility.is_visible(user, it.definition_id)}

    def processes(self, shares: Sequence[Share]) -> set[str]:
        """Returns the processes in which the shares have a task, whatever the selection."""
        found: set[str] = set()
        for share in shares:
            queues = [it for it in self._queues.values() if share.has(it) and it.definition_id not in found]
            scan = Scan([it.name for it in queues], ORDERS["due"], compiled(share.condition), compiled(Q()))
            found.update(self._queues[name].definition_id for name in scan.heads())
        return found

    def count(self, shares: Sequence[Share], most: int) -> int:
        """Counts the tasks, but stops at `most`."""
        keys: set[tuple[Any, ...]] = set()
        for scan in (scan for share in shares for scan in _every_scan(self._plan(share), most)):
            limit = most
            while len(keys := keys.union(rows := scan.some(limit))) < most and len(rows) == limit:
                limit *= 2
            if len(keys) >= most:
                return most
        return len(keys)

    def by_words(self, shares: Sequence[Share]) -> bool:
        """Whether the search may have missed a task that has the text only inside a word."""
        return any(it.column == "word" for share in shares for it in self._plan(share).ranges)

    def first(self, shares: Sequence[Share], limit: int, names: Mapping[str, str]) -> list[Found]:
        """`names` has what each process is called, for sorting by it."""
        if self._selection.sort != "process":
            return self._first(shares, limit, None)

        def place(process: str) -> tuple[str, str]:
            return plain(names.get(process) or process), process

        found: list[Found] = []
        for process in sorted({it.definition_id for it in self._queues.values()}, key=place):
            if len(found) < limit and not (self._after and place(process) < place(self._after[0])):
                found += self._first(shares, limit - len(found), process)
        return found

    def position_of(self, found: Found) -> Position:
        return [getattr(found, name) for name in ("definition_id", *self._order)]

    def _first(self, shares: Sequence[Share], limit: int, process: str | None) -> list[Found]:
        found: list[Found] = []
        rank = attrgetter(*self._order)

        def of_process(scan: Scan) -> Scan:
            return scan.of([it for it in scan.queues if process in (None, self._queues[it].definition_id)])

        def read(scan: Scan, absent: str | None) -> None:
            rows = [Found._make((*row, absent)) for row in scan.first(limit, Found._fields[:-1])]
            found[:] = sorted({it.key: it for it in (*rows, *found)}.values(), key=rank)[:limit]

        for share in shares:
            plan = self._plan(share)
            for scan in plan.quick:
                read(of_process(scan), share.absent)
            for scan in map(of_process, plan.undecided):
                heads = scan._replace(condition=compiled(Q())).heads()
                for names in _ever_more(sorted(heads, key=heads.__getitem__)):
                    part = scan.of(names)
                    if len(found) == limit:  # Only what comes before the last task so far can get in.
                        last = rank(found[-1])
                        part = scan.of([it for it in names if heads[it] < last]).bounded("<", last)
                    for cheapest in _cheapest(part, plan.ranges, limit):
                        read(cheapest, share.absent)
        return found

    def _plan(self, share: Share) -> _Plan:
        if share not in self._plans:
            self._plans[share] = self._make_plan(share)
        return self._plans[share]

    def _make_plan(self, share: Share) -> _Plan:
        selection = self._selection
        queues = [it for it in self._queues.values() if share.has(it) and selection.has(it)]
        if not queues:
            return _Plan([], [], [])
        words = [] if selection.inside_words else selection.word_ranges
        if words and statements.have_at_most(READ_WHOLE, [it.name for it in queues]):
            words = []
        plan = _Plan([], [], words + [it for it in selection.ranges if it.column != self._order[0]])
        bounds = compiled(Q(*(it.condition for it in selection.ranges if it.column == self._order[0])))
        whole = Scan([], self._order, compiled(share.condition & selection.condition), bounds)
        scans = [whole.of([it.name for it in queues if not self._resumes(it.definition_id)])]
        if self._after:
            resumed = whole.of([it.name for it in queues if self._resumes(it.definition_id)])
            scans.append(resumed.bounded(">", self._after[1:]))
        for scan in scans:
            short, rest = _by_ranges(scan, plan.ranges, FIRST_TRY)
            plan.quick.extend(short)
            (plan.undecided if plan.ranges else plan.quick).append(rest)
        return plan

    def _resumes(self, process: str) -> bool:
        """In the order by process, a page goes on in one process, and starts the later ones from the top."""
        return self._after is not None and (self._selection.sort != "process" or process == self._after[0])


def _every_scan(plan: _Plan, wanted: int) -> Iterator[Scan]:
    yield from plan.quick
    for scan in plan.undecided:
        for names in _ever_more(scan.queues):
            yield from _cheapest(scan.of(names), plan.ranges, wanted)


def _ever_more(names: Sequence[str]) -> Iterator[Sequence[str]]:
    """The first queue is often enough, and yet many queues take only a few statements."""
    start = 0
    while start < len(names):
        yield names[start : (start := start * GROWTH + 1)]


def _by_ranges(scan: Scan, ranges: Sequence[Range], size: int) -> tuple[list[Scan], Scan]:
    """Returns scans for the queues in which some range is shorter than `size`, and one for the others."""
    found = []
    for within in ranges:
        if short := scan.shorter_than(size, within):
            found.append(scan.of(short)._replace(within=within))
            scan = scan.without(short)
    return found, scan


def _cheapest(scan: Scan, ranges: Sequence[Range], wanted: int) -> Iterator[Scan]:
    """A filter that keeps little is read by its own index, and one that keeps much by the order's.

    Nobody knows beforehand which it is, so both are tried, with ever more rows until one is enough.
    """
    size = FIRST_TRY
    while scan.queues:
        size *= GROWTH
        short, scan = _by_ranges(scan, ranges, size)
        in_order = scan.ends_within(size, wanted)
        yield from [*short, scan.of(in_order)]
        scan = scan.without(in_order)
