"""Roles are Django groups; this is the one table of what each may do."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from django.core.exceptions import PermissionDenied

from workflow_engine.core.user_tasks.names import fold


class Capability(StrEnum):
    VIEW = "view"
    """See definitions, instances, their variables and their history."""
    PUBLISH = "publish"
    """Draw, try and publish processes."""
    START = "start"
    """Create and start instances."""
    STEER = "steer"
    """Change an instance: its lifecycle, variables, incidents and unknown outcomes."""
    DO_TASKS = "do_tasks"
    """Claim and complete user tasks."""
    SEND = "send"
    """Send messages and signals."""
    WORK = "work"
    """Fetch jobs and intents, and report on them."""
    ADMINISTER = "administer"
    """Manage users, roles and tokens."""


class Role(StrEnum):
    VIEWER = "viewer"
    ANALYST = "analyst"
    OPERATOR = "operator"
    PARTICIPANT = "participant"
    WORKER = "worker"
    ADMIN = "admin"


CAPABILITIES: dict[Role, frozenset[Capability]] = {
    Role.VIEWER: frozenset({Capability.VIEW}),
    Role.ANALYST: frozenset({Capability.VIEW, Capability.PUBLISH, Capability.START}),
    Role.OPERATOR: frozenset(
        {Capability.VIEW, Capability.START, Capability.STEER, Capability.DO_TASKS, Capability.SEND}
    ),
    Role.PARTICIPANT: frozenset({Capability.DO_TASKS}),
    Role.WORKER: frozenset({Capability.WORK, Capability.SEND}),
    Role.ADMIN: frozenset(Capability),
}


def can(user: Any, capability: Capability | str) -> bool:
    """Whether a user, of any user model or anonymous, has a capability."""
    wanted = Capability(capability)
    return any(wanted in CAPABILITIES[role] for role in roles_of(user))


def require(user: Any, *capabilities: Capability) -> None:
    """Refuses a user who has none of the capabilities. If none is named, every user passes."""
    if capabilities and not any(can(user, capability) for capability in capabilities):
        raise PermissionDenied(refusal(capabilities[0]))


def roles_with(*capabilities: Capability | str) -> list[Role]:
    return [role for role, held in CAPABILITIES.items() if held.intersection(capabilities)]


def roles_of(user: Any) -> tuple[Role, ...]:
    """Returns the user's roles. Like Django's permissions, they are cached on the user object."""
    if user is None or not user.is_active:
        return ()
    if user.is_superuser:
        return (Role.ADMIN,)
    if not hasattr(user, "_interlock_roles"):
        names = {group.name for group in user.groups.all()}
        user._interlock_roles = tuple(role for role in Role if role in names)
    roles: tuple[Role, ...] = user._interlock_roles
    return roles


def grant(user: Any, *roles: Role | str) -> None:
    user.groups.add(*(user.groups.model.objects.get_or_create(name=Role(role))[0] for role in roles))
    vars(user).pop("_interlock_roles", None)


def set_roles(user: Any, roles: Iterable[Role | str]) -> None:
    """Replaces the user's roles, and keeps their other groups."""
    user.groups.remove(*user.groups.filter(name__in=list(Role)))
    grant(user, *roles)


def set_groups(user: Any, names: Iterable[str]) -> None:
    """Replaces the groups through which the user is offered tasks, and keeps their roles."""
    groups = user.groups.model.objects
    exact = {group.name: group for group in groups.all()}
    known = {fold(name): group for name, group in exact.items()}
    wanted = []
    for name in names:
        wanted.append(exact.get(name) or known.get(fold(name)) or groups.create(name=name))
        known.setdefault(fold(name), wanted[-1])
    user.groups.set([*user.groups.filter(name__in=list(Role)), *wanted])


def refusal(capability: Capability | str) -> str:
    """Returns the message for a user who lacks a capability."""
    *others, last = roles_with(capability)
    listed = f"{', '.join(others)} or {last}" if others else last
    return f"This needs the role {listed}. An admin can give it to you."
