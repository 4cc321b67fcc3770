"""A version's diagram, and what is marked on it."""

import json
from collections import defaultdict
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse

from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.errors import NotFound
from workflow_engine.queries import definitions
from workflow_engine.runtime.deployments.processes import Deployment

_NO_SUCH_VERSION = "No such version of a process is published."


def version_or_404(user: Any, process: str, number: str | None = None) -> Deployment:
    """Returns the version that a URL names, or the current one if it gives no number."""
    try:
        return definitions.process(user, process, int(number) if number else None)
    except (NotFound, ValueError) as error:
        raise Http404(_NO_SUCH_VERSION) from error


@requires(Capability.VIEW)
def source(request: HttpRequest) -> HttpResponse:
    process, number = request.GET.get("process", ""), request.GET.get("version")
    if not number:
        raise Http404(_NO_SUCH_VERSION)
    definition = version_or_404(request.user, process, number).definition
    # Not as XML: a browser that opened the address would run what a file's extensions hold.
    return HttpResponse(definition.to_bpmn(), content_type="text/plain; charset=utf-8")


class Marks:
    """The marks on nodes and edges, by id. As text it is the `marks` attribute of a `<process-diagram>`."""

    def __init__(self) -> None:
        self._marks: dict[str, dict[str, Any]] = defaultdict(dict)

    def look(self, element_id: str, look: str) -> None:
        """Styles an element as `passed`, `active`, `selected` or a state. A later state's colour wins."""
        self._marks[element_id].setdefault("looks", []).append(look)

    def badge(
        self, node_id: str, state: str, text: object, *, title: str = "", icon: str = "", href: str = ""
    ) -> None:
        badge = {"state": state, "text": str(text), "title": title, "icon": icon, "href": href}
        self._marks[node_id].setdefault("badges", []).append(badge)

    def heat(self, element_id: str, share: float) -> None:
        self._marks[element_id]["heat"] = round(share, 2)

    def __str__(self) -> str:
        return json.dumps(self._marks, ensure_ascii=False, separators=(",", ":"))
