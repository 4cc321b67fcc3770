"""A backtest as a run over many instances, newest first, that can stop and go on."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from math import inf
from typing import Any, NamedTuple

from workflow_engine.errors import InvalidInput, NotFound
from workflow_engine.runtime.arguments import is_storable, outermost_id
from workflow_engine.runtime.backtests.judging import FamilyBacktest, Setup
from workflow_engine.runtime.backtests.outcomes import Outcome
from workflow_engine.runtime.backtests.pacing import Pace
from workflow_engine.runtime.backtests.recording.families import read_families
from workflow_engine.runtime.backtests.records import Recording, Replayed
from workflow_engine.runtime.backtests.selection import Draft as Draft
from workflow_engine.runtime.backtests.selection import Selection
from workflow_engine.runtime.backtests.summary import Summary
from workflow_engine.runtime.context import EngineContext
from workflow_engine.store.base import Listed

DEFAULT_LIMIT = 1000
MAX_LIMIT = 1_000_000_000

_FIRST_CHUNK, _LARGEST_CHUNK = 4, 64
"""How many families are read at once. A short step should not read many that it has no time for."""

Progress = Callable[[int, int], object]
"""It is told how many instances are done, and how many there are at most."""


class Position(NamedTuple):
    """How far a run has come."""

    serial: int | None = None
    """The instances that remain are older than the one with this serial number."""
    done: int = 0


@dataclass
class Backtest:
    """What `engine.backtest` returns."""

    summary: Summary = field(default_factory=Summary)
    changed: list[dict[str, str]] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)

    @property
    def replayed(self) -> int:
        return self.summary.replayed

    @property
    def same(self) -> int:
        return self.summary.same

    def add(self, outcome: Outcome) -> None:
        self.summary.add(outcome)
        if not outcome.is_same:
            (self.changed if outcome.difference else self.skipped).append(outcome.to_dict())

    def to_dict(self) -> dict[str, Any]:
        return {
            "replayed": self.replayed,
            "same": self.same,
            "changed": self.changed,
            "skipped": self.skipped,
        }


@dataclass(frozen=True)
class Comparison:
    """One instance in full: its family's recording, the replay of that, and what differs."""

    outcome: Outcome
    recording: Recording | None
    replayed: Replayed | None
    """Both are missing if it was skipped."""


class BacktestRun:
    """Yields an outcome for each instance. `position` is always that after the last one yielded.

    It raises `DefinitionError` for a draft that could not be deployed. `may_see` is asked about process ids.
    """

    def __init__(
        self,
        context: EngineContext,
        draft: Draft,
        *,
        since: datetime | None = None,
        limit: int = DEFAULT_LIMIT,
        position: Position | None = None,
        may_see: Callable[[str], bool] = lambda process: True,
    ) -> None:
        if type(limit) is not int or not 1 <= limit <= MAX_LIMIT:
            raise InvalidInput(
                f"The limit must be a whole number from 1 to {MAX_LIMIT:,}, not {limit!r:.40}."
            )
        self._pace = Pace(context.has_busy_worker)
        self._context, self._limit = context, limit
        self._setup = Setup(context, draft, may_see)
        self._selection = Selection(context, draft, since, may_see)
        self._waiting: dict[str, Outcome | None] = {}
        self.position = position or Position()
        self.is_done = False

    def total(self) -> int:
        """How many instances the whole run has at most. Only reading one tells whether it counts."""
        return self._selection.count(self._limit)

    def __iter__(self) -> Iterator[Outcome]:
        return self.outcomes()

    def outcomes(self, seconds: float = inf) -> Iterator[Outcome]:
        """Goes on from `position`. Once `seconds` are over it stops, having made some progress."""
        end, size = time.monotonic() + seconds, _FIRST_CHUNK
        remaining = self._selection.older_than(self.position.serial)
        while chunk := list(islice(remaining, max(min(size, self._limit - self.position.done), 0))):
            for listed, outcome in self._judged(chunk):
                self.position = Position(listed.serial, self.position.done + (outcome is not None))
                self.is_done = self.position.done >= self._limit
                if outcome:
                    yield outcome
                self._pace.rest()
                if time.monotonic() >= end:
                    return
            size = min(size * 2, _LARGEST_CHUNK)
        self.is_done = True

    def reporting(self, progress: Progress | None) -> Iterator[Outcome]:
        """All the outcomes. What `progress` raises ends the run."""
        total = self.total() if progress else 0
        if progress:
            progress(0, total)
        for outcome in self:
            yield outcome
            if progress:
                progress(self.position.done, total := max(total, self.position.done))
        if progress and total != self.position.done:
            progress(self.position.done, self.position.done)

    def one(self, instance_id: str) -> Comparison:
        """Raises `NotFound` unless it is an instance that may be seen."""
        roots = [outermost_id(instance_id)] if is_storable(instance_id) else []
        recording = next(read_families(self._context, roots), None)
        course = recording.instances.get(instance_id) if recording else None
        if not (recording and course and self._setup.may_see(course.instance.definition_id)):
            raise NotFound(f"There is no instance {instance_id!r:.200}.")
        family = FamilyBacktest(self._setup, recording)
        outcome = family.outcome(instance_id)
        if outcome.skipped:
            return Comparison(outcome, None, None)
        return Comparison(outcome, recording, family.replayed)

    def _judged(self, chunk: list[Listed]) -> Iterator[tuple[Listed, Outcome | None]]:
        """A family is replayed once. The outcomes of its other instances wait for their turn."""
        roots = dict.fromkeys(outermost_id(listed.id) for listed in chunk if listed.id not in self._waiting)
        recordings, read = read_families(self._context, list(roots)), set[str]()
        for listed in chunk:
            root = outermost_id(listed.id)
            while root in roots and root not in read and (recording := next(recordings, None)):
                self._pace.rest()
                read.add(recording.id)
                self._waiting |= FamilyBacktest(self._setup, recording).outcomes(self._selection.processes)
            yield listed, self._waiting.pop(listed.id, None)
