"""Updates one process element to match a process: its nodes, flows, compensation, lanes and layout."""

from collections.abc import Callable

from workflow_engine.definition import model
from workflow_engine.definition.bpmn import correlation, editing, vocabulary, xml
from workflow_engine.definition.bpmn.context import BpmnReading
from workflow_engine.definition.bpmn.deadlines import write_target
from workflow_engine.definition.bpmn.declared import write_attributes
from workflow_engine.definition.bpmn.diagram import Diagram
from workflow_engine.definition.bpmn.editing import Ids, add, assign, ensure, place, remove
from workflow_engine.definition.bpmn.listeners import write_listeners
from workflow_engine.definition.bpmn.vocabulary import IMPLIED, TAG_OF_EVENT, TAG_OF_KIND, compensation_key
from workflow_engine.definition.bpmn.write_nodes import References, write_form, write_node, write_variables
from workflow_engine.definition.bpmn.xml import BPMN, Element, activiti
from workflow_engine.definition.graph import TOP, Graph
from workflow_engine.definition.model import POOL, Edge, EventType, Kind, Node, Process, all_lanes, lane_key


class ProcessWriter:
    def __init__(
        self,
        process: Process,
        present: BpmnReading,
        ids: Ids,
        diagram: Diagram,
        root_element: Callable[[model.EventDefinition], str],
    ) -> None:
        self.new, self.old = Graph(process), Graph(present.process)
        self.elements = present.elements
        self.element = self.elements[TOP]
        self.ids = ids
        self.diagram = diagram
        self.references = References(self._xml_id, root_element, ids.new)
        self.associations: list[tuple[Element, Element, Element]] = []

    def write_structure(self) -> None:
        """Makes an element for each node and edge, in its container and in order."""
        old, new = self.old, self.new
        if old.process.id != new.process.id:
            self._rename()
        gone = (old.nodes.keys() - new.nodes.keys()) | (old.edges.keys() - new.edges.keys())
        remove([self.elements.pop(id_) for id_ in gone])
        self._arrange(TOP, new.process)

    def write_details(self) -> None:
        self._properties(self.new.process, self.old.process)
        for node in self.new.nodes.values():
            write_node(self.elements[node.id], node, self.old.nodes.get(node.id), self.references)
        for edge in self.new.edges.values():
            self._edge(edge, self.old.edges.get(edge.id))
        for node in self.new.nodes.values():
            self._flows_of(node)
        self._compensation()
        self._lanes()
        self._layout(self._pool())

    def _xml_id(self, id_: str) -> str:
        return self.elements[id_].get("id", id_) if id_ and id_ in self.elements else id_

    def _rename(self) -> None:
        former = self.element.get("id")
        self.ids.identify(self.element, self.new.process.id)
        holders = self.diagram.root.iter(f"{BPMN}participant", f"{xml.BPMNDI}BPMNPlane")
        for holder in holders if former else ():
            for name in ("processRef", "bpmnElement"):
                if xml.unprefixed(holder.get(name, "")) == former:
                    holder.set(name, self.element.get("id", ""))

    def _arrange(self, scope: str, container: Process | Node) -> None:
        parent = self.elements[scope]
        tags = {node.id: TAG_OF_KIND[node.kind] for node in container.nodes}
        for members in (tags, {edge.id: vocabulary.SEQUENCE_FLOW for edge in container.edges}):
            for id_, tag in members.items():
                if id_ not in self.elements:
                    self.elements[id_] = add(parent, tag)
                    self.ids.identify(self.elements[id_], id_)
            wanted = [self.elements[id_] for id_ in members]
            among = set(wanted)
            if [element for element in parent if element in among] != wanted:
                for element in wanted:
                    place(parent, element)
        for node in container.nodes:
            self._arrange(node.id, node)

    def _properties(self, new: Process, old: Process) -> None:
        element = self.element
        if new.description != old.description:
            editing.set_text(element, f"{BPMN}documentation", new.description)
        if new.version != old.version:
            assign(element, dict.fromkeys(activiti("versionTag")))
            write_attributes(element, new, self._xml_id, ["version"])
        if (new.initiator_into, new.business_key) != (old.initiator_into, old.business_key):
            correlation.clear_starts(element)
        if repr(new.target) != repr(old.target):
            write_target(element, new.target)
        if new.access != old.access:
            assign(element, dict.fromkeys(activiti("candidateStarterGroups")))
            write_attributes(element, new.access, self._xml_id)
        if repr(new.variables) != repr(old.variables):
            write_variables(element, new, self.references)
        if repr(new.listeners) != repr(old.listeners):
            write_listeners(element, new)
        if repr(new.form) != repr(old.form):
            write_form(element, new, self.references)
        # The order is part of a file's digest. References are always written, as an XML id may have changed.
        declared = vocabulary.xml_attributes(Process)
        keys = [
            key
            for key in dict.fromkeys(["name", "executable", "on_incident", *declared])
            if getattr(new, key) != getattr(old, key) or declared[key].type in ("node_id", "node_ids")
        ]
        write_attributes(element, new, self._xml_id, keys, defaults=True)

    def _edge(self, edge: Edge, old: Edge | None) -> None:
        element = self.elements[edge.id]
        if old is None or (old.source, old.target) != (edge.source, edge.target):
            assign(element, {"sourceRef": self._xml_id(edge.source), "targetRef": self._xml_id(edge.target)})
            self.diagram.erase(element)
        declared = vocabulary.xml_attributes(Edge)
        changed = [key for key in declared if getattr(edge, key) != (old and getattr(old, key))]
        write_attributes(element, edge, self._xml_id, changed)
        if repr(edge.listeners) != repr(old.listeners if old else ()):
            write_listeners(element, edge)
        if edge.condition != (old and old.condition):
            editing.set_expression(element, f"{BPMN}conditionExpression", editing.feel(edge.condition))

    def _flows_of(self, node: Node) -> None:
        element = self.elements[node.id]
        # Some tools take the order of a gateway's branches from this list.
        reordered = [e.id for e in self.old.outgoing[node.id]] != [e.id for e in self.new.outgoing[node.id]]
        for tag, edges, stale in (
            ("incoming", self.new.incoming[node.id], False),
            ("outgoing", self.new.outgoing[node.id], reordered),
        ):
            wanted = [self._xml_id(edge.id) for edge in edges]
            listed = list(xml.children(element, BPMN + tag))
            if stale or sorted(xml.unprefixed(entry.text or "") for entry in listed) != sorted(wanted):
                remove(listed)
                for id_ in wanted:
                    add(element, BPMN + tag).text = id_
        default = next((self._xml_id(edge.id) for edge in self.new.outgoing[node.id] if edge.default), None)
        assign(element, {"default": default})

    def _compensation(self) -> None:
        old, new = self.old, self.new
        for id_ in old.nodes.keys() - new.nodes.keys():
            self._remove(compensation_key(id_))
        for node in new.nodes.values():
            if node.id in new.compensation_handlers or node.id in old.compensation_handlers:
                assign(self.elements[node.id], {"isForCompensation": node.id in new.compensation_handlers})
            if _compensation_of(new, node.id) != _compensation_of(old, node.id):
                self._associate(node)

    def _associate(self, node: Node) -> None:
        self._remove(compensation_key(node.id))
        drawn = [self.elements[id_] for id_ in _compensation_of(self.new, node.id)[2:] if id_]
        if (former := _compensation_of(self.old, node.id)) and drawn:
            ends = {self._xml_id(former[0] or ""), drawn[0].get("id")}
            lines = self.diagram.root.iter(f"{BPMN}association")
            remove(line for line in lines if {line.get("sourceRef"), line.get("targetRef")} == ends)
        if node.compensated_by not in self.new.nodes:
            return
        host, parent = self._xml_id(node.id), self.elements[self.new.parent[node.id]]
        if drawn:
            boundary = drawn[0]
        else:
            attributes = {"id": self.ids.new(f"{host}_compensation"), "attachedToRef": host, IMPLIED: "true"}
            boundary = add(parent, TAG_OF_KIND[Kind.BOUNDARY], attributes)
            self.elements[compensation_key(node.id)] = boundary
            add(boundary, TAG_OF_EVENT[EventType.COMPENSATE], {"id": self.ids.new(f"{host}_compensate")})
        handler = self.elements[node.compensated_by]
        attributes = {"id": self.ids.new(f"{host}_association"), "associationDirection": "One"}
        line = add(parent, f"{BPMN}association", attributes)
        assign(line, {"sourceRef": boundary.get("id"), "targetRef": handler.get("id")})
        self.associations.append((line, boundary, handler))

    def _remove(self, key: str) -> None:
        if key in self.elements:
            remove([self.elements.pop(key)])

    def _lanes(self) -> None:
        old, new = self.old, self.new
        if old.process.lanes == new.process.lanes and _members(old) == _members(new):
            return
        kept = {lane.id for lane in all_lanes(new.process)}
        for id_ in {lane.id for lane in all_lanes(old.process)} - kept:
            self._remove(lane_key(id_))
        self._lane_set(self.element, f"{BPMN}laneSet", new.process.lanes, _members(new))
        lane_sets = self.element.iter(f"{BPMN}laneSet", f"{BPMN}childLaneSet")
        remove(lane_set for lane_set in lane_sets if xml.child(lane_set, f"{BPMN}lane") is None)

    def _lane_set(
        self, owner: Element, tag: str, lanes: tuple[model.Lane, ...], members: dict[str, str]
    ) -> None:
        for lane in lanes:
            lane_set, key = ensure(owner, tag), lane_key(lane.id)
            if not lane_set.get("id"):
                lane_set.set("id", self.ids.new("lanes"))
            if key not in self.elements:
                self.elements[key] = add(lane_set, f"{BPMN}lane")
                self.ids.identify(self.elements[key], lane.id)
            element = self.elements[key]
            place(lane_set, element)
            assign(element, {"name": lane.label})
            remove(xml.children(element, f"{BPMN}flowNodeRef"))
            within = {lane.id, *(inner.id for inner in all_lanes(lane))}
            for node_id, lane_id in members.items():
                if lane_id in within:
                    add(element, f"{BPMN}flowNodeRef").text = self._xml_id(node_id)
            self._lane_set(element, f"{BPMN}childLaneSet", lane.lanes, members)

    def _pool(self) -> Element:
        """Writes the pool, which lanes need. Returns the collaboration or process that the diagram shows."""
        old, new = self.old.process, self.new.process
        is_needed = new.pool or POOL in new.layout or (new.lanes and not old.lanes)
        if added := is_needed and POOL not in self.elements:
            collaboration = ensure(self.diagram.root, f"{BPMN}collaboration")
            if not collaboration.get("id"):
                collaboration.set("id", self.ids.new("collaboration"))
            id_ = self.element.get("id")
            attributes = {"id": self.ids.new(f"{id_}_pool"), "processRef": id_}
            self.elements[POOL] = add(collaboration, f"{BPMN}participant", attributes)
            self.diagram.show_collaboration(self.element, collaboration)
        if POOL not in self.elements:
            return self.element
        if added or (new.pool or new.name) != (old.pool or old.name):
            assign(self.elements[POOL], {"name": new.pool or new.name})
        return next(self.elements[POOL].iterancestors())

    def _layout(self, top: Element) -> None:
        old, new = self.old, self.new
        for id_ in old.nodes.keys() & new.nodes.keys():
            if _shape_identity(old, id_) != _shape_identity(new, id_):
                self._erase_shape(id_)
        # Pools, lanes and containers come first, since what is drawn later covers them.
        first = [POOL, *(lane_key(lane.id) for lane in all_lanes(new.process)), *new.nodes]
        for key in dict.fromkeys([*first, *new.process.layout]):
            placement = new.process.layout.get(key)
            if key and key in self.elements and placement and placement != old.process.layout.get(key):
                self.diagram.draw(self.elements[key], placement, top)
        for association in self.associations:
            self.diagram.connect(*association, top)

    def _erase_shape(self, node_id: str) -> None:
        """Removes the shapes of a node and all that is attached, so that the designer places them again."""
        graph = self.new
        self.diagram.erase(self.elements[node_id])
        for edge in (*graph.incoming[node_id], *graph.outgoing[node_id]):
            self.diagram.erase(self.elements[edge.id])
        for boundary in graph.boundaries[node_id] if graph.nodes[node_id].kind is not Kind.BOUNDARY else ():
            self._erase_shape(boundary.id)
        for inner in graph.children[node_id]:
            self._erase_shape(inner.id)


def _members(graph: Graph) -> dict[str, str]:
    return {node.id: node.lane for node in graph.nodes.values() if node.lane}


def _shape_identity(graph: Graph, node_id: str) -> tuple[object, ...]:
    """Returns the facts about a node that must not change for its shape to be kept."""
    node = graph.nodes[node_id]
    shape = [node.kind in kinds for kinds in (model.EVENTS, model.GATEWAYS, model.CONTAINERS)]
    return graph.parent[node_id], node.lane, node.attached_to, shape


def _compensation_of(graph: Graph, node_id: str) -> tuple[str | None, ...]:
    """Returns an activity's compensation handler, container and compensation boundary events, if any."""
    node = graph.nodes.get(node_id)
    if node is None or not node.compensated_by:
        return ()
    shown = (event.id for event in graph.boundaries[node_id] if event.has_event(EventType.COMPENSATE))
    return node.compensated_by, graph.parent[node_id], *shown
