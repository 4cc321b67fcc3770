"""What differs between two versions of a process. Layout does not count."""

import json
from collections.abc import Callable, Hashable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import count
from os.path import commonprefix
from typing import Any, Literal

from workflow_engine.analysis.wording import flow, quoted, without_made_up_ids
from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import Edge, Kind, Node, Process
from workflow_engine.text import shortened

LONGEST_VALUE = 60


@dataclass(frozen=True)
class FieldChange:
    """One setting, by its dotted path (`retry.max_retries`). None stands for "not set"."""

    name: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Change:
    element: str | None
    """A node or flow id, or None for the process's own settings."""
    kind: Literal["added", "removed", "changed"]
    sentence: str
    fields: tuple[FieldChange, ...] = ()

    def __str__(self) -> str:
        return self.sentence

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "fields": [asdict(field) for field in self.fields]}


def diff(old: ProcessDefinition, new: ProcessDefinition) -> list[Change]:
    """Lists what was added, removed and changed: first the process's settings, then nodes, then flows."""
    found = []
    for change in between(old.graph, new.graph):
        graph = old.graph if change.kind == "removed" else new.graph
        found.append(replace(change, sentence=without_made_up_ids(graph, change.sentence)))
    return found


def diff_files(old: ProcessDefinition, new: ProcessDefinition) -> Iterator[Change]:
    """Yields the changes to all the processes of a file."""
    before, after = ({d.id: d for d in (side, *side.companions)} for side in (old, new))
    if old.id not in after and new.id not in before:
        yield from diff(before.pop(old.id), after.pop(new.id))
    for id_, definition in after.items():
        if id_ in before:
            yield from diff(before.pop(id_), definition)
        else:
            yield Change(None, "added", f"Added the process '{definition.name or id_}'.")
    for id_, definition in before.items():
        yield Change(None, "removed", f"Removed the process '{definition.name or id_}'.")


def between(old: Graph, new: Graph) -> Iterator[Change]:
    yield from _changed(None, "the process", _settings(old.process), _settings(new.process))
    paired = _pair_edges(old, new)
    for node in new.nodes.values():
        name = f"the {node.noun} {quoted(node)}"
        if node.id not in old.nodes:
            yield Change(node.id, "added", f"Added {name}.")
            continue
        before = _settings(old.nodes[node.id]) | {"container": old.parent[node.id] or None}
        after = _settings(node) | {"container": new.parent[node.id] or None}
        if node.kind is Kind.EXCLUSIVE_GATEWAY:
            before["order_of_conditions"], after["order_of_conditions"] = _orders(old, new, node, paired)
        yield from _changed(node.id, name, before, after)
    for node in old.nodes.values():
        if node.id not in new.nodes:
            yield Change(node.id, "removed", f"Removed the {node.noun} {quoted(node)}.")
    for edge in new.edges.values():
        name = f"the {flow(new, edge)}"
        if edge.id in paired:
            yield from _changed(edge.id, name, _settings(paired[edge.id]), _settings(edge))
        else:
            yield Change(edge.id, "added", f"Added {name}.")
    kept = {edge.id for edge in paired.values()}
    for edge in old.edges.values():
        if edge.id not in kept:
            yield Change(edge.id, "removed", f"Removed the {flow(old, edge)}.")


def _pair_edges(old: Graph, new: Graph) -> dict[str, Edge]:
    """Maps each new flow's id to the old flow. It matches by ends before ids, because YAML may omit ids."""
    keys: tuple[Callable[[Edge], Hashable], ...] = (
        lambda edge: (edge.source, edge.target, edge.condition),
        lambda edge: (edge.source, edge.target),
        lambda edge: edge.id,
    )
    paired: dict[str, Edge] = {}
    unpaired = dict(old.edges)
    for key in keys:
        candidates: dict[Hashable, list[Edge]] = {}
        for edge in unpaired.values():
            candidates.setdefault(key(edge), []).append(edge)
        for edge in new.edges.values():
            if edge.id not in paired and (matches := candidates.get(key(edge))):
                paired[edge.id] = unpaired.pop(matches.pop(0).id)
    return paired


