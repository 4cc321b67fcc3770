"""Copies a live instance for a simulation. The browser keeps the copy, which is signed against changes."""

import json
from datetime import timedelta
from typing import Any

from django.core import signing

from designer.simulation import limits
from workflow_engine import InvalidInput
from workflow_engine.queries.instance import reader, records

LIFETIME = timedelta(days=1)


def take(user: Any, instance_id: str) -> str:
    is_short = reader.summary(user, instance_id).event_count <= limits.MAX_COPY_EVENTS
    export = records.export(user, instance_id) if is_short else None
    if export is None or len(json.dumps(export)) > limits.MAX_COPY_SIZE:
        raise InvalidInput(
            f"Instance '{instance_id}' is too large to simulate: the limit is "
            f"{limits.MAX_COPY_EVENTS:,} events and {limits.MAX_COPY_SIZE:,} characters of data. "
            "Simulate its process from the start instead."
        )
    return signing.dumps(export, salt=__name__, compress=True)


def unpack(copy: str) -> dict[str, Any]:
    try:
        return dict(signing.loads(copy, salt=__name__, max_age=LIFETIME))
    except signing.BadSignature:
        message = "This copy of the instance is out of date. Reload the page for a new one."
        raise InvalidInput(message) from None
