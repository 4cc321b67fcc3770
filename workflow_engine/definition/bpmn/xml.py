"""Namespaces, safe parsing, and access to elements by namespace rather than by prefix."""

import json
from collections.abc import Iterator
from typing import Any, TypeAlias

from lxml import etree

from workflow_engine.definition import limits
from workflow_engine.definition.reading import UNWRITABLE, check_limit, refusal, unfinished_merge

Element: TypeAlias = etree._Element

NAMESPACES = {
    "bpmn": "http://www.omg.org/spec/BPMN/20100524/MODEL",
    "bpmndi": "http://www.omg.org/spec/BPMN/20100524/DI",
    "dc": "http://www.omg.org/spec/DD/20100524/DC",
    "di": "http://www.omg.org/spec/DD/20100524/DI",
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "zeebe": "http://camunda.org/schema/zeebe/1.0",
    "interlock": "urn:interlock:bpmn:1",
}
BPMN, BPMNDI, DC, DI, XSI, ZEEBE, INTERLOCK = (f"{{{uri}}}" for uri in NAMESPACES.values())
ACTIVITI_FAMILY = (
    "{http://camunda.org/schema/1.0/bpmn}",
    "{http://operaton.org/schema/1.0/bpmn}",
    "{http://flowable.org/bpmn}",
    "{http://activiti.org/bpmn}",
)
"""Camunda 7, Operaton, Flowable and Activiti share one vocabulary."""

# The prefix that lxml declares when an attribute is added to a file that lacks the namespace.
etree.register_namespace("interlock", NAMESPACES["interlock"])


def parse(source: str) -> Element:
    root = parse_any(source)
    if root.tag != f"{BPMN}definitions":
        message = f"This is not BPMN 2.0: expected a 'definitions' element in {NAMESPACES['bpmn']}."
        raise refusal("not_a_definition", message)
    return root


def parse_any(source: str) -> Element:
    # Recovery is on for one fault only, which real exporters make: a namespace that is not a valid URI.
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True, recover=True)
    text = source.lstrip()
    padding = "\n" * source.count("\n", 0, len(source) - len(text))
    try:
        # Blank lines may not precede the declaration. They move behind the first tag, to keep line numbers.
        root = etree.fromstring(text.replace(">", f">{padding}", 1).encode(), parser)
    except etree.XMLSyntaxError:
        root = None
    if root is not None and root.getroottree().docinfo.doctype:  # type: ignore[union-attr]
        raise refusal("entities", "A DOCTYPE and its entities are not allowed. Remove it.")
    for fault in parser.error_log.filter_from_errors():
        if fault.type_name != "WAR_NS_URI":
            message = f"This is not well-formed XML: {fault.message.strip()}. Repair it or export it again."
            raise unfinished_merge(source) or refusal("syntax", message, fault.line, fault.column)
    if root is None:
        raise refusal("syntax", "This is not XML: it has no element. Export it again.")
    return root


def serialise(root: Element) -> str:
    body = etree.tostring(root.getroottree(), encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def local(name: str) -> str:
    return name.rpartition("}")[2]


def qualified(name: str) -> str:
    """A name such as `zeebe:script` with its namespace spelt out, as lxml takes it."""
    prefix, _, rest = name.rpartition(":")
    return f"{{{NAMESPACES[prefix]}}}{rest}" if prefix else name


def children(element: Element, *tags: str) -> Iterator[Element]:
    """Child elements, without comments."""
    return element.iterchildren(*tags or ("*",))


def child(element: Element | None, *tags: str) -> Element | None:
    return None if element is None else next(children(element, *tags), None)


def extensions(element: Element | None, *tags: str) -> list[Element]:
    holders = () if element is None else children(element, f"{BPMN}extensionElements")
    return [found for holder in holders for found in children(holder, *tags)]


def extension(element: Element | None, *tags: str) -> Element | None:
    return next(iter(extensions(element, *tags)), None)


def activiti(*names: str) -> list[str]:
    """Returns some names in every namespace of the Activiti family."""
    return [namespace + name for name in names for namespace in ACTIVITI_FAMILY]


def attribute(element: Element | None, *names: str) -> str | None:
    """The first of some attributes that is not blank."""
    found = () if element is None else (element.get(name, "").strip() for name in names)
    return next(filter(None, found), None)


def flag(element: Element | None, name: str, default: bool = False) -> bool:
    value = attribute(element, name)
    return default if value is None else value.lower() in ("true", "1")


def text(element: Element | None) -> str | None:
    return None if element is None else "".join(map(str, element.itertext())).strip() or None


def line(element: Element) -> int | None:
    return element.sourceline  # type: ignore[return-value]


def unprefixed(reference: str) -> str:
    """The id in a reference, which the schema types as a QName."""
    return reference.strip().rpartition(":")[2]


def read_value(element: Element, name: str) -> Any:
    """An attribute that holds JSON or, failing that, text."""
    if (written := attribute(element, name)) is None:
        return None
    try:
        value = json.loads(written)
        json.dumps(value, allow_nan=False)  # NaN and Infinity are not JSON
    except (ValueError, RecursionError):
        return written
    return written if UNWRITABLE.search("".join(_texts(value, 0, line(element)))) else value


def write_value(value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, str) and value and value == value.strip():
        try:
            json.loads(value)
        except (ValueError, RecursionError):
            return value
    return json.dumps(value, ensure_ascii=False)


def _texts(value: Any, depth: int, line: int | None) -> Iterator[str]:
    """Yields the keys and strings in JSON data, and refuses data that is nested too deeply."""
    check_limit(depth, limits.MAX_VALUE_DEPTH, "levels in a value", line)
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _texts(part, depth + 1, line)
