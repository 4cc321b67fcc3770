"""The view of a page that is a heading and one live region."""

from django.shortcuts import render

from monitor.acts import View
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires


def live_page(region: str, title: str, summary: str = "", template: str = "overview.html") -> View:
    context = {"region": region, "title": title, "summary": summary}
    return requires(Capability.VIEW)(
        lambda request: render(request, f"interlock_monitor/{template}", context)
    )
