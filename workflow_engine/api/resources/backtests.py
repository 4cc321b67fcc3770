"""What a process or a decision would have done to past instances."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from workflow_engine.api.http.routes import ApiRequest, Routes
from workflow_engine.api.resources.definitions import Source
from workflow_engine.queries import backtests
from workflow_engine.runtime.backtests.running import DEFAULT_LIMIT, MAX_LIMIT, Backtest
from workflow_engine.users.roles import Capability

routes = Routes("Backtests", "Replay past instances against a file that is not published")


class Period(Source):
    since: Annotated[str, Field(examples=["30d"])] | None = None
    """Only the instances that began since then: a length of time, a date, or a date and time."""


class WholeBacktest(Period):
    limit: Annotated[int, Field(ge=1, le=backtests.MAX_INSTANCES)] = DEFAULT_LIMIT
    """How many of the newest instances to take."""


class NextStep(Period):
    limit: Annotated[int, Field(ge=1, le=MAX_LIMIT)] = DEFAULT_LIMIT
    """How many of the newest instances to take, in all steps together."""
    cursor: str | None = None
    """The `cursor` of the last answer. The other fields must be as they were."""


@dataclass
class ChangedInstance:
    instance: str
    node: str
    """The element at which the replay parts from what happened."""
    was: str
    now: str


@dataclass
class SkippedInstance:
    instance: str
    reason: str


@dataclass
class BacktestResult:
    replayed: int
    """The same and the changed ones. Skipped ones are not counted."""
    same: int
    changed: list[ChangedInstance]
    skipped: list[SkippedInstance]


@dataclass
class BacktestStep:
    result: BacktestResult
    """Of this step's instances alone."""
    done: int
    """How many instances all steps so far have had."""
    total: int
    """How many there are. Before the last step it may be too high."""
    cursor: str | None
    """Send this to get the next step. It is null after the last."""


@routes.add("POST backtests/", Capability.PUBLISH, changes=False)
def backtest(call: ApiRequest, body: WholeBacktest) -> BacktestResult:
    """Backtest a process or a decision

    No handler is called, and nothing is stored. The answer is complete: a backtest that takes too long is
    409. While the server is at work on several others, it is 503.
    """
    found = backtests.whole(call.user, body.definition(), since=body.since, limit=body.limit)
    return BacktestResult(**found.to_dict())


@routes.add("POST backtests/steps/", Capability.PUBLISH, changes=False)
def backtest_step(call: ApiRequest, body: NextStep) -> BacktestStep:
    """Backtest in steps, with progress

    A step takes a few seconds at most. Add up their results until `cursor` is null. To cancel, send no
    further step: the server keeps nothing.
    """
    step = backtests.step(
        call.user, body.definition(), since=body.since, limit=body.limit, cursor=body.cursor
    )
    found = Backtest()
    for outcome in step.outcomes:
        found.add(outcome)
    return BacktestStep(BacktestResult(**found.to_dict()), step.done, step.total, step.cursor)
