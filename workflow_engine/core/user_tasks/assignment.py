"""Whom a user task is for. A task that nobody can do is offered to no one, and has an incident."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from workflow_engine.core.state import event_types, incidents, mappings
from workflow_engine.core.state.expressions import Context, describe
from workflow_engine.core.state.records import Activity, Incident, IncidentKind, UserTask
from workflow_engine.core.state.run import RawEvent, Run, Stuck
from workflow_engine.core.user_tasks import exclusions, obstacles
from workflow_engine.core.user_tasks.initiators import PeopleContext
from workflow_engine.core.user_tasks.names import fold, names_in
from workflow_engine.core.user_tasks.rights import Rights
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import Node
from workflow_engine.errors import WorkflowError

CALL_LISTENERS = "call_assign_listeners"
"""The step that tells a task's listeners of a new assignee."""

People = tuple[str | None, Sequence[str], Sequence[str]]
"""An assignee, users and groups."""


def searchable(groups: Sequence[str]) -> str:
    """Return the folded names between line feeds, so that a database finds each in any spelling."""
    return "\n".join(["", *map(fold, groups), ""]) if groups else ""


def is_restricted(node: Node) -> bool:
    return any(people is not None for people in people_of(node))


def people_of(node: Node) -> tuple[Any, ...]:
    return node.assignee, node.users, node.groups


def context_of(
    run: Run, token: Activity, inputs: Mapping[str, Any] | None, kind: type[Context] = Context
) -> Context:
    """Return the context for a task's assignee, groups and due date. It includes the task's inputs."""
    return kind(run, token, mappings.declared(run.node(token), inputs))


def facts(task: UserTask) -> dict[str, Any]:
    """Return whom the task is for and when it is due, as history keeps it."""
    people = {"users": list(task.users), "groups": list(task.groups), "excluded": list(task.excluded)}
    return {"assignee": task.assignee, **people, "due": task.due and task.due.isoformat()}


def people_for(run: Run, token: Activity, inputs: Mapping[str, Any] | None) -> People:
    """Return whom a node names, for listeners to correct. It may be nobody."""
    node, context = run.node(token), context_of(run, token, inputs, PeopleContext)
    return _named(node, *(context.fill(template) for template in people_of(node)))


def _named(node: Node, assignee: Any, users: Any, groups: Any) -> People:
    people = names_in(node.assignee, "an assignee", [None if assignee == [] else assignee])
    candidates = names_in(node.users, "a user's name", listed(users))
    names = names_in(node.groups, "a group's name", listed(groups))
    return people[0] if people else None, candidates, names


def offer(run: Run, task: UserTask, inputs: Mapping[str, Any] | None, chosen: People | None = None) -> None:
    """Set whom a task is for, and whom not, from its node or as its listeners have `chosen`.

    If that is nobody, raise `Stuck` instead.
    """
    token = run.activities[task.activity]
    node, context = run.node(token), context_of(run, token, inputs, PeopleContext)
    values = chosen or [context.fill(template) for template in people_of(node)]
    people = chosen or _named(node, *values)
    if is_restricted(node) and chosen and not any(people):
        message = (
            f"Nobody can do {node.title}. Its listeners left it without anyone. Correct them, then retry."
        )
        raise Stuck(IncidentKind.ASSIGNMENT, message)
    if is_restricted(node) and not any(people):
        causes = " and its ".join(
            f"{key} `{str(written).removeprefix('=')}` gave {describe(value)}"
            for key, written, value in zip(
                ("assignee", "users", "groups"), people_of(node), values, strict=True
            )
            if written is not None
        )
        message = f"Nobody can do {node.title}. Its {causes}. Correct the variables, then retry."
        raise Stuck(IncidentKind.ASSIGNMENT, message)
    exclusions.add(run, task, exclusions.evaluate(run, token, inputs))
    task.assignee, task.users, task.groups = people
    task.for_everyone, task.has_account, task.claimed = not any(people), False, False
    task.reassign = node.reassign
    _match_accounts(run, task)
    drop_excluded(run, task)


def listed(value: Any) -> list[Any]:
    """Return the entries of `users` or `groups`, which may also be one text with commas."""
    return list(value.split(",")) if isinstance(value, str) else value if isinstance(value, list) else [value]


