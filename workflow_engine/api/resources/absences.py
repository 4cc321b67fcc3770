"""Absences. `access.absences` has the rules."""

from dataclasses import dataclass
from datetime import date, datetime

from workflow_engine.access import absences
from workflow_engine.api.http.inputs import Query, Reasoned
from workflow_engine.api.http.routes import ApiRequest, Routes
from workflow_engine.errors import InvalidInput
from workflow_engine.queries import absences as absence_queries
from workflow_engine.queries.absences import AbsenceView
from workflow_engine.users.roles import Capability

routes = Routes("Absences", "Name a substitute for a period")


class Whose(Query):
    user: str | None = None
    """Another person's name. Only an admin may give one."""


class NewAbsence(Reasoned):
    substitute: str
    """A user's name."""
    until: str
    """The last day, such as 2030-01-31, or the time at which it ends."""
    since: str | None = None
    """The first day, or the time at which it begins. Without this it begins now."""
    absent: str | None = None
    """Who is away, if not you. Only an admin may say."""


@dataclass
class Absences:
    absences: list[AbsenceView]
    covering: list[AbsenceView]
    """The absences of others for whom this person is the substitute."""


@routes.add("GET absences/", Capability.DO_TASKS)
def list_absences(call: ApiRequest, query: Whose) -> Absences:
    """List your absences that have not ended"""
    return Absences(
        absences.upcoming(call.user, query.user), absence_queries.covered_by(call.user, query.user)
    )


@routes.add("POST absences/", Capability.DO_TASKS, statuses=(201,))
def add_absence(call: ApiRequest, body: NewAbsence) -> AbsenceView:
    """Name a substitute for a period

    It covers open tasks too. A day, or a time without an offset, is in the project's time zone.
    """
    since, until = _moment("since", body.since) if body.since else None, _moment("until", body.until)
    return absences.add(call.user, body.substitute, until, since, absent=body.absent, reason=body.reason)


@routes.add("POST absences/<int:id>/remove/", Capability.DO_TASKS)
def remove_absence(call: ApiRequest, id: int, body: Reasoned) -> AbsenceView:
    """End an absence now, or call it off"""
    return absences.remove(call.user, id, body.reason)


def _moment(name: str, text: str) -> date | datetime:
    try:
        return date.fromisoformat(text) if len(text) <= len("2030-01-31") else datetime.fromisoformat(text)
    except ValueError:
        raise InvalidInput(
            f"'{name}' must be a day or a time, such as 2030-01-31 or 2030-01-31T17:00Z."
        ) from None
