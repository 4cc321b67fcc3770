"""Dates, times and durations as whole numbers.

Python's own classes stop at microseconds and at the years 1 to 9999; FEEL's do not. The calendar repeats
every 400 years, so a far year borrows the calendar and the zone rules of a year that Python knows.
"""

from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from workflow_engine.feel.clock import DAY, HOUR, MINUTE, SECOND, find_zone
from workflow_engine.feel.errors import Undefined

MAX_YEAR = 999_999_999
_CYCLE_DAYS = 146_097
_LAST_ORDINAL = date.max.toordinal()


@dataclass(frozen=True, slots=True)
class Date:
    ordinal: int
    """The number of the day, where 0001-01-01 is 1."""

    @staticmethod
    def of(year: int, month: int, day: int) -> "Date":
        _check_year(year)
        cycles, near_year = divmod(year, 400)
        if not 1 <= month <= 12 or not 1 <= day <= monthrange(near_year + 400, month)[1]:
            raise Undefined(f"the calendar has no day {day} in month {month} of {year}")
        return Date(date(near_year + 400, month, day).toordinal() + (cycles - 1) * _CYCLE_DAYS)

    def near(self) -> date:
        """The same day of the 400-year cycle, in a year that Python knows."""
        return date.fromordinal(_near_ordinal(self.ordinal))

    def parts(self) -> tuple[int, int, int]:
        near = self.near()
        return near.year + (self.ordinal - near.toordinal()) // _CYCLE_DAYS * 400, near.month, near.day

    def plus_months(self, months: int) -> "Date":
        year, month, day = self.parts()
        year, month = divmod(year * 12 + month - 1 + months, 12)
        return Date.of(year, month + 1, min(day, monthrange(year % 400 + 400, month + 1)[1]))

    def plus(self, nanos: int) -> "Date":
        moved = Date(self.ordinal + nanos // DAY)
        _check_year(moved.parts()[0])
        return moved

    def midnight(self) -> "DateTime":
        """The start of the day in UTC, which is what a date means beside a date and time."""
        return DateTime(self.ordinal * DAY, 0)

    def __str__(self) -> str:
        year, month, day = self.parts()
        return f"{'-' if year < 0 else ''}{abs(year):04}-{month:02}-{day:02}"


@dataclass(frozen=True, slots=True)
class Time:
    nanos: int
    offset: int | None = None
    """Seconds east of UTC. A time in a named zone has none, because that depends on the day."""
    zone: str | None = None

    def parts(self) -> tuple[int, int, int, int]:
        return self.nanos // HOUR, self.nanos // MINUTE % 60, self.nanos // SECOND % 60, self.nanos % SECOND

    def plus(self, nanos: int) -> "Time":
        return Time((self.nanos + nanos) % DAY, self.offset, self.zone)

    def __str__(self) -> str:
        hour, minute, second, nanos = self.parts()
        place = f"@{self.zone}" if self.zone else _offset_text(self.offset)
        return f"{hour:02}:{minute:02}:{second:02}{_fraction_text(nanos)}{place}"


@dataclass(frozen=True, slots=True)
class DateTime:
    nanos: int
    """The reading of the local clock: the date's ordinal in nanoseconds, plus the time of day."""
    offset: int | None = None
    zone: str | None = None

    @staticmethod
    def of(day: Date, time: Time) -> "DateTime":
        nanos = day.ordinal * DAY + time.nanos
        if time.zone is None:
            return DateTime(nanos, time.offset)
        # By way of the instant, so that a reading that the clocks skipped moves forward.
        offset = _seconds(_near_datetime(nanos).replace(tzinfo=find_zone(time.zone)))
        return DateTime.at(nanos - offset * SECOND, time.zone)

    @staticmethod
    def at(instant: int, zone: str) -> "DateTime":
        offset = _seconds(_near_datetime(instant).replace(tzinfo=UTC).astimezone(find_zone(zone)))
        return DateTime(instant + offset * SECOND, offset, zone)

    @property
    def instant(self) -> int:
        return self.nanos - (self.offset or 0) * SECOND

    def date(self) -> Date:
        return Date(self.nanos // DAY)

    def time(self) -> Time:
        return Time(self.nanos % DAY, None if self.zone else self.offset, self.zone)

    def plus(self, nanos: int) -> "DateTime":
        _check_year(Date((self.nanos + nanos) // DAY).parts()[0])
        if self.zone:
            return DateTime.at(self.instant + nanos, self.zone)
        return DateTime(self.nanos + nanos, self.offset)

    def plus_months(self, months: int) -> "DateTime":
        return DateTime.of(self.date().plus_months(months), self.time()) if months else self

    def is_repeated(self) -> bool:
        """Whether this is the second time that the zone's clocks show this reading."""
        return self.zone is not None and DateTime.of(self.date(), self.time()) != self

    def isoformat(self) -> str:
        return str(DateTime(self.nanos, self.offset))

    def __str__(self) -> str:
        return f"{self.date()}T{self.time()}"


@dataclass(frozen=True, slots=True)
class DayTimeDuration:
    nanos: int

    def __post_init__(self) -> None:
        if abs(self.nanos) > 2 * MAX_YEAR * 366 * DAY:
            raise Undefined("the duration is too long")

    def __str__(self) -> str:
        days, rest = divmod(abs(self.nanos), DAY)
        hours, minutes, seconds, nanos = Time(rest).parts()
        clock = f"{hours}H" * bool(hours) + f"{minutes}M" * bool(minutes)
        if seconds or nanos or not self.nanos:
            clock += f"{seconds}{_fraction_text(nanos)}S"
        return "-" * (self.nanos < 0) + "P" + f"{days}D" * bool(days) + f"T{clock}" * bool(clock)


@dataclass(frozen=True, slots=True)
class YearMonthDuration:
    """A duration in calendar months, which `timedelta` cannot express."""

    months: int

    def __post_init__(self) -> None:
        if abs(self.months) > 2 * MAX_YEAR * 12:
            raise Undefined("the duration is too long")

    def __str__(self) -> str:
        years, months = divmod(abs(self.months), 12)
        sign = "-" if self.months < 0 else ""
        return f"{sign}P" + f"{years}Y" * bool(years) + f"{months}M" * bool(months or not years)


Temporal = Date | Time | DateTime | DayTimeDuration | YearMonthDuration


def span(start: Time | DateTime, end: Time | DateTime) -> int:
    """Nanoseconds between two times, or two dates and times."""
    (first, first_offset), (last, last_offset) = (start.nanos, start.offset), (end.nanos, end.offset)
    if first_offset is not None and last_offset is not None:
        return last - first - (last_offset - first_offset) * SECOND
    if first_offset == last_offset and start.zone == end.zone:
        return last - first
    raise Undefined(f"cannot relate {start} to {end}: give both a time offset, or neither")


def _check_year(year: int) -> None:
    if abs(year) > MAX_YEAR:
        raise Undefined("the year is out of range")


def _near_ordinal(ordinal: int) -> int:
    # A few days' margin at both ends leaves room for any offset.
    if ordinal < 7:
        return ordinal % _CYCLE_DAYS + _CYCLE_DAYS
    if ordinal > _LAST_ORDINAL - 7:
        return ordinal % _CYCLE_DAYS + 23 * _CYCLE_DAYS
    return ordinal


def _near_datetime(nanos: int) -> datetime:
    return datetime.fromordinal(_near_ordinal(nanos // DAY)) + timedelta(seconds=nanos % DAY // SECOND)


def _seconds(moment: datetime) -> int:
    return (moment.utcoffset() or timedelta()) // timedelta(seconds=1)


def _fraction_text(nanos: int) -> str:
    return f".{nanos:09}".rstrip("0") if nanos else ""


def _offset_text(offset: int | None) -> str:
    if not offset:
        return "" if offset is None else "Z"
    hours, minutes, seconds, _ = Time(abs(offset) * SECOND).parts()
    return f"{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}" + f":{seconds:02}" * bool(seconds)
