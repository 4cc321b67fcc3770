"""Checks that callers and called instances agree. Where they do not, a notice between them was lost."""

from collections.abc import Iterator
from dataclasses import dataclass

from workflow_engine.core.flow import ending, tokens
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.outbox import Notice
from workflow_engine.core.state.places import iteration_key_of
from workflow_engine.core.state.records import ChildCall, Instance, Wait
from workflow_engine.core.state.run import Run
from workflow_engine.runtime.maintenance.doctor.faults import Fault, Kind, is_queued, open_incident
from workflow_engine.runtime.transactions.unit_of_work import UnitOfWork

MAX_LOCKED = 500
"""Instances in one statement."""


@dataclass
class Relatives:
    runs: dict[str, Run]
    """The caller and the called instances. They are read, and never saved."""
    notices: list[Notice]

    def is_on_its_way(self, command: str, target: str, call: int | None = None) -> bool:
        alike = (notice for notice in self.notices if (notice.command, notice.target) == (command, target))
        return any(call in (None, notice.arguments.get("call")) for notice in alike)


def lock(work: UnitOfWork, instance_id: str) -> Relatives:
    """Lock the instance and its relatives. Only then is each notice surely either applied or on its way."""
    instances = work.store.instances
    stored = instances.read(instance_id)
    parent = [stored.instance.parent_id] if stored and stored.instance.parent_id else []
    ids = [*parent, instance_id, *instances.children(instance_id)]
    parts = [ids[start : start + MAX_LOCKED] for start in range(0, len(ids), MAX_LOCKED)]
    for part in parts:
        work.lock(part)
    notices = [notice for part in parts for notice in work.store.messages.notices(part, take=False)]
    # One that was called after the list was made is too new to have lost anything.
    unlocked = set(instances.children(instance_id)) - set(ids)
    return Relatives(dict(work.runs), notices + [Notice(id_, "start", {}) for id_ in unlocked])


def check(run: Run, relatives: Relatives) -> Iterator[Fault]:
    for token in run.activities.find("wait", Wait.CALLED_INSTANCE):
        if token.subject and run.calls.get(token.subject) is None and not is_queued(run, token):
            child_id = f"{run.instance.id}~{token.subject}"
            run.calls.add(ChildCall(token.subject, token.id, iteration_key_of(run, token), child_id))
            yield Fault(Kind.FAMILY, f"The record of the call of '{child_id}' is lost.", "make it anew")
    for call in run.open_calls():
        if child := relatives.runs.get(call.child_id):
            yield from _check_child(run, call, child, relatives)
        elif not relatives.is_on_its_way("start", call.child_id):
            yield _give_up(run, call)
    known = {call.child_id for call in run.open_calls()}
    for child in relatives.runs.values():
        if child.instance.parent_id == run.instance.id and child.instance.id not in known:
            yield from _stop(run, child.instance, relatives)


def _check_child(run: Run, call: ChildCall, called: Run, relatives: Relatives) -> Iterator[Fault]:
    child, caller = called.instance, run.activities.get(call.activity)
    awaited = caller is not None and caller.subject == call.id
    if child.state.ended:
        endings = ("child_ended", "child_released")
        told = any(relatives.is_on_its_way(command, run.instance.id, call.id) for command in endings)
        unheard = caller is not None and awaited and not is_queued(run, caller)
        if not told and (unheard or child.reported_settled or child.reported_waived != call.waived):
            ending.notify_caller(called)
            run.outbox.append(called.outbox.pop())
            message = f"It has not heard how the called instance '{child.id}' ended."
            yield Fault(Kind.FAMILY, message, "tell it again")
    elif not awaited:
        yield from _stop(run, child, relatives)
    elif child.state is ProcessState.CREATED:
        yield from _send(run, Notice(child.id, "start", {"hops": 0}), "was never started", relatives)
    elif child.suspended_by_parent and run.instance.state is ProcessState.RUNNING:
        yield from _send(run, Notice(child.id, "resume", {}), "was not resumed with its caller", relatives)


def _stop(run: Run, child: Instance, relatives: Relatives) -> Iterator[Fault]:
    if not child.state.ended:
        reason = f"Nothing in the calling instance '{run.instance.id}' waits for it any more"
        notice = Notice(child.id, "terminate", {"reason": reason})
        yield from _send(run, notice, "goes on although nothing waits for it", relatives)


def _send(run: Run, notice: Notice, complaint: str, relatives: Relatives) -> Iterator[Fault]:
    is_being_told = any(isinstance(item, Notice) and item.target == notice.target for item in run.outbox)
    if not is_being_told and not relatives.is_on_its_way(notice.command, notice.target):
        run.outbox.append(notice)
        message = f"The called instance '{notice.target}' {complaint}."
        yield Fault(Kind.FAMILY, message, f"{notice.command} it")


def _give_up(run: Run, call: ChildCall) -> Fault:
    message = f"The called instance '{call.child_id}' is not there."
    run.calls.remove(call)
    run.facts_changed = True
    caller = run.activities.get(call.activity)
    if caller is None or caller.subject != call.id:
        return Fault(Kind.FAMILY, message, "stop waiting for it")
    caller.subject = None
    advice = "Find out what it did. A retry calls it anew."
    return Fault(Kind.FAMILY, message, open_incident(run, caller, f"{message} {advice}", tokens.begin))
