"""Tracks changes of a multi-instance collection. An item's key is a digest of its value, so its evidence
holds for as long as the collection contains that value."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import blake2b
from typing import Any, NamedTuple

from workflow_engine.core.evidence import copies
from workflow_engine.core.state import variables
from workflow_engine.core.state.expressions import Context
from workflow_engine.core.state.places import body_key
from workflow_engine.core.state.records import Activity, Attempt, Scopes
from workflow_engine.core.state.run import Run, Stuck
from workflow_engine.definition.model import ForEach

MAX_ITERATIONS = 1_000_000
UNREADABLE = "?"
"""The key of a placeholder item for a collection that cannot be evaluated. No stage has run for it."""


class NewItem(NamedTuple):
    node_id: str
    """The id of the multi-instance activity."""
    key: str
    value: Any
    position: int
    like: Attempt | None
    """The stage's attempt for another item, which shows where to run it for this one."""


def digest(value: Any) -> str:
    return blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=8).hexdigest()


def keyed(items: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    """Yield each item with its key. An unsettled item keeps its key when a loop brings it back elsewhere."""
    seen: Counter[str] = Counter()
    for item in items:
        seen[key := digest(item)] += 1
        yield key if seen[key] == 1 else f"{key}.{seen[key]}", item


def changed_collection(run: Run, scopes: Scopes | None, node_id: str) -> Mapping[str, Any] | None:
    """Return a multi-instance activity's items as they would be now, or None if no source has changed."""
    key, node = body_key(node_id), run.graph.nodes.get(node_id)
    if not scopes or key not in scopes or not (node and node.for_each):
        return None
    body = copies.Scope(*scopes[key])
    if not body.sources or not variables.changed_since(run, body.sources[copies.ITEMS][0]):
        return None
    if body.id not in run.collections:
        outside = {name: scopes[name] for name in list(scopes)[: list(scopes).index(key)]}
        context = copies.EndedScopeContext(run, *copies.split(run, outside))
        run.collections[body.id] = _evaluate(context, node.for_each)
    return run.collections[body.id]


def _evaluate(context: Context, spec: ForEach) -> dict[str, Any]:
    with suppress(Stuck):
        value = context.value(spec.items or str(spec.count))
        if spec.items and isinstance(value, list):
            return dict(keyed(value))
        if not spec.items and type(value) is int and 0 <= value <= MAX_ITERATIONS:
            return {str(index): index + 1 for index in range(value)}
    return {UNREADABLE: None}


def frozen_keys(run: Run, body: Activity) -> list[str]:
    slices = [item.value for item in run.items.find("owner", body.id) if item.id.startswith(f"{body.id}.in.")]
    return [key for pairs in slices for key, _ in pairs] or list(map(str, range(body.total)))


def removed(
    run: Run, scopes: Scopes | None, path: Mapping[str, str] | None, among: Collection[str] | None = None
) -> str | None:
    """Return a reason if one of the items on the path has left its collection."""
    for node_id, key in (path or {}).items() if scopes else ():
        if (among is None or node_id in among) and _has_left(run, scopes or {}, node_id, key):
            return f"its item is no longer among those of {run.title(node_id)}"
    return None


def _has_left(run: Run, scopes: Scopes, node_id: str, key: str) -> bool:
    remembered = scopes.get(body_key(node_id))
    if body := run.activities.get(copies.Scope(*remembered).id if remembered else None):
        return key in lost_by(run, body)
    now = changed_collection(run, scopes, node_id)
    return now is not None and key not in now


def lost_by(run: Run, body: Activity) -> Sequence[str]:
    """Return the keys that have left a live activity's collection. They are cached for its iterations."""
    if not body.sources:
        return ()
    reads, keys = body.removed_items or (body.sources[copies.ITEMS][0], ())
    if variables.changed_since(run, reads):
        now = changed_collection(run, copies.scopes_around(run, body), body.node_id)
        keys = [key for key in frozen_keys(run, body) if now is not None and key not in now]
        body.removed_items = [variables.versions_now(run, reads), keys]
    return keys


def added(run: Run, node_id: str, attempts: Iterable[Attempt]) -> list[NewItem]:
    """Return the items that a collection has gained since the stage made these attempts."""
    rounds: dict[int, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        if body := (attempt.copies or {}).get(body_key(node_id)):
            rounds[copies.Scope(*body).id].append(attempt)
    return [item for done in rounds.values() for item in _lacking(run, node_id, done[-1].copies, done)]


def added_to_none(run: Run, node_id: str, scopes: Scopes | None) -> list[NewItem]:
    return _lacking(run, node_id, scopes, [])


def _lacking(run: Run, node_id: str, scopes: Scopes | None, done: list[Attempt]) -> list[NewItem]:
    now, spec = changed_collection(run, scopes, node_id), run.graph.nodes[node_id].for_each
    if not now or not spec:
        return []
    have = {(attempt.path or {}).get(node_id) for attempt in done}.intersection(now)
    wanted = len(now) if spec.until == "all" else spec.until if isinstance(spec.until, int) else 1
    new = [
        NewItem(node_id, key, value, position, done[-1] if done and key != UNREADABLE else None)
        for position, (key, value) in enumerate(now.items(), 1)
        if key not in have
    ]
    return new[: max(wanted - len(have), 0)]


def lost_input(run: Run, attempt: Attempt) -> str | None:
    """Return why running the stage again could not renew its evidence, if that is so."""
    if attempt.copies and (why := removed(run, attempt.copies, attempt.path)):
        return why
    return run.instance.lost_input if attempt.node_id in run.graph.evidence_stages else None
