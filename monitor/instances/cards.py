"""The contents of the instance page's cards."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

from django.db.models import Count
from django.urls import NoReverseMatch, reverse

from monitor.instances.buttons import route
from workflow_engine.core.evidence import numbering
from workflow_engine.core.operations import actions
from workflow_engine.core.operations.stages import StageState
from workflow_engine.core.state.places import multi_instance_around
from workflow_engine.core.state.records import Attempt, Incident, IncidentKind, Wait
from workflow_engine.core.state.run import Run
from workflow_engine.core.state.variables import local_values
from workflow_engine.queries.instance.sampling import Omitted
from workflow_engine.runtime.acts import offers
from workflow_engine.runtime.inspection.replay import Replay
from workflow_engine.runtime.inspection.stages import Action, Stage, blocked_in
from workflow_engine.runtime.inspection.why.waits import is_held_back
from workflow_engine.runtime.snapshots import AttemptView, IntentView, SubscriptionView
from workflow_engine.store import models
from workflow_engine.store.database.tables import cause_of

T = TypeVar("T")
Data = dict[str, Any]
FEW = 10
INPUTS_NAMED = 3
MOST_VARIABLES = 500

HEADLINES: dict[str, str] = {
    "unknown": "The outcome of {} is unknown",
    IncidentKind.EXPRESSION: "An expression of {} cannot be evaluated",
    IncidentKind.NO_WAY_OUT: "{} has no way out",
    IncidentKind.TASK_FAILED: "{} failed",
    IncidentKind.DISCREPANCY: "The result of {} was not accepted",
    IncidentKind.CONTRADICTION: "A late report contradicts what is known of {}",
    IncidentKind.STALE: "The evidence of {} is stale",
    IncidentKind.REPEAT: "{} would repeat an effect that has happened",
    IncidentKind.STUCK: "{} cannot go on",
    IncidentKind.RUNAWAY: "A loop through {} has run away",
    IncidentKind.CALL: "The call of {} failed",
    IncidentKind.ASSIGNMENT: "Nobody can do {}",
    IncidentKind.ENGINE: "The instance cannot go on",
    IncidentKind.HUNG: "{} is taking too long",
}


class Some(Generic[T]):
    """The first of many, and how many more there are."""

    def __init__(self, first: Sequence[T], total: int) -> None:
        self.first, self.total, self.more = first, total, total - len(first)

    def __iter__(self) -> Iterator[T]:
        return iter(self.first)

    def __bool__(self) -> bool:
        return bool(self.total)


def headline(kind: str, title: str) -> str:
    return HEADLINES.get(kind, "An incident at {}").format(title)


def beyond(headline: str, message: str) -> str:
    """What a message adds to its headline."""
    return message.removeprefix(f"{headline}: ").removeprefix(f"{headline}. ")


def problems(run: Run, omitted: Omitted, node_id: str | None = None) -> Some[Data]:
    """Unknown outcomes, then incidents."""
    incidents = [found for found in run.incidents.all() if node_id in (None, found.node_id)]
    told = {incident.attempt for incident in incidents}
    doubts = [
        a for a in run.unsettled() if not a.waived and a.id not in told and node_id in (None, a.node_id)
    ]
    cards = [_doubt(run, attempt) for attempt in doubts[:FEW]]
    shown = incidents[: FEW - len(cards)]
    causes = [cause_of(incident, run.instance) for incident in shown]
    others = models.Incident.objects.filter(cause__in=causes).exclude(instance__id=run.instance.id)
    alike = dict(others.values_list("cause").annotate(Count("instance", distinct=True)))
    cards += [
        _incident(run, incident) | {"cause": cause, "alike": alike.get(cause)}
        for incident, cause in zip(shown, causes, strict=True)
    ]
    unread = omitted.problems.total() if node_id is None else omitted.problems[node_id]
    return Some(cards, len(doubts) + len(incidents) + unread)


def _card(
    run: Run, node_id: str, attempt: Attempt | None, places: list[actions.Position], *useless: str
) -> Data:
    allowed = [offer for position in places for offer in actions.offers(run, position)]
    offered = [Action.of(run, offer) for offer in allowed if offer.name not in ("revoke", *useless)]
    view = AttemptView.of(run.instance, attempt, run.graph) if attempt else None
    return {
        "node_id": node_id,
        "attempt": view,
        "item": _item(run, attempt) if attempt and attempt.path else {},
        "attempt_label": numbering.label(run, attempt) if attempt else "",
        "buttons": offers.on_stage(run, offered, node_id, each=True),
    }


def _item(run: Run, attempt: Attempt) -> dict[str, Any]:
    """What tells it from the other items: the loops' own variables, or else its inputs."""
    loops = [node.for_each for id_ in attempt.path or () if (node := run.graph.nodes.get(id_))]
    known = {**local_values(run, run.activities.get(attempt.activity)), **(attempt.context or {})}
    named = {loop.as_: known[loop.as_] for loop in loops if loop and loop.as_ and loop.as_ in known}
    return named or dict(islice((attempt.inputs or {}).items(), INPUTS_NAMED))


