"""Edits BPMN files as the designer does, and finds what would be wrong with one."""

from collections import Counter

from lxml import etree

from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.bpmn import editing, xml
from workflow_engine.definition.bpmn.vocabulary import KIND_OF_TAG
from workflow_engine.definition.bpmn.xml import BPMN, BPMNDI, DC, DI, INTERLOCK, NAMESPACES

SIDES = ("x", "y", "width", "height")
SINGLE = ("sourceRef", "targetRef", "attachedToRef", "bpmnElement", "processRef", "messageRef", "default")
LISTS = (f"{INTERLOCK}requires", f"{INTERLOCK}verifies", f"{INTERLOCK}completion")
ENTRIES = (f"{BPMN}incoming", f"{BPMN}outgoing", f"{BPMN}flowNodeRef")
LINES = (f"{BPMN}sequenceFlow", f"{BPMN}messageFlow", f"{BPMN}association")


def drawn(yaml, **boxes):
    """BPMN for some YAML. Nodes without a given box stand in a row, inside their subprocess."""
    file = File(ProcessDefinition.from_yaml(yaml, strict=False).to_bpmn())
    process = file.all("//bpmn:process")[0]
    diagram = editing.add(file.root, f"{BPMNDI}BPMNDiagram", {"id": "diagram"})
    top = (file.all("//bpmn:collaboration") or [process])[0]
    editing.add(diagram, f"{BPMNDI}BPMNPlane", {"id": "plane", "bpmnElement": top.get("id")})

    def row(parent, x, y):
        bottom = y + 80
        for node in parent.iterchildren(*KIND_OF_TAG):
            if node.get("attachedToRef"):
                continue
            right, low = row(node, x + 40, y + 40) if xml.child(node, *KIND_OF_TAG) is not None else (0, 0)
            size = (right - x, low + 160 - y) if right else (100, 80)
            file.draw(node.get("id"), boxes.pop(node.get("id"), (x, y, *size)), expanded=bool(right))
            x, bottom = x + size[0] + 100, max(bottom, y + size[1])
        return x, bottom

    row(process, 100, 100)
    for id_, box in boxes.items():
        file.draw(id_, box)
    for event in file.all("//bpmn:boundaryEvent"):
        x, y, _, height = file.box(event.get("attachedToRef"))
        file.draw(event.get("id"), (x + 5, y + height - 18, 36, 36))
    for line in file.root.iter(*LINES):
        file.route(line.get("id"))
    etree.indent(file.root)
    return file.text


