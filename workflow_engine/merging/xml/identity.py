"""Gives each element the same key in all three versions, whatever ids the sides have given it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property

from workflow_engine.merging.xml import schema
from workflow_engine.merging.xml.geometry import box_in
from workflow_engine.merging.xml.meaning import Meaning, meaning
from workflow_engine.merging.xml.references import rewritten, target
from workflow_engine.merging.xml.versions import ROOT, Version, Versions, drawing_of, shown_by
from workflow_engine.merging.xml.wording import GENERATED_ID

_ROUNDS = 3
"""Each element that is recognised helps to recognise its neighbours."""


def align(versions: Versions) -> None:
    base, ours, theirs = versions
    if base.nodes:
        versions.ours = ours = ours.rekeyed(_renames(base, ours, "ours"))
        theirs = theirs.rekeyed(_renames(base, theirs, "theirs"))
        versions.theirs = theirs.rekeyed(_additions(base, ours, theirs))
    else:
        versions.theirs = theirs.rekeyed(_renames(ours, theirs, "theirs"))


class _Marks:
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


class _Matching:
    """Finds for the elements that only `new` has the ones that they are in `old`."""

    def __init__(self, old: Version, new: Version, gone: list[str], added: list[str]) -> None:
        self.keys: dict[str, str] = {}
        self.old, self.new = _Marks(old, gone, {}), _Marks(new, added, self.keys)

    def add(self, new: str, old: str) -> None:
        self.keys[new] = old
        self.new.unmatched.pop(new, None)
        self.old.unmatched.pop(old, None)

    def left(self, marks: _Marks, *, lines: bool = False) -> list[str]:
        return [key for key in marks.unmatched if (marks.version.tag(key) in schema.LINES) == lines]

    def match(self, mark: Callable[[_Marks, str], Hashable], *, lines: bool = False) -> None:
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
        self.match(_Marks.by_ends, lines=True)


def _unique(marked: Iterable[tuple[Hashable, str]]) -> dict[Hashable, str]:
    entries = list(marked)
    counts = Counter(mark for mark, _ in entries)
    return {mark: key for mark, key in entries if mark is not None and counts[mark] == 1}


def _only_in(version: Version, other: Version) -> list[str]:
    return [key for key in version.nodes if key not in other.nodes and "/" not in key]


def _renames(old: Version, new: Version, side: str) -> dict[str, str]:
    matching = _Matching(old, new, _only_in(old, new), _only_in(new, old))
    if not matching.new.unmatched:
        return {}
    _match_by_drawing(matching, side)
    _match_by_contents(matching)
    for _ in range(_ROUNDS):
        matching.match(_Marks.by_role)
        matching.match(_Marks.by_name)
        for mark in (_Marks.by_content, _Marks.by_position, _Marks.by_settings):
            matching.match(_unless_just_drawn(mark, matching.new))
    matching.match_lines()
    _match_reconnected(matching)
    return matching.keys


def _unless_just_drawn(
    mark: Callable[[_Marks, str], Hashable], new: _Marks
) -> Callable[[_Marks, str], Hashable]:
    """Nobody renames an element to an id such as a tool makes up."""
    return lambda marks, key: None if marks is new and GENERATED_ID.fullmatch(key) else mark(marks, key)


def _match_by_drawing(matching: _Matching, side: str) -> None:
    """A shape keeps its id when its element gets another. A mere number proves nothing."""
    old, new = matching.old.version, matching.new.version
    shown = {old.nodes[key].get("id"): shown_by(old.nodes[key]) for key in old.tagged(*schema.DRAWINGS)}
    for key in list(matching.new.unmatched):
        id_ = drawing.get("id") if (drawing := new.nodes.get(drawing_of(key))) else ""
        former = shown.pop(id_, "")
        is_in_place = (box := box_in(new, key)) and box == box_in(old, former)
        if former in old.nodes and (id_.endswith("_di") or GENERATED_ID.fullmatch(id_) or is_in_place):
            if former in new.nodes and former not in matching.keys:  # its old id has gone to another element
                matching.keys[former] = f"{former}~{side}"
                matching.new.unmatched[former] = None
            matching.add(key, former)


def _match_by_contents(matching: _Matching) -> None:
    old, new = matching.old.version, matching.new.version
    for key in list(matching.new.unmatched):
        inside = _inside(new, key)
        for former, count in Counter(old.parents.get(child, "") for child in inside).most_common(1):
            if (
                former in matching.old.unmatched
                and count * 2 > len(inside)
                and old.tag(former) == new.tag(key)
            ):
                matching.add(key, former)


def _match_reconnected(matching: _Matching) -> None:
    """A flow's id in YAML comes from its ends. It is still that flow if a step was put into it or cut out."""
    old, new = matching.old, matching.new
    gone = defaultdict(list)
    for key in matching.left(old, lines=True):
        if old.version.tag(key) == schema.FLOW:
            gone[old.version.ends(key)[0]].append(key)
    for key in matching.left(new, lines=True):
        source, end = new.version.ends(key)
        found = [
            flow
            for flow in gone.get(new.key(source), ())
            if flow in old.unmatched and new.beyond(end) & old.beyond(old.version.ends(flow)[1])
        ]
        if len(found) == 1 and new.version.tag(key) == schema.FLOW:
            matching.add(key, found[0])


