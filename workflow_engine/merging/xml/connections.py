"""Settles pairs of new flows that would merge cleanly into a path which neither side meant."""

from workflow_engine.definition.model import GATEWAYS
from workflow_engine.merging.choices import OTHER
from workflow_engine.merging.outcome import Side
from workflow_engine.merging.xml import schema, wording
from workflow_engine.merging.xml.meaning import same
from workflow_engine.merging.xml.references import target
from workflow_engine.merging.xml.versions import Version, Versions, drawing_of

_CONDITION = "bpmn:conditionExpression"


def settle(versions: Versions) -> None:
    base, ours, theirs = versions
    touched = [[key for key in versions.touched(v) if v.tag(key) == schema.FLOW] for v in (ours, theirs)]
    if base.nodes and any(touched):
        _settle_defaults(versions)
    if not (base.nodes and all(touched)):
        return
    outgoing: dict[Side, dict[str, list[str]]] = {"ours": ours.outgoing(), "theirs": theirs.outgoing()}
    for flow in touched[0]:
        if flow in base.nodes and flow in touched[1]:
            _order_insertions(versions, flow, outgoing)
    for source in dict.fromkeys(ours.ends(flow)[0] for flow in touched[0]):
        _choose_continuation(versions, source, outgoing["ours"][source], outgoing["theirs"][source])


def _settle_defaults(versions: Versions) -> None:
    """One side has made a flow the default, and the other has given it a condition or another source."""
    base = versions.base
    for side, version, other in versions.each_way():
        for key in versions.touched(version):
            flow, before = (target(each.nodes.get(key), "default") for each in (version, base))
            if flow == before or not all(flow in each.nodes for each in versions):
                continue
            old, new = (each.nodes[flow].part(_CONDITION) for each in (base, other))
            if other.ends(flow)[0] not in (key, base.ends(flow)[0]):
                shown = f"leaves {wording.title(versions, other.ends(flow)[0])}"
            elif new and new.text and not same(old, new):
                shown = f"condition: {new.text}"
            else:
                continue
            subject = wording.sentence(wording.title(versions, flow))
            values = f"default flow of {wording.title(versions, key)}", shown
            if versions.choices.ask((flow, "default"), flow, subject, values, first=side) == side:
                _revert_branch(base, other, flow)
            else:
                version.assign(key, {"default": before or None})
                _revert_branch(base, version, flow)


def _revert_branch(base: Version, version: Version, flow: str) -> None:
    node, before = version.nodes[flow], base.nodes[flow]
    parts = [part for part in node.parts() if part.tag != _CONDITION] + before.parts(_CONDITION)
    version.nodes[flow] = node.with_children(parts).with_attributes({"sourceRef": before.get("sourceRef")})


def _order_insertions(versions: Versions, flow: str, outgoing: dict[Side, dict[str, list[str]]]) -> None:
    """Both sides have put steps into one flow. All are kept, one side's after the other's."""
    (source, end), *ends = (version.ends(flow) for version in versions)
    if len({end, *(found[1] for found in ends)}) < 3 or any(found[0] != source for found in ends):
        return
    exits = {side: _exits(versions.base, v, flow, outgoing[side]) for side, v, _ in versions.each_way()}
    if not all(exits.values()) or set(exits["ours"]) & set(exits["theirs"]):
        return
    our, their = (wording.title(versions, found[1]) for found in ends)
    subject = f"The order of the steps that were added after {wording.title(versions, source)}"
    shown = f"{our}, then {their}", f"{their}, then {our}"
    side = versions.choices.ask((flow, "insertions"), flow, subject, shown, (ends[0], ends[1]))
    first, second = versions[side], versions[OTHER[side]]
    for key in exits[side]:
        first.assign(key, {"targetRef": second.ends(flow)[1]})
    second.assign(flow, {"targetRef": end})
    second.take(versions.base, [drawing_of(flow)])


def _exits(base: Version, version: Version, flow: str, outgoing: dict[str, list[str]]) -> list[str]:
    """The new flows by which the steps that were put into a flow lead to its former target."""
    exits, steps = [], [version.ends(flow)[1]]
    for step in steps:
        for key in outgoing[step]:
            if key in base.nodes:
                continue
            if (end := version.ends(key)[1]) == base.ends(flow)[1]:
                exits.append(key)
            elif end not in steps:
                steps.append(end)
    return exits


def _choose_continuation(versions: Versions, source: str, ours: list[str], theirs: list[str]) -> None:
    """Both sides have led on from a step where the path ended. Both flows would make it split."""
    node = versions.node(source)
    if not (node and ours and theirs) or schema.KINDS.get(node.tag) in GATEWAYS or set(ours) & set(theirs):
        return
    if any(flow in versions.base.nodes for flow in ours + theirs):
        return
    flows: dict[Side, list[str]] = {"ours": ours, "theirs": theirs}
    our, their = ([versions[side].ends(flow)[1] for flow in found] for side, found in flows.items())
    shown = [wording.listed(wording.title(versions, end) for end in ends) for ends in (our, their)]
    subject = f"What follows {wording.title(versions, source)}"
    loser = OTHER[versions.choices.ask((source, "next"), source, subject, (shown[0], shown[1]), (our, their))]
    versions.remove(loser, flows[loser])
