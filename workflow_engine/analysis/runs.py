"""The searches of all scopes. Each is searched alone, and counts as one step in the scope around it."""

from workflow_engine.analysis.moves import Ending, Move, Rules, Summary
from workflow_engine.analysis.net import Net
from workflow_engine.analysis.routes import Routes
from workflow_engine.analysis.search import Run, Search
from workflow_engine.analysis.throws import Throws
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.model import Kind, Node

BUDGET = 40_000
"""Moves for the whole process."""
RESERVE_PER_NODE = 20
"""Moves that a scope gets even when the others have used up the budget."""


class Runs:
    def __init__(self, routes: Routes) -> None:
        self.routes = routes
        self.graph = graph = routes.graph
        self.throws = Throws(graph)
        self.searches: dict[str, Search] = {}
        self.patient: dict[str, Search] = {}
        """A second search of the scopes in which the first left some branches behind."""
        self._left = BUDGET
        summaries: dict[str, Summary] = {}
        for scope in reversed(routes.scopes):
            if scope in routes.broken or not routes.entries(scope):
                continue
            rules = Rules(routes, self.throws, summaries)
            search = self.searches[scope] = self._search(Net(rules, scope))
            waited_for = {n for n in search.net.rank if graph.nodes[n].kind is not Kind.BOUNDARY}
            if search.complete and not search.stuck and search.fired != waited_for:
                self.patient[scope] = self._search(Net(rules, scope, patient=True))
            if scope != TOP:
                summaries[scope] = self._summary(scope)

    def _search(self, net: Net) -> Search:
        search = Search(net, max(self._left, RESERVE_PER_NODE * len(net.rank)))
        self._left -= search.spent
        return search

    def possible_moves(self, scope: str) -> set[Move] | None:
        """Every move that some run makes; None if that is not known, or if a deadlock hides some."""
        search = self.searches[scope]
        widest = self.patient.get(scope, search)
        return search.moves | widest.moves if widest.complete and not search.stuck else None

    def _summary(self, scope: str) -> Summary:
        search, moves = self.searches[scope], self.possible_moves(scope)
        # A faulty inside is reported there; outside it counts as sound, so as not to be reported twice.
        if moves is None:
            return Summary()
        if self.graph.event_subprocesses[scope] or _may_be_skipped(self.graph.nodes[scope]):
            return Summary()
        normal = {Ending.FINISHED, Ending.TERMINATED, Ending.UNKNOWN}

        def is_always_fired(boundary: Node) -> bool:
            throwers = {self._holder(scope, node.id) for node in self.throws.throwers[boundary.id]}
            return bool(throwers) and not search.run(
                lambda _, state: state in normal, lambda move: move.node not in throwers
            )

        endings = {move.ending for move in moves if move.ending}
        finishes = endings != {Ending.THROWN} or bool(search.previous[Ending.FINISHED])
        aside = (boundary for boundary in self.routes.boundaries[scope] if not boundary.interrupting)
        return Summary(finishes, frozenset(boundary.id for boundary in aside if is_always_fired(boundary)))

    def _holder(self, scope: str, node_id: str) -> str:
        """The child of a scope that is, or contains, the node."""
        while self.graph.parent[node_id] != scope:
            node_id = self.graph.parent[node_id]
        return node_id

    def trace(self, scope: str, run: Run, *last: str) -> tuple[str, ...]:
        """A run inside a scope, led up to by a run that gets from the start of the process to that scope."""
        ids = (*(step for move in run for step in move.path), *last)
        if scope == TOP:
            return ids
        outer = self.graph.parent[scope]
        search = self.searches.get(outer)
        approach = search.run(lambda move, _: move.node == scope) if search else None
        return self.trace(outer, (approach or [])[:-1], scope, *ids)


def _may_be_skipped(node: Node) -> bool:
    if node.for_each:
        return not (isinstance(node.for_each.count, int) and node.for_each.count > 0)
    return bool(node.loop and node.loop.test_before)
