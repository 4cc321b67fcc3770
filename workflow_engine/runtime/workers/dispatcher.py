"""Finds due work and does it, many instances to a commit. It starts attempts; others call the handlers."""

import logging
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from datetime import timedelta

from workflow_engine.core import jobs, notices, worker_deaths
from workflow_engine.core.flow import continuation
from workflow_engine.core.operations import commands
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import JobKind
from workflow_engine.core.state.run import Run
from workflow_engine.runtime import arguments
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.handlers import Task
from workflow_engine.runtime.operations import delivery
from workflow_engine.runtime.transactions import family
from workflow_engine.runtime.transactions.unit_of_work import Interference, UnitOfWork
from workflow_engine.runtime.workers.backoff import Backoff
from workflow_engine.runtime.workers.expiry import Expiry
from workflow_engine.runtime.workers.pending_work import Answer, Dispatched, HandlerCall, PendingWork, Room
from workflow_engine.store.base import ENGINE, DueJob

logger = logging.getLogger("interlock.worker")

BATCH = 50
"""Instances, messages or jobs of one kind in a commit."""
MAX_STREAK = 50
"""Calls of one instance that may follow each other before the next one queues like any other."""
SHUN_SUSPECT, SHUN_BROKEN = 0.5, 30.0
MAX_LOSSES = 3
"""Transactions lost in a row during an inline call, after which the handler is blamed, not the database."""


