"""Repeats what operators did. Each act goes to the counterpart of the token or attempt that it was for.

Who did it is not checked again. An act that the draft has no use for yet waits until it has.
"""

from collections.abc import Callable
from datetime import datetime
from typing import TypeVar

from workflow_engine.core.elements import user_task
from workflow_engine.core.flow import blocking, fence
from workflow_engine.core.operations import (
    actions,
    choosing,
    commands,
    migration,
    releasing,
    repairs,
    requests,
    resolutions,
    waivers,
)
from workflow_engine.core.state import event_types
from workflow_engine.core.state.lifecycle import TRANSITIONS
from workflow_engine.core.state.records import ROOT, Activity, Attempt, Outcome
from workflow_engine.definition.model import EventType, Node
from workflow_engine.errors import WorkflowError
from workflow_engine.runtime.backtests.records import Input, StopKind
from workflow_engine.runtime.backtests.replay import stops
from workflow_engine.runtime.backtests.replay.member import Member
from workflow_engine.runtime.operations.migrating import full_mapping

T = TypeVar("T")

_AFTER_THE_END = ("settle", "waive", "revoke", "acknowledge", "fence", "release")


class _NotApplicable(Exception):
    """The act has no place in the replay, now or later."""


def apply(member: Member, act: Input) -> bool:
    """Return False if it is to be tried again later."""
    if member.run.instance.state.ended and act.name not in _AFTER_THE_END:
        return True
    token, attempt = member.pairs.token_id(act.activity), member.pairs.replayed.get(act.attempt or 0)
    try:
        _ACTS[act.name](member, act)
    except WorkflowError:
        return False
    except _NotApplicable:
        return True
    member.note(act, token or None, attempt.id if attempt else None)
    return True


def _needed(found: T | None) -> T:
    if found is None:
        raise WorkflowError("The replay has not come so far.")
    return found


def _token(member: Member, act: Input) -> Activity:
    return _needed(member.pairs.token(act.activity))


def _attempt(member: Member, act: Input) -> Attempt:
    attempt = _needed(member.pairs.replayed.get(act.attempt or 0))
    if attempt.activity in member.stopped:  # it was about the call that was really made
        raise _NotApplicable
    return attempt


def _node(member: Member, act: Input) -> Node:
    return _needed(member.run.graph.nodes.get(act.node_id or ""))


def _scope(member: Member, act: Input) -> Activity | None:
    return member.pairs.token(act.details["scope"]) if act.details["scope"] else None


def _require_answers(member: Member, token: Activity | None) -> None:
    if token and stops.stop_unanswered(member, token, member.run.now):
        raise _NotApplicable


def _transition(member: Member, act: Input) -> None:
    run, name = member.run, "terminate" if act.name == "withdraw" else act.name
    if run.instance.state not in TRANSITIONS[name].sources:
        raise _NotApplicable
    if TRANSITIONS[name].target.ended:
        _require_answers(member, run.activities.get(ROOT))
        commands.check_transition(run, name)
    if act.name == "withdraw":
        is_edited = run.graph.process.access.withdraw != member.own.process.access.withdraw
        called = [it.run.instance for it in member.family.members.values() if it is not member]
        if (is_edited or member.family.has_diverged) and requests.obstacle(run, called):
            raise _NotApplicable
        run.instance.withdrawn = True
    getattr(commands, name)(run, act.details.get("reason"))


def _set_variables(member: Member, act: Input) -> None:
    scopes = act.details["scopes"]
    tokens = {scope: _needed(member.pairs.token(scope)) for scope in scopes.values()}
    for scope in dict.fromkeys(map(scopes.get, act.values)):
        values = {name: value for name, value in act.values.items() if scopes.get(name) == scope}
        commands.edit_variables(member.run, values, tokens.get(scope), act.details["reason"])


def _settle(member: Member, act: Input) -> None:
    attempt = _attempt(member, act)
    outcome, result = Outcome(act.details["outcome"]), act.details.get("result")
    resolutions.check_settle(member.run, attempt, outcome, result, True)
    resolutions.settle(
        member.run, attempt, outcome, act.details["note"], result, bool(act.details.get("forced"))
    )


