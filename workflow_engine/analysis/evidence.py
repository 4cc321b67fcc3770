"""Reports `requires` and `completion` that no run can meet, or that some run cannot meet."""

from collections.abc import Callable, Iterator

from workflow_engine.analysis.moves import Ending, Move
from workflow_engine.analysis.routes import Routes, reachable
from workflow_engine.analysis.runs import Runs
from workflow_engine.analysis.wording import quoted
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.model import Kind, Node
from workflow_engine.errors import Problem


def problems(runs: Runs) -> Iterator[Problem]:
    nodes = runs.graph.nodes
    needs = {node.id: [name for name in node.requires if name in nodes] for node in nodes.values()}
    for node_id, names in needs.items():
        for name in dict.fromkeys(names):
            # Stages that require each other are reported when the definition is read.
            if node_id not in reachable([name], needs):
                yield from _requirement(runs, nodes[node_id], nodes[name])
    for name in dict.fromkeys(runs.graph.process.completion):
        if name in nodes:
            yield from _completion(runs, nodes[name])


def _requirement(runs: Runs, stage: Node, required: Node) -> Iterator[Problem]:
    routes = runs.routes
    source, holder = routes.in_common_scope(required.id, stage.id)
    scope = runs.graph.parent[holder]
    search = runs.searches.get(scope)
    if not search or source == holder or any(map(routes.starts_outside_flow, (source, holder))):
        return
    # A step that is not connected yet has its own finding.
    if source not in search.net.rank or holder not in search.net.rank:
        return
    if source in routes.reach(holder) and source not in _reached_while_waiting(routes, stage, scope):
        cause = "which only comes after it. Swap the two steps"
    elif not routes.may_precede(required.id, stage.id):
        cause = "which does not run before it or beside it. Move that step ahead of it"
    else:
        if holder == stage.id and not routes.concurrent(source, holder):
            yield from _bypassed(runs, stage, required, source)
        return
    fault = f"{quoted(stage)} can never start: it requires {quoted(required)}"
    yield Problem("error", "unmet_requirement", f"{fault}, {cause}, or remove the requirement.", stage.id)


def _reached_while_waiting(routes: Routes, stage: Node, scope: str) -> set[str]:
    onward = {edge.target for edge in routes.outgoing[stage.id]}
    return routes.enterable(scope, lambda source, target: source != stage.id or target not in onward)


def _bypassed(runs: Runs, stage: Node, required: Node, source: str) -> Iterator[Problem]:
    scope = runs.graph.parent[stage.id]
    search, without = runs.searches[scope], _without(required, source)
    # With several tokens on their way, a later one may still bring the evidence.
    run = None if search.collisions else search.run(lambda move, _: move.node == stage.id, without)
    if run:
        message = (
            f"{quoted(stage)} requires {quoted(required)}, but can be reached on a path where that does not "
            "succeed, and would then stay blocked. Lead that path elsewhere, or remove the requirement."
        )
        trace = runs.trace(scope, run[:-1], stage.id)
        yield Problem("warning", "unmet_requirement", message, stage.id, trace=trace)


def _without(stage: Node, holder: str) -> Callable[[Move], bool]:
    """Returns a filter for the moves in which a stage does not succeed.

    Any move of a subprocess around the stage is excluded, since the stage may have succeeded inside it.
    """
    return lambda move: move.node != holder or (holder == stage.id and not move.completes)


def _completion(runs: Runs, stage: Node) -> Iterator[Problem]:
    graph = runs.graph
    opening = f"The process can only complete once {quoted(stage)} has succeeded"
    node_id = stage.id
    for scope in graph.ancestors(stage.id):
        search = runs.searches.get(scope)
        if not search or runs.routes.starts_outside_flow(node_id):
            return
        moves = runs.possible_moves(scope)
        if node_id not in (search.net.rank if moves is None else {move.node for move in moves}):
            message = f"{opening}, which can never run. Connect it, or take it off the completion list."
            yield Problem("error", "unmet_completion", message, stage.id)
            return
        run = search.run(lambda _, state: state is Ending.FINISHED, _without(stage, node_id))
        if run:
            end = next((graph.nodes[m.node] for m in reversed(run) if m.node != TOP), stage)
            place = f" at {quoted(end)}" if end.kind is Kind.END else ""
            message = (
                f"{opening}, but a run can end{place} without it, and would then stay open. "
                "Lead that path through it, or take it off the completion list."
            )
            yield Problem("warning", "unmet_completion", message, stage.id, trace=runs.trace(scope, run))
            return
        node_id = scope
