"""The reader's time zone, which the pages' script keeps in a cookie."""

from collections.abc import Mapping
from datetime import tzinfo
from zoneinfo import ZoneInfo

from django.utils import timezone

COOKIE = "interlock_zone"


def zone_of(cookies: Mapping[str, str]) -> tzinfo:
    """Returns the browser's time zone, or the project's if the browser has named no known one."""
    try:
        return ZoneInfo(cookies[COOKIE])
    except (KeyError, ValueError, OSError):
        return timezone.get_current_timezone()
