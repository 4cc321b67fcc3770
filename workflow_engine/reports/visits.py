"""Works out from an ended instance's history what was done at each step, and which path it took."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from workflow_engine.core.operations.requests import final_end_events
from workflow_engine.core.state import event_types
from workflow_engine.core.state.records import Role
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import ACTIVITIES, TASKS, EventType, Kind, Node
from workflow_engine.definition.templates import is_expression
from workflow_engine.reports import keys
from workflow_engine.reports.cases import MISSED, Visit, microseconds
from workflow_engine.store.base import HistoryEntry

_WAITS = {Kind.CATCH, Kind.RECEIVE_TASK, Kind.EVENT_BASED_GATEWAY}
STEPS = ACTIVITIES | _WAITS
_CALL_ENDS = set(event_types.OUTCOMES.values())
_HANDOVERS = (event_types.TASK_ASSIGNED, event_types.TASK_ESCALATED)
_Flow = tuple[str, str, int]
"""Its source, its target, and its place among the flows between these. Its id may differ between versions."""
Items = Mapping[int, Mapping[str, str]]
"""For a token that made an attempt: the key of its item in each multi-instance activity around it."""


class Path(NamedTuple):
    nodes: list[str]
    """In the order in which they were first reached."""
    flows: list[str]
    """Their ids in the instance's last version."""
    identity: object
    """What it shares with the same path in another order, or on another version."""


@dataclass(slots=True)
class _Token:
    node: str
    entered: int
    role: str | None
    parent: "_Token | None"
    item: int | str | None
    """In an iteration: its index, or its item's key once that is known."""
    completed: int | None = None
    ended: int | None = None
    """When it was completed or cancelled."""
    ended_as: Node | None = None
    """Its node as it was then, if the instance has been migrated since. It may be of another kind now."""
    is_replaced: bool = False
    """A migration has dropped its node, so a later node with that id is another."""
    is_waived: bool = False
    calls: dict[int, int] = field(default_factory=dict)
    """When each of its open attempts started."""
    in_calls: int | None = None
    assigned: int | None = None
    assigned_in: int = 0
    """The number of the transition in which it was assigned."""
    task: Mapping[str, Any] = field(default_factory=dict)
    answered: int | None = None
    person: str | None = None


class VisitReader:
    """Takes an instance's transitions in order. A node is called what its last migration calls it."""

    def __init__(self, graph: Graph, graph_of: Callable[[int], Graph]) -> None:
        self._graphs, self._graph_of = [graph], graph_of
        self._tokens: dict[int, _Token] = {}
        self._completed: list[tuple[int, _Token]] = []
        self._flows: set[str] = set()
        """Those taken since the last migration."""
        self._earlier_flows: set[_Flow] = set()

    def add(self, entry: HistoryEntry) -> None:
        now, tokens = microseconds(entry.at), self._tokens
        for kind, node, activity, data in entry.events:
            if kind == event_types.ACTIVITY_ENTERED and node and activity:
                parent = tokens.get(data.get("parent", 0))
                tokens[activity] = _Token(node, now, data.get("role"), parent, data.get("index"))
            elif kind == event_types.FLOW_TAKEN:
                self._flows.add(data["edge"])
            elif kind == event_types.INSTANCE_MIGRATED:
                self._migrate(self._graph_of(data["before"]), self._graph_of(data["after"]), data["mapping"])
            elif activity and (token := tokens.get(activity)) and token.completed is None:
                if kind == event_types.ACTIVITY_COMPLETED:
                    token.completed = token.ended = now
                    token.is_waived |= data.get("outcome") == "waived"
                    self._completed.append((activity, token))
                else:
                    _note(token, kind, data, now, entry)

    def visits(self, read_items: Callable[[], Items]) -> list[Visit]:
        steps = [
            (activity, token, node)
            for activity, token in self._completed
            if token.role not in (Role.BODY, Role.UNDO)
            and not token.is_waived
            and (node := self._node_of(token))
            and node.kind in STEPS
            and not node.has_event(EventType.LINK)
        ]
        # A step is rework if its subject, which is its node and its items, has been done before.
        subjects = [(token.node, *self._items_of(token)) for _, token, _ in steps]
        is_repeated = len(set(subjects)) < len(subjects) or any(
            it.role == Role.IN_PLACE for _, it, _ in steps
        )
        if is_repeated and any(subject[1:] for subject in subjects):
            # History has only positions, and a second round may have other items at the same positions.
            items = read_items()
            self._name_items(items)
            subjects = [
                (token.node, *(sorted(items[id_].items()) if id_ in items else self._items_of(token)))
                for id_, token, _ in steps
            ]
        seen, found = set(), []
        for (_, token, node), subject in zip(steps, subjects, strict=True):
            found.append(_visit(token, node, int((subject, token.is_replaced) in seen)))
            seen.add((subject, token.is_replaced))
        return [*found, *filter(None, map(_missed, self._tokens.values()))]

    def path(self) -> Path:
        reached = dict.fromkeys(token.node for token in self._tokens.values() if token.role != Role.UNDO)
        nodes, drawn = [node for node in reached if self._node(node)], _flows_of(self._graphs[0])
        flows = self._earlier_flows | {drawn[id_] for id_ in self._flows & drawn.keys()}
        return Path(
            nodes, [id_ for id_, flow in drawn.items() if flow in flows], [sorted(nodes), sorted(flows)]
        )

    def end_event(self) -> Node | None:
        ends = final_end_events(self._graphs[0])
        return next((self._node(it.node) for _, it in reversed(self._completed) if it.node in ends), None)

    def _migrate(self, before: Graph, after: Graph, mapping: Mapping[str, str | None]) -> None:
        def renamed(node: str) -> str:
            return mapping.get(node) or node

        self._graphs.insert(1, before)
        for token in self._tokens.values():
            old, new = before.nodes.get(token.node), after.nodes.get(renamed(token.node))
            if token.ended is not None:
                token.ended_as = token.ended_as or old
            elif old and new and old.due != new.due:
                token.task = {**token.task, "due": None}  # history does not say what became of it
            token.is_replaced |= token.node in mapping and not mapping[token.node]
            token.node = renamed(token.node)
        drawn = _flows_of(before)
        taken = self._earlier_flows | {drawn[id_] for id_ in self._flows & drawn.keys()}
        self._earlier_flows = {(renamed(source), renamed(target), place) for source, target, place in taken}
        self._flows = set()

    def _node(self, node_id: str) -> Node | None:
        """A listener's task is no part of the diagram, and so none of a report."""
        for graph in self._graphs:
            if node := graph.nodes.get(node_id):
                return None if node_id in graph.listeners else node
        return None

    def _node_of(self, token: _Token) -> Node | None:
        if any(token.node in graph.nodes for graph in self._graphs):
            return self._node(token.node) and (token.ended_as or self._node(token.node))
        # An imported instance may have been migrated from a version that is not here.
        kind = Kind.USER_TASK if "by" in token.task else Kind.TASK
        return Node(id=token.node, kind=kind) if token.task else None

    def _iterations(self, innermost: _Token) -> list[_Token]:
        """The rounds of a loop are left out, since they are all for the same item."""
        found = []
        token: _Token | None = innermost
        while token:
            if token.role == Role.ITERATION and (node := self._node_of(token)) and node.for_each:
                found.append(token)
            token = token.parent
        return found

    def _items_of(self, token: _Token) -> list[tuple[str, Any]]:
        if not token.parent:
            return []
        return sorted(((it.node, it.item) for it in self._iterations(token)), key=lambda it: it[0])

    def _name_items(self, items: Items) -> None:
        for activity in items.keys() & self._tokens.keys():
            for iteration in self._iterations(self._tokens[activity]):
                iteration.item = items[activity].get(iteration.node, iteration.item)


