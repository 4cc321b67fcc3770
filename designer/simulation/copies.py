"""A live instance as it stood at one moment. The browser keeps it, signed so that it comes back unchanged."""

import json
from datetime import timedelta
from typing import Any

from django.core import signing

from designer.simulation import limits
from workflow_engine import InvalidInput, ProcessInstance
from workflow_engine.core.state import event_numbers
from workflow_engine.runtime.transactions import reading

LIFETIME = timedelta(days=1)


def take(instance: ProcessInstance) -> str:
    # The number of events is known without reading them.
    count = reading.read_unchecked(
        instance.engine.context,
        instance.id,
        lambda run: event_numbers.position_of(run.instance, run.instance.last_event),
    )
    export = instance.export() if count <= limits.MAX_COPY_EVENTS else None
    if export is None or len(json.dumps(export)) > limits.MAX_COPY_SIZE:
        raise InvalidInput(
            f"Instance '{instance.id}' is too large to simulate: the limit is "
            f"{limits.MAX_COPY_EVENTS:,} events and {limits.MAX_COPY_SIZE:,} characters of data. "
            "Simulate its process from the start instead."
        )
    return signing.dumps(export, salt=__name__, compress=True)


def unpack(copy: str) -> dict[str, Any]:
    try:
        export: dict[str, Any] = signing.loads(copy, salt=__name__, max_age=LIFETIME)
    except signing.BadSignature:
        raise InvalidInput(
            "This copy of the instance is out of date. Reload the page for a new one."
        ) from None
    return export
