"""Absences, and the open tasks that a substitute would not get. Only an admin reads another person's."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.contrib.auth import get_user_model
from django.core.exceptions import PermissionDenied

from workflow_engine.core.evidence.attempts import public_id
from workflow_engine.core.user_tasks.rights import Rights
from workflow_engine.errors import NotFound
from workflow_engine.queries import tasks
from workflow_engine.runtime.arguments import is_storable
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.snapshots import View
from workflow_engine.store.models import Absence
from workflow_engine.users.directory import Directory
from workflow_engine.users.lookup import account_named
from workflow_engine.users.roles import Capability, can, refusal, require

MOST_EXAMINED = 500
"""How many of a person's restricted tasks are checked against a substitute."""


@dataclass
class AbsenceView(View):
    id: int
    absent: str
    substitute: str | None
    """None if the account was deleted."""
    starts_at: datetime
    ends_at: datetime
    """The first moment that it no longer covers."""
    can_cover: bool
    """Whether the substitute's account is active and has a role that does tasks."""


class Uncovered(NamedTuple):
    task_id: str
    label: str
    instance_id: str
    cause: str
    """`never`, `candidates` or `excluded`."""


def account(name: str) -> Any:
    found = account_named(name) if is_storable(name) else None
    if found is None:
        raise NotFound(f"Nobody is named '{name[:200]}'.")
    return found


def subject(user: Any, name: str | None) -> Any:
    """Returns the account whose absences are meant: the user's own, unless an admin names another."""
    require(user, Capability.DO_TASKS)
    if not name or name == user.get_username():
        return user
    if not can(user, Capability.ADMINISTER):
        raise PermissionDenied(refusal(Capability.ADMINISTER))
    return account(name)


def upcoming(user: Any, absent: str | None = None) -> list[AbsenceView]:
    """Returns a person's absences that have not ended, earliest first."""
    return _not_ended(account=str(subject(user, absent).pk))


def covered_by(user: Any, substitute: str | None = None) -> list[AbsenceView]:
    """Returns the absences, not yet ended, in which a person stands in for others."""
    return _not_ended(substitute=str(subject(user, substitute).pk))


def _not_ended(**side: str) -> list[AbsenceView]:
    rows = Absence.objects.filter(ends_at__gt=WorkflowEngine.durable().now(), **side)
    return views(list(rows.order_by("starts_at", "pk")))


def get(user: Any, absence_id: int) -> AbsenceView:
    own = {} if can(user, Capability.ADMINISTER) else {"account": str(user.pk)}
    found = views(list(Absence.objects.filter(pk=absence_id, **own)))
    if not found:
        raise NotFound("This absence is not among yours. It may have been removed.")
    return found[0]


def views(rows: Sequence[Absence]) -> list[AbsenceView]:
    """Leaves out the absences of deleted accounts."""
    keys = {key for row in rows for key in (row.account, row.substitute)}
    people = {str(it.pk): it for it in get_user_model()._default_manager.filter(pk__in=keys)}
    names = {key: it.get_username() for key, it in people.items()}
    return [
        AbsenceView(
            row.pk,
            names[row.account],
            names.get(row.substitute),
            row.starts_at,
            row.ends_at,
            can(people.get(row.substitute), Capability.DO_TASKS),
        )
        for row in rows
        if row.account in people
    ]


def uncovered(user: Any, absence: AbsenceView) -> tuple[list[Uncovered], bool]:
    """Returns the absent person's open tasks that the substitute cannot do, and whether there may be more."""
    held = tasks.held_by(subject(user, absence.absent)).exclude(reassign="anyone", people="")
    rows = list(held.select_related("instance").order_by("created_at")[: MOST_EXAMINED + 1])
    directory, found = Directory(), []
    for row in rows[:MOST_EXAMINED]:
        rights = Rights(row.record, directory, absence.starts_at)
        cause = rights.why_not_covered(absence.substitute or "")
        if cause and not rights.excludes(user.get_username()):
            found.append(Uncovered(public_id(row.instance.uid, row.id), row.label, row.instance.id, cause))
    return found, len(rows) > MOST_EXAMINED
