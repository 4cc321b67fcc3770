"""What `serve --demo` runs. It keeps no state of its own: its instances' ids say what they are."""

import logging
import threading
from collections import defaultdict
from datetime import datetime, timedelta
from importlib.resources import files
from itertools import count, cycle

from django.db import transaction
from django.db.models import Max, QuerySet

from workflow_engine.connectors.options import option
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.errors import WorkflowError
from workflow_engine.examples import demo_instances, handlers, made_up_history
from workflow_engine.examples.demo_instances import ACTOR, MOVING, WAITING, Start
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.handlers import logger as handler_log
from workflow_engine.runtime.handlers import report_of
from workflow_engine.runtime.maintenance import retention
from workflow_engine.store import models

logger = logging.getLogger("interlock.demo")

PROCESSES = ("order", "trip", "record-update", "purchase")
PREFIX = "demo-"
TICK = 1.0
TICKS_PER_START = 6
WAIT = timedelta(seconds=8)
"""How long an instance waits for its approval or its payment."""
MAX_LIVE = 10
"""The most live instances of one kind. They pile up if no worker runs, or a visitor changes the process."""
MAX_ENDED = 200


class Demo:
    def __init__(self, engine: WorkflowEngine) -> None:
        self._engine = engine
        self._kinds = cycle(MOVING)
        self._ticks = count(1)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="interlock-demo", daemon=True)

    def set_up(self) -> None:
        """Publishes the processes and starts the demo instances, whether or not a worker runs."""
        for name in PROCESSES:
            source = files("workflow_engine.examples").joinpath(f"{name}.yaml").read_text("utf-8")
            # A version that a visitor has published since stays the current one.
            if not self._engine.deployments(name):
                self._engine.publish(source, ACTOR, "An example that comes with Interlock")
        if not _instances().exists():
            for kind in [*MOVING] * 3:
                self._start(kind, MOVING[kind])
        self._replace_waiting(_live())
        self._run_own_jobs()

    def tick(self) -> None:
        live = _live()
        self._replace_waiting(live)
        for kind, rows in live.items():
            for row in rows:
                self._move_on(kind, row)
        if next(self._ticks) % TICKS_PER_START == 0:
            kind = next(self._kinds)
            if len(live[kind]) < MAX_LIVE:
                self._start(kind, MOVING[kind])
            _forget_the_oldest(self._engine.now())

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        handler_log.removeFilter(_is_unplanned)

    def _run(self) -> None:
        while not self._stopping.wait(TICK):
            try:
                self.tick()
            except Exception as error:
                logger.warning("The demo skips a step: %s", error)
            finally:
                self._engine.context.store.release()

    def _start(self, kind: str, start: Start) -> None:
        last = models.Instance.objects.aggregate(last=Max("serial"))["last"] or 0
        try:
            start(self._engine, f"{PREFIX}{kind}-{last + 1}")
        except WorkflowError as error:
            logger.info("The demo's %s does not fit the process any more: %s", kind, error)

    def _replace_waiting(self, live: dict[str, list[models.Instance]]) -> None:
        for waiting in WAITING:
            rows = live[waiting.name]
            intact = sum(waiting.is_intact(self._engine.instance(row.id)) for row in rows)
            if intact < waiting.count and len(rows) >= MAX_LIVE:
                self._engine.instance(rows[0].id).terminate("It made way for a new example", ACTOR)
            for _ in range(waiting.count - intact):
                self._start(waiting.name, waiting.start)

    def _move_on(self, kind: str, row: models.Instance) -> None:
        if row.state != ProcessState.RUNNING or self._engine.context.now() - row.updated_at < WAIT:
            return
        at = row.record.tokens
        if "await" in at:
            demo_instances.pay(self._engine, row.id)
        elif kind in MOVING:
            for task in self._engine.instance(row.id).tasks():
                answer = {"approve": {"approved": row.serial % 5 != 0}, "authorise": {"authorised": True}}
                if task.node_id in answer and task.assignee is None:
                    self._engine.complete_task(task.id, answer[task.node_id], ACTOR)

    def _run_own_jobs(self) -> None:
        """Calls only the examples' own handlers, so that `--no-worker` holds for all others."""
        engine = self._engine
        own = {n: h for n, h in engine.context.handlers.items() if h.function.__module__ == handlers.__name__}
        while tasks := engine.jobs.fetch(own, ACTOR):
            try:
                report = own[tasks[0].handler].call(tasks[0])
            except Exception as error:
                report = report_of(error, tasks[0])
            engine.jobs.report(tasks[0].attempt_id, report)


def start(engine: WorkflowEngine, add_draft: made_up_history.AddDraft | None = None) -> Demo:
    """Starts the demo on a durable engine. It runs until its `stop` is called."""
    handler_log.addFilter(_is_unplanned)
    # The history comes first, because lists show instances in the order in which they were stored.
    if str(option("INTERLOCK_DEMO_HISTORY")).lower() not in ("0", "false"):
        try:
            made_up_history.make(engine, add_draft)
        except Exception as error:
            logger.warning("The demo has no made-up history. Its next start tries again: %s", error)
    demo = Demo(engine)
    demo.set_up()
    demo._thread.start()
    return demo


def _is_unplanned(record: logging.LogRecord) -> bool:
    """Keeps the demo's planned faults out of the terminal, where they would look like real ones."""
    return not getattr(record, "instance_id", "").startswith(PREFIX)


def _instances() -> QuerySet[models.Instance]:
    return models.Instance.objects.filter(definition_id__in=PROCESSES, id__startswith=PREFIX)


def _live() -> dict[str, list[models.Instance]]:
    """The live demo instances by kind, oldest first."""
    live = defaultdict(list)
    for row in _instances().filter(ended_at=None).order_by("serial"):
        live[row.id.removeprefix(PREFIX).rpartition("-")[0]].append(row)
    return live


def _forget_the_oldest(now: datetime) -> None:
    ended = _instances().exclude(ended_at=None).order_by("-ended_at")
    if serials := dict(ended.values_list("id", "serial")[MAX_ENDED:]):
        ids = list(serials)
        with transaction.atomic():
            retention.delete(list(serials.values()), now)
        models.Message.objects.filter(key__in=ids).delete()
        handlers.service().forget(ids)
