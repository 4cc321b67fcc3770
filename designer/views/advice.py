"""Questions about a diagram, a text or a timer. They change nothing."""

from datetime import datetime

from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.urls import reverse
from django.utils import timezone
from pydantic import BaseModel

from designer import diagrams, published, yaml_view
from designer.diagrams import Data
from designer.views.endpoints import endpoint, read_body
from workflow_engine import feel
from workflow_engine.access import Capability
from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.model import Timer
from workflow_engine.definition.schedule import Schedule
from workflow_engine.errors import InvalidInput

FIRINGS_SHOWN = 3


class Diagram(BaseModel):
    xml: str


class ToText(Diagram):
    previous: str = ""
    layout: bool = False


class FromText(Diagram):
    yaml: str


class Pair(BaseModel):
    before: str
    after: str


class Expression(BaseModel):
    text: str


@endpoint(Capability.VIEW, "GET")
def session(request: HttpRequest) -> Data:
    return {"csrf": get_token(request)}


@endpoint(Capability.VIEW, "GET")
def callable_processes(request: HttpRequest) -> Data:
    definitions = [version.definition for version in published.latest_versions().values()]
    processes: list[Data] = [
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
        for it in definitions
    ]
    return {"processes": sorted(processes, key=lambda it: it["name"].casefold())}


@endpoint(Capability.VIEW)
def check(request: HttpRequest) -> Data:
    return {"problems": diagrams.problems_in(read_body(request, Diagram).xml)}


@endpoint(Capability.VIEW)
def yaml(request: HttpRequest) -> Data:
    body = read_body(request, ToText)
    return yaml_view.to_text(body.xml, body.previous, layout=body.layout)


@endpoint(Capability.VIEW)
def merge(request: HttpRequest) -> Data:
    body = read_body(request, FromText)
    return yaml_view.apply_text(body.xml, body.yaml)


@endpoint(Capability.VIEW)
def diff(request: HttpRequest) -> Data:
    body = read_body(request, Pair)
    return {"changes": diagrams.changes_between(*map(ProcessDefinition.from_bpmn, (body.before, body.after)))}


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
        while moment and len(firings) < FIRINGS_SHOWN:
            firings.append(max(moment, now))
            moment = schedule.following(now, firings[-1])
    except InvalidInput as error:
        return {"error": str(error)}
    return {"firings": firings, "zone": timer.zone}