def _match_accounts(run: Run, task: UserTask) -> None:
    """Tie the task to an assignee only once, so that it never passes to a later account of the same name."""
    if not (accounts := run.host.accounts):
        return
    if task.assignee and not task.has_account and (name := accounts.spelling(task.assignee)):
        task.assignee, task.has_account = name, True
    if task.users:
        accounts.prefetch(task.users)
        task.users = list(dict.fromkeys(accounts.spelling(name) or name for name in task.users))


def drop_excluded(run: Run, task: UserTask) -> None:
    """Take the task from an excluded assignee. Without candidates, the name stays to say whom it was for."""
    if task.assignee and Rights.of(run, task).excludes(task.assignee):
        if not Rights.of(run, task).has_candidates:
            task.users = [task.assignee]
        task.assignee, task.has_account, task.claimed = None, False, False


def check_doing(run: Run, task: UserTask, name: str | None, *, claim: bool) -> str | None:
    """Refuse someone who may not do the task, or return the absent person for whom they do it."""
    _match_accounts(run, task)
    return Rights.of(run, task).check_doing(name, claim=claim)


def is_named(run: Run, task: UserTask, name: str) -> bool:
    """Whether the definition means the task for someone. It does not if they have only taken it over."""
    rights, token = Rights.of(run, task), run.activities[task.activity]
    context, assignee = context_of(run, token, run.attempts[task.id].inputs, PeopleContext), ""
    with suppress(Stuck):
        assignee = token.named_assignee or str(context.fill(run.node(token).assignee) or "").strip()
    return rights.is_for(name) and (rights.is_candidate(name) or fold(assignee) == fold(name))


def claim(
    run: Run, task: UserTask, name: str, reason: str | None, completion: Mapping[str, Any] | None = None
) -> None:
    """A substitute claims for the absent person, so that the task is theirs when they are back.

    A `completion` follows once the task's listeners have agreed to the claim.
    """
    absent = check_doing(run, task, name, claim=True)
    if task.assignee is None:
        hand_over(run, task, absent or name, reason, absent, completion)
        task.claimed = True
    review(run, task)


def note_completion(run: Run, task: UserTask, absent: str | None) -> None:
    attempt = run.attempts[task.id]
    attempt.on_behalf_of = absent
    exclusions.remember(run, run.actor, absent)
    run.emit(event_types.TASK_COMPLETED, attempt, by=run.actor, on_behalf_of=absent, **facts(task))


def assign(run: Run, task: UserTask, name: str | None, reason: str | None) -> None:
    """Assign a task to `name`, or release it if that is None."""
    _match_accounts(run, task)
    Rights.of(run, task).check_not_excluded(run.actor)
    if name is not None:
        Rights.of(run, task).check_giving(name)
    elif task.assignee is not None:
        Rights.of(run, task).check_releasing()
    if name != task.assignee:
        hand_over(run, task, name, reason, Rights.of(run, task).on_behalf_of(run.actor))
        if name is not None:
            end_failed_escalation(run, task)
    review(run, task)


def has_assign_listeners(run: Run, task: UserTask) -> bool:
    return any((task.node_id, event) in run.graph.listening for event in ("update", "assign"))


def hand_over(
    run: Run,
    task: UserTask,
    name: str | None,
    reason: str | None,
    absent: str | None,
    completion: Mapping[str, Any] | None = None,
) -> None:
    check_no_listeners_run(task)
    previous, task.assignee, task.has_account = task.assignee, name, False
    _match_accounts(run, task)
    if task.assignee != previous:
        task.denial = None
        if has_assign_listeners(run, task):
            task.pending = "assign"
            run.agenda.append([CALL_LISTENERS, task.activity, [previous, task.claimed], completion])
        task.claimed = False
        details = event_types.with_reason(reason) | ({"on_behalf_of": absent} if absent else {})
        note_change(run, task, previous, **details)


def check_no_listeners_run(task: UserTask) -> None:
    if task.pending:
        change = "been completed" if task.pending == "complete" else "a new assignee"
        raise WorkflowError(
            f"{task.label} has {change}, and its listeners are running. Try again after that."
        )


def correct(run: Run, task: UserTask, **people: Any) -> None:
    """Change an open task's `assignee`, `users` or `groups` as a listener asks. `reassign` does not apply."""
    previous = task.assignee
    for key, value in people.items():
        setattr(task, key, value)
    if task.assignee != previous:
        task.has_account = task.claimed = False
    task.for_everyone = task.for_everyone and not (task.users or task.groups)
    _match_accounts(run, task)
    drop_excluded(run, task)
    note_change(run, task, previous, groups=list(task.groups), users=list(task.users))
    review(run, task)


