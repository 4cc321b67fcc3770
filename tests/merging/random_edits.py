"""Seeded edits of any BPMN file, and a way to compare files that owes nothing to the merge."""

from dataclasses import dataclass
from random import Random

from tests.merging.editing import ENTRIES, LINES, LISTS, SIDES, SINGLE, File
from workflow_engine.definition.bpmn import xml
from workflow_engine.definition.bpmn.vocabulary import KIND_OF_TAG, is_container
from workflow_engine.definition.bpmn.xml import BPMN, BPMNDI, XSI


@dataclass
class Edit:
    name: str
    steps: list
    """Methods of `File`, each with its arguments and keywords."""
    touched: set
    """The elements that it changes or relies on."""

    def apply(self, text):
        file = File(text)
        for method, arguments, keywords in self.steps:
            getattr(file, method)(*arguments, **keywords)
        return file.text


def step(method, *arguments, **keywords):
    return method, arguments, keywords


def nodes_of(file):
    return [node for node in file.root.iter(*KIND_OF_TAG) if node.get("id") and node.getparent().get("id")]


def random_edit(text, random: Random, near=None):
    """One edit. With `near`, a list of ids, it is of one of those if any is left."""
    file = File(text)
    nodes = nodes_of(file)
    node = random.choice([node for node in nodes if node.get("id") in (near or ())] or nodes)
    id_, parent, word = node.get("id"), node.getparent(), f"w{random.randrange(10**6)}"
    new = random.choice([word, word, "same"]) if near and "same" not in file else word
    peers = [n for n in nodes if n.getparent() is parent and n is not node and not n.get("attachedToRef")]
    peer = random.choice(peers or [node]).get("id")
    flows = file.all("//bpmn:sequenceFlow[@id][@sourceRef=$id][@targetRef=../*/@id]/@id", id=id_)
    incoming = file.all("//bpmn:sequenceFlow[@id][@targetRef=$id][@sourceRef=../*/@id]", id=id_)
    x, y, _, height = file.box(id_) or (0, 0, 0, 0)
    at = (x + random.choice([0, 50]), y + random.choice([200, 400]))
    edits = {
        "name": [step("set", id_, name=word)],
        "describe": [step("set_text", id_, "documentation", word)],
        "add": [step("add", new, at=at, parent=parent.get("id"), name=word)],
        "rename": [step("rename", id_, new)],
        "delete": [step("delete", id_)] if len(nodes) > len(list(node.iter(*KIND_OF_TAG))) + 5 else None,
    }
    if not node.get("attachedToRef"):
        edits["move"] = [step("move", id_, random.randrange(-9, 9) * 10, random.randrange(1, 30) * 10)]
        edits["connect"] = [step("connect", peer, id_, word)] if peers else None
        containers = [n.get("id") for n in peers if is_container(n)]
        edits["nest"] = [step("put_in", id_, random.choice(containers))] if containers else None
    if node.tag.lower().endswith("task"):
        edits["retype"] = [step("retype", id_, "userTask")] if node.tag == f"{BPMN}task" else None
        edits["input"] = [step("extend", id_, "zeebe:properties", **{random.choice("ab"): word})]
        edits["require"] = [step("set", id_, interlock__requires=peer)] if peers else None
        place = {"at": (x + 20, y + height - 18), "size": (36, 36), "parent": parent.get("id")}
        edits["attach"] = [step("add", new, "boundaryEvent", attachedToRef=id_, **place)]
        if (
            len(file.lines_at(id_)) == 2
            and len(flows) == len(incoming) == 1
            and len(nodes) > 5
            and incoming[0].get("id") != flows[0]
        ):
            edits["cut out"] = [step("cut_out", id_)]
    if flows:
        flow = random.choice(flows)
        edits["insert"] = [step("insert", new, flow, at=at, name=word)]
        edits["condition"] = [step("set_text", flow, "conditionExpression", word)]
        edits["reconnect"] = [step("reconnect", flow, id_, peer)] if peers else None
        edits["disconnect"] = [step("delete", flow)]
        edits["reorder"] = [step("put_last", flow)] if len(flows) > 1 else None
    name = random.choice([name for name, steps in edits.items() if steps])
    touched = {id_, *(e.get("id") for e in node.iterancestors() if is_container(e))}
    touched |= {peer} if name in ("connect", "require", "reconnect") else set()
    touched |= {edits[name][0][1][1]} if name == "nest" else set()
    return Edit(name, edits[name], with_neighbours(file, touched))


def with_neighbours(file, ids):
    ids = {inner.get("id") for id_ in ids if id_ in file for inner in file[id_].iter("*")} - {None}
    ids |= {e.get("id") for e in file.all("//*[@attachedToRef]") if e.get("attachedToRef") in ids}
    found = set(ids)
    for element in file.root.iter(f"{BPMN}*"):
        named = {word for name in (*SINGLE, *LISTS) for word in element.get(name, "").split()}
        if named & ids or element.get("id") in ids:
            found |= named | {element.get("id")}
    return found - {None}


def random_edits(text, random, count, near=None):
    for _ in range(count):
        text = random_edit(text, random, near).apply(text)
    return text


def content(text, layout=True):
    """What a file says, whatever the order of its elements, but with that of each node's flows."""
    file, found = File(text), {}

    def said(element):
        parts = [part for part in xml.children(element) if not is_listed(part) and part.tag not in ENTRIES]
        values = {
            name: value
            for name, value in element.attrib.items()
            if name not in ("id", "textFormat", f"{XSI}type")
        }
        return element.tag, values, (element.text or "").strip(), sorted(map(said, parts), key=lambda p: p[0])

    def is_listed(element):
        has_identity = element.get("id") and not element.tag.endswith(("documentation", "Expression"))
        return (has_identity and element.tag.startswith(BPMN)) or element.tag.startswith(BPMNDI)

    for element in filter(is_listed, file.root.iter(f"{BPMN}*")):
        parent = element.getparent()
        found[element.get("id")] = said(element), None if parent is None else parent.get("id")
    for flow in file.root.iter(LINES[0]):
        found.setdefault(("after", flow.get("sourceRef")), []).append(flow.get("id"))
    for entry in file.root.iter(f"{BPMN}flowNodeRef"):
        if not len(entry.getparent().findall(f"{BPMN}childLaneSet/{BPMN}lane")):
            found["lane", entry.text] = entry.getparent().get("id")
    for drawing in file.root.iter(f"{BPMNDI}BPMNShape", f"{BPMNDI}BPMNEdge"):
        numbers = [
            round(float(part.get(side, 0)))
            for part in drawing.iter("{*}Bounds", "{*}waypoint")
            for side in SIDES
        ]
        found["drawn", drawing.get("bpmnElement")] = numbers if layout else None
    return found