def _doubt(run: Run, attempt: Attempt) -> Data:
    return _card(run, attempt.node_id, attempt, [actions.position_of(run, attempt)]) | {
        "id": f"attempt-{attempt.id}",
        "state": "unknown",
        "headline": headline("unknown", run.title(attempt.node_id) + numbering.item(attempt)),
        "message": attempt.error,
        "advice": "The call may or may not have taken effect, so the engine will not make it again.",
        "at": attempt.ended_at,
    }


def _incident(run: Run, incident: Incident) -> Data:
    attempt, token = run.attempts.get(incident.attempt), run.activities.get(incident.activity)
    if token and token.node_id == incident.node_id:
        attempt = attempt or run.attempts.get(token.attempt)
        places = [actions.Position(token.node_id, token, attempt)]
    else:
        places = [actions.position_of(run, attempt)] if attempt else actions.positions(run, incident.node_id)
    if attempt and attempt.subject and attempt.discrepancy:  # the fault may lie with what was verified
        places.append(actions.position_of(run, run.attempts[attempt.subject]))
    title = run.title(incident.node_id)
    words = headline(incident.kind, title + (numbering.item(attempt) if attempt else ""))
    # A verifier would confirm what the stage did with the old values, which is not in doubt.
    useless = ["verify"] * (incident.kind is IncidentKind.STALE)
    return _card(run, incident.node_id, attempt, places, *useless) | {
        "id": f"incident-{incident.id}",
        "state": {IncidentKind.STALE: "stale", IncidentKind.REPEAT: "blocked"}.get(incident.kind, "failed"),
        "headline": words,
        "message": beyond(words, beyond(headline(incident.kind, title), incident.message)),
        "at": incident.created_at,
    }


def blocked(run: Run, omitted: Omitted, stages: dict[str, Stage]) -> Some[Data]:
    found = blocked_in(run, stages)
    cards = [
        {"label": it.label, "reasons": it.reasons[:FEW], "buttons": offers.on_stage(run, it.actions)}
        for it in found[:FEW]
    ]
    unread = sum(
        n for (node_id, wait), n in omitted.waiting.items() if wait == Wait.BLOCKED and node_id not in stages
    )
    return Some(cards, len(found) + unread)


def _last_visits(replay: Replay) -> dict[str, str]:
    return {visit.node_id: visit.state for visit in replay.visits.values() if not visit.removed}


def _stage_badge(run: Run, stage: Stage, last_visit: str | None) -> tuple[str, str] | None:
    """A state and its word. To the engine a stage is pending whenever it has neither token nor result."""
    if stage.state is not StageState.PENDING:
        return stage.state, ""
    if stage.waived:
        return None
    if last_visit == "cancelled" or stage.attempts:
        return "terminated", "Withdrawn"
    if last_visit not in (None, "active"):
        return "pending", "Passed without a run"
    return "pending", "Not reached" if run.instance.state.ended else "Pending"


