"""Recognises an element in another version by something other than its id."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property

from workflow_engine.merging.xml import schema
from workflow_engine.merging.xml.geometry import box_in
from workflow_engine.merging.xml.meaning import Meaning, meaning
from workflow_engine.merging.xml.references import rewritten, target
from workflow_engine.merging.xml.versions import Version


class Marks:
    """What may identify the elements that only one version has, in the other version's keys."""

    def __init__(self, version: Version, unmatched: list[str], keys: dict[str, str]) -> None:
        self.version = version
        self.unmatched = dict.fromkeys(unmatched)
        self.keys = keys

    def key(self, key: str) -> str:
        return self.keys.get(key, key)

    @cached_property
    def links(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for line in self.version.tagged(*schema.LINES):
            source, end = self.version.ends(line)
            found[source].append(("to", end))
            found[end].append(("from", source))
        return found

    def neighbours(self, key: str) -> frozenset[tuple[str, str]]:
        links = [*self.links.get(key, ()), ("on", target(self.version.nodes[key], "attachedToRef"))]
        return frozenset((way, self.key(end)) for way, end in links if end and end not in self.unmatched)

    def meaning(self, key: str) -> Meaning:
        return meaning(rewritten(self.version.nodes[key], self.keys))

    def place(self, key: str) -> tuple[str, str]:
        return self.version.tag(key), self.key(self.version.parents[key])

    def by_name(self, key: str) -> Hashable:
        name = self.version.nodes[key].get("name").strip()
        return (self.version.tag(key), name) if name else None

    def by_content(self, key: str) -> Hashable:
        return (self.meaning(key), around) if (around := self.neighbours(key)) else None

    def by_settings(self, key: str) -> Hashable:
        """For an element whose name was changed along with its id."""
        node = rewritten(self.version.nodes[key], self.keys).with_attributes({"name": None})
        around = self.neighbours(key)
        return (meaning(node), around) if around and any(meaning(node)[1:]) else None

    def by_position(self, key: str) -> Hashable:
        return (self.meaning(key), box) if (box := box_in(self.version, key)) else None

    def by_surroundings(self, key: str) -> Hashable:
        """For a node that has got another type too, and with that another shape."""
        node, box = self.version.nodes[key], box_in(self.version, key)
        spot = box.middle if box else node.get("name")
        return (spot, self.neighbours(key)) if spot and node.tag in schema.KINDS else None

    def by_role(self, key: str) -> Hashable:
        node = self.version.nodes[key]
        if node.tag == "bpmn:participant" and (process := target(node, "processRef")):
            return node.tag, self.key(process)
        is_only = node.tag in ("bpmn:process", "dmn:decision") and len(self.version.tagged(node.tag)) == 1
        if is_only or node.tag in schema.ONE_PER_PARENT:
            return self.place(key)
        return (self.place(key), node.get("name")) if node.tag == "bpmn:property" else None

    def by_ends(self, key: str) -> Hashable:
        return self.version.tag(key), *map(self.key, self.version.ends(key))

    def beyond(self, start: str) -> set[str]:
        """The matched nodes that one comes to from a node, through unmatched ones."""
        seen, queue = {start}, [start]
        for key in queue:
            ahead = {end for way, end in self.links.get(key, ()) if way == "to" and key in self.unmatched}
            queue += ahead - seen
            seen |= ahead
        return {self.key(key) for key in seen if key not in self.unmatched}


class Matching:
    """Finds for the elements that only `new` has the ones that they are in `old`."""

    def __init__(self, old: Version, new: Version, gone: list[str], added: list[str]) -> None:
        self.keys: dict[str, str] = {}
        self.old, self.new = Marks(old, gone, {}), Marks(new, added, self.keys)

    def add(self, new: str, old: str) -> None:
        self.keys[new] = old
        self.new.unmatched.pop(new, None)
        self.old.unmatched.pop(old, None)

    def left(self, marks: Marks, *, lines: bool = False) -> list[str]:
        return [key for key in marks.unmatched if (marks.version.tag(key) in schema.LINES) == lines]

    def match(self, mark: Callable[[Marks, str], Hashable], *, lines: bool = False) -> None:
        """Matches the elements that are alone with their mark on both sides."""
        left = [self.left(marks, lines=lines) for marks in (self.old, self.new)]
        if all(left):
            old, new = (
                _unique((mark(marks, key), key) for key in keys)
                for marks, keys in zip((self.old, self.new), left, strict=True)
            )
            for found, key in new.items():
                if found in old:
                    self.add(key, old[found])

    def match_lines(self) -> None:
        self.match(lambda marks, key: (marks.by_ends(key), marks.meaning(key)), lines=True)
        self.match(Marks.by_ends, lines=True)


def _unique(marked: Iterable[tuple[Hashable, str]]) -> dict[Hashable, str]:
    entries = list(marked)
    counts = Counter(mark for mark, _ in entries)
    return {mark: key for mark, key in entries if mark is not None and counts[mark] == 1}
