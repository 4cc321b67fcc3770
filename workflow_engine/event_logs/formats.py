"""Writes an event log as XES (IEEE 1849-2016), or as CSV with the same keys."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple
from xml.sax.saxutils import quoteattr

from workflow_engine import csv_text
from workflow_engine.definition.reading import UNWRITABLE
from workflow_engine.event_logs.reading import EventLog
from workflow_engine.event_logs.traces import (
    EVENT_KEYS,
    NAME,
    SCHEDULED,
    START,
    TIME,
    TRACE_KEYS,
    TRANSITION,
    Attributes,
    Trace,
    variable_key,
)

CHUNK = 64_000
"""About so many characters are written or sent at a time."""

_STANDARD = "http://www.xes-standard.org/"
_EXTENSIONS = {"concept": "Concept", "time": "Time", "lifecycle": "Lifecycle", "org": "Organizational"}


class Format(NamedTuple):
    media_type: str
    pieces: Callable[[EventLog], Iterable[str]]

    def chunks(self, log: EventLog) -> Iterator[str]:
        text = ""
        for piece in self.pieces(log):
            # XML has no way to write these characters, and NUL ends a cell for some readers of CSV.
            if len(text := text + UNWRITABLE.sub("\ufffd", piece)) >= CHUNK:
                yield text
                text = ""
        yield text


def _xes(log: EventLog) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<log xes.version="1849-2016" xes.features="" xmlns="{_STANDARD}">\n'
    for prefix, name in _EXTENSIONS.items():
        yield f'<extension name="{name}" prefix="{prefix}" uri="{_STANDARD}{prefix}.xesext"/>\n'
    always = {NAME: "", TIME: datetime.fromtimestamp(0, UTC), TRANSITION: "complete", "concept:instance": ""}
    yield f'<global scope="trace">{_elements({NAME: ""})}</global>\n'
    yield f'<global scope="event">{_elements(always)}</global>\n'
    yield f'<classifier name="Activity" keys="{NAME}"/>\n'
    yield f'<classifier name="Activity and transition" keys="{NAME} {TRANSITION}"/>\n'
    yield _elements({NAME: log.name, "lifecycle:model": "standard", "process": log.process}) + "\n"
    for trace in log.traces():
        yield f"<trace>{_elements(trace.attributes)}\n"
        yield from (f" <event>{_elements(event)}</event>\n" for event in trace.events)
        yield "</trace>\n"
    yield "</log>\n"


def _elements(attributes: Attributes) -> str:
    return "".join([_element(key, value) for key, value in attributes.items() if value is not None])


@lru_cache(maxsize=1024, typed=True)
def _element(key: str, value: Any) -> str:
    if isinstance(value, bool):
        tag, text = "boolean", str(value).lower()
    elif isinstance(value, int) and abs(value) < 2**63:
        tag, text = "int", str(value)
    elif isinstance(value, int | float | Decimal):
        tag, text = "float", str(value)
    elif isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time(), UTC)
        tag, text = "date", _time(moment)
    else:
        tag, text = "string", value
    return f"<{tag} key={quoteattr(key)} value={quoteattr(text)}/>"


def _time(moment: datetime) -> str:
    """Always in one pattern and one zone, since tools guess them from the first rows."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def _csv(log: EventLog) -> Iterator[str]:
    event_keys = [key for key in EVENT_KEYS if not (log.lifecycle and key in (START, SCHEDULED))]
    trace_keys = [*TRACE_KEYS[1:], *map(variable_key, log.variable_names())]

    def cells(attributes: Attributes, keys: Iterable[str]) -> list[Any]:
        return [_time(it) if isinstance(it, datetime) else it for it in map(attributes.get, keys)]

    def rows(trace: Trace) -> csv_text.Rows:
        shared = cells(trace.attributes, trace_keys)
        return ([trace.attributes[NAME], *cells(event, event_keys), *shared] for event in trace.events)

    columns = [f"case:{NAME}", *event_keys, *(f"case:{key}" for key in trace_keys)]
    return csv_text.chunks(columns, map(rows, log.traces()))


FORMATS = {"xes": Format("application/xml", _xes), "csv": Format(csv_text.MEDIA_TYPE, _csv)}
