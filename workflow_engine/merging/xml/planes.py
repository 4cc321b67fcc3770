"""A collapsed subprocess has its contents on a plane of their own, at other coordinates."""

from collections import Counter, defaultdict

from workflow_engine.merging.xml import schema
from workflow_engine.merging.xml.geometry import Point, box_in, minus, plus, translated
from workflow_engine.merging.xml.versions import Version, Versions, drawing_of


def follow(versions: Versions) -> None:
    """Where one side has collapsed or expanded a subprocess, moves its contents in the other versions too."""
    base = versions.base
    for _, mover, other in versions.each_way():
        for subprocess, (former, plane, step) in _moves(base, mover).items():
            before, after = box_in(base, subprocess), box_in(other, subprocess)
            is_expanded = mover.parents.get(drawing_of(subprocess)) == plane
            own = minus(after[:2], before[:2]) if before and after else (0, 0)
            _move(other, subprocess, former, plane, plus(step, own) if is_expanded else minus(step, own))
            _move(base, subprocess, former, plane, step)


def _moves(base: Version, version: Version) -> dict[str, tuple[str, str, Point]]:
    """For each subprocess whose contents have changed planes: from which, to which, and how far."""
    found: dict[str, Counter[tuple[str, str, Point]]] = defaultdict(Counter)
    for key, parent in base.parents.items():
        if base.tag(parent) not in schema.SUBPROCESSES or version.parents.get(key) != parent:
            continue
        former, plane = (each.parents.get(drawing_of(key), "") for each in (base, version))
        if former != plane and (before := box_in(base, key)) and (after := box_in(version, key)):
            found[parent][former, plane, minus(after[:2], before[:2])] += 1
    return {parent: moves.most_common(1)[0][0] for parent, moves in found.items()}


def _move(version: Version, subprocess: str, former: str, plane: str, step: Point) -> None:
    keys = {key for key in version.nodes if subprocess in version.ancestors(key)}
    for line in version.tagged("bpmn:association"):  # an annotation may be written outside
        if not keys.isdisjoint(ends := version.ends(line)):
            keys |= {line, *(end for end in ends if version.tag(end) == "bpmn:textAnnotation")}
    for drawing in map(drawing_of, keys):
        if version.parents.get(drawing) == former:
            version.parents[drawing] = plane
            version.nodes[drawing] = translated(version.nodes[drawing], step)
