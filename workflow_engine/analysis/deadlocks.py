"""Reports deadlocks, steps that run twice because a join is missing, and searches that did not finish."""

from collections.abc import Iterator

from workflow_engine.analysis.moves import Move
from workflow_engine.analysis.petri_net import State
from workflow_engine.analysis.routes import CHOICES, Routes, reachable
from workflow_engine.analysis.runs import Runs
from workflow_engine.analysis.search import ORIGIN, Run, Search
from workflow_engine.analysis.wording import listed, quoted
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.model import GATEWAYS, EventType, Kind, Node
from workflow_engine.errors import Problem

MOST_PER_SCOPE = 5


def problems(runs: Runs) -> Iterator[Problem]:
    for scope, search in reversed(runs.searches.items()):
        for node_id in sorted(search.stuck, key=search.net.rank.__getitem__)[:MOST_PER_SCOPE]:
            yield _deadlock(runs, scope, runs.graph.nodes[node_id])
        colliding = search if search.collisions else runs.fair.get(scope, search)
        for node_id in sorted(colliding.collisions, key=search.net.rank.__getitem__)[:MOST_PER_SCOPE]:
            yield from _unsynchronised(runs, colliding, runs.graph.nodes[node_id])
        # Tokens that pile up without end are the effect of a fault, if one was found.
        if search.exceeded_budget or not (search.complete or search.stuck or search.collisions):
            place = "This process" if scope == TOP else quoted(runs.graph.nodes[scope])
            message = (
                f"{place} can run in too many ways to try them all, so a deadlock may have gone unnoticed. "
                "Move some of its branches into subprocesses, which are checked one at a time."
            )
            yield Problem("warning", "search_incomplete", message, scope or None)


def _deadlock(runs: Runs, scope: str, node: Node) -> Problem:
    search, routes = runs.searches[scope], runs.routes
    run = search.run_to(search.stuck[node.id])
    marking = search.marking_after(run)
    watchers = runs.throws.catchers_around(node.id)
    rescuable = any(event.interrupting and event.has_event(EventType.CONDITION) for event in watchers)
    certain = not rescuable and _is_certain(search, node.id)
    missing = [edge for edge in routes.incoming[node.id] if search.net.places[edge.id] not in marking]
    sources = [edge.source for edge in missing]
    if node.start_quantity > 1:
        cause = f"it starts only when {node.start_quantity} tokens have arrived, and fewer do"
        remedy = "Lower its start quantity, or send it more tokens."
    elif node.kind is Kind.COMPLEX_GATEWAY and node.activation:
        cause = f"too few flows arrive to make '{node.activation}' true"
        remedy = "Change its activation condition, or lead more branches to it."
    else:
        names = listed(quoted(runs.graph.nodes[source]) for source in sources)
        if all(runs.graph.nodes[source].kind in GATEWAYS for source in sources):
            names = f"the flow from {names}"
        cause = f"it waits for {names}, but {_why_missing(routes, node, sources, run)}"
        remedy = (
            "Make it an exclusive gateway if only one branch arrives, or an inclusive one if some do."
            if node.kind is Kind.PARALLEL_GATEWAY
            else "Rearrange the flows so that no two joins wait for each other."
        )
    opening = "The process can get stuck" if certain else "Depending on the data, the process may get stuck"
    message = f"{opening} at {quoted(node)}: {cause}. {remedy}"
    trace = runs.trace(scope, run, node.id)
    return Problem("error" if certain else "warning", "deadlock", message, node.id, trace=trace)


def _why_missing(routes: Routes, join: Node, sources: list[str], run: Run) -> str:
    nodes = routes.graph.nodes
    if any(move.node == join.id for move in run) and join.id not in routes.reach(join.id):
        return "another branch arrives more often, and its extra token finds no partner"
    upstream = reachable(sources, routes.before, avoiding={join.id})
    for move in reversed(run):
        if move.node not in upstream:
            continue
        node = nodes[move.node]
        if not move.completes and len(move.path) > 1:
            exit_ = next(n for n in routes.boundaries[node.id] if n.interrupting and n.id in move.path)
            return f"{quoted(node)} can be interrupted by {quoted(exit_)}"
        if node.kind in CHOICES and len(routes.outgoing[node.id]) > 1:
            return f"{quoted(node)} takes only one of its flows"
        if move.declined:
            return f"{quoted(node)} does not always take all its flows"
        if untaken := [n for n in routes.boundaries[node.id] if n.id in upstream and n.id not in move.path]:
            return f"{quoted(node)} can finish without {quoted(untaken[0])} happening"
    if upstream & routes.reach(join.id):
        return "that comes only after the gateway itself"
    return "nothing starts that branch in this run"


