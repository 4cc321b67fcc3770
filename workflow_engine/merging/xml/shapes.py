"""Merges the positions and sizes of shapes. A position counts from the shape's holder."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache

from workflow_engine.merging.outcome import Side
from workflow_engine.merging.xml import schema
from workflow_engine.merging.xml.geometry import Box, Point, box_in, holder, minus, near, plus
from workflow_engine.merging.xml.references import target
from workflow_engine.merging.xml.versions import Version, Versions, drawing_of

Decide = Callable[[str, str, object, object], Side]
"""Takes an element, which of its settings clashes, and our and their value."""

CONTAINERS = schema.SUBPROCESSES | schema.tags("bpmn", "participant lane")
_STILL = (0.0, 0.0)


class Shapes:
    """A shape has an origin, which moves its contents too, and four edges around that."""

    def __init__(self, versions: Versions, decide: Decide) -> None:
        self.versions, self.decide = versions, decide
        self.origins: dict[str, Point | None] = {}
        self.step = cache(self._step)
        self.members = cache(self._members)

    def box(self, key: str) -> Box | None:
        if (origin := self._origin(key)) is None:
            return None
        before, ours, theirs = (self._edges(version, key) for version in self.versions)
        edges = self._merged_edges(key, before, ours, theirs) if ours and theirs else ours or theirs
        box = Box.between(*edges).moved(origin)
        # A side's own numbers have no rounding errors.
        written = (box_in(version, key) for _, version, _ in self.versions.each_way())
        return next((own for own in written if own and near(own, box, 0.001)), box)

    def on_border(self, key: str, box: Box, host: Box) -> Box:
        """Keeps a boundary event on the edge of a host that the other side has resized."""
        for _, version, _ in self.versions.each_way():
            own, former = (
                box_in(version, key),
                box_in(version, target(version.nodes.get(key), "attachedToRef")),
            )
            if own and former and near(minus(own[:2], former[:2]), minus(box[:2], host[:2])):
                if near(former[2:], host[2:]) or not former.width * former.height:
                    return box
                x, y = minus(box.middle, host[:2])
                return box.moved(
                    (round(x * host.width / former.width - x), round(y * host.height / former.height - y))
                )
        return box

    def _members(self, version: Version) -> dict[str | None, list[str]]:
        found = defaultdict(list)
        for key in version.nodes:
            if box_in(version, key) and version.tag(key) != "bpmn:boundaryEvent":
                found[holder(version, key)].append(key)
        return found

    def _step(self, version: Version, key: str) -> Point:
        """How far a side has moved a shape. Dragging the top or left edge of a container does not count."""
        base = self.versions.base
        before, after = box_in(base, key), box_in(version, key)
        if not (before and after):
            return _STILL
        step = minus(after[:2], before[:2])
        if step == _STILL or near(before[2:], after[2:]) or version.tag(key) not in CONTAINERS:
            return step
        if len({each.nodes[drawing_of(key)].get("isExpanded") == "true" for each in (base, version)}) > 1:
            return _STILL
        inside = [k for k in self.members(base)[key] if box_in(version, k) and holder(version, k) == key]
        for common, count in Counter(self.step(version, k) for k in inside).most_common(1):
            return (
                common if (common == step and count * 2 > len(inside)) or count == len(inside) > 1 else _STILL
            )
        across, down = minus((after.right, after.bottom), (before.right, before.bottom))
        return (step[0] if across else 0), (step[1] if down else 0)

    def _own_origin(self, version: Version, key: str) -> Point | None:
        if (box := box_in(version, key)) is None:
            return None
        return plus((box_in(self.versions.base, key) or box)[:2], self.step(version, key))

    def _edges(self, version: Version, key: str) -> list[float]:
        box, origin = box_in(version, key), self._own_origin(version, key)
        return [*minus(box[:2], origin), *minus((box.right, box.bottom), origin)] if box and origin else []

    def _shift(self, version: Version, key: str) -> Point:
        """How far the merge moves the holder of a shape from where a version has it."""
        outer = holder(version, key)
        own, final = (self._own_origin(version, outer), self._origin(outer)) if outer else (None, None)
        return minus(final, own) if own and final else _STILL

    def _origin(self, key: str) -> Point | None:
        if key not in self.origins:
            self.origins[key] = None  # in case the sides have two shapes inside each other
            views = [self.versions.base if drawing_of(key) in v.taken else v for v in self.versions]
            own = [self._own_origin(version, key) for version in views]
            shifted = [
                point and plus(point, self._shift(v, key)) for v, point in zip(views, own, strict=True)
            ]
            self.origins[key] = self._merged_origin(key, *shifted)
        return self.origins[key]

    def _merged_origin(
        self, key: str, before: Point | None, ours: Point | None, theirs: Point | None
    ) -> Point | None:
        if not (ours and theirs):
            return ours or theirs
        side = self.versions.winners.get((key, "position"))
        if side is None:
            if near(ours, theirs) or (near(theirs, before) if before else self.versions.base.nodes):
                return ours
            if before and near(ours, before):
                return theirs
            former, our, their = (box and box[:2] for box in (box_in(v, key) for v in self.versions))
            if former in (our, their):  # only its holder has moved
                return theirs if our == former else ours
            side = self.decide(key, "position", our, their)
        return ours if side == "ours" else theirs

    def _merged_edges(
        self, key: str, before: list[float], ours: list[float], theirs: list[float]
    ) -> list[float]:
        if side := self.versions.winners.get((key, "size")):
            return ours if side == "ours" else theirs
        if near(ours, theirs) or (not before and self.versions.base.nodes):
            return ours
        merged = []
        for index, (old, our, their) in enumerate(zip(before, ours, theirs, strict=False)):
            outward = 1 if index > 1 else -1
            if near([their], [old]) or near([their], [our]) or near([our], [old]):
                merged.append(their if near([our], [old]) else our)
            elif (
                self.versions.ours.tag(key) in CONTAINERS
                and min((our - old) * outward, (their - old) * outward) > 0
            ):
                merged.append(max(our, their) if outward > 0 else min(our, their))  # both needed more room
        if len(merged) == 4 and merged[0] < merged[2] and merged[1] < merged[3]:
            return merged
        our_box, their_box = Box.between(*ours), Box.between(*theirs)
        return ours if self.decide(key, "size", our_box[2:], their_box[2:]) == "ours" else theirs
