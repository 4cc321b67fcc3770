"""Lays out the lifecycle table as a statechart: live states in a frame, ended ones beside it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from workflow_engine import ProcessState
from workflow_engine.access.templatetags.interlock import STATE_ICONS
from workflow_engine.runtime.snapshots import TRANSITIONS

WIDTH, HEIGHT = 104, 32
ROW = 76
PAD = 10
FRAME_WIDTH = 150
ENDED_X = 216
LIVE = [state for state in ProcessState if not state.ended]


@dataclass
class Arrow:
    label: str
    x1: int
    y1: int
    x2: int
    y2: int
    label_x: int
    label_y: int
    anchor: str
    allowed: bool


def _rows() -> dict[ProcessState, int]:
    """Returns each state's row. An ended state with only one source is put in that source's row."""
    rows = {state: row for row, state in enumerate(LIVE)}
    ends = [transition for transition in TRANSITIONS.values() if transition.target.ended]
    level = {end.target: rows[end.sources[0]] for end in ends if len(end.sources) == 1}
    free = (row for row in range(len(ProcessState)) if row not in level.values())
    return rows | {end.target: next(free) for end in ends if end.target not in level} | level


def _top(row: int) -> int:
    return PAD + 1 + row * ROW


def _arrows(rows: dict[ProcessState, int], current: ProcessState) -> list[Arrow]:
    operations: dict[tuple[ProcessState | None, ProcessState], list[str]] = defaultdict(list)
    for name, transition in TRANSITIONS.items():
        from_frame = set(transition.sources) == set(LIVE)
        for source in (None,) if from_frame else transition.sources:
            operations[source, transition.target].append(name)
    arrows, left = [], (FRAME_WIDTH - WIDTH) // 2
    for (source, target), names in operations.items():
        # Starting a suspended instance is resuming it, and goes by that name.
        label, allowed = names[-1], current is source or (source is None and not current.ended)
        if source is None or target.ended:
            x, y = left + WIDTH if source else FRAME_WIDTH, _top(rows[target]) + HEIGHT // 2
            middle = (FRAME_WIDTH + ENDED_X) // 2 - 1
            arrows.append(Arrow(label, x, y, ENDED_X - 2, y, middle, y - 7, "middle", allowed))
            continue
        down = rows[target] > rows[source]
        shift = (-8 if down else 8) if (target, source) in operations else 0
        x = FRAME_WIDTH // 2 + shift
        y1 = _top(rows[source]) + HEIGHT * down
        y2 = _top(rows[target]) + (-2 if down else HEIGHT + 2)
        beside, anchor = (x - 7, "end") if shift < 0 else (x + 7, "start")
        arrows.append(Arrow(label, x, y1, x, y2, beside, (y1 + y2) // 2 + 4, anchor, allowed))
    return arrows


def statechart(current: ProcessState, visited: Collection[ProcessState]) -> dict[str, Any]:
    rows = _rows()
    boxes = [
        {
            "state": state,
            "x": ENDED_X if state.ended else (FRAME_WIDTH - WIDTH) // 2,
            "y": _top(row),
            "icon": STATE_ICONS[state],
            "current": state is current,
            "visited": state in visited,
        }
        for state, row in rows.items()
    ]
    return {
        "current": current,
        "boxes": boxes,
        "arrows": _arrows(rows, current),
        "box": {"width": WIDTH, "height": HEIGHT},
        "frame": {"width": FRAME_WIDTH, "height": _top(len(LIVE) - 1) + HEIGHT + PAD},
        "width": ENDED_X + WIDTH + 4,
        "height": _top(max(rows.values())) + HEIGHT + PAD + 2,
    }
