"""Inline calls that a worker postpones to a transaction of their own; see `core/inline_deaths.py`.

An instance that reaches an inline handler is first *marked* with the worker's name. A *suspect* is one whose
mark was left behind by a worker that died. It is tried alone, by a worker that has no `once` call to lose.
"""

import time
from dataclasses import replace
from typing import NamedTuple

from workflow_engine.runtime.workers.dispatcher import Dispatcher
from workflow_engine.runtime.workers.pending_work import Dispatched, PendingWork

DRAIN_AFTER = 5.0
"""Seconds that a suspect waits before a busy worker stops starting calls, so that it has none to lose."""
CALL_AFTER = 20.0
"""Seconds that a suspect waits before a worker tries it although `once` calls are running."""
FORGET_AFTER = 3.0
"""Seconds after which a suspect that has not come up again counts as dealt with by another worker."""


class _Suspect(NamedTuple):
    deaths: int
    since: float
    seen: float
    pending: PendingWork


class Postponed:
    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self.marked: dict[str, PendingWork] = {}
        self.suspects: dict[str, _Suspect] = {}

    def add(self, result: Dispatched) -> None:
        for instance_id, pending in result.marked.items():
            self.marked.setdefault(instance_id, pending).is_marked |= pending.is_marked
        for instance_id, (deaths, pending) in result.suspects.items():
            now, known = time.monotonic(), self.suspects.get(instance_id)
            since = known.since if known and known.deaths == deaths else now
            self.suspects[instance_id] = _Suspect(deaths, since, now, pending)

    def call_marked(self) -> Dispatched:
        marked, self.marked = self.marked, {}
        return self._dispatcher.do_postponed(marked)

    def mark_suspect(self, *, is_risky: bool) -> Dispatched | None:
        """Mark the suspect with the fewest deaths, so that healthy ones do not wait for the culprit."""
        if is_risky:
            recently = time.monotonic() - FORGET_AFTER
            self.suspects = {id_: found for id_, found in self.suspects.items() if found.seen > recently}
        if not self.suspects or (is_risky and self._waited() < CALL_AFTER):
            return None
        instance_id = min(self.suspects, key=lambda id_: self.suspects[id_].deaths)
        pending = replace(self.suspects.pop(instance_id).pending, is_isolated=True)
        return self._dispatcher.do_postponed({instance_id: pending})

    def holds_back_calls(self, *, is_risky: bool) -> bool:
        """Whether the suspects come before new calls."""
        return not is_risky or self._waited() >= DRAIN_AFTER

    def _waited(self) -> float:
        return time.monotonic() - min(suspect.since for suspect in self.suspects.values())
