"""How long ended instances are kept, and a purge by hand."""

from django.conf import settings
from django.db.models import Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from monitor import tallies
from monitor.acts import act, go_to
from monitor.tallies import Kind
from monitor.templatetags.interlock_figures import counted
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.store.models import AuditEntry, Instance


@requires(Capability.VIEW)
def page(request: HttpRequest) -> HttpResponse:
    counts = tallies.current()
    context = {
        "policy": getattr(settings, "INTERLOCK_RETENTION", None),
        "ended": counts.total(Kind.STATE) - counts.unfinished(),
        "last": AuditEntry.objects.filter(action="purge").last(),
        **Instance.objects.filter(ended_at__isnull=False).aggregate(oldest=Min("ended_at")),
    }
    return render(request, "interlock_monitor/fleet/retention.html", context)


@act(Capability.ADMINISTER)
def preview(request: HttpRequest) -> HttpResponse:
    age = _age(request)
    context = {"age": age, "total": WorkflowEngine.durable().purge(age, dry_run=True)}
    return render(request, "interlock_monitor/fleet/purge.html", context)


@act(Capability.ADMINISTER)
def purge(request: HttpRequest) -> HttpResponse:
    total = WorkflowEngine.durable().purge(_age(request), actor=request.user.get_username())
    return go_to(request, reverse("interlock_monitor:retention"), f"Removed {counted(total, 'instance')}.")


def _age(request: HttpRequest) -> str:
    return request.POST.get("age", "").strip()
