"""A clock that moves only when it is told to."""

from datetime import UTC, datetime

from workflow_engine.runtime import arguments
from workflow_engine.runtime.engine import WorkflowEngine


class FakeClock:
    def __init__(self, now: datetime = datetime(2030, 1, 1, tzinfo=UTC)) -> None:
        self.now = now

    def __call__(self) -> datetime:
        return self.now

    def advance(self, duration: arguments.Span, engine: WorkflowEngine | None = None) -> None:
        """Moves the clock. With an engine, it stops whenever something is due and runs the engine."""
        end = self.now + arguments.span(duration, "A step of the clock")
        while engine:
            engine.run_until_idle()
            due = engine.next_due()
            if due is None or due > end:
                break
            self.now = due
        self.now = end
