"""A process's event log, for process mining tools."""

from datetime import date, datetime, time
from functools import partial
from typing import Any

from django.utils import timezone

from workflow_engine.errors import InvalidInput
from workflow_engine.event_logs.formats import FORMATS
from workflow_engine.event_logs.reading import EventLog
from workflow_engine.queries import definitions, visibility
from workflow_engine.queries.downloads import Download


def download(
    user: Any,
    process: str,
    format: str,
    first_day: date | None = None,
    last_day: date | None = None,
    *,
    lifecycle: bool = False,
) -> Download:
    """The log of the instances that were created on those days, in the site's time zone."""
    definitions.require_visible(user, process)
    if format not in FORMATS:
        raise InvalidInput(f"An event log is {' or '.join(FORMATS)}, not {format!r}.")
    zone = timezone.get_default_timezone()
    since = datetime.combine(first_day, time.min, zone) if first_day else None
    until = datetime.combine(last_day, time.max.replace(fold=1), zone) if last_day else None
    log = EventLog(process, since, until, lifecycle, partial(visibility.hidden, user))
    return Download(f"{process}.{format}", FORMATS[format].media_type, FORMATS[format].chunks(log))