class Dispatcher:
    def __init__(
        self, context: EngineContext, name: str, lease: timedelta, room: Room, *, resident: bool
    ) -> None:
        """A resident one belongs to a worker: it waits for no lock, and outlives any one instance's fault."""
        self.context = context
        self.name = name
        self.lease = lease
        self.room = room
        self.resident = resident
        self.timers = True
        self.waits = not resident
        self.calls_inline = False
        """At once, even of an instance in which a worker has died."""
        self._shunned = Backoff()
        self._served: dict[tuple[str, bool], float] = {}
        self._losses: Counter[str] = Counter()
        self._expiry = Expiry(context, lease, is_patient=resident)

    def record(self, answers: Iterable[Answer]) -> Dispatched:
        """Save what handlers have answered, and start the attempts that follow in the same commit."""
        chores: dict[str, PendingWork] = defaultdict(PendingWork)
        for answer in answers:
            chores[answer[0].task.instance_id].answers.append(answer)
        for own in chores.values():
            own.streak = max(call.streak for call, _ in own.answers) + 1
        return self._do(chores, Dispatched())

    def look(self, handlers: Collection[str], free: int) -> Dispatched:
        """Notices come before messages and those before timers: that is the order in which they arose."""
        store, now, turn = self.context.store, self.context.now(), Dispatched()
        store.restores.require_none_pending()
        self._shunned.review()
        chores: dict[str, PendingWork] = defaultdict(PendingWork)
        for instance_id in store.messages.notified_instances(BATCH, self._shunned.ids):
            chores[instance_id].notices = True
        routed, turn.progress = delivery.route(self.context, BATCH, may_start=not chores)
        routed = [pair for pair in routed if pair[0] not in self._shunned.ids]
        for instance_id, message in routed:
            chores[instance_id].messages.append(message)
        if self.timers:
            turn.progress |= delivery.fire_timer_starts(self.context, now)
        # In a backlog of messages, time has only come as far as they have.
        due_by = now if len(routed) < BATCH else routed[-1][1].created_at
        for job in sorted(store.instances.due_jobs((ENGINE,), due_by, BATCH, self._shunned.ids)):
            if self.timers or job.kind is not JobKind.TIMER:
                chores[job.instance_id].jobs.append(job)
        if free and (self.resident or not chores):
            for job in self._due_calls(handlers, free):
                chores[job.instance_id].jobs.append(job)
        return self._do(chores, turn)

    def do(self, chores: dict[str, PendingWork]) -> Dispatched:
        """What an earlier turn has left."""
        for instance_id in chores:
            self._shunned.remove(instance_id)
        return self._do(chores, Dispatched())

    def reconsider(self) -> bool:
        """Pass over no instance any more. False if there was none."""
        shunned, self._shunned = self._shunned, Backoff()
        return bool(shunned.ids)

    def claim(self, due: Iterable[DueJob]) -> Dispatched:
        chores: dict[str, PendingWork] = defaultdict(PendingWork)
        for job in due:
            chores[job.instance_id].jobs.append(job)
        return self._do(chores, Dispatched())

    def fetch(self, handlers: Collection[str], limit: int) -> Dispatched:
        return self.claim(self._due_calls(handlers, limit))

    def waiting(self, handlers: Collection[str], limit: int) -> list[DueJob]:
        """The heads of the handlers' queues, without what is paused."""
        store = self.context.store
        paused = store.pauses.all()
        if paused:
            handlers = set(handlers) - {pause.name for pause in paused if pause.kind == "handler"}
        processes = [pause.name for pause in paused if pause.kind == "process"]
        return sorted(
            store.instances.due_jobs(handlers, self.context.now(), limit, self._shunned.ids, processes)
        )

    def _due_calls(self, handlers: Collection[str], free: int) -> list[DueJob]:
        due = self.waiting(handlers, free)
        if self.resident:
            due = self._in_turns(due)
        chosen: list[DueJob] = []
        planned: list[HandlerCall] = []
        for job in due:
            if len(chosen) < free and self.room(
                planned, call := _planned(job.instance_id, job.handler, job.bulk)
            ):
                chosen.append(job)
                planned.append(call)
                self._served[job.handler, job.bulk] = time.monotonic()
        return chosen

    def _in_turns(self, due: list[DueJob]) -> list[DueJob]:
        """Queues take turns, so that the longest starves nobody."""
        places: Counter[tuple[str, bool]] = Counter()
        ranked = []
        for job in due:
            queue = job.handler, job.bulk
            places[queue] += 1
            ranked.append((places[queue], self._served.get(queue, 0), job))
        return [job for *_, job in sorted(ranked)]

    def _do(self, chores: dict[str, PendingWork], turn: Dispatched) -> Dispatched:
        """When a batch fails its members go one by one, so that one bad instance takes no other with it."""
        if not chores:
            return turn
        try:
            self._commit(chores, turn)
        except (Exception, Interference) as error:
            passing = self._is_passing(error, chores)
            if passing and not turn.calls:
                raise
            if passing:
                # The attempts that this turn has already committed must still be called.
                turn.unsaved += [answer for own in chores.values() for answer in own.answers]
            elif len(chores) > 1:
                for instance_id, own in chores.items():
                    self._do({instance_id: own}, turn)
            else:
                self._set_aside(*next(iter(chores.items())), error, turn)
        else:
            for instance_id in chores if self._losses else ():
                if instance_id not in turn.announced and instance_id not in turn.suspects:
                    del self._losses[instance_id]
        return turn

    def _is_passing(self, error: BaseException, instance_ids: Collection[str]) -> bool:
        if not self.context.store.is_lost(error):
            return self.context.store.is_transient(error)
        self._losses.update(list(instance_ids))
        return all(self._losses[id_] < MAX_LOSSES for id_ in instance_ids)

    def _commit(self, chores: dict[str, PendingWork], turn: Dispatched) -> None:
        calls, unsaved = list(turn.calls), []
        with UnitOfWork(self.context) as work:
            work.lock(chores, wait=self.waits)
            work.calls_inline_of = {id_ for id_, own in chores.items() if own.inline or self.calls_inline}
            progress = family.apply_urgent_notices(work.store, work.runs.values())
            addressed = [id_ for id_, own in chores.items() if own.notices]
            missing = [id_ for id_ in chores if id_ not in work.runs]
            locked = [id_ for id_ in missing if work.store.instances.read(id_)]
            letters = defaultdict(list)
            if addressed := [id_ for id_ in addressed if id_ not in locked]:
                for notice in work.store.messages.notices(addressed, take=True):
                    letters[notice.target].append(notice)
                    progress = True
            for instance_id in locked:
                self._shunned.add_locked(instance_id)
                progress |= not self.resident  # the next fetch gets past it
                unsaved += chores[instance_id].answers
            taken = [(work.runs[id_], own) for id_, own in chores.items() if id_ in work.runs]
            later: dict[str, PendingWork] = defaultdict(PendingWork)
            for run, own in self._in_order(work, taken):
                self._shunned.note_unlocked(run.instance.id)
                for call, report in own.answers:
                    work.budget.renew()
                    continuation.apply_report(run, run.attempts[call.number], report)
                for notice in letters.get(run.instance.id, ()):
                    notices.apply(run, notice)
                progress |= self._work_on(work, run, own, later)
            announced, suspects = self._announce(work, taken, later)
            for run, own in taken:
                for job_id, call in self._claims(run, own):
                    progress = True
                    if announced:  # a death in an inline handler would leave a started call unknown
                        announced.setdefault(run.instance.id, PendingWork()).claims.append((job_id, call))
                    elif not suspects:
                        self._claim(work, run, job_id, call, calls)
        turn.calls = calls
        turn.unsaved += unsaved
        turn.progress |= progress
        turn.has_due_work |= work.has_due_work
        turn.announced |= announced
        turn.suspects |= suspects

    def _in_order(
        self, work: UnitOfWork, taken: list[tuple[Run, PendingWork]]
    ) -> Iterator[tuple[Run, PendingWork]]:
        """In a worker, long runs come last and take turns, with time of their own so that none starves."""
        if not self.resident:
            yield from taken
            return
        for run, own in taken:
            if not own.inline:
                own.is_long = run.instance.continuation is not None
        yield from (pair for pair in taken if not pair[1].is_long)
        work.budget.restart()
        yield from sorted(
            (pair for pair in taken if pair[1].is_long), key=lambda it: it[0].instance.updated_at
        )

    def _work_on(
        self, work: UnitOfWork, run: Run, chores: PendingWork, later: dict[str, PendingWork]
    ) -> bool:
        """Once the transaction has done enough, messages and timers stay where they are for the next."""
        instance, progress, has_turn = run.instance, bool(chores.answers or chores.inline), work.admits_step()
        if instance.id in work.calls_inline_of:
            goes_on = has_turn and instance.state is ProcessState.RUNNING
            worker_deaths.reset(run) if goes_on else worker_deaths.unmark(run)
        work.advance(run)
        for message in chores.messages:
            if not has_turn:
                progress = True
            elif run.postponed:
                later[instance.id].messages.append(message)
            else:
                progress |= delivery.hand_over(work, run, message)
                work.advance(run)
        if len(chores.jobs) > 1:
            run.jobs.prefetch(job.id for job in chores.jobs)
            run.activities.prefetch(job.target for job in run.jobs.at_hand() if job.kind is JobKind.CALL)
        if run.awaits_notice:
            return progress
        for job in chores.jobs:
            if job.kind is JobKind.CALL and not self._is_inline(job.handler):
                continue
            if job.kind in (JobKind.LEASE, JobKind.TIMEOUT):
                if not self._expiry.has_come(run, job):
                    continue
                jobs.fire(run, job.id)
            elif has_turn and run.postponed:
                later[instance.id].jobs.append(job)
            elif has_turn and job.kind is JobKind.CALL:
                self._call_inline(work, run, job, later)
            elif has_turn:
                jobs.fire(run, job.id)
            work.advance(run)
            progress = True
        return progress

    def _is_inline(self, name: str) -> bool:
        return self.resident and (handler := self.context.handlers.get(name)) is not None and handler.inline

    def _call_inline(self, work: UnitOfWork, run: Run, job: DueJob, later: dict[str, PendingWork]) -> None:
        """It has a job after a failure, a pause, or a command in a process that lacked the handler."""
        found = run.jobs.get(job.id)
        if found is None or work.is_paused(run.instance.definition_id, job.handler):
            return
        if run.instance.state is ProcessState.RUNNING and not work.may_call_inline(run.instance):
            run.postponed = run.activities[found.target]
            later[job.instance_id].jobs.append(job)
        elif work.admits_step():
            jobs.claim(run, job.id, self.name, work.now + self.lease)

    def _announce(
        self, work: UnitOfWork, taken: list[tuple[Run, PendingWork]], later: dict[str, PendingWork]
    ) -> tuple[dict[str, PendingWork], dict[str, tuple[int, PendingWork]]]:
        """Of the instances that have come to an inline handler: those that go on next, and the suspects."""
        announced: dict[str, PendingWork] = {}
        suspects: dict[str, tuple[int, PendingWork]] = {}
        if not self.resident or work.calls_inline_of:
            return announced, suspects
        for run, own in (pair for pair in taken if pair[0].postponed):
            instance = run.instance
            if worker_deaths.is_marked_by_another(run, self.name):
                self._shunned.add(instance.id)
                continue
            worker_deaths.count_death(run, self.name)
            if instance.state is not ProcessState.RUNNING:
                continue
            if instance.deaths and not own.alone:
                self._shunned.add(instance.id, SHUN_SUSPECT)
                suspects[instance.id] = instance.deaths, later[instance.id]
            else:
                worker_deaths.mark(run, self.name)
                announced[instance.id] = replace(
                    later[instance.id], inline=True, streak=own.streak, is_long=own.is_long
                )
                work.keep[instance.id] = run
        return announced, suspects

    def _claims(self, run: Run, chores: PendingWork) -> list[tuple[int, HandlerCall]]:
        """The jobs whose calls may start now."""
        if run.awaits_notice:
            return []
        instance_id = run.instance.id
        found = chores.claims + [
            (job.id, _planned(instance_id, job.handler, job.bulk))
            for job in chores.jobs
            if job.kind is JobKind.CALL and not self._is_inline(job.handler)
        ]
        if chores.streak and chores.streak <= MAX_STREAK:
            found += [
                (job.id, _planned(instance_id, job.handler, False, chores.streak))
                for job in run.jobs.added()
                if job.kind is JobKind.CALL
                and job.handler in self.context.handlers
                and not self._is_inline(job.handler)
            ]
        return found

    def _claim(
        self, work: UnitOfWork, run: Run, job_id: int, call: HandlerCall, calls: list[HandlerCall]
    ) -> None:
        if not self.room(calls, call) or work.is_paused(run.instance.definition_id, call.task.handler):
            return
        attempt = jobs.claim(run, job_id, self.name, work.now + self.lease)
        if attempt:
            call.task, call.number, call.timeout = (
                Task.of(run, attempt),
                attempt.id,
                run.node(attempt).timeout,
            )
            calls.append(call)
            work.keep[run.instance.id] = run
        work.advance(run)

    def _set_aside(
        self, instance_id: str, chores: PendingWork, error: BaseException, turn: Dispatched
    ) -> None:
        """Keep the answers, move nothing, and ask for an operator."""
        logger.error(
            "Instance '%s' cannot go on", instance_id, exc_info=error, extra={"instance_id": instance_id}
        )
        self._shunned.add(instance_id, SHUN_BROKEN)
        del self._losses[instance_id]
        try:
            with UnitOfWork(self.context) as work:
                run = work.one(instance_id)
                if run.instance.state is not ProcessState.RUNNING:
                    # The step may be the one that a notice to start or resume leads to.
                    for notice in work.store.messages.notices([instance_id], take=True):
                        notices.apply(run, notice)
                stops = run.instance.state is ProcessState.RUNNING
                cause = arguments.tidy(f"{type(error).__name__}: {error}").rstrip(".")
                finding = f"The next step could not be saved: {cause}."
                commands.quarantine(run, "Its next step could not be saved", finding)
                worker_deaths.unmark(run)
                for call, report in chores.answers:
                    continuation.apply_report(run, run.attempts[call.number], report)
            if stops:
                self._shunned.remove(instance_id)
        except Exception as second:
            logger.exception(
                "Instance '%s' cannot be suspended", instance_id, extra={"instance_id": instance_id}
            )
            if self.context.store.is_transient(second):
                turn.unsaved += chores.answers
        turn.progress = True


def _planned(instance_id: str, handler: str, bulk: bool, streak: int = 0) -> HandlerCall:
    return HandlerCall(Task({}, "", "", instance_id, "", handler), 0, None, streak, bulk)
