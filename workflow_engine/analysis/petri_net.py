"""One scope as a Petri net. A marking is the sorted tuple of the places that hold tokens."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from workflow_engine.analysis.moves import Ending, Move, TokenRules
from workflow_engine.analysis.routes import reachable
from workflow_engine.analysis.truth_tables import fewest_arrivals
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.model import EventType, Kind, Node

Marking = tuple[int, ...]
State = Marking | Ending

SPARE_TOKENS = 2


@dataclass(eq=False)
class Step:
    """A transition of the net: a node and the places from which it takes tokens."""

    node: Node
    net: "Net"
    inputs: list[int]

    @cached_property
    def moves(self) -> list[tuple[Move, Marking]]:
        return [(move, self.net.marking(move)) for move in self.net.rules.moves(self.node)]

    @cached_property
    def joins(self) -> bool:
        return self.node.kind in (Kind.PARALLEL_GATEWAY, Kind.INCLUSIVE_GATEWAY, Kind.COMPLEX_GATEWAY)

    @cached_property
    def merges(self) -> bool:
        """Whether several flows enter the node without a join, so that it visibly runs once for each."""
        node = self.node
        if len(self.inputs) < 2 or self.joins or _is_plain_end(node):
            return False
        routes = self.net.rules.routes
        following = (routes.graph.nodes[node_id] for node_id in (node.id, *routes.reach(node.id)))
        return all(other.start_quantity == 1 for other in following)

    def takes(self, place: int, marking: Marking) -> list[int]:
        """Returns the tokens that the step consumes, including one on `place`, or none if it must wait."""
        if not self.joins:
            if self.node.start_quantity <= 1:
                return [place]
            held = [token for token in marking if token in self.inputs]
            return held[: self.node.start_quantity] if len(held) >= self.node.start_quantity else []
        filled = [token for token in self.inputs if token in marking]
        if self.node.kind is Kind.PARALLEL_GATEWAY:
            return filled if len(filled) == len(self.inputs) else []
        if len(filled) < self._fewest:
            return []
        for token in marking:
            ahead = self._inputs_ahead.get(token)
            if ahead and ahead.isdisjoint(filled):
                return []
        return filled

    @cached_property
    def _fewest(self) -> int:
        if self.node.kind is not Kind.COMPLEX_GATEWAY or not self.node.activation:
            return 1
        return fewest_arrivals(self.node.activation, len(self.inputs))

    @cached_property
    def _inputs_ahead(self) -> dict[int, set[int]]:
        """For each place, the inputs that a token there can reach without passing this join."""
        net, ahead = self.net, dict[int, set[int]]()
        routes = net.rules.routes
        for edge in routes.incoming[self.node.id]:
            for node_id in reachable([edge.source], routes.before, avoiding={self.node.id}):
                for place in net.steps[node_id].inputs if node_id in net.steps else ():
                    ahead.setdefault(place, set()).add(net.places[edge.id])
        return ahead


class Net:
    """A net whose places are numbered in the order in which the search moves their tokens.

    A token that is certain to end its scope, or that is in a loop, moves first. That keeps the markings few
    and hides no deadlock, but other branches may never get a turn. In a `fair` net such tokens move last,
    which finds every node that can run.
    """

    def __init__(self, rules: TokenRules, scope: str, *, fair: bool = False) -> None:
        self.rules = rules
        self.fair = fair
        routes = rules.routes
        nodes = routes.graph.nodes
        self.rank = rank = routes.order(scope)
        entries = set(routes.entries(scope))
        urgent = set() if fair else self._nodes_that_end_scope()
        waiting: list[tuple[float, str, str]] = []
        for node_id, position in rank.items():
            edges = routes.incoming[node_id]
            # An end concerns no other token, so it can be taken at once.
            is_urgent = node_id in urgent or _is_plain_end(nodes[node_id])
            lead = len(rank) if is_urgent else 0
            # A token that goes round a loop again lets the rest of that round go first.
            round_ends = len(rank) if fair else max((rank.get(e.source, 0) for e in edges), default=0)
            for edge in edges:
                when = round_ends + 0.5 if rank.get(edge.source, -1) >= position else position
                waiting.append((when - lead, edge.id, node_id))
            if not edges or node_id in entries or nodes[node_id].has_event(EventType.LINK):
                waiting.append((position - lead, node_id, node_id))
        waiting.sort()
        self.places = {name: place for place, (_, name, _) in enumerate(waiting)}
        self.steps = {node_id: Step(nodes[node_id], self, []) for node_id in rank}
        self.owners = [self.steps[node_id] for _, _, node_id in waiting]
        for place, step in enumerate(self.owners):
            step.inputs.append(place)
        self.multiplied = len(waiting)
        """An extra place that is marked once tokens multiply, so that the effects are not reported too."""
        quantities = (max(nodes[n].start_quantity, nodes[n].completion_quantity) for n in rank)
        self.capacity = max(quantities, default=1) + SPARE_TOKENS
        self.beginnings = [Move(TOP, (), tuple(n.id for n in way)) for way in routes.beginnings(scope)]

    def _nodes_that_end_scope(self) -> set[str]:
        routes, ends_scope = self.rules.routes, self.rules.throws.ends_scope
        last = [node_id for node_id in self.rank if not routes.after[node_id]]
        abrupt = reachable(filter(ends_scope, last), routes.before)
        return abrupt - reachable((node_id for node_id in last if not ends_scope(node_id)), routes.before)

    def marking(self, move: Move) -> Marking:
        return tuple(sorted(self.places[name] for name in move.tokens))

    def enabled(self, marking: Marking) -> Iterator[tuple[Step, list[int]]]:
        """The steps that can run, the most preferred first, each with the tokens that it takes."""
        refused = None
        for place in marking:
            if place != self.multiplied and (step := self.owners[place]) is not refused:
                if taken := step.takes(place, marking):
                    yield step, taken
                else:
                    refused = step

    def collides(self, step: Step, marking: Marking) -> bool:
        """Whether tokens have reached a step on several flows at once, and the step does not join them."""
        if not step.merges or marking[-1] == self.multiplied:
            return False
        return sum(place in marking for place in step.inputs) > 1

    def fire(self, step: Step, taken: list[int], marking: Marking) -> Iterator[tuple[Move, State]]:
        rest = list(marking)
        for place in taken:
            rest.remove(place)
        multiplies = step.node.completion_quantity > 1 or self.collides(step, marking)
        if multiplies and marking[-1] != self.multiplied:
            rest.append(self.multiplied)
        for move, produced in step.moves:
            following = tuple(sorted((*rest, *produced)))
            if move.ending and not self.fair:
                yield move, move.ending
            elif not following or following[0] == self.multiplied:
                yield move, Ending.FINISHED
            else:
                yield move, following

    def overflows(self, marking: Marking) -> bool:
        if len(marking) - len(set(marking)) < self.capacity:
            return False
        return any(a == b for a, b in zip(marking, marking[self.capacity :], strict=False))


def _is_plain_end(node: Node) -> bool:
    return node.kind is Kind.END and not (node.handler or node.has_event(EventType.MESSAGE, EventType.SIGNAL))
