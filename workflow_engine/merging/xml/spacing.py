"""Makes room where the shapes of the two sides have come to lie on each other, or outside their holder."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from workflow_engine.merging.xml.geometry import Box, Point, box_in, holder
from workflow_engine.merging.xml.references import target
from workflow_engine.merging.xml.schema import KINDS
from workflow_engine.merging.xml.shapes import CONTAINERS
from workflow_engine.merging.xml.versions import Version, Versions, drawing_of

_GAP = 30
_MAY_OVERLAP = ("bpmn:group", "bpmn:lane")


class Spacing:
    def __init__(self, versions: Versions, merged: Version, boxes: dict[str, Box]) -> None:
        self.versions, self.merged = versions, merged
        self.boxes = boxes
        """The shapes that are not the same in all versions. This class edits and adds to them."""

    def box(self, key: str) -> Box | None:
        return self.boxes.get(key) or box_in(self.merged, key)

    @cached_property
    def members(self) -> dict[str | None, list[str]]:
        found = defaultdict(list)
        for key in self.merged.nodes:
            if self.box(key):
                found[holder(self.merged, key)].append(key)
        return found

    def arrange(self) -> None:
        _, ours, theirs = self.versions
        self._stack_lanes()
        self._assign_lanes()
        if any(all(box == box_in(side, key) for key, box in self.boxes.items()) for side in (ours, theirs)):
            return
        for own, other in ((theirs, ours), (ours, theirs)):
            for key in [key for key in self.boxes if key not in other.nodes]:
                self._uncover(key, own)
        for key in list(self.boxes):
            self._enclose(key)
        self._stack_lanes()

    def _move(self, key: str, step: Point) -> None:
        queue = [key]
        for each in queue:
            if box := self.box(each):
                self.boxes[each] = box.moved(step)
                queue += [member for member in self.members[each] if member not in queue]

    def _peers(self, key: str, keys: Iterable[str]) -> list[str]:
        merged = self.merged

        def layer(key: str) -> tuple[str | None, ...]:
            host = target(merged.nodes.get(key), "attachedToRef")
            return merged.parents.get(drawing_of(key)), merged.parents.get(key), host

        own = layer(key)
        return [k for k in keys if k != key and layer(k) == own and merged.tag(k) not in _MAY_OVERLAP]

    def _uncover(self, key: str, own: Version) -> None:
        """Moves a new shape off one that its side did not see there."""
        box, drawn = self.boxes[key], box_in(own, key)

        def is_surprise(other: str) -> bool:
            seen = box_in(own, other)
            return not (drawn and seen and drawn.overlaps(seen))

        covered = [k for k, other in self.boxes.items() if other.overlaps(box) and is_surprise(k)]
        if self.merged.tag(key) in _MAY_OVERLAP or not self._peers(key, covered):
            return
        others = [found for k in self._peers(key, self.merged.nodes) if (found := self.box(k))]
        step = 0.0
        if self.merged.tag(key) == "bpmn:boundaryEvent":
            host = self.box(target(self.merged.nodes[key], "attachedToRef")) or box
            is_level = min(abs(box.middle[1] - edge) for edge in (host.y, host.bottom)) < box.height / 2
            steps = [count * sign * (box.width + 4) for count in (1, 2, 3) for sign in (-1, 1)]
            for shift in [(s, 0.0) if is_level else (0.0, s) for s in steps]:
                if box.moved(shift).overlaps(host) and not any(map(box.moved(shift).overlaps, others)):
                    self._move(key, shift)
                    break
            return
        for other in sorted(others, key=lambda other: other.y):
            if Box(other.x, other.y - _GAP, other.width, other.height + 2 * _GAP).overlaps(
                box.moved((0, step))
            ):
                step = other.bottom + _GAP - box.y
        self._move(key, (0, step))

    def _enclose(self, key: str) -> None:
        """Widens the holders of a shape that sticks out of them, unless a side drew it so."""
        seen = {key}
        while (
            (outer := holder(self.merged, key)) and outer not in seen and self.merged.tag(outer) in CONTAINERS
        ):
            box, around = self.box(key), self.box(outer)
            if not (box and around) or around.holds(box) or self.merged.tag(key) == "bpmn:boundaryEvent":
                return
            views = ((box_in(side, key), box_in(side, outer)) for _, side, _ in self.versions.each_way())
            if any(inner and former and not former.holds(inner) for inner, former in views):
                return
            margin = 0 if self.merged.tag(key) == "bpmn:lane" else _GAP
            self.boxes[outer] = Box.between(
                around.x if around.x <= box.x else box.x - margin,
                around.y if around.y <= box.y else box.y - margin,
                around.right if around.right >= box.right else box.right + margin,
                around.bottom if around.bottom >= box.bottom else box.bottom + margin,
            )
            seen.add(key := outer)

    def _assign_lanes(self) -> None:
        """A node that one side put where the other has changed the lanes is in the lane that it lies in."""
        merged = self.merged
        lanes = [(key, box) for key in merged.tagged("bpmn:lane") if (box := self.box(key))]
        for key, box in self.boxes.items() if lanes else ():
            had_none = any(
                key in version.nodes and not version.tagged("bpmn:lane") for version in self.versions
            )
            may_need_one = key in merged.lanes or (key not in self.versions.base.nodes and had_none)
            if merged.tag(key) in KINDS and may_need_one and merged.lanes.get(key) not in merged.nodes:
                around = [k for k, lane in lanes if lane.holds(Box(*box.middle, 0, 0))]
                for lane in around:
                    if merged.parents[key] in merged.ancestors(lane):
                        merged.lanes[key] = lane
                        vars(self).pop("members", None)

    def _stack_lanes(self) -> None:
        """Lanes fill their pool, also when both sides have added one or have made room."""
        is_changed = any(self.merged.tag(key) in ("bpmn:participant", "bpmn:lane") for key in self.boxes)
        for pool in self.merged.pools.values() if is_changed else ():
            if self.box(pool):
                self._stack(pool)

    def _stack(self, outer: str) -> None:
        merged = self.merged
        lanes = [key for key in self.members[outer] if merged.tag(key) == "bpmn:lane"]
        keys = [outer, *lanes]
        for _, side, _ in self.versions.each_way():
            lost = [k for k in side.tagged("bpmn:lane") if k not in merged.nodes and holder(side, k) == outer]
            if not lanes or (not lost and all(self.box(key) == box_in(side, key) for key in keys)):
                return
        is_vertical = merged.nodes[drawing_of(outer)].get("isHorizontal") == "false"

        def turned(box: Box | None) -> Box:
            x, y, width, height = box or Box(0, 0, 0, 0)
            return Box(y, x, height, width) if is_vertical else Box(x, y, width, height)

        lanes.sort(key=lambda key: (turned(self.box(key)).y, key not in self.versions.ours.nodes))
        around = turned(self.box(outer))
        top = edge = min(around.y, turned(self.box(lanes[0])).y)
        right = max(turned(self.box(key)).right for key in keys)
        for key in lanes:
            if (step := edge - turned(self.box(key)).y) > 0:
                self._move(key, (step, 0) if is_vertical else (0, step))
            box = turned(self.box(key))
            bottom = max(box.bottom, around.bottom) if key == lanes[-1] else box.bottom
            self.boxes[key] = turned(Box.between(around.x + _GAP, edge, right, bottom))
            self._stack(key)
            edge = turned(self.box(key)).bottom
        self.boxes[outer] = turned(Box.between(around.x, top, right, edge))
