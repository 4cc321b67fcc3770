"""The pages "My requests": the list, and the page of one request."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from monitor.acts import act, done
from monitor.live.regions import region
from workflow_engine.access import Capability, requests
from workflow_engine.access.guards import requires
from workflow_engine.errors import NotFound
from workflow_engine.queries import paging
from workflow_engine.queries import requests as request_queries

TABS = {"": ("All", None), "open": ("Open", False), "ended": ("Ended", True)}
BADGES = {
    "in_progress": ("In progress", "info", "circle-play"),
    "waiting_for_you": ("Waiting for you", "accent", "user"),
    "on_hold": ("On hold", "warning", "circle-pause"),
    "problem": ("Held up", "warning", "triangle-alert"),
    "completed": ("Finished", "neutral", "flag"),  # not green: "Rejected" is an outcome too
    "withdrawn": ("Withdrawn", "neutral", "undo-2"),
    "stopped": ("Stopped", "neutral", "circle-stop"),
    "failed": ("Failed", "danger", "circle-x"),
}


@requires(Capability.DO_TASKS)
def index(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_monitor/tasks/requests.html")


@region("requests", Capability.DO_TASKS, personal=True, pause=1, every=30)
def listing(user: Any, query: QueryDict) -> dict[str, Any]:
    shown = show if (show := query.get("show", "")) in TABS else ""
    page = request_queries.find(user, paging.PageNumber(query.get("page", "")), ended=TABS[shown][1])
    return {
        "tabs": [(key, label) for key, (label, _) in TABS.items()],
        "shown": shown,
        "page": page,
        "rows": [(it, BADGES[it.status]) for it in page.rows],
    }


@never_cache
@requires(Capability.DO_TASKS)
def page(request: HttpRequest, uid: str) -> HttpResponse:
    try:
        found = requests.get(request.user, request_queries.id_of(request.user, uid))
    except NotFound as error:
        raise Http404(str(error)) from None
    return render(request, "interlock_monitor/tasks/request.html", {"request_": found})


@region("request", Capability.DO_TASKS, personal=True, pause=1, every=30)
def status(user: Any, query: QueryDict) -> dict[str, Any]:
    try:
        found = requests.get(user, request_queries.id_of(user, query.get("uid", "")))
        form = request_queries.graph(user, found.id).process.form
    except NotFound as error:
        return {"gone": str(error)}
    return {"request_": found, "badge": BADGES[found.status], "fields": form}


@requires(Capability.DO_TASKS)
def withdrawal(request: HttpRequest, uid: str) -> HttpResponse:
    return render(request, "interlock_monitor/tasks/withdraw.html", {"uid": uid})


@act(Capability.DO_TASKS)
def withdraw(request: HttpRequest, uid: str) -> HttpResponse:
    requests.withdraw(request.user, request_queries.id_of(request.user, uid), request.POST.get("reason"))
    return done("Your request is withdrawn.")
