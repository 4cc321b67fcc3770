"""How long ended instances are kept, and a purge by hand."""

from datetime import datetime, timedelta

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from monitor import statistics
from monitor.acts import act, go_to
from monitor.batches import confirmation
from monitor.statistics import Metric
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.form_keys import answer_once
from workflow_engine.access.guards import requires
from workflow_engine.queries import audit, instances, visibility
from workflow_engine.runtime import arguments
from workflow_engine.runtime.maintenance import retention


@requires(Capability.VIEW)
def page(request: HttpRequest) -> HttpResponse:
    counts = statistics.current(request.user)
    context = {
        "policy": getattr(settings, "INTERLOCK_RETENTION", None),
        "ended": counts.total(Metric.STATE) - counts.unfinished(),
        "last": audit.last_purge(request.user),
        "oldest": instances.oldest_end(request.user),
    }
    return render(request, "interlock_monitor/retention/page.html", context)


@act(Capability.ADMINISTER, once=False)
def preview(request: HttpRequest) -> HttpResponse:
    age = _age(request)
    cutoff = WorkflowEngine.durable().now() - age
    serials = instances.purgeable(request.user, cutoff)
    packed = confirmation.pack({cutoff.isoformat(): serials})
    context = {"age": age, "cutoff": cutoff, "total": retention.count(serials), "counted": packed}
    return render(request, "interlock_monitor/retention/purge.html", context)


@act(Capability.ADMINISTER, once=False)
def purge(request: HttpRequest) -> HttpResponse:
    """The form's key commits with the first step, since one transaction for all would hold up the engine."""
    visibility.require_all_visible(request.user)
    among = None
    if groups := confirmation.unpack(request.POST):
        [(moment, among)] = groups.items()
        cutoff = datetime.fromisoformat(moment)
    else:
        cutoff = WorkflowEngine.durable().now() - _age(request)
    reason = arguments.remark(request.POST.get("reason"), "A reason") or ""
    steps = retention.remove(cutoff, request.user.get_username(), reason, among)
    first: list[retention.Purged] = []

    def begin() -> HttpResponse:
        first.append(next(steps, retention.Purged()))
        return go_to(request, reverse("interlock_monitor:retention"))

    response = answer_once(request, begin)
    if first:
        removed = retention.Purged.total([*first, *steps]).in_words
        messages.success(request, f"Removed {removed}.", fail_silently=True)
    return response


def _age(request: HttpRequest) -> timedelta:
    return arguments.span(request.POST.get("age", "").strip(), "An age")
