"""A file as a table of its elements, and the three such tables of a merge."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from workflow_engine.merging.choices import Choices
from workflow_engine.merging.outcome import Side
from workflow_engine.merging.xml import schema
from workflow_engine.merging.xml.references import bare, ends, rewritten, target
from workflow_engine.merging.xml.tree import Node

DOCUMENT, ROOT = "/document", "/root"
"""An element's key is its id. Keys of other things have a slash, which no id has."""

_MAY_HOLD_ELEMENTS = re.compile(r"\sid\s*=|[lL]aneSet")
_NEED_NO_ID = schema.LANE_SETS | schema.tags("bpmn", "process collaboration")
_BY_PLACE = schema.DRAWINGS | schema.DIAGRAMS


def drawing_of(key: str) -> str:
    """The key of an element's shape or edge. Tools differ in the ids that they give these."""
    return f"/drawing/{key}"


def shown_by(drawing: Node) -> str:
    return bare(drawing.get("bpmnElement") or drawing.get("dmnElementRef"))


def is_drawn(key: str) -> bool:
    """Whether a key is that of a diagram or of something in it."""
    return key.startswith(("/drawing/", "/diagram/"))


class Version:
    def __init__(self, document: Node | None = None) -> None:
        self.document = document
        self.nodes: dict[str, Node] = {}
        """In each node, the keys of the elements inside stand in their place."""
        self.parents: dict[str, str] = {}
        self.ids: dict[str, str] = {}
        """The id in the file, where it is not the key."""
        self.taken: set[str] = set()
        """The keys that `take` has replaced."""
        self._counts: Counter[str] = Counter()
        if document:
            self._add(DOCUMENT, document, "")
        self.written, self.written_parents = dict(self.nodes), dict(self.parents)
        """As the file has them, whatever the merge has edited since."""

    def rekeyed(self, keys: Mapping[str, str]) -> "Version":
        if not keys or not self.document:
            return self
        version = Version(rewritten(self.document, keys))
        version.ids = {key: id_ for key, id_ in self.ids.items() if key not in keys}
        version.ids |= {new: self.id_of(old) for old, new in keys.items()}
        return version

    def id_of(self, key: str) -> str:
        return self.ids.get(key, key)

    def _add(self, key: str, node: Node, parent: str) -> str:
        if key in self.nodes:  # an id that the file has twice, or an element that is drawn twice
            self._counts[key] += 1
            key = f"{key}/{self._counts[key]}"
        self.nodes[key], self.parents[key] = node, parent
        source = node.source
        if node.tag in schema.DRAWINGS or not (
            source is None or node.tag in _BY_PLACE or _MAY_HOLD_ELEMENTS.search(source, len(node.opening))
        ):
            return key
        children: list[Node | str] = []
        for child in node.parts():
            inner = child.memo.get("key") or self._key(child, key)
            children.append(self._add(inner, child, key) if inner else child)
        self.nodes[key] = node.with_children(children)
        return key

    def _key(self, node: Node, parent: str) -> str | None:
        tag = node.tag
        if tag in schema.DRAWINGS:
            key = node.memo["key"] = drawing_of(shown_by(node) or node.get("id"))
            return key
        if tag in schema.ELEMENTS and (key := node.get("id").strip()):
            node.memo["key"] = key
            return key
        if tag in _NEED_NO_ID or (parent == ROOT and tag.startswith(("bpmn:", "dmn:"))):
            return node.get("id").strip() or (f"{parent}/{tag}" if tag in _NEED_NO_ID else None)
        if tag == "bpmndi:BPMNDiagram":
            shown = target(node.part(schema.PLANE), "bpmnElement")
            is_inner = shown in self.nodes and self.nodes[shown].tag in schema.SUBPROCESSES
            return f"/diagram/{shown if is_inner else ''}"
        if tag in schema.DIAGRAMS:
            return "/diagram/" if parent == ROOT else f"{parent}/plane"
        return ROOT if parent == DOCUMENT and node.name else None

    def tagged(self, *tags: str) -> list[str]:
        return [key for key, node in self.nodes.items() if node.tag in tags]

    def tag(self, key: str) -> str:
        return self.nodes[key].tag if key in self.nodes else ""

    def ends(self, key: str) -> tuple[str, str]:
        return ends(self.nodes[key], self.parents[key]) if key in self.nodes else ("", "")

    def written_ends(self, key: str) -> tuple[str, str]:
        return ends(self.written[key], self.written_parents[key]) if key in self.written else ("", "")

    def ancestors(self, key: str) -> Iterator[str]:
        seen = set()
        while (key := self.parents.get(key, "")) and key not in seen:
            seen.add(key)
            yield key

    def outgoing(self) -> dict[str, list[str]]:
        return _flows(self.nodes, 0)

    def incoming(self) -> dict[str, list[str]]:
        return _flows(self.nodes, 1)

    @cached_property
    def written_flows(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """By source, and by target."""
        return _flows(self.written, 0), _flows(self.written, 1)

    @cached_property
    def lanes(self) -> dict[str, str]:
        """The innermost lane of each node that has one."""
        lanes = self.tagged("bpmn:lane")
        return {bare(ref.text): key for key in lanes for ref in self.nodes[key].parts("bpmn:flowNodeRef")}

    @cached_property
    def pools(self) -> dict[str, str]:
        """The pool of each process that has one."""
        return {target(self.nodes[key], "processRef"): key for key in self.tagged("bpmn:participant")}

    def assign(self, key: str, values: Mapping[str, str | None]) -> None:
        self.nodes[key] = self.nodes[key].with_attributes(values)

    def take(self, other: "Version", keys: Iterable[str]) -> None:
        """Makes some elements what they are in another version, which may not have them."""
        for key in keys:
            self.taken.add(key)
            self.ids.pop(key, None)
            self.lanes.pop(key, None)
            if key in other.nodes:
                self.nodes[key], self.parents[key] = other.nodes[key], other.parents[key]
                if key in other.lanes:
                    self.lanes[key] = other.lanes[key]
            elif key in self.nodes:
                del self.nodes[key], self.parents[key]


def _flows(nodes: Mapping[str, Node], end: int) -> dict[str, list[str]]:
    found = defaultdict(list)
    for key, node in nodes.items():
        if node.tag == schema.FLOW:
            found[ends(node)[end]].append(key)
    return found


@dataclass
class Versions:
    base: Version
    """Empty if there is no common ancestor."""
    ours: Version
    theirs: Version
    choices: Choices
    winners: dict[tuple[str, str], Side] = field(default_factory=dict)
    """Who won a setting of an element, for the settings that must follow it."""

    def __iter__(self) -> Iterator[Version]:
        return iter((self.base, self.ours, self.theirs))

    def __getitem__(self, side: Side) -> Version:
        return self.ours if side == "ours" else self.theirs

    def each_way(self) -> Iterator[tuple[Side, Version, Version]]:
        yield "ours", self.ours, self.theirs
        yield "theirs", self.theirs, self.ours

    def node(self, key: str) -> Node | None:
        return self.ours.nodes.get(key) or self.theirs.nodes.get(key) or self.base.nodes.get(key)

    def touched(self, version: Version) -> list[str]:
        """The elements that a side has added or may have edited, without their drawings."""
        before = self.base.nodes
        return [
            key
            for key, node in version.nodes.items()
            if (
                node is not before.get(key)
                or version.parents[key] != self.base.parents[key]
                or key in version.ids
            )
            and not is_drawn(key)
        ]

    def parent(self, key: str) -> str:
        """Where an element will be."""
        ours, theirs = self.ours.parents.get(key), self.theirs.parents.get(key)
        return (theirs if theirs and ours in (None, self.base.parents.get(key)) else ours) or ""

    def survives(self, key: str) -> bool:
        present = (key in self.ours.nodes, key in self.theirs.nodes)
        return all(present) if key in self.base.nodes else any(present)

    def remove(self, side: Side, keys: list[str]) -> None:
        """Takes back a side's edits of some elements, or the elements themselves if they are new."""
        version = self[side]
        version.take(self.base, [*keys, *map(drawing_of, keys)])
        if gone := [key for key in keys if self.node(key) is None]:
            version.nodes |= {
                key: rewritten(version.nodes[key], dict.fromkeys(gone)) for key in self.touched(version)
            }
