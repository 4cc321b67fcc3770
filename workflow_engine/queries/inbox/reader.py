"""Reads the first tasks of some shares, choosing for each queue the index that gives them soonest."""

from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import Q

from workflow_engine.queries import visibility
from workflow_engine.queries.inbox import statements
from workflow_engine.queries.inbox.selection import ORDERS, Selection
from workflow_engine.queries.inbox.shares import Share
from workflow_engine.queries.inbox.statements import Range, Scan, Sql, compiled
from workflow_engine.store.words import plain

READ_WHOLE = 2_000
"""A search reads a share of up to this many entries whole, and so also finds text inside words."""
FIRST_TRY = 256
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


class Reader:
    """Finds up to `wanted` tasks that follow `after`. Use it within `statements.along_indexes`."""

    def __init__(
        self,
        user: Any,
        shares: Sequence[Share],
        selection: Selection,
        wanted: int,
        after: Position | None = None,
    ) -> None:
        self._selection, self._wanted, self._after = selection, wanted, after
        self._order = ORDERS[selection.sort]
        self._scans: dict[Share, list[Scan]] = {}
        self._by_words: set[Share] = set()
        found = statements.queues(sorted({audience for share in shares for audience in share.audiences}))
        self._queues = {it.name: it for it in found if visibility.is_visible(user, it.definition_id)}

    def processes(self, shares: Sequence[Share]) -> set[str]:
        """Returns the processes in which the shares have a task, whatever the selection."""
        found = set()
        for share in shares:
            names = [
                it.name for it in self._queues.values() if share.has(it) and it.definition_id not in found
            ]
            scan = Scan(names, ORDERS["due"], compiled(share.condition), compiled(Q()))
            found |= {id_ for (id_, *_) in scan.heads(["definition_id"])} if names else set()
        return found

    def count(self, shares: Sequence[Share], most: int) -> int:
        """Counts the tasks, but stops at `most`."""
        keys: set[tuple[Any, ...]] = set()
        for scan in (scan for share in shares for scan in self._planned(share)):
            limit = most
            while len(keys) < most:
                keys.update(rows := scan.some(limit))
                if len(rows) < limit:
                    break
                limit *= 2
        return min(len(keys), most)

    def by_words(self, shares: Sequence[Share]) -> bool:
        """Whether the search may have missed a task that has the text only inside a word."""
        return any(self._planned(share) and share in self._by_words for share in shares)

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
        return attrgetter("definition_id", *self._order)(found)  # type: ignore[no-any-return]

    def _first(self, shares: Sequence[Share], limit: int, process: str | None) -> list[Found]:
        found: dict[tuple[int, int], Found] = {}
        for share in shares:
            for scan in self._planned(share):
                names = [it for it in scan.queues if process in (None, self._queues[it].definition_id)]
                for row in scan._replace(queues=names).first(limit, Found._fields[:-1]) if names else ():
                    found.setdefault(row[1:3], Found(*row, share.absent))  # type: ignore[call-arg]
        return sorted(found.values(), key=attrgetter(*self._order))[:limit]

    def _planned(self, share: Share) -> list[Scan]:
        if share not in self._scans:
            self._scans[share] = list(self._plan(share))
        return self._scans[share]

    def _plan(self, share: Share) -> Iterator[Scan]:
        selection = self._selection
        queues = [
            it
            for it in self._queues.values()
            if share.has(it)
            and selection.definition in (None, it.definition_id)
            and selection.node in (None, it.node_id)
        ]
        if not queues:
            return
        ranges = [it for it in selection.ranges if it.column != self._order[0]]
        words = [] if selection.inside_words else selection.word_ranges
        if words and not statements.have_at_most(READ_WHOLE, [it.name for it in queues]):
            ranges += words
            self._by_words.add(share)
        condition = compiled(share.condition & selection.condition)
        for resumed in (True, False):
            if names := [it.name for it in queues if self._resumes(it.definition_id) is resumed]:
                yield from self._cheapest(Scan(names, self._order, condition, self._bounds(resumed)), ranges)

    def _resumes(self, process: str) -> bool:
        """In the order by process, a page goes on in one process, and starts the later ones from the top."""
        return self._after is not None and (self._selection.sort != "process" or process == self._after[0])

    def _bounds(self, resumed: bool) -> Sql:
        bounds = compiled(Q(*(it.condition for it in self._selection.ranges if it.column == self._order[0])))
        if not (resumed and self._after):
            return bounds
        columns = ",".join(f"{statements.ENTRIES}.{column}" for column in self._order)
        marks = ",".join(["%s"] * len(self._order))
        return Sql(f"({columns})>({marks}) AND {bounds.text}", [*self._after[1:], *bounds.values])

    def _cheapest(self, scan: Scan, ranges: Sequence[Range]) -> Iterator[Scan]:
        """A filter that keeps little is read by its own index, and one that keeps much by the order's.

        Nobody knows beforehand which it is, so both are tried, with ever more rows until one is enough.
        """
        left, in_order, size = list(scan.queues), [], FIRST_TRY
        while ranges and left:
            for within in ranges:
                if left and (short := statements.shorter_than(size, left, within)):
                    yield scan._replace(queues=short, within=within)
                    left = [name for name in left if name not in short]
            in_order += scan._replace(queues=left).ends_within(size, self._wanted) if left else []
            left, size = [name for name in left if name not in in_order], size * GROWTH
        if in_order or left:
            yield scan._replace(queues=in_order + left)
