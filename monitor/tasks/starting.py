"""Starts a process from a form made of its declared variables."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from monitor.acts import act, go_to
from monitor.diagrams import version_or_404
from monitor.formatting import instance_url
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.forms import starting
from workflow_engine.queries import definitions


@requires(Capability.START)
def choose(request: HttpRequest) -> HttpResponse:
    versions = definitions.current_processes(request.user).values()
    return render(request, "interlock_monitor/tasks/processes.html", {"versions": versions})


@never_cache
@requires(Capability.START)
def page(request: HttpRequest, process: str) -> HttpResponse:
    version = version_or_404(request.user, process)
    context = {"version": version, "title": version.title, "form": starting.InstanceForm(version)}
    return render(request, "interlock_monitor/tasks/start.html", context)


@act(Capability.START)
def submit(request: HttpRequest, process: str) -> HttpResponse:
    outcome = starting.submit(request.user, process, request.POST)
    if isinstance(outcome, starting.InstanceForm):
        context = {"form": outcome, "version": outcome.version}
        return render(request, "interlock_monitor/tasks/start_again.html", context)
    return go_to(request, instance_url(outcome.id), "The instance has started.")
