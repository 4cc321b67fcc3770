"""Helpers for the views that htmx posts to. A refusal becomes a toast, and what was typed stays."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from workflow_engine.access.guards import problem, requires
from workflow_engine.errors import InvalidInput, NotFound, WorkflowError
from workflow_engine.users.roles import Capability

View = Callable[..., HttpResponse]


def act(capability: Capability, *others: Capability, once: bool = True) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def answer(request: HttpRequest, **arguments: Any) -> HttpResponse:
            try:
                return view(request, **arguments)
            except NotFound as error:
                return problem(404, str(error))
            except WorkflowError as error:
                return problem(400 if isinstance(error, InvalidInput) else 409, str(error))

        return requires(capability, *others, once=once)(require_POST(answer))

    return decorate


def done(message: str, tone: str = "success") -> HttpResponse:
    return trigger_client_event(HttpResponse(status=204), "toast", {"message": message, "tone": tone})


def go_to(request: HttpRequest, url: str, message: str = "") -> HttpResponse:
    if message:
        messages.success(request, message, fail_silently=True)
    return HttpResponse(status=204, headers={"HX-Redirect": url})
