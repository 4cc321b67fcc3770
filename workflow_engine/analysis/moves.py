"""BPMN's token rules without data: every possible outcome of running one node once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import combinations, compress, islice, product

from workflow_engine.analysis.routes import CHOICES, Routes, reachable
from workflow_engine.analysis.throws import Throws
from workflow_engine.definition.model import Edge, EventType, Kind, Node

FEW = 3
"""With at most this many conditions or events at one node, every combination of them is tried."""
MOST_MOVES = 2048
MOST_TOKENS = 1000


class Ending(Enum):
    FINISHED = auto()
    TERMINATED = auto()
    THROWN = auto()
    """An error, a cancellation or another throw that interrupts the scope."""
    UNKNOWN = auto()
    """The search did not follow this run to its end."""


@dataclass(frozen=True)
class ScopeSummary:
    """What the search of the enclosing scope needs to know about a subprocess."""

    finishes: bool = True
    always_fired: frozenset[str] = frozenset()
    """Non-interrupting boundary events that the inside triggers whenever it finishes."""


@dataclass(frozen=True, eq=False)
class Move:
    """One possible outcome of running a node."""

    node: str
    path: tuple[str, ...]
    """The ids of the nodes and flows that the move adds to a trace."""
    tokens: tuple[str, ...] = ()
    """The flows that get a token, or the nodes where a token appears without a flow."""
    declined: tuple[str, ...] = ()
    """The flows whose conditions were false."""
    ending: Ending | None = None
    completes: bool = True
    branches_off: bool = False
    """Whether a non-interrupting boundary event fired."""


class TokenRules:
    def __init__(self, routes: Routes, throws: Throws, summaries: Mapping[str, ScopeSummary]) -> None:
        self.routes = routes
        self.throws = throws
        self.summaries = summaries
        self.exhaustive = True
        """False once combinations were skipped because there were too many."""

    def moves(self, node: Node) -> list[Move]:
        summary = self.summaries.get(node.id, ScopeSummary())
        boundaries = [event for event in self.routes.boundaries[node.id] if self.throws.can_fire(event)]
        exits = self._exits(node) if summary.finishes else []
        exits += [
            Move(node.id, (node.id, *move.path), move.tokens, move.declined, completes=False)
            for boundary in boundaries
            if boundary.interrupting
            for move in self._exits(boundary)
        ]
        if not exits:
            return [Move(node.id, (node.id,), ending=Ending.THROWN, completes=False)]
        aside = [boundary for boundary in boundaries if not boundary.interrupting]
        combined = (
            _with_side_branches(move, sides)
            for fired in self._subsets(node, aside)
            for sides in product(*map(self._exits, fired))
            for move in exits
            if not move.completes or summary.always_fired <= {boundary.id for boundary in fired}
        )
        moves = list(islice(combined, MOST_MOVES)) if aside else exits
        self.exhaustive &= not aside or len(moves) < MOST_MOVES
        return moves

    def finishes(self, node: Node) -> bool:
        return self.summaries.get(node.id, ScopeSummary()).finishes

    def is_decided_by_events(self, node: Node) -> bool:
        """Whether outside events alone choose the node's move, so that any move can happen with any data."""
        routes = self.routes
        if node.kind is Kind.EVENT_BASED_GATEWAY:
            events = [routes.graph.nodes[edge.target] for edge in routes.outgoing[node.id]]
            return all(map(self.throws.is_outside_event, events))
        events = routes.boundaries[node.id]
        decides = any(edge.condition for n in (node, *events) for edge in routes.outgoing[n.id])
        return bool(events) and not decides and all(map(self.throws.is_outside_event, events))

    def _subsets(self, host: Node, events: Sequence[Node]) -> Iterator[tuple[Node, ...]]:
        sizes = list(range(len(events) + 1))
        if len(events) > FEW and self._branches_never_meet(host):
            sizes = [0, 1, len(events)]
        return (subset for size in sizes for subset in combinations(events, size))

    def _branches_never_meet(self, host: Node) -> bool:
        """Whether the branches that leave an activity share no node except end events."""
        after = self.routes.after
        steps = [n for first in after[host.id] for n in reachable([first], after) if not self._is_end(n)]
        return len(set(steps)) == len(steps)

    def _exits(self, node: Node) -> list[Move]:
        here = (node.id,)
        if node.kind is Kind.END and node.has_event(EventType.TERMINATE):
            return [Move(node.id, here, ending=Ending.TERMINATED)]
        if node.id in self.throws.aborting:
            return [Move(node.id, here, ending=Ending.THROWN)]
        if target := self.routes.graph.link_target(node):
            return [Move(node.id, here, (target.id,))]
        edges = self.routes.outgoing[node.id]
        if not edges:
            return [Move(node.id, here)]
        if node.completion_quantity > MOST_TOKENS:
            self.exhaustive = False
            return [Move(node.id, here, ending=Ending.UNKNOWN)]
        moves = []
        for taken in self._selections(node, edges):
            ids = tuple(edge.id for edge in taken)
            declined = () if node.kind in CHOICES else tuple(e.id for e in edges if e.id not in ids)
            moves.append(Move(node.id, here + ids, ids * node.completion_quantity, declined))
        # With no way out the token waits in an incident, which the check of conditions reports.
        return moves or [Move(node.id, here, ending=Ending.UNKNOWN)]

    def _selections(self, node: Node, edges: Sequence[Edge]) -> list[Sequence[Edge]]:
        """The sets of outgoing flows that a node may take."""
        if node.kind is Kind.PARALLEL_GATEWAY:
            return [edges]
        if node.kind is Kind.EVENT_BASED_GATEWAY:
            return [[edge] for edge in edges]
        defaults = [edge for edge in edges if edge.default]
        if node.kind is Kind.EXCLUSIVE_GATEWAY:
            ways: list[Sequence[Edge]] = []
            for edge in edges:
                constant = self.routes.cases.constant(edge.condition) if edge.condition else None
                if not edge.default and constant is not False:
                    ways.append([edge])
                    if constant:
                        return ways
            return ways + [[edge] for edge in defaults]
        always = [edge for edge in edges if not edge.default and not edge.condition]
        conditional = [edge for edge in edges if not edge.default and edge.condition]
        patterns = self._patterns(node, conditional)
        if defaults and not any(self.routes.cases.constant(edge.condition or "") for edge in conditional):
            # Even conditions that cover every value are not true for a variable that is unset.
            patterns = list(dict.fromkeys([*patterns, (False,) * len(conditional)]))
        selections = (always + (list(compress(conditional, pattern)) or defaults) for pattern in patterns)
        return [selection for selection in selections if selection]

    def _patterns(self, node: Node, edges: Sequence[Edge]) -> list[tuple[bool, ...]]:
        cases = self.routes.cases
        conditions = [edge.condition or "" for edge in edges]
        if len(edges) <= FEW or not self._independent(node):
            if (patterns := cases.patterns(conditions)) is not None:
                return patterns
            self.exhaustive = False
        constants = [cases.constant(condition) for condition in conditions]
        return [
            tuple(index == chosen if value is None else value for index, value in enumerate(constants))
            for chosen in range(len(edges) + 1)
        ]

    def _independent(self, split: Node) -> bool:
        """Whether the branches stay separate until they end or meet in a single inclusive join.

        If so, trying one branch at a time finds everything that a combination of them would.
        """
        routes = self.routes
        entries = routes.entries(routes.graph.parent[split.id])
        joins = set()
        for edge in routes.outgoing[split.id]:
            others = list(routes.after[split.id])
            others.remove(edge.target)
            outside = reachable(entries, {**routes.after, split.id: others})
            own = reachable([edge.target], routes.after) - outside
            steps = [step for node_id in own for step in routes.after[node_id]] if own else [edge.target]
            leaving = [step for step in steps if step not in own and not self._is_end(step)]
            if len(leaving) > 1:
                return False
            joins.update(leaving)
        return len(joins) <= 1 and all(routes.graph.nodes[n].kind is Kind.INCLUSIVE_GATEWAY for n in joins)

    def _is_end(self, node_id: str) -> bool:
        return self.routes.graph.nodes[node_id].kind is Kind.END


def _with_side_branches(move: Move, sides: Sequence[Move]) -> Move:
    if not sides:
        return move
    path = (move.node, *(step for side in sides for step in side.path), *move.path[1:])
    tokens = (*(token for side in sides for token in side.tokens), *move.tokens)
    declined = (*(edge for side in sides for edge in side.declined), *move.declined)
    return Move(move.node, path, tokens, declined, move.ending, move.completes, branches_off=True)
