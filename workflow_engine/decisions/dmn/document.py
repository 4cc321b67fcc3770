"""Parses any version of DMN as 1.3, which is the one that editors open."""

import re

from workflow_engine.definition.bpmn import xml
from workflow_engine.definition.bpmn.xml import Element
from workflow_engine.definition.reading import refusal

NAMESPACES = {
    None: "https://www.omg.org/spec/DMN/20191111/MODEL/",
    "dmndi": "https://www.omg.org/spec/DMN/20191111/DMNDI/",
    "dc": "http://www.omg.org/spec/DMN/20180521/DC/",
    "di": "http://www.omg.org/spec/DMN/20180521/DI/",
}
DMN, DMNDI, DC, DI = (f"{{{uri}}}" for uri in NAMESPACES.values())

_ANY_VERSION = re.compile(
    r"""(xmlns(?::[\w.-]+)?\s*=\s*["'])https?://www\.omg\.org/spec/DMN/[0-9]{8}/(MODEL/?|dmn(?:11)?\.xsd|DMNDI/?)(?=["'])"""
)


def parse(source: str) -> Element:
    root = _parse(source)
    if root.tag != f"{DMN}definitions":
        expected = f"a 'definitions' element in {NAMESPACES[None]}, or another version"
        raise refusal("not_a_definition", f"This is not DMN: expected {expected}.")
    return root


def is_dmn(source: str) -> bool:
    return bool(_ANY_VERSION.search(source)) and _parse(source).tag == f"{DMN}definitions"


def _parse(source: str) -> Element:
    updated = _ANY_VERSION.sub(lambda old: old[1] + NAMESPACES["dmndi" if "DI" in old[2] else None], source)
    return xml.parse_any(updated)


def target(reference: Element | None) -> str:
    """The id that an `href` names. One in another file keeps its address, and so is unknown here."""
    address, _, id_ = (xml.attribute(reference, "href") or "").rpartition("#")
    own = reference is not None and address == reference.getroottree().getroot().get("namespace")
    return f"{address}#{id_}" if address and not own else id_
