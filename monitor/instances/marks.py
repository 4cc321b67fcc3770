"""What is marked on one instance's diagram."""

from collections import Counter
from collections.abc import Iterable, Mapping

from monitor.diagrams import Marks
from workflow_engine.access.templatetags.interlock import STATE_ICONS
from workflow_engine.core.evidence import doubts
from workflow_engine.core.state.records import IncidentKind, Wait
from workflow_engine.core.state.run import Run
from workflow_engine.runtime.inspection.replay import Replay
from workflow_engine.runtime.inspection.stages import Stage

Trouble = tuple[str, str]
"""A node's id, and `unknown`, `failed`, `blocked` or `stale`."""


def troubles_now(run: Run, stages: Mapping[str, Stage]) -> list[Trouble]:
    found = [
        (s.node_id, str(s.state)) for s in stages.values() if s.state in ("unknown", "failed", "blocked")
    ]
    found += [(stage.node_id, "stale") for stage in stages.values() if stage.stale]
    found += [(token.node_id, "blocked") for token in run.activities.find("wait", Wait.BLOCKED)]
    found += [(call.node_id, "unknown") for call, _ in doubts.of_calls(run) if call.node_id]
    no_failures = (IncidentKind.STALE, IncidentKind.REPEAT, IncidentKind.HUNG)
    return found + [(i.node_id, "failed") for i in run.incidents.all() if i.kind not in no_failures]


def troubles_then(replay: Replay) -> list[Trouble]:
    return [(node_id, state) for (state, _), node_id in replay.troubles.items()]


def marks_of(replay: Replay, tokens: Mapping[str, int], troubles: Iterable[Trouble], picked: str) -> Marks:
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
