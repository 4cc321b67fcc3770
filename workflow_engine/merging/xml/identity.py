"""Gives each element the same key in all three versions, whatever ids the sides have given it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable

from workflow_engine.merging.xml import schema
from workflow_engine.merging.xml.geometry import box_in
from workflow_engine.merging.xml.matching import Marks, Matching
from workflow_engine.merging.xml.meaning import meaning
from workflow_engine.merging.xml.references import target
from workflow_engine.merging.xml.versions import ROOT, Version, Versions, drawing_of, shown_by
from workflow_engine.merging.xml.wording import GENERATED_ID

_ROUNDS = 3
"""Each element that is recognised helps to recognise its neighbours."""


def align(versions: Versions, *, same_ids: bool = False) -> None:
    base, ours, theirs = versions
    if base.nodes:
        versions.ours = ours = ours.rekeyed(_renames(base, ours, "ours"))
        theirs = theirs.rekeyed(_renames(base, theirs, "theirs"))
        versions.theirs = theirs if same_ids else theirs.rekeyed(_additions(base, ours, theirs))
    else:
        versions.theirs = theirs.rekeyed(_renames(ours, theirs, "theirs"))


def _only_in(version: Version, other: Version) -> list[str]:
    return [key for key in version.nodes if key not in other.nodes and "/" not in key]


def _renames(old: Version, new: Version, side: str) -> dict[str, str]:
    matching = Matching(old, new, _only_in(old, new), _only_in(new, old))
    if not matching.new.unmatched:
        return {}
    _match_by_drawing(matching, side)
    _match_displaced(matching, side)
    _match_by_contents(matching)
    for _ in range(_ROUNDS):
        matching.match(Marks.by_role)
        matching.match(Marks.by_name)
        for mark in (Marks.by_content, Marks.by_position, Marks.by_settings, Marks.by_surroundings):
            matching.match(_unless_just_drawn(mark, matching.new))
    matching.match_lines()
    _match_reconnected(matching)
    return matching.keys


def _unless_just_drawn(
    mark: Callable[[Marks, str], Hashable], new: Marks
) -> Callable[[Marks, str], Hashable]:
    """Nobody renames an element to an id such as a tool makes up."""
    return lambda marks, key: None if marks is new and GENERATED_ID.fullmatch(key) else mark(marks, key)


def _match_by_drawing(matching: Matching, side: str) -> None:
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


def _match_displaced(matching: Matching, side: str) -> None:
    """An earlier merge may have given an element's id to another, and a number to the element."""
    old, new = matching.old, matching.new
    for key in matching.left(new):
        former, _, number = key.rpartition("_")
        if number.isdigit() and former in old.version.nodes and former in new.version.nodes:
            before = old.meaning(former), old.neighbours(former)
            numbered, holder = ((new.meaning(each), new.neighbours(each)) for each in (key, former))
            if former not in matching.keys and numbered == before != holder:
                matching.keys[former] = f"{former}~{side}"
                matching.add(key, former)


def _match_by_contents(matching: Matching) -> None:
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


def _match_reconnected(matching: Matching) -> None:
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
    matching = Matching(ours, theirs, _only_in(ours, base), _only_in(theirs, base))
    old, new = matching.old, matching.new
    if not (old.unmatched and new.unmatched):
        return {}
    shared = [key for key in new.unmatched if key in old.unmatched]
    matching.keys.update({key: f"{key}~added" for key in shared})
    for _ in range(_ROUNDS):
        matching.match(Marks.by_role)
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


def _as_addition(marks: Marks, key: str) -> Hashable:
    is_declaration = marks.version.parents[key] == ROOT and marks.version.tag(key) != "bpmn:process"
    if marks.by_name(key) and (is_declaration or marks.neighbours(key)) and not _inside(marks.version, key):
        return marks.place(key), marks.meaning(key), marks.neighbours(key)
    return None


def _is_one_addition(ours: Marks, theirs: Marks, key: str) -> bool:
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
