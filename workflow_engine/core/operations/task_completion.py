"""Completes a user task or a receive task from outside."""

from collections.abc import Mapping
from typing import Any

from workflow_engine.core.elements import task_listeners
from workflow_engine.core.elements.tasks import stop_receiving
from workflow_engine.core.evidence.outcomes import Report, ReportKind
from workflow_engine.core.flow import continuation, tokens
from workflow_engine.core.operations.commands import give_reason
from workflow_engine.core.state import (
    event_types,
    listener_chains,
)
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import Activity, UserTask, Wait
from workflow_engine.core.state.run import STEP_NAMES, Run, step
from workflow_engine.core.user_tasks import assignment, exclusions, forms
from workflow_engine.core.user_tasks.rights import Rights
from workflow_engine.definition.forms.nesting import names_asked
from workflow_engine.definition.model import Kind
from workflow_engine.errors import WorkflowError


def open_task(run: Run, target: str | int) -> Activity:
    """Return the oldest user or receive task that waits at a node, or the one with that activity id."""
    instance = run.instance
    if instance.state is not ProcessState.RUNNING:
        raise WorkflowError(f"Cannot complete a task of instance '{instance.id}': it is {instance.state}.")
    activities = run.activities
    found = activities.find("node_id", target) if isinstance(target, str) else [activities.get(target)]
    # One whose listeners are running comes last, as it cannot be completed now.
    ordered = filter(None, found)
    for token in sorted(ordered, key=lambda it: it.live_children) if run.graph.listeners else ordered:
        if token.wait is Wait.PERSON or (
            token.wait is Wait.EVENT and run.node(token).kind is Kind.RECEIVE_TASK
        ):
            return token
    blocked = [reason for token in found if token for reason in token.reasons]
    others = ", ".join(dict.fromkeys(task.node_id for task in run.user_tasks.all())) or "none"
    cause = f"{blocked[0]}." if blocked else f"Open user tasks: {others}."
    raise WorkflowError(f"Instance '{instance.id}' has no open task at '{target}'. {cause}")


def complete_task(
    run: Run, token: Activity, values: Mapping[str, Any], reason: str | None = None, *, claim: bool = False
) -> None:
    """With `claim`, the actor does it as a person would in the inbox, and not as a program on their word."""
    task = run.user_tasks.get(token.attempt)
    if task:
        assignment.check_no_listeners_run(task)
    absent = assignment.check_doing(run, task, run.actor, claim=claim) if task else None
    node = run.node(token)
    if task and node.django_form:
        values = run.host.through_django_form(run, task, values)
    if unasked := values.keys() - names_asked(node.form):
        # A task without a form takes any variables, but only from those whom its definition names.
        if task and run.actor and (node.form or not assignment.is_named(run, task, run.actor)):
            exclusions.check_steering(run, "set variables that the form does not ask for")
        exclusions.keep(run, run.actor, unasked)
    answers = forms.answers(run, token, values)
    run.host.check_files(answers, run.actor, run.instance.id)
    submit(run, token, answers, absent, reason, claim=claim)


def submit(
    run: Run,
    token: Activity,
    answers: Mapping[str, Any],
    absent: str | None,
    reason: str | None,
    *,
    claim: bool,
) -> None:
    """Complete a task with answers that have been checked, once its listeners have agreed."""
    task, token.hops = run.user_tasks.get(token.attempt), 0
    # Or else someone whose claim a listener would deny could simply complete the task.
    claims = bool(
        task and claim and run.actor and task.assignee is None and assignment.has_assign_listeners(run, task)
    )
    if not (task and (claims or (task.node_id, "complete") in run.graph.listening)):
        _accept(run, token, answers, absent, reason)
        return
    submitted = {
        "answers": answers,
        "on_behalf_of": absent,
        "claim": claim,
        **event_types.with_reason(reason),
    }
    run.emit(event_types.TASK_SUBMITTED, run.attempts[task.id], **submitted)
    completion = {"pending": answers, "by": run.actor, "absent": absent, "reason": reason}
    if claims and run.actor:
        assignment.claim(run, task, run.actor, None, completion)
    else:
        _call_complete_listeners(run, token, task, completion)


@step(task_listeners.COMPLETE)
def complete_claimed_task(run: Run, token: Activity, completion: listener_chains.State) -> None:
    if not (task := run.user_tasks.get(token.attempt)):
        return
    try:
        assignment.check_doing(run, task, completion["by"], claim=True)
    except WorkflowError as refusal:  # a listener has given it to someone else
        task.pending = None
        task_listeners.deny(run, task, "completion", str(refusal))
    else:
        _call_complete_listeners(run, token, task, completion)


def _call_complete_listeners(
    run: Run, token: Activity, task: UserTask, completion: listener_chains.State
) -> None:
    task.pending, task.denial = "complete", None
    doer = task.assignee or completion["absent"] or completion["by"]
    seen = listener_chains.view_of(task) | {"assignee": doer}
    found = listener_chains.entries(run, task.node_id, "complete")
    state = {"before": seen, "task": seen, **completion}
    tokens.call_listeners(run, token, found, STEP_NAMES[complete_after_listeners], state)


@step("complete_task_after_listeners")
def complete_after_listeners(run: Run, token: Activity, state: listener_chains.State) -> None:
    """It counts even if an escalation has passed the task on meanwhile, since the listeners have acted."""
    if not (task := run.user_tasks.get(token.attempt)):
        return
    task.pending, denial, absent = None, state.get("denied"), state["absent"]
    try:
        for name in (state["by"], absent):
            Rights.of(run, task).check_not_excluded(name)
    except WorkflowError as refusal:  # meanwhile they may have done a task that excludes them from this one
        denial = denial or str(refusal)
    if denial:
        task_listeners.deny(run, task, "completion", denial)
        return
    task_listeners.correct(run, token, state)
    actor, run.actor = run.actor, state["by"]
    _accept(run, token, state["pending"], absent, state["reason"])
    run.actor = actor


def _accept(
    run: Run, token: Activity, answers: Mapping[str, Any], absent: str | None, reason: str | None
) -> None:
    attempt, task = run.attempts[token.attempt], run.user_tasks.get(token.attempt)
    attempt.worker = run.actor
    if task:
        assignment.note_completion(run, task, absent)
    assignment.close(run, attempt.id)
    stop_receiving(run, token)
    continuation.apply_report(run, attempt, Report(ReportKind.RETURNED, answers))
    give_reason(run, reason, event_types.ATTEMPT_SUCCEEDED, event_types.ATTEMPT_FAILED)
