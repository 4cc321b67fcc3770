"""Holds a token back, says why, and asks for what it waits for: a fresh run, or an operator."""

from collections.abc import Sequence

from workflow_engine.core import incidents, tokens, variables
from workflow_engine.core.evidence import currency
from workflow_engine.core.evidence.currency import Gap, Lack
from workflow_engine.core.places import nearest_live_scope, tokens_in_lane
from workflow_engine.core.records import ROOT, Activity, Attempt, IncidentKind, IntentState, Role, Wait
from workflow_engine.core.run import Run, StepFunction, Stuck
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.model import Effect, Kind


def block(run: Run, seeker: Activity, gaps: Sequence[Gap], resume: StepFunction) -> None:
    """`resume` is run again whenever the facts change."""
    reasons = list(dict.fromkeys(gap.sentence(run, seeker.node_id) for gap in gaps))
    if seeker.wait is not Wait.BLOCKED or reasons != list(seeker.reasons):
        run.emit("activity.blocked", seeker, reasons=reasons)
    run.hold(seeker, Wait.BLOCKED)
    seeker.reasons, seeker.resume = reasons, [resume.__name__]
    if run.agenda:
        run.facts_changed = True  # tokens under way may yet bring the evidence: decide when they rest
    else:
        _demand(run, seeker, gaps)


def unblock(run: Run, seeker: Activity) -> None:
    if seeker.wait is Wait.BLOCKED:
        run.hold(seeker, None)
        seeker.reasons, seeker.resume = (), None
        _ask_operator(run, seeker, {})
        run.emit("activity.unblocked", seeker)


def _demand(run: Run, seeker: Activity, gaps: Sequence[Gap]) -> None:
    requests: dict[tuple[str, int | None], Stuck] = {}
    for gap in gaps:
        if gap.stage is None:
            continue
        sentence = gap.sentence(run, seeker.node_id)
        if gap.lack is Lack.STALE and gap.attempt:
            if stale := _refresh(run, seeker, gap.attempt):
                advice = f"{run.title(stale.node_id)} is not run again by the engine: rerun it, or waive it."
                requests[stale.node_id, stale.id] = Stuck(
                    IncidentKind.STALE, f"{sentence}. {advice}", None, stale.id
                )
        elif not (gap.cause and gap.cause.unsettled) and not _may_yet_run(run, seeker, gap.stage):
            advice = f"No token can still reach {run.title(gap.stage)}: waive it, or terminate the instance."
            requests[gap.stage, None] = Stuck(IncidentKind.STUCK, f"{sentence}. {advice}")
    _ask_operator(run, seeker, requests)


def _ask_operator(run: Run, seeker: Activity, requests: dict[tuple[str, int | None], Stuck]) -> None:
    for incident in incidents.held_by(run, seeker):
        is_request = incident.kind in (IncidentKind.STALE, IncidentKind.STUCK)
        if is_request and not requests.pop((incident.node_id, incident.attempt), None):
            incidents.resolve(run, incident)
    for (node_id, _), stuck in requests.items():
        incidents.record(run, stuck, node_id, seeker.id)


def _refresh(run: Run, seeker: Activity, attempt: Attempt) -> Attempt | None:
    """Run a stale stage again in place. Returns the attempt that an operator must decide on instead."""
    if attempt.unsettled or tokens_in_lane(run, attempt.node_id, attempt.path):
        return None
    subject = run.attempts.get(attempt.subject)
    if subject:
        # Verifying again is pointless until the verified stage itself is in order.
        subject = currency.latest_beside(run, subject)
        if tokens_in_lane(run, subject.node_id, subject.path):
            return None
        gap = currency.flaw(run, subject)
        if gap and gap.lack is not Lack.UNKNOWN:
            return None if gap.lack is Lack.RUNNING else _refresh(run, seeker, subject)
    if has_effect(run, attempt) or seeker.hops > tokens.MAX_HOPS:
        return attempt
    seeker.hops += 1  # stages that keep making each other stale are a loop like any other
    token = token_in_place(run, attempt, attempt.node_id, seeker.hops)
    token.subject = subject.id if subject else None
    run.later(tokens.arrive, token)
    return None


def has_effect(run: Run, attempt: Attempt) -> bool:
    intent = run.intents.get(attempt.id)
    delivered = intent is not None and intent.state is IntentState.ACKNOWLEDGED
    return delivered or attempt.effect is not Effect.NONE


def token_in_place(run: Run, attempt: Attempt, node_id: str, hops: int = 0) -> Activity:
    """A token for a stage to run where `attempt` ran, even if the scopes around it have ended."""
    scope = nearest_live_scope(run, attempt)
    alive = variables.local_values(run, scope)
    frozen = {name: value for name, value in (attempt.context or {}).items() if name not in alive}
    return tokens.create(
        run, scope, node_id, hops, role=Role.IN_PLACE, path=attempt.path, origin=attempt.scopes, frozen=frozen
    )


def _may_yet_run(run: Run, seeker: Activity, stage: str) -> bool:
    graph = run.graph
    around = {stage, *graph.ancestors(stage)} - {TOP}
    if seeker.id != ROOT and any(graph.nodes[name].kind is Kind.EVENT_SUBPROCESS for name in around):
        return True
    waiting = {activity.node_id for activity in run.lineage(seeker)}
    return any(
        node_id in around or any(graph.edges[edge].target in around for edge in graph.downstream(node_id))
        for node_id in run.instance.tokens
        if node_id not in waiting
    )
