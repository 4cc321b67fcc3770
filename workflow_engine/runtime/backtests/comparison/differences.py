"""Finds the first place where an instance and its replay part."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from itertools import zip_longest
from typing import Any

from workflow_engine.core.state import event_types
from workflow_engine.core.state.run import RawEvent
from workflow_engine.definition.graph import TOP, Graph
from workflow_engine.definition.model import GATEWAYS
from workflow_engine.runtime.backtests import values
from workflow_engine.runtime.backtests.comparison.facts import About, Fact, Facts, facts_of
from workflow_engine.runtime.backtests.comparison.wording import Wording, in_call, with_stop
from workflow_engine.runtime.backtests.outcomes import Difference
from workflow_engine.runtime.backtests.records import Course, Recording, Replayed, Stop, with_called
from workflow_engine.runtime.context import EngineContext

Pair = tuple[Fact | None, Fact | None]

_WITH_VALUES = {
    event_types.VARIABLE_SET,
    event_types.DECISION_EVALUATED,
    event_types.OUTPUT_PRODUCED,
    event_types.ACTIVITY_MAPPED,
}


def first_difference(context: EngineContext, recording: Recording, replayed: Replayed) -> Difference | None:
    """Compares a whole family. A difference in a called instance is one of its caller."""
    differences = Differences(context, recording, replayed)
    return None if differences.is_identical(recording.id) else differences.of(recording.id)


class Differences:
    """Compares the instances of one family. `drafted` are the ids of the processes in the draft."""

    def __init__(
        self, context: EngineContext, recording: Recording, replayed: Replayed, drafted: Container[str] = ()
    ) -> None:
        self._catalog, self._drafted = context.catalog, drafted
        self._before, self._after = recording.instances, replayed.instances
        self.stops: dict[str, list[Stop]] = defaultdict(list)
        for stop in replayed.stops:
            self.stops[stop.instance_id].append(stop)

    def is_identical(self, instance_id: str) -> bool:
        """Most replays repeat their history event for event, and need no closer look."""
        if self.stops:
            return False
        courses = with_called(instance_id, self._before)
        return all(_repeats(it, self._after.get(it.instance.id)) for it in courses)

    def of(self, instance_id: str) -> Difference | None:
        """The instance must be on both sides, unless the replay stopped before its start."""
        found = self._between(instance_id, instance_id)
        called = with_called(instance_id, self._after) if found and self.stops else []
        stops = [stop for it in called for stop in self.stops.get(it.instance.id, ())]
        return with_stop(found, stops[0]) if found and stops else found

    def _between(self, recorded_id: str, replayed_id: str, is_called: bool = False) -> Difference | None:
        recorded, replayed = self._before[recorded_id], self._after.get(replayed_id)
        stops = self.stops.get(replayed_id, [])
        if replayed is None or (stops and replayed.instance.started_at is None):
            unstarted = Facts(replayed or recorded)
            return Wording(Facts(recorded), unstarted, stops).of_start()
        passed_over = _gateways_of_one(recorded.graph, replayed.graph)
        names = _differing_variables(recorded, replayed)
        before, after = (
            facts_of(it, self._earlier(it), passed_over, names, self._payloads(it, recorded, is_called))
            for it in (recorded, replayed)
        )
        wording = Wording(before, after, stops)
        pairs = list(_pairs(before, after))
        unequal = (pair for pair in pairs if not (pair[0] and pair[1] and _agree(pair[0], pair[1])))
        first = min(unequal, key=_rank, default=None)
        for was, now in sorted((pair for pair in pairs if _is_call(pair)), key=_rank):
            if first and _rank(first) <= _rank((was, now)):
                break
            if was and now and (found := self._in_call(was, now, wording)):
                return found
        if first:
            return wording.of_facts(*first)
        if stops:
            return wording.of_stop(stops[0])
        return wording.of_states() if _state(recorded) != _state(replayed) else None

    def _in_call(self, was: Fact, now: Fact, wording: Wording) -> Difference | None:
        recorded, replayed = self._before.get(was.detail), self._after.get(now.detail)
        if recorded is None and replayed is None:  # it was called too lately to have begun
            return None
        processes = [it.instance.definition_id if it else None for it in (recorded, replayed)]
        if processes[0] != processes[1]:
            return wording.of_callees(now, *processes)
        if (found := self._between(was.detail, now.detail, True)) is None or found.process in self._drafted:
            return found
        return in_call(wording.at(now.node, found.aspect, "", "", ""), found, self._before[was.detail])

    def _payloads(self, course: Course, recorded: Course, is_called: bool) -> Mapping[int, Mapping[str, Any]]:
        """What a called instance throws to its caller shows in what the caller makes of it."""
        found = course.payloads or {} if recorded.payloads is not None else {}
        return {at: it for at, it in found.items() if not (is_called and "code" in course.events[at][3])}

    def _earlier(self, course: Course) -> list[Graph]:
        if course.began_on_graph:
            return []
        migrations = (data for kind, _, _, data in course.events if kind == event_types.INSTANCE_MIGRATED)
        return [self._catalog.graph_of(course.instance, data["before"]) for data in migrations]


def _repeats(recorded: Course, replayed: Course | None) -> bool:
    if replayed is None:
        return False
    if recorded.events != replayed.events and _comparable(recorded) != _comparable(replayed):
        return False
    return repr(_values(recorded)) == repr(_values(replayed))  # to Python, True equals 1


def _comparable(course: Course) -> list[RawEvent]:
    """A draft's decision has another version, and may come to the same result by other rules."""
    decided = event_types.DECISION_EVALUATED
    return [event if event[0] != decided else (*event[:3], {}) for event in course.events]


