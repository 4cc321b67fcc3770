"""Asks about positions, sizes and routes: one by one if they are few, or else all at once."""

from workflow_engine.merging.outcome import Side
from workflow_engine.merging.xml import schema, wording
from workflow_engine.merging.xml.geometry import (
    box_in,
    minus,
)
from workflow_engine.merging.xml.versions import Version, Versions, shown_by
from workflow_engine.text import counted

_MOST_ASKED_SINGLY = 3

Disputes = dict[tuple[str, str], tuple[object, object]]
"""Our and their value, by element and setting."""


def ask(versions: Versions, disputes: Disputes) -> dict[tuple[str, str], Side]:
    if len(disputes) <= _MOST_ASKED_SINGLY:
        return {place: _ask_singly(versions, *place, values) for place, values in disputes.items()}
    keys = sorted({key for key, _ in disputes})
    names = wording.listed(wording.title(versions, key) for key in keys)
    our, their = ([disputes[place][index] for place in sorted(disputes)] for index in (0, 1))
    shown = [_rearranged(versions, version, keys) for _, version, _ in versions.each_way()]
    side = versions.choices.ask(
        (keys, "layout"), None, f"The layout of {names}", (shown[0], shown[1]), (our, their)
    )
    shapes = [shown_by(versions[side].nodes[key]) for key in versions[side].tagged(*schema.SHAPES)]
    if len(keys) * 2 > len(shapes):  # both have tidied the diagram, and a mixture would not be tidy
        for key in shapes:
            versions.winners.setdefault((key, "position"), side)
            versions.winners[key, "size"] = side
    return dict.fromkeys(disputes, side)


def _rearranged(versions: Versions, version: Version, keys: list[str]) -> str:
    boxes = [box for key in keys if (box := box_in(version, key))]
    if not boxes:
        return f"{counted(len(keys), 'line')} rerouted"
    left, top = min(box.x for box in boxes), min(box.y for box in boxes)
    width, height = max(box.right for box in boxes) - left, max(box.bottom for box in boxes) - top
    return (
        f"{counted(len(keys), 'element')} arranged in {width:.0f} × {height:.0f}, from {left:.0f}, {top:.0f}"
    )


def _ask_singly(versions: Versions, key: str, setting: str, values: tuple[object, object]) -> Side:
    before = box_in(versions.base, key)

    def shown(value: object) -> str:
        match value:
            case (float(width), float(height)) if setting == "size":
                return f"{width:.0f} × {height:.0f}"
            case (float(x), float(y)) if setting == "position" and before:
                across, down = minus((x, y), before[:2])
                steps = [(across, "right", "left"), (down, "down", "up")]
                moves = [f"{abs(step):.0f} {way if step > 0 else back}" for step, way, back in steps if step]
                return f"moved {' and '.join(moves)}" if moves else "not moved"
            case (float(x), float(y)):
                return f"at {x:.0f}, {y:.0f}"
            case list(points):
                return "through " + "; ".join(f"{x:.0f}, {y:.0f}" for x, y in points[1:-1] or points)
        return ""

    subject = f"The {setting} of {wording.title(versions, key)}"
    return versions.choices.ask((key, setting), key, subject, (shown(values[0]), shown(values[1])), values)
