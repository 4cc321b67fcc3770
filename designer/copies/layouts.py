"""Leaves out of a merge the layouts that say nothing about what somebody changed."""

from workflow_engine.decisions.dmn import document
from workflow_engine.definition.bpmn import xml

_DIAGRAMS = ("BPMNDiagram", "DMNDI")
_NOT_PLACED_BY_THE_DESIGNER = {
    *("participant", "lane", "messageFlow", "textAnnotation", "association", "group"),
    *("dataObjectReference", "dataStoreReference", "dataInputAssociation", "dataOutputAssociation"),
}


def comparable(base: str, ours: str, theirs: str) -> tuple[str, str]:
    """Returns the base and their file, to be merged with ours."""
    is_dmn = document.is_dmn(ours)
    before, our, their = map(document.parse if is_dmn else xml.parse, (base, ours, theirs))
    if not (_diagrams(our) and _diagrams(their)):
        # A file that was written in YAML has no layout. That does not mean that somebody removed it.
        return _without_layout(before), theirs
    if not (is_dmn or _diagrams(before) or _fixed_parts(their) - _fixed_parts(our)):
        # Each was laid out on its own, so their positions would not fit in. The designer places new steps.
        return base, _without_layout(their)
    return base, theirs


def _diagrams(root: xml.Element) -> list[xml.Element]:
    return [child for child in root.iterchildren("*") if xml.local(child.tag) in _DIAGRAMS]


def _fixed_parts(root: xml.Element) -> set[str | None]:
    return {it.get("id") for it in root.iter("*") if xml.local(it.tag) in _NOT_PLACED_BY_THE_DESIGNER}


def _without_layout(root: xml.Element) -> str:
    for diagram in _diagrams(root):
        root.remove(diagram)
    return xml.serialise(root)
