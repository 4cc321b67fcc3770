"""Names and removes substitutes. The absence page, REST and a host project's code all act through this."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from workflow_engine.access.administration import Administration
from workflow_engine.access.tasks import account_name
from workflow_engine.errors import InvalidInput, NotFound
from workflow_engine.queries import absences
from workflow_engine.queries.absences import AbsenceView
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.store.models import Absence
from workflow_engine.users.roles import Capability, can

MAX_ABSENCES = 50
"""The most absences of one person that have not ended."""

upcoming = absences.upcoming


@transaction.atomic
def add(
    user: Any,
    substitute: str,
    until: date | datetime,
    since: date | datetime | None = None,
    *,
    absent: str | None = None,
    reason: str | None = None,
) -> AbsenceView:
    """Names a substitute for the user or, if the user is an admin, for the one named `absent`.

    A date stands for that whole day in the current time zone. Without `since`, the period begins now.
    """
    away = absences.subject(user, absent)
    if not can(away, Capability.DO_TASKS):
        raise InvalidInput(f"{away.get_username()} has no role that does tasks, and so needs no substitute.")
    helper = absences.account(account_name(substitute))
    if helper.pk == away.pk:
        raise InvalidInput("Nobody can be their own substitute. Name someone else.")
    now = WorkflowEngine.durable().now()
    starts_at, ends_at = now if since is None else _moment(since), _moment(until, is_end=True)
    if ends_at <= max(starts_at, now):
        raise InvalidInput("The absence must end after it begins, and not in the past.")
    own = Absence.objects.filter(account=str(away.pk))
    own.filter(ends_at__lte=now).delete()
    if own.count() >= MAX_ABSENCES:
        raise InvalidInput(f"One person can have {MAX_ABSENCES} absences ahead at most. Remove one first.")
    period = {"substitute": str(helper.pk), "starts_at": starts_at, "ends_at": ends_at}
    row = own.filter(**period).first()
    if row is None:
        row = Absence.objects.create(account=str(away.pk), **period)
        _record(user, reason, "user.substitute_named", away, absences.views([row])[0])
    return absences.views([row])[0]


@transaction.atomic
def remove(user: Any, absence_id: int, reason: str | None = None) -> AbsenceView:
    """Ends an absence at once. The absent person may, and an admin."""
    found = absences.get(user, absence_id)
    if not Absence.objects.filter(pk=absence_id).delete()[0]:
        raise NotFound("This absence has been removed already.")
    _record(user, reason, "user.substitute_removed", absences.account(found.absent), found)
    return found


def _record(user: Any, reason: str | None, action: str, away: Any, absence: AbsenceView) -> None:
    period = {"starts_at": absence.starts_at.isoformat(), "ends_at": absence.ends_at.isoformat()}
    Administration(user.get_username(), reason).record(action, away, substitute=absence.substitute, **period)


def _moment(given: date | datetime, *, is_end: bool = False) -> datetime:
    if not isinstance(given, date) or not 2000 <= given.year < 3000:
        raise InvalidInput(
            f"An absence begins and ends at a date or a time of this millennium, not {given!s:.40}."
        )
    if not isinstance(given, datetime):
        given = datetime.combine(given + timedelta(days=is_end), time())
    return (timezone.make_aware(given) if timezone.is_naive(given) else given).astimezone(UTC)
