"""Starts a process from its form."""

from functools import partial

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from monitor.acts import act, go_to
from monitor.formatting import instance_url
from workflow_engine.access import Capability, can, requests
from workflow_engine.access.drafts import Drafts
from workflow_engine.access.guards import requires
from workflow_engine.access.zones import zone_of
from workflow_engine.errors import NotFound
from workflow_engine.forms import drafting, starting
from workflow_engine.forms.entries import entries_of
from workflow_engine.forms.questions import Options
from workflow_engine.queries.requests import version_to_start

STARTERS = (Capability.START, Capability.DO_TASKS)


@requires(*STARTERS)
def choose(request: HttpRequest) -> HttpResponse:
    versions = requests.startable(request.user)
    return render(request, "interlock_monitor/tasks/processes.html", {"versions": versions})


@never_cache
@requires(*STARTERS)
def page(request: HttpRequest, process: str) -> HttpResponse:
    try:
        version = version_to_start(request.user, process)
    except NotFound as error:
        raise Http404(str(error)) from None
    make = partial(starting.InstanceForm, version, **_options(request, following=True))
    form = drafting.resume(Drafts.of_start(request.user, process), make)
    context = {"version": version, "title": version.title, "form": form}
    return render(request, "interlock_monitor/tasks/start.html", context)


@act(*STARTERS, once=False)
def follow(request: HttpRequest, process: str) -> HttpResponse:
    posted = entries_of(request.POST)
    version = starting.shown_version(request.user, process, posted)
    make = partial(starting.InstanceForm, version, **_options(request, following=True))
    return HttpResponse(drafting.follow(Drafts.of_start(request.user, process), make, posted).render())


@act(*STARTERS)
def submit(request: HttpRequest, process: str) -> HttpResponse:
    posted, drafts = entries_of(request.POST), Drafts.of_start(request.user, process)
    outcome = starting.submit(process, posted, **_options(request, following=False))
    if isinstance(outcome, starting.InstanceForm):
        context = {"form": drafting.keep(drafts, outcome, posted), "version": outcome.version}
        return render(request, "interlock_monitor/tasks/start_again.html", context)
    drafting.sent(drafts, posted)
    if can(request.user, Capability.START):
        return go_to(request, instance_url(outcome), "The instance has started.")
    uid = requests.get(request.user, outcome).uid
    return go_to(request, reverse("interlock_tasks:request", args=[uid]), "Your request is sent.")


def _options(request: HttpRequest, *, following: bool) -> Options:
    label = "Start instance" if can(request.user, Capability.START) else "Send request"
    return Options(user=request.user, zone=zone_of(request.COOKIES), following=following, submit=label)
