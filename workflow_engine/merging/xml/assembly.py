"""Makes a tree from the merged elements, with all that repeats or refers to them brought up to date."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable

from workflow_engine.definition.reading import unused
from workflow_engine.merging.xml import schema, wording
from workflow_engine.merging.xml.references import bare, may_mention, owners, references, rewritten
from workflow_engine.merging.xml.settings import Place, ordered
from workflow_engine.merging.xml.tree import Node
from workflow_engine.merging.xml.versions import DOCUMENT, Version, Versions, is_drawn

_UNORDERED = schema.tags("bpmn", "parallelGateway eventBasedGateway")
_ID = re.compile(r"""id\s*=\s*["']([^"']*)""")


def remove_dependants(versions: Versions, merged: Version) -> None:
    """Takes out what belongs or refers to an element that is gone, unless a side left it dangling itself."""
    gone = {key for version in versions for key in version.nodes.keys() - merged.nodes.keys()}
    while gone:
        mentions, lost = may_mention([key for key in gone if not is_drawn(key)] or ["/"]), set()
        for key, node in merged.nodes.items():
            if merged.parents[key] in gone:
                lost.add(key)
            elif mentions(node) and (named := references(node) & gone):
                for _, side, _ in versions.each_way():
                    if key in side.written and not is_drawn(key):
                        named -= references(side.written[key]) - side.written.keys()
                if named & owners(node, ""):
                    lost.add(key)
                else:
                    merged.nodes[key] = rewritten(node, dict.fromkeys(named))
        lost |= {merged.parents[key] for key in lost if merged.tag(key) == schema.PLANE} & merged.nodes.keys()
        merged.take(Version(), lost)
        gone = lost


def order_branches(versions: Versions, merged: Version) -> dict[str, list[str]]:
    """The flows that leave each node, in the order in which they are tried."""
    sides = [version.written_flows[0] for version in versions]
    outgoing = merged.outgoing()
    for source, flows in outgoing.items():
        if len(flows) < 2 or source not in merged.nodes or sides[1][source] == sides[2][source] == flows:
            continue
        orders: list[list[Hashable]] = [list(side[source]) for side in sides]
        if merged.tag(source) in _UNORDERED and orders[1] != orders[0]:
            orders[0] = orders[2]
        names: dict[Hashable, str] = {flow: _branch(versions, merged, flow) for flow in flows}
        place = Place.of(versions, source, merged.nodes[source])
        outgoing[source] = list(map(str, ordered(place, "order of the branches", names, *orders)))
    return outgoing


def list_flows(versions: Versions, merged: Version, outgoing: dict[str, list[str]]) -> None:
    """A file need not list each node's flows, and a node that does not stays so."""
    _, ours, theirs = versions
    restored = ours.taken | theirs.taken
    for end, (tag, flows) in enumerate(
        {"bpmn:outgoing": outgoing, "bpmn:incoming": merged.incoming()}.items()
    ):
        our, their = ours.written_flows[end], theirs.written_flows[end]
        for key in (our.keys() | their.keys() | flows.keys() | restored) & merged.nodes.keys():
            if our.get(key) == their.get(key) == flows.get(key) and key not in restored:
                continue
            node, wanted = merged.nodes[key], flows.get(key, [])
            if any(
                each.parts("bpmn:incoming", "bpmn:outgoing") for each in (node, theirs.nodes.get(key, node))
            ):
                listed = [bare(entry.text) for entry in node.parts(tag)] if end else []
                wanted = list(dict.fromkeys([*(flow for flow in listed if flow in wanted), *wanted]))
                merged.nodes[key] = _with_entries(node, tag, wanted)


def _branch(versions: Versions, merged: Version, flow: str) -> str:
    name = merged.nodes[flow].get("name")
    return f"'{name}'" if name else f"to {wording.title(versions, merged.ends(flow)[1])}"


def list_lane_members(versions: Versions, merged: Version) -> None:
    """A lane may also list the nodes of the lanes inside it, and those that another set of lanes has."""
    members: dict[str, list[str]] = defaultdict(list)
    for key, lane in merged.lanes.items():
        members[lane] += [key] if key in merged.nodes else []

    def stays(key: str, lane: str, lists: list[list[str]]) -> bool:
        if key not in merged.nodes:
            return not any(key in version.written for version in versions)
        own = merged.lanes.get(key, "")
        is_unmoved = own == versions.ours.lanes.get(key) == versions.theirs.lanes.get(key)
        return lane in (own, *merged.ancestors(own)) or (is_unmoved and all(key in keys for keys in lists))

    for lane in merged.tagged("bpmn:lane"):
        nodes = [side.nodes[lane] for _, side, _ in versions.each_way() if lane in side.nodes]
        lists = [[bare(entry.text) for entry in node.parts("bpmn:flowNodeRef")] for node in nodes]
        kept = [key for keys in lists for key in keys if stays(key, lane, lists)]
        keys = list(dict.fromkeys(kept + members[lane]))
        merged.nodes[lane] = _with_entries(merged.nodes[lane], "bpmn:flowNodeRef", keys)


def _with_entries(node: Node, tag: str, keys: list[str]) -> Node:
    present = {bare(entry.text): entry for entry in node.parts(tag)}
    if [bare(entry.text) for entry in node.parts(tag)] == keys:
        return node
    entries = [present.get(key) or node.new_part(tag).with_text(key) for key in keys]
    places = [i for i, child in enumerate(node.children) if isinstance(child, Node) and child.tag == tag]
    others = [child for index, child in enumerate(node.children) if index not in places]
    start = places[0] if places else len(others)
    return node.with_children([*others[:start], *entries, *others[start:]])


def assemble(merged: Version, outgoing: dict[str, list[str]]) -> Node:
    inside = defaultdict(list)
    for key in merged.nodes:
        inside[merged.parents[key]].append(key)

    def build(key: str) -> Node:
        node = merged.nodes[key]
        if key not in inside and node.source is not None:
            return node
        children = [c for c in node.children if isinstance(c, Node) or merged.parents.get(c) == key]
        placed = set(children)
        children += [child for child in inside.get(key, ()) if child not in placed]
        _sort_branches(children, outgoing)
        built = [build(child) if isinstance(child, str) else child for child in children]
        return node.with_children(schema.in_schema_order(node.tag, built))

    return build(DOCUMENT)


def _sort_branches(children: list[Node | str], outgoing: dict[str, list[str]]) -> None:
    """Puts each node's flows in their order, on the places that they have."""
    if len(children) < 2:
        return
    places = {child: index for index, child in enumerate(children)}
    for flows in outgoing.values():
        if len(flows) > 1 and len(here := [flow for flow in flows if flow in places]) > 1:
            for index, flow in zip(sorted(places[flow] for flow in here), here, strict=True):
                children[index] = flow


def repeated_ids(text: str) -> set[str]:
    ids = _ID.findall(text)
    return set() if len(set(ids)) == len(ids) else {id_ for id_, count in Counter(ids).items() if count > 1}


def with_unique_ids(document: Node, repeated: set[str], elements: set[str]) -> Node:
    """Gives free ids to the parts and drawings that have another's. Nothing refers to these."""
    taken = {node.get("id") for node in document.walk()}
    seen = set(elements)
    mentions = may_mention(repeated)

    def visit(node: Node, parent: str) -> Node:
        if not mentions(node):
            return node
        is_element = node.tag in schema.ELEMENTS or (
            parent.endswith(":definitions") and "di:" not in node.tag
        )
        if (id_ := node.get("id")) in repeated and node.tag.startswith(schema.STANDARD) and not is_element:
            if id_ in seen:
                taken.add(free := unused(id_, taken))
                node = node.with_attributes({"id": free})
            seen.add(id_)
        return node.with_children([visit(part, node.tag) for part in node.parts()])

    return visit(document, "")
