"""Builds processes from a BPMN file: containers, flows, lanes and compensation links."""

from collections.abc import Iterator

from workflow_engine.definition import limits, model
from workflow_engine.definition.bpmn import (
    correlation,
    differences,
    feel_scripts,
    findings,
    foreign,
    vocabulary,
    xml,
    zeebe_findings,
)
from workflow_engine.definition.bpmn.context import BpmnReading, Context, Document
from workflow_engine.definition.bpmn.deadlines import read_target
from workflow_engine.definition.bpmn.declared import read_attributes
from workflow_engine.definition.bpmn.diagram import read_layout
from workflow_engine.definition.bpmn.dialects import Dialect
from workflow_engine.definition.bpmn.read_data import read_variables
from workflow_engine.definition.bpmn.read_events import definitions_of
from workflow_engine.definition.bpmn.read_forms import read_start_form
from workflow_engine.definition.bpmn.read_listeners import read_listeners
from workflow_engine.definition.bpmn.read_nodes import read_description, read_node
from workflow_engine.definition.bpmn.vocabulary import KIND_OF_TAG, SEQUENCE_FLOW, TAG_OF_KIND, is_container
from workflow_engine.definition.bpmn.xml import BPMN, INTERLOCK, Element, activiti
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.model import Edge, EventType, Kind, Lane, Node, Process, lane_key
from workflow_engine.definition.reading import check_limit, unused

_NOT_FLOW = vocabulary.words("""
    documentation extensionElements auditing monitoring categoryValueRef incoming outgoing property
    laneSet ioSpecification ioBinding dataInputAssociation dataOutputAssociation dataObject
    dataObjectReference dataStoreReference association textAnnotation group resourceRole performer
    humanPerformer supports potentialOwner supportedInterfaceRef correlationSubscription
    standardLoopCharacteristics multiInstanceLoopCharacteristics completionCondition
""")


def read_bpmn(document: Document) -> list[BpmnReading]:
    processes = list(xml.children(document.root, f"{BPMN}process"))
    check_limit(len(processes), limits.MAX_PROCESSES, "processes in a file")
    return [read_process(document, process) for process in processes]


def read_process(document: Document, process: Element) -> BpmnReading:
    return _Reader(document, process).read()


def _access(context: Context) -> model.Access:
    groups = xml.attribute(context.element, *activiti("candidateStarterGroups")) or ""
    if "${" in groups or "#{" in groups:
        context.ignore("'candidateStarterGroups' is ignored, as it is an expression. Name the groups.")
        groups = ""
    start = [name.strip() for name in groups.split(",") if name.strip()]
    fields = read_attributes(context, model.Access, context.element)
    return model.Access.model_validate({"start": start} | fields)