@lru_cache(256)
def _flows_of(graph: Graph) -> dict[str, _Flow]:
    found, seen = {}, Counter[tuple[str, str]]()
    for id_, edge in graph.edges.items():
        seen[edge.source, edge.target] += 1
        found[id_] = edge.source, edge.target, seen[edge.source, edge.target]
    return found


def _note(token: _Token, kind: str, data: Mapping[str, Any], now: int, entry: HistoryEntry) -> None:
    if kind == event_types.ATTEMPT_STARTED:
        token.calls[data["attempt"]], token.task, token.is_waived = now, data, False
        token.assigned, token.answered = now if data.get("assignee") else None, None
    elif kind in _CALL_ENDS and data["attempt"] in token.calls:
        token.in_calls = (token.in_calls or 0) + max(now - token.calls.pop(data["attempt"]), 0)
        if token.answered is None and kind == event_types.ATTEMPT_SUCCEEDED:
            token.answered, token.person = now, entry.actor  # format 1 has no event for a task's completion
    elif kind in _HANDOVERS:
        token.task = {**token.task, **{it: data[it] for it in ("assignee", "groups") if it in data}}
        if data["assignee"] != data["previous"]:
            token.assigned, token.assigned_in = now if data["assignee"] else None, entry.number
    elif kind == event_types.ACTIVITY_CANCELLED:
        token.ended = now
    elif kind == event_types.TASK_COMPLETED:
        token.task, token.answered, token.person = data, now, data["by"]
        # A task with listeners is claimed by completing it, which says nothing of how long the work took.
        if not data["assignee"] or token.assigned_in == entry.number:
            token.assigned = None
    elif kind == event_types.STAGE_WAIVED:
        token.is_waived = True


def _visit(token: _Token, node: Node, again: int) -> Visit:
    completed = token.completed or token.entered
    duration = max(completed - token.entered, 0)
    if node.kind in _WAITS:
        return Visit(token.node, duration, duration, None, again)
    if node.kind is not Kind.USER_TASK:
        if node.kind not in TASKS or token.in_calls is None:
            return Visit(token.node, duration, None, None, again)
        return Visit(token.node, duration, max(duration - token.in_calls, 0), token.in_calls, again)
    answered = token.answered or completed
    waiting = max((token.assigned or answered) - token.entered, 0)
    working = token.assigned and max(answered - token.assigned, 0)
    due = token.task.get("due")
    by_due_date = int(answered <= microseconds(datetime.fromisoformat(due))) if due else None
    groups = token.task["groups"] if "groups" in token.task else _written_groups(node)
    person = keys.of_name(token.person)
    return Visit(token.node, duration, waiting, working, again, by_due_date, person, group_keys(groups))


def _missed(token: _Token) -> Visit | None:
    """Without the tasks that were given up once overdue, the share by due date would flatter."""
    due, is_undone = token.task.get("due"), token.answered is None and token.ended is not None
    if not (due and is_undone and microseconds(datetime.fromisoformat(due)) <= (token.ended or 0)):
        return None
    person, groups = keys.of_name(token.task.get("assignee")), group_keys(token.task.get("groups", ()))
    return Visit(token.node, None, by_due_date=MISSED, person=person, groups=groups)


def group_keys(groups: Sequence[str]) -> list[str]:
    return sorted(set(map(keys.of_name, groups))) or [keys.NONE]


def _written_groups(node: Node) -> list[str]:
    """Format 1 did not record a task's groups, but those that the definition names outright are certain."""
    written = [node.groups] if isinstance(node.groups, str) else node.groups or ()
    return [name for name in written if isinstance(name, str) and name.strip() and not is_expression(name)]
