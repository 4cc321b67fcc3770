"""Incidents. An incident makes one token wait for an operator, while the other tokens go on."""

from workflow_engine.core.state import event_types
from workflow_engine.core.state.records import ROOT, Activity, Incident, IncidentKind, Step, Wait
from workflow_engine.core.state.run import Run, Stuck


def stop_token(run: Run, activity: Activity, stuck: Stuck, retry: Step) -> None:
    run.set_wait(activity, Wait.INCIDENT)
    open_incident(run, activity, stuck, retry)


def open_incident(run: Run, activity: Activity, stuck: Stuck, retry: Step | None) -> None:
    record(run, stuck, activity.node_id, activity.id, retry)
    if run.graph.process.on_incident == "fail":
        run.agenda.appendleft(["fail_instance", ROOT, stuck.message])


def record(run: Run, stuck: Stuck, node_id: str, activity: int | None, retry: Step | None = None) -> None:
    """Open an incident, ignoring `on_incident`. `retry` is a step without its activity id."""
    incident = Incident(run.next_id(), stuck.kind, node_id, stuck.message, run.now, activity, stuck.attempt)
    incident.retry = retry
    run.incidents.add(incident)
    run.facts_changed = True
    data = {"incident": incident.id, "kind": stuck.kind.value, "message": stuck.message}
    if stuck.attempt:
        data["attempt"] = stuck.attempt
    run.events.append((event_types.INCIDENT_OPENED, node_id or None, activity or None, data))


def held_by(run: Run, activity: Activity, kind: IncidentKind | None = None) -> list[Incident]:
    return [found for found in run.incidents.find("activity", activity.id) if kind in (None, found.kind)]


def resolve(run: Run, incident: Incident) -> None:
    run.incidents.remove(incident)
    node_id, activity = incident.node_id or None, incident.activity or None
    run.events.append((event_types.INCIDENT_RESOLVED, node_id, activity, {"incident": incident.id}))


def release(run: Run, activity: Activity) -> None:
    """Resolve a token's incidents. One about an unsettled attempt stays open without its token."""
    for incident in held_by(run, activity):
        attempt = run.attempts.get(incident.attempt)
        if incident.kind is IncidentKind.DISCREPANCY and attempt and attempt.unsettled and not attempt.waived:
            incident.activity = incident.retry = None
        else:
            resolve(run, incident)


def retry(run: Run, incident: Incident) -> None:
    activity = run.activities[incident.activity]
    resolve(run, incident)
    activity.hops = 0
    if activity.wait is Wait.INCIDENT and not held_by(run, activity):
        run.set_wait(activity, None)
    if incident.retry:
        name, *arguments = incident.retry
        run.inbox.append([name, activity.id, *arguments])
