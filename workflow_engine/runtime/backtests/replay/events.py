"""Gives a replay its messages, signals, timers and deadlines, and passes on those within the family."""

from dataclasses import dataclass, field
from datetime import datetime

from workflow_engine.core import jobs
from workflow_engine.core.flow import triggers
from workflow_engine.core.state import event_types, outbox
from workflow_engine.core.state.records import Job, JobKind, Subscription
from workflow_engine.core.state.run import STEP_NAMES, StepFunction
from workflow_engine.core.user_tasks import deadlines
from workflow_engine.definition.model import EventType
from workflow_engine.runtime.backtests.records import Input, InputKind
from workflow_engine.runtime.backtests.replay import people, stops
from workflow_engine.runtime.backtests.replay.member import Member
from workflow_engine.runtime.backtests.replay.timers import Timers
from workflow_engine.runtime.transactions.unit_of_work import DEFAULT_TTL


@dataclass(eq=False)
class Sent:
    """A message or a signal that a member has sent."""

    sender: str
    item: outbox.Message | outbox.Signal
    at: datetime
    is_new: bool
    """Really it was not sent, or less often."""
    receivers: set[str] = field(default_factory=set)

    @property
    def kind(self) -> InputKind:
        return InputKind.MESSAGE if isinstance(self.item, outbox.Message) else InputKind.SIGNAL

    def suits(self, member: Member, kind: str, name: str, key: str | None) -> bool:
        if kind != self.kind or name != self.item.name:
            return False
        if isinstance(self.item, outbox.Message):
            return not self.receivers and self.item.key in (None, key)
        return member.id != self.sender and member.id not in self.receivers


