"""Who may claim, complete or be given an open user task. `queries/tasks.py` lists by the same rules."""

from dataclasses import replace

from workflow_engine.core.state.records import UserTask
from workflow_engine.core.state.run import Run
from workflow_engine.core.user_tasks import exclusions
from workflow_engine.core.user_tasks.names import fold
from workflow_engine.errors import WorkflowError


def has_candidates(task: UserTask) -> bool:
    return bool(task.groups or task.users or task.for_everyone)


def is_candidate(run: Run, task: UserTask, name: str) -> bool:
    """Without accounts, anyone may be a member of its groups."""
    if task.for_everyone:
        return True
    if accounts := run.host.accounts:
        return accounts.is_candidate(task, name)
    return bool(task.groups) or fold(name) in map(fold, task.users)


def is_assignee(run: Run, task: UserTask, name: str) -> bool:
    accounts = run.host.accounts
    return task.assignee is not None and task.assignee in (name, accounts and accounts.spelling(name))


def _is_for(run: Run, task: UserTask, name: str) -> bool:
    return is_assignee(run, task, name) if task.assignee else is_candidate(run, task, name)


def on_behalf_of(run: Run, task: UserTask, name: str | None) -> str | None:
    """Return the absent person through whom someone has the task, unless they have it in their own right."""
    accounts = run.host.accounts
    if not (name and accounts) or task.reassign == "never":
        return None
    absent = accounts.stands_in_for(name, run.now)
    if not absent or _is_for(run, task, name):
        return None
    if task.reassign == "candidates" and not is_candidate(run, task, name):
        return None
    return next(
        (it for it in absent if _is_for(run, task, it) and not exclusions.excludes(run, task, it)), None
    )


def check_not_excluded(run: Run, task: UserTask, name: str | None) -> None:
    if task.exclusions_unknown:
        raise WorkflowError(f"It is not known whom {task.label} excludes. Retry it first.")
    if exclusions.excludes(run, task, name):
        raise WorkflowError(f"{name} is excluded from {task.label}. Someone else has to do it.")


def check_doing(run: Run, task: UserTask, name: str | None, *, claim: bool) -> str | None:
    """Refuse someone who may not do the task, or return for whom they do it.

    With `claim`, they may not take it from its assignee.
    """
    check_not_excluded(run, task, name)
    if name is None and task.excluded:
        raise WorkflowError(f"{task.label} excludes some people. Say who completes it, as `actor`.")
    absent = on_behalf_of(run, task, name)
    if claim and task.assignee and not absent and not (name and is_assignee(run, task, name)):
        raise WorkflowError(f"{task.label} is assigned to {task.assignee}. It has to be reassigned first.")
    if name and not absent and task.reassign != "anyone" and not _is_for(run, task, name):
        check_giving(run, task, name)
    return absent


def check_giving(run: Run, task: UserTask, name: str) -> None:
    """Refuse to pass the task to someone against its `reassign`, unless it would otherwise stay undone."""
    check_not_excluded(run, task, name)
    if task.reassign == "anyone" or is_assignee(run, task, name):
        return
    is_stuck = is_nobody_left(run, task)
    if is_candidate(run, task, name) and (task.reassign == "candidates" or is_stuck):
        return
    if is_stuck and is_nobody_left(run, replace(task, assignee=None, has_account=False)):
        return
    if task.reassign == "never" and not is_stuck:
        raise WorkflowError(f"{task.label} cannot be passed on. Only those whom it is for can do it.")
    raise WorkflowError(f"{task.label} can be passed only to its candidates, and {name} is not one of them.")


def check_releasing(run: Run, task: UserTask) -> None:
    if not has_candidates(task):
        raise WorkflowError(f"{task.label} has no groups to go back to. Reassign it to someone instead.")
    if task.reassign == "never" and not task.claimed and not is_nobody_left(run, task):
        raise WorkflowError(f"{task.label} cannot be passed on. Only {task.assignee} can do it.")


def is_nobody_left(run: Run, task: UserTask) -> bool:
    accounts = run.host.accounts
    names_only_users = not (task.assignee or task.groups or task.for_everyone)
    if names_only_users and all(exclusions.excludes(run, task, name) for name in task.users):
        return True
    return bool(accounts and accounts.obstacle(task))
