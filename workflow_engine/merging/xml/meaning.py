"""What a node says, apart from how a tool happened to write it."""

import re
from typing import Any

from workflow_engine.merging.xml import schema
from workflow_engine.merging.xml.references import bare, is_reference
from workflow_engine.merging.xml.tree import Node, local

Meaning = tuple[Any, ...]

_OF_THE_TOOL = frozenset(
    {"exporter", "exporterVersion", "schemaLocation", "executionPlatform", "executionPlatformVersion"}
)
_UNSAID = schema.DERIVED | schema.GEOMETRY
_VOID_IF_EMPTY = schema.HOLDERS | {"bpmn:documentation", "dmn:description"}
_WHOLE_NUMBER = re.compile(r"-?[0-9]+\.0*")
_FLAGS = {"1": "true", "0": "false"}


def default_of(tag: str, name: str) -> str | None:
    if tag == "interlock:field" or tag == "interlock:variable":
        return "false" if name in ("required", "multiple", "readOnly") else None
    if tag.startswith("zeebe:"):
        return schema.ZEEBE_DEFAULTS.get(name)
    return schema.DEFAULTS.get(name) if tag.startswith(schema.STANDARD) else None


def settings(node: Node) -> dict[str, str]:
    """The attributes that say something. An element's id is merged apart, and a part's says nothing."""
    found: dict[str, str] | None = node.memo.get("settings")
    if found is None:
        values = ((name, _value(node.tag, name, value)) for name, value in node.attributes.items())
        found = node.memo["settings"] = {name: value for name, value in values if value is not None}
    return found


def _value(tag: str, name: str, value: str) -> str | None:
    value = value.replace("\r\n", "\n")
    if name == "xsi:type":
        return None if value.endswith("Expression") else local(value)
    if not tag.startswith((*schema.STANDARD, "zeebe:", "interlock:")):
        return value
    if name == "id" and tag.startswith(schema.STANDARD):
        return None
    if tag.endswith(":definitions") and local(name) in _OF_THE_TOOL:
        return None
    if is_reference(tag, name) and name != "href":
        value = " ".join(map(bare, value.split()))
    if _WHOLE_NUMBER.fullmatch(value) and tag.startswith(("dc:", "bpmndi:", "dmndi:")):
        value = value.partition(".")[0]
    default = default_of(tag, name)
    if default in _FLAGS.values() or name.startswith("is"):
        value = _FLAGS.get(value, value)
    return None if value == default or not (value or name.startswith("{")) else value


def said(node: Node) -> list[Node]:
    """The parts that say something. Positions are merged apart."""
    return [part for part in node.parts() if part.tag not in _UNSAID and not is_void(part)]


def is_void(node: Node) -> bool:
    return node.tag in _VOID_IF_EMPTY and not any(meaning(node)[1:])


def meaning(node: Node | None) -> Meaning:
    """Equal for nodes that say the same. It leaves out the elements inside, which have their own."""
    if node is None:
        return ()
    found: Meaning | None = node.memo.get("meaning")
    if found is None:
        parts = sorted(map(meaning, said(node)), key=lambda part: part[0])
        values = tuple(sorted(settings(node).items()))
        found = node.memo["meaning"] = (node.tag, values, node.text, tuple(parts))
    return found


def same(one: Node | None, other: Node | None) -> bool:
    return one is other or meaning(one) == meaning(other)


def facts(node: Node) -> set[tuple[str, ...]]:
    """Every value in a node, to measure how alike two are."""
    values = {(part.tag, *entry) for part in node.walk() for entry in settings(part).items()}
    return values | {(part.tag, word) for part in node.walk() for word in part.text.split()}


def likeness(one: Node, other: Node) -> float:
    ours, theirs = facts(one), facts(other)
    return len(ours & theirs) / max(len(ours), len(theirs), 1)