class Events:
    def __init__(self) -> None:
        self.timers = Timers()
        self.sent: list[Sent] = []
        self._times_sent: dict[tuple[str, str, str], int] = {}

    def send(self, member: Member, item: outbox.Message | outbox.Signal) -> None:
        kind = event_types.MESSAGE_SENT if isinstance(item, outbox.Message) else event_types.SIGNAL_SENT
        key = member.id, kind, item.name
        if key not in self._times_sent:
            self._times_sent[key] = -sum(
                it[0] == kind and it[3]["name"] == item.name for _, it in member.past.sent
            )
        self._times_sent[key] += 1
        self.sent.append(Sent(member.id, item, member.run.now, self._times_sent[key] > 0))

    def source_of(self, member: Member, found: Input) -> Sent | None:
        """Return what the replay has sent in place of a recorded message or signal from the family."""
        suiting = [
            it
            for it in self.sent
            if it.sender == found.details["sender"]
            and it.suits(member, found.kind, found.name, found.details["key"])
        ]
        if found.kind is InputKind.SIGNAL and suiting:  # those that were sent before it listened are lost
            listening = min((it.created_at for it in _subscriptions(member, found)), default=found.at)
            suiting = [it for it in suiting if it.at >= listening] or suiting[-1:]
        return next(iter(suiting), None)

    def receive(self, member: Member, found: Input) -> bool:
        if member.run.instance.state.ended:
            return True
        subscribed, sent = _subscriptions(member, found), None
        if found.details["sender"] and (sent := self.source_of(member, found)) is None:
            return False
        if not (subscribed and member.is_running):
            # Unlike a message, a signal waits for nobody.
            return (
                found.kind is InputKind.SIGNAL
                and member.is_running
                and member.run.now > max(found.at, sent.at if sent else found.at)
            )
        return self.hand_over(member, found, subscribed, sent)

    def hand_over(
        self, member: Member, found: Input, subscribed: list[Subscription], sent: Sent | None
    ) -> bool:
        run, first = member.run, subscribed[0]
        if any(_is_unknown(member, it) for it in (subscribed if found.kind is InputKind.SIGNAL else [first])):
            return True
        people.check_payload(member, found, run.graph.nodes[first.node_id])
        values, hops, sender = (
            (sent.item.variables, sent.item.hops, sent.sender) if sent else (found.values, 0, None)
        )
        if sent:
            sent.receivers.add(member.id)
        member.note(found, first.owner or None, node_id=first.node_id, values=values)
        if found.kind is InputKind.SIGNAL:
            _queue(member, triggers.deliver_signal, 0, found.name, values, hops, found.actor, sender)
        else:
            message = {
                "name": found.name,
                "key": first.key,
                "variables": values,
                "hops": hops,
                "by": found.actor,
            }
            message |= {"sender": sender, "expires_at": (run.now + DEFAULT_TTL).isoformat()}
            _queue(member, triggers.deliver_message, 0, message)
        return True

    def unrecorded(self, member: Member) -> tuple[Input, Subscription, Sent] | None:
        """Find what only the draft sends to a member, or only the draft waits for."""
        run = member.run
        for subscription in run.subscriptions.all() if member.is_running and run.subscriptions.size else ():
            if subscription.owner in member.stopped or not subscription.node_id:
                continue
            for sent in self.sent:
                if not sent.suits(member, subscription.type, subscription.name, subscription.key):
                    continue
                is_missed = sent.kind is InputKind.SIGNAL and sent.at < subscription.created_at
                is_new = sent.is_new or not member.is_unchanged(
                    subscription.node_id, run.activities[subscription.owner], "events"
                )
                is_recorded = any(
                    it.name == sent.item.name and it.details.get("sender") == sent.sender
                    for it in (*member.coming, *member.waiting)
                )
                if is_new and not (is_missed or is_recorded):
                    details = {"key": subscription.key, "sender": sent.sender}
                    return (
                        Input(sent.kind, member.id, sent.at, name=sent.item.name, details=details),
                        subscription,
                        sent,
                    )
        return None

    def timer_fired(self, member: Member, found: Input) -> bool:
        run, owner = member.run, member.pairs.token_id(found.activity)
        owned = run.subscriptions.find("owner", owner) if owner is not None else []
        pending = [job for it in owned if it.node_id == found.node_id and (job := run.jobs.get(it.job))]
        if not (pending and member.is_running):
            return run.now > found.at or run.instance.state.ended
        for job in sorted(pending, key=lambda it: it.due):
            if self.timers.is_as_recorded(member, job):
                if not _is_unknown(member, subscription := run.subscriptions[job.target]):
                    member.note(found, owner or None)
                    run.jobs.remove(job)
                    subscription.job = None
                    _queue(member, triggers.fire_timer, 0, subscription.id, run.now > subscription.created_at)
                break
        return True

    def deadline_met(self, member: Member, found: Input) -> bool:
        run, attempt = member.run, member.pairs.replayed.get(found.attempt or 0)
        task = run.user_tasks.get(attempt.id) if attempt else None
        if task and (job := run.jobs.get(task.job)) and self.timers.is_as_recorded(member, job):
            # Its times may have been counted with a calendar that has changed since.
            if found.name == "escalation":
                task.escalates_at = run.now
            else:
                task.reminders = [run.now.isoformat(), *task.reminders[1:]]
            member.note(found, task.activity, task.id)
            _queue(member, deadlines.meet, task.activity)
        return True

    def fire(self, member: Member, job: Job) -> None:
        """Carry out a job that is the draft's own."""
        run = member.run
        if job.kind is JobKind.TIMER:
            subscription = run.subscriptions[job.target]
            if stops.stop_unanswered(member, run.activities[subscription.owner], run.now):
                return
            member.note(
                Input(InputKind.TIMER, member.id, run.now, None, subscription.node_id),
                subscription.owner or None,
            )
        elif job.kind is JobKind.DEADLINE:
            task = run.user_tasks[job.target]
            if stops.stop_unanswered(member, run.activities[task.activity], run.now):
                return
            member.note(
                Input(InputKind.DEADLINE, member.id, run.now, None, task.node_id), task.activity, task.id
            )
        elif job.kind is JobKind.TIMEOUT:
            attempt = run.attempts[job.target]
            if attempt.activity in member.stopped:
                return
            member.note(
                Input(InputKind.TIMER, member.id, run.now, None, attempt.node_id, name="timeout"),
                attempt.activity,
                attempt.id,
            )
        else:
            return
        jobs.fire(run, job.id)


def _subscriptions(member: Member, found: Input) -> list[Subscription]:
    named = member.run.subscriptions.find("name", found.name)
    if found.kind is InputKind.SIGNAL:
        return [it for it in named if it.type is EventType.SIGNAL and it.node_id]
    return [it for it in named if it.type is EventType.MESSAGE and it.key == found.details["key"]]


def _is_unknown(member: Member, subscription: Subscription) -> bool:
    """Whether the event would cut short a token for which history has no answer."""
    if not member.family.has_diverged:
        return False
    run = member.run
    node, owner = run.graph.nodes[subscription.node_id], run.activities[subscription.owner]
    is_own_wait = not node.attached_to and run.graph.parent[node.id] == run.graph.parent.get(owner.node_id)
    if not (is_own_wait or node.interrupting):
        return False
    return stops.stop_unanswered(member, owner, run.now, receives=is_own_wait)


def _queue(member: Member, step: StepFunction, activity: int, *arguments: object) -> None:
    """History has an input when its turn came, so it goes before whatever still waits in the inbox."""
    member.run.inbox.appendleft([STEP_NAMES[step], activity, *arguments])
