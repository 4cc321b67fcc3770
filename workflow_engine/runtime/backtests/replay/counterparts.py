"""Pairs the tokens and attempts of a replay with the recorded ones: by node, item and occurrence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from workflow_engine.core.state import event_types as types
from workflow_engine.core.state.records import ROOT, Activity, Attempt
from workflow_engine.core.state.run import RawEvent, Run
from workflow_engine.core.state.variables import same
from workflow_engine.definition.model import Kind
from workflow_engine.runtime.backtests.recording.past import (
    ENDS,
    Past,
    Place,
    Stage,
    Visit,
    place_of,
    stage_of,
)

_FOLLOWED = frozenset(
    {
        *ENDS,
        types.ACTIVITY_ENTERED,
        types.ATTEMPT_STARTED,
        types.VARIABLE_SET,
        types.ACTIVITY_MAPPED,
        types.TASK_ESCALATED,
    }
)


class Counterparts:
    def __init__(self, run: Run, past: Past) -> None:
        self._run, self._past = run, past
        self.moves = 0
        self.has_diverged = False
        """A token has come to a node where none was, or at another time."""
        self.visits: dict[int, Visit] = {ROOT: past.visits[ROOT]} if ROOT in past.visits else {}
        """By the id of the replay's token."""
        self.recorded: dict[int, Attempt] = {}
        """By the id of the replay's attempt."""
        self.replayed: dict[int, Attempt] = {}
        """By the id of the recorded attempt."""
        self.unpaired: list[int] = []
        """The tokens without a counterpart that have yet to be looked at."""
        self.offers: dict[int, list[Mapping[str, Any]]] = defaultdict(list)
        self.claiming: Attempt | None = None
        """The recorded attempt that the next one to start stands for."""
        self._tokens: dict[int, int] = {ROOT: ROOT}
        self._iterations: dict[int | None, tuple[int, ...]] = {}
        self._entered: dict[Place, int] = {}
        self._begun: dict[Stage, int] = {}
        self._written: Counter[str] = Counter()
        self._differing: set[str] = set()

    def follow(self, events: Iterable[RawEvent]) -> None:
        for event in events:
            if (kind := event[0]) not in _FOLLOWED:
                continue
            if kind in ENDS:
                self.moves += 1
            elif kind == types.ACTIVITY_ENTERED:
                self.moves += 1
                self._enter(event)
            elif kind == types.ATTEMPT_STARTED:
                self._begin(self._run.attempts[event[3]["attempt"]], event[3])
            elif kind == types.VARIABLE_SET:
                self._write(event[3]["name"], event[3]["value"])
            elif kind == types.TASK_ESCALATED:
                self.offers[event[3]["attempt"]].append(event[3])
            elif "child_id" not in event[3]:
                for name, value in event[3]["inputs"].items():
                    self._write(name, value)

    def _enter(self, event: RawEvent) -> None:
        place = place_of(event, self._iterations)
        visits, count = self._past.places.get(place, ()), self._entered.get(place, 0)
        self._entered[place] = count + 1
        if count < len(visits):
            self.pair(event[2] or ROOT, visits[count])
        else:
            self.unpaired.append(event[2] or ROOT)
        if count >= len(visits) or visits[count].entered_at != self._run.now:
            self.has_diverged = True

    def pair(self, token: int, visit: Visit) -> None:
        self.visits[token], self._tokens[visit.id] = visit, token

    def _begin(self, attempt: Attempt, facts: Mapping[str, Any]) -> None:
        node = self._run.graph.nodes[attempt.node_id]
        recorded, self.claiming = self.claiming or self.next_at(stage_of(node, attempt.path)), None
        if node.kind is Kind.USER_TASK:
            self.offers[attempt.id].append(facts)
        if recorded:
            self.recorded[attempt.id], self.replayed[recorded.id] = recorded, attempt
            # An item's key says more than its index, which changes if the draft leaves other items out.
            if attempt.path and (visit := self._past.visits.get(recorded.activity)):
                self.pair(attempt.activity, visit)

    def next_at(self, stage: Stage) -> Attempt | None:
        """Return the first recorded attempt there that no attempt of the replay stands for yet."""
        attempts, at = self._past.stages.get(stage, ()), self._begun.get(stage, 0)
        while at < len(attempts) and attempts[at].id in self.replayed:
            at += 1
        self._begun[stage] = at
        return attempts[at] if at < len(attempts) else None

    def next_for(self, token: Activity) -> Attempt | None:
        return self.claiming or self.next_at(stage_of(self._run.graph.nodes[token.node_id], token.path))

    def token_id(self, recorded: int | None) -> int | None:
        """No activity means the process."""
        return self._tokens.get(recorded or ROOT)

    def token(self, recorded: int | None) -> Activity | None:
        return self._run.activities.get(self.token_id(recorded))

    def _write(self, name: str, value: Any) -> None:
        writes, count = self._past.writes.get(name, ()), self._written[name]
        self._written[name] = count + 1
        if count >= len(writes) or not same(value, writes[count][1]):
            self._differing.add(name)

    def values_agree(self, token: Activity, names: Iterable[str] | None = None) -> bool:
        """Whether these variables, or all, have had the values that they really had by the token's visit."""
        if (visit := self.visits.get(token.id)) is None or (names is None and self._differing):
            return False
        for name in self._past.writes if names is None else names:
            writes, count = self._past.writes.get(name, ()), self._written[name]
            if name in self._differing or (count < len(writes) and writes[count][0] <= visit.moves):
                return False
        return True