class File:
    """Each edit returns the file, so that edits can be chained."""

    def __init__(self, text):
        self.root = xml.parse_any(text)

    @property
    def text(self):
        return xml.serialise(self.root)

    def all(self, path, **variables):
        return self.root.xpath(path, namespaces=NAMESPACES, **variables)

    def __getitem__(self, id_):
        (found,) = self.all("//*[@id=$id]", id=id_)
        return found

    def __contains__(self, id_):
        return bool(self.all("//*[@id=$id]", id=id_))

    def drawing(self, id_):
        return next(iter(self.all("//bpmndi:*[@bpmnElement=$id][*[not(@bpmnElement)]]", id=id_)), None)

    def box(self, id_, path="dc:Bounds"):
        found = [] if (drawing := self.drawing(id_)) is None else drawing.xpath(path, namespaces=NAMESPACES)
        return tuple(float(found[0].get(side)) for side in SIDES) if found else None

    def label(self, id_):
        return self.box(id_, "bpmndi:BPMNLabel/dc:Bounds")

    def points(self, id_):
        return [(float(p.get("x")), float(p.get("y"))) for p in self.drawing(id_).iter(f"{DI}waypoint")]

    def flows(self):
        return [
            f"{flow.get('sourceRef')}>{flow.get('targetRef')}" for flow in self.all("//bpmn:sequenceFlow")
        ]

    def flow(self, source, target):
        return self.all("//bpmn:sequenceFlow[@sourceRef=$a][@targetRef=$b]/@id", a=source, b=target)[0]

    def lines_at(self, id_):
        return [e for e in self.root.iter(*LINES) if id_ in (e.get("sourceRef"), e.get("targetRef"))]

    def lane(self, id_):
        return self.all("//bpmn:lane[bpmn:flowNodeRef=$id]/@id", id=id_)

    def set(self, id_, **values):
        editing.assign(self[id_], {xml.qualified(k.replace("__", ":")): v for k, v in values.items()})
        return self

    def set_text(self, id_, tag, text):
        editing.set_text(self[id_], BPMN + tag, text)
        return self

    def extend(self, id_, tag, **values):
        editing.set_extension(self[id_], xml.qualified(tag), values)
        return self

    def retype(self, id_, tag):
        self[id_].tag = BPMN + tag
        return self

    def draw(self, id_, box, expanded=False):
        attributes = {"id": f"{id_}_di", "bpmnElement": id_, "isExpanded": expanded}
        shape = editing.add(self.all("//bpmndi:BPMNPlane")[0], f"{BPMNDI}BPMNShape", attributes)
        editing.add(shape, f"{DC}Bounds", dict(zip(SIDES, map(str, box), strict=True)))
        return self

    def put_label(self, id_, box):
        editing.remove(xml.children(self.drawing(id_), f"{BPMNDI}BPMNLabel"))
        label = editing.add(self.drawing(id_), f"{BPMNDI}BPMNLabel")
        editing.add(label, f"{DC}Bounds", dict(zip(SIDES, map(str, box), strict=True)))
        return self

    def route(self, id_, *bends):
        source, target = (self.box(self[id_].get(end)) for end in ("sourceRef", "targetRef"))
        if not (source and target):
            return self
        if (edge := self.drawing(id_)) is None:
            attributes = {"id": f"{id_}_di", "bpmnElement": id_}
            edge = editing.add(self.all("//bpmndi:BPMNPlane")[0], f"{BPMNDI}BPMNEdge", attributes)
        editing.remove(edge.iter(f"{DI}waypoint"))
        start, end = (
            (source[0] + source[2], source[1] + source[3] / 2),
            (target[0], target[1] + target[3] / 2),
        )
        if not bends and start[1] != end[1]:
            bends = [((start[0] + end[0]) / 2, y) for y in (start[1], end[1])]
        for x, y in (start, *bends, end):
            editing.add(edge, f"{DI}waypoint", {"x": f"{x:g}", "y": f"{y:g}"})
        return self

    def add(self, id_, tag="task", at=(100, 600), parent=None, size=(100, 80), **values):
        holder = self[parent] if parent else self.all("//bpmn:process")[0]
        editing.add(holder, BPMN + tag, {"id": id_, **values})
        return self.draw(id_, (*at, *size)) if self.all("//bpmndi:BPMNPlane") else self

    def connect(self, source, target, id_=None):
        id_ = id_ or f"{source}_to_{target}"
        editing.add(self[source].getparent(), f"{BPMN}sequenceFlow", {"id": id_})
        return self.reconnect(id_, source, target)

    def reconnect(self, id_, source, target):
        editing.remove(self.all("//bpmn:incoming[.=$id] | //bpmn:outgoing[.=$id]", id=id_))
        self.set(id_, sourceRef=source, targetRef=target)
        editing.add(self[source], f"{BPMN}outgoing").text = id_
        editing.add(self[target], f"{BPMN}incoming").text = id_
        return self.route(id_)

    def insert(self, id_, flow, at=(100, 600), **values):
        source, target = self[flow].get("sourceRef"), self[flow].get("targetRef")
        self.add(id_, at=at, parent=self[flow].getparent().get("id"), **values)
        return self.reconnect(flow, source, id_).connect(id_, target)

    def cut_out(self, id_):
        """Deletes a step and leads its incoming flow past it."""
        (flow,), (end,) = (
            self.all(f"//bpmn:sequenceFlow[@{p}", id=id_)
            for p in ("targetRef=$id]", "sourceRef=$id]/@targetRef")
        )
        return self.reconnect(flow.get("id"), flow.get("sourceRef"), end).delete(id_)

    def delete(self, id_):
        gone = {e.get("id") for e in self[id_].iter("*")} - {None}
        editing.remove([self[id_]])
        for element in list(self.root.iter("*")):
            if (element.tag in ENTRIES and element.text in gone) or element.get("bpmnElement") in gone:
                editing.remove([element.getparent() if element.tag == f"{BPMNDI}BPMNPlane" else element])
            for name in (*LISTS, "default"):
                if gone & set(ids := element.get(name, "").split()):
                    editing.assign(element, {name: " ".join(i for i in ids if i not in gone) or None})
        for element in list(self.root.iter(f"{BPMN}*")):
            ends = [element.get(name) for name in SINGLE[:3]] + [
                end.text for end in element.iter(f"{BPMN}sourceRef")
            ]
            if gone.intersection(ends[:3]) and element.get("id") and element.get("id") in self:
                self.delete(element.get("id"))
        return self

    def rename(self, old, new):
        for element in self.root.iter("*"):
            if element.tag in ENTRIES and element.text == old:
                element.text = new
            for name in ("id", *SINGLE, *LISTS, "activityRef"):
                if old in (ids := element.get(name, "").split()):
                    element.set(name, " ".join(new if id_ == old else id_ for id_ in ids))
        return self

    def move(self, id_, across, down, *along):
        """Moves a shape with its label, contents and boundary events, and routes its flows again."""
        ids = {id_, *along, *(e.get("id") for e in self[id_].iter(f"{BPMN}*"))} - {None}
        ids |= {e.get("id") for e in self.all("//bpmn:boundaryEvent") if e.get("attachedToRef") in ids}
        for drawing in (found for found in map(self.drawing, ids) if found is not None):
            for bounds in drawing.iter(f"{DC}Bounds"):
                for name, step in (("x", across), ("y", down)):
                    bounds.set(name, f"{float(bounds.get(name)) + step:g}")
        for line in list(self.root.iter(*LINES)):
            if ids & {line.get("sourceRef"), line.get("targetRef")}:
                self.route(line.get("id"))
        return self

    def resize(self, id_, **sides):
        xml.child(self.drawing(id_), f"{DC}Bounds").attrib.update({k: str(v) for k, v in sides.items()})
        for line in self.lines_at(id_):
            self.route(line.get("id"))
        return self

    def put_in(self, id_, parent):
        for element in (self[id_], *self.all("//*[@attachedToRef=$id]", id=id_)):
            for line in self.lines_at(element.get("id")):
                self.delete(line.get("id"))
            editing.place(self[parent], element)
        return self

    def put_in_lane(self, id_, lane):
        editing.remove(self.all("//bpmn:flowNodeRef[.=$id]", id=id_))
        editing.add(self[lane], f"{BPMN}flowNodeRef").text = id_
        return self

    def put_last(self, *ids):
        for id_ in ids:
            editing.place(self[id_].getparent(), self[id_])
        return self

    def faults(self):
        """Repeated ids, dangling references, flows that leave their container, and loose ends."""
        elements = list(self.root.iter(f"{BPMN}*", f"{BPMNDI}*"))
        ids = {e.get("id"): e for e in elements if e.get("id")}
        found = {("repeated", k) for k, n in Counter(e.get("id") for e in elements).items() if k and n > 1}
        boxes = {
            shape.get("bpmnElement"): [float(bounds.get(side)) for side in SIDES]
            for shape in self.root.iter(f"{BPMNDI}BPMNShape")
            for bounds in xml.children(shape, f"{DC}Bounds")
        }
        for element in elements:
            named = [word for name in (*SINGLE, *LISTS) for word in element.get(name, "").split()]
            named += [element.text or ""] if element.tag in ENTRIES else []
            found |= {("dangling", id_) for id_ in map(xml.unprefixed, named) if id_ not in ids}
            if element.tag == f"{BPMN}sequenceFlow":
                for name, tag in (("sourceRef", "outgoing"), ("targetRef", "incoming")):
                    if (end := ids.get(element.get(name))) is None:
                        continue
                    listed = [entry.text for entry in xml.children(end, BPMN + tag)]
                    found |= (
                        {("crosses", element.get("id"))}
                        if end.getparent() is not element.getparent()
                        else set()
                    )
                    found |= (
                        {("unlisted", element.get("id"))}
                        if listed and element.get("id") not in listed
                        else set()
                    )
            if (
                element.tag == f"{BPMNDI}BPMNEdge"
                and (line := ids.get(element.get("bpmnElement"))) is not None
            ):
                points = [(float(p.get("x")), float(p.get("y"))) for p in element.iter(f"{DI}waypoint")]
                for point, name in zip(points[:1] + points[-1:], ("sourceRef", "targetRef"), strict=False):
                    if (box := boxes.get(line.get(name))) and not touches(point, box):
                        found.add(("loose", line.get("id")))
        return found


def touches(point, box):
    return box[0] - 2 <= point[0] <= box[0] + box[2] + 2 and box[1] - 2 <= point[1] <= box[1] + box[3] + 2


def overlap(one, other):
    return all(one[i] < other[i] + other[i + 2] and other[i] < one[i] + one[i + 2] for i in (0, 1))
