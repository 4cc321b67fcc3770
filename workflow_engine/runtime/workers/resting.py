"""A background task that rests between its steps, so that it takes little of a worker's time."""

import time
from collections.abc import Callable


class Resting:
    IDLE_SECONDS = 2.0

    def __init__(self, step: Callable[[], bool]) -> None:
        """`step` does a little, and returns whether there is more to do."""
        self._step = step
        self._next = 0.0

    def rest_per_step(self) -> float:
        """How many times as long as it has worked it rests."""
        return 5

    def __call__(self) -> bool:
        began = time.monotonic()
        if began >= self._next:
            more = True
            while more and time.monotonic() - began < 0.1:
                more = self._step()
            rest = (time.monotonic() - began) * self.rest_per_step()
            self._next = time.monotonic() + max(rest, 0 if more else self.IDLE_SECONDS)
        return False