class _Reader:
    def __init__(self, document: Document, process: Element) -> None:
        self.document = document
        self.element = process
        self.reading = BpmnReading(elements={TOP: process})
        self.ids: dict[Element, str] = {}
        self.lane_of: dict[str | None, str] = {}
        self.handler_of: dict[str | None, str] = {}
        self.flows: dict[Element | None, list[Element]] = {}

    def read(self) -> BpmnReading:
        element, reading = self.element, self.reading
        context = Context(self.document, reading, element, None)
        reading.places[TOP, None] = xml.line(element), None
        self._identify()
        self._link_compensation(context)
        self._place_flows(context)
        lanes = self._lanes(context, element, 0)
        if (pool := self.document.participants.get(element)) is not None:
            reading.elements[model.POOL] = pool
        fields = read_start_form(context) | read_attributes(context, Process, element)
        fields = correlation.of_process(context) | fields
        if self.document.dialect is Dialect.CAMUNDA_8:
            implied = {"lenient_expressions": True, "json_variables": True, "incident_if_uncaught": True}
            fields = implied | fields
        fields = feel_scripts.of_process(context) | fields
        fields.setdefault("version", xml.attribute(element, *activiti("versionTag")))
        foreign.report_ignored(context, [element])
        findings.report_warnings(context)
        reading.process = Process(
            id=xml.attribute(element, f"{INTERLOCK}id", "id") or "process",
            description=read_description(element),
            target=read_target(context),
            access=_access(context),
            variables=read_variables(context),
            listeners=read_listeners(context),
            nodes=self._nodes(element),
            edges=self._edges(element),
            pool=label if (label := xml.attribute(pool, "name")) != fields.get("name") else None,
            lanes=lanes,
            layout=read_layout(self.document, reading),
            **fields,
        )
        reading.process = differences.as_at_home(context, reading.process)
        if self.document.dialect is Dialect.CAMUNDA_8:
            zeebe_findings.report(context, reading.process)
        return reading

    def _context(self, element: Element) -> Context:
        return Context(self.document, self.reading, element, self.ids.get(element))

    def _flow_elements(self, container: Element, depth: int) -> Iterator[Element]:
        for element in xml.children(container, f"{BPMN}*"):
            if element.tag in KIND_OF_TAG or element.tag == SEQUENCE_FLOW:
                check_limit(depth, limits.MAX_NESTING, "subprocesses inside each other", xml.line(element))
                yield element
                if is_container(element):
                    yield from self._flow_elements(element, depth + 1)
            elif xml.local(element.tag) not in _NOT_FLOW:
                context = Context(self.document, self.reading, element, xml.attribute(element, "id"))
                context.ignore(f"'{xml.local(element.tag)}' does not run in a process. Replace or remove it.")

    def _identify(self) -> None:
        """Gives every element an id of its own, so that even a faulty file forms a graph."""
        elements = list(self._flow_elements(self.element, 0))
        check_limit(len(elements), limits.MAX_ELEMENTS, "nodes and edges in a process")
        written = [xml.attribute(element, f"{INTERLOCK}id", "id") for element in elements]
        reserved = set(filter(None, written))
        for element, wish in zip(elements, written, strict=True):
            is_free = wish not in self.reading.elements
            id_ = wish if wish and is_free else unused(wish or xml.local(element.tag), reserved)
            reserved.add(id_)
            self.ids[element] = id_
            self.reading.elements[id_] = element
            self.reading.ids.setdefault(xml.attribute(element, "id") or id_, id_)
            self.reading.places[id_, None] = xml.line(element), None
            if wish and wish != id_:
                line, _ = self.reading.place_of(wish)
                message = f"The id '{wish}' is already used on line {line}. Give each element its own."
                self._context(element).report("error", "duplicate_id", message)

    def _link_compensation(self, context: Context) -> None:
        for boundary in [element for element in self.ids if element.tag == TAG_OF_KIND[Kind.BOUNDARY]]:
            tags = [definition.tag for definition in definitions_of(self.document, boundary)]
            handlers = [
                self.ids[other]
                for other in self.document.associated.get(boundary, ())
                if other is not None and other in self.ids and KIND_OF_TAG.get(other.tag) in model.ACTIVITIES
            ]
            host = context.reference(xml.attribute(boundary, "attachedToRef"))
            if vocabulary.TAG_OF_EVENT[EventType.COMPENSATE] not in tags or not handlers or not host:
                continue
            if len({*handlers, self.handler_of.setdefault(host, handlers[0])}) > 1:
                message = "An activity has one compensation handler. Put the handlers in a subprocess."
                self._context(boundary).report("error", "compensation", message)
            is_plain = len(tags) == 1 and not xml.attribute(boundary, "name")
            if is_plain and xml.flag(boundary, vocabulary.IMPLIED):
                elements = self.reading.elements
                elements[vocabulary.compensation_key(host)] = elements.pop(self.ids.pop(boundary))

    def _place_flows(self, context: Context) -> None:
        """Some exporters list a subprocess's flows outside it, so a flow goes where its source is."""
        for flow in self.ids:
            if flow.tag == SEQUENCE_FLOW:
                source = self.reading.elements.get(context.reference(flow.get("sourceRef")) or "", flow)
                beside = source if source in self.ids else flow
                self.flows.setdefault(beside.getparent(), []).append(flow)

    def _lanes(self, context: Context, owner: Element, depth: int) -> tuple[Lane, ...]:
        lanes = []
        for lane_set in xml.children(owner, f"{BPMN}laneSet", f"{BPMN}childLaneSet"):
            for element in xml.children(lane_set, f"{BPMN}lane"):
                check_limit(depth, limits.MAX_NESTING, "lanes inside each other", xml.line(element))
                wish = xml.attribute(element, f"{INTERLOCK}id", "id", "name") or "lane"
                key = unused(lane_key(wish), self.reading.elements)
                id_ = key.removeprefix(lane_key(""))
                self.reading.elements[key] = element
                for member in xml.children(element, f"{BPMN}flowNodeRef"):
                    self.lane_of[context.reference(xml.text(member))] = id_
                inner = self._lanes(context, element, depth + 1)
                lanes.append(Lane(id=id_, label=xml.attribute(element, "name"), lanes=inner))
        return tuple(lanes)

    def _nodes(self, container: Element) -> tuple[Node, ...]:
        elements = [element for element in xml.children(container, *KIND_OF_TAG) if element in self.ids]
        has_start = any(element.tag == TAG_OF_KIND[Kind.START] for element in elements)
        handlers = set(self.handler_of.values()) if not has_start else set()
        nodes = []
        for element in elements:
            id_ = self.ids[element]
            node = read_node(
                self._context(element),
                id=id_,
                lane=self.lane_of.get(id_),
                compensated_by=self.handler_of.get(id_),
                nodes=self._nodes(element) if is_container(element) else None,
                edges=self._edges(element),
            )
            # With no start event, whatever has no incoming flow would run as soon as the scope begins.
            if xml.flag(element, "isForCompensation") and not has_start and id_ not in handlers:
                reason = "This compensation handler belongs to no activity. Connect it or remove it."
                node = node.model_copy(update={"unsupported": reason})
            nodes.append(node)
        return tuple(nodes)

    def _edges(self, container: Element) -> tuple[Edge, ...]:
        return tuple(self._edge(self._context(flow)) for flow in self.flows.get(container, ()))

    def _edge(self, context: Context) -> Edge:
        flow, id_ = context.element, self.ids[context.element]
        source, target = (context.reference(xml.attribute(flow, end)) for end in ("sourceRef", "targetRef"))
        default = xml.attribute(self.reading.elements.get(source or id_), "default")
        foreign.report_ignored(context, [flow])
        findings.report_warnings(context)
        return Edge(
            id=id_,
            source=source or "",
            target=target or "",
            condition=context.expression(xml.child(flow, f"{BPMN}conditionExpression")),
            default=context.reference(default) == id_,
            listeners=read_listeners(context),
            **read_attributes(context, Edge, flow),
        )
