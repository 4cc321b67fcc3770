"""Pairs the instances of a replay with those of a player that takes the same steps."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from workflow_engine.core.state import event_types
from workflow_engine.runtime.backtests.records import Course, with_called
from workflow_engine.testing.player import Player

Place = tuple[str | None, int]
"""A call activity, and how many instances it had called before."""


def members_of(courses: Mapping[str, Course], instance_id: str) -> dict[str, Course]:
    return {it.instance.id: it for it in with_called(instance_id, courses)}


def _places(events: Iterable[tuple[str, str | None, Mapping[str, Any] | None]]) -> dict[str, Place]:
    counts: dict[str | None, int] = defaultdict(int)
    places = {}
    for kind, node_id, data in events:
        if kind == event_types.ACTIVITY_MAPPED and data and "child_id" in data:
            places[data["child_id"]] = (node_id, counts[node_id])
            counts[node_id] += 1
    return places


class Members:
    """A called instance is known by where it was called, since its id depends on the order of all work."""

    def __init__(self, courses: Mapping[str, Course], instance_id: str, player: Player) -> None:
        self.id, self.courses, self._player = instance_id, members_of(courses, instance_id), player
        self._places: dict[str, Place] = {}
        for course in self.courses.values():
            self._places |= _places((kind, node_id, data) for kind, node_id, _, data in course.events)
        self._played: dict[str, str] = {}
        self.keys: dict[str, str] = {}
        """For the idempotency keys of the player's answered calls: those of the replay."""

    def with_replayed_keys(self, stored: Any) -> Any:
        text = json.dumps(stored)
        for played, replayed in self.keys.items():
            text = text.replace(played, replayed)
        return json.loads(text)

    def played(self, instance_id: str) -> str | None:
        """The id of the player's instance that stands for a replayed one, if it has one yet."""
        if instance_id not in self._played:
            self._played |= self._find(instance_id)
        return self._played.get(instance_id)

    def _find(self, instance_id: str) -> dict[str, str]:
        if instance_id == self.id:
            return {instance_id: self._player.instance.id} if self._player.instances() else {}
        caller = self.courses[instance_id].instance.parent_id or ""
        if (played := self.played(caller)) is None:
            return {}
        events = self._player.engine.instance(played).events()
        called = {at: id_ for id_, at in _places((it.type, it.node_id, it.data) for it in events).items()}
        return {
            id_: called[self._places[id_]]
            for id_, course in self.courses.items()
            if course.instance.parent_id == caller and self._places[id_] in called
        }