def _revoke(member: Member, act: Input) -> None:
    resolutions.check_revoke(member.run, attempt := _attempt(member, act))
    resolutions.revoke(member.run, attempt, act.details["reason"])


def _retry(member: Member, act: Input) -> None:
    run, reason, visit = member.run, act.details.get("reason"), member.past.visits.get(act.activity or ROOT)
    token = member.pairs.token(act.activity)
    if token is None and (subject := _verified(member, act)):
        resolutions.verify(run, subject.activity, reason)
        return
    token = _needed(token)
    actor, run.actor = run.actor, None  # or else the core would ask whether they are excluded
    try:
        kinds = [it["kind"] for it in (visit.incidents or {}).values()] if visit else []
        if run.user_tasks.get(token.attempt) and not actions.retryable(run, token):
            # The accounts of that time, which a replay lacks, left nobody to do it.
            if "assignment" not in kinds or not _was_withdrawn(member, token):
                raise _NotApplicable
            run.queue_input(user_task.reopen_task, token)
        else:
            resolutions.retry(run, token.id, reason)
    finally:
        run.actor = actor


def _was_withdrawn(member: Member, token: Activity) -> bool:
    recorded = member.pairs.recorded.get(token.attempt or 0)
    return bool(recorded and (recorded.error or "").startswith("Opened again"))


def _verified(member: Member, act: Input) -> Attempt | None:
    """`verify` is recorded as the retry of a token that it makes. Return the attempt which that was for."""
    if "verifies" in act.details:
        return member.pairs.replayed.get(act.details["verifies"])
    node, visit = member.run.graph.nodes.get(act.node_id or ""), member.past.visits.get(act.activity or ROOT)
    if not (node and node.verifies) or (visit and visit.moves < act.moves):
        return None
    for recorded in member.past.attempts.values():
        if recorded.activity == act.activity:
            return member.pairs.replayed.get(recorded.subject or 0)
    offers = actions.at_stage(member.run, node.verifies)
    return next(
        (member.run.attempts[it.attempt] for it in offers if it.name == "verify" and not it.activity), None
    )


def _rerun(member: Member, act: Input) -> None:
    run, reason = member.run, act.details.get("reason")
    if act.attempt and any(event[0] == event_types.STAGE_RERUN for event in run.events):
        # One command chose all its items first. The rerun of one may have brought the others up to date.
        attempt = _attempt(member, act)
        if not any(
            it[0] == event_types.STAGE_RERUN and it[3].get("attempt") == attempt.id for it in run.events
        ):
            resolutions.rerun_positions(run, [actions.Position(attempt.node_id, None, attempt)], reason)
        return
    target = _attempt(member, act).activity if act.attempt else _token(member, act).id
    resolutions.rerun(run, target or _node(member, act).id, reason)


def _waive(member: Member, act: Input) -> None:
    run, reason = member.run, act.details["reason"]
    if attempt := member.pairs.replayed.get(act.attempt or 0):
        candidates = [actions.position_of(run, attempt)]
    elif token := member.pairs.token(act.activity) if act.activity else None:
        candidates = [actions.Position(token.node_id, token, run.attempts.get(token.attempt))]
    else:
        candidates = [it for it in actions.positions(run, act.node_id or "") if not (it.token or it.attempt)]
    offered = (it for it in candidates if any(offer.name == "waive" for offer in actions.offers(run, it)))
    waivers.grant(run, _needed(next(offered, None)), reason)
    blocking.recheck_all(run)


def _acknowledge(member: Member, act: Input) -> None:
    intent = _needed(member.run.intents.get(_attempt(member, act).id))
    resolutions.acknowledge(member.run, intent.id, act.details.get("reason"))


