"""The dialogs that save, rename and delete a report."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from monitor.acts import act, go_to
from monitor.reports.addresses import saved_url
from workflow_engine.access import Capability, saved_reports
from workflow_engine.access.guards import requires
from workflow_engine.errors import NotFound


@act(Capability.VIEW)
def save(request: HttpRequest, process: str) -> HttpResponse:
    saved = saved_reports.save(request.user, process, request.GET, *_entered(request))
    return go_to(request, saved_url(saved), f"Saved as “{saved.name}”.")


@requires(Capability.VIEW)
def edit(request: HttpRequest, number: int) -> HttpResponse:
    try:
        saved = saved_reports.own(request.user, number)
    except NotFound:
        raise Http404 from None
    return render(request, "interlock_monitor/reports/edit.html", {"saved": saved})


@act(Capability.VIEW)
def change(request: HttpRequest, number: int) -> HttpResponse:
    saved = saved_reports.change(request.user, number, *_entered(request))
    return go_to(request, reverse("interlock_monitor:reports"), f"“{saved.name}” is saved.")


@act(Capability.VIEW)
def delete(request: HttpRequest, number: int) -> HttpResponse:
    saved = saved_reports.delete(request.user, number)
    return go_to(request, reverse("interlock_monitor:reports"), f"“{saved.name}” is deleted.")


def _entered(request: HttpRequest) -> tuple[str, bool]:
    return request.POST.get("name", ""), "shared" in request.POST
