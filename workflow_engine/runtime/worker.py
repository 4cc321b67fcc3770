"""The worker. One thread talks to the database; handlers run on others, outside any transaction."""

import logging
import secrets
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from datetime import timedelta

from workflow_engine.core.evidence.outcomes import Report
from workflow_engine.definition.schedule import parse_duration
from workflow_engine.runtime.calling import DEFAULT_LEASE, Leases, Threads, process_name
from workflow_engine.runtime.dispatcher import Answer, Call, Dispatcher, Turn
from workflow_engine.runtime.engine import WorkflowEngine

logger = logging.getLogger("interlock.worker")

DEFAULT_THREADS = 8
DEFAULT_GRACE = 25.0
POLL = 0.1
POLL_BESIDE_WAKE_UPS = 0.5
CHORE_REST = 0.5
BEAT = 5.0
"""Seconds between a worker's signs of life."""
MAX_HUNG = 100
"""Calls past their timeout that keep a thread without counting against `threads`."""


class Worker:
    def __init__(
        self,
        engine: WorkflowEngine,
        *,
        threads: int = DEFAULT_THREADS,
        lease: float = DEFAULT_LEASE.total_seconds(),
        grace: float = DEFAULT_GRACE,
    ) -> None:
        self.name = f"{process_name()}:{secrets.token_hex(2)}"
        self.threads = threads
        self.grace = grace
        self._kernel = kernel = engine.kernel
        kernel.faults = (Exception, SystemExit)  # a handler's `sys.exit` must not end the worker
        self._dispatcher = Dispatcher(kernel, self.name, timedelta(seconds=lease), self._room, resident=True)
        self._handlers = {name for name in kernel.handlers if not (kernel.fleet and kernel.fleet.takes(name))}
        self._pool = Threads(kernel)
        self._leases = Leases(kernel, timedelta(seconds=lease))
        self._wake = threading.Event()
        self._arrived: deque[Answer] = deque()
        self._held: list[Answer] = []
        self._running: Counter[str] = Counter()
        self._deadlines: dict[str, float] = {}
        self._hung = 0
        self._give_up_at: float | None = None
        self._rest_until: dict[Callable[[], bool], float] = {}
        self._own_chores = _chores_of(engine)
        self._started_at = kernel.now()
        self._looked = self._beaten = -BEAT

    def run(self) -> None:
        """Until `stop`, and then until the calls under way are recorded or the grace time is over."""
        store = self._kernel.store
        self._kernel.sleepers.add(self._wake)
        pause, active, ended = POLL, time.monotonic(), threading.Event()
        rest = POLL_BESIDE_WAKE_UPS if store.listen(self._wake.set, ended) else POLL
        if fleet := self._kernel.fleet:
            threading.Thread(target=fleet.relay, args=(ended,), daemon=True).start()
        try:
            while not self._is_done():
                self._wake.clear()
                try:
                    busy, pause = self._turn(), POLL
                except Exception as error:
                    logger.warning(
                        "Trying again in %.1f s: %s", pause, error, exc_info=not store.is_passing(error)
                    )
                    store.release()
                    time.sleep(pause)
                    pause = min(pause * 2, 2.0)
                    continue
                if busy or self._wake.wait(POLL if self._held or time.monotonic() - active < 1 else rest):
                    active = time.monotonic()
            self._sign_off()
        finally:
            ended.set()
            self._kernel.sleepers.discard(self._wake)
            store.release()

    def stop(self) -> None:
        """Safe to call from another thread. A second call ends the grace time."""
        self._give_up_at = time.monotonic() + (self.grace if self._give_up_at is None else 0)

    def _is_done(self) -> bool:
        if self._give_up_at is None:
            return False
        return not (self._running.total() or self._held) or time.monotonic() >= self._give_up_at

    def _turn(self) -> bool:
        while self._arrived:
            self._held.append(answer := self._arrived.popleft())
            self._running[answer[0].task.handler] -= 1
            self._deadlines.pop(answer[0].task.attempt_id, None)
        now = time.monotonic()
        self._hung = min(sum(deadline <= now for deadline in self._deadlines.values()), MAX_HUNG)
        turn = Turn()
        if self._held:
            turn = self._begin(self._dispatcher.record(self._held))
            waiting = {call.task.attempt_id for call, _ in turn.unsaved}
            for call, _ in self._held:
                if call.task.attempt_id not in waiting:
                    self._leases.drop(call)
            self._held = turn.unsaved
        if self._give_up_at is not None:
            return turn.progress
        busy = turn.progress
        free = self._free()
        if turn.stirred or not busy or time.monotonic() - self._looked >= POLL / 2:
            self._looked = time.monotonic()
            busy |= self._begin(self._dispatcher.look(self._handlers, free)).progress
        elif free:
            self._begin(self._dispatcher.fetch(self._handlers, free))
        busy |= self._do_chores()
        if time.monotonic() - self._beaten >= BEAT:
            self._beat()
        return busy

    def _do_chores(self) -> bool:
        """One that fails rests for a while, and holds up nothing else."""
        more = False
        for chore in (*self._own_chores, *self._kernel.chores):
            if time.monotonic() >= self._rest_until.get(chore, 0):
                self._rest_until[chore] = time.monotonic() + CHORE_REST
                try:
                    if chore():
                        more, self._rest_until[chore] = True, 0
                except Exception as error:
                    if self._kernel.store.is_passing(error):
                        raise
                    logger.exception("Background work has failed")
                    self._rest_until[chore] += BEAT
        return more

    def _free(self) -> int:
        return max(self.threads + self._hung - self._running.total(), 0)

    def _room(self, started: Sequence[Call], call: Call) -> bool:
        if self._give_up_at is not None or len(started) >= self._free():
            return False
        name = call.task.handler
        if name not in self._handlers:
            return False
        limit = self._kernel.handlers[name].concurrency
        return not limit or self._running[name] + sum(other.task.handler == name for other in started) < limit

    def _begin(self, turn: Turn) -> Turn:
        for call in turn.calls:
            self._running[call.task.handler] += 1
            if call.timeout:
                seconds = parse_duration(call.timeout).total_seconds()
                self._deadlines[call.task.attempt_id] = time.monotonic() + seconds
            self._leases.hold(call)
            self._pool.begin(call, self._answered)
        return turn

    def _answered(self, call: Call, report: Report) -> None:
        self._arrived.append((call, report))
        self._wake.set()

    def _beat(self) -> None:
        self._beaten = time.monotonic()
        if self._kernel.store.durable:
            from workflow_engine.store.database import presence

            busy, handlers = self.threads - self._free(), sorted(self._kernel.handlers)
            presence.report(self.name, self._started_at, self._kernel.now(), self.threads, busy, handlers)

    def _sign_off(self) -> None:
        if left := self._running.total() + len(self._held):
            logger.warning(
                "Stopping with %d calls unanswered: those with an effect will show as unknown", left
            )
        if self._kernel.store.durable:
            from workflow_engine.store.database import presence

            presence.withdraw(self.name)


def _chores_of(engine: WorkflowEngine) -> list[Callable[[], bool]]:
    if not engine.kernel.store.durable:
        return []
    from workflow_engine.runtime.retention import Retention

    return [engine.batches.work, Retention(engine.kernel)]
