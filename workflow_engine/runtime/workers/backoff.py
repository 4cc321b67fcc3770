"""Instances that a dispatcher passes over for a while, so that they do not block the head of a queue."""

import time

FIRST_PAUSE, LONGEST_PAUSE = 0.05, 1.0
"""Seconds for which a locked instance is passed over. The pause doubles while it stays locked."""
MAX_REMEMBERED = 1_000


class Backoff:
    def __init__(self) -> None:
        self.ids: dict[str, float] = {}
        """The instances to pass over, each with the end of its pause."""
        self._next_pauses: dict[str, float] = {}

    def add(self, instance_id: str, seconds: float = FIRST_PAUSE) -> None:
        self.ids[instance_id] = time.monotonic() + seconds

    def add_locked(self, instance_id: str) -> None:
        pause = self._next_pauses.get(instance_id, FIRST_PAUSE)
        self.add(instance_id, pause)
        self._next_pauses[instance_id] = min(pause * 2, LONGEST_PAUSE)

    def note_unlocked(self, instance_id: str) -> None:
        self._next_pauses.pop(instance_id, None)

    def remove(self, instance_id: str) -> None:
        self.ids.pop(instance_id, None)

    def forget_expired(self) -> None:
        if self.ids:
            self.ids = {id_: until for id_, until in self.ids.items() if until > time.monotonic()}
        if len(self._next_pauses) > MAX_REMEMBERED:  # most have since been dealt with by others
            self._next_pauses.clear()
