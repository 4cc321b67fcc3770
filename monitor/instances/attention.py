"""The attention queue: unknown outcomes, discrepancies and incidents, of ended instances too."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any
from urllib.parse import urlencode

from django.http import QueryDict

from monitor import statistics
from monitor.instances.cards import headline, without_headline
from monitor.live.regions import live_page
from monitor.models import Metric
from monitor.parameters import one_of
from workflow_engine.definition.graph import Graph
from workflow_engine.errors import InvalidInput
from workflow_engine.queries import attention, definitions, paging
from workflow_engine.queries.attention import Problem

PAGE = 50
CAUSES = 8
KINDS = {"": "All", "unknown": "Unknown outcomes", "discrepancy": "Discrepancies", "incident": "Incidents"}


@dataclass
class Description:
    """A problem in words."""

    problem: Problem
    graph: Graph

    @property
    def headline(self) -> str:
        node = self.graph.nodes.get(self.problem.node_id)
        return headline(self.problem.kind, node.title if node else self.problem.node_id or "The instance")

    @property
    def detail(self) -> str:
        return without_headline(self.headline, self.problem.message)

    @property
    def process(self) -> str:
        return self.graph.process.name or self.graph.process.id


@dataclass
class Group(Description):
    """A problem that several instances have, and the filters that find them."""

    instances: int
    filters: dict[str, str]

    @property
    def is_example(self) -> bool:
        """Whether the message mentions values, which the other instances may not share."""
        return attention.mentions_values(self.detail)

    @property
    def query(self) -> str:
        return urlencode(self.filters)

    @property
    def repair(self) -> str:
        """The batch action that repairs them. Unknown outcomes without a verifier have none."""
        if self.problem.kind == "unknown":
            return "verify" if self.problem.node_id in self.graph.verifier else ""
        node = self.graph.nodes.get(self.problem.node_id)
        return "verify" if node and node.verifies else "retry"


@live_page("attention", "Attention", template="instances/page.html", every=30)
def page(user: Any, query: QueryDict) -> dict[str, Any]:
    kind, counts = one_of(query, "kind", KINDS), attention.counts(user)
    context = {"kind": kind, "kinds": [(name, label, counts.get(name)) for name, label in KINDS.items()]}
    cursors = {source: query.get(source, "") for source in attention.ORDER}
    try:
        entries = attention.queue(user, kind, cursors, PAGE)
    except InvalidInput as error:
        return context | {"error": str(error)}
    return context | {
        "entries": [(entry, Description(entry.problem, entry.graph)) for entry in entries],
        "next": cursors | {it.source: paging.cursor(it.key) for it in entries} if entries.more else None,
        "is_first": not any(cursors.values()),
        "groups": _groups(user, kind),
    }


def _groups(user: Any, kind: str) -> list[Group]:
    """Lists the problems that several instances have, the most frequent first."""
    statistics.catch_up()
    found = [
        (group, Problem("unknown", group.name), {"definition": group.definition_id, "unknown": group.name})
        for group in statistics.largest_groups(user, Metric.UNKNOWN, PAGE, at_least=2)
    ]
    causes = statistics.common_causes(user, PAGE, at_least=2)
    found += [(group, example, {"incident": group.name}) for group, example in causes]
    graph_of = cache(partial(definitions.graph, user))
    groups = [
        Group(problem, graph_of(group.definition_id, group.newest_version), group.instances, filters)
        for group, problem, filters in found
        if kind in ("", problem.category)
    ]
    return sorted(groups, key=lambda group: -group.instances)[:CAUSES]
