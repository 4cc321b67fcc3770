"""Inline calls that wait until their instances are marked with the worker's name; see `worker_deaths`."""

import time
from dataclasses import replace
from typing import NamedTuple

from workflow_engine.runtime.workers.dispatcher import Dispatcher
from workflow_engine.runtime.workers.pending_work import Dispatched, PendingWork

DRAIN_AFTER, CALL_AFTER = 5.0, 20.0
"""A suspect waits for a worker that has no `once` call to lose. After so many seconds a busy worker stops
starting calls to become one, and then it takes the risk."""
FORGET_AFTER = 3.0
"""Seconds after which a suspect that has not come up again counts as dealt with by another worker."""


class _Suspect(NamedTuple):
    """An instance that was in a transaction when its worker died. It is tried alone."""

    deaths: int
    since: float
    seen: float
    chores: PendingWork


class Postponed:
    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self.announced: dict[str, PendingWork] = {}
        self._suspects: dict[str, _Suspect] = {}

    def note(self, turn: Dispatched) -> None:
        for instance_id, chores in turn.announced.items():
            self.announced.setdefault(instance_id, chores).inline |= chores.inline
        for instance_id, (deaths, chores) in turn.suspects.items():
            now, known = time.monotonic(), self._suspects.get(instance_id)
            since = known.since if known and known.deaths == deaths else now
            self._suspects[instance_id] = _Suspect(deaths, since, now, chores)

    def call(self) -> Dispatched:
        announced, self.announced = self.announced, {}
        return self._dispatcher.do(announced)

    def announce_suspect(self, *, is_risky: bool) -> Dispatched | None:
        """Those with the fewest deaths come first, so that the healthy do not wait for the culprit."""
        if is_risky:
            recently = time.monotonic() - FORGET_AFTER
            self._suspects = {id_: found for id_, found in self._suspects.items() if found.seen > recently}
        if not self._suspects or (is_risky and self._waited() < CALL_AFTER):
            return None
        instance_id = min(self._suspects, key=lambda id_: self._suspects[id_].deaths)
        return self._dispatcher.do({instance_id: replace(self._suspects.pop(instance_id).chores, alone=True)})

    @property
    def has_suspects(self) -> bool:
        return bool(self._suspects)

    def holds_back_calls(self, *, is_risky: bool) -> bool:
        return bool(self._suspects) and (not is_risky or self._waited() >= DRAIN_AFTER)

    def _waited(self) -> float:
        return time.monotonic() - min(suspect.since for suspect in self._suspects.values())