def stage_rows(run: Run, replay: Replay, omitted: Omitted, stages: Mapping[str, Stage]) -> list[Data]:
    rows, visits = [], _last_visits(replay)
    for stage in stages.values():
        last = stage.attempts[-1] if stage.attempts else None
        intent = run.intents.get(last.number) if last else None
        is_evidence = stage.node_id in run.graph.evidence_stages
        tries = len(stage.attempts) + omitted.attempts[stage.node_id]
        rows.append(
            {"stage": stage, "last": last, "tries": tries, "intent": intent, "is_evidence": is_evidence}
            | {"repeats": bool(multi_instance_around(run.graph, stage.node_id))}
            | {"badge": _stage_badge(run, stage, visits.get(stage.node_id))}
        )
    return rows


def variables(run: Run, replay: Replay, *, unfilled: bool = True) -> Some[Data]:
    required = {v.name for v in run.graph.process.variables if v.required and unfilled}
    rows = [
        {
            "name": name,
            "last": changes[-1],
            "changes": list(reversed(changes)),
            "unfilled": name in required and changes[-1].data["value"] is None,
        }
        for name, changes in islice(sorted(replay.variables.items()), MOST_VARIABLES)
    ]
    return Some(rows, len(replay.variables))


def subscriptions(run: Run, omitted: Omitted) -> Some[tuple[SubscriptionView, bool]]:
    """Each with whether its event has happened already, during a suspension."""
    found = [subscription for subscription in run.subscriptions.all() if subscription.node_id]
    return Some(
        [(SubscriptionView.of(run, it), is_held_back(run, it)) for it in found[: 2 * FEW]],
        len(found) + omitted.subscriptions,
    )


def intents(run: Run) -> Some[IntentView]:
    found = run.intents.all()
    return Some([IntentView.of(run.instance, it, run.attempts[it.id]) for it in found[-FEW:]], len(found))


def children(run: Run, replay: Replay) -> Some[models.Instance]:
    total = sum(visit.child_id is not None for visit in replay.visits.values())
    rows = models.Instance.objects.filter(parent_id=run.instance.id).order_by("-attention", "-serial")
    first = list(rows[:FEW]) if total else []
    return Some(first, max(total, len(first)) if len(first) == FEW else len(first))


def decisions(replay: Replay) -> list[Data]:
    found = []
    for fact in replay.decisions:
        matched = ",".join(str(rule["number"]) for rule in fact.data["rules"])
        try:
            url = reverse("interlock_designer:decision", args=[fact.data["decision"]])
            url += f"?{urlencode({'version': fact.data['version'], 'rules': matched})}"
        except NoReverseMatch:
            url = ""
        found.append({"fact": fact, "url": url, "steps": [*fact.data["required"], fact.data]})
    return found


def element(run: Run, replay: Replay, omitted: Omitted, node_id: str, stage: Stage | None) -> Data:
    """All about one node."""
    tokens = run.activities.find("node_id", node_id)
    attempts = stage.attempts if stage else []
    newest = [(view, numbering.label(run, run.attempts[view.number])) for view in attempts[::-1][:FEW]]
    return {
        "node": run.graph.nodes[node_id],
        "kind": run.graph.nodes[node_id].kind.replace("_", " ").capitalize(),
        "stage": stage,
        "badge": stage and _stage_badge(run, stage, _last_visits(replay).get(node_id)),
        "repairs": offers.on_node(run, node_id),
        "buttons": offers.on_stage(run, stage.actions, node_id) if stage else [],
        "attempts": Some(newest, len(attempts) + omitted.attempts[node_id]),
        "locals": [
            {"scope": f"{node_id}@{token.id}", "name": name, "value": value}
            for token in [token for token in tokens if token.variables][:FEW]
            for name, (value, _) in (token.variables or {}).items()
        ],
    }


def links(run: Run) -> Data:
    instance = run.instance
    return {
        "process": route("interlock_monitor:process", instance.definition_id),
        "simulation": route("interlock_designer:simulate_instance", instance.id),
    }
