"""The editor's page, and the calls about its draft."""

from functools import partial
from typing import Any, cast

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from pydantic import BaseModel

from designer import diagrams, drafts, published
from designer.diagrams import Data
from designer.models import BaseDraft, Draft
from designer.publishing import Publication, described
from designer.questions import Typed, answers
from designer.simulation.results import needed_at_start
from designer.views import publishing
from designer.views.endpoints import Text, Token, endpoint, read_body
from designer.views.links import instance_url, urls_of
from workflow_engine import ProcessInstance, WorkflowEngine
from workflow_engine.access import Capability, can
from workflow_engine.access.guards import requires
from workflow_engine.definition import ProcessDefinition
from workflow_engine.errors import DefinitionError, NotFound
from workflow_engine.feel.library import BUILT_INS
from workflow_engine.forms.starting import InstanceForm, submit
from workflow_engine.queries import definitions
from workflow_engine.runtime.handlers import registry


class Save(BaseModel):
    xml: Text
    yaml: Text = ""
    typed: Text = ""
    revision: Token
    parents: list[Token]


class Start(BaseModel):
    values: dict[str, str] | None = None
    """The start form's fields. A tab that an earlier release served sends `id` and `variables` instead."""
    id: str = ""
    variables: Typed = []


def _summary(draft: BaseDraft) -> Data:
    return drafts.summary(draft, published.latest_version(draft.definition_id))


def bpmn_file(xml: str, name: str) -> HttpResponse:
    return xml_file(xml, f"{name}.bpmn")


def xml_file(xml: str, name: str) -> HttpResponse:
    disposition = content_disposition_header(True, name)
    headers = {"Content-Disposition": disposition, "Cache-Control": "private, no-cache"}
    return HttpResponse(xml, content_type="application/xml; charset=utf-8", headers=headers)


@never_cache
@requires(Capability.VIEW)
def page(request: HttpRequest, pk: int) -> HttpResponse:
    deployed = drafts.adopt_deployments()
    draft = get_object_or_404(Draft, pk=pk)
    config = {
        "draft": drafts.summary(draft, deployed.get(draft.definition_id)),
        "content": {
            "xml": draft.xml,
            "yaml": draft.yaml,
            "typed": draft.typed,
            "yamlOpen": bool(draft.typed),
        },
        "urls": urls_of(draft),
        "user": request.user.get_username(),
        "canEdit": can(request.user, Capability.PUBLISH),
        "canStart": can(request.user, Capability.START),
        "handlers": [
            {"name": name, "effect": handler.effect, "description": handler.description}
            for name, handler in sorted(registry.items())
        ],
        "decisions": {
            id_: reverse("interlock_designer:decision", args=[id_])
            for id_ in published.newest(WorkflowEngine.durable().decisions())
        },
        "functions": sorted(BUILT_INS),
    }
    return render(request, "interlock_designer/editor.html", {"config": config})


@requires(Capability.VIEW)
def file(request: HttpRequest, pk: int) -> HttpResponse:
    return bpmn_file(get_object_or_404(Draft, pk=pk).xml, f"draft-{pk}")


@endpoint(Capability.PUBLISH, once=False)  # its revision is its key
def save(request: HttpRequest, pk: int) -> Data:
    body = read_body(request, Save)
    content = drafts.Content(body.xml, body.yaml, body.typed)
    author = request.user.get_username()
    draft = drafts.save(pk, content, revision=body.revision, parents=body.parents, author=author)
    if draft.pk == pk:
        return {"draft": _summary(draft)}
    theirs = Draft.objects.get(pk=pk)
    theirs.copy_scenarios_to(draft)
    urls = urls_of(theirs)
    conflict = {"by": theirs.updated_by or "Someone", "page": urls["page"], "file": urls["file"]}
    return {"draft": _summary(draft), "urls": urls_of(draft), "conflict": conflict}


@endpoint(Capability.VIEW, "GET")
def versions(request: HttpRequest, pk: int) -> Data:
    process_id = Draft.objects.get(pk=pk).definition_id
    running = published.unfinished_instances(process_id)
    found = WorkflowEngine.durable().deployments(process_id)
    return {
        "versions": [
            {
                "number": version.number,
                "author": version.author,
                "note": version.note,
                "created": version.created_at,
                "running": running.get(version.number, 0),
                "url": reverse("interlock_designer:version", args=[pk, version.number]),
            }
            for version in found
        ]
    }


@requires(Capability.VIEW)
def version(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    try:
        found = WorkflowEngine.durable().deployment(get_object_or_404(Draft, pk=pk).definition_id, number)
    except NotFound as error:
        raise Http404 from error
    return bpmn_file(found.definition.to_bpmn(), f"version-{number}")


@endpoint(Capability.PUBLISH, once=False)
def review(request: HttpRequest, pk: int) -> Data:
    """What publishing this diagram would do."""
    body, draft = read_body(request, publishing.Review), Draft.objects.get(pk=pk)
    answer: Data = {"problems": diagrams.problems_in(body.xml), "latest": None}
    try:
        definition = ProcessDefinition.from_bpmn(body.xml)
    except DefinitionError:
        return answer
    publication = Publication(draft, definition)
    answer |= publishing.review(request, publication, body.revision)
    if latest := publication.current.get(definition.id):
        answer["latest"] = described(latest)
        answer["changes"] = diagrams.changes_between(cast(ProcessDefinition, latest.definition), definition)
        answer["staying"] = sum(published.unfinished_instances(definition.id).values())
    return answer


@endpoint(Capability.PUBLISH, first=partial(publishing.check, shelf=drafts.PROCESSES))
def publish(request: HttpRequest, pk: int) -> Data:
    return {"draft": _summary(publishing.publish(request, drafts.PROCESSES, pk))}


def _start(user: Any, process: str, body: Start) -> ProcessInstance | InstanceForm:
    if body.values is not None:
        return submit(user, process, body.values)
    variables = answers(body.variables, needed_at_start(definitions.graph(user, process)))
    return WorkflowEngine.durable().start(process, body.id.strip() or None, variables, user.get_username())


@endpoint(Capability.START, "GET", "POST")
def start(request: HttpRequest, pk: int) -> Data:
    """The form to show, or the instance that it has started."""
    draft = Draft.objects.get(pk=pk)
    if request.method == "GET":
        outcome: ProcessInstance | InstanceForm = InstanceForm(
            definitions.process(request.user, draft.definition_id)
        )
    else:
        outcome = _start(request.user, draft.definition_id, read_body(request, Start))
    if isinstance(outcome, ProcessInstance):
        return {"id": outcome.id, "state": outcome.state, "url": instance_url(outcome.id)}
    base = published.base_of(draft)
    is_own = bool(base and base.digest == outcome.version.digest)
    return described(outcome.version) | {"own": is_own, "fields": outcome.as_fields()}
