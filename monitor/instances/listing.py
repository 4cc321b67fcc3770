from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from workflow_engine.access import Capability
from workflow_engine.access.guards import requires


@requires(Capability.VIEW)
def page(request: HttpRequest, instance_id: str = "") -> HttpResponse:
    return render(request, "interlock_monitor/base.html")
