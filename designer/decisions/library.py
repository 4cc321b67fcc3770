"""The list of decisions, and the ways to add to it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from designer.decisions import shelf
from designer.models import DecisionDraft
from designer.views.library import Naming, draft_of, listing, shelve
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires


@never_cache
@requires(Capability.VIEW)
def index(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_designer/decisions/library.html", listing(request, shelf.DECISIONS))


@requires(Capability.VIEW)
def decision(request: HttpRequest, decision_id: str) -> HttpResponse:
    """Opens a deployed decision, for links from other pages. `version` and `rules` show an evaluation."""
    wanted = {key: request.GET[key] for key in ("version", "rules") if key in request.GET}
    query = urlencode({"decision": decision_id, **wanted})
    return redirect(f"{draft_of(decision_id, shelf.DECISIONS).get_absolute_url()}?{query}")


@requires(Capability.PUBLISH)
@require_POST
def create(request: HttpRequest) -> HttpResponse:
    form = Naming(request.POST)
    if not form.is_valid():
        messages.error(request, "Give a name of at most 200 characters.", fail_silently=True)
        return redirect("interlock_designer:decisions")
    name = form.cleaned_data["name"] or "Untitled decision"
    return redirect(shelf.create_named(shelf.starter(), name, request.user.get_username()))


@requires(Capability.PUBLISH)
@require_POST
def duplicate(request: HttpRequest, pk: int) -> HttpResponse:
    draft = get_object_or_404(DecisionDraft, pk=pk)
    return redirect(shelf.create_named(draft.xml, f"{draft.name} (copy)", request.user.get_username()))


@requires(Capability.PUBLISH)
@require_POST
def archive(request: HttpRequest, pk: int, archived: bool) -> HttpResponse:
    shelve(request, get_object_or_404(DecisionDraft, pk=pk), archived)
    return redirect("interlock_designer:decisions")
