"""The endpoints for simulations and scenarios, and the page that simulates a live instance."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from pydantic import AwareDatetime, BaseModel, Field, StringConstraints

from designer.diagrams import Data, canvas_ids
from designer.drafts.decisions import DecisionDrafts
from designer.drafts.processes import ProcessDrafts
from designer.models import Draft
from designer.questions import Typed
from designer.simulation import copies, forms, limits, scenarios
from designer.simulation.display import display_data
from designer.simulation.log import why_step_fails
from designer.simulation.moves import option_for, step_for
from designer.simulation.past.comparison import comparison_data
from designer.simulation.session import Simulation, Step, TooLarge
from designer.views.editor import Diagram
from designer.views.endpoints import Text, endpoint, read_body
from designer.views.links import general_urls, instance_url
from workflow_engine import DecisionDefinition, InvalidInput, NotFound, ProcessDefinition, WorkflowError
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.decisions import read_definition
from workflow_engine.forms.entries import Entries
from workflow_engine.queries import instances
from workflow_engine.runtime.snapshots import every_digit


def _process_in(xml: str, process_id: str) -> ProcessDefinition:
    main = ProcessDefinition.from_bpmn(xml)
    return next((other for other in main.runnable_companions if other.id == process_id), main)


class Choice(BaseModel):
    key: str
    option: str
    typed: Typed = []
    entries: Entries | None = None
    """What the option's form holds."""


class Run(Diagram):
    process: str = ""
    now: AwareDatetime
    steps: Annotated[list[Step], Field(max_length=limits.MAX_STEPS)] = []

    decision: str = ""
    """The draft of a decision, which the process uses instead of the published one."""

    def definition(self) -> ProcessDefinition:
        return _process_in(self.xml, self.process)

    def proposed(self) -> DecisionDefinition | None:
        return DecisionDefinition.from_dmn(self.decision) if self.decision else None

    def expectations(self, user: Any, definition: ProcessDefinition) -> Data:
        return scenarios.expectations(user, definition, self.now, self.steps, self.proposed())

    def model_post_init(self, context: Any) -> None:
        has_checks = any("expect" in step or "refused" in step for step in self.steps)
        if has_checks or not 2000 <= self.now.year < 3000:
            raise InvalidInput("This is not a run that the designer has made.")


class Simulate(Run):
    instance: str = ""
    """The signed copy of a live instance, from which the simulation continues."""
    move: Choice | None = None
    form: Literal["typing", "sent"] | None = None
    """Asks for the move's form as it stands, instead of taking the move."""


