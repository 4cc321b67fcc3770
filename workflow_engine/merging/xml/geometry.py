"""Reads and writes the positions in a diagram."""

from collections.abc import Sequence
from math import isfinite
from typing import NamedTuple

from workflow_engine.merging.xml import schema
from workflow_engine.merging.xml.references import target
from workflow_engine.merging.xml.tree import Node
from workflow_engine.merging.xml.versions import Version, drawing_of

Point = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def middle(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    @classmethod
    def between(cls, left: float, top: float, right: float, bottom: float) -> "Box":
        return cls(left, top, right - left, bottom - top)

    def moved(self, step: Point) -> "Box":
        return Box(self.x + step[0], self.y + step[1], self.width, self.height)

    def overlaps(self, other: "Box") -> bool:
        return (
            self.x < other.right and other.x < self.right and self.y < other.bottom and other.y < self.bottom
        )

    def holds(self, other: "Box") -> bool:
        return (
            self.x <= other.x
            and self.y <= other.y
            and other.right <= self.right
            and other.bottom <= self.bottom
        )


def plus(one: Point, other: Point) -> Point:
    return one[0] + other[0], one[1] + other[1]


def minus(one: Point, other: Point) -> Point:
    return one[0] - other[0], one[1] - other[1]


def near(one: Sequence[float], other: Sequence[float], tolerance: float = 0.6) -> bool:
    """Editors round what other tools wrote."""
    return all(abs(a - b) <= tolerance for a, b in zip(one, other, strict=True))


def _numbers(node: Node | None, names: Sequence[str]) -> list[float]:
    try:
        numbers = [float(node.get(name)) for name in names] if node else []
    except ValueError:
        return []
    return numbers if all(map(isfinite, numbers)) else []


def box_of(node: Node | None) -> Box | None:
    if node is None:
        return None
    if "box" not in node.memo:
        numbers = _numbers(node.part("dc:Bounds"), Box._fields)
        node.memo["box"] = Box(*numbers) if numbers else None
    box: Box | None = node.memo["box"]
    return box


def box_in(version: Version, key: str) -> Box | None:
    return box_of(version.nodes.get(drawing_of(key)))


def label_of(node: Node | None) -> Box | None:
    return box_of(node.part(*schema.LABELS)) if node else None


def points_of(node: Node | None) -> list[Point]:
    points = [_numbers(point, "xy") for point in node.parts("di:waypoint")] if node else []
    return [(x, y) for x, y in points] if all(points) else []


def holder(version: Version, key: str) -> str | None:
    """The shape that takes a shape along when it moves: its host, lane, subprocess or pool."""
    plane = version.parents.get(drawing_of(key))
    candidates = [target(version.nodes.get(key), "attachedToRef")]
    if version.tag(version.parents.get(key, "")) not in schema.SUBPROCESSES:
        candidates.append(version.lanes.get(key, ""))
    candidates += [version.pools.get(parent, parent) for parent in version.ancestors(key)]
    drawn = (
        k for k in candidates if k and version.parents.get(drawing_of(k)) == plane and box_in(version, k)
    )
    return next((found for found in drawn if found != key), None)


def has_moved(base: Version, version: Version, key: str) -> bool:
    """Whether a shape has moved, other than with its holder."""
    steps = [(0.0, 0.0)]
    for each in (holder(base, key), key):
        before, after = box_in(base, each or ""), box_in(version, each or "")
        steps.append(minus(after[:2], before[:2]) if before and after else steps[0])
    return not any(near(steps[-1], step) for step in steps[:-1])


def _with_numbers(node: Node, names: Sequence[str], numbers: Sequence[float]) -> Node:
    if (present := _numbers(node, names)) and near(present, numbers, 0.001):
        return node
    written = (repr(round(float(number), 3)).removesuffix(".0") for number in numbers)
    return node.with_attributes(dict(zip(names, written, strict=True)))


def _with_parts(node: Node, old: list[Node], new: list[Node]) -> Node:
    if old == new:
        return node
    return node.with_children(
        schema.in_schema_order(node.tag, [*(p for p in node.parts() if p not in old), *new])
    )


def with_box(node: Node, box: Box, like: Node | None = None) -> Node:
    """`like` has a box, and lends its spelling to a node that has none."""
    old = node.parts("dc:Bounds")
    bounds = next(iter(old), None) or (like and like.part("dc:Bounds")) or node.new_part("dc:Bounds")
    return _with_parts(node, old, [_with_numbers(bounds, Box._fields, box)])


def with_label(node: Node, box: Box | None, like: Node) -> Node:
    old, model = node.parts(*schema.LABELS), like.part(*schema.LABELS)
    if box and model:
        return _with_parts(node, old, [with_box(old[0] if old else model, box, model)])
    bare = [label.with_children([p for p in label.parts() if p.tag != "dc:Bounds"]) for label in old]
    return _with_parts(node, old, [label for label in bare if label.children or label.attributes])


def with_points(node: Node, points: Sequence[Point], like: Node) -> Node:
    old = node.parts("di:waypoint")
    models = old or like.parts("di:waypoint")
    new = [
        _with_numbers(models[min(index, len(models) - 1)], "xy", point) for index, point in enumerate(points)
    ]
    return _with_parts(node, old, new)


def translated(node: Node, step: Point) -> Node:
    if box := box_of(node):
        node = with_box(node, box.moved(step))
    if label := label_of(node):
        node = with_label(node, label.moved(step), node)
    return with_points(node, [plus(point, step) for point in points_of(node)], node)
