"""Finds steps with which a player does what a replay did, or says why there are none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from workflow_engine.errors import WorkflowError
from workflow_engine.runtime.backtests.records import Replayed
from workflow_engine.testing.player import Player
from workflow_engine.testing.replays.checking import first_difference, holding_keys
from workflow_engine.testing.replays.times import ExactTimes, Step, WholeSeconds
from workflow_engine.testing.replays.writer import NoStep, StepWriter


class Playing(Protocol):
    """A player with the process deployed, and the way in which its owner takes a step."""

    player: Player

    def take(self, step: Step) -> None: ...


@dataclass(frozen=True)
class Followed:
    now: datetime
    """Where the clock starts."""
    steps: list[Step]
    """The player has taken each of them."""
    difference: str | None = None
    """How their run differs from the replay, if it does."""
    ends_early: bool = False
    """The replay has inputs after these steps."""
    with_keys: Sequence[str] = ()
    """The variables that hold an idempotency key, and so have another value in each run."""


def follow(replayed: Replayed, instance_id: str, begin: Callable[[datetime], Playing]) -> Followed:
    """Times are written to the second, unless the run then comes out differently."""
    plain = _follow(replayed, instance_id, begin, WholeSeconds())
    if not plain.difference:
        return plain
    exact = _follow(replayed, instance_id, begin, ExactTimes())
    return plain if exact.difference and _answers(exact) <= _answers(plain) else exact


def _answers(followed: Followed) -> int:
    return sum("advance" not in step for step in followed.steps)


def _follow(
    replayed: Replayed, instance_id: str, begin: Callable[[datetime], Playing], times: WholeSeconds
) -> Followed:
    now = times.written(replayed.instances[instance_id].instance.created_at)
    playing, steps = begin(now), []
    writer = StepWriter(replayed, instance_id, playing.player, times)
    try:
        for step in writer.steps():
            playing.take(step)
            steps.append(step)
    except NoStep as error:
        return Followed(now, steps, str(error), ends_early=True)
    except WorkflowError as error:
        return Followed(now, steps, f"The next step is refused. {error}", ends_early=True)
    members, player = writer.members, playing.player
    return Followed(now, steps, first_difference(members, player), with_keys=holding_keys(members, player))