class SaveScenario(Run):
    name: Annotated[Text, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


@endpoint(Capability.VIEW)
def simulate(request: HttpRequest) -> Data:
    body = read_body(request, Simulate)

    def begin() -> Simulation:
        if body.instance:
            return Simulation.of_export(copies.unpack(body.instance), body.now)
        return Simulation.of_draft(request.user, body.definition(), body.now, body.proposed())

    with limits.concurrency_limit(request.user.get_username()), every_digit():
        simulation, stopped = begin(), None
        try:
            simulation.play(body.steps)
        except TooLarge:
            raise
        except WorkflowError as error:
            # The diagram has changed, so the run is shown up to the step that fails.
            stopped = why_step_fails(simulation, body.steps[len(simulation.steps)], error)
            simulation = begin().play(simulation.steps)
        if (move := body.move) and body.form:
            option, is_sent = option_for(simulation, move.key, move.option), body.form == "sent"
            page = forms.page(option, move.typed, move.entries, sent=is_sent)
            return {"html": page.render(), "accepted": is_sent and page.is_valid()}
        if move and not stopped:
            simulation.take(step_for(simulation, move.key, move.option, move.typed, move.entries))
        shown = simulation.definition
        companions = () if body.instance else shown.companions
        others = [it for it in companions if it.nodes and it.process.executable]
        return display_data(simulation, canvas_ids(body.xml)) | {
            "steps": simulation.steps,
            "stopped": stopped,
            "process": shown.id,
            "processes": sorted([it.id, it.name or it.process.pool or it.id] for it in (shown, *others)),
        }


class PastInstance(Diagram):
    instance: Text


@endpoint(Capability.PUBLISH, once=False)
def backtest_instance(request: HttpRequest) -> Data:
    """`xml` is the draft of a process or of a decision."""
    body = read_body(request, PastInstance)
    with limits.concurrency_limit(request.user.get_username()):
        return comparison_data(request.user, read_definition(body.xml), body.instance) | {
            "url": instance_url(body.instance)
        }


@endpoint(Capability.VIEW)
def run_scenarios(request: HttpRequest, pk: int) -> Data:
    draft = ProcessDrafts(request.user).get(pk)
    with limits.concurrency_limit(request.user.get_username()):
        return scenarios.results(request.user, draft.scenarios.all(), read_body(request, Diagram).xml)


@endpoint(Capability.PUBLISH)
def save_scenario(request: HttpRequest, pk: int) -> Data:
    body, draft = read_body(request, SaveScenario), ProcessDrafts(request.user).get(pk)
    with limits.concurrency_limit(request.user.get_username()):
        definition = body.definition()
        expected = body.expectations(request.user, definition)
        scenarios.save(request.user, draft, body.name, definition, body.now, body.steps, expected)
    return {"draft": draft.name}


@endpoint(Capability.PUBLISH)
def save_scenario_of_decision(request: HttpRequest, pk: int) -> Data:
    """A decision has no scenarios of its own. Those of its callers are run when it is published."""
    body, user = read_body(request, SaveScenario), request.user
    DecisionDrafts(user).get(pk)
    shown = body.definition()
    if (draft := ProcessDrafts(user).holding(shown.id)) is None:
        raise NotFound(f"No process has the id '{shown.id}'.")
    with limits.concurrency_limit(user.get_username()):
        expected, is_alike = body.expectations(user, shown), False
        with suppress(WorkflowError):
            definition = _process_in(draft.xml, shown.id)
            is_alike = body.expectations(user, definition) == expected
        if not is_alike:
            raise WorkflowError(
                f"“{draft.name}” has changed since the version that this instance ran on, and its draft "
                "would run it differently. Save a newer instance."
            )
        scenarios.save(user, draft, body.name, definition, body.now, body.steps, expected)
    return {"draft": draft.name}


class ScenarioId(BaseModel):
    id: Annotated[int, Field(ge=0, lt=2**63)]


@endpoint(Capability.PUBLISH)
def delete_scenario(request: HttpRequest, pk: int) -> Data:
    draft = ProcessDrafts(request.user).get(pk)
    with transaction.atomic():
        draft.announce()  # It may withdraw an approval.
        draft.scenarios.filter(pk=read_body(request, ScenarioId).id).delete()
    return {}


@never_cache
@requires(Capability.VIEW)
def scenario_files(request: HttpRequest, pk: int) -> HttpResponse:
    archive = scenarios.as_zip(request.user, get_object_or_404(ProcessDrafts(request.user).all(), pk=pk))
    headers = {"Content-Disposition": content_disposition_header(True, "scenarios.zip")}
    return HttpResponse(archive, content_type="application/zip", headers=headers)


@never_cache
@requires(Capability.VIEW)
def instance_page(request: HttpRequest, instance_id: str) -> HttpResponse:
    try:
        instance = instances.get(request.user, instance_id)
    except NotFound as error:
        raise Http404 from error
    urls, definition = general_urls(Draft), instance.definition
    back = instance_url(instance.id) or urls["library"]
    try:
        copy = copies.take(request.user, instance.id)
    except WorkflowError as error:
        heading = "Too large to simulate" if isinstance(error, InvalidInput) else "Cannot be simulated"
        context = {"heading": heading, "reason": error, "back": back}
        return render(request, "interlock_designer/cannot_simulate.html", context, status=409)
    name = f"{definition.name or definition.id}: {instance.id}"
    config = {
        "draft": {"name": name, "definitionId": definition.id, "status": {"tone": "accent", "words": "Copy"}},
        "content": {"xml": definition.to_bpmn(), "yaml": "", "typed": None},
        "instance": {"copy": copy, "now": timezone.now(), "back": back},
        "urls": urls,
    }
    return render(request, "interlock_designer/editor.html", {"config": config, "bundle": "designer-editor"})
