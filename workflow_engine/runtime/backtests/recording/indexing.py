"""Fills the indexes of `Past` from the events that are no inputs. `reading.Reader` makes the pass."""

from collections.abc import Callable
from typing import Any

from workflow_engine.core.state import event_types as types
from workflow_engine.core.state.records import ROOT, Attempt
from workflow_engine.core.state.run import RawEvent
from workflow_engine.definition.graph import Graph
from workflow_engine.runtime.backtests.recording.past import Past, Visit, place_of
from workflow_engine.store.base import HistoryEntry


class Indexer:
    _entry: HistoryEntry
    """The commit that is being read."""

    def __init__(self, past: Past, graph_of: Callable[[int], Graph | None], gaps: list[str]) -> None:
        self.past, self.gaps = past, gaps
        self._graph_of = graph_of
        self._graph = past.graph
        """That of the version which the instance had at this point."""
        self._moves = 0
        self._iterations: dict[int | None, tuple[int, ...]] = {}
        self._calling: set[int | None] = set()
        """The activities that wait for a called instance."""

    def _begin_on_first_version(self) -> None:
        numbers = [data["before"] for kind, _, _, data in self.past.events if kind == types.INSTANCE_MIGRATED]
        if all(map(self._graph_of, numbers)):
            self._graph = self.past.first_graph = self._graph_of(numbers[0]) or self._graph
        else:
            self.gaps.append("It has migrated from a version that is not stored here.")

    def _instance_started(self, event: RawEvent) -> None:
        self.past.visits[ROOT] = Visit(ROOT, self._entry.at, 0, self.past.instance.ended_at)

    def _entered(self, event: RawEvent) -> None:
        visit = self.past.visits[event[2] or ROOT] = Visit(event[2] or ROOT, self._entry.at, self._moves)
        self.past.places[place_of(event, self._iterations)].append(visit)
        self._moves += 1

    def _ended(self, event: RawEvent) -> None:
        self._moves += 1
        if visit := self.past.visits.get(event[2] or ROOT):
            visit.ended_at = self._entry.at
        if self._calling:
            self._calling.discard(event[2])

    def _variable_set(self, event: RawEvent) -> None:
        self.past.writes[event[3]["name"]].append((self._moves, event[3]["value"]))

    def _mapped(self, event: RawEvent) -> None:
        _, node_id, activity, data = event
        if "child_id" in data:
            self.past.called[node_id or ""].append((activity or ROOT, data["child_id"]))
            self._calling.add(activity)
        else:
            for name, value in data["inputs"].items():
                self.past.writes[name].append((self._moves, value))

    def _freed(self, event: RawEvent) -> None:
        if event[0] == types.INCIDENT_RESOLVED:
            self.past.open_incidents.discard(event[3]["incident"])
        elif visit := self.past.visits.get(event[2] or ROOT):
            visit.is_blocked = False

    def _sent(self, event: RawEvent) -> None:
        self.past.sent.append((self._entry.at, event))

    def _decided(self, event: RawEvent) -> None:
        self.past.decisions[event[3]["attempt"]] = event[3]

    def _repaired(self, event: RawEvent) -> None:
        self.gaps.append("Its stored state was repaired, and a replay cannot repeat that.")

    def _own_result(self, attempt: Attempt) -> Any:
        if attempt.settled_by:
            for kind, _, _, data in self.past.events:
                if kind == types.ATTEMPT_SETTLED and data["attempt"] == attempt.id and "result" in data:
                    return data.get("replaced")
        return attempt.result
