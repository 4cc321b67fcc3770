"""Converts between FEEL's temporal values and those of Python's `datetime` module."""

from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import Any

from workflow_engine.feel.clock import DAY, HOUR, MAX_OFFSET_SECONDS, MINUTE, SECOND, find_zone, known_zone
from workflow_engine.feel.errors import FeelError
from workflow_engine.feel.temporal import Date, DateTime, DayTimeDuration, Temporal, Time, YearMonthDuration

_MICROSECOND = timedelta(microseconds=1)


class _Precise:
    """A Python value that remembers the nanoseconds it cannot hold, so that storing it loses nothing."""

    exact: Temporal | None = None

    def __str__(self) -> str:
        return str(self.exact) if self.exact else super().__str__()


class PreciseTime(_Precise, time):
    pass


class PreciseDateTime(_Precise, datetime):
    pass


class PreciseDuration(_Precise, timedelta):
    pass


def from_native(value: date | time | timedelta) -> Temporal:
    if isinstance(value, _Precise) and value.exact:
        return value.exact
    if isinstance(value, timedelta):
        return DayTimeDuration(value // _MICROSECOND * 1000)
    if not isinstance(value, datetime | time):
        return Date(value.toordinal())
    nanos = value.hour * HOUR + value.minute * MINUTE + value.second * SECOND + value.microsecond * 1000
    shift = value.utcoffset()
    offset = None if shift is None else int(shift.total_seconds())
    if abs(offset or 0) > MAX_OFFSET_SECONDS:
        raise FeelError(f"the time offset of {value} is more than 18 hours")
    key = getattr(value.tzinfo, "key", None)
    zone = key if key and known_zone(key) else None
    if isinstance(value, time):
        return Time(nanos, None if zone else offset, zone)
    moment = DateTime(value.toordinal() * DAY + nanos, offset)
    return DateTime.at(moment.instant, zone) if zone else moment


def to_native(value: Temporal) -> Any:
    """Returns the Python value, or the FEEL value itself where Python has none (months, far years)."""
    if isinstance(value, YearMonthDuration):
        return value
    if isinstance(value, Date):
        return date.fromordinal(value.ordinal) if _fits_python(value) else value
    precise = bool(value.nanos % 1000)
    native: Any
    if isinstance(value, DayTimeDuration):
        if abs(value.nanos) // DAY >= timedelta.max.days:
            return value
        native = (PreciseDuration if precise else timedelta)(microseconds=value.nanos // 1000)
    elif isinstance(value, Time):
        native = (PreciseTime if precise else time)(*_clock(value))
    elif _fits_python(value.date()):
        fields = (*value.date().parts(), *_clock(value.time()))
        native = (PreciseDateTime if precise else datetime)(*fields, fold=int(value.is_repeated()))
    else:
        return value
    if precise:
        native.exact = value
    return native


def _fits_python(day: Date) -> bool:
    return 1 <= day.ordinal <= date.max.toordinal()


def _clock(value: Time) -> tuple[int, int, int, int, tzinfo | None]:
    hour, minute, second, nanos = value.parts()
    fixed = None if value.offset is None else timezone(timedelta(seconds=value.offset))
    return hour, minute, second, nanos // 1000, find_zone(value.zone) if value.zone else fixed
