"""Updates the evidence from inside a scope when that scope ends."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from workflow_engine import feel
from workflow_engine.core.evidence import copies, items
from workflow_engine.core.state import variables
from workflow_engine.core.state.places import body_key, iteration_key, multi_instance_around
from workflow_engine.core.state.records import BODY, Activity, Attempt
from workflow_engine.core.state.run import Run


def keep_changes(run: Run, scope: Activity) -> None:
    """Mark reads of changed local variables before those go, so that stale evidence stays stale."""
    if scope.sources:
        run.collections.clear()  # from now on its copies are made anew
    changed = {name: local for name, local in (scope.variables or {}).items() if local[1] > 1}
    for attempt in _evidence_in(run, scope) if changed else ():
        values = {name: value for name, (value, _) in changed.items()}
        versions = {f"{scope.id}/{name}": version for name, (_, version) in changed.items()}
        attempt.reads = attempt.reads and _marked(attempt.reads, versions)
        if attempt.waiver and "reads" in attempt.waiver:
            attempt.waiver = {**attempt.waiver, "reads": _marked(attempt.waiver["reads"], versions)}
        read = {
            name: value for name, value in values.items() if f"{scope.id}/{name}" in (attempt.reads or ())
        }
        attempt.context = {**(attempt.context or {}), **read} or None
        if attempt.copies and scope.node_id in attempt.copies:
            last = {**attempt.copies[scope.node_id][1], **values}
            attempt.copies = {**attempt.copies, scope.node_id: [scope.id, last, scope.sources or {}]}


def _marked(reads: Mapping[str, int], versions: Mapping[str, int]) -> dict[str, int]:
    return {at: read if versions.get(at, read) == read else variables.CHANGED for at, read in reads.items()}


@contextmanager
def passing_results_out(run: Run, scope: Activity) -> Iterator[None]:
    """Keep evidence current when a subprocess's output writes an input back to its source."""
    own = []
    for name, template in (run.node(scope).outputs or {}).items() if scope.sources else ():
        local = template.removeprefix("=").strip() if isinstance(template, str) else ""
        if local in (scope.sources or ()):
            address = variables.read(run, run.parent(scope), name)[1]
            own += [
                (attempt, address)
                for attempt in _evidence_in(run, scope)
                if address and all(_is_current(run, attempt, at) for at in (address, f"{scope.id}/{local}"))
            ]
    yield
    for attempt, address in own:
        attempt.reads = {**(attempt.reads or {}), address: variables.version_at(run, address) or 0}


def _is_current(run: Run, attempt: Attempt, address: str) -> bool:
    return (attempt.reads or {}).get(address) == variables.version_at(run, address)


@contextmanager
def collecting(run: Run, body: Activity) -> Iterator[None]:
    """Keep evidence current when a multi-instance activity itself removes or overwrites its collection."""
    reads = body.sources[copies.ITEMS][0] if body.sources else {}
    now = items.changed_collection(run, copies.scopes_around(run, body), body.node_id) if reads else None
    is_intact = now is None or not (items.lost_by(run, body) or now.keys() - items.frozen_keys(run, body))
    yield
    if is_intact and variables.changed_since(run, reads):
        # Read again, not just dated today: a copy that it came through may still be outdated.
        spec, context = run.node(body).for_each, copies.TracingContext(run, body)
        for name in feel.parse(spec.items or str(spec.count)).names if spec else ():
            context.get(name)
        source: list[Mapping[str, int]] = [context.reads, {}]
        for attempt in _evidence_in(run, body):
            scope = [body.id, {}, {copies.ITEMS: source}]
            attempt.copies = {**(attempt.copies or {}), body_key(body.node_id): scope}


def _evidence_in(run: Run, scope: Activity) -> Iterator[Attempt]:
    graph, key = run.graph, body_key(scope.node_id) if scope.role is BODY else scope.node_id
    for stage in sorted(graph.evidence_stages):
        if scope.node_id in graph.ancestors(stage) or (scope.role is BODY and scope.node_id == stage):
            if all(name in (scope.path or ()) for name in multi_instance_around(graph, stage)):
                # Among ten thousand iterations, each finds its own attempt without reading the others'.
                latest = run.latest.get(iteration_key(graph, stage, scope.path))
                attempt = run.attempts[latest.attempt] if latest else None
                if attempt is None or (attempt.scopes or {}).get(key) == scope.id:
                    yield from filter(None, [attempt])
                    continue
            yield from (
                a for a in run.attempts.find("node_id", stage) if (a.scopes or {}).get(key) == scope.id
            )
