"""The conditions that were evaluated on the way, and the values that they saw."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from typing import Any

from workflow_engine.core.state import event_types
from workflow_engine.core.state.run import RawEvent
from workflow_engine.definition.graph import Graph
from workflow_engine.runtime.snapshots import View, plain_entries

ROUNDS_KEPT = 10
"""How many evaluations are kept for each node. A loop's earlier rounds are in the history."""
KEYS_KEPT = 50


@dataclass
class Branch(View):
    edge_id: str
    target: str | None
    label: str
    condition: str | None
    default: bool
    evaluated: bool
    value: bool | None
    read: dict[str, Any]
    taken: bool


@dataclass
class Choice(View):
    node_id: str
    label: str
    event: int
    at: datetime
    sentence: str
    branches: list[Branch]


@dataclass
class _Evaluation:
    node_id: str
    event: int
    at: datetime
    activity: int | None
    checks: Sequence[Mapping[str, Any]]
    taken: list[str] = field(default_factory=list)
    version: int | None = None
    """The version in which it was made, if the instance has been migrated since."""


class ChoiceLog:
    """Keeps the parts of a history that explanations need."""

    def __init__(self) -> None:
        self.keys: deque[str] = deque(maxlen=KEYS_KEPT)
        """The keys of the messages that the instance has thrown or received."""
        self._by_node: dict[str, deque[_Evaluation]] = defaultdict(lambda: deque(maxlen=ROUNDS_KEPT))
        self._open: _Evaluation | None = None

    def apply(self, number: int, at: datetime, event: RawEvent) -> None:
        kind, node_id, activity, data = event
        if kind == event_types.CONDITIONS_EVALUATED and node_id:
            self._open = _Evaluation(node_id, number, at, activity, data["conditions"])
            self._by_node[node_id].append(self._open)
        elif self._open and kind == event_types.FLOW_TAKEN:
            self._open.taken.append(data["edge"])
        elif self._open and (activity != self._open.activity or kind == event_types.INCIDENT_OPENED):
            self._open = None
        if kind == event_types.INSTANCE_MIGRATED:
            for evaluation in chain(*self._by_node.values()):
                evaluation.version = evaluation.version or data["before"]
        if kind in (event_types.MESSAGE_SENT, event_types.MESSAGE_RECEIVED) and data["key"] is not None:
            self.keys.append(data["key"])

    def choices(self, graph_of: Callable[[int | None], Graph]) -> list[Choice]:
        """Returns the choices, oldest first, with the titles of the version that made each."""
        evaluations = sorted(chain(*self._by_node.values()), key=lambda evaluation: evaluation.event)
        return [_choice(graph_of(evaluation.version), evaluation) for evaluation in evaluations]


def _choice(graph: Graph, evaluation: _Evaluation) -> Choice:
    node_id, taken = evaluation.node_id, evaluation.taken
    checks = {check["edge"]: check for check in evaluation.checks}
    edge_ids = dict.fromkeys([*(edge.id for edge in graph.outgoing.get(node_id, ())), *checks, *taken])
    branches = [_branch(graph, edge_id, checks.get(edge_id, {}), edge_id in taken) for edge_id in edge_ids]
    title = graph.nodes[node_id].title if node_id in graph.nodes else node_id
    return Choice(node_id, title, evaluation.event, evaluation.at, _sentence(title, branches), branches)


def _branch(graph: Graph, edge_id: str, check: Mapping[str, Any], taken: bool) -> Branch:
    result = bool(check), check.get("value"), plain_entries(check.get("read")), taken
    if not (edge := graph.edges.get(edge_id)):  # a restored instance may lack the version that had it
        return Branch(edge_id, None, edge_id, check.get("condition"), False, *result)
    condition = check.get("condition", edge.condition)
    return Branch(edge_id, edge.target, graph.nodes[edge.target].title, condition, edge.default, *result)


def _sentence(title: str, branches: list[Branch]) -> str:
    taken = [branch for branch in branches if branch.taken]
    if not taken:
        return f"{title} found no way out: no condition was true"
    ways = " and ".join(branch.label for branch in taken)
    if true := [f"`{branch.condition}`" for branch in taken if branch.value]:
        verb = "was" if len(true) == 1 else "were"
        return f"{title} chose {ways}, because {' and '.join(true)} {verb} true"
    return f"{title} chose {ways}, because no condition was true"
