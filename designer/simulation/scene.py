"""All that the editor shows of a run as it stands."""

from collections import Counter
from typing import Any

from designer.diagrams import Data
from designer.simulation import words
from designer.simulation.moves import moves
from designer.simulation.offers import Move
from designer.simulation.session import Happening, Simulation
from designer.simulation.story import story, verdict
from workflow_engine import ProcessInstance

FLOWS_ANIMATED = 40
_TROUBLES = ("blocked", "failed", "unknown")


def scene(rehearsal: Simulation, canvas_ids: dict[str | None, str]) -> Data:
    def drawn(element: str | None) -> str | None:
        return canvas_ids.get(element, element)

    instance, instances, now = rehearsal.instance, rehearsal.drawn(), rehearsal.player.clock.now
    seen = on_canvas(rehearsal)
    latest = [it.event for it in seen if it.step == len(rehearsal.steps) > 0]
    flows = [event.data["edge"] for event in latest if event.type == "flow.taken"]
    checks = [check for it in seen for check in it.event.data.get("conditions", ())]
    changed = {event.data["name"] for event in latest if event.type == "variable.set"}
    tokens = sum((Counter(each.snapshot().tokens) for each in instances), Counter[str]())
    values = instance.snapshot().variables if instance else {}
    return {
        "state": instance and instance.state,
        "now": now,
        "elapsed": words.span(now - rehearsal.began) if now > rehearsal.began else None,
        "tokens": {drawn(node): count for node, count in tokens.items()},
        "passed": [drawn(element) for element in covered(rehearsal)],
        "flows": [drawn(edge) for edge in flows[:FLOWS_ANIMATED]],
        "verdicts": {drawn(it["edge"]): {"holds": bool(it["value"]), "why": verdict(it)} for it in checks},
        "troubles": {drawn(node): state for each in instances for node, state in _troubles(each).items()},
        "variables": [
            {"name": name, "text": words.shown(value), "changed": name in changed}
            for name, value in values.items()
        ],
        "moves": [_move(move) | {"element": drawn(move.element)} for move in moves(rehearsal)],
        "story": [vars(line) | {"element": drawn(line.element)} for line in story(rehearsal)],
    }


def on_canvas(rehearsal: Simulation) -> list[Happening]:
    ids = {instance.id for instance in rehearsal.drawn()}
    return [happening for happening in rehearsal.happenings if happening.event.instance_id in ids]


def covered(rehearsal: Simulation) -> set[str]:
    """The nodes and flows that a token has been on."""
    events = [happening.event for happening in on_canvas(rehearsal)]
    nodes = {event.node_id for event in events if event.type in ("activity.entered", "attempt.started")}
    return {*filter(None, nodes), *(event.data["edge"] for event in events if event.type == "flow.taken")}


def _troubles(instance: ProcessInstance) -> dict[str | None, str]:
    found: dict[str | None, str] = {it.node_id: "failed" for it in instance.incidents() if it.node_id}
    for stage in instance.stages().values():
        if stage.state in _TROUBLES or stage.stale:
            found[stage.node_id] = stage.state if stage.state in _TROUBLES else "stale"
    return found


def _move(move: Move) -> dict[str, Any]:
    options = [
        {"label": it.label, "more": it.more, "hint": it.hint, "questions": list(map(vars, it.questions))}
        for it in move.options
    ]
    return {"key": move.key, "kind": move.kind, "title": move.title, "notes": move.notes, "options": options}
