"""Builds the data from which the editor shows a past instance beside the draft."""

from functools import partial
from typing import Any

from designer.call_graph import Callee, Definition, deployed_together
from designer.diagrams import Data, canvas_ids
from designer.simulation.display import Canvas
from designer.simulation.numbers import with_exact_numbers
from designer.simulation.past.causes import draws_random_values, likely_causes
from designer.simulation.past.decisions import decision_data
from designer.simulation.past.recorded import recorded_data
from designer.simulation.session import Simulation
from workflow_engine import ProcessDefinition, WorkflowError
from workflow_engine.queries import backtests, definitions
from workflow_engine.runtime.backtests.outcomes import Difference
from workflow_engine.runtime.backtests.records import Course
from workflow_engine.runtime.backtests.values import same
from workflow_engine.runtime.snapshots import event_types, every_digit
from workflow_engine.testing.replays.following import Followed, follow
from workflow_engine.testing.replays.members import members_of

_ALONE = "The simulation runs this instance without its caller."
_NOT_CALLED = "With the draft, its caller would not have started it."


def comparison_data(user: Any, draft: Definition, instance_id: str) -> Data:
    """For a decision's draft, the simulation runs on the version that the instance has."""
    found = backtests.one(user, draft, instance_id)
    if found.outcome.skipped or not (found.recording and found.replayed):
        raise WorkflowError(f"This instance cannot be replayed. {found.outcome.skipped}")
    past, replayed = (members_of(it.instances, instance_id) for it in (found.recording, found.replayed))
    instance, difference = past[instance_id].instance, found.outcome.difference
    version = definitions.process(user, instance.definition_id, instance.definition_version)
    drafted = deployed_together(draft).get(Callee(True, instance.definition_id))
    definition = drafted if isinstance(drafted, ProcessDefinition) else version.definition
    proposed = None if drafted else draft

    followed, caveat = Followed(instance.created_at, []), None
    stop = next((it.reason for it in found.replayed.stops if it.instance_id in past | replayed), None)
    if replayed:
        begin = partial(Simulation.of_draft, user, definition, proposed=proposed)
        followed = follow(found.replayed, instance_id, begin)
    if followed.difference:
        causes = list(likely_causes(user, draft, replayed, instance_id))
        caveat = " ".join([followed.difference, *(causes or ([_ALONE] if instance.parent_id else []))])

    xml = version.definition.to_bpmn()
    old = Canvas(version.definition.graph, canvas_ids(xml))
    new = Canvas(definition.graph, canvas_ids(draft.source)) if drafted else old
    live = definitions.process(user, instance.definition_id).number
    about = f"Version {version.number}" + ("" if version.number == live else f" (the live one is {live})")
    with every_digit():
        recorded = recorded_data(past, instance_id, old)
    return {
        "id": instance_id,
        "title": f"{instance.title or version.title}: {instance_id}",
        "process": version.title,
        "ofDecision": not drafted,
        "past": recorded
        | {
            "xml": xml,
            "about": about + (f", called by {instance.parent_id}" if instance.parent_id else ""),
            "sentence": difference and difference.was,
            "parting": old.id_of(_parting(difference, past, instance_id)),
        },
        "draft": {
            "xml": None if drafted else xml,
            "about": "" if drafted else f"Version {version.number}",
            "sentence": difference.now if difference else "It would have gone the same way.",
            "parting": new.id_of(_parting(difference, past | replayed, instance_id)),
        },
        "decisions": decision_data(user, draft, past, replayed),
        "run": {
            "now": followed.now.isoformat(),
            "process": definition.id,
            "steps": with_exact_numbers(followed.steps),
        },
        "stop": None
        if followed.ends_early and followed.steps
        else stop or (None if replayed else _NOT_CALLED),
        "caveat": caveat,
        # Its steps may have given the replay's run by chance, and are played again for each request.
        "isRandom": draws_random_values(replayed),
        "renewed": [
            name
            for name in followed.with_keys
            if same(past[instance_id].variables.get(name), replayed[instance_id].variables.get(name))
        ],
    }


def _parting(difference: Difference | None, courses: dict[str, Course], instance_id: str) -> str | None:
    """The node where the runs part. If that is in a called instance, it is the call that leads there."""
    if difference is None:
        return None
    id_, node_id = difference.instance, difference.node
    digest = courses[instance_id].instance.definition_digest
    while id_ in courses and id_ != instance_id and courses[id_].instance.definition_digest != digest:
        called, id_ = id_, courses[id_].instance.parent_id or ""
        mapped = (it for it in courses[id_].events if it[0] == event_types.ACTIVITY_MAPPED)
        node_id = next((it[1] or "" for it in mapped if it[3].get("child_id") == called), "")
    return node_id if id_ in courses else None
