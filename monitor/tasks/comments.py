"""An instance's comments. The form is outside the live region, and so keeps what is typed."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.views.decorators.http import require_GET
from django_htmx.http import trigger_client_event

from monitor.acts import act
from monitor.live.regions import region
from workflow_engine.access import Capability, comments
from workflow_engine.access.guards import problem, requires
from workflow_engine.errors import NotFound
from workflow_engine.queries import comments as comment_queries
from workflow_engine.users import mentions

SHOWN = 20
MAX_NAMED = 5


# History does not record comments, so it looks again every two seconds.
@region("comments", None, personal=True, every=2, instance="thread")
def thread(user: Any, query: QueryDict) -> dict[str, Any]:
    limit = None if query.get("comments") == "all" else SHOWN
    try:
        found, total = comment_queries.latest(user, query.get("thread", ""), limit)
    except NotFound:
        return {"closed": True}
    parts = [(comment, list(mentions.split(comment.text, comment.mentioned))) for comment in found]
    return {"comments": parts, "earlier": total - len(found)}


@act(Capability.VIEW, Capability.DO_TASKS)
def post(request: HttpRequest) -> HttpResponse:
    posted = comments.post(request.user, request.GET.get("instance", ""), request.POST.get("text", ""))
    names = ", ".join(f"@{name}" for name in posted.not_told[:MAX_NAMED])
    more = " and others" * (len(posted.not_told) > MAX_NAMED)
    note = (
        names
        and f"Not told: {names}{more}. A mention reaches only those who can already read these comments."
    )
    return trigger_client_event(HttpResponse(status=204), "commented", {"note": note})


@requires(Capability.VIEW, Capability.DO_TASKS)
@require_GET
def people(request: HttpRequest) -> HttpResponse:
    try:
        found = comment_queries.offered(
            request.user, request.GET.get("instance", ""), request.GET.get("text", "")
        )
    except NotFound as error:
        return problem(404, str(error))
    return JsonResponse({"people": found})
