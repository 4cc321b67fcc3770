"""The page of one instance."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.http import content_disposition_header

from monitor.instances import buttons, cards, history, marks
from monitor.instances.statechart import statechart
from monitor.instances.tree import Tree
from monitor.live import region
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.core.state import event_numbers
from workflow_engine.core.state.records import Wait
from workflow_engine.core.state.run import Run
from workflow_engine.errors import NotFound
from workflow_engine.feel import json_text
from workflow_engine.queries import history as history_queries
from workflow_engine.queries.instance.cache import Watch, watching
from workflow_engine.runtime.acts import offers
from workflow_engine.runtime.arguments import is_storable
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.engine import ProcessInstance
from workflow_engine.runtime.inspection import why
from workflow_engine.runtime.inspection.replay import Titles
from workflow_engine.runtime.snapshots import every_digit
from workflow_engine.runtime.transactions import reading

Data = dict[str, Any]
TABS = {
    "overview": "Overview",
    "why": "Why?",
    "activities": "Activities",
    "variables": "Variables",
    "history": "History",
}
HAVE_CARDS = (Wait.INCIDENT, Wait.SETTLEMENT, Wait.BLOCKED)


def instance_or_404(instance_id: str) -> ProcessInstance:
    try:
        return WorkflowEngine.durable().instance(instance_id)
    except NotFound as error:
        raise Http404(str(error)) from error


@requires(Capability.VIEW)
def page(request: HttpRequest, instance_id: str) -> HttpResponse:
    return render(request, "interlock_monitor/instance/page.html", {"id": instance_or_404(instance_id).id})


@requires(Capability.VIEW)
def resume_record(request: HttpRequest) -> HttpResponse:
    instance = instance_or_404(request.GET.get("instance", ""))
    with every_digit():
        response = HttpResponse(json_text.dumps(instance.resume_record(), indent=2), "application/json")
    name = f"{instance.id.replace('/', '-')}-resume-record.json"
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response


@region("instance", "interlock_monitor/instance/live.html", pause=0.1, instance="id")
def _instance(user: Any, query: QueryDict) -> Data:
    context, instance_id = WorkflowEngine.durable().context, query.get("id", "")
    asked = query.copy()
    asked.pop("id", None)
    try:
        return reading.read_unchecked(context, instance_id, lambda run: _context(context, run, user, asked))
    except NotFound:
        if is_storable(instance_id) and context.store.instances.read(instance_id):
            raise
        return {"gone": instance_id}


def _number(query: QueryDict, name: str) -> int | None:
    text = query.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 10 else None


def _context(engine_context: EngineContext, run: Run, user: Any, query: QueryDict) -> Data:
    instance, at = run.instance, _number(query, "at")
    context = {
        "query": query,
        "instance": instance,
        "process": run.graph.process,
        "graph": run.graph,
        "links": cards.links(run),
        "event_count": event_numbers.position_of(instance, instance.last_event),
        "took": instance.ended_at - instance.started_at
        if instance.ended_at and instance.started_at
        else None,
    }
    if at and (past := history_queries.past(user, instance.id, at)):
        return context | _then(run, at, past)
    with watching(engine_context, run) as watch:
        return context | _now(engine_context, watch, user, query)


def _then(run: Run, at: int, moment: history_queries.Past) -> Data:
    past, titles, events, position = moment
    lines = history.lines(events)
    return {
        "at": at,
        "position": position,
        "titles": titles,
        "line": next((line for line in lines if line["event"].number == at), None),
        "lines": lines,
        "version": past.version or run.instance.definition_version,
        "marks": marks.marks_of(past, past.tokens(), marks.troubles_then(past), ""),
        "chart": statechart(past.state, past.states),
        "variables": cards.variables(run, past),
    }


def _now(context: EngineContext, watch: Watch, user: Any, query: QueryDict) -> Data:
    run, past, stages, _ = watch
    instance = run.instance
    picked = query.get("node", "") if query.get("node") in run.graph.nodes else ""
    tab = "node" if picked else query.get("tab", "") if query.get("tab") in TABS else "overview"

    titles = Titles(context, instance, past.migrations)
    return {
        "titles": titles,
        "version": instance.definition_version,
        "marks": marks.marks_of(past, instance.tokens, marks.troubles_now(run, stages), picked),
        "chart": statechart(instance.state, past.states),
        "entered": past.states.get(instance.state),
        **buttons.of_instance(offers.on_instance(run, stages), user),
        "tabs": TABS,
        "tab": tab,
        "panel": f"interlock_monitor/instance/tabs/{tab}.html",
    } | _tab(context, watch, titles, user, query, tab)


def _explain(context: EngineContext, watch: Watch) -> why.Why:
    reasons = why.explain(context, watch.run, watch.replay.choice_log)
    lasts = {(waiting.node_id, waiting.waits_for): waiting for waiting in reasons.waits}
    for (node_id, wait), number in watch.omitted.waiting.items():
        if last := lasts.get((node_id, wait or "turn")):
            last.others += number
    return reasons


def _tab(context: EngineContext, watch: Watch, titles: Titles, user: Any, query: QueryDict, tab: str) -> Data:
    run, past, stages, omitted = watch
    match tab:
        case "why":
            return {"why": _explain(context, watch), "decisions": cards.decisions(past)}
        case "activities":
            tree = Tree(run, past, titles, omitted.tokens)
            return {"tree": tree.page(_number(query, "scope"), _number(query, "page"))}
        case "variables":
            return {"variables": cards.variables(run, past)}
        case "history":
            found = history_queries.page(user, run.instance.id, titles, _number(query, "until"))
            return {"history": found, "lines": history.lines(found.events, with_minor="all" in query)}
    reasons = _explain(context, watch)
    waits = [waiting for waiting in reasons.waits if waiting.waits_for not in HAVE_CARDS]
    if tab == "node":
        node_id = query.get("node", "")
        return {
            "element": cards.element(run, past, omitted, node_id, stages.get(node_id)),
            "problems": cards.problems(run, omitted, node_id),
            "waits": [waiting for waiting in waits if waiting.node_id == node_id],
            "choices": [choice for choice in reasons.choices if choice.node_id == node_id],
            "decisions": [found for found in cards.decisions(past) if found["fact"].node_id == node_id],
        }
    return {
        "why": reasons,
        "problems": cards.problems(run, omitted),
        "blocked": cards.blocked(run, omitted, stages),
        "waits": waits,
        "misses": [message for message in reasons.messages if message.nearest and message.nearest.differs],
        "stages": cards.stage_rows(run, past, omitted, stages),
        "variables": cards.variables(run, past),
        "subscriptions": cards.subscriptions(run, omitted),
        "intents": cards.intents(run),
        "children": cards.children(run, past),
        "outputs": list(past.outputs),
    }
