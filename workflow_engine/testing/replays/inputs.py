"""Picks from a family's inputs those that came from outside one instance and the instances that it called."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from workflow_engine.core.state import event_types
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.runtime.backtests.records import Course, Input, InputKind, Replayed
from workflow_engine.testing.replays.members import members_of

PASSED_DOWN = ("suspend", "resume")
"""The acts on a caller that also reach the instances that it has called."""
_BEGINNINGS = (InputKind.CREATE, InputKind.START)


def inputs_of(replayed: Replayed, instance_id: str) -> list[Input]:
    """What a caller did to the instance becomes a start, or an operator's act."""
    members, course = members_of(replayed.instances, instance_id), replayed.instances[instance_id]
    instance, callers = course.instance, set(_callers(replayed, instance_id))
    found = [_as_called(course)] if instance.parent_id else []
    for it in replayed.inputs:
        if it.instance_id in members:
            is_by_caller = it.kind in _BEGINNINGS and members[it.instance_id].instance.parent_id
            if not is_by_caller and it.details.get("sender") not in members:
                _add(found, it, has_started=bool(instance.started_at))
        elif it.instance_id in callers and it.name in PASSED_DOWN and it.kind is InputKind.ACT:
            found += [replace(it, instance_id=instance_id)] if it.at >= instance.created_at else []
    if instance.parent_id and instance.state is ProcessState.TERMINATED and instance.ended_at:
        at = sum(it.at <= instance.ended_at for it in found)
        reason = {"reason": instance.reason}
        found.insert(
            at, Input(InputKind.ACT, instance_id, instance.ended_at, name="terminate", details=reason)
        )
    return found


def _callers(replayed: Replayed, instance_id: str) -> Iterator[str]:
    while caller := replayed.instances[instance_id].instance.parent_id:
        yield (instance_id := caller)


def _as_called(course: Course) -> Input:
    instance = course.instance
    early = takewhile(lambda event: event[0] != event_types.INSTANCE_STARTED, course.events)
    written = (data for kind, _, _, data in early if kind == event_types.VARIABLE_SET)
    values = {it["name"]: it["value"] for it in written if it["name"] in instance.input_names}
    return Input(InputKind.START, instance.id, instance.created_at, instance.initiator, values=values)


def _add(found: list[Input], it: Input, *, has_started: bool) -> None:
    """Joins two inputs that one step brings about."""
    last = found[-1] if found and found[-1].at == it.at else None
    if it.kind is InputKind.CREATE and it.details["starts"] and has_started:
        found.append(replace(it, kind=InputKind.START))
    elif last and last.kind in _BEGINNINGS and it.kind is InputKind.START:
        found[-1] = replace(it, values={**last.values, **it.values}, actor=it.actor or last.actor)
    elif last and it.kind in (InputKind.MESSAGE, InputKind.SIGNAL) and _is_copy(it, last):
        reached = [*last.details.get("reached", [last.instance_id]), it.instance_id]
        found[-1] = replace(last, details={**last.details, "reached": reached})
    else:
        found.append(it)


def _is_copy(it: Input, other: Input) -> bool:
    """Whether they are one message or signal, which reached two instances."""
    is_alike = (it.kind, it.name, it.values) == (other.kind, other.name, other.values)
    is_new = it.instance_id not in other.details.get("reached", [other.instance_id])
    return is_alike and is_new and it.details.get("key") == other.details.get("key")