def _is_certain(search: Search, node_id: str) -> bool:
    """Whether the deadlock can happen however the conditions of separate gateways relate to each other.

    Think of a game in which the data tries to avoid the deadlock and events try to cause it. The deadlock is
    certain if the data cannot win, or can win only by never taking, or never declining, some flow.
    """
    safe = _safe(search, set(search.stuck[node_id]))
    if ORIGIN not in safe:
        return True
    if not search.complete:
        return False
    steps = {state: [following for _, following in search.next[state] if following in safe] for state in safe}
    reached = reachable([ORIGIN], steps)
    affordable = {move for state in reached for move, following in search.next[state] if following in safe}
    return _decisions(affordable) != _decisions(search.moves)


def _decisions(moves: set[Move]) -> set[tuple[str, bool]]:
    taken = {(name, True) for move in moves for name in move.path}
    return taken | {(name, False) for move in moves for name in move.declined}


def _safe(search: Search, deadlocks: set[State]) -> set[State]:
    """Returns the states from which some data avoids these deadlocks, whatever events occur."""
    net = search.net
    chance = {TOP} | {id_ for id_, step in net.steps.items() if net.rules.is_decided_by_events(step.node)}
    ends = {state for state, moves in search.next.items() if not moves}
    # A run that never ends is no deadlock.
    ends |= search.next.keys() - reachable(ends, search.previous)
    choices = {state: moves[0][0].node for state, moves in search.next.items() if len(moves) > 1}
    decided_by_data = {state for state, node_id in choices.items() if node_id not in chance}
    lost = set(deadlocks)
    while True:
        safe = reachable(ends, search.previous, avoiding=lost)
        lost = search.next.keys() - safe
        risky = {
            state for state in safe if any(m.node in chance and s in lost for m, s in search.next[state])
        }
        if not risky:
            return safe
        lost |= reachable(risky, search.previous, avoiding=decided_by_data - risky)


def _unsynchronised(runs: Runs, search: Search, node: Node) -> Iterator[Problem]:
    scope, routes, nodes = runs.graph.parent[node.id], runs.routes, runs.graph.nodes
    run = search.run_to(search.collisions[node.id])
    fork = _last_fork(routes, node, run)
    if fork and fork.branches_off and node.id not in _main_path(routes, scope):
        # Several reminders that share a step are meant to run it once each.
        return
    following = [nodes[edge.target] for edge in routes.outgoing[node.id]]
    repeated = following[0] if node.kind in GATEWAYS and len(following) == 1 else node
    origin = (
        f"The branches that leave {quoted(nodes[fork.node])}" if fork else "Branches that run side by side"
    )
    is_parallel = not fork or not (fork.branches_off or any(e.condition for e in routes.outgoing[fork.node]))
    gateway = "a parallel gateway" if is_parallel else "an inclusive gateway"
    remedy = f"Make it {gateway}" if node.kind is Kind.EXCLUSIVE_GATEWAY else f"Put {gateway} before it"
    effect = "can be reached twice" if repeated.kind is Kind.END else "and whatever follows can run twice"
    message = (
        f"{origin} meet at {quoted(node)}, which does not wait for them all, so {quoted(repeated)} "
        f"{effect}. {remedy}, unless that is intended."
    )
    trace = runs.trace(scope, run, node.id, node.id)
    yield Problem("warning", "unsynchronised", message, node.id, trace=trace)


def _last_fork(routes: Routes, merge: Node, run: Run) -> Move | None:
    """Returns the last move that sent several tokens towards a merge."""
    edges = routes.graph.edges
    for move in reversed(run):
        targets = [edges[token].target for token in move.tokens if token in edges]
        if sum(target == merge.id or merge.id in routes.reach(target) for target in targets) > 1:
            return move
    return None


def _main_path(routes: Routes, scope: str) -> set[str]:
    return routes.enterable(scope, lambda _, target: routes.graph.nodes[target].interrupting)
