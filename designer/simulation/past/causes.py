"""Says what a simulation lacks of a replay, which may be why it comes out differently."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from designer.call_graph import Callee, Definition, deployed_together
from designer.simulation.past.decisions import Courses, evaluations
from workflow_engine import NotFound, feel
from workflow_engine.definition.expressions import all_expressions
from workflow_engine.definition.graph import Graph
from workflow_engine.runtime.snapshots import event_types


def likely_causes(user: Any, draft: Definition, members: Courses, instance_id: str) -> Iterator[str]:
    called = [it.instance for id_, it in members.items() if id_ != instance_id]
    used = {(Callee(True, it.definition_id), it.definition_version) for it in called}
    used |= {(Callee(False, it["called"]), it["version"]) for it in evaluations(members).values()}
    for callee, number in sorted(it for it in used if it[0] not in deployed_together(draft)):
        with suppress(NotFound):
            if (live := callee.current_version(user)).number != number:
                yield (
                    f"The instance used version {number} of “{live.title}”, and a simulation uses the live "
                    f"version {live.number}."
                )
    if any(map(_draws, {it.graph for it in members.values()})):
        yield "The process draws random values, and a simulation draws new ones."
    kinds = {kind for it in members.values() for kind, *_ in it.events}
    if event_types.TASK_ASSIGNED in kinds:
        yield "A task was claimed or reassigned, which a simulation leaves out."
    if members[instance_id].instance.parent_id:
        yield "The simulation runs this instance without its caller."


def _draws(graph: Graph) -> bool:
    for *_, source in all_expressions(graph):
        with suppress(feel.FeelError):
            if feel.parse(source).is_random:
                return True
    return False