def _orders(old: Graph, new: Graph, gateway: Node, paired: dict[str, Edge]) -> tuple[list[str], list[str]]:
    """Returns the targets of the flows that both versions have, in the order that each tries them."""
    was = [edge.id for edge in old.outgoing[gateway.id]]
    tried = (edge for edge in new.outgoing[gateway.id] if not edge.default)
    after = [edge for edge in tried if edge.id in paired and paired[edge.id].id in was]
    before = sorted(after, key=lambda edge: was.index(paired[edge.id].id))
    return [edge.target for edge in before], [edge.target for edge in after]


def _settings(element: Process | Node | Edge) -> dict[str, Any]:
    skipped = {"nodes", "edges", "layout"} if isinstance(element, Process) else {"id", "nodes", "edges"}
    data = element.model_dump(mode="json", by_alias=True, exclude=skipped)
    for key in ("due", "target"):
        if isinstance(time := data.get(key), dict):
            data[key] = {name: value for name, value in time.items() if value is not None}
    if "variables" in data:
        data["variables"] = {item["name"]: item for item in data["variables"]}
    # By position, so that a change names the entry and its key.
    listeners = zip(element.listeners, data["listeners"], strict=True)
    data["listeners"] = {f"{at} ({it.event})": entry for at, (it, entry) in enumerate(listeners, 1)}
    if "throw_if" in data:
        data["throw_if"] = {str(at): entry for at, entry in enumerate(data["throw_if"], 1)}
    if "form" in data:
        _by_name(data, "form")
    if len(data.get("events", ())) == 1:
        data["event"] = data["events"].pop()
    return data


def _by_name(owner: dict[str, Any], key: str) -> None:
    """Turns a list of fields into a mapping and an order. A note without a name goes by its number."""
    notes = (f"note {number}" for number in count(1))
    owner[key] = {field["name"] or next(notes): field for field in owner[key]}
    if owner[key]:
        owner["order_of_fields"] = list(owner[key])
    for field in owner[key].values():
        _by_name(field, "columns")


def _fields(before: Any, after: Any, path: str = "") -> Iterator[FieldChange]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            old, new = before.get(key), after.get(key)
            if key != "order_of_fields" or sorted(old or ()) == sorted(new or ()):
                yield from _fields(old, new, f"{path}.{key}" if path else key)
    # As JSON, because Python holds 1 and true to be equal.
    elif json.dumps(before, sort_keys=True) != json.dumps(after, sort_keys=True):
        yield FieldChange(path, before, after)


def _changed(element: str | None, name: str, before: Any, after: Any) -> Iterator[Change]:
    if fields := tuple(_fields(before, after)):
        yield Change(element, "changed", f"Changed {name}: {'; '.join(map(_phrase, fields))}.", fields)


def _phrase(field: FieldChange) -> str:
    key, _, rest = field.name.partition(".")
    name = f"{key.replace('_', ' ')} {rest}".strip()
    if field.after is None:
        return f"{name} removed"
    if field.before is None:
        return f"{name} added" if isinstance(field.after, dict) else f"{name} set to {_shown(field.after)}"
    before, after = field.before, field.after
    if isinstance(before, str) and isinstance(after, str) and _shown(before) == _shown(after):
        # Long texts are shown from shortly before their first difference.
        start = max(len(commonprefix([before, after])) - LONGEST_VALUE // 3, 0)  # noqa: RUF071
        before, after = (f"…{text[start:]}" if start else text for text in (before, after))
    return f"{name} from {_shown(before)} to {_shown(after)}"


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return f"'{shortened(' '.join(value.split()), LONGEST_VALUE)}'"
    return shortened(json.dumps(value, ensure_ascii=False), LONGEST_VALUE)
