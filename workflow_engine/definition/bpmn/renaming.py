"""Tells a changed id from a new element, so that the element keeps its shape and all that is linked to it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping

from workflow_engine.definition.bpmn import xml
from workflow_engine.definition.bpmn.context import BpmnReading
from workflow_engine.definition.bpmn.editing import Ids
from workflow_engine.definition.bpmn.xml import BPMN, Element
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import Process, all_lanes, lane_key

_REFERRING_ATTRIBUTES = ("sourceRef", "targetRef", "attachedToRef", "activityRef", "default", "bpmnElement")
_REFERRING_TAGS = {BPMN + name for name in ("incoming", "outgoing", "flowNodeRef", "sourceRef", "targetRef")}

Describe = Callable[[Graph, str], Hashable]


def rename_elements(root: Element, present: BpmnReading, process: Process, ids: Ids) -> bool:
    """Gives the nodes, flows and lanes of a file the ids that they have in `process`. Says if any changed."""
    renames = _renames(Graph(present.process), Graph(process))
    if not renames:
        return False
    xml_ids = {}
    for old, new in renames.items():
        element = present.elements[old]
        former = element.get("id")
        ids.identify(element, new)
        if former:
            xml_ids[former] = element.get("id", "")
    for element in root.iter(f"{BPMN}*", f"{xml.BPMNDI}*"):
        for name in _REFERRING_ATTRIBUTES:
            if target := xml_ids.get(xml.unprefixed(element.get(name, ""))):
                element.set(name, target)
        if element.tag in _REFERRING_TAGS:
            element.text = xml_ids.get(xml.unprefixed(element.text or ""), element.text)
    return True


def _renames(old: Graph, new: Graph) -> dict[str, str]:
    """Returns the new id of each renamed element, by its key in `BpmnReading.elements`.

    A node has been renamed if exactly one new node of its kind stands between the same neighbours.
    """
    kept = old.nodes.keys() & new.nodes.keys()

    def place(graph: Graph, id_: str) -> Hashable:
        node = graph.nodes[id_]
        sources = [edge.source for edge in graph.incoming[id_]]
        targets = [edge.target for edge in graph.outgoing[id_]]
        around = ([graph.parent[id_]], [node.attached_to or ""], sources, targets)
        return node.kind, *(tuple(sorted(it if it in kept else "" for it in ids)) for ids in around)

    def place_and_label(graph: Graph, id_: str) -> Hashable:
        return place(graph, id_), graph.nodes[id_].label

    def ends(graph: Graph, id_: str) -> Hashable:
        edge, now = graph.edges[id_], nodes if graph is old else {}
        return now.get(edge.source, edge.source), now.get(edge.target, edge.target)

    nodes = _pairs(old, new, old.nodes, new.nodes, place_and_label)
    nodes |= _pairs(old, new, old.nodes, new.nodes, place)
    before, after = ({it.id: n for n, it in enumerate(all_lanes(side.process))} for side in (old, new))

    def place_and_members(graph: Graph, id_: str) -> Hashable:
        members = frozenset(it for it in kept if graph.nodes[it].lane == id_)
        return (before if graph is old else after)[id_], members

    lanes = {lane_key(was): now for was, now in _pairs(old, new, before, after, place_and_members).items()}
    return nodes | lanes | _pairs(old, new, old.edges, new.edges, ends)


def _pairs(
    old: Graph, new: Graph, before: Mapping[str, object], after: Mapping[str, object], describe: Describe
) -> dict[str, str]:
    gone = _by_description(old, (id_ for id_ in before if id_ not in after), describe)
    is_new = (id_ for id_ in after if id_ not in old.nodes and id_ not in old.edges)
    added = _by_description(new, is_new, describe)
    return {ids[0]: added[key][0] for key, ids in gone.items() if len(ids) == len(added[key]) == 1}


def _by_description(graph: Graph, ids: Iterable[str], describe: Describe) -> dict[Hashable, list[str]]:
    found = defaultdict(list)
    for id_ in ids:
        found[describe(graph, id_)].append(id_)
    return found
