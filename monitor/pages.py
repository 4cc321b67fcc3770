"""The view of a page whose content is all in live regions."""

from django.shortcuts import render

from monitor.acts import View
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires


def live_page(template: str) -> View:
    return requires(Capability.VIEW)(lambda request: render(request, template))
