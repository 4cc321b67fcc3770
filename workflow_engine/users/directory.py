"""Tells the engine which account a name means, and whether anyone can do a task."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.contrib.auth import get_user_model
from django.db.models import Exists, OuterRef, Q, QuerySet

from workflow_engine.connectors.options import option
from workflow_engine.core.state.records import UserTask
from workflow_engine.core.user_tasks.names import fold
from workflow_engine.store.chunks import in_chunks
from workflow_engine.users import known_names, lookup, substitutes
from workflow_engine.users.lookup import account_named, account_with, assignees, can_deactivate, identity_of
from workflow_engine.users.roles import Role

SAMPLE = 20
"""The members of a task's groups that are read first. All are read only if these are all excluded."""


def _are_checked() -> bool:
    return str(option("INTERLOCK_CHECK_ASSIGNEES")).lower() not in ("0", "false")


class Directory:
    """Looks up accounts. It caches its answers, so each transaction makes its own."""

    def __init__(self) -> None:
        model: Any = get_user_model()
        self._users, self._field = lookup.users(), model.USERNAME_FIELD
        self._can_do_tasks: dict[str, bool | None] = {}
        self._spellings: dict[str, list[str]] | None = None
        self._accounts: dict[str, Any] = {}
        self._names: dict[str, set[str]] = {}
        self._groups_of: dict[str, set[str]] = {}
        self._groups: list[str] | None = None
        self._members: dict[tuple[object, ...], list[set[str]]] = {}
        self._remedies: dict[tuple[object, ...], str | None] = {}
        self._in_use: bool | None = None

    def prefetch(self, names: Collection[str]) -> None:
        for some in in_chunks([name for name in names if name not in self._can_do_tasks]):
            named = self._users.filter(**{f"{self._field}__in": some})
            rows = named.values_list(self._field, Exists(assignees().filter(pk=OuterRef("pk"))))
            self._can_do_tasks |= dict.fromkeys(some) | {str(name): able for name, able in rows}

    def similar_names(self, name: str) -> list[str]:
        """Returns the account names that differ from this one at most in case or Unicode form."""
        if self._spellings is None:  # neither database folds Unicode as Python does
            self._spellings = defaultdict(list)
            for spelling in map(str, self._users.values_list(self._field, flat=True)):
                self._spellings[fold(spelling)].append(spelling)
        return self._spellings.get(fold(name), [])

    def spelling(self, name: str) -> str | None:
        if not self._is_in_use():
            return None
        if self.can_do_tasks(name) is not None:
            return name
        found = self.similar_names(name)
        return found[0] if len(found) == 1 else None

    def identity(self, name: str) -> str | None:
        named = self._users.filter(**{self._field: name})
        return next((identity_of(user) for user in named if user.get_username() == name), None)

    def current_name(self, identity: str) -> str | None:
        user = account_with(identity)
        return str(user.get_username()) if user else None

    def member(self, name: str, groups: Collection[str]) -> str | None:
        if not _are_checked():
            return name
        user = self._account(name)
        if user is None or not getattr(user, "is_active", True):
            return None
        is_member = not groups or not set(map(fold, groups)).isdisjoint(
            fold(it.name) for it in user.groups.using(self._users.db)
        )
        return str(user.get_username()) if is_member else None

    def _account(self, name: str) -> Any:
        if name not in self._accounts:
            exact = name if self.can_do_tasks(name) is not None else self.spelling(name)
            self._accounts[name] = account_named(exact) if exact else None
        return self._accounts[name]

    def remember(self, names: Collection[str]) -> None:
        found = dict(self._users.filter(**{f"{self._field}__in": names}).values_list(self._field, "pk"))
        unmatched = [name for name in names if name not in found]
        if others := [it for name in unmatched if self._is_in_use() for it in self.similar_names(name)]:
            found |= self._users.filter(**{f"{self._field}__in": others}).values_list(self._field, "pk")
        known_names.remember(found)

    def names_of(self, name: str) -> set[str]:
        if name not in self._names:
            account = self._account(name)
            self._names[name] = known_names.names_of(account) if account else {fold(name)}
        return self._names[name]

    def stands_in_for(self, name: str, now: datetime) -> list[str]:
        account = self._account(name)
        return [it.get_username() for it in substitutes.stands_in_for(account, now)] if account else []

    def is_candidate(self, task: UserTask, name: str) -> bool:
        if (account := self._account(name)) is None:
            is_named = bool(task.groups) or fold(name) in map(fold, task.users)
            return is_named and not (_are_checked() and self._is_in_use())
        if name not in self._groups_of:
            self._groups_of[name] = set(
                map(fold, account.groups.using(self._users.db).values_list("name", flat=True))
            )
        is_member = not self._groups_of[name].isdisjoint(map(fold, task.groups))
        return is_member or account.get_username() in task.users

    def candidates(self, task: UserTask | None, limit: int | None = None) -> list[Any]:
        """Returns a task's candidates who can do tasks, excluded or not. Without a task, everyone is one."""
        able = assignees()
        if task and not task.for_everyone:
            members = self._able_members(task.groups, everyone=False, may_pass_on=False).values("pk")
            able = able.filter(Q(pk__in=members) | Q(**{f"{self._field}__in": task.users}))
        people = list(able[:limit])
        self._names |= zip(
            (it.get_username() for it in people), known_names.names_of_each(people), strict=True
        )
        return people

    def obstacle(self, task: UserTask) -> str | None:
        if not _are_checked() or not (task.has_account or task.obstacle or self._is_in_use()):
            return None
        if not task.assignee:
            remedy = self._remedy_for_candidates(task)
        elif (remedy := self._remedies.get((task.assignee, task.has_account), "")) == "":
            remedy = self._remedies[task.assignee, task.has_account] = self._remedy_for(task.assignee, task)
        return remedy and f"{remedy}, or reassign the task."

    def _remedy_for(self, name: str, task: UserTask) -> str | None:
        if self.can_do_tasks(name):
            return None
        if self.can_do_tasks(name) is not None:
            if can_deactivate() and self._users.filter(**{self._field: name}, is_active=False).exists():
                return "That account is deactivated. Activate it"
            return "That account has no role that does tasks. Give it the role participant"
        if task.has_account:
            return "That account was renamed or deleted. Create it again"
        if self.similar_names(name):
            return "Several accounts have that name in another case. Rename one"
        return "No account has that name. Create one"

    def _remedy_for_candidates(self, task: UserTask) -> str | None:
        excluded = set(map(fold, task.excluded))
        users = [name for name in task.users if self.can_do_tasks(name)]
        if any(not excluded or excluded.isdisjoint(self.names_of(name)) for name in users):
            return None
        if task.for_everyone and not excluded:
            return None
        key = tuple(task.groups), bool(task.for_everyone), task.reassign == "anyone" and not task.users
        if key not in self._members:
            self._members[key] = known_names.names_of_each(self._able_members(*key)[:SAMPLE])
        members = self._members[key]
        if len(members) == SAMPLE and not any(map(excluded.isdisjoint, members)):
            members = known_names.names_of_each(self._able_members(*key))
        if any(map(excluded.isdisjoint, members)):
            return None
        if users or members:
            return "Everyone who could do it is excluded. Add someone else under “Users and roles”"
        if task.groups:
            return "No active member has a role that does tasks. Add one under “Users and roles”"
        return "None of them has an active account with a role that does tasks. Correct an account"

    def _able_members(self, groups: Collection[str], everyone: bool, may_pass_on: bool) -> QuerySet[Any]:
        if everyone or (groups and may_pass_on and self._is_left_to_operators(groups)):
            return assignees()
        wanted = set(map(fold, groups))
        names = [name for name in self._group_names() if fold(name) in wanted]
        return assignees().filter(pk__in=self._users.filter(groups__name__in=names).values("pk"))

    def _group_names(self) -> list[str]:
        if self._groups is None:
            self._groups = list(lookup.group_names())
        return self._groups

    def _is_left_to_operators(self, groups: Collection[str]) -> bool:
        """If none of the groups exists and nobody is a participant, operators do the task."""
        is_unknown = set(map(fold, self._group_names())).isdisjoint(map(fold, groups))
        return is_unknown and not self._users.filter(groups__name=Role.PARTICIPANT).exists()

    def can_do_tasks(self, name: str) -> bool | None:
        """Whether the account with exactly this name can do tasks, or None if there is no account."""
        self.prefetch([name])
        return self._can_do_tasks[name]

    def _is_in_use(self) -> bool:
        """Whether any person has a role. Until then, names in tasks are not checked against accounts."""
        if self._in_use is None:
            self._in_use = self._users.filter(groups__name__in=set(Role) - {Role.WORKER}).exists()
        return self._in_use
