"""Converts between BPMN's diagram interchange and `layout`."""

import math
from collections.abc import Iterable

from workflow_engine.definition.bpmn import xml
from workflow_engine.definition.bpmn.context import BpmnReading, Document
from workflow_engine.definition.bpmn.editing import Ids, add, assign, remove
from workflow_engine.definition.bpmn.vocabulary import TAG_OF_KIND, is_container
from workflow_engine.definition.bpmn.xml import BPMN, BPMNDI, DC, DI, Element
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.model import Kind, Placement

_BOX = ("x", "y", "width", "height")
_BANDS = (f"{BPMN}participant", f"{BPMN}lane")


def read_layout(document: Document, reading: BpmnReading) -> dict[str, Placement]:
    layout = {}
    for key, element in reading.elements.items():
        if key == TOP or (drawn := document.drawn.get(element)) is None:
            continue
        bounds = _numbers(xml.child(drawn, f"{DC}Bounds"), _BOX)
        waypoints = [_numbers(point, "xy") for point in xml.children(drawn, f"{DI}waypoint")]
        if bounds or (waypoints and all(waypoints)):
            layout[key] = Placement.model_validate(
                {
                    "bounds": bounds,
                    "waypoints": () if bounds else waypoints,
                    "label": _numbers(xml.child(xml.child(drawn, f"{BPMNDI}BPMNLabel"), f"{DC}Bounds"), _BOX),
                    "collapsed": is_container(element) and not xml.flag(drawn, "isExpanded"),
                    "vertical": element.tag in _BANDS and not xml.flag(drawn, "isHorizontal", True),
                }
            )
    return layout


def _numbers(element: Element | None, names: Iterable[str]) -> tuple[float, ...] | None:
    try:
        numbers = tuple(float(xml.attribute(element, name) or "") for name in names)
    except ValueError:
        return None
    return numbers if all(map(math.isfinite, numbers)) else None


class Diagram:
    """The drawings of one file."""

    def __init__(self, document: Document, ids: Ids) -> None:
        self.root = document.root
        self.ids = ids
        self.drawn = dict(document.drawn)
        self.planes = {document.find(p.get("bpmnElement")): p for p in self.root.iter(f"{BPMNDI}BPMNPlane")}

    def erase(self, element: Element) -> None:
        if element in self.drawn:
            remove([self.drawn.pop(element)])

    def show_collaboration(self, process: Element, collaboration: Element) -> None:
        """Makes a process's diagram show its collaboration instead, once the process has a pool."""
        if process in self.planes and collaboration not in self.planes:
            self.planes[collaboration] = self.planes.pop(process)
            self.planes[collaboration].set("bpmnElement", collaboration.get("id", ""))

    def draw(self, element: Element, placement: Placement, top: Element) -> None:
        """Draws an element in the diagram of `top`, or in that of a collapsed subprocess around it."""
        if not placement.bounds and len(placement.waypoints) < 2:
            return
        if element not in self.drawn:
            id_ = element.get("id", "")
            tag = BPMNDI + ("BPMNShape" if placement.bounds else "BPMNEdge")
            attributes = {"id": self.ids.new(f"{id_}_di"), "bpmnElement": id_}
            self.drawn[element] = add(self._plane(element, top), tag, attributes)
        drawn = self.drawn[element]
        remove(xml.children(drawn, f"{DC}Bounds", f"{DI}waypoint", f"{BPMNDI}BPMNLabel"))
        if placement.bounds:
            add(drawn, f"{DC}Bounds", _coordinates(placement.bounds))
            if is_container(element):
                assign(drawn, {"isExpanded": not placement.collapsed or "false"})
            elif element.tag in _BANDS:
                assign(drawn, {"isHorizontal": not placement.vertical or "false"})
            elif element.tag == TAG_OF_KIND[Kind.EXCLUSIVE_GATEWAY]:
                assign(drawn, {"isMarkerVisible": True})
        else:
            for point in placement.waypoints:
                add(drawn, f"{DI}waypoint", _coordinates(point))
        if placement.label:
            add(add(drawn, f"{BPMNDI}BPMNLabel"), f"{DC}Bounds", _coordinates(placement.label))

    def connect(self, line: Element, source: Element, target: Element, top: Element) -> None:
        """Draws a straight line between the facing sides of two shapes, if both are drawn."""
        start, end = (_numbers(xml.child(self.drawn.get(e), f"{DC}Bounds"), _BOX) for e in (source, target))
        if start and end and line not in self.drawn:
            self.draw(line, Placement(waypoints=(_facing(start, end), _facing(end, start))), top)

    def _plane(self, element: Element, top: Element) -> Element:
        around = (parent for parent in filter(is_container, element.iterancestors()) if parent in self.drawn)
        owner = next((parent for parent in around if not xml.flag(self.drawn[parent], "isExpanded")), top)
        if owner not in self.planes:
            diagram = add(self.root, f"{BPMNDI}BPMNDiagram", {"id": self.ids.new("diagram")})
            attributes = {"id": self.ids.new("plane"), "bpmnElement": owner.get("id")}
            self.planes[owner] = add(diagram, f"{BPMNDI}BPMNPlane", attributes)
        return self.planes[owner]


def _facing(box: tuple[float, ...], other: tuple[float, ...]) -> tuple[float, float]:
    x, y, width, height = box
    towards = other[0] + other[2] / 2, other[1] + other[3] / 2
    sides = (x, y + height / 2), (x + width, y + height / 2), (x + width / 2, y), (x + width / 2, y + height)
    return min(sides, key=lambda side: math.dist(side, towards))


def _coordinates(numbers: tuple[float, ...]) -> dict[str, str]:
    return {name: repr(number).removesuffix(".0") for name, number in zip(_BOX, numbers, strict=False)}
