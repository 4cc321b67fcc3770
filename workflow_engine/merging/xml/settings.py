"""Merges the settings of one element: its attributes, its text and its parts."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace

from workflow_engine.merging.order import merge_order
from workflow_engine.merging.outcome import Side
from workflow_engine.merging.xml import parts, schema, values, wording
from workflow_engine.merging.xml.meaning import default_of, is_void, meaning, same, settings
from workflow_engine.merging.xml.tree import COMMENT, Node
from workflow_engine.merging.xml.versions import Versions, shown_by

_ORDERED = ("interlock:field", "zeebe:input", "zeebe:output", "dmn:formalParameter")
"""Parts whose order a user sees, or a run depends on."""
_POSITIONAL = ("dmn:list", "dmn:relation")
"""Boxes whose cells are known by their places alone, so that two edits cannot be told apart."""
_TIMED = schema.tags("interlock", "due remind escalate target") | {"bpmn:timerEventDefinition"}
_LENGTHS = {"before", "after", "within", "workingDays", "workingHours", "child"}
"""The ways in which such a part states its time."""
_LARGE = ("dmn:decision", "dmn:decisionTable")
"""Quicker to go through than to compare, since most of their parts are untouched."""


@dataclass(frozen=True)
class Place:
    """Where in an element the merge is."""

    versions: Versions
    element: str
    key: str
    path: tuple[Hashable, ...] = ()
    trail: tuple[Node, ...] = ()
    title: str = ""
    """Given for the rules and columns of a table."""

    @classmethod
    def of(cls, versions: Versions, key: str, node: Node) -> "Place":
        return cls(versions, shown_by(node) if node.tag in schema.DRAWINGS else key, key, trail=(node,))

    def inside(self, key: Hashable, part: Node) -> "Place":
        return replace(self, path=(*self.path, key), trail=(*self.trail, part))

    def ask(
        self,
        label: str,
        shown: tuple[str | None, str | None],
        values: tuple[object, object] | None = None,
        first: Side = "ours",
    ) -> Side:
        title = self.title or wording.title(self.versions, self.key)
        subject = f"The {label} of {title}" if label else wording.sentence(title)
        place = (self.key, self.path, label)
        return self.versions.choices.ask(place, self.element, subject, shown, values, first)


class Settings:
    """Merges nodes. The result is our node with their edits, so it is written as ours was."""

    def merge(self, place: Place, base: Node | None, ours: Node, theirs: Node) -> Node:
        if theirs is ours or theirs is base:
            return ours
        is_large = ours.tag in _LARGE or any(isinstance(child, str) for child in theirs.children)
        if not is_large and same(theirs, base):
            return ours
        is_mixed = (ours.text or theirs.text) and (ours.children or theirs.children)
        has_markup = ours.has_markup_in_text or theirs.has_markup_in_text
        is_one_value = is_mixed or has_markup or ours.tag in (COMMENT, *_POSITIONAL)
        if place.path and (is_one_value or ours.tag != theirs.tag or _are_rival_times(base, ours, theirs)):
            return self.whole(place, base, ours, theirs) or ours
        if place.path and base and base.tag != ours.tag:
            base = None
        merged = ours.with_attributes(self._attributes(place, base, ours, theirs))
        if ours.tag != theirs.tag and base and ours.tag == base.tag:
            merged = merged.changed(tag=theirs.tag)
        if (ours.text or theirs.text) and not is_mixed:
            return merged.changed(content=self._text(place, base, ours, theirs).content)
        return self.with_children(place, merged, base, ours, theirs)

    def whole(self, place: Place, base: Node | None, ours: Node | None, theirs: Node | None) -> Node | None:
        """Takes one side's part as it is."""
        if same(theirs, base) or same(theirs, ours):
            return ours
        if same(ours, base):
            return theirs
        label = wording.label(place.trail)
        if ours and theirs and ours.tag != theirs.tag:
            label = schema.ALTERNATIVES.get(ours.tag, label)
        shown = wording.summary(place.versions, ours), wording.summary(place.versions, theirs)
        return ours if place.ask(label, shown, (meaning(ours), meaning(theirs))) == "ours" else theirs

    def _text(self, place: Place, base: Node | None, ours: Node, theirs: Node) -> Node:
        before = base.text if base else ""
        if theirs.text in (before, ours.text):
            return ours
        if ours.text == before:
            return theirs
        side = place.ask(wording.label(place.trail), (ours.text or None, theirs.text or None))
        return ours if side == "ours" else theirs

    def _attributes(self, place: Place, base: Node | None, ours: Node, theirs: Node) -> dict[str, str | None]:
        """The attributes to change in our node."""
        sides = [settings(base) if base else {}, settings(ours), settings(theirs)]
        template = "candidateGroups" if ours.tag == "zeebe:assignmentDefinition" else "source"
        has_json = any(values.JSON in side for side in sides)
        changes: dict[str, str | None] = {}
        for name in {**sides[2], **sides[1]}:
            names = (template, values.JSON) if has_json and name in (template, values.JSON) else (name,)
            before, our, their = (tuple(side.get(each) for each in names) for side in sides)
            # Without an ancestor, a default is a value like any other, and not a lack of one.
            is_known = place.versions.base.nodes or default_of(ours.tag, name) is None
            if our == their or (their == before and is_known):
                continue
            if our != before or not is_known:
                if combined := _combined(names, before, our, their):
                    changes |= zip(names, combined, strict=True)
                    continue
                if self._ask(place, ours.tag, names[0], our, their) == "ours":
                    continue
            changes |= {each: theirs.attributes.get(each) for each in names}
        return changes

    def _ask(
        self, place: Place, tag: str, name: str, ours: tuple[str | None, ...], theirs: tuple[str | None, ...]
    ) -> Side:
        our, their = (wording.value(place.versions, tag, name, side[0]) for side in (ours, theirs))
        if our == their:  # two elements of one name
            our, their = f"{our} ({ours[0]})", f"{their} ({theirs[0]})"
        side = place.ask(wording.label(place.trail, name), (our, their), ((name, ours), (name, theirs)))
        if not place.path:
            place.versions.winners[place.key, name] = side
        return side

    def with_children(self, place: Place, merged: Node, base: Node | None, ours: Node, theirs: Node) -> Node:
        sides = parts.keyed(base.children if base else (), ours.children, theirs.children)
        return _arranged(merged, ours, self.children(place, sides))

    def children(self, place: Place, sides: list[parts.Keyed]) -> list[Node | str]:
        merged: parts.Keyed = {}
        before, ours, theirs = map(list, sides)
        for key in merge_order(before, ours, theirs)[0]:
            if isinstance(key, str):
                merged[key] = key
            elif part := self._part(place, key, *(_node(side.get(key)) for side in sides)):
                merged[key] = part
        for tag in _ORDERED:
            keys = [key for key, part in merged.items() if isinstance(part, Node) and part.tag == tag]
            if len(keys) > 1:
                listed = {key: part for key in keys if (part := _node(merged[key]))}
                names = {key: f"'{wording.name_of(it) or it.get('type')}'" for key, it in listed.items()}
                order = ordered(place, f"order of the {wording.words(tag)}s", names, before, ours, theirs)
                merged |= zip(keys, [merged[key] for key in order], strict=True)
        return list(merged.values())

    def _part(
        self, place: Place, key: Hashable, base: Node | None, ours: Node | None, theirs: Node | None
    ) -> Node | None:
        if not (present := ours or theirs) or ours is theirs:
            return ours
        if theirs is base:
            return ours
        place = place.inside(key, base or present)
        base = None if base and is_void(base) else base
        if ours and theirs:
            merged = self.merge(place, base, ours, theirs)
            return None if is_void(merged) and not is_void(ours) and not merged.children else merged
        if base and base.tag == present.tag and base.tag in schema.HOLDERS:
            empty = present.changed(attributes={}, content=((), ""))
            merged = self.merge(place, base, ours or empty, theirs or empty)
            return None if is_void(merged) else merged
        return ours if is_void(present) and not base else self.whole(place, base, ours, theirs)


