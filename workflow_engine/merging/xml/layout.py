"""Merges the diagram of the merged elements: shapes first, then the lines and labels that follow them."""

from workflow_engine.merging.choices import OTHER
from workflow_engine.merging.outcome import Side
from workflow_engine.merging.xml import geometry, layout_clashes, routes, schema
from workflow_engine.merging.xml.geometry import (
    Box,
    Point,
    box_in,
    box_of,
    label_of,
    minus,
    near,
    plus,
    points_of,
)
from workflow_engine.merging.xml.meaning import same
from workflow_engine.merging.xml.references import target
from workflow_engine.merging.xml.shapes import Decide, Shapes
from workflow_engine.merging.xml.spacing import Spacing
from workflow_engine.merging.xml.tree import Node
from workflow_engine.merging.xml.versions import Version, Versions, drawing_of, is_drawn, shown_by

_LABEL_TOLERANCE = 2
"""A label's middle shifts by rounding when its text changes."""
_SIDES: tuple[Side, Side] = ("ours", "theirs")


def kept_drawings(versions: Versions) -> set[str]:
    """The drawings that stay although one side has erased them, for the designer to place anew."""
    base, kept = versions.base, set()
    for _, eraser, other in versions.each_way():
        erased = {
            key for key in base.nodes.keys() - eraser.nodes.keys() if is_drawn(key) and key in other.nodes
        }
        if "/diagram/" in erased:
            drawn = (key for key in other.nodes if is_drawn(key))
            kept |= erased if any(_differs(base.nodes.get(key), other.nodes[key]) for key in drawn) else set()
            continue
        for key in erased:
            element = shown_by(base.nodes[key])
            is_in_place = element in eraser.nodes and eraser.parents[element] == base.parents.get(element)
            if (
                is_in_place
                and other.tag(key) in schema.DRAWINGS
                and _differs(base.nodes[key], other.nodes[key])
            ):
                kept.add(key)
    return kept


def _differs(one: Node | None, other: Node | None) -> bool:
    return one is not other and (not same(one, other) or _geometry(one) != _geometry(other))


def _geometry(node: Node | None) -> tuple[Box | None, list[Point], Box | None]:
    return box_of(node), points_of(node), label_of(node)


def merge(versions: Versions, merged: Version) -> None:
    for _, version, other in versions.each_way():
        if _drawings(version) == _drawings(versions.base) and _is_as_drawn(other, merged):
            return
    disputes: layout_clashes.Disputes = {}

    def note(key: str, setting: str, ours: object, theirs: object) -> Side:
        disputes[key, setting] = ours, theirs
        return "ours"

    for key in merged.tagged("bpmn:boundaryEvent"):  # where it was on another host no longer matters
        hosts = {target(side.nodes.get(key), "attachedToRef"): name for name, side, _ in versions.each_way()}
        if len(hosts) > 1 and (winner := hosts.get(target(merged.nodes[key], "attachedToRef"))):
            versions.winners[key, "position"] = winner
    lanes = dict(merged.lanes)
    drawings = _Layout(versions, merged, note).drawings()
    if disputes:
        answers = layout_clashes.ask(versions, disputes)
        merged.lanes = lanes
        drawings = _Layout(
            versions, merged, lambda key, setting, *_: answers.get((key, setting), "ours")
        ).drawings()
    merged.nodes |= {key: node for key, node in drawings.items() if node}
    merged.take(Version(), [key for key, node in drawings.items() if not node])


def _drawings(version: Version) -> dict[str, Node]:
    return {key: node for key, node in version.nodes.items() if node.tag in schema.DRAWINGS}


def _is_as_drawn(version: Version, merged: Version) -> bool:
    """Whether the merge has taken a side's drawings as they are, and its lines' ends too."""
    lines = merged.tagged(*schema.LINES)
    is_rewired = any(merged.ends(key) != version.written_ends(key) for key in lines)
    return not (version.taken or is_rewired) and _drawings(version) == _drawings(merged)


