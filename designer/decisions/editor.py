"""The decision editor's page, and the calls about its draft."""

from functools import partial

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from designer import drafts, published
from designer.decisions import advice
from designer.decisions.shelf import DECISIONS
from designer.diagrams import Data
from designer.models import BaseDraft, DecisionDraft
from designer.publishing import Publication
from designer.views import publishing
from designer.views.editor import Save, xml_file
from designer.views.endpoints import endpoint, read_body
from workflow_engine import DecisionDefinition, NotFound, WorkflowEngine
from workflow_engine.access import Capability, can
from workflow_engine.access.guards import requires
from workflow_engine.runtime.deployments.decisions import DecisionDeployment

GENERAL_CALLS = ("check", "trial", "yaml", "diff", "version")
DRAFT_CALLS = ("save", "file", "versions", "review", "publish")


def _urls(draft: BaseDraft) -> dict[str, str]:
    return {
        "library": reverse("interlock_designer:decisions"),
        "session": reverse("interlock_designer:session"),
        "page": draft.get_absolute_url(),
        **{name: reverse(f"interlock_designer:decision_{name}") for name in GENERAL_CALLS},
        **{name: reverse(f"interlock_designer:decision_{name}", args=[draft.pk]) for name in DRAFT_CALLS},
    }


def _summary(draft: BaseDraft) -> Data:
    return drafts.summary(draft, DECISIONS.latest().get(draft.definition_id))


def _versions(draft: BaseDraft) -> list[DecisionDeployment]:
    """A decision drawn above the published one takes over as the file's main one. The past stays in sight."""
    engine = WorkflowEngine.durable()
    return engine.decisions(draft.definition_id) or engine.decisions(draft.published_as or "")


@never_cache
@requires(Capability.VIEW)
def page(request: HttpRequest, pk: int) -> HttpResponse:
    drafts.adopt_deployments(DECISIONS)
    draft = get_object_or_404(DecisionDraft, pk=pk)
    config = {
        "draft": _summary(draft),
        "content": {"xml": draft.xml, "yaml": draft.yaml, "typed": draft.typed},
        "urls": _urls(draft),
        "user": request.user.get_username(),
        "canEdit": can(request.user, Capability.PUBLISH),
    }
    return render(request, "interlock_designer/decisions/editor.html", {"draft": draft, "config": config})


@requires(Capability.VIEW)
def file(request: HttpRequest, pk: int) -> HttpResponse:
    draft = get_object_or_404(DecisionDraft, pk=pk)
    return xml_file(draft.xml, f"{draft.definition_id}.dmn")


@endpoint(Capability.PUBLISH, once=False)  # its revision is its key
def save(request: HttpRequest, pk: int) -> Data:
    body, author = read_body(request, Save), request.user.get_username()
    content = drafts.Content(body.xml, body.yaml)
    draft = drafts.save(
        pk, content, revision=body.revision, parents=body.parents, author=author, shelf=DECISIONS
    )
    if draft.pk == pk:
        return {"draft": _summary(draft)}
    theirs = DecisionDraft.objects.get(pk=pk)
    urls = _urls(theirs)
    conflict = {"by": theirs.updated_by or "Someone", "page": urls["page"], "file": urls["file"]}
    return {"draft": _summary(draft), "urls": _urls(draft), "conflict": conflict}


@endpoint(Capability.VIEW, "GET")
def versions(request: HttpRequest, pk: int) -> Data:
    return {
        "versions": [
            {
                "number": found.number,
                "author": found.author,
                "note": found.note,
                "created": found.created_at,
                "url": reverse(
                    "interlock_designer:decision_version",
                    query={"decision": found.definition_id, "version": found.number},
                ),
            }
            for found in _versions(DecisionDraft.objects.get(pk=pk))
        ]
    }


@requires(Capability.VIEW)
def version(request: HttpRequest) -> HttpResponse:
    try:
        found = WorkflowEngine.durable().decision(request.GET["decision"], int(request.GET["version"]))
    except (NotFound, KeyError, ValueError) as error:
        raise Http404 from error
    return xml_file(found.definition.to_dmn(), f"version-{found.number}.dmn")


@endpoint(Capability.PUBLISH, once=False)
def review(request: HttpRequest, pk: int) -> Data:
    """What publishing this file would do."""
    body, draft = read_body(request, publishing.Review), DecisionDraft.objects.get(pk=pk)
    main = DecisionDefinition.from_dmn(body.xml)
    previous = published.newest(_versions(draft))
    return publishing.review(request, Publication(draft, main), body.revision) | {
        "problems": advice.problems_in(main),
        "changes": next((advice.changes_between(it.definition, main) for it in previous.values()), None),
    }


@endpoint(Capability.PUBLISH, first=partial(publishing.check, shelf=DECISIONS))
def publish(request: HttpRequest, pk: int) -> Data:
    return {"draft": _summary(publishing.publish(request, DECISIONS, pk))}
