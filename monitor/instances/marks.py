"""The colours and badges on one instance's diagram."""

from collections import Counter
from collections.abc import Iterable, Mapping

from monitor.diagrams import Marks
from workflow_engine.access.templatetags.interlock import STATE_ICONS
from workflow_engine.runtime.inspection.replay import Replay


def marks_of(
    replay: Replay, tokens: Mapping[str, int], troubles: Iterable[tuple[str, str]], picked: str
) -> Marks:
    """Returns an instance's marks. Each of the `troubles` is a node's id and the state to show there."""
    marks = Marks()
    visited = Counter((visit.node_id, visit.state) for visit in replay.visits.values() if not visit.removed)
    for element_id in sorted({*replay.flows, *(node_id for node_id, _ in visited)}):
        marks.look(element_id, "passed")
    for node_id, count in tokens.items():
        marks.look(node_id, "active")
        marks.badge(node_id, "running", f"{count:,}", title=f"{count:,} token{'s' * (count > 1)} here")
    for node_id, state in dict.fromkeys(troubles):
        marks.look(node_id, state)
        marks.badge(node_id, state, state.capitalize(), icon=STATE_ICONS[state])
    for node_id, state in visited:
        if state in ("compensating", "compensated"):
            marks.look(node_id, "compensated")
            marks.badge(node_id, "terminated", state.capitalize(), icon="undo-2")
    if picked:
        marks.look(picked, "selected")
    return marks
