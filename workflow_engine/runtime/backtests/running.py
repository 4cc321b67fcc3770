"""A backtest as a run over many instances, newest first, that can stop and go on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from workflow_engine.decisions import DecisionDefinition
from workflow_engine.definition import ProcessDefinition
from workflow_engine.runtime.backtests.outcomes import Outcome
from workflow_engine.runtime.backtests.summary import Summary
from workflow_engine.runtime.context import EngineContext

Draft = ProcessDefinition | DecisionDefinition

DEFAULT_LIMIT = 1000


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
    recording: Any
    replayed: Any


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
        self.position = position or Position()
        self.is_done = False

    def total(self) -> int:
        """How many instances the whole run has. For a decision it may turn out to be fewer."""
        raise NotImplementedError

    def __iter__(self) -> Iterator[Outcome]:
        return self.outcomes()

    def outcomes(self, seconds: float = float("inf")) -> Iterator[Outcome]:
        """Goes on from `position`. Once `seconds` are over it stops, having made some progress."""
        raise NotImplementedError

    def one(self, instance_id: str) -> Comparison:
        """Raises `NotFound` unless it is an instance that may be seen."""
        raise NotImplementedError
