"""The statistics of each element of a version, and how they are marked on its diagram."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from monitor import statistics
from monitor.diagrams import Marks
from monitor.formatting import duration, instances_url
from monitor.models import Statistic
from monitor.statistics import Counts, Metric, present
from workflow_engine.definition.graph import TOP
from workflow_engine.runtime.deployments.processes import Deployment
from workflow_engine.runtime.maintenance.search import WHOLE_PROCESS
from workflow_engine.runtime.snapshots import Wait
from workflow_engine.text import counted


@dataclass(frozen=True)
class Status:
    """A group of waits that the diagram shows in one colour."""

    name: str
    state: str
    icon: str
    waits: tuple[Wait, ...]


STATUSES = (
    Status("waiting", "running", "", tuple(wait for wait in Wait if wait not in present.STATUSES)),
    Status("blocked", "blocked", "ban", (Wait.BLOCKED,)),
    Status("failed", "failed", "circle-x", (Wait.INCIDENT,)),
    Status("unknown", "unknown", "circle-question-mark", (Wait.SETTLEMENT,)),
)


class Occupancy(NamedTuple):
    """The tokens with one status at an element, and the URL that lists their instances."""

    status: Status
    instances: int
    tokens: int
    url: str


@dataclass
class Element:
    id: str
    title: str
    occupancies: list[Occupancy] = field(default_factory=list)
    visits: int = 0
    mean: float | None = None

    @property
    def tokens(self) -> int:
        return sum(it.tokens for it in self.occupancies)


def element_statistics(
    user: Any, version: Deployment, counts: Counts
) -> tuple[list[Element], dict[str, int]]:
    """Returns the nodes in the definition's order, and how often each flow was taken."""
    waits: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for token in counts.each(Metric.TOKEN):
        waits[token.name][token.detail] += token.number
    holding = {(row.name, row.detail): row.number for row in counts.each(Metric.HOLDING)}
    elements = {node.id: Element(node.id, node.title) for node in version.definition.graph.nodes.values()}
    if TOP in waits:
        elements[TOP] = Element(TOP, "The process as a whole")
    place = {"definition": version.definition_id, "version": version.number}
    for element in elements.values():
        for status in STATUSES:
            tokens = sum(waits[element.id][wait] for wait in status.waits)
            instances, node = holding.get((element.id, status.name), 0), element.id or WHOLE_PROCESS
            url = instances_url(**place, node=node, wait=",".join(status.waits)) if instances else ""
            element.occupancies.append(Occupancy(status, instances, tokens, url))
    flows, finished = {}, {}
    past = Statistic.objects.visible_to(user).filter(kind__in=statistics.PAST)
    for row in past.filter(definition_id=version.definition_id, version=version.number):
        if row.detail:
            flows[row.name] = row.count
        elif row.name in elements and row.kind == Metric.STAY:
            elements[row.name].mean, finished[row.name] = row.seconds / row.count, row.count
        elif row.name in elements:
            elements[row.name].visits += row.count
    for element in elements.values():  # statistics of format 1 lack the visits that migrations brought
        live = max(it.instances for it in element.occupancies)
        element.visits = max(element.visits, finished.get(element.id, 0), live)
    return list(elements.values()), flows


def token_marks(elements: list[Element]) -> Marks:
    marks = Marks()
    for element in elements:
        for status, instances, tokens, url in element.occupancies:
            if instances:
                title = f"{tokens:,} {status.name} at {element.title}"
                if tokens != instances:
                    title += f", in {counted(instances, 'instance')}"
                state = status.state
                marks.look(element.id, "active" if state == "running" else state)
                marks.badge(element.id, state, f"{instances:,}", title=title, icon=status.icon, href=url)
    return marks


def heat_marks(elements: list[Element], flows: dict[str, int], layer: str) -> Marks:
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
