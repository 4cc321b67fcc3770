"""Settles an element's type where the sides differ in it, since a type takes only some settings."""

from collections.abc import Collection

from workflow_engine.definition import model
from workflow_engine.definition.bpmn import vocabulary
from workflow_engine.definition.model import Kind
from workflow_engine.merging.choices import OTHER
from workflow_engine.merging.outcome import Side
from workflow_engine.merging.xml import deletions, schema, wording
from workflow_engine.merging.xml.meaning import facts, same, settings
from workflow_engine.merging.xml.tree import Node
from workflow_engine.merging.xml.versions import Versions, drawing_of

_TAKEN_BY: dict[str, Collection[str]] = {
    **{
        found.xml_element or found.xml_name: found.kinds
        for owner, found in vocabulary.all_attributes()
        if owner == "bpmn:flowNode" and found.kinds and found.xml
    },
    **dict.fromkeys(schema.EVENT_DEFINITIONS, model.EVENTS),
    **dict.fromkeys(schema.LOOPS, model.STEPS),
    "default": model.ACTIVITIES | {Kind.EXCLUSIVE_GATEWAY, Kind.INCLUSIVE_GATEWAY, Kind.COMPLEX_GATEWAY},
    "implementation": model.TASKS - {Kind.TASK, Kind.SCRIPT_TASK},
    "operationRef": model.MESSAGE_TASKS | {Kind.SERVICE_TASK},
    **dict.fromkeys(["scriptFormat", "bpmn:script"], frozenset({Kind.SCRIPT_TASK})),
    "calledElement": {Kind.CALL_ACTIVITY},
    "gatewayDirection": model.GATEWAYS,
    "eventGatewayType": {Kind.EVENT_BASED_GATEWAY},
    "bpmn:activationCondition": {Kind.COMPLEX_GATEWAY},
    "isForCompensation": model.ACTIVITIES,
    "isInterrupting": {Kind.START},
    "cancelActivity": {Kind.BOUNDARY},
    "messageRef": model.MESSAGE_TASKS | {Kind.INTENT_TASK},
    "zeebe:ioMapping": model.EVENTS | model.ACTIVITIES,
}
"""The kinds that take an attribute or a part."""


def settle(versions: Versions) -> None:
    base, ours, theirs = versions
    for key, our in list(ours.nodes.items()):
        their = theirs.nodes.get(key)
        if their is None or their is our or _type(our) == _type(their):
            continue
        before = base.nodes.get(key)
        changers = [
            side for side, version, _ in versions.each_way() if _type(version.nodes[key]) != _type(before)
        ]
        if len(changers) == 2:
            winner = _ask(versions, key, "ours", [])
        elif lost := _lost(versions, key, changers[0]):
            winner = _ask(versions, key, changers[0], lost)
        else:
            winner = changers[0]
        _impose(versions, key, winner)


def _kind(node: Node) -> Kind | None:
    kind = schema.KINDS.get(node.tag)
    variants = vocabulary.VARIANTS.items()
    return next((v for v, (of, flag) in variants if of is kind and settings(node).get(flag) == "true"), kind)


def _type(node: Node | None) -> tuple[str, Kind | None] | None:
    return (node.tag, _kind(node)) if node else None


def _as_taken_by(node: Node, *kinds: Kind | None) -> Node:
    """A node with only the settings that all of some kinds take."""

    def is_taken(name: str) -> bool:
        return name not in _TAKEN_BY or all(kind is None or kind in _TAKEN_BY[name] for kind in kinds)

    children = [
        _as_taken_by(child, *kinds)
        if isinstance(child, Node) and child.tag == "bpmn:extensionElements"
        else child
        for child in node.children
        if isinstance(child, str) or is_taken(child.tag)
    ]
    refused = dict.fromkeys(name for name in node.attributes if not is_taken(name))
    return node.with_attributes(refused).with_children(children)


def _lost(versions: Versions, key: str, changer: Side) -> list[str]:
    """What the other side has done to an element that its new type has no place for."""
    other, before = versions[OTHER[changer]], versions.base.nodes[key]
    node, kind = other.nodes[key], _kind(versions[changer].nodes[key])
    kept = _as_taken_by(node, kind)
    lost = []
    if facts(node) - facts(kept) - facts(before):
        old = set(wording.edits(versions, kept, before))
        lost = [edit for edit in wording.edits(versions, kept, node) if edit not in old and edit[:3] != "no "]
    if kind not in model.CONTAINERS and node.tag in schema.SUBPROCESSES:
        edited = [k for k in versions.touched(other) if not same(other.nodes[k], versions.base.nodes.get(k))]
        lost += [f"with {wording.title(versions, k)}" for k in edited if other.parents[k] == key] or [
            "with changes inside" for k in edited if key in other.ancestors(k)
        ]
    return lost


def _ask(versions: Versions, key: str, first: Side, lost: list[str]) -> Side:
    nodes = versions[first].nodes[key], versions[OTHER[first]].nodes[key]
    one, other = (
        wording.words(kind if (kind := _kind(n)) in vocabulary.VARIANTS and kind else n.tag) for n in nodes
    )
    shown = one, (f"{other} ({wording.listed(lost)})" if lost else other)
    subject = f"The type of {wording.title(versions, key)}"
    return versions.choices.ask((key, "type"), key, subject, shown, first=first)


def _impose(versions: Versions, key: str, side: Side) -> None:
    """Leaves the settings that belong to either type alone to the side that has won."""
    winner, loser = versions[side], versions[OTHER[side]]
    kinds = _kind(winner.nodes[key]), _kind(loser.nodes[key])
    if (kinds[0] in model.CONTAINERS) != (kinds[1] in model.CONTAINERS):
        versions.winners[key, "size"] = side
    inside = [k for k in loser.nodes if key in loser.ancestors(k)] if kinds[1] in model.CONTAINERS else []
    if kinds[0] not in model.CONTAINERS and inside:
        inside = [k for k in inside if loser.tag(k) not in schema.DATA_LINES]
        loser.take(versions.base, [*inside, *map(drawing_of, inside)])
    elif kinds[0] in model.CONTAINERS and kinds[1] not in model.CONTAINERS:
        gone = [k for k in versions.base.nodes if k not in loser.nodes and key in versions.base.ancestors(k)]
        deletions.restore(versions, loser, set(gone))
        loser.take(
            versions.base, [drawing_of(key), f"/diagram/{key}", f"/diagram/{key}/plane"] if gone else []
        )
    for version in (versions.base, loser):
        if key in version.nodes:
            version.nodes[key] = _as_taken_by(version.nodes[key], *kinds).changed(tag=winner.nodes[key].tag)
