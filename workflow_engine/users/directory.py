"""Tells the engine which account a name means, and whether anyone can do a task."""

from collections import defaultdict
from collections.abc import Collection
from itertools import islice
from typing import Any

from django.contrib.auth import get_user_model
from django.db.models import Exists, OuterRef, Q, QuerySet

from workflow_engine.connectors.options import option
from workflow_engine.core.state.records import UserTask
from workflow_engine.core.user_tasks.names import fold
from workflow_engine.users.roles import Capability, Role, roles_with

NAMES_PER_QUERY = 500


def can_deactivate() -> bool:
    """Whether the user model has an `is_active` field. Without one, every user is active."""
    return any(field.name == "is_active" for field in get_user_model()._meta.concrete_fields)


def assignees() -> QuerySet[Any]:
    """Returns the users who can do tasks."""
    return users_who_can(Capability.DO_TASKS)


def users_who_can(capability: Capability) -> QuerySet[Any]:
    """Returns the active users who have a capability, by name."""
    model: Any = get_user_model()
    roles = roles_with(capability)
    able = model._default_manager.filter(Q(groups__name__in=roles) | Q(is_superuser=True))
    if can_deactivate():
        able = able.filter(is_active=True)
    found: QuerySet[Any] = able.distinct().order_by(model.USERNAME_FIELD)
    return found


def identity_of(user: Any) -> str:
    """Tells an account from a later one of its name, and from one with its key in another database."""
    joined = getattr(user, "date_joined", None)
    return f"{user.pk}/{int(joined.timestamp()) if joined else user.get_username()}"


class Directory:
    """Looks up accounts. It caches its answers, so each transaction makes its own."""

    def __init__(self) -> None:
        model: Any = get_user_model()
        self._users, self._field = model._default_manager, model.USERNAME_FIELD
        self._can_do_tasks: dict[str, bool | None] = {}
        self._spellings: dict[str, list[str]] | None = None
        self._staffed_groups: set[str] | None = None
        self._remedies: dict[tuple[object, ...], str | None] = {}
        self._in_use: bool | None = None

    def prefetch(self, names: Collection[str]) -> None:
        unknown = iter([name for name in names if name not in self._can_do_tasks])
        while some := list(islice(unknown, NAMES_PER_QUERY)):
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

    def obstacle(self, task: UserTask) -> str | None:
        if str(option("INTERLOCK_CHECK_ASSIGNEES")).lower() in ("0", "false"):
            return None
        if not (task.has_account or task.obstacle or self._is_in_use()):
            return None
        if (key := (task.assignee, task.has_account, *task.groups)) not in self._remedies:
            self._remedies[key] = self._remedy_for(task)
        return (remedy := self._remedies[key]) and f"{remedy}, or reassign the task."

    def _remedy_for(self, task: UserTask) -> str | None:
        if not (name := task.assignee):
            return self._remedy_for_groups(task.groups)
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

    def _remedy_for_groups(self, groups: Collection[str]) -> str | None:
        if self._staffed_groups is None:
            members = self._users.filter(pk__in=assignees().values("pk"))
            names = members.values_list("groups__name", flat=True).distinct()
            self._staffed_groups = {fold(name) for name in names if name}
        if self._staffed_groups.isdisjoint(map(fold, groups)) and not self._is_left_to_operators(groups):
            return "No active member has a role that does tasks. Add one under “Users and roles”"
        return None

    def _is_left_to_operators(self, groups: Collection[str]) -> bool:
        """If none of the groups exists and nobody is a participant, operators do the task."""
        if self._users.filter(groups__name=Role.PARTICIPANT).exists():
            return False
        existing = self._users.model.groups.field.related_model.objects.values_list("name", flat=True)
        return set(map(fold, existing)).isdisjoint(map(fold, groups)) and assignees().exists()

    def can_do_tasks(self, name: str) -> bool | None:
        """Whether the account with exactly this name can do tasks, or None if there is no account."""
        self.prefetch([name])
        return self._can_do_tasks[name]

    def _is_in_use(self) -> bool:
        """Whether any person has a role. Until then, names in tasks are not checked against accounts."""
        if self._in_use is None:
            self._in_use = self._users.filter(groups__name__in=set(Role) - {Role.WORKER}).exists()
        return self._in_use
