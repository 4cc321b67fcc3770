"""Functions that count working days and working hours in a calendar."""

from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from workflow_engine.calendars import Calendar, counting, lookup
from workflow_engine.errors import InvalidInput
from workflow_engine.feel import tree
from workflow_engine.feel.clock import DAY
from workflow_engine.feel.errors import FeelError
from workflow_engine.feel.functions import define
from workflow_engine.feel.run import Run
from workflow_engine.feel.temporal import Date, DateTime

NAMES = ("working days", "working_days", "working hours", "working_hours")
_PARAMETERS = "from: date|date and time, n: number, calendar: string, zone?: string|null"
_STEPS, _STEPS_PER_DAY = 300, 30
_MICROSECOND = 1_000

Count = Callable[[Calendar, datetime, Decimal], datetime]


def _after(
    run: Run, count: Count, start: Date | DateTime, amount: Decimal, name: str, zone: str | None = None
) -> Date | DateTime:
    """A fault stops the evaluation. As a null, it would let a condition on a deadline pass for false."""
    try:
        end = _counted(count, start, amount, lookup.find(name, zone))
    except InvalidInput as error:
        raise FeelError(str(error)) from error
    except (OverflowError, ValueError):
        raise FeelError("Working time can be counted only within the years 2 to 9998.") from None
    run.spend(_STEPS_PER_DAY * abs(_ordinal(end) - _ordinal(start)))
    return end


def _ordinal(value: Date | DateTime) -> int:
    return value.ordinal if isinstance(value, Date) else value.date().ordinal


def _counted(count: Count, start: Date | DateTime, amount: Decimal, calendar: Calendar) -> Date | DateTime:
    if isinstance(start, Date) and count is counting.days_after:
        return Date(counting.day_after(calendar, date.fromordinal(start.ordinal), amount).toordinal())
    zone, moment = calendar.time_zone(), start.midnight() if isinstance(start, Date) else start
    is_local = isinstance(start, Date) or start.offset is None
    clock = datetime.min + timedelta(microseconds=(moment.instant - DAY) // _MICROSECOND)
    end = count(calendar, clock.replace(tzinfo=zone if is_local else UTC), amount)
    since = (end.replace(tzinfo=None) - datetime.min) // timedelta.resolution
    zoned = DateTime.at(DAY + since * _MICROSECOND, zone.key)
    return DateTime(zoned.nanos) if isinstance(start, DateTime) and is_local else zoned


def _define(name: str, count: Count) -> None:
    define(name, _PARAMETERS, lambda run, *arguments: _after(run, count, *arguments), _STEPS)


for _name in NAMES:
    _define(_name, counting.days_after if _name.endswith("days") else counting.hours_after)


def calendars_in(root: tree.Node) -> Iterator[str]:
    """Yields the calendars that an expression names in so many words."""
    for node in root.walk():
        match node:
            case tree.Call(tree.Name(name), arguments, names) if name in NAMES:
                given = dict(zip(names or ("from", "n", "calendar"), arguments, strict=False))
                match given.get("calendar"):
                    case tree.Literal(str(calendar)):
                        yield calendar
