"""A YAML text as a tree of its entries, each of which knows where it is written."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

import yaml

from workflow_engine.definition.yaml.reader import ARROW
from workflow_engine.definition.yaml.tree import LOADER, is_text

Kind = Literal["scalar", "alias", "arrow", "mapping", "list", "file"]
Path = tuple[str, ...]


@dataclass(slots=True, eq=False)
class Part:
    """A file, a document, a key with its value, an item of a list, or one arrow of `a -> b -> c`."""

    kind: Kind
    source: str = field(repr=False)
    head: int
    """Where the key or the dash is. The value goes from `start` to `end`."""
    start: int
    end: int
    data: Any = None
    """The value as plain data. A scalar that is not text, such as `5`, is its spelling in a tuple."""
    style: str = ""
    """The quote or block indicator of a scalar, or the bracket of a collection."""
    name: str | None = None
    name_end: int = 0
    key: str = ""
    """Tells it from its siblings. Parts of different texts that stand for the same thing get the same key."""
    parent: "Part | None" = field(default=None, repr=False)
    children: "list[Part]" = field(default_factory=list, repr=False)
    origin: "Part | None" = field(default=None, repr=False)
    """What an alias stands for, or the chain that an arrow is in."""
    joined: bool = False
    """An arrow that continues the one before it."""

    @property
    def text(self) -> str:
        return self.source[self.head : self.end]

    @property
    def value_text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def is_collection(self) -> bool:
        return self.kind in ("mapping", "list", "file")

    @property
    def in_brackets(self) -> bool:
        return bool(self.parent and self.parent.style)

    @property
    def indent(self) -> int:
        """The column that its further lines are indented from."""
        if self.parent is None or self.parent.kind == "file":
            return 0
        if self.in_brackets:
            return self.parent.indent
        return self.head - self.source.rfind("\n", 0, self.head) - 1

    @property
    def is_element(self) -> bool:
        """Whether this is a node or a flow, which stays itself when it moves into a subprocess."""
        holder = self.parent
        if holder is None or holder.kind != "list" or holder.name not in ("nodes", "edges"):
            return False
        owner = holder.parent
        return bool(owner and owner.parent and (owner.parent.kind == "file" or owner.is_element))

    @property
    def path(self) -> Path:
        if self.parent is None:
            return ()
        above = self.parent.path
        return (above[0], self.parent.key, self.key) if self.is_element else (*above, self.key)

    def child(self, name: str) -> "Part | None":
        """Returns the value of a key, looking through aliases."""
        found = next((part for part in self.resolved.children if part.name == name), None)
        return found and found.resolved

    def items(self, name: str) -> "list[Part]":
        found = self.child(name)
        return found.children if found and found.kind == "list" else []

    @property
    def resolved(self) -> "Part":
        return self.origin if self.origin and self.kind == "alias" else self

    def word(self, name: str) -> str:
        """Returns the value of a key if that is a scalar, or else an empty string."""
        value = self.data.get(name) if isinstance(self.data, dict) else None
        return value.strip() if isinstance(value, str) else value[0] if isinstance(value, tuple) else ""

    def walk(self) -> "Iterator[Part]":
        """Yields this part and all inside it, in the order of the text."""
        stack = [self]
        while stack:
            yield (part := stack.pop())
            stack += reversed(part.children)


def parse(source: str) -> Part:
    """Takes a text without comments or blank lines, which `parse_documents` accepts."""
    builder = _Builder(source)
    file = Part("file", source, 0, 0, len(source))
    for event in builder.events:
        if isinstance(event, yaml.NodeEvent) and (document := builder.part(event, file)).value_text:
            file.children.append(document)
    file.data = [document.data for document in file.children]
    return file


class _Builder:
    def __init__(self, source: str) -> None:
        self.source = source
        self.events: Iterator[Any] = yaml.parse(source, Loader=LOADER)
        self.anchors: dict[str, Part] = {}

    def part(self, event: Any, parent: Part) -> Part:
        start, end = event.start_mark.index, event.end_mark.index
        part = Part("scalar", self.source, start, start, end, parent=parent)
        if isinstance(event, yaml.AliasEvent):
            part.kind, part.origin = "alias", self.anchors[str(event.anchor)]
            part.data = part.origin.data
            return part
        if isinstance(event, yaml.ScalarEvent):
            part.style = event.style or ""
            part.data = event.value if part.style or is_text(event.value) else (event.value,)
            if part.style in ("|", ">") and self.source[end - 1] == "\n":
                part.end -= 1
        else:
            self._collection(part, event)
        if event.anchor:
            self.anchors[event.anchor] = part
        return part

    def _collection(self, part: Part, event: Any) -> None:
        part.kind = "list" if isinstance(event, yaml.SequenceStartEvent) else "mapping"
        part.style = ("[" if part.kind == "list" else "{") if event.flow_style else ""
        while isinstance(inner := next(self.events), yaml.NodeEvent):
            part.children.append(self._item(inner, part) if part.kind == "list" else self._entry(inner, part))
        part.end = inner.end_mark.index if part.style else part.children[-1].end
        if part.kind == "list":
            part.data = [child.data for child in part.children]
        else:
            part.data = {child.name: child.data for child in part.children}

    def _item(self, event: Any, parent: Part) -> Part:
        item = self.part(event, parent)
        if not parent.style:
            item.head = self.source.rindex("-", 0, item.start)
        return item

    def _entry(self, event: Any, parent: Part) -> Part:
        key = self.part(event, parent)
        entry = self.part(next(self.events), parent)
        entry.name = entry.key = key.data if isinstance(key.data, str) else key.data[0]
        entry.head, entry.name_end = key.start, key.end
        if entry.name == "edges" and entry.kind == "list":
            entry.children = [arrow for item in entry.children for arrow in _arrows(item)]
            entry.data = [child.data for child in entry.children]
        return entry


def _arrows(item: Part) -> list[Part]:
    is_chain = item.kind == "scalar" and isinstance(item.data, str)
    names = [name.strip() for name in ARROW.split(item.data)] if is_chain else []
    if len(names) < 2 or not all(names):
        return [item]
    arrows = [Part("arrow", item.source, item.head, item.start, item.end) for _ in names[1:]]
    for arrow, ends in zip(arrows, pairwise(names), strict=True):
        arrow.data = dict(zip(("source", "target"), ends, strict=True))
        arrow.parent, arrow.origin, arrow.joined = item.parent, item, arrow is not arrows[0]
    return arrows
