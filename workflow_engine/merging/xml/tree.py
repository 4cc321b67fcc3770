"""An XML tree that remembers how it was written, which lxml's does not.

Nodes never change. They are read only as deep as someone looks, and equal text gives the same node in all
three files, so that `is` tells what nobody touched.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from workflow_engine.definition.bpmn import xml
from workflow_engine.definition.reading import decode

COMMENT = "#comment"
"""The tag of a comment, and of a processing instruction."""

_KNOWN = {uri: f"{prefix}:" for prefix, uri in xml.NAMESPACES.items()} | {"": ""}
_ANY_DMN = re.compile(r"https?://www\.omg\.org/spec/DMN/[0-9]{8}/(MODEL|dmn(?=(?:11)?\.xsd)|DMNDI|DC|DI).*")
_TOKEN = re.compile(
    r"""((?:[^<]++|<!\[CDATA\[.*?]]>)*+)"""
    r"""(<!--.*?-->|<\?.*?\?>|<([^\s>/]*+)(?:[^>"']++|"[^"]*+"|'[^']*+')*+>)""",
    re.DOTALL,
)
ATTRIBUTE = re.compile(r"""(\s+)([^\s=]+)(\s*=\s*)("[^"]*"|'[^']*')""")
_USUAL_ATTRIBUTE = re.compile(r' (\w+)="([^"]*)"')
_UNUSUAL = re.compile(r"""[-.:&'\n\t]| =|= |xmlns""")
"""A start tag without any of this is read much faster."""
_ESCAPE = re.compile(r"<!\[CDATA\[(.*?)]]>|&(#?\w+);", re.DOTALL)
_ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
_DECLARATION = re.compile(r"\ufeff?\s*(<\?xml\s.*?\?>)?", re.DOTALL)


def _namespace(uri: str) -> str:
    """What names in a namespace start with here: `bpmn:` whatever the file's prefix, or else `{uri}`."""
    if dmn := _ANY_DMN.fullmatch(uri):
        return f"{dmn[1].lower().replace('model', 'dmn')}:"
    return _KNOWN.get(uri, f"{{{uri}}}")


def local(name: str) -> str:
    return name.rpartition("}")[2].rpartition(":")[2]


class Scope:
    """The namespace prefixes at some place in a file."""

    def __init__(self, uris: Mapping[str, str] | None = None) -> None:
        self.uris = uris or {"": "", "xml": "http://www.w3.org/XML/1998/namespace"}
        self.namespaces = {prefix: _namespace(uri) for prefix, uri in self.uris.items()}
        self.nodes: dict[tuple[str, str], Node] = {}
        self._inner: dict[frozenset[tuple[str, str]], Scope] = {}

    def declaring(self, uris: Mapping[str, str]) -> "Scope":
        if not uris:
            return self
        if (key := frozenset(uris.items())) not in self._inner:
            self._inner[key] = Scope({**self.uris, **uris})
        return self._inner[key]

    def covers(self, other: "Scope") -> bool:
        """Whether text from the other scope means the same here."""
        return self is other or other.namespaces.items() <= self.namespaces.items()

    def resolve(self, name: str) -> str:
        prefix, _, rest = name.rpartition(":")
        return self.namespaces[prefix] + rest


class Node:
    def __init__(self, name: str, lead: str, opening: str, source: str | None, outer: Scope) -> None:
        self.name = name
        self.lead = lead
        """The white space before it."""
        self.opening = opening
        self.source = source
        """All of it as written, or None if it differs from that."""
        self.outer = outer
        self.scope = outer.declaring(self.declared) if name and "xmlns" in opening else outer
        self.tag = self.scope.resolve(name) if name else COMMENT
        self.memo: dict[str, Any] = {}
        """What other modules have worked out about it."""
        self._attributes: Mapping[str, str] | None = None

    @property
    def declared(self) -> dict[str, str]:
        found = ATTRIBUTE.findall(self.opening)
        return {name[6:]: unquoted(value) for _, name, _, value in found if is_declaration(name)}

    @property
    def attributes(self) -> Mapping[str, str]:
        if self._attributes is None:
            self._attributes = self._read_attributes()
        return self._attributes

    def _read_attributes(self) -> dict[str, str]:
        if not _UNUSUAL.search(self.opening, len(self.name) + 1):
            return dict(_USUAL_ATTRIBUTE.findall(self.opening)) if self.name else {}
        return {
            self.scope.resolve(name) if ":" in name else name: unquoted(value)
            for _, name, _, value in (ATTRIBUTE.findall(self.opening) if self.name else ())
            if not is_declaration(name)
        }

    @cached_property
    def content(self) -> tuple[Sequence["Node | str"], str]:
        """The children, and what is written after them. Text with markup in it counts as text."""
        if not self.name or not self.source or self.source == self.opening:
            return (), ""
        body = self.source[len(self.opening) : self.source.rindex("<")]
        children, rest = _read(body, self.scope)
        is_mixed = children and (rest.strip() or any(child.lead.strip() for child in children))
        return ((), body) if is_mixed else (children, rest)

    @property
    def children(self) -> Sequence["Node | str"]:
        """A string stands for the element that has that key in a `Version`."""
        return self.content[0]

    @property
    def text(self) -> str:
        return _unescaped(self.content[1]).replace("\r\n", "\n").strip() if self.name else self.opening

    @property
    def has_markup_in_text(self) -> bool:
        return "<" in self.content[1] and "<" in _ESCAPE.sub("", self.content[1])

    def get(self, name: str) -> str:
        return self.attributes.get(name, "")

    def parts(self, *tags: str) -> list["Node"]:
        return [c for c in self.children if isinstance(c, Node) and (not tags or c.tag in tags)]

    def part(self, *tags: str) -> "Node | None":
        return next(iter(self.parts(*tags)), None)

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts():
            yield from part.walk()

    def changed(self, attributes: Mapping[str, str] | None = None, **fields: Any) -> "Node":
        node = Node.__new__(Node)
        read = {"_attributes": self.attributes if attributes is None else attributes, "content": self.content}
        vars(node).update(vars(self) | read | {"source": None, "memo": {}} | fields)
        return node

    def with_attributes(self, values: Mapping[str, str | None]) -> "Node":
        """None removes an attribute."""
        merged = {name: value for name, value in {**self.attributes, **values}.items() if value is not None}
        return self if merged == self.attributes else self.changed(attributes=merged)

    def with_children(self, children: Sequence["Node | str"]) -> "Node":
        if list(children) == list(self.children):
            return self
        closing = self.content[1] if self.children else self.lead
        return self.changed(content=(children, closing if children else ""))

    def with_text(self, text: str) -> "Node":
        return self if text == self.text else self.changed(content=((), escaped(text)))

    def new_part(self, tag: str, attributes: Mapping[str, str] | None = None) -> "Node":
        """An empty element, indented to be a child of this one."""
        parts = self.parts()
        lead = parts[0].lead if parts else self.lead and f"{self.lead}  "
        node = Node("_", lead, "<_ />", None, self.scope)
        return node.changed(tag=tag, attributes=attributes or {})


def parse(text: str, scope: Scope) -> tuple[str, Node]:
    """The XML declaration, and a node that holds the root and the comments around it."""
    xml.parse_any(decode(text))  # what follows relies on well-formed text
    text = text.replace("\r\n", "\n")
    start = found.end() if (found := _DECLARATION.match(text)) else 0
    document = Node("document", "", "", None, scope)
    return text[:start], document.changed(content=_read(text[start:], scope))


def _read(text: str, scope: Scope) -> tuple[list[Node], str]:
    nodes, position = [], 0
    while token := _TOKEN.match(text, position):
        lead, opening, name = token.groups("")
        position = token.end()
        if name and opening[-2] != "/":
            position = _end(text, position, name)
        source = text[token.start(2) : position]
        if (node := scope.nodes.get((lead, source))) is None:
            node = scope.nodes[lead, source] = Node(name, lead, opening, source, scope)
        nodes.append(node)
    return nodes, text[position:]


def _end(text: str, start: int, name: str) -> int:
    """Where the element ends whose content begins at `start`."""
    end = text.find(f"</{name}>", start)
    body = text[start:end]
    if end >= 0 and f"<{name}" not in body and "<!" not in body and "<?" not in body:
        return end + len(name) + 3
    depth = 1
    for token in _TOKEN.finditer(text, start):
        if token[3] == "":
            depth -= 1
            if not depth:
                break
        elif token[3] and token[2][-2] != "/":
            depth += 1
    return token.end()


def is_declaration(name: str) -> bool:
    return name == "xmlns" or name.startswith("xmlns:")


def unquoted(value: str) -> str:
    value = value[1:-1].replace("\n", " ").replace("\t", " ")
    return _unescaped(value) if "&" in value else value


def escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;")


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(_character, text)


def _character(found: re.Match[str]) -> str:
    if (name := found[2]) is None:
        return found[1]
    if number := re.fullmatch(r"#(?:x0*([0-9a-fA-F]{1,5}|10[0-9a-fA-F]{4})|0*([0-9]{1,6}))", name):
        return chr(int(number[1], 16) if number[1] else int(number[2]))
    return _ENTITIES.get(name, found[0])
