"""Checks that a player has done what a replay did."""

from collections import Counter
from collections.abc import Iterable, Iterator

from workflow_engine.core.state import event_types
from workflow_engine.runtime.backtests import values
from workflow_engine.runtime.backtests.records import Course
from workflow_engine.runtime.engine import ProcessInstance
from workflow_engine.testing.player import Player
from workflow_engine.testing.replays.members import Members

_COUNTED: dict[str, str] = {
    event_types.ACTIVITY_ENTERED: "reached",
    event_types.ACTIVITY_COMPLETED: "completed",
}


def first_difference(members: Members, player: Player) -> str | None:
    """A sentence, unless each instance has the replay's path, state and variables."""
    for id_, course in members.courses.items():
        if (played := members.played(id_)) is None:
            return f"{course.graph.process.name or course.graph.process.id} does not start here."
        if sentence := next(_differences(members, course, player.engine.instance(played)), None):
            return sentence
    own = [
        it for it in player.instances() if it.definition.id == player.process and not it.snapshot().parent_id
    ]
    if len(own) > 1:
        return "Here its start events also start other instances, and their steps are shown among its own."
    return None


def holding_keys(members: Members, player: Player) -> list[str]:
    """The variables that differ from run to run, because they hold an idempotency key."""
    variables = player.instance.variables().values() if player.instances() else ()
    return [it.name for it in variables if members.with_replayed_keys(it.exact) != it.exact]


def _differences(members: Members, course: Course, instance: ProcessInstance) -> Iterator[str]:
    replayed = _path((kind, node_id) for kind, node_id, _, _ in course.events)
    played = _path((event.type, event.node_id) for event in instance.events())
    nodes = {**instance.definition.graph.nodes, **course.graph.nodes}
    for key in {**replayed, **played}:
        if replayed[key] != played[key]:
            verb, node_id = key
            title = nodes[node_id].title if node_id in nodes else node_id
            yield f"{title} is {verb} {played[key]} × here, and {replayed[key]} × in the backtest."
    if instance.state != course.instance.state:
        yield f"It is {instance.state} here, and {course.instance.state} in the backtest."
    exact = members.with_replayed_keys({name: it.exact for name, it in instance.variables().items()})
    for name in {**course.variables, **exact}:
        there, here = (side.get(name, values.MISSING) for side in (course.variables, exact))
        if not values.same(there, here):
            path, was, now = values.contrast(name, there, here)
            yield f"`{path}` is {now} here, and {was} in the backtest."


def _path(events: Iterable[tuple[str, str | None]]) -> Counter[tuple[str, str]]:
    return Counter((_COUNTED[kind], node_id or "") for kind, node_id in events if kind in _COUNTED)
