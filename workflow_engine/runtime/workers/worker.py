"""The worker. One thread talks to the database; handlers run on others, outside any transaction."""

import logging
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import cast

from workflow_engine.core.evidence.outcomes import Report
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.transactions import limits
from workflow_engine.runtime.workers.capacity import FOR_THE_WORKER, Capacity, check_pool
from workflow_engine.runtime.workers.dispatcher import Dispatcher
from workflow_engine.runtime.workers.handler_threads import (
    DEFAULT_LEASE,
    HandlerThreads,
    Leases,
    longest_silence,
    process_name,
)
from workflow_engine.runtime.workers.pending_work import Answer, Dispatched, HandlerCall
from workflow_engine.runtime.workers.postponed import Postponed

logger = logging.getLogger("interlock.worker")

DEFAULT_THREADS = 8
DEFAULT_GRACE = 25.0
POLL = 0.1
POLL_BESIDE_WAKE_UPS = 0.5
STRAGGLER = 0.025
"""Seconds for which inline handlers wait for the next answer of calls that began together."""
CHORE_REST = 0.5
BEAT = 5.0
"""Seconds between a worker's signs of life."""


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
        self._context = context = engine.context
        check_pool(context.store, threads, FOR_THE_WORKER)
        context.faults = (Exception, SystemExit)  # a handler's `sys.exit` must not end the worker
        self._dispatcher = Dispatcher(context, self.name, timedelta(seconds=lease), self._room, resident=True)
        self._handlers = {
            name for name in context.handlers if not (context.fleet and context.fleet.takes(name))
        }
        self._pool = HandlerThreads(context)
        self._leases = Leases(context, timedelta(seconds=lease))
        self._wake = threading.Event()
        self._arrived: deque[Answer] = deque()
        self._held: list[Answer] = []
        self._running = Capacity(threads, lease, context.handlers)
        self._postponed = Postponed(self._dispatcher)
        self._give_up_at: float | None = None
        self._rest_until: dict[Callable[[], bool], float] = {}
        self._own_chores = _chores_of(engine)
        self._started_at = context.now()
        self._looked = self._beaten = -BEAT

    def run(self) -> None:
        """Until `stop`, and then until the calls under way are recorded or the grace time is over."""
        with (
            self._context.store.own_connection(longest_silence(self._dispatcher.lease)),
            self._leases.standing_by(),
            limits.applied(
                seconds=limits.WORKER_SECONDS, postpones_inline=True, inline_timeout=limits.INLINE_TIMEOUT
            ),
        ):
            self._run()

    def _run(self) -> None:
        store = self._context.store
        self._context.sleepers.add(self._wake)
        pause, active, ended = POLL, time.monotonic(), threading.Event()
        rest = POLL_BESIDE_WAKE_UPS if store.listen(self._wake.set, ended) else POLL
        if fleet := self._context.fleet:
            threading.Thread(target=fleet.relay, args=(ended,), daemon=True).start()
        try:
            while not self._is_done():
                self._wake.clear()
                try:
                    busy, pause = self._turn(), POLL
                except Exception as error:
                    logger.warning(
                        "Trying again in %.1f s: %s", pause, error, exc_info=not store.is_transient(error)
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
            self._context.sleepers.discard(self._wake)
            store.release()

    def stop(self) -> None:
        """Safe to call from another thread. A second call ends the grace time."""
        self._give_up_at = time.monotonic() + (self.grace if self._give_up_at is None else 0)

    def _is_done(self) -> bool:
        if self._give_up_at is None:
            return False
        return not (self._running or self._held) or time.monotonic() >= self._give_up_at

    def _turn(self) -> bool:
        turn = self._record()
        self._call_inline()
        if self._give_up_at is not None:
            return turn.progress
        busy = turn.progress
        free = self._running.free()
        if turn.has_due_work or not busy or time.monotonic() - self._looked >= POLL / 2:
            self._looked = time.monotonic()
            busy |= self._begin(self._dispatcher.look(self._handlers, free)).progress
        elif free:
            self._begin(self._dispatcher.fetch(self._handlers, free))
        self._call_inline()
        busy |= self._try_suspects()
        busy |= self._do_chores()
        if time.monotonic() - self._beaten >= BEAT:
            self._beat()
        return busy

    def _do_chores(self) -> bool:
        """One that fails rests for a while, and holds up nothing else."""
        more = False
        for chore in (*self._own_chores, *self._context.chores):
            if time.monotonic() >= self._rest_until.get(chore, 0):
                self._rest_until[chore] = time.monotonic() + CHORE_REST
                try:
                    if chore():
                        more, self._rest_until[chore] = True, 0
                except Exception as error:
                    if self._context.store.is_transient(error):
                        raise
                    logger.exception("Background work has failed")
                    self._rest_until[chore] += BEAT
        return more

    def _record(self) -> Dispatched:
        while self._arrived:
            self._held.append(answer := self._arrived.popleft())
            self._running.remove(answer[0])
        self._running.review()
        if not self._held:
            return Dispatched()
        turn = self._begin(self._dispatcher.record(self._held))
        waiting = {call.task.attempt_id for call, _ in turn.unsaved}
        for call, _ in self._held:
            if call.task.attempt_id not in waiting:
                self._leases.drop(call)
        self._held = turn.unsaved
        return turn

    def _call_inline(self) -> None:
        """An inline handler may end the process, so every answer that has come is saved first."""
        while self._postponed.announced:
            if not self._arrived and self._running.expects_answer():
                self._wake.clear()
                self._wake.wait(0 if self._arrived else STRAGGLER)
            if self._arrived:
                self._record()
            else:
                self._begin(self._postponed.call())
                self._looked = -BEAT  # it may have left work

    def _try_suspects(self) -> bool:
        tried, until = False, time.monotonic() + limits.WORKER_SECONDS
        while self._postponed.has_suspects and time.monotonic() < until:
            if (turn := self._postponed.announce_suspect(is_risky=self._is_risky())) is None:
                break
            self._begin(turn)
            self._call_inline()
            tried = True
        return tried

    def _is_risky(self) -> bool:
        return bool(self._held) or self._running.risks_unknowns()

    def _room(self, started: Sequence[HandlerCall], call: HandlerCall) -> bool:
        postponed = self._postponed
        if self._give_up_at is not None or call.task.handler not in self._handlers or postponed.announced:
            return False
        if postponed.has_suspects and postponed.holds_back_calls(is_risky=self._is_risky()):
            return False
        return self._running.admits(started, call)

    def _begin(self, turn: Dispatched) -> Dispatched:
        self._postponed.note(turn)
        for call in turn.calls:
            self._running.add(call)
            self._leases.hold(call)
            self._pool.begin(call, self._answered)
        return turn

    def _answered(self, call: HandlerCall, report: Report) -> None:
        self._arrived.append((call, report))
        self._wake.set()

    def _beat(self) -> None:
        self._beaten = time.monotonic()
        if self._context.store.durable:
            from workflow_engine.store.database import DatabaseStore, presence

            busy, handlers = self.threads - self._running.free(), sorted(self._context.handlers)
            now, clock = self._context.now(), cast(DatabaseStore, self._context.store).clock.reading()
            presence.report(self.name, self._started_at, now, self.threads, busy, handlers, **clock)

    def _sign_off(self) -> None:
        if left := len(self._running) + len(self._held):
            logger.warning(
                "Stopping with %d calls unanswered: those with an effect will show as unknown", left
            )
        if self._context.store.durable:
            from workflow_engine.store.database import presence

            presence.withdraw(self.name)


def _chores_of(engine: WorkflowEngine) -> list[Callable[[], bool]]:
    if not engine.context.store.durable:
        return []
    from workflow_engine.runtime.maintenance.assignments import Review
    from workflow_engine.runtime.maintenance.retention import Retention

    return [engine.batches.work, Retention(engine.context), Review(engine.context)]
