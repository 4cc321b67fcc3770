"""Finds and rewrites the places where one element names another."""

import re
from collections.abc import Callable, Collection, Mapping

from workflow_engine.definition.bpmn import vocabulary
from workflow_engine.merging.xml import schema
from workflow_engine.merging.xml.tree import Node

_DECLARED = [found for _, found in vocabulary.all_attributes() if ":" in found.xml_name]
ID_LISTS = frozenset(found.xml_name for found in _DECLARED if found.type == "node_ids")
_OURS = ID_LISTS | {found.xml_name for found in _DECLARED if found.type == "node_id"}
_IRREGULAR = frozenset({"default", "bpmnElement", "sourceElement", "targetElement", "href"})
_OF_TYPES = frozenset({"typeRef", "structureRef", "implementationRef"})
_OWNERS = ("sourceRef", "targetRef", "attachedToRef", "bpmnElement", "dmnElementRef")
_MOST_SEARCHED = 30


def is_reference(tag: str, name: str) -> bool:
    if ":" in name:
        return name in _OURS
    is_named_so = name in _IRREGULAR or (name.endswith("Ref") and name not in _OF_TYPES)
    return is_named_so and tag.startswith(schema.STANDARD)


def _holds_reference(tag: str) -> bool:
    return tag in schema.DERIVED or (tag.startswith("bpmn:") and tag.endswith(("Ref", "Refs")))


def bare(reference: str) -> str:
    """The id in a QName or an `href`."""
    if ":" in reference or "#" in reference:
        reference = reference.rpartition("#")[2].rpartition(":")[2]
    return reference.strip()


def target(node: Node | None, name: str) -> str:
    return bare(node.get(name)) if node else ""


def references(node: Node) -> set[str]:
    """The ids that an element names, apart from its lists of flows and of a lane's nodes."""
    found = set()
    for part in node.walk():
        if _holds_reference(part.tag) and part.tag not in schema.DERIVED:
            found.add(bare(part.text))
        for name, value in part.attributes.items():
            if is_reference(part.tag, name):
                found.update(map(bare, value.split()))
    return found


def ends(node: Node, parent: str = "") -> tuple[str, str]:
    """The source and the target of a line. Some lines are written inside one of their ends."""
    found: tuple[str, str] | None = node.memo.get("ends")
    if found:
        return found
    if node.tag in schema.REQUIREMENTS:
        return next((bare(p.get("href")) for p in node.parts() if p.get("href")), ""), parent
    if node.tag == "dmn:association":
        return target(node.part("dmn:sourceRef"), "href"), target(node.part("dmn:targetRef"), "href")
    if node.tag in schema.DATA_LINES:
        is_input = node.tag == "bpmn:dataInputAssociation"
        end = node.part("bpmn:sourceRef" if is_input else "bpmn:targetRef")
        data = bare(end.text) if end else ""
        return (data, parent) if is_input else (parent, data)
    found = node.memo["ends"] = target(node, "sourceRef"), target(node, "targetRef")
    return found


def owners(node: Node, parent: str) -> set[str]:
    """The elements that an element cannot be without."""
    if node.tag in schema.DATA_LINES or node.tag.startswith("dmn:"):
        return {parent, *(references(node) if node.tag in schema.LINES else ())}
    if node.tag == "bpmndi:BPMNDiagram":
        return {parent}
    return {parent, *(bare(value) for name in _OWNERS if (value := node.get(name)))}


def may_mention(ids: Collection[str]) -> Callable[[Node], bool]:
    """A quick test that spares reading the nodes which cannot name any of some ids."""
    if len(ids) > _MOST_SEARCHED:
        return lambda _: True
    search = re.compile("|".join([*map(re.escape, ids), "&#[^13]"])).search
    return lambda node: node.source is None or search(node.source) is not None


def rewritten(node: Node, ids: Mapping[str, str | None]) -> Node:
    """Gives elements other ids, also where they are named. None takes the references to one out."""
    mentions = may_mention(ids)

    def respelt(reference: str) -> str | None:
        if (old := bare(reference)) not in ids:
            return reference
        new = ids[old]
        return new and reference.strip().removesuffix(old) + new

    def visit(node: Node) -> Node | None:
        if not node.name or not mentions(node):
            return node
        if node.tag in schema.GEOMETRY:
            return node
        if _holds_reference(node.tag) and node.text:
            return node.with_text(text) if (text := respelt(node.text)) else None
        values: dict[str, str | None] = {}
        for name, value in node.attributes.items():
            is_id = name == "id" and node.tag.startswith(("bpmn:", "dmn:"))
            if (is_id or is_reference(node.tag, name)) and any(bare(word) in ids for word in value.split()):
                values[name] = " ".join(filter(None, map(respelt, value.split()))) or None
        if values.get("href", "") is None:
            return None
        children = [child if isinstance(child, str) else visit(child) for child in node.children]
        return node.with_attributes(values).with_children([child for child in children if child is not None])

    return (visit(node) or node) if ids else node
