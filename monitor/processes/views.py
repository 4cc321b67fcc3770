"""Every process, and one version of one: where its tokens are, where they go, and where they linger."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from monitor import statistics
from monitor.dashboard.charts import charts
from monitor.diagrams import Marks, version_or_404
from monitor.live import region
from monitor.models import Statistic
from monitor.parameters import one_of, words
from monitor.statistics import Counts, Metric
from monitor.statistics.present import TROUBLES
from monitor.templatetags.interlock_figures import counted, instances_url
from monitor.templatetags.interlock_monitor import duration
from monitor.workers.health import Health
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.core.state.records import Wait
from workflow_engine.definition.graph import TOP
from workflow_engine.queries import definitions
from workflow_engine.runtime.deployments.processes import Deployment
from workflow_engine.runtime.maintenance.search import WHOLE_PROCESS

LAYERS = {"tokens": "Instances now", "frequency": "Frequency", "time": "Time spent"}


@dataclass(frozen=True)
class Standing:
    """How a token stands, by what it waits for."""

    words: str
    state: str
    icon: str
    waits: tuple[Wait, ...]


STANDINGS = (
    Standing("waiting", "running", "", tuple(wait for wait in Wait if wait not in TROUBLES)),
    Standing("blocked", "blocked", "ban", (Wait.BLOCKED,)),
    Standing("failed", "failed", "circle-x", (Wait.INCIDENT,)),
    Standing("unknown", "unknown", "circle-question-mark", (Wait.SETTLEMENT,)),
)


class Holding(NamedTuple):
    """The instances whose tokens stand so at an element."""

    standing: Standing
    instances: int
    tokens: int
    url: str


@dataclass
class Element:
    id: str
    title: str
    holdings: list[Holding] = field(default_factory=list)
    visits: int = 0
    mean: float | None = None

    @property
    def held(self) -> int:
        return sum(holding.tokens for holding in self.holdings)


@requires(Capability.VIEW)
def listing(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_monitor/processes/page.html")


@region("processes", "interlock_monitor/processes/live.html", pause=1)
def all_processes(user: Any, query: QueryDict) -> dict[str, Any]:
    counts = statistics.current()
    health = Health(counts)
    return {"processes": summaries(user, counts, health), "health": health}


def summaries(user: Any, counts: Counts, health: Health) -> list[dict[str, Any]]:
    own = counts.split("definition_id")
    return [
        {
            "id": process,
            "title": version.title,
            "version": version.number,
            "states": own[process].states(),
            "attention": own[process].total(Metric.ATTENTION),
            "pause": health.pause_of("process", process),
        }
        for process, version in definitions.current_processes(user).items()
    ]


@requires(Capability.VIEW)
def page(request: HttpRequest, process: str) -> HttpResponse:
    version = version_or_404(request.user, process, request.GET.get("version"))
    context = {"process": process, "title": version.title}
    return render(request, "interlock_monitor/process/page.html", context)


@region("process", "interlock_monitor/process/live.html", pause=1)
def one_process(user: Any, query: QueryDict) -> dict[str, Any]:
    process = words(query, "process")
    try:
        version = version_or_404(user, process, query.get("version"))
    except Http404:
        return {}
    everything = statistics.current()
    health, by_version = Health(everything), everything.of(process).split("version")
    counts, layer = by_version[version.number], one_of(query, "layer", LAYERS)
    elements, flows = survey(version, counts)
    # Until a version is chosen, the counts are the whole process's, and survive a deploy.
    chosen = version.number if query.get("version") else None
    totals = everything.of(process, chosen)
    versions = [
        (it, by_version[it.number].unfinished()) for it in definitions.process_versions(user, process)
    ]
    return {
        "version": version,
        "title": version.title,
        "versions": versions,
        "elsewhere": [
            (it, unfinished) for it, unfinished in versions if unfinished and it.number != version.number
        ],
        "health": health,
        "pause": health.pause_of("process", process),
        "chosen": chosen,
        "states": totals.states(),
        "unfinished": counts.unfinished(),
        "attention": totals.total(Metric.ATTENTION),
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
    for row in counts.each(Metric.TOKEN):
        waits[row.name][row.detail] += row.number
    holding = {(row.name, row.detail): row.number for row in counts.each(Metric.HOLDING)}
    elements = {node.id: Element(node.id, node.title) for node in version.definition.graph.nodes.values()}
    if TOP in waits:
        elements[TOP] = Element(TOP, "The process as a whole")
    place = {"definition": version.definition_id, "version": version.number}
    for element in elements.values():
        for standing in STANDINGS:
            tokens = sum(waits[element.id][wait] for wait in standing.waits)
            instances, node = holding.get((element.id, standing.words), 0), element.id or WHOLE_PROCESS
            url = instances_url(**place, node=node, wait=",".join(standing.waits)) if instances else ""
            element.holdings.append(Holding(standing, instances, tokens, url))
    flows, over = {}, {}
    past = Statistic.objects.filter(definition_id=version.definition_id, version=version.number)
    for tally in past.filter(kind__in=(Metric.VISIT, Metric.MIGRATED, Metric.STAY)):
        if tally.detail:
            flows[tally.name] = tally.count
        elif tally.name in elements and tally.kind == Metric.STAY:
            elements[tally.name].mean, over[tally.name] = tally.seconds / tally.count, tally.count
        elif tally.name in elements:
            elements[tally.name].visits += tally.count
    for element in elements.values():  # tallies of format 1 lack the visits that migrations brought
        live = max(holding.instances for holding in element.holdings)
        element.visits = max(element.visits, over.get(element.id, 0), live)
    return list(elements.values()), flows


def token_marks(elements: list[Element]) -> Marks:
    marks = Marks()
    for element in elements:
        for standing, instances, tokens, url in element.holdings:
            if instances:
                title = f"{tokens:,} {standing.words} at {element.title}"
                if tokens != instances:
                    title += f", in {counted(instances, 'instance')}"
                marks.look(element.id, "active" if standing.state == "running" else standing.state)
                marks.badge(
                    element.id, standing.state, f"{instances:,}", title=title, icon=standing.icon, href=url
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