def _values(course: Course) -> list[Any]:
    given = [data.get("value", data) for kind, _, _, data in course.events if kind in _WITH_VALUES]
    return given + [attempt.inputs for attempt in course.attempts.values()]


def _state(course: Course) -> str:
    return course.instance.state if course.instance.state.ended else ""


def _gateways_of_one(old: Graph, new: Graph) -> set[str]:
    """Passing a gateway that was added or removed is no change, if the same steps follow."""
    ids = old.nodes.keys() ^ new.nodes.keys()
    return {id_ for id_ in ids if (old.nodes.get(id_) or new.nodes[id_]).kind in GATEWAYS}


def _differing_variables(recorded: Course, replayed: Course) -> set[str]:
    """A variable that is null equals one that is not set, since every expression reads both as null."""
    before, after = recorded.variables, replayed.variables
    return {name for name in before | after if not values.same(before.get(name), after.get(name))}


def _agree(was: Fact, now: Fact) -> bool:
    return bool(was.value == now.value if was.about is About.END else values.same(was.value, now.value))


def _is_call(pair: Pair) -> bool:
    return pair[0] is not None and pair[0].about is About.CALL


def _rank(pair: Pair) -> tuple[int, int, bool]:
    """If each side does something of its own at the same point, what the draft does says more."""
    return min((fact.rank, fact.about.value, pair[1] is None) for fact in pair if fact)


def _pairs(before: Facts, after: Facts) -> Iterator[Pair]:
    """Pairs the facts of one kind, node and item. Only a loop gives them an order that counts."""
    groups: dict[Any, tuple[list[Fact], list[Fact]]] = defaultdict(lambda: ([], []))
    for side, facts in enumerate((before, after)):
        for fact in facts.all:
            key = fact.detail if fact.about is About.VARIABLE else (fact.about, fact.node, fact.place)
            groups[key][side].append(fact)
    for was, now in groups.values():
        if len(was) > 1 or len(now) > 1:
            one = (was or now)[0]
            if one.about not in (About.VARIABLE, About.CALL) and not _is_in_loop(
                after.course.graph, one.node
            ):
                was, now = _without(was, now), _without(now, was)
        yield from zip_longest(was, now)


def _without(facts: list[Fact], others: list[Fact]) -> list[Fact]:
    spare, kept = Counter(values.canonical(other.value) for other in others), []
    for fact in facts:
        if spare[value := values.canonical(fact.value)]:
            spare[value] -= 1
        else:
            kept.append(fact)
    return kept


def _is_in_loop(graph: Graph, node: str) -> bool:
    """Whether flows lead back to the node, or to a subprocess around it."""
    around = [node, *graph.ancestors(node)] if node in graph.parent else []
    return any(
        edge.id in graph.downstream(id_)
        for id_ in around
        if id_ != TOP
        for edge in graph.incoming.get(id_, ())
    )
