"""What the fields of the properties panel ask the server. These endpoints change nothing."""

from datetime import datetime

from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from pydantic import BaseModel

from designer.diagrams import Data
from designer.views.endpoints import endpoint, read_body
from workflow_engine import feel
from workflow_engine.access import Capability
from workflow_engine.calendars import lookup
from workflow_engine.definition.model import Timer
from workflow_engine.definition.schedule import Schedule
from workflow_engine.errors import InvalidInput
from workflow_engine.queries import definitions

FIRINGS_SHOWN = 3


class Expression(BaseModel):
    text: str


@endpoint(Capability.VIEW, "GET")
def callable_processes(request: HttpRequest) -> Data:
    current = [version.definition for version in definitions.current_processes(request.user).values()]
    processes = [
        {
            "id": it.id,
            "name": it.name or it.id,
            "description": it.description,
            "url": reverse("interlock_designer:process", args=[it.id]),
            "variables": [
                {"name": variable.name, "required": variable.required and variable.default_value is None}
                for variable in it.variables
            ],
        }
        for it in current
    ]
    return {"processes": processes}


@endpoint(Capability.VIEW)
def expression(request: HttpRequest) -> Data:
    try:
        mistakes = feel.parse(read_body(request, Expression).text).mistakes
    except feel.FeelSyntaxError as error:
        return {"error": {"message": error.message, "line": error.line, "column": error.column}}
    except feel.FeelError as error:
        mistakes = (str(error),)
    return {"error": {"message": mistakes[0], "line": 1, "column": 1} if mistakes else None}


@endpoint(Capability.VIEW)
def timer(request: HttpRequest) -> Data:
    timer, now = read_body(request, Timer), timezone.now()
    firings: list[datetime] = []
    try:
        schedule = Schedule(timer)
        moment = schedule.first(now)
        zone = lookup.find(timer.calendar, timer.zone).zone if timer.calendar else timer.zone
        while moment and len(firings) < FIRINGS_SHOWN:
            firings.append(max(moment, now))
            moment = schedule.following(now, firings[-1])
    except InvalidInput as error:
        return {"error": str(error)}
    return {"firings": firings, "zone": zone}
