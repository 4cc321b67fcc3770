"""Whom a user task is for. A task that nobody can do is offered to no one, and has an incident."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from workflow_engine.core.state import event_types, incidents
from workflow_engine.core.state.expressions import Context, as_key, cannot_evaluate, check_lengths, describe
from workflow_engine.core.state.records import Activity, Incident, IncidentKind, UserTask
from workflow_engine.core.state.run import Accounts, RawEvent, Run, Stuck
from workflow_engine.core.user_tasks.names import fold
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import Node
from workflow_engine.errors import WorkflowError
from workflow_engine.feel.values import to_plain

MAX_GROUPS_NAMED = 3
"""The most groups that an incident's message lists."""
NAMES_NOBODY = (
    "Its assignee or groups came out empty, or it was released without groups. "
    "Reassign the task, or correct the variables and retry."
)


def searchable(groups: Sequence[str]) -> str:
    """Return the folded names between line feeds, so that a database finds each in any spelling."""
    return "\n".join(["", *map(fold, groups), ""]) if groups else ""


def is_restricted(node: Node) -> bool:
    return node.assignee is not None or node.groups is not None


def context_of(run: Run, token: Activity, inputs: Mapping[str, Any] | None) -> Context:
    """Return the context for a task's assignee, groups and due date. It includes the task's inputs."""
    return Context(run, token, inputs if run.node(token).inputs else None)


def offer(run: Run, task: UserTask, context: Context) -> None:
    """Set a task's assignee and groups from its node. If they are empty, raise `Stuck` instead."""
    node = run.graph.nodes[task.node_id]
    assignee, groups = context.fill(node.assignee), context.fill(node.groups)
    listed = groups.split(",") if isinstance(groups, str) else groups
    people = _names(node.assignee, "an assignee", [None if assignee == [] else assignee])
    names = _names(node.groups, "a group's name", listed if isinstance(listed, list) else [listed])
    if is_restricted(node) and not (people or names):
        gave = [("assignee", node.assignee, assignee), ("groups", node.groups, groups)]
        causes = " and its ".join(
            f"{key} `{str(written).removeprefix('=')}` gave {describe(value)}"
            for key, written, value in gave
            if written is not None
        )
        message = f"Nobody can do {node.title}. Its {causes}. Correct the variables, then retry."
        raise Stuck(IncidentKind.ASSIGNMENT, message)
    task.assignee, task.groups = people[0] if people else None, names
    task.for_everyone, task.has_account = not is_restricted(node), False
    _match_account(run, task)


def _names(template: object, what: str, values: Iterable[Any]) -> list[str]:
    names = []
    for value in values:
        plain = to_plain(value)
        if isinstance(plain, bool | list | dict):
            source = str(template).removeprefix("=")
            raise cannot_evaluate(source, f"{what} must be text, not {describe(value)}")
        if plain is not None and (name := as_key(plain).strip()):
            names.append(name)
    check_lengths(template, what, names)
    return names


def _match_account(run: Run, task: UserTask) -> None:
    """Tie the task to an account only once, so that it never passes to a later account of the same name."""
    accounts = None if task.has_account else run.host.accounts
    if task.assignee and accounts and (name := accounts.spelling(task.assignee)):
        task.assignee, task.has_account = name, True


def check_free_for(run: Run, task: UserTask, name: str | None) -> None:
    _match_account(run, task)
    if task.assignee in (None, name):
        return
    if not (name and run.host.accounts and run.host.accounts.spelling(name) == task.assignee):
        raise WorkflowError(f"{task.label} is assigned to {task.assignee}. It has to be reassigned first.")


def assign(run: Run, task: UserTask, name: str | None, reason: str | None) -> None:
    """Assign a task to `name`, or release it if that is None."""
    if name is None and task.assignee is not None and not (task.groups or task.for_everyone):
        raise WorkflowError(f"{task.label} has no groups to go back to. Reassign it to someone instead.")
    _match_account(run, task)
    previous = task.assignee
    if name != previous:
        task.assignee, task.has_account = name, False
        _match_account(run, task)
        if task.assignee != previous:
            _note_change(run, task, previous, **event_types.with_reason(reason))
    review(run, task)


def _note_change(run: Run, task: UserTask, previous: str | None, **details: Any) -> None:
    attempt = run.attempts[task.id]
    run.emit(event_types.TASK_ASSIGNED, attempt, assignee=task.assignee, previous=previous, **details)


def obstacle(accounts: Accounts | None, task: UserTask) -> str | None:
    """Return why nobody can do the task, and the remedy."""
    if not (task.assignee or task.groups):
        return None if task.for_everyone else NAMES_NOBODY
    return accounts.obstacle(task) if accounts else None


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
    _match_account(run, task)
    task.obstacle = obstacle(run.host.accounts, task)
    message = task.obstacle and f"Nobody can do {task.label}. {_subject(task)}. {task.obstacle}"
    if any(incident.message == message for incident in known):
        return
    for incident in known:
        incidents.resolve(run, incident)
    if message:
        stuck = Stuck(IncidentKind.ASSIGNMENT, message, attempt=task.id)
        incidents.record(run, stuck, task.node_id, task.activity, ["reopen_task"])


def _subject(task: UserTask) -> str:
    if task.assignee:
        return f"It is assigned to '{task.assignee}'"
    named = [f"'{name}'" for name in task.groups[:MAX_GROUPS_NAMED]]
    names = ", ".join(named) + ", …" * (len(task.groups) > len(named))
    return f"It is for the group{'s' * (len(task.groups) > 1)} {names}" if names else "It names nobody"


def _incidents_of(run: Run, task: UserTask) -> list[Incident]:
    if not task.obstacle:
        return []
    return incidents.held_by(run, run.activities[task.activity], IncidentKind.ASSIGNMENT)


def close(run: Run, number: int) -> None:
    if task := run.user_tasks.get(number):
        for incident in _incidents_of(run, task):
            incidents.resolve(run, incident)
        run.user_tasks.remove(task)


def migrate(run: Run, task: UserTask, before: Node) -> None:
    """Where the new version names other people, the task goes to them, whoever had claimed it.

    The caller reviews the tasks afterwards.
    """
    node = run.graph.nodes[task.node_id]
    task.label = node.title
    if not is_restricted(node):
        task.groups, task.for_everyone = (), True
    elif (node.assignee, node.groups) != (before.assignee, before.groups):
        previous, token = task.assignee, run.activities[task.activity]
        try:
            offer(run, task, context_of(run, token, run.attempts[task.id].inputs))
        except Stuck:
            task.assignee, task.groups, task.for_everyone, task.has_account = None, (), False, False
        _note_change(run, task, previous, groups=list(task.groups))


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
