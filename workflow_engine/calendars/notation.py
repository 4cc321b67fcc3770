"""How a calendar's hours and days are written."""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from workflow_engine.errors import InvalidInput
from workflow_engine.text import shortened

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
Hours = tuple[tuple[timedelta, timedelta], ...]
"""The working periods of a day, as times on the wall clock, in order."""

_TIME = r"\s*([0-9]{1,2})(?::([0-5][0-9]))?\s*"
_PERIOD = re.compile(f"{_TIME}[-–]{_TIME}")
_DAY = r"((?:[0-9]{4}-)?[0-9]{2}-[0-9]{2})"
_DAYS = re.compile(rf"{_DAY}(?:(?: ?\.\. ?| to ){_DAY})?(?: (?!.*[0-9]-[0-9])[^\0]{{1,100}})?")
"""A note holds no date, so that a range that is written in another way does not pass for its first day."""
_LEAP_YEAR = "2000-"


def read_hours(text: object) -> Hours:
    """Reads `09:00-12:00, 13:00-17:00`. Empty text is a day without work."""
    if not isinstance(text, str):
        raise InvalidInput("Working hours must be text, such as '09:00-12:00, 13:00-17:00'.")
    periods = sorted(_period(part) for part in text.split(",") if part.strip())
    if any(later[0] < earlier[1] for earlier, later in pairwise(periods)):
        raise InvalidInput(f"The working hours '{shortened(text, 60)}' overlap. Give each time once.")
    return tuple(periods)


def _period(text: str) -> tuple[timedelta, timedelta]:
    subject = f"'{shortened(text.strip(), 40)}' is not a period of work."
    if not (match := _PERIOD.fullmatch(text)):
        raise InvalidInput(f"{subject} Write it like 09:00-17:00.")
    start, end = (timedelta(hours=int(match[n]), minutes=int(match[n + 1] or 0)) for n in (1, 3))
    if not start < end <= timedelta(days=1):
        raise InvalidInput(f"{subject} It must end after it begins, by 24:00. Divide a night at midnight.")
    return start, end


def write_hours(hours: Hours) -> str:
    def clock(time: timedelta) -> str:
        return "{:02}:{:02}".format(*divmod(time // timedelta(minutes=1), 60))

    return ", ".join(f"{clock(start)}-{clock(end)}" for start, end in hours)


def read_week(week: object) -> dict[str, str]:
    """Gives the hours by weekday. A key is a weekday or a range, such as `monday` or `mon-fri`."""
    if not isinstance(week, Mapping):
        raise InvalidInput("'hours' must be a mapping, such as {mon-fri: 09:00-17:00}.")
    hours: dict[int, str] = {}
    for key, text in week.items():
        ends = [_weekday(word) for word in str(key).split("-", 1)]
        for step in range((ends[-1] - ends[0]) % 7 + 1):
            if (day := (ends[0] + step) % 7) in hours:
                raise InvalidInput(f"{WEEKDAYS[day].title()} has its hours twice. Give them once.")
            hours[day] = write_hours(read_hours("" if text is None else text))
    if not any(hours.values()):
        raise InvalidInput("The calendar has no working hours. Give some for at least one weekday.")
    return {WEEKDAYS[day]: text for day, text in sorted(hours.items()) if text}


def _weekday(word: str) -> int:
    for number, name in enumerate(WEEKDAYS):
        if word.strip().lower() in (name, name[:3]):
            return number
    raise InvalidInput(f"'{shortened(word, 40)}' is not a weekday. Write it like monday, mon or mon-fri.")


class Days(NamedTuple):
    """A day or a range of days, once or every year."""

    first: date
    last: date
    yearly: bool

    def includes(self, day: date) -> bool:
        if not self.yearly:
            return self.first <= day <= self.last
        day = day.replace(year=self.first.year)
        if self.first <= self.last:
            return self.first <= day <= self.last
        return day >= self.first or day <= self.last


def read_days(text: str) -> Days:
    """Reads `2030-12-24`, `12-24` for every year, or `12-24 to 01-02`. A note may follow."""
    try:
        if match := _DAYS.fullmatch(text):
            first, last = match[1], match[2] or match[1]
            yearly = len(first) == len("12-24")
            year = _LEAP_YEAR if yearly else ""
            days = Days(date.fromisoformat(year + first), date.fromisoformat(year + last), yearly)
            if yearly or days.first <= days.last:
                return days
    except ValueError:
        pass
    raise InvalidInput(
        f"'{shortened(text, 60)}' is not a day or a range of days. Write it like 2030-12-24, "
        "12-24 for every year, or 2030-08-01 to 2030-08-14."
    )
