"""Writes the steps that move the clock."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from workflow_engine.testing.player import Player
from workflow_engine.testing.trace import duration_text

Step = dict[str, Any]


class WholeSeconds:
    """Times as a person would write them. Timers fire when they are due."""

    @staticmethod
    def written(moment: datetime) -> datetime:
        return moment.replace(microsecond=0)

    def until(self, player: Player, moment: datetime) -> Iterator[Step]:
        if (length := self.written(moment) - player.clock.now) > timedelta():
            yield {"advance": duration_text(length)}

    def firing(self, player: Player, moment: datetime) -> Iterator[Step]:
        """The next move of the clock fires it, unless the clock is there already."""
        if player.inspector.has_overdue_timers():
            yield {"advance": "0s"}


class ExactTimes(WholeSeconds):
    """Times to the microsecond. A timer fires when it really did, which is always a little late."""

    @staticmethod
    def written(moment: datetime) -> datetime:
        return moment

    def until(self, player: Player, moment: datetime) -> Iterator[Step]:
        if (length := moment - player.clock.now) > timedelta():
            text = _exact_text(length)
            yield {"advance": {"duration": text, "timers": False} if _is_due(player, moment) else text}

    def firing(self, player: Player, moment: datetime) -> Iterator[Step]:
        yield from self.until(player, moment)
        yield from super().firing(player, moment)


def _is_due(player: Player, moment: datetime) -> bool:
    due = player.next_due()
    return bool(due and due <= moment) or player.inspector.has_overdue_timers()


def _exact_text(length: timedelta) -> str:
    rest = length % timedelta(minutes=1)
    seconds = f"{rest.total_seconds():f}".rstrip("0").rstrip(".")
    parts = (duration_text(length - rest) if length > rest else "", f"{seconds}s" if rest else "")
    return " ".join(filter(None, parts))
