"""The calendars that admins define."""

from dataclasses import dataclass

from workflow_engine.api.http.inputs import Reasoned
from workflow_engine.api.http.pages import Page, single_page
from workflow_engine.api.http.routes import ApiRequest, Routes
from workflow_engine.queries import calendars
from workflow_engine.users.roles import Capability

routes = Routes("Calendars", "Working hours and days off, for due dates and timers")


class CalendarSettings(Reasoned):
    name: str
    based_on: str | None = None
    """The code of the country or region whose holidays it keeps, such as `DE-BY`."""
    zone: str | None = None
    """It may be left out if `based_on` has a single time zone."""
    hours: dict[str, str] | None = None
    """By weekday, such as `{"mon-thu": "08:00-12:00, 13:00-17:00", "fri": "08:00-12:00"}`."""
    days_off: list[str] | None = None
    """`2030-12-24`, `12-24` for every year, or `2030-08-01 to 2030-08-14`. A note may follow."""
    extra_days: list[str] | None = None
    """Days that are worked all the same."""


@dataclass
class Calendar:
    name: str
    based_on: str | None
    zone: str
    hours: dict[str, str] | None
    days_off: list[str]
    extra_days: list[str]


@routes.add("GET calendars/", Capability.VIEW)
def list_calendars(call: ApiRequest) -> Page[Calendar]:
    """List the defined calendars

    The codes of countries and regions need no defining, and are not listed.
    """
    return single_page(Calendar(found.name, **found.settings) for found in calendars.defined(call.user))


@routes.add("POST calendars/", Capability.ADMINISTER)
def define_calendar(call: ApiRequest, body: CalendarSettings) -> Calendar:
    """Define a calendar, or replace the one of that name

    Dates that have been computed stay as they are.
    """
    defined = call.engine.calendars.define(**body.model_dump(), actor=call.actor)
    return Calendar(defined.name, **defined.settings)


@routes.add("GET calendars/<name>/", Capability.VIEW)
def get_calendar(call: ApiRequest, name: str) -> Calendar:
    """Read a defined calendar"""
    return Calendar(name, **calendars.named(call.user, name).settings)


@routes.add("POST calendars/<name>/delete/", Capability.ADMINISTER)
def delete_calendar(call: ApiRequest, name: str, body: Reasoned) -> Page[Calendar]:
    """Delete a calendar

    This is refused while a version that can still run names it.
    """
    call.engine.calendars.delete(name, call.actor, reason=body.reason)
    return list_calendars(call)
