"""Keeps a line docked to its shapes when they are not where they were as it was drawn."""

from itertools import pairwise
from math import dist

from workflow_engine.merging.xml.geometry import Box, Point, minus, near, plus

Ends = tuple[Box | None, Box | None]

_LEAST_GAP = 10


def docked(points: list[Point], drawn: Ends, now: Ends, *, is_straight: bool) -> list[Point]:
    """Keeps as much of the route as still leads out of the one shape and into the other."""
    if drawn == now or len(points) < 2:
        return points
    first, last = _carried(points[0], drawn[0], now[0]), _carried(points[-1], drawn[1], now[1])
    step = minus(first, points[0])
    if near(step, minus(last, points[-1])):
        return [first, *(plus(point, step) for point in points[1:-1]), last]
    route = _stretched(_stretched(points, first)[::-1], last)[::-1]
    source, target = now
    if source and target and not _is_sound(route, points, source, target):
        return routed(source, target, is_straight=is_straight)
    return route


def _carried(point: Point, old: Box | None, new: Box | None) -> Point:
    if not (old and new):
        return point
    x, y = minus(point, old[:2])
    return new.x + x * new.width / (old.width or 1), new.y + y * new.height / (old.height or 1)


def _stretched(points: list[Point], start: Point) -> list[Point]:
    (x, y), bend, *rest = points
    if rest and abs(bend[1] - y) < 1:
        bend = bend[0], start[1]
    elif rest and abs(bend[0] - x) < 1:
        bend = start[0], bend[1]
    return [start, bend, *rest]


def _heading(start: Point, end: Point) -> tuple[int, ...]:
    return tuple((step >= 1) - (step <= -1) for step in minus(end, start))


def _is_sound(route: list[Point], former: list[Point], source: Box, target: Box) -> bool:
    keeps_headings = all(
        _heading(route[a], route[b]) == _heading(former[a], former[b]) for a, b in ((0, 1), (-2, -1))
    )
    return keeps_headings and not any(
        box.overlaps(Box(*bend, 0, 0)) for bend in route[1:-1] for box in (source, target)
    )


def routed(source: Box, target: Box, *, is_straight: bool) -> list[Point]:
    """A line between the sides that face each other."""
    (x1, y1), (x2, y2) = source.middle, target.middle
    across = max(target.x - source.right, source.x - target.right)
    down = max(target.y - source.bottom, source.y - target.bottom)
    if across >= down if is_straight else across >= _LEAST_GAP or across >= down:
        x1, x2 = (source.right, target.x) if x1 < x2 else (source.x, target.right)
        bends: list[Point] = [(round((x1 + x2) / 2), y) for y in (y1, y2)]
    else:
        y1, y2 = (source.bottom, target.y) if y1 < y2 else (source.y, target.bottom)
        bends = [(x, round((y1 + y2) / 2)) for x in (x1, x2)]
    return [(x1, y1), *(() if is_straight or bends[0] == bends[1] else bends), (x2, y2)]


def halfway(points: list[Point]) -> Point:
    left = sum(dist(*segment) for segment in pairwise(points)) / 2
    for start, end in pairwise(points):
        if (length := dist(start, end)) >= left and length:
            x, y = minus(end, start)
            return plus(start, (x * left / length, y * left / length))
        left -= length
    return points[0]
