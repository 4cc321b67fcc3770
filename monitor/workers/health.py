"""Whether work gets done: the workers, the queues that they serve, and timers that should have fired."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import OuterRef, Subquery

from monitor.models import Statistic
from monitor.statistics import Counts, Metric
from workflow_engine import WorkflowEngine
from workflow_engine.core.state.records import JobKind
from workflow_engine.store.base import Pause
from workflow_engine.store.database import presence
from workflow_engine.store.models import Job, Worker

PATIENCE = timedelta(seconds=10)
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
    def __init__(self, counts: Counts) -> None:
        engine = WorkflowEngine.durable()
        self.now = engine.context.now()
        self.behind = counts.behind
        self.pauses = engine.pauses()
        self.workers = list(Worker.objects.order_by("name"))
        self.running = [
            worker for worker in self.workers if worker.seen_at >= self.now - presence.MAX_SILENCE
        ]
        self.last_seen = max((worker.seen_at for worker in self.workers), default=None)
        self.calls = counts.total(Metric.QUEUE)
        self.queues = self._queues(counts)
        self.unserved = [queue for queue in self.queues if queue.unserved]
        # Both lanes are named, so that the index serves the time as well.
        self.late_timers = Job.objects.filter(
            handler="", bulk__in=(False, True), parked=False, due__lt=self.now - PATIENCE, kind=JobKind.TIMER
        )

    def overdue(self) -> str:
        found = self.late_timers[:MOST_COUNTED].count()
        return f"{found:,}{'+' * (found == MOST_COUNTED)}"

    def pause_of(self, kind: str, name: str) -> Pause | None:
        return next((pause for pause in self.pauses if (pause.kind, pause.name) == (kind, name)), None)

    def _queues(self, counts: Counts) -> list[Queue]:
        """The longest first."""
        calls, oldest = counts.by(Metric.QUEUE), _first_due()
        wanted = {
            row.name for row in counts.each(Metric.QUEUE) if not self.pause_of("process", row.definition_id)
        }
        names = {*calls, *(pause.name for pause in self.pauses if pause.kind == "handler")}
        names.update(*(worker.handlers for worker in self.running))
        queues = []
        for name in sorted(names, key=lambda name: (-calls[name], name)):
            due, pause = oldest.get(name, self.now), self.pause_of("handler", name)
            workers = sum(name in worker.handlers for worker in self.running)
            unserved = name in wanted and not workers and not pause and due < self.now - PATIENCE
            queues.append(Queue(name, calls[name], due if due < self.now else None, workers, pause, unserved))
        return queues


def _first_due() -> dict[str, datetime]:
    jobs = Job.objects.filter(handler=OuterRef("name"), parked=False).order_by("due").values("due")
    lanes = [Subquery(jobs.filter(bulk__in=[bulk])[:1]) for bulk in (False, True)]
    rows = Statistic.objects.filter(kind=Metric.QUEUE).values_list("name", *lanes)
    return {name: min(filter(None, dues)) for name, *dues in rows if any(dues)}
