"""A calendar says on which days, and at which hours of them, people work."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import date
from functools import cached_property
from typing import Any, Self
from zoneinfo import ZoneInfo

from workflow_engine.calendars import regions
from workflow_engine.calendars.notation import WEEKDAYS, Days, Hours, read_days, read_hours, read_week
from workflow_engine.calendars.zones import zone_of
from workflow_engine.errors import InvalidInput
from workflow_engine.text import nearest, shortened

USUAL_HOURS = "09:00-17:00"
MAX_LISTED_DAYS = 500
_NAME = re.compile(r"\w([\w .-]{0,58}\w)?")
_ZONE = re.compile(r"[A-Z][\w/+-]{1,63}", re.ASCII)
"""This keeps out paths, and `localtime`, which would make a result depend on the machine."""


@dataclass(frozen=True)
class Calendar:
    """`Calendar.of` makes one from what a person wrote, and checks it."""

    name: str
    based_on: str | None = None
    """The code of the country or region whose holidays it keeps."""
    zone: str | None = None
    hours: Mapping[str, str] | None = None
    """By weekday. None means `USUAL_HOURS` on each day that is no weekend there."""
    days_off: Sequence[str] = field(default_factory=list)
    extra_days: Sequence[str] = field(default_factory=list)
    """Days that are worked although they are a weekend, a holiday or among `days_off`."""

    @classmethod
    def of(cls, name: object, settings: object) -> Self:
        name = read_name(name)
        keys = [declared.name for declared in fields(cls)][1:]
        if not isinstance(settings, Mapping) or set(settings) - set(keys):
            raise InvalidInput(f"The calendar '{name}' is a mapping with the keys {', '.join(keys)}.")
        based_on, zone, hours = settings.get("based_on"), settings.get("zone"), settings.get("hours")
        based_on = read_code(based_on) if based_on else None
        if not (zone := zone or (based_on and zone_of(based_on))):
            raise InvalidInput(f"The calendar '{name}' needs a zone, such as Europe/Berlin.")
        week = None if hours is None else read_week(hours)
        days = (_listed(key, settings.get(key) or ()) for key in ("days_off", "extra_days"))
        return cls(name, based_on, read_zone(zone).key, week, *days)

    @property
    def settings(self) -> dict[str, Any]:
        """Everything but the name, as JSON data that `of` takes."""
        return {key: value for key, value in asdict(self).items() if key != "name"}

    def time_zone(self) -> ZoneInfo:
        if self.zone is None:
            raise InvalidInput(
                f"The calendar {self.name} has no single time zone. Give a zone too, such as "
                "America/New_York, or name a region that has one."
            )
        return read_zone(self.zone)

    def hours_on(self, day: date) -> Hours:
        """The working periods of a day. A day off has none."""
        own = self._week[day.weekday()]
        usual = own or next(filter(None, self._week))
        if any(days.includes(day) for days in self._extra_days):
            return usual
        if any(days.includes(day) for days in self._days_off):
            return ()
        if self.based_on:
            year = regions.year_of(self.based_on, day.year)
            if day in year.worked_weekends:
                return usual
            if day in year.holidays:
                return ()
        return () if self.is_weekend(day) else own

    def is_weekend(self, day: date) -> bool:
        if self.hours:
            return not self._week[day.weekday()]
        if self.based_on:
            return day in regions.year_of(self.based_on, day.year).weekends
        return WEEKDAYS[day.weekday()] in ("saturday", "sunday")

    @cached_property
    def _week(self) -> list[Hours]:
        return [read_hours(self.hours.get(day, "") if self.hours else USUAL_HOURS) for day in WEEKDAYS]

    @cached_property
    def _days_off(self) -> list[Days]:
        return [read_days(text) for text in self.days_off]

    @cached_property
    def _extra_days(self) -> list[Days]:
        return [read_days(text) for text in self.extra_days]


def _listed(key: str, entries: object) -> list[str]:
    if not isinstance(entries, list | tuple) or len(entries) > MAX_LISTED_DAYS:
        raise InvalidInput(f"'{key}' must be a list of at most {MAX_LISTED_DAYS} days or ranges of days.")
    texts = [" ".join(str(entry).split()) for entry in entries]
    for text in texts:
        read_days(text)
    return texts


def read_name(name: object) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InvalidInput("A calendar's name has 1 to 60 letters, digits, spaces, points and hyphens.")
    if regions.looks_like_code(name):
        raise InvalidInput(f"'{name}' looks like the code of a country or region. Choose another name.")
    return name


def read_code(code: object) -> str:
    if not regions.is_code(text := str(code)):
        raise InvalidInput(f"'{shortened(text, 40)}' is not the code of a country or region.{hint(text, [])}")
    return text


def read_zone(name: object) -> ZoneInfo:
    try:
        if isinstance(name, str) and _ZONE.fullmatch(name):
            return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        pass
    raise InvalidInput(
        f"'{shortened(str(name), 60)}' is not a time zone. Use a name such as Europe/Berlin or UTC."
    )


def hint(written: str, names: Sequence[str]) -> str:
    """A sentence that offers what may have been meant. Regions are spelt too much alike to guess at one."""
    code = re.sub("^UK", "GB", written[:60].upper().replace("_", "-"))
    if near := code if regions.is_code(code) else nearest(written[:60], names):
        return f" Did you mean '{near}'?"
    country = code.partition("-")[0]
    if not regions.is_code(country):
        return ""
    known = [found.partition("-")[2] for found in regions.codes() if found.startswith(f"{country}-")]
    if not known:
        return f" Did you mean '{country}'?"
    return f" The regions of {country} are {shortened(', '.join(known), 240)}."
