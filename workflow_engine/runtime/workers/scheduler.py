"""The loop that turns due work into handler calls, and their answers into commits.

A `once` task goes through it like this:

1. The token that reaches the task leaves a job, which is a row of its instance.
2. `Scheduler.step` has the dispatcher look for due work. If the executor has room, the dispatcher claims
   the job: it commits an attempt as started, with a lease.
3. The scheduler has the lease renewed, and gives the call to the executor. That calls the handler outside
   any transaction.
4. A later step collects the answer. The dispatcher commits it and moves the token on. If that commit fails,
   the answer is kept and written again. The handler is never called again.

A worker (`runtime/worker.py`) steps for ever, with a `ThreadExecutor`. `run_until_idle()` steps until
nothing is due, with a `RoundExecutor`.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from math import inf
from time import monotonic

from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.transactions import limits
from workflow_engine.runtime.workers.dispatcher import Dispatcher
from workflow_engine.runtime.workers.leases import Leases
from workflow_engine.runtime.workers.pending_work import Answer, Dispatched, HandlerCall, ReadyJob
from workflow_engine.runtime.workers.postponed import Postponed

SAVE_TRIES = 5
"""How often answers are written before the error is raised. A worker tries once in each step instead."""


class Executor(ABC):
    """Calls handlers for a scheduler, and decides how many may run at once."""

    handlers: Collection[str]
    """The names of the handlers that it calls."""

    @abstractmethod
    def free(self) -> int:
        """How many more calls it could take."""

    @abstractmethod
    def admits(self, chosen: Sequence[ReadyJob], job: ReadyJob) -> bool:
        """Whether it could take this job too, beside those that the dispatcher has just chosen."""

    @abstractmethod
    def submit(self, call: HandlerCall) -> None: ...

    @abstractmethod
    def collect(self) -> list[Answer]:
        """The answers that it has not handed over yet."""

    @abstractmethod
    def wants_work(self, saved: Dispatched, last_look: float) -> bool:
        """Whether to look for due work, given what the last answers led to and when the last look was."""

    def awaits_answer(self) -> bool:
        """Wait briefly for an answer that is about to come, and say whether there is one to collect."""
        return False

    def risks_unknowns(self) -> bool:
        """Whether the death of this process would leave the outcome of a `once` call unknown."""
        return False


class Scheduler:
    def __init__(
        self, context: EngineContext, name: str, executor: Executor, leases: Leases, *, for_worker: bool
    ) -> None:
        self.dispatcher = Dispatcher(context, name, leases.length, self._has_room, for_worker=for_worker)
        self.unsaved: list[Answer] = []
        self.is_stopping = False
        """It still saves answers, but starts nothing."""
        self._executor = executor
        self._leases = leases
        self._for_worker = for_worker
        self._postponed = Postponed(self.dispatcher)
        self._last_look = -inf

    def step(self) -> bool:
        """Save the answers that have come, and start due work. False if there was nothing left to do."""
        executor, postponed = self._executor, self._postponed
        saved = self._save_answers()
        if postponed.marked:
            self._call_inline()
        if self.is_stopping:
            return saved.progress
        busy = True
        if saved.has_due_work or executor.wants_work(saved, self._last_look):
            self._last_look = monotonic()
            busy = self._submit(self.dispatcher.do_due_work(executor.handlers, executor.free())).progress
        elif self._for_worker and (free := executor.free()):
            self._submit(self.dispatcher.claim_due(executor.handlers, free))
        if postponed.marked:
            busy = True
            self._call_inline()
        return (bool(postponed.suspects) and self._try_suspects()) or busy

    def _save_answers(self) -> Dispatched:
        answers = self.unsaved = self.unsaved + self._executor.collect()
        if not answers:
            return Dispatched()
        try:
            result = self._submit(self.dispatcher.record(answers, 1 if self._for_worker else SAVE_TRIES))
            self.unsaved = result.unsaved
        finally:
            if not self._for_worker:  # it has had all its tries
                self.unsaved = []
            waiting = dict(self.unsaved)
            for call, _ in answers:
                if call not in waiting and not call.outlives_answer:
                    self._leases.drop(call)
        return result

    def _submit(self, result: Dispatched) -> Dispatched:
        if result.marked or result.suspects:
            self._postponed.add(result)
        for call in result.calls:
            self._leases.hold(call)
            self._executor.submit(call)
        return result

    def _has_room(self, chosen: Sequence[ReadyJob], job: ReadyJob) -> bool:
        postponed = self._postponed
        if self.is_stopping or postponed.marked:
            return False
        if postponed.suspects and postponed.holds_back_calls(is_risky=self._is_risky()):
            return False
        return self._executor.admits(chosen, job)

    def _call_inline(self) -> None:
        """An inline handler may end the process, so every answer that has come is saved first."""
        while self._postponed.marked:
            if self._executor.awaits_answer():
                self._save_answers()
            else:
                self._submit(self._postponed.call_marked())
                self._last_look = -inf  # the handlers may have left work

    def _try_suspects(self) -> bool:
        tried, until = False, monotonic() + limits.WORKER_SECONDS
        while monotonic() < until and (result := self._postponed.mark_suspect(is_risky=self._is_risky())):
            self._submit(result)
            self._call_inline()
            tried = True
        return tried

    def _is_risky(self) -> bool:
        return bool(self.unsaved) or self._executor.risks_unknowns()