class _Layout:
    def __init__(self, versions: Versions, merged: Version, decide: Decide) -> None:
        self.versions, self.merged, self.decide = versions, merged, decide
        self.boxes: dict[str, Box] = {}

    def drawings(self) -> dict[str, Node | None]:
        """The drawings that may change, with None for those that go."""
        base, ours, theirs = (version.nodes for version in self.versions)
        merged, shapes = self.merged, Shapes(self.versions, self.decide)
        restored = self.versions.ours.taken | self.versions.theirs.taken
        touched = dict.fromkeys(
            key.removeprefix("/drawing/")
            for key in merged.nodes
            if key in restored or self._is_touched(key, base.get(key), ours.get(key), theirs.get(key))
        )
        boxes = {
            key: box
            for key in touched
            if merged.tag(drawing_of(key)) in schema.SHAPES and (box := shapes.box(key))
        }
        self.boxes = {k: box for k, box in boxes.items() if any(box != box_in(v, k) for v in self.versions)}
        spacing = Spacing(self.versions, merged, self.boxes)
        for key, box in self.boxes.items():
            if host := spacing.box(target(merged.nodes.get(key), "attachedToRef")):
                self.boxes[key] = shapes.on_border(key, box, host)
        spacing.arrange()
        found: dict[str, Node | None] = {
            drawing_of(key): self._shape(key, box) for key, box in (boxes | self.boxes).items()
        }
        moved = self.boxes.keys() | {
            key.removeprefix("/drawing/") for key in base.keys() - merged.nodes.keys()
        }
        for drawing in merged.tagged(*schema.EDGES):
            key = drawing.removeprefix("/drawing/")
            if key in touched or (moved and not moved.isdisjoint(merged.ends(key))):
                found[drawing] = self._line(key, (*map(spacing.box, merged.ends(key)),))
        return found

    def _is_touched(self, key: str, before: Node | None, *sides: Node | None) -> bool:
        if before is sides[0] is sides[1]:
            return False
        if self.merged.tag(key) not in schema.DRAWINGS:
            return self.merged.ends(key) != self.versions.base.ends(key)
        return any(node is not before and _geometry(node) != _geometry(before) for node in sides)

    def _drawn(self, key: str) -> dict[Side, Node]:
        return {s: node for s in _SIDES if (node := self.versions[s].nodes.get(drawing_of(key)))}

    def _shape(self, key: str, box: Box) -> Node:
        node = geometry.with_box(self.merged.nodes[drawing_of(key)], box)
        anchors = [found.middle if (found := box_in(version, key)) else None for version in self.versions]
        return self._with_label(key, node, anchors, box.middle, "ours", _SIDES)

    def _line(self, key: str, boxes: tuple[Box | None, ...]) -> Node | None:
        versions, node = self.versions, self.merged.nodes[drawing_of(key)]
        now, ends = (boxes[0], boxes[1]), self.merged.ends(key)
        points = {
            side: found for side, drawn in self._drawn(key).items() if len(found := points_of(drawn)) > 1
        }
        if not points:
            return node
        before = points_of(versions.base.nodes.get(drawing_of(key)))
        seen = {side: _end_boxes(versions, versions[side], key) for side in points}
        changed = [side for side in points if not _same_route(points[side], before)]
        former = _end_boxes(versions, versions.base, key) if versions.base.nodes else now
        by_hand = [side for side in changed if seen[side] == former]
        side = max(
            points,
            key=lambda s: (
                _drawn_ends(versions, versions[s], key) == ends,
                s in by_hand,
                seen[s] == now,
                s in changed,
            ),
        )
        if len(by_hand) == 2 and not _same_route(*points.values()):
            side = self.decide(key, "route", points["ours"], points["theirs"])
        if any(old and not new for old, new in zip(seen[side], now, strict=True)):
            return None  # a side has erased a shape, and the designer will draw both
        is_straight = self.merged.tag(key) not in (schema.FLOW, "bpmn:messageFlow")
        if now[0] and now[1] and _drawn_ends(versions, versions[side], key) != ends:
            route = routes.routed(now[0], now[1], is_straight=is_straight)
        else:
            route = routes.docked(points[side], seen[side], now, is_straight=is_straight)
        node = geometry.with_points(node, route, self._drawn(key)[side])
        anchors = [routes.halfway(found) if found else None for found in (before, *map(points.get, _SIDES))]
        steady = tuple(each for each in _SIDES if each not in changed)
        return self._with_label(key, node, anchors, routes.halfway(route), side, steady)

    def _with_label(
        self,
        key: str,
        node: Node,
        anchors: list[Point | None],
        anchor: Point,
        side: Side,
        steady: tuple[Side, ...],
    ) -> Node:
        """A label keeps its distance from an anchor. Only on the `steady` sides is a change of that meant."""
        drawn = self._drawn(key)
        labels = [label_of(version.nodes.get(drawing_of(key))) for version in self.versions]
        before, *found = (
            minus((label.middle[0], label.y), point) if label and point else None
            for label, point in zip(labels, anchors, strict=True)
        )
        offsets = {each: offset for each, offset in zip(_SIDES, found, strict=True) if offset}
        if not offsets:
            return node
        if before and len(drawn) == 2 and len(offsets) == 1 and near(min(offsets.values()), before):
            return geometry.with_label(node, None, node)
        moved = [
            s for s in offsets if s in steady and not (before and near(offsets[s], before, _LABEL_TOLERANCE))
        ]
        boxes = {
            each: label for each, label in zip(_SIDES, labels[1:], strict=True) if label and each in offsets
        }
        if len(moved) == 2 and before and not near(offsets["ours"], offsets["theirs"], _LABEL_TOLERANCE):
            side = self.decide(key, "label's position", boxes["ours"][:2], boxes["theirs"][:2])
        elif moved or side not in offsets:
            side = moved[0] if moved else OTHER[side]
        resized = [each for each in boxes if not (labels[0] and near(boxes[each][2:], labels[0][2:]))]
        sizer = self.versions.winners.get((key, "name"), side)
        sizer = sizer if sizer in resized else next(iter(resized), side)
        if not moved and len(steady) == 2:
            side = sizer
        width, height = boxes[sizer][2:]
        middle, top = plus(anchor, offsets[side])
        return geometry.with_label(node, Box(middle - width / 2, top, width, height), drawn[side])


def _drawn_ends(versions: Versions, version: Version, key: str) -> tuple[str, str]:
    """The ends that a line had when it was drawn. The merge may have reconnected or restored it since."""
    return (version if drawing_of(key) not in version.taken else versions.base).written_ends(key)


def _end_boxes(versions: Versions, version: Version, key: str) -> routes.Ends:
    source, end = _drawn_ends(versions, version, key)
    version = version if drawing_of(key) not in version.taken else versions.base
    return box_in(version, source), box_in(version, end)


def _same_route(one: list[Point], other: list[Point]) -> bool:
    return len(one) == len(other) and all(map(near, one, other))