def widen(
    run: Run, task: UserTask, assignee: str | None, groups: Sequence[str], users: Sequence[str]
) -> bool:
    """Give the task to `assignee`, or else offer it to more candidates. The caller records the event.

    The definition asks for this, so `reassign` does not apply. If none of the new people can do the task, it
    stays as it is and the result is False.
    """
    new = replace(
        task,
        assignee=assignee,
        users=users,
        groups=groups,
        for_everyone=False,
        has_account=False,
        obstacle=None,
    )
    _match_accounts(run, new)
    if Rights.of(run, new).excludes(new.assignee) or Rights.of(run, new).is_nobody_left:
        new.assignee, new.has_account = None, False
    if task.exclusions_unknown or Rights.of(run, new).is_nobody_left:
        return False
    kept = [task.assignee] if task.assignee and not new.assignee else []
    task.users = list(dict.fromkeys([*task.users, *kept, *new.users]))
    task.groups = list(dict.fromkeys([*task.groups, *groups]))
    task.assignee, task.has_account, task.claimed = new.assignee, new.has_account, False
    review(run, task)
    return True


def note_change(run: Run, task: UserTask, previous: str | None, **details: Any) -> None:
    attempt = run.attempts[task.id]
    run.emit(event_types.TASK_ASSIGNED, attempt, assignee=task.assignee, previous=previous, **details)


def review(run: Run, task: UserTask) -> None:
    """Open the task's incident if nobody can do it, and resolve it once somebody can."""
    _review(run, task, _incidents_of(run, task))


def review_all(run: Run) -> None:
    """Review every open task, with one query for the incidents."""
    known = defaultdict(list)
    for incident in run.incidents.find("kind", IncidentKind.ASSIGNMENT):
        known[incident.attempt].append(incident)
    for task in run.user_tasks.all():
        _review(run, task, known[task.id])


def _review(run: Run, task: UserTask, known: Sequence[Incident]) -> None:
    _match_accounts(run, task)
    if task.obstacle in (obstacles.ALL_EXCLUDED, obstacles.EXCLUSIONS_UNKNOWN):
        task.obstacle = None  # any other obstacle says that names are checked against accounts
    task.obstacle = obstacles.find(run.host.accounts, task)
    message = obstacles.message(task)
    if any(incident.message == message for incident in known):
        return
    for incident in known:
        incidents.resolve(run, incident)
    if message:
        stuck = Stuck(IncidentKind.ASSIGNMENT, message, attempt=task.id)
        incidents.record(run, stuck, task.node_id, task.activity, ["reopen_task"])


def _incidents_of(run: Run, task: UserTask) -> list[Incident]:
    if not task.obstacle:
        return []
    return incidents.held_by(run, run.activities[task.activity], IncidentKind.ASSIGNMENT)


def close(run: Run, number: int) -> None:
    if task := run.user_tasks.get(number):
        for incident in _incidents_of(run, task):
            incidents.resolve(run, incident)
        end_failed_escalation(run, task)
        run.jobs.discard(task.job)
        run.user_tasks.remove(task)


def end_failed_escalation(run: Run, task: UserTask) -> None:
    """Its incident asks for someone to look at the task, so it also ends when the task is reassigned."""
    if task.due and task.escalates_at is None and not task.escalated:
        for incident in incidents.held_by(run, run.activities[task.activity], IncidentKind.ESCALATION):
            incidents.resolve(run, incident)


def upgrade(task: UserTask, graph: Graph, history: Iterable[tuple[str | None, RawEvent]]) -> None:
    """Restrict a task of format 1, which was offered to everyone if its restriction came out empty or it was
    released without groups. A claim made in that time is undone. `history` has each event with its actor."""
    task.for_everyone = not is_restricted(graph.nodes[task.node_id])
    task.assignee = (task.assignee or "").strip() or None
    task.groups = [name for name in task.groups if name.strip()]
    if task.assignee and not (task.groups or task.for_everyone):
        claims = [
            data["previous"] is None and data["assignee"] == actor
            for actor, (kind, _, _, data) in history
            if kind == event_types.TASK_ASSIGNED and data["attempt"] == task.id
        ]
        if claims and claims[-1]:
            task.assignee = None
