"""Plays a recording on the core, in memory.

The inputs of all members are taken in the order in which they came, and the draft's own timers in between. An
input that the draft does not ask for yet waits, and is tried again whenever its instance has moved.
"""

import logging
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime, timedelta
from heapq import heappop, heappush
from typing import cast

from workflow_engine.calendars import lookup
from workflow_engine.core import notices
from workflow_engine.core.state import event_types, outbox
from workflow_engine.core.state.records import JobKind
from workflow_engine.decisions import DecisionDefinition
from workflow_engine.definition import ProcessDefinition
from workflow_engine.runtime.backtests.recording import causes
from workflow_engine.runtime.backtests.recording.past import ENDS, Past, is_imported
from workflow_engine.runtime.backtests.records import Course, Input, InputKind, Recording, Replayed, StopKind
from workflow_engine.runtime.backtests.replay import acts, calls, family, people, stops
from workflow_engine.runtime.backtests.replay.budget import OutOfSteps, StepBudget
from workflow_engine.runtime.backtests.replay.events import Events
from workflow_engine.runtime.backtests.replay.member import Family, Member
from workflow_engine.runtime.backtests.replay.versions import Versions
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.transactions.limits import FEEL_PER_STEP

logger = logging.getLogger("interlock.backtests")

SPARE_STEPS, STEPS_PER_EVENT = 2_000, 4
"""A replay may take that many steps, and that many for each recorded event. Then the draft is in a loop."""
FEEL_PER_EVENT = 10_000
MANY_WAITING = 50
"""With more waiting inputs, only those for the nodes where something has happened are tried again."""
CLOCK_SKEW = timedelta(seconds=1)
"""A notice may have been taken in a commit whose time is a little earlier than that of its sender's."""
_OF_A_CALL = (InputKind.CALL, InputKind.REPORT)
_PATH = ENDS | {event_types.FLOW_TAKEN, event_types.ACTIVITY_ENTERED, event_types.DECISION_EVALUATED}


class Replayer:
    """Serves a whole backtest. Without replacements, each instance runs on the versions that it had."""

    def __init__(
        self, context: EngineContext, replacements: Iterable[ProcessDefinition | DecisionDefinition] = ()
    ) -> None:
        self._versions, self._own = Versions(context, replacements), Versions(context, ())

    def replay(self, recording: Recording, from_start: Collection[str] | None = None) -> Replayed:
        """`from_start` says which processes' instances are not to migrate."""
        if recording.unreadable:
            return Replayed(skipped=recording.unreadable)
        try:
            from_start = self._from_start(recording) if from_start is None else from_start
            return _Replay(recording, self._versions, from_start).play()
        except people.Unrecorded as gap:
            return Replayed(skipped=str(gap))
        except (LookupError, ValueError, TypeError, AttributeError, RuntimeError) as error:
            # One instance with a strange past must not end the backtest of all the others.
            logger.exception("Instance '%s' cannot be replayed", recording.id)
            return Replayed(
                skipped=f"The replay failed with {type(error).__name__}. The server's log says more."
            )

    def _from_start(self, recording: Recording) -> Collection[str]:
        """A migrated instance meets the draft at its start, if its last version would have done the same.

        Otherwise it begins as it did, and meets the draft when it migrates.
        """
        pasts = cast(Mapping[str, Past], recording.instances)
        migrated = {it.instance.definition_id for it in pasts.values() if it.first_graph}
        if not (processes := migrated & self._versions.processes.keys()):
            return ()
        trial = _Replay(recording, self._own, processes).play()
        return (
            processes
            if not trial.stops and _paths_and_results(trial.instances) == _paths_and_results(pasts)
            else ()
        )


def _paths_and_results(courses: Mapping[str, Course]) -> dict[str, object]:
    return {
        id_: (
            [
                (entry.at, kind, node, data.get("edge"))
                for entry in it.history
                for kind, node, _, data in entry.events
                if kind in _PATH
            ],
            it.variables,
            it.instance.state,
        )
        for id_, it in courses.items()
    }


