"""Backtests for a user. Nothing of an instance that they may not see is shown."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from workflow_engine.queries import visibility
from workflow_engine.runtime.backtests.running import (
    DEFAULT_LIMIT,
    Backtest,
    BacktestRun,
    Comparison,
    Draft,
    Position,
)
from workflow_engine.runtime.context import durable_context

STEP_SECONDS = 0.5


@dataclass(frozen=True)
class Step:
    result: Backtest
    """Of this step's instances alone. `Summary.merge` adds up the steps."""
    next: Position | None
    """Where the next step begins, unless this was the last."""
    total: int | None
    """How many instances the whole backtest has at most. Only the first step counts them."""


def step(
    user: Any,
    draft: Draft,
    *,
    since: datetime | None = None,
    limit: int = DEFAULT_LIMIT,
    position: Position | None = None,
    seconds: float = STEP_SECONDS,
) -> Step:
    """Backtests the next instances, for about that many seconds."""
    run, result = _run(user, draft, since=since, limit=limit, position=position), Backtest()
    total = None if position else run.total()
    for outcome in run.outcomes(seconds):
        result.add(outcome)
    return Step(result, None if run.is_done else run.position, total)


def one(user: Any, draft: Draft, instance_id: str) -> Comparison:
    """If its family has an instance that the user may not see, it is skipped, and has no recording."""
    return _run(user, draft).one(instance_id)


def _run(user: Any, draft: Draft, **selection: Any) -> BacktestRun:
    return BacktestRun(durable_context(), draft, may_see=partial(visibility.is_visible, user), **selection)
