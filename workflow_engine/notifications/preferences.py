"""When each person wants their mail."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Any, Literal, cast, get_args
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone

from workflow_engine.calendars.zones import zone_names
from workflow_engine.errors import InvalidInput
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.store import models

Mode = Literal["at_once", "digest", "off"]


@dataclass(frozen=True)
class Preference:
    mode: Mode = "at_once"
    hour: int = 8
    """The hour of the daily digest, from 0 to 23."""
    zone: str | None = None
    """The time zone of that hour, and of the times in mails. Without one, it is the site's."""

    @property
    def tzinfo(self) -> ZoneInfo:
        return ZoneInfo(self.zone or timezone.get_default_timezone_name())

    def next_mail(self, now: datetime) -> datetime:
        if self.mode != "digest":
            return now
        today = now.astimezone(self.tzinfo).date()
        days = (today, today + timedelta(days=1))
        moments = (datetime.combine(day, time(self.hour), self.tzinfo).astimezone(UTC) for day in days)
        return next(moment for moment in moments if moment > now)


def get(user: Any) -> Preference:
    return of_all([user])[str(user.pk)]


def of_all(users: Iterable[Any]) -> dict[str, Preference]:
    """Returns the preferences by the users' keys."""
    found = {str(user.pk): Preference() for user in users}
    rows = models.NotificationPreference.objects.filter(pk__in=found)
    return found | {row.pk: Preference(cast(Mode, row.mode), row.hour, row.zone) for row in rows}


def choose(user: Any, preference: Preference) -> None:
    """Stores a preference. It also holds for the mail that is waiting."""
    if preference.mode not in get_args(Mode):
        raise InvalidInput(f"The mode is one of {', '.join(get_args(Mode))}.")
    if preference.hour not in range(24):
        raise InvalidInput("The hour of the digest is a whole number from 0 to 23.")
    if preference.zone is not None and preference.zone not in zone_names():
        raise InvalidInput(f"There is no time zone {preference.zone!r:.60}. Write it like Europe/Berlin.")
    with transaction.atomic():
        if preference == get(user):
            return
        models.NotificationPreference.objects.update_or_create(pk=str(user.pk), defaults=vars(preference))
        waiting = models.Notification.objects.filter(account=str(user.pk), delivery=None)
        if preference.mode == "off":
            waiting.delete()
        else:
            waiting.update(send_at=preference.next_mail(WorkflowEngine.durable().now()))


def address_of(user: Any) -> str:
    return str(getattr(user, user.get_email_field_name(), None) or "").strip()
