"""Finds a calendar by name. Codes are known everywhere; the host of an evaluation supplies the others."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

from workflow_engine.calendars import regions
from workflow_engine.calendars.calendar import Calendar, hint, read_zone
from workflow_engine.calendars.zones import zone_of
from workflow_engine.errors import InvalidInput
from workflow_engine.text import shortened

Source = Callable[[], Mapping[str, Calendar]]
"""Gives the calendars that admins have defined, by name. It is only asked when one is needed."""

current: ContextVar[Source] = ContextVar("calendars", default=dict)


class UnknownCalendar(InvalidInput):
    """The name is neither a code nor that of a defined calendar."""


@contextmanager
def using(source: Source) -> Iterator[None]:
    token = current.set(source)
    try:
        yield
    finally:
        current.reset(token)


def find(name: str, zone: str | None = None) -> Calendar:
    """`zone` replaces the calendar's own."""
    if regions.is_code(name):
        calendar = Calendar(name, name, zone_of(name))
    elif name in (defined := current.get()()):
        calendar = defined[name]
    else:
        remedy = hint(name, list(defined)) or " Use a code such as DE or US-NY, or have an admin define it."
        raise UnknownCalendar(f"There is no calendar '{shortened(name, 60)}'.{remedy}")
    return replace(calendar, zone=read_zone(zone).key) if zone else calendar
