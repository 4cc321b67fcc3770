"""Decides when a replay's timers fire.

One that the draft leaves as it was fires when it really did, which may be later than due, or never. So
a late worker makes no difference, nor does a calendar that has changed since. Any other fires when due.
"""

from collections import defaultdict
from datetime import datetime, timedelta
from heapq import heappop, heappush
from itertools import count

from workflow_engine.core.state.records import Job, JobKind, Subscription
from workflow_engine.runtime.backtests.records import InputKind
from workflow_engine.runtime.backtests.replay.member import Member

LATENESS = timedelta(seconds=2)
"""A timer that is written otherwise, but due at most this long before the real one fired, is that one."""
_JUST_AFTER = timedelta(microseconds=1)
_OF_THE_ENGINE = (JobKind.LEASE, JobKind.CONTINUE)


class Timers:
    def __init__(self) -> None:
        self._due: list[tuple[datetime, int, Member, Job, datetime]] = []
        self._order = count()
        self._seen: dict[Member, int] = {}
        self._parked: dict[Member, list[Job]] = defaultdict(list)
        self._as_recorded: dict[tuple[Member, JobKind, int], bool] = {}

    def is_as_recorded(self, member: Member, job: Job) -> bool:
        key = member, job.kind, job.target
        if key not in self._as_recorded:
            self._as_recorded[key] = _is_as_recorded(member, job)
        return self._as_recorded[key]

    def plan_new(self, member: Member) -> None:
        """Plan the jobs that are new."""
        run = member.run
        if run.jobs.size:
            seen, self._seen[member] = self._seen.get(member, 0), run.instance.last_id
            new = []
            for job in reversed(run.jobs.at_hand()):
                if job.id <= seen:
                    break
                new.append(job)
            for job in reversed(new):
                self.plan(member, job)
        if self._parked and member.is_running:
            for job in self._parked.pop(member, ()):
                self._push(member.run.now, member, job)

    def plan(self, member: Member, job: Job) -> None:
        run = member.run
        if job.kind is JobKind.CALL:
            if job.due > run.now:
                self._push(job.due, member, job)
        elif job.kind in _OF_THE_ENGINE:
            return
        elif not self.is_as_recorded(member, job):
            self._push(job.due, member, job)
        elif job.kind is JobKind.TIMER:
            # History says nothing of the time after the token that owns it had really left.
            visit = member.pairs.visits[run.subscriptions[job.target].owner]
            if visit.ended_at:
                self._push(max(job.due, visit.ended_at + _JUST_AFTER), member, job)

    def _push(self, at: datetime, member: Member, job: Job) -> None:
        heappush(self._due, (at, next(self._order), member, job, job.due))

    def next_by(self, moment: datetime, only: Member | None = None) -> tuple[datetime, Member, Job] | None:
        """Take the first job that is due by then, unless it is not of the `only` member."""
        while self._due and self._due[0][0] <= moment and only in (None, self._due[0][2]):
            at, _, member, job, due = heappop(self._due)
            if member.run.jobs.get(job.id) is job and job.due == due:
                if member.is_running or job.kind is JobKind.TIMEOUT:
                    return at, member, job
                self._parked[member].append(job)
        return None


def _is_as_recorded(member: Member, job: Job) -> bool:
    run = member.run
    if job.kind is JobKind.TIMEOUT:
        node = run.node(run.attempts[job.target])
        return node.timeout == getattr(member.own.nodes.get(node.id), "timeout", None)
    keys: tuple[str, ...]
    if job.kind is JobKind.DEADLINE:
        token = run.activities[run.user_tasks[job.target].activity]
        node_id, keys = token.node_id, ("due", "remind", "escalate")
    else:
        subscription = run.subscriptions[job.target]
        token, node_id, keys = run.activities[subscription.owner], subscription.node_id, ("events",)
    visit = member.pairs.visits.get(token.id)
    if visit and visit.entered_at == token.entered_at and member.is_unchanged(node_id, token, *keys):
        return True
    return job.kind is JobKind.TIMER and _is_about_to_fire(member, subscription, job.due)


def _is_about_to_fire(member: Member, timer: Subscription, due: datetime) -> bool:
    if not (visit := member.pairs.visits.get(timer.owner)) or "cycle" in (timer.timer or ()):
        return False
    for coming in member.coming:
        if coming.at > due + LATENESS:
            break
        if (coming.kind, coming.node_id, coming.activity or 0) == (InputKind.TIMER, timer.node_id, visit.id):
            return coming.at >= due
    return False