def ordered(place: Place, label: str, names: dict[Hashable, str], *sides: list[Hashable]) -> list[Hashable]:
    """The keys of `names` in their merged order, which matters: a contradiction is a clash."""
    base, ours, theirs = ([key for key in side if key in names] for side in sides)
    order, contradicts = merge_order(base, ours, theirs)
    if contradicts:
        our, their = (
            [key for key in one if key in set(other)] for one, other in ((ours, theirs), (theirs, ours))
        )
        shown = ", ".join(map(names.__getitem__, our)), ", ".join(map(names.__getitem__, their))
        order, _ = merge_order(base, ours, theirs, place.ask(label, shown, (our, their)))
    placed = set(order)
    return order + [key for key in names if key not in placed]


def _are_rival_times(base: Node | None, ours: Node, theirs: Node) -> bool:
    """Whether both have changed a time, and state it in different ways. No mixture of those is a time."""
    if ours.tag not in _TIMED:
        return False
    before, our, their = (_time_of(it) if it else {} for it in (base, ours, theirs))
    return before not in (our, their) and our.keys() & _LENGTHS != their.keys() & _LENGTHS


def _time_of(part: Node) -> dict[str, object]:
    found: dict[str, object] = {name.removeprefix("interlock:"): it for name, it in settings(part).items()}
    if children := [meaning(it) for it in part.children if isinstance(it, Node) and it.tag != COMMENT]:
        found["child"] = children
    return {name: found[name] for name in found.keys() & {*_LENGTHS, "calendar", "zone"}}


def _node(child: Node | str | None) -> Node | None:
    return child if isinstance(child, Node) else None


def _combined(names: tuple[str, ...], *sides: tuple[str | None, ...]) -> tuple[str | None, ...] | None:
    with suppress(values.Contradiction):
        if len(names) == 1:
            return (values.combine(names[0], *(side[0] for side in sides)),)
        return values.combine_template([(side[0], side[1]) for side in sides])
    return None


def _arranged(merged: Node, ours: Node, children: list[Node | str]) -> Node:
    """Children with keys among them are put in order once the elements are there."""
    nodes = [child for child in children if isinstance(child, Node)]
    if len(nodes) == len(children) and children != list(ours.children):
        return merged.with_children(schema.in_schema_order(merged.tag, nodes))
    return merged.with_children(children)