class _Replay:
    def __init__(self, recording: Recording, versions: Versions, from_start: Collection[str]) -> None:
        pasts = cast(Mapping[str, Past], recording.instances)
        events = sum(len(past.events) for past in pasts.values())
        budget = StepBudget(SPARE_STEPS + STEPS_PER_EVENT * events, FEEL_PER_STEP + FEEL_PER_EVENT * events)
        self.family = Family(pasts, versions, budget, from_start)
        self.family.result.from_start = from_start
        self.events = Events()
        self.member = family.outermost(self.family, pasts[recording.id])
        """The one that is moving."""
        self.now, self._read_at = self.member.run.now, recording.read_at
        self._turns: list[tuple[datetime, int, str]] = []
        self._deferred: dict[Member, None] = {}
        """Those whose next input is from another member, which has not sent it yet."""
        self._mailed: dict[Member, None] = {}
        self._is_imported = len(pasts) > 1 and is_imported(pasts)
        self._apply: dict[InputKind, Callable[[Member, Input], bool]] = {
            InputKind.CREATE: people.create,
            InputKind.START: people.start,
            InputKind.ANSWER: people.answer,
            InputKind.ASSIGN: people.assign,
            InputKind.CALL: calls.call,
            InputKind.REPORT: calls.report,
            InputKind.MESSAGE: self.events.receive,
            InputKind.SIGNAL: self.events.receive,
            InputKind.TIMER: self.events.timer_fired,
            InputKind.DEADLINE: self.events.deadline_met,
            InputKind.ACT: acts.apply,
            InputKind.WAKE: _wake,
        }

    def play(self) -> Replayed:
        members, versions = self.family.members, self.family.versions
        with self.family.budget, lookup.using(lambda: versions.calendars_at(self.member.run.now)):
            try:
                self._queue(self.member)
                while self._take_turn():
                    self._pass_on()
                for member in members.values():
                    stops.note_all(member, self._read_at)
            except OutOfSteps:
                self._give_up(self.member)
        self.family.result.instances = {id_: member.conclude() for id_, member in members.items()}
        members.clear()
        return self.family.result

    def _give_up(self, member: Member) -> None:
        self.family.budget.renew()
        run = member.run
        node_id = next((it[1] for it in reversed(run.events) if it[1]), None) or next(
            reversed(run.instance.tokens), None
        )
        member.stop(
            StopKind.LIMIT,
            None,
            f"{run.title(node_id or '')} would run far more often than it did, perhaps for ever.",
            node_id,
        )
        member.end()

    def _queue(self, member: Member) -> None:
        if member.coming:
            at, commit = member.coming[0].at, member.coming[0].commit
            # Where the order is lost, a called instance goes first: not all that it sends leaves a sign.
            heappush(
                self._turns, (at, -member.run.instance.depth if self._is_imported else commit, member.id)
            )

    def _take_turn(self) -> bool:
        turns, deferred = self._turns, self._deferred
        if deferred and not (turns and turns[0][0] <= next(iter(deferred)).coming[0].at + CLOCK_SKEW):
            member = next(iter(deferred))
            if not self._fire_timer(member.coming[0].at):
                del deferred[member]
                self._take_commit(member)
        elif self._fire_timer(turns[0][0] if turns else self._read_at):
            pass
        elif not turns:
            return False
        elif (member := self.family.members[heappop(turns)[2]]).coming:
            if self._is_early(member, member.coming[0]):
                deferred[member] = None
            else:
                self._take_commit(member)
        return True

    def _is_early(self, member: Member, found: Input) -> bool:
        """Whether it comes from another member, whose commit seems later only because of how it was kept."""
        if not self._turns or not (found.details.get("expects") or found.details.get("sender")):
            return False
        if not (self._is_imported or self._turns[0][1] < found.commit):
            return False
        if found.kind is InputKind.WAKE:
            return family.awaits_notice(member)
        return self.events.source_of(member, found) is None

    def _fire_timer(self, by: datetime) -> bool:
        if (due := self.events.timers.next_by(by)) is None:
            return False
        at, member, _ = due
        self._begin(member, at)
        while due:
            self.family.budget.take_step()
            self.family.has_diverged |= due[2].kind is not JobKind.CALL
            self.events.fire(member, due[2])
            member.advance()
            # Inputs that wait are tried after each, unless there are so many that it would take too long.
            due = self.events.timers.next_by(at, member) if len(member.waiting) > MANY_WAITING else None
        self._finish(member, everything=True)
        return True

    def _take_commit(self, member: Member) -> None:
        """Apply the inputs that really came in one commit."""
        coming, run = member.coming, member.run
        self._begin(member, coming[0].at, coming[0].actor)
        member.commit, waiting = coming[0].commit, len(member.waiting)
        if not member.run.agenda:  # moves are counted from here, whatever the draft has added or left out
            member.pairs.moves = coming[0].moves
        while coming and coming[0].commit == member.commit:
            found = coming.popleft()
            if found.attempt in member.answered_inline and found.kind in _OF_A_CALL:
                if not (run.agenda or run.inbox):
                    continue
            elif not self._apply[found.kind](member, found):
                member.waiting.append(found)
            if (
                found.kind is InputKind.ACT
                and coming
                and (coming[0].kind, coming[0].commit) == (found.kind, found.commit)
            ):
                continue  # they are parts of one command
            member.advance()
            self.events.timers.plan_new(member)
        self._finish(member)
        self.family.has_diverged |= len(member.waiting) > waiting
        self._queue(member)
        if member.mailbox:
            self._mailed[member] = None

    def _begin(self, member: Member, at: datetime, actor: str | None = None) -> None:
        self.member, member.commit = member, 0
        member.begin(at, actor)
        self.now = max(self.now, member.run.now)

    def _finish(self, member: Member, *, everything: bool = False) -> None:
        member.advance()
        if member.waiting and (everything or member.run.events):
            self._try_waiting(member, everything)
        self.events.timers.plan_new(member)
        if member.pairs.unpaired:
            stops.note_new(member)
        for item in member.end():
            receivers: Iterable[Member | None]
            if isinstance(item, outbox.Notice):
                receivers = [family.post(member, item)]
            elif isinstance(item, outbox.Spawn):
                receivers = [called := family.called(member, item)]
                self._queue(called)
            else:
                self.events.send(member, item)
                receivers = [it for it in self.family.members.values() if it.waiting or it in self._deferred]
            for receiver in filter(None, receivers):
                self._mailed[receiver] = None
                if receiver in self._deferred:
                    del self._deferred[receiver]
                    self._queue(receiver)

    def _try_waiting(self, member: Member, everything: bool) -> None:
        run, seen, has_moved = member.run, 0, True
        touched: set[str | None] = {None} if everything or len(member.waiting) <= MANY_WAITING else set()
        while has_moved:
            touched.update(event[1] for event in run.events[seen:])
            tried, member.waiting, seen, has_moved = member.waiting, [], len(run.events), False
            for found in tried:
                if (None in touched or found.node_id in touched) and self._apply[found.kind](member, found):
                    member.advance()
                    self.events.timers.plan_new(member)
                    has_moved = True
                else:
                    member.waiting.append(found)

    def _pass_on(self) -> None:
        """Deliver what members have sent each other, as far as history does not say when it arrived."""
        while True:
            if self._mailed:
                member = next(iter(self._mailed))
                del self._mailed[member]
                if (count := family.due_now(member)) or member.waiting:
                    self._begin(member, self.now)
                    family.deliver(member, count)
                    self._finish(member, everything=not count)
            elif not (self.events.sent and self.family.versions.has_draft and self._deliver_unrecorded()):
                return

    def _deliver_unrecorded(self) -> bool:
        for member in self.family.members.values():
            if new := self.events.unrecorded(member):
                found, subscription, sent = new
                self.family.budget.take_step()
                self.family.has_diverged = True
                self._begin(member, self.now)
                self.events.hand_over(member, found, [subscription], sent)
                sent.receivers.add(member.id)
                self._finish(member)
                return True
        return False


def _wake(member: Member, found: Input) -> bool:
    run, events = member.run, found.details["events"]
    may_be_by_hand = events[0][0] == event_types.INSTANCE_RESUMED
    if found.details.get("expects") and not may_be_by_hand and family.awaits_notice(member):
        member.family.has_diverged = True
    queued = len(run.inbox)
    family.deliver(member, family.due_with(member, events))
    if run.instance.parent_id and sum(map(causes.is_by_caller, events)) > sum(
        map(causes.is_by_caller, run.events)
    ):
        for notice in family.stops_from_above(member):
            notices.apply(run, notice)
    if member.is_running and found.details.get("expects"):
        run.inbox.rotate(len(run.inbox) - queued)  # history shows that their turn has come
    return True