def _additions(base: Version, ours: Version, theirs: Version) -> dict[str, str]:
    """Gives what both sides added one key, and different things that they added under one id two keys."""
    matching = _Matching(ours, theirs, _only_in(ours, base), _only_in(theirs, base))
    old, new = matching.old, matching.new
    if not (old.unmatched and new.unmatched):
        return {}
    shared = [key for key in new.unmatched if key in old.unmatched]
    matching.keys.update({key: f"{key}~added" for key in shared})
    for _ in range(_ROUNDS):
        matching.match(_Marks.by_role)
        for key in shared:
            if key in new.unmatched and key in old.unmatched and _is_one_addition(old, new, key):
                matching.add(key, key)
    matching.match(_as_addition)
    matching.match_lines()
    for key in shared:  # parallel lines, which their ends do not tell apart
        if (
            theirs.tag(key) in schema.LINES
            and key in new.unmatched
            and key in old.unmatched
            and old.by_ends(key) == new.by_ends(key)
        ):
            matching.add(key, key)
    return {key: found for key, found in matching.keys.items() if key != found}


def _as_addition(marks: _Marks, key: str) -> Hashable:
    is_declaration = marks.version.parents[key] == ROOT and marks.version.tag(key) != "bpmn:process"
    if marks.by_name(key) and (is_declaration or marks.neighbours(key)) and not _inside(marks.version, key):
        return marks.place(key), marks.meaning(key), marks.neighbours(key)
    return None


def _is_one_addition(ours: _Marks, theirs: _Marks, key: str) -> bool:
    if ours.version.tag(key) in schema.LINES:
        return False
    drawn = {
        drawing.get("id") if (drawing := m.version.nodes.get(drawing_of(key))) else "" for m in (ours, theirs)
    }
    if len(drawn) == 1 and GENERATED_ID.fullmatch(drawn.pop()):  # random, so both have it from one source
        return True
    our, their = ours.neighbours(key), theirs.neighbours(key)
    is_alike = ours.place(key) == theirs.place(key) and _whole(ours.version, key) == _whole(
        theirs.version, key
    )
    is_hosted_alike = len({m.key(target(m.version.nodes[key], "attachedToRef")) for m in (ours, theirs)}) == 1
    return is_alike and is_hosted_alike and (our <= their or their <= our)


def _inside(version: Version, key: str) -> list[str]:
    return [child for child in version.nodes[key].children if isinstance(child, str)]


def _whole(version: Version, key: str) -> Hashable:
    return meaning(version.nodes[key]), frozenset(_whole(version, child) for child in _inside(version, key))
