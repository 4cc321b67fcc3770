"""One's own requests. `queries.requests` decides what is shown, and `access.requests` what may be done."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from workflow_engine.access import requests
from workflow_engine.api.http.inputs import Reasoned, Values
from workflow_engine.api.http.pages import Page, Paged, linked, single_page
from workflow_engine.api.http.routes import ApiRequest, Routes
from workflow_engine.api.resources import forms
from workflow_engine.errors import InvalidInput
from workflow_engine.feel.values import to_exact, to_stored
from workflow_engine.queries import requests as request_queries
from workflow_engine.queries.progress import RequestView
from workflow_engine.queries.requests import RequestDetails
from workflow_engine.runtime.deployments.processes import Deployment
from workflow_engine.users.roles import Capability

routes = Routes("Requests", "Make, follow and withdraw your own requests")
_NEEDS = (Capability.DO_TASKS, Capability.START)


class WhichRequests(Paged):
    ended: bool | None = None


class NewRequest(Reasoned):
    definition: str
    """A process's id, as in `request-forms/`."""
    variables: Values = {}
    """Only what its form asks for."""


class Withdrawal(Reasoned):
    pass


@dataclass
class RequestForm:
    definition_id: str
    name: str
    description: str | None
    version: int
    form: list[dict[str, Any]]
    """The fields of its start form, as the definition has them."""
    variables: list[dict[str, Any]]
    """The declared variables, which stand in for a missing form."""


@routes.add("GET request-forms/", *_NEEDS)
def list_request_forms(call: ApiRequest) -> Page[RequestForm]:
    """List the processes of which you can make a request"""
    return single_page(_form(it) for it in requests.startable(call.user) if _takes_requests(it))


def _takes_requests(version: Deployment) -> bool:
    return request_queries.takes_requests(version.definition.graph)


def _form(version: Deployment) -> RequestForm:
    process = version.definition.graph.process
    form, variables = (
        [to_exact(to_stored(it.model_dump())) for it in entries]
        for entries in (process.form, () if process.form else process.variables)
    )
    return RequestForm(process.id, version.title, process.description, version.number, form, variables)


@routes.add("POST request-forms/<path:id>/", *_NEEDS, changes=False)
def try_start_answers(call: ApiRequest, id: str, body: forms.AnswersSoFar) -> forms.FormProgress:
    """Try answers to the start form of a process that you can start

    It changes nothing, and tells which fields are shown and required with them, and what is wrong.
    """
    number = request_queries.version_to_start(call.user, id).number
    return forms.FormProgress.of(
        call.engine.start_form_state(id, body.variables, version=number, actor=call.actor)
    )


@routes.add("GET requests/", *_NEEDS)
def list_requests(call: ApiRequest, query: WhichRequests) -> Page[RequestView]:
    """List your requests, newest first"""
    return linked(call, request_queries.find(call.user, query.position, ended=query.ended))


@routes.add("POST requests/", *_NEEDS, statuses=(201,))
def create_request(call: ApiRequest, body: NewRequest) -> RequestDetails:
    """Make a request

    Send an `Idempotency-Key`, and it is safe to repeat.
    """
    if not _takes_requests(request_queries.version_to_start(call.user, body.definition)):
        raise InvalidInput("That process has no 'access', so it takes no requests. Post to instances/.")
    return create(call, body.definition, body.variables, body.reason)


def create(
    call: ApiRequest, process_id: str, variables: dict[str, Any], reason: str | None
) -> RequestDetails:
    instance_id = requests.start(call.user, process_id, variables, reason)
    root = call.request.path.rstrip("/").rpartition("/")[0]  # `instances/` comes here too
    call.headers["Location"] = f"{quote(root)}/requests/{quote(instance_id, safe='')}/"
    return requests.get(call.user, instance_id)


@routes.add("GET requests/<path:id>/", *_NEEDS)
def get_request(call: ApiRequest, id: str) -> RequestDetails:
    """Read one of your requests, with its progress and what you submitted"""
    return requests.get(call.user, id)


@routes.add("POST requests/<path:id>/withdraw/", *_NEEDS)
def withdraw_request(call: ApiRequest, id: str, body: Withdrawal) -> RequestDetails:
    """Withdraw one of your requests

    It is refused unless the definition allows it, and once a step with an outside effect has begun.
    """
    requests.withdraw(call.user, id, body.reason)
    return requests.get(call.user, id)
