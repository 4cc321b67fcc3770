"""Every process, and one version of one: where its tokens are, where they go, and where they linger."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from monitor import published, tallies
from monitor.diagrams import Marks
from monitor.fleet.charts import charts
from monitor.fleet.health import Health
from monitor.fleet.paging import one_of, words
from monitor.live import region
from monitor.models import Tally
from monitor.tallies import Counts, Kind
from monitor.templatetags.interlock_figures import instances_url
from monitor.templatetags.interlock_monitor import duration
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.core.records import Wait
from workflow_engine.definition.graph import TOP
from workflow_engine.runtime.catalog import Deployment

LAYERS = {"tokens": "Tokens now", "frequency": "Frequency", "time": "Time spent"}


@dataclass(frozen=True)
class Standing:
    """How a token stands, by what it waits for."""

    words: str
    state: str
    icon: str
    waits: tuple[Wait, ...]


_TROUBLE = (Wait.BLOCKED, Wait.INCIDENT, Wait.SETTLEMENT)
STANDINGS = (
    Standing("waiting", "running", "", tuple(wait for wait in Wait if wait not in _TROUBLE)),
    Standing("blocked", "blocked", "ban", (Wait.BLOCKED,)),
    Standing("failed", "failed", "circle-x", (Wait.INCIDENT,)),
    Standing("unknown", "unknown", "circle-question-mark", (Wait.SETTLEMENT,)),
)


@dataclass
class Element:
    id: str
    title: str
    tokens: list[tuple[Standing, int, str]] = field(default_factory=list)
    """For each standing, how many, and the address of their instances."""
    visits: int = 0
    mean: float | None = None

    @property
    def held(self) -> int:
        return sum(number for _, number, _ in self.tokens)


@requires(Capability.VIEW)
def listing(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_monitor/fleet/processes.html")


@region("processes", "interlock_monitor/fleet/processes_live.html", pause=1)
def all_processes(user: Any, query: QueryDict) -> dict[str, Any]:
    counts = tallies.current()
    health = Health(counts)
    return {"processes": summaries(counts, health), "health": health}


def summaries(counts: Counts, health: Health) -> list[dict[str, Any]]:
    own = counts.split("definition_id")
    return [
        {
            "id": process,
            "title": published.title(version),
            "version": version.number,
            "states": own[process].states(),
            "attention": own[process].total(Kind.ATTENTION),
            "pause": health.pause_of("process", process),
        }
        for process, version in published.current().items()
    ]


@requires(Capability.VIEW)
def page(request: HttpRequest, process: str) -> HttpResponse:
    version = published.version(process, request.GET.get("version"))
    context = {"process": process, "title": published.title(version)}
    return render(request, "interlock_monitor/fleet/process.html", context)


@region("process", "interlock_monitor/fleet/process_live.html", pause=1)
def one_process(user: Any, query: QueryDict) -> dict[str, Any]:
    process = words(query, "process")
    try:
        version = published.version(process, query.get("version"))
    except Http404:
        return {}
    everything = tallies.current()
    health, by_version = Health(everything), everything.of(process).split("version")
    counts, layer = by_version[version.number], one_of(query, "layer", LAYERS)
    elements, flows = survey(version, counts)
    versions = [
        (it, by_version[it.number].unfinished()) for it in WorkflowEngine.durable().deployments(process)
    ]
    return {
        "version": version,
        "title": published.title(version),
        "versions": versions,
        "elsewhere": [
            (it, unfinished) for it, unfinished in versions if unfinished and it.number != version.number
        ],
        "health": health,
        "pause": health.pause_of("process", process),
        "states": counts.states(),
        "unfinished": counts.unfinished(),
        "attention": counts.total(Kind.ATTENTION),
        "layers": LAYERS,
        "layer": layer,
        "standings": STANDINGS,
        "elements": elements,
        "marks": token_marks(elements) if layer == "tokens" else _heat(elements, flows, layer),
        "charts": charts(process, query, health.now),
    }


def survey(version: Deployment, counts: Counts) -> tuple[list[Element], dict[str, int]]:
    """The nodes in the definition's order, and how often each flow was taken."""
    waits: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in counts.each(Kind.TOKEN):
        waits[row.name][row.detail] += row.number
    elements = {node.id: Element(node.id, node.title) for node in version.definition.graph.nodes.values()}
    if TOP in waits:
        elements[TOP] = Element(TOP, "The process as a whole")
    place = {"definition": version.definition_id, "version": version.number}
    for element in elements.values():
        for standing in STANDINGS:
            tokens = sum(waits[element.id][wait] for wait in standing.waits)
            url = instances_url(**place, node=element.id, wait=",".join(standing.waits)) if tokens else ""
            element.tokens.append((standing, tokens, url))
    flows = {}
    past = Tally.objects.filter(definition_id=version.definition_id, version=version.number)
    for tally in past.filter(kind__in=(Kind.VISIT, Kind.STAY)):
        if tally.detail:
            flows[tally.name] = tally.count
        elif tally.name in elements and tally.kind == Kind.VISIT:
            elements[tally.name].visits = tally.count
        elif tally.name in elements:
            elements[tally.name].mean = tally.seconds / tally.count
    return list(elements.values()), flows


def token_marks(elements: list[Element]) -> Marks:
    marks = Marks()
    for element in elements:
        for standing, tokens, url in element.tokens:
            if tokens:
                title = f"{tokens:,} {standing.words} at {element.title}"
                marks.look(element.id, "active" if standing.state == "running" else standing.state)
                marks.badge(
                    element.id, standing.state, f"{tokens:,}", title=title, icon=standing.icon, href=url
                )
    return marks


def _heat(elements: list[Element], flows: dict[str, int], layer: str) -> Marks:
    marks = Marks()
    if layer == "frequency":
        figures = {it.id: (float(it.visits), f"{it.visits:,}") for it in elements if it.visits > 0}
        most = max(flows.values(), default=1)
        for flow, visits in flows.items():
            marks.heat(flow, (visits / most) ** 0.5)
    else:
        figures = {it.id: (it.mean, duration(it.mean)) for it in elements if it.mean and it.mean >= 0.001}
    hottest = max((value for value, _ in figures.values()), default=1)
    for node_id, (value, text) in figures.items():
        # The root keeps all but the hottest from looking alike.
        marks.heat(node_id, (value / hottest) ** 0.5)
        marks.badge(node_id, "created", text)
    return marks
