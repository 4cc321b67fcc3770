"""Finds rows that belong to a token that is missing, or that does not refer to them."""

from collections.abc import Iterator

from workflow_engine.core.evidence import attempts, freshness, outcomes
from workflow_engine.core.flow import subscriptions, tokens
from workflow_engine.core.state import incidents
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import ROOT, Activity, Job, JobKind, Outcome, Wait
from workflow_engine.core.state.run import Run
from workflow_engine.definition.graph import TOP
from workflow_engine.runtime.maintenance.doctor.faults import Fault, Kind


def check(run: Run) -> Iterator[Fault]:
    yield from _check_tokens(run)
    for subscription in run.subscriptions.all():
        if run.activities.get(subscription.owner) is None:
            subscriptions.unsubscribe(run, [subscription])
            yield _orphan(f"The {subscription.type} subscription of {run.title(subscription.node_id)}")
    for task in run.user_tasks.all():
        token = run.activities.get(task.activity)
        if token is None or token.attempt != task.id or run.attempts.get(task.id) is None:
            run.user_tasks.remove(task)
            yield _orphan(f"The user task {task.label}")
    for incident in run.incidents.all():
        if incident.activity is not None and run.activities.get(incident.activity) is None:
            incidents.resolve(run, incident)
            yield _orphan(f"The incident at {run.title(incident.node_id)}")
    for owner in dict.fromkeys(item.owner for item in run.items.all()):
        if run.activities.get(owner) is None:
            for item in run.items.find("owner", owner):
                run.items.remove(item)
            yield _orphan("A multi-instance activity's collection")
    for latest in run.latest.all():
        if run.attempts.get(latest.attempt) is None:
            run.latest.remove(latest)
            run.facts_changed = True
            message = f"The evidence of {run.title(latest.node_id)} names an attempt that is not there."
            yield Fault(Kind.WAIT_WITHOUT_TOKEN, message, "treat the stage as one that has not run")
    for job in run.jobs.all():
        if not _is_wanted(run, job):
            run.jobs.remove(job)
            yield _orphan(f"The {job.kind} job {job.id}")
    yield from _check_attempts(run)


def _orphan(what: str) -> Fault:
    return Fault(Kind.WAIT_WITHOUT_TOKEN, f"{what} belongs to no token.", "remove it")


def _check_tokens(run: Run) -> Iterator[Fault]:
    live = run.activities.all()
    if run.instance.state.ended or run.instance.state is ProcessState.CREATED:
        for token in live:
            run.activities.remove(token)
        run.instance.tokens, run.instance.blocked = {}, 0
        if live:
            message = f"It is {run.instance.state}, and yet has tokens."
            yield Fault(Kind.WAIT_WITHOUT_TOKEN, message, "remove them")
        return
    if run.activities.get(ROOT) is None:
        inside = [token for token in live if token.parent == ROOT]
        root = Activity(ROOT, TOP, entered_at=run.instance.started_at, subscribed=True)
        root.live_children = len(inside)
        root.tokens_at_joins = sum(token.wait is Wait.JOIN for token in inside)
        run.activities.add(root)
        yield Fault(Kind.WAIT_WITHOUT_TOKEN, "The row of the process itself is lost.", "make it anew")
    for token in live:
        if token.id != ROOT and run.is_live(token) and run.activities.get(token.parent) is None:
            token.parent = ROOT
            run.root.live_children += 1
            run.root.tokens_at_joins += token.wait is Wait.JOIN
            tokens.cancel(run, token)
            message = f"The token at {run.title(token.node_id)} lies in a scope that is not there."
            yield Fault(Kind.WAIT_WITHOUT_TOKEN, message, "cancel it")


def _is_wanted(run: Run, job: Job) -> bool:
    if job.kind is JobKind.CONTINUE:
        return job.id == run.instance.continue_job
    if job.kind in (JobKind.LEASE, JobKind.TIMEOUT):
        attempt = run.attempts.get(job.target)
        return attempt is not None and job.id in (attempt.lease_job, attempt.timeout_job)
    if job.kind is JobKind.DEADLINE:
        task = run.user_tasks.get(job.target)
        return task is not None and task.job == job.id
    owner = (run.activities if job.kind is JobKind.CALL else run.subscriptions).get(job.target)
    return owner is not None and owner.job == job.id


def _check_attempts(run: Run) -> Iterator[Fault]:
    for attempt in run.attempts.all():
        is_awaited = attempt.outcome is Outcome.RUNNING and not attempt.abandoned
        if is_awaited and not attempts.token_of(run, attempt):
            attempt.abandoned = True
            outcomes.give_up(run, attempt, "Its token was lost")
            message = f"There is no token for {freshness.name(run, attempt)}, which runs."
            yield Fault(Kind.WAIT_WITHOUT_TOKEN, message, "give it up; with an effect it becomes unknown")