def _move_timer(member: Member, act: Input) -> None:
    run, owner = member.run, _token(member, act)
    timers = [
        it
        for it in run.subscriptions.find("owner", owner.id)
        if it.node_id == act.node_id and it.type is EventType.TIMER and it.job
    ]
    due = datetime.fromisoformat(act.details["after"])
    repairs.move_timer(run, timer := _needed(next(iter(timers), None)), due, act.details["reason"])
    # A new id has the job planned anew.
    job = run.jobs[timer.job]
    run.jobs.remove(job)
    timer.job = run.schedule(job.kind, job.target, due)


def _choose(member: Member, act: Input) -> None:
    choosing.choose(member.run, _node(member, act), _needed(_scope(member, act)), act.details["reason"])


def _finish(member: Member, act: Input) -> None:
    choosing.check_finish(member.run, scope := _token(member, act))
    _require_answers(member, scope)
    choosing.finish(member.run, scope, act.details["reason"])


def _add_token(member: Member, act: Input) -> None:
    _needed(member.run.activities.get(ROOT))
    repairs.check_add(member.run, node := _node(member, act), scope := _scope(member, act))
    repairs.add_token(member.run, node, scope, act.details["reason"])


def _move_token(member: Member, act: Input) -> None:
    run, source = member.run, act.details["source"]
    # One that has completed its node and cannot leave it is moved without being cancelled.
    done = (it for it in run.activities.find("node_id", act.details["before"]) if it.done)
    token = _needed(member.pairs.token(source) if source else next(done, None))
    repairs.check_move(run, token, node := _node(member, act))
    _require_answers(member, token)
    repairs.move_token(run, token, node, act.details["reason"])


def _cancel_token(member: Member, act: Input) -> None:
    repairs.check_cancel(member.run, token := _token(member, act))
    _require_answers(member, token)
    repairs.cancel_token(member.run, token, act.details["reason"])


def _migrate(member: Member, act: Input) -> None:
    """The draft stands in for the version on which the instance ended."""
    run, details, instance = member.run, act.details, member.run.instance
    recorded = {key: details[key] for key in ("before", "after", "mapping", "reason")}
    if not member.family.first_graph(member.past):
        run.emit(event_types.INSTANCE_MIGRATED, **recorded)
        instance.definition_version = member.past.instance.definition_version
        raise _NotApplicable
    new = (details["is_last"] and member.family.versions.draft_of(instance.definition_id)) or details["graph"]
    renamed = details["mapping"].items()
    overrides = {
        name: to for name, to in renamed if name in run.graph.nodes and (to is None or to in new.nodes)
    }
    mapping = full_mapping(run.graph, new, overrides)
    member.own = details["graph"]
    if migration.obstacles(run, new, mapping):
        member.stop(
            StopKind.MIGRATION, None, "It could not migrate as it did.", next(iter(instance.tokens), None)
        )
        member.stopped.update(token.id for token in run.activities.all())
        member.coming.clear()
        raise _NotApplicable
    run.emit(event_types.INSTANCE_MIGRATED, **recorded)
    migration.apply(run, new, mapping, details["after"])
    if new is not details["graph"]:
        member.family.result.migrated_at[member.id] = {token.node_id for token in run.activities.all()}
    instance.definition_version = (
        member.past.instance.definition_version if details["is_last"] else details["after"]
    )


_ACTS: dict[str, Callable[[Member, Input], None]] = {
    **dict.fromkeys(("suspend", "resume", "complete", "terminate", "fail", "withdraw"), _transition),
    "set_variables": _set_variables,
    "settle": _settle,
    "revoke": _revoke,
    "retry": _retry,
    "rerun": _rerun,
    "waive": _waive,
    "acknowledge": _acknowledge,
    "move_timer": _move_timer,
    "choose": _choose,
    "finish": _finish,
    "add_token": _add_token,
    "move_token": _move_token,
    "cancel_token": _cancel_token,
    "migrate": _migrate,
    "fence": lambda member, act: fence.apply(member.run),
    "release": lambda member, act: releasing.release_if_fenced(member.run, act.details.get("reason")),
}
