"""The units of time, in nanoseconds, and the time zones."""

import re
from functools import lru_cache
from zoneinfo import ZoneInfo

from workflow_engine.feel.errors import Undefined, excerpt

SECOND = 10**9
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MAX_OFFSET_SECONDS = 18 * 3600
_ZONE_NAME = re.compile(r"[A-Z][\w/+-]{1,63}", re.ASCII)


@lru_cache(maxsize=256)
def known_zone(name: str) -> ZoneInfo | None:
    # The pattern keeps out paths, and `localtime`, which would make a result depend on the machine.
    try:
        return ZoneInfo(name) if _ZONE_NAME.fullmatch(name) else None
    except (KeyError, ValueError, OSError):
        return None


def find_zone(name: str) -> ZoneInfo:
    if (zone := known_zone(name)) is None:
        raise Undefined(f"{excerpt(name)} is not a time zone; use a name such as Europe/Paris")
    return zone
