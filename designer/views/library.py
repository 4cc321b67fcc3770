"""The list of processes, and the ways to add to it."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from designer import drafts
from designer.decisions import shelf as decisions
from designer.diagrams import Data
from designer.models import BaseDraft, Draft
from designer.starters import STARTERS
from designer.views.editor import bpmn_file
from designer.views.endpoints import endpoint, too_large
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.decisions import DecisionDefinition, read_definition
from workflow_engine.definition.reading import UNWRITABLE
from workflow_engine.errors import InvalidInput

PAGE_SIZE = 48


class Naming(forms.Form):
    name = forms.CharField(max_length=200, required=False)

    def clean_name(self) -> str:
        return " ".join(UNWRITABLE.sub(" ", self.cleaned_data["name"]).split())


class NewProcess(Naming):
    starter = forms.ChoiceField(choices=[(key, starter.title) for key, starter in STARTERS.items()])


def listing(request: HttpRequest, shelf: drafts.Shelf) -> Data:
    latest = drafts.adopt_deployments(shelf)
    query, archived = request.GET.get("q", "").strip(), "archived" in request.GET
    listed = shelf.drafts.filter(archived=archived).defer("xml", "yaml", "typed").order_by("-updated_at")
    # Here rather than in SQL, where SQLite folds the case of ASCII letters only.
    words = query.casefold().split()
    found = [
        d for d in listed if all(w in f"{d.name} {d.definition_id} {d.description}".casefold() for w in words)
    ]
    page = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    return {
        "page": page,
        "cards": [
            (draft, drafts.summary(draft, latest.get(draft.definition_id))["status"]) for draft in page
        ],
        "query": query,
        "archived": archived,
    }


@never_cache
@requires(Capability.VIEW)
def index(request: HttpRequest) -> HttpResponse:
    context = listing(request, drafts.PROCESSES) | {"starters": STARTERS}
    return render(request, "interlock_designer/library.html", context)


@requires(Capability.VIEW)
def process(request: HttpRequest, process_id: str) -> HttpResponse:
    """Opens a deployed process, for links from other pages."""
    return redirect(draft_of(process_id, drafts.PROCESSES))


def draft_of(definition_id: str, shelf: drafts.Shelf) -> BaseDraft:
    latest = drafts.adopt_deployments(shelf)
    if definition_id not in latest:
        raise Http404
    same_file = [id_ for id_, other in latest.items() if other.digest == latest[definition_id].digest]
    own: BaseDraft | None = shelf.drafts.filter(published_as=definition_id).first()
    return own or get_object_or_404(shelf.drafts.filter(published_as__in=same_file)[:1])


@requires(Capability.VIEW)
def starter(request: HttpRequest, key: str) -> HttpResponse:
    if key not in STARTERS:
        raise Http404
    return bpmn_file(STARTERS[key].definition().to_bpmn(), key)


@requires(Capability.PUBLISH)
@require_POST
def create(request: HttpRequest) -> HttpResponse:
    form = NewProcess(request.POST)
    if not form.is_valid():
        messages.error(
            request, "Pick a template, and give a name of at most 200 characters.", fail_silently=True
        )
        return redirect("interlock_designer:index")
    definition = STARTERS[form.cleaned_data["starter"]].definition()
    name = form.cleaned_data["name"] or definition.name or "Untitled process"
    return redirect(drafts.create_named(drafts.Content.of(definition), name, request.user.get_username()))


@endpoint(Capability.PUBLISH)
def upload(request: HttpRequest) -> Data:
    if (file := request.FILES.get("file")) is None:
        raise InvalidInput("Choose a .bpmn, .dmn or .yaml file.")
    # A draft that is too large to be saved again would be a trap.
    if (limit := settings.DATA_UPLOAD_MAX_MEMORY_SIZE) and (file.size or 0) > limit:
        raise InvalidInput(too_large())
    definition, author = read_definition(file.read()), request.user.get_username()
    if isinstance(definition, DecisionDefinition):
        return {"url": decisions.import_file(definition, author).get_absolute_url()}
    return {"url": drafts.import_file(file.name or "", definition, author).get_absolute_url()}


@requires(Capability.PUBLISH)
@require_POST
def duplicate(request: HttpRequest, pk: int) -> HttpResponse:
    draft = get_object_or_404(Draft, pk=pk)
    content = drafts.Content(draft.xml, draft.yaml)
    copy = drafts.create_named(content, f"{draft.name} (copy)", request.user.get_username())
    draft.copy_scenarios_to(copy)
    return redirect(copy)


@requires(Capability.PUBLISH)
@require_POST
def archive(request: HttpRequest, pk: int, archived: bool) -> HttpResponse:
    shelve(request, get_object_or_404(Draft, pk=pk), archived)
    return redirect("interlock_designer:index")


def shelve(request: HttpRequest, draft: BaseDraft, archived: bool) -> None:
    draft.archived = archived
    draft.save(update_fields=["archived"])
    still = " What was published still runs." if draft.published_as else ""
    outcome = f"is archived.{still}" if archived else "is back in the library."
    messages.success(request, f"“{draft.name}” {outcome}", fail_silently=True)
