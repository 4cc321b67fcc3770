"""Working time as a due date, a timer, a reminder or an escalation gives it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal, InvalidOperation
from typing import Any

from workflow_engine.calendars import counting, lookup
from workflow_engine.calendars.calendar import read_zone
from workflow_engine.definition.model import Node, Timer, WorkingTime
from workflow_engine.errors import InvalidInput
from workflow_engine.text import shortened


def is_working_time(timer: Timer) -> bool:
    return timer.working_days is not None or timer.working_hours is not None


def settings_of(time: WorkingTime, due: object = None) -> dict[str, Any]:
    """The keys that are set. Without a calendar, it is counted in that of the task's `due`."""
    own = time.model_dump(exclude_none=True)
    if time.calendar is None and isinstance(due, WorkingTime):
        return due.model_dump(include={"calendar", "zone"}, exclude_none=True) | own
    return own


@dataclass(frozen=True)
class WorkingSpan:
    """A length of working time with literal settings. Its calendar is looked up only when it is counted."""

    amount: Decimal
    unit: str
    """`day` or `hour`."""
    calendar: str
    zone: str | None = None

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "WorkingSpan":
        units = [unit for unit in ("day", "hour") if settings.get(f"working_{unit}s") is not None]
        if len(units) != 1:
            raise InvalidInput("Give either 'working_days' or 'working_hours'.")
        if not settings.get("calendar"):
            raise InvalidInput("Working time needs a 'calendar', such as DE, US-NY or one of your own.")
        if zone := settings.get("zone"):
            read_zone(zone)
        return cls(_amount(settings[f"working_{units[0]}s"], units[0]), units[0], settings["calendar"], zone)

    def after(self, start: datetime, sign: int = 1) -> datetime:
        count = counting.days_after if self.unit == "day" else counting.hours_after
        return count(lookup.find(self.calendar, self.zone), start, sign * self.amount)

    def last_part(self, start: datetime, end: datetime, parts: int) -> datetime:
        """When the last of some equal parts of the working time between two moments begins."""
        calendar = lookup.find(self.calendar, self.zone)
        hours = counting.hours_between(calendar, start, end)
        return min(end, counting.hours_after(calendar, start, hours - hours / parts))

    def __str__(self) -> str:
        return f"{self.amount} working {self.unit}{'s' * (self.amount != 1)} in {self.calendar}"


def _amount(value: object, unit: str) -> Decimal:
    try:
        amount = Decimal(str(value))
    except InvalidOperation:
        amount = Decimal("NaN")
    subject = f"'working_{unit}s' cannot be '{shortened(str(value), 40)}'."
    most = counting.MAX_DAYS * (24 if unit == "hour" else 1)
    if not amount.is_finite() or not 0 <= amount <= most:
        raise InvalidInput(f"{subject} Give a number from 0, for {counting.MAX_YEARS} years at most.")
    if unit == "day" and amount != amount.to_integral_value():
        raise InvalidInput(f"{subject} Give whole days, or else 'working_hours'.")
    return amount


def times_of(node: Node) -> Iterator[tuple[str, str | WorkingTime]]:
    """Yields a user task's due date and the times that count from it, each after its key."""
    if node.due:
        yield "due", node.due
    yield from (("remind", time) for time in node.remind)
    if node.escalate and node.escalate.after:
        yield "escalate", node.escalate.after
