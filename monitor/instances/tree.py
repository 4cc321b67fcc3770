"""The activity tree. It shows a bounded number of rows, however many items there are."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.core.paginator import Paginator

from workflow_engine.queries.instance.reader import InstanceReader
from workflow_engine.runtime.inspection.replay import Visit
from workflow_engine.runtime.snapshots import Wait

PAGE = 50
NESTED = 8
MOST_ROWS = 250

LOOKS = {
    "active": ("running", "Active"),
    "completed": ("completed", "Completed"),
    "left": ("pending", "Left without a result"),
    "cancelled": ("terminated", "Cancelled"),
    "compensating": ("terminated", "Compensating"),
    "compensated": ("terminated", "Compensated"),
}
TROUBLES: dict[str, tuple[str, str]] = {
    Wait.INCIDENT: ("failed", "Incident"),
    Wait.SETTLEMENT: ("unknown", "Unknown"),
    Wait.BLOCKED: ("blocked", "Blocked"),
}
"""The waits that mean that something is wrong, each with the state and the text of its badge."""


@dataclass
class Row:
    visit: Visit
    depth: int
    label: str
    state: str
    word: str
    took: timedelta | None
    left: float
    width: float
    progress: Counter[str] | None
    more: int
    """How many of its children have no row."""


class Tree:
    def __init__(self, source: InstanceReader) -> None:
        self._instance, self._replay, self._titles = source.summary, source.replay, source.titles
        tokens = source.tokens()
        self._waits = {token.id: token.wait for token in tokens}
        parents = {token.id: token.parent for token in tokens}
        self._troubled: set[int] = set()
        reached = {token.id for token in tokens if token.wait in TROUBLES}
        while reached:
            self._troubled |= reached
            reached = {parent for id_ in reached if (parent := parents.get(id_)) is not None}
        self._start = self._instance.started_at or self._instance.created_at
        self._span = max((self._instance.updated_at - self._start).total_seconds(), 0.001)
        self._room = MOST_ROWS

    def page(self, scope: int | None, number: int | None) -> dict[str, Any]:
        within = self._replay.visits.get(scope or 0)
        visits = self._ordered(within.children if within else self._replay.top)
        page = Paginator(visits, PAGE).get_page(number)
        path = []
        while within:
            path.append({"id": within.id, "label": self._label(within)})
            within = self._replay.visits.get(within.parent)
        return {"rows": list(self._rows(page.object_list, 0)), "page": page, "path": path[::-1]}

    def _ordered(self, visits: Sequence[Visit]) -> list[Visit]:
        """Sorts by time. If they do not all fit, those in trouble come first and then the active ones."""
        kept = [visit for visit in visits if visit.state != "merged"]
        if len(kept) > (NESTED if kept and kept[0].role == "iteration" else PAGE):
            kept.sort(key=lambda visit: (visit.id not in self._troubled, visit.id not in self._waits))
        return kept

    def _rows(self, visits: Any, depth: int) -> Iterator[Row]:
        for visit in visits:
            children = self._ordered(visit.children)
            is_folded = visit.role == "iteration" and visit.id not in self._troubled and len(visits) > 1
            room = 0 if is_folded or self._room <= 0 else NESTED if visit.role == "body" else PAGE
            self._room -= len(children[:room])
            yield self._row(visit, depth, len(children[room:]))
            yield from self._rows(children[:room], depth + 1)

    def _row(self, visit: Visit, depth: int, more: int) -> Row:
        wait = self._waits.get(visit.id)
        waiting = ("running", "Waiting") if wait else LOOKS[visit.state]
        state, word = TROUBLES.get(wait or "", waiting)
        left = self._position(visit.started_at)
        right = self._position(visit.ended_at) if visit.ended_at else 100
        progress = None
        if visit.role == "body":
            progress = Counter(
                "troubled" if child.id in self._troubled else "done" if child.ended_at else "active"
                for child in visit.children
                if child.state != "cancelled"
            )
            progress["total"] = len(visit.children) if visit.total is None else visit.total
            progress["rest"] = progress["total"] - progress["done"] - progress["troubled"]
        took = visit.ended_at - visit.started_at if visit.ended_at else None
        return Row(visit, depth, self._label(visit), state, word, took, left, right - left, progress, more)

    def _position(self, moment: datetime) -> float:
        """Returns a position in percent. An unfinished instance leaves room for its active bars to go on."""
        whole = 100 if self._instance.state.ended else 85
        return round(min((moment - self._start).total_seconds() / self._span, 1) * whole, 1)

    def _label(self, visit: Visit) -> str:
        if visit.index is not None:
            node = self._instance.graph.nodes.get(visit.node_id)
            return f"{'Round' if node and node.loop else 'Item'} {visit.index + 1:,}"
        title = self._titles.of(visit.node_id, visit.removed)
        return title + " (again, for fresh evidence)" * (visit.role == "in_place")
