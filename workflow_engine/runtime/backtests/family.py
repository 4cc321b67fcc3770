"""Starts the called instances of a replay, and carries the notices between its members."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from workflow_engine.core import notices
from workflow_engine.core.operations import commands
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.outbox import Notice, Spawn
from workflow_engine.core.state.records import Instance
from workflow_engine.definition.graph import Graph
from workflow_engine.runtime.backtests.member import Family, Member
from workflow_engine.runtime.backtests.past import Past
from workflow_engine.runtime.backtests.records import InputKind
from workflow_engine.runtime.transactions.family import STOPS


def outermost(family: Family, past: Past) -> Member:
    was = past.instance
    graph = _graph(family, past, None)
    # One that a template gave is computed again, if the draft has another.
    template = (past.first_graph or past.graph).process.business_key
    key = None if template and graph.process.business_key != template else was.business_key
    instance = _like(
        past,
        was.created_at,
        initiator=was.initiator,
        requester=was.requester,
        business_key=key,
        start_key=was.start_key,
    )
    return Member(family, past, instance, graph)


def called(caller: Member, spawn: Spawn) -> Member:
    family, parent, now = caller.family, caller.run.instance, caller.run.now
    if past := family.pasts.get(spawn.child_id):
        graph = _graph(family, past, spawn.version_label)
    else:
        graph = family.versions.to_call(spawn.process, spawn.version_label) or caller.host.graph_of(
            spawn.process
        )  # type: ignore[assignment]
        blank = Instance(
            spawn.child_id, spawn.origin.seed or "", spawn.process, 0, "", now, now, seed=spawn.origin.seed
        )
        past = Past(blank, [], {}, graph)
        family.has_strayed = True
    instance = _like(
        past,
        now,
        initiator=parent.initiator,
        requester=parent.requester,
        title=parent.title,
        business_key=spawn.business_key,
        parent_id=parent.id,
        parent_call=spawn.call,
        depth=parent.depth + 1,
        caller_processes=[*parent.caller_processes, parent.definition_id],
        item_keys=spawn.items,
        input_names=list(spawn.variables),
        caller_catches_refusal=spawn.catches_refusal,
    )
    instance.fenced = spawn.origin.fenced
    member = Member(family, past, instance, graph)
    if member.coming:
        member.coming.popleft()  # its creation, which is its caller's doing
    commands.create(member.run, spawn.variables)
    member.end()
    member.mailbox.append(Notice(member.id, "start", {"hops": spawn.hops}))
    return member


def _graph(family: Family, past: Past, label: str | None) -> Graph:
    if past.first_graph:
        return past.first_graph
    process = past.instance.definition_id
    if label and label != past.graph.process.version:
        return family.versions.to_call(process, label) or past.graph
    return family.versions.draft_of(process, label) or past.graph


def _like(past: Past, now: datetime, **fields: Any) -> Instance:
    was = past.instance
    number = past.history[0].events[0][3]["version"] if past.first_graph else was.definition_version
    identity = was.id, was.uid, was.definition_id, number, was.definition_digest
    return Instance(*identity, now, now, seed=was.seed, fenced=past.born_fenced, **fields)


def post(sender: Member, notice: Notice) -> Member | None:
    members = sender.family.members
    if (receiver := members.get(notice.target)) is None:
        return None
    if notice.command == "doubt" and notice.arguments["doubt"]["call"]:
        # The core takes the call's id from the called instance's, which here is the recorded one.
        below = sender.run.instance
        while below.parent_id and below.parent_id != receiver.id:
            below = members[below.parent_id].run.instance
        doubt = {**notice.arguments["doubt"], "call": below.parent_call}
        notice = Notice(notice.target, notice.command, {**notice.arguments, "doubt": doubt})
    receiver.mailbox.append(notice)
    return receiver


def due_now(member: Member) -> int:
    """Return how many of its notices need not wait for the moment at which history shows their arrival."""
    if member.family.has_strayed:
        return len(member.mailbox)
    if member.coming and member.coming[0].kind is InputKind.WAKE:
        return 0
    shown = (
        at
        for at, notice in enumerate(member.mailbox)
        if _would_show(member, notice.command, notice.arguments)
    )
    return next(shown, len(member.mailbox))


def _would_show(member: Member, command: str, arguments: Mapping[str, Any]) -> bool:
    run, state = member.run, member.run.instance.state
    if command in ("child_ended", "child_escalated"):
        call = run.calls.get(arguments["call"])
        return bool(
            call
            and (caller := run.activities.get(call.activity))
            and caller.subject == call.id
            and member.is_running
        )
    return {
        "start": state is ProcessState.CREATED,
        "terminate": not state.ended,
        "suspend": member.is_running,
        "resume": run.instance.suspended_by_parent,
        "release": run.instance.fenced,
        "escalation_heard": member.is_running,
    }.get(command, False)


def stops_from_above(member: Member) -> list[Notice]:
    """An instance does not wait for these to be passed down to it."""
    found: list[Notice] = []
    while parent_id := member.run.instance.parent_id:
        member = member.family.members[parent_id]
        found += [notice for notice in member.mailbox if notice.command in STOPS]
    return found


def deliver(member: Member, count: int) -> None:
    taken, member.mailbox = member.mailbox[:count], member.mailbox[count:]
    for notice in taken:
        member.family.allowance.take_step()
        notices.apply(member.run, notice)
