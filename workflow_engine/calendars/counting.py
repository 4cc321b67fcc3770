"""Counts working days and working hours in a calendar. docs/calendars.md states the rules."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from itertools import islice

from workflow_engine.calendars.calendar import Calendar
from workflow_engine.errors import InvalidInput

MAX_YEARS = 10
MAX_DAYS = 366 * MAX_YEARS
_YEARS = range(2, 9999)
"""Those in which any day can be given in any zone."""


def day_after(calendar: Calendar, start: date, days: Decimal) -> date:
    """The working day that is `days` after `start`. Zero gives the first one from `start` on."""
    if abs(days) > MAX_DAYS:
        raise _too_far()
    if days != days.to_integral_value():
        raise InvalidInput(f"{days} is not a whole number of working days. Give working hours instead.")
    walk = islice(_days_from(start, -1 if days < 0 else 1), 1 if days else 0, None)
    working = (day for day in walk if calendar.hours_on(day))
    return next(islice(working, max(int(abs(days)) - 1, 0), None))


def days_after(calendar: Calendar, start: datetime, days: Decimal) -> datetime:
    """The same time of day some working days later, moved into that day's working hours."""
    if not days:
        return hours_after(calendar, start, days)
    local = _local(calendar, start)
    day = day_after(calendar, local.date(), days)
    periods, own = calendar.hours_on(day), calendar.hours_on(local.date())
    clock = local - datetime.combine(local, time())
    if not own:
        clock = periods[-1][1] if days > 0 else periods[0][0]
    elif clock < own[0][0]:
        clock = periods[0][0]
    elif clock > own[-1][1]:
        clock = periods[-1][1]
    elif days > 0:
        clock = next((max(clock, begin) for begin, end in periods if clock <= end), periods[-1][1])
    else:
        clock = next((min(clock, end) for begin, end in periods[::-1] if clock >= begin), periods[0][0])
    return _moment(calendar, day, clock)


def hours_after(calendar: Calendar, start: datetime, hours: Decimal) -> datetime:
    """The moment by which that much working time has passed. Zero gives the first working moment."""
    if abs(hours) > 24 * MAX_DAYS:
        raise _too_far()
    left, forwards = timedelta(seconds=round(abs(hours) * 3600)), hours >= 0
    direction = 1 if forwards else -1
    days = _days_from(_local(calendar, start).date(), direction)
    start = start.astimezone(UTC)
    while True:
        day = next(days)
        for period in calendar.hours_on(day)[::direction]:
            begin, end = (_moment(calendar, day, clock) for clock in period)
            begin, end = (max(begin, start), end) if forwards else (begin, min(end, start))
            if begin < end:
                if left <= end - begin:
                    return begin + left if forwards else end - left
                left -= end - begin


def hours_between(calendar: Calendar, start: datetime, end: datetime) -> Decimal:
    """The working hours from one moment to a later one."""
    first, last = _local(calendar, start).date(), _local(calendar, end).date()
    total = timedelta(0)
    for day in (first + timedelta(distance) for distance in range((last - first).days + 1)):
        for period in calendar.hours_on(day):
            opens, closes = (_moment(calendar, day, clock) for clock in period)
            total += max(min(closes, end) - max(opens, start), timedelta(0))
    return Decimal(total // timedelta(seconds=1)) / 3600


def _days_from(start: date, direction: int) -> Iterator[date]:
    """It ends by raising, so that no count can go on for ever."""
    for distance in range(MAX_DAYS + 1):
        day = start + timedelta(distance * direction)
        _check_year(day)
        yield day
    raise _too_far()


def _local(calendar: Calendar, moment: datetime) -> datetime:
    _check_year(moment)
    return moment.astimezone(calendar.time_zone()).replace(tzinfo=None)


def _moment(calendar: Calendar, day: date, clock: timedelta) -> datetime:
    return (datetime.combine(day, time(), calendar.time_zone()) + clock).astimezone(UTC)


def _check_year(day: date) -> None:
    if day.year not in _YEARS:
        raise InvalidInput(f"Working time cannot be counted in the year {day.year}.")


def _too_far() -> InvalidInput:
    return InvalidInput(f"Working time is counted for {MAX_YEARS} years at most. Give a smaller number.")
