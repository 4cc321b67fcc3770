"""Limits how much one transaction may do. The rest goes on as a job, so that others get their turn."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic
from typing import Any

from workflow_engine.feel.budget import Budget
from workflow_engine.feel.run import MAX_STEPS

COMMAND_SECONDS = 2.0
WORKER_SECONDS = 0.5
BULK_SECONDS = 10.0
"""The time for all the commands of one bulk request together."""
INLINE_TIMEOUT = "20s"
"""The timeout of an inline task that has none. Other writers wait longer for a lock, 30 seconds."""
INLINE_TIMEOUT_WHILE_HUNG = "2s"
"""That timeout while an earlier call of the handler still hangs, since each holds up a whole worker."""
FEEL_PER_STEP = 2 * MAX_STEPS
FEEL_PER_TRANSACTION = MAX_STEPS
OVERTIME_STEPS, OVERTIME_FEEL = 20, 10_000
"""What may follow an inline call although the time is up, so that its token gets to its next wait."""


class _Thread(threading.local):
    seconds: float | None = None
    """The time limit of each transaction. None leaves it to the engine."""
    deadline = inf
    """When all of the thread's transactions must stop, by `time.monotonic`."""
    postpones_inline = False
    """Inline handlers wait for a transaction of their own; see `core/inline_deaths.py`."""
    inline_timeout: str | None = None


this_thread = _Thread()


@contextmanager
def applied(**limits: Any) -> Iterator[None]:
    """Set attributes of `this_thread` for a while."""
    before = {name: getattr(this_thread, name) for name in limits}
    vars(this_thread).update(limits)
    try:
        yield
    finally:
        vars(this_thread).update(before)


class TransactionBudget(Budget):
    """The time and the expression steps that one transaction may use. Time runs from its first step."""

    def __init__(self, *, is_timed: bool) -> None:
        super().__init__("one step", FEEL_PER_STEP)
        self._seconds = this_thread.seconds or (COMMAND_SECONDS if is_timed else inf)
        self._deadline: float | None = None
        self._overtime_steps = self._overtime_feel = 0
        self.is_in_overtime = False

    def admits_step(self) -> bool:
        """Whether another step may begin. If so, it gets a whole budget for its expressions."""
        if self._is_used:
            self.renew()
        if self._deadline is None:
            self._deadline = min(monotonic() + self._seconds, this_thread.deadline)
            return monotonic() < this_thread.deadline
        if self.spent >= FEEL_PER_TRANSACTION:
            return False
        if monotonic() < self._deadline:
            return True
        self._overtime_steps -= 1
        self.is_in_overtime = self._overtime_steps >= 0 and self.spent < self._overtime_feel
        return self.is_in_overtime

    def after_inline_call(self) -> None:
        self._overtime_steps, self._overtime_feel = OVERTIME_STEPS, self.spent + OVERTIME_FEEL
        self.renew()

    def after_instance(self) -> None:
        self._overtime_steps, self.is_in_overtime = 0, False
        self.renew()

    def restart(self) -> None:
        self._deadline, self.spent = None, 0
