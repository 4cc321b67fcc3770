"""Whether work gets done: the workers, the queues that they serve, and timers that should have fired."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from monitor import statistics
from monitor.models import Statistic
from monitor.statistics import Metric
from workflow_engine import WorkflowEngine
from workflow_engine.queries import workers
from workflow_engine.queries.workers import Pause

LATE_AFTER = timedelta(seconds=10)
"""Work that has been due for longer is late. Outside workers poll, and give no other sign of life."""
MOST_COUNTED = 1_000


@dataclass
class Queue:
    handler: str
    calls: int
    due_since: datetime | None
    workers: int
    pause: Pause | None
    unserved: bool


class Health:
    def __init__(self, user: Any) -> None:
        self._user = user
        self.now = WorkflowEngine.durable().now()
        self.counts = statistics.current(user)
        self.pauses = workers.pauses(user)
        self.workers = workers.known(user)
        self.running = [worker for worker in self.workers if worker.is_running(self.now)]
        self.last_seen = max((worker.seen_at for worker in self.workers), default=None)
        self.calls = self.counts.total(Metric.QUEUE)
        self.queues = self._queues()
        self.unserved = [queue for queue in self.queues if queue.unserved]

    def late_timers(self, limit: int) -> list[tuple[str, datetime]]:
        return workers.timers_due(self._user, self.now - LATE_AFTER, limit)

    def overdue(self) -> str:
        found = workers.count_timers_due(self._user, self.now - LATE_AFTER, MOST_COUNTED)
        return f"{found:,}{'+' * (found == MOST_COUNTED)}"

    def pause_of(self, kind: str, name: str) -> Pause | None:
        return next((pause for pause in self.pauses if (pause.kind, pause.name) == (kind, name)), None)

    def _queues(self) -> list[Queue]:
        """Lists the handlers' queues, longest first."""
        calls = self.counts.by(Metric.QUEUE)
        queued = Statistic.objects.visible_to(self._user).filter(kind=Metric.QUEUE)
        oldest = workers.first_due(self._user, queued)
        paused = {pause.name for pause in self.pauses if pause.kind == "process"}
        wanted = {row.name for row in self.counts.each(Metric.QUEUE) if row.definition_id not in paused}
        names = {*calls, *(pause.name for pause in self.pauses if pause.kind == "handler")}
        names.update(*(worker.handlers for worker in self.running))
        queues = []
        for name in sorted(names, key=lambda name: (-calls[name], name)):
            due, pause = oldest.get(name, self.now), self.pause_of("handler", name)
            serving = sum(name in worker.handlers for worker in self.running)
            unserved = name in wanted and not serving and not pause and due < self.now - LATE_AFTER
            queues.append(Queue(name, calls[name], due if due < self.now else None, serving, pause, unserved))
        return queues
