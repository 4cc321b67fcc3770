"""Backtests for a user. Nothing of an instance that they may not see is shown.

The server keeps nothing of a backtest. A client asks for one short step after another, and cancels by not
asking again.
"""

import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from django.core import signing

from workflow_engine.errors import Busy, InvalidInput, WorkflowError
from workflow_engine.queries import visibility
from workflow_engine.runtime import arguments
from workflow_engine.runtime.backtests.outcomes import Outcome
from workflow_engine.runtime.backtests.running import (
    DEFAULT_LIMIT,
    Backtest,
    BacktestRun,
    Comparison,
    Draft,
    Position,
)
from workflow_engine.runtime.backtests.selection import Selection
from workflow_engine.runtime.context import durable_context
from workflow_engine.runtime.deployments.versions import digest_of

STEP_SECONDS = 0.25
"""The processor time of a step."""
LONGEST_STEP = 3.0
"""The seconds after which a step ends anyway, as when it has been giving way to other work."""
MAX_INSTANCES = 10_000
"""How many instances one answer, or one dialog, may cover."""
MAX_SECONDS = 120
"""How long a backtest may take that is asked for in one piece."""
MAX_AT_ONCE = 3
MAX_FOR_ONE_USER = 2
"""How many backtests one server process works on, for all users and for each."""

_working_for: list[Any] = []
_lock = threading.Lock()


@dataclass(frozen=True)
class Step:
    outcomes: list[Outcome]
    """Of this step's instances alone, newest first."""
    done: int
    total: int
    """How many instances the whole backtest has. Before the last step it may be too high."""
    cursor: str | None
    """Where the next step begins, unless this was the last."""


class Label(NamedTuple):
    """What tells people which case an instance is."""

    business_key: str | None
    created_at: datetime


def whole(user: Any, draft: Draft, *, since: str | None = None, limit: int = DEFAULT_LIMIT) -> Backtest:
    """Backtests all the instances, or raises."""
    with _counted(user):
        run, result = _run(user, draft, since=_moment(since), limit=limit), Backtest()
        for outcome in run.outcomes(MAX_SECONDS):
            result.add(outcome)
    if not run.is_done:
        raise WorkflowError(
            f"The backtest had come to {run.position.done:,} instances after {MAX_SECONDS} seconds, and was "
            "given up. Ask for it in steps, or lower the limit."
        )
    return result


def step(
    user: Any,
    draft: Draft,
    *,
    since: str | None = None,
    limit: int = DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Step:
    """Backtests the next few instances. A cursor holds only for the same user, draft, `since` and `limit`."""
    salt = repr((__name__, user.pk, draft.id, digest_of(draft.source), since, limit))
    # The period is fixed by the first step, or else a length of time would move on with the clock.
    start, total, position = (_moment(since), None, None) if cursor is None else _read(cursor, salt)
    with _counted(user):
        run = _run(user, draft, since=start, limit=limit, position=position)
        total = run.total() if total is None else total
        outcomes = list(_for_one_step(run))
    done = run.position.done
    if run.is_done:
        return Step(outcomes, done, done, None)
    total = max(total, done)
    return Step(
        outcomes, done, total, signing.dumps([start and start.isoformat(), total, *run.position], salt=salt)
    )


def one(user: Any, draft: Draft, instance_id: str) -> Comparison:
    """If its family has an instance that the user may not see, it is skipped, and has no recording."""
    return _run(user, draft).one(instance_id)


def has_instances(user: Any, draft: Draft) -> bool:
    """Whether there may be anything to replay."""
    return Selection(durable_context(), draft, None, partial(visibility.is_visible, user)).count(1) > 0


def labels(user: Any, instance_ids: Collection[str]) -> dict[str, Label]:
    rows = visibility.instances(user).filter(id__in=instance_ids)
    return {id_: Label(*rest) for id_, *rest in rows.values_list("id", *Label._fields)}


def _run(user: Any, draft: Draft, **selection: Any) -> BacktestRun:
    return BacktestRun(durable_context(), draft, may_see=partial(visibility.is_visible, user), **selection)


def _for_one_step(run: BacktestRun) -> Iterator[Outcome]:
    enough = time.thread_time() + STEP_SECONDS
    for outcome in run.outcomes(LONGEST_STEP):
        yield outcome
        if time.thread_time() >= enough:
            return


def _moment(since: str | None) -> datetime | None:
    return arguments.since(since, durable_context().now())


def _read(cursor: str, salt: str) -> tuple[datetime | None, int, Position]:
    try:
        start, total, *position = signing.loads(cursor, salt=salt)
    except (signing.BadSignature, UnicodeError):
        raise InvalidInput(
            "The cursor is not of this backtest. Send the same file, since and limit with every step, or "
            "begin again without a cursor."
        ) from None
    return start and datetime.fromisoformat(start), total, Position(*position)


@contextmanager
def _counted(user: Any) -> Iterator[None]:
    with _lock:
        if len(_working_for) >= MAX_AT_ONCE or _working_for.count(user.pk) >= MAX_FOR_ONE_USER:
            raise Busy("This server is at work on other backtests. Try again in a moment.")
        _working_for.append(user.pk)
    try:
        yield
    finally:
        with _lock:
            _working_for.remove(user.pk)
