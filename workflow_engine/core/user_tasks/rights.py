"""Who may claim, complete or be given an open user task. `queries/tasks.py` lists by the same rules."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from workflow_engine.core.state.records import UserTask
from workflow_engine.core.state.run import Accounts, Run
from workflow_engine.core.user_tasks.names import fold
from workflow_engine.errors import WorkflowError


def is_among(accounts: Accounts | None, name: str | None, excluded: Iterable[str]) -> bool:
    """Whether a list has someone, in any spelling or under an earlier name of their account."""
    if not (name and (folded := set(map(fold, excluded)))):
        return False
    return fold(name) in folded or bool(accounts and folded & accounts.names_of(name))


@dataclass(frozen=True)
class Rights:
    """The `check_` methods raise `WorkflowError` to refuse."""

    task: UserTask
    accounts: Accounts | None
    now: datetime

    @classmethod
    def of(cls, run: Run, task: UserTask) -> Self:
        return cls(task, run.host.accounts, run.now)

    @property
    def has_candidates(self) -> bool:
        return bool(self.task.groups or self.task.users or self.task.for_everyone)

    @property
    def is_nobody_left(self) -> bool:
        task = self.task
        names_only_users = not (task.assignee or task.groups or task.for_everyone)
        if names_only_users and all(map(self.excludes, task.users)):
            return True
        return bool(self.accounts and self.accounts.obstacle(task))

    def excludes(self, name: str | None) -> bool:
        return is_among(self.accounts, name, self.task.excluded)

    def is_candidate(self, name: str) -> bool:
        """Without accounts, anyone may be a member of its groups."""
        if self.task.for_everyone:
            return True
        if self.accounts:
            return self.accounts.is_candidate(self.task, name)
        return bool(self.task.groups) or fold(name) in map(fold, self.task.users)

    def is_assignee(self, name: str) -> bool:
        assignee = self.task.assignee
        return assignee is not None and assignee in (name, self.accounts and self.accounts.spelling(name))

    def is_for(self, name: str) -> bool:
        """Whether someone has the task in their own right."""
        is_named = self.is_assignee(name) if self.task.assignee else self.is_candidate(name)
        return is_named and not self.excludes(name)

    def why_not_covered(self, substitute: str) -> str | None:
        """Return what keeps a substitute from the task: `excluded`, or its value of `reassign`."""
        if self.excludes(substitute):
            return "excluded"
        if self.task.reassign == "anyone" or self.is_for(substitute):
            return None
        is_covered = self.task.reassign == "candidates" and self.is_candidate(substitute)
        return None if is_covered else self.task.reassign

    def on_behalf_of(self, name: str | None) -> str | None:
        """Return the absent person through whom someone has the task, unless it is theirs anyway."""
        absent = self.accounts.stands_in_for(name, self.now) if name and self.accounts else []
        if not (name and absent) or self.is_for(name) or self.why_not_covered(name):
            return None
        return next(filter(self.is_for, absent), None)

    def check_not_excluded(self, name: str | None) -> None:
        if self.task.exclusions_unknown:
            raise WorkflowError(f"It is not known whom {self.task.label} excludes. Retry it first.")
        if self.excludes(name):
            raise WorkflowError(f"{name} is excluded from {self.task.label}. Someone else has to do it.")

    def check_doing(self, name: str | None, *, claim: bool) -> str | None:
        """Return for whom someone does the task. With `claim`, they may not take it from its assignee."""
        task = self.task
        self.check_not_excluded(name)
        if name is None and task.excluded:
            raise WorkflowError(f"{task.label} excludes some people. Say who completes it, as `actor`.")
        if absent := self.on_behalf_of(name):
            return absent
        if claim and task.assignee and not (name and self.is_assignee(name)):
            raise WorkflowError(
                f"{task.label} is assigned to {task.assignee}. It has to be reassigned first."
            )
        if name and task.reassign != "anyone" and not self.is_for(name):
            self.check_giving(name)
        return None

    def check_giving(self, name: str) -> None:
        """`reassign` gives way only if the task would otherwise stay undone, and no more than it must."""
        task = self.task
        self.check_not_excluded(name)
        if task.reassign == "anyone" or self.is_assignee(name):
            return
        is_stuck = self.is_nobody_left
        if task.reassign == "never" and not is_stuck:
            raise WorkflowError(f"{task.label} cannot be passed on. Only those whom it is for can do it.")
        released = replace(self, task=replace(task, assignee=None, has_account=False))
        if not (self.is_candidate(name) or (is_stuck and released.is_nobody_left)):
            raise WorkflowError(f"{task.label} can go only to its candidates, and {name} is not one of them.")

    def check_releasing(self) -> None:
        task = self.task
        if not self.has_candidates:
            raise WorkflowError(f"{task.label} has no groups to go back to. Reassign it to someone instead.")
        if task.reassign == "never" and not task.claimed and not self.is_nobody_left:
            raise WorkflowError(f"{task.label} cannot be passed on. Only {task.assignee} can do it.")
