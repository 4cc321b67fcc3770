"""The list as CSV, streamed."""

import csv
import io
from collections.abc import AsyncIterator, Iterator
from typing import Any

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse

from monitor.instances.listing import as_meant, filters_in, order_in
from workflow_engine.access import Capability
from workflow_engine.access.guards import problem, requires
from workflow_engine.errors import InvalidInput
from workflow_engine.feel import json_text
from workflow_engine.queries import paging
from workflow_engine.runtime.maintenance import search
from workflow_engine.runtime.snapshots import every_digit
from workflow_engine.store import models
from workflow_engine.store.database import sizes

CHUNK = 1000
COLUMNS = {
    "id": "process_id",
    "process": "definition_id",
    "version": "definition_version",
    "state": "state",
    "needs_attention": "needs_attention",
    "active_nodes": "active_node_ids",
    "created_at": "created_at",
    "started_at": "started_at",
    "updated_at": "updated_at",
    "ended_at": "ended_at",
    "reason": "reason",
    "parent": "parent_id",
    "variables": "variables",
}
BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel does not read UTF-8."""


@requires(Capability.VIEW)
def download(request: HttpRequest) -> HttpResponseBase:
    try:
        rows = search.instances(**as_meant(filters_in(request.GET)))
    except InvalidInput as error:
        return problem(400, str(error))
    _, fields, descending = order_in(request.GET)
    # A key that can change would show an instance twice, or miss it, in the time that a download takes.
    chunks = _chunks(rows, fields[-1:], descending=descending)
    return StreamingHttpResponse(
        _without_blocking(chunks) if isinstance(request, ASGIRequest) else chunks,
        content_type="text/csv; charset=utf-8",
        headers={
            "Content-Disposition": 'attachment; filename="instances.csv"',
            # Django would gzip each chunk by itself, and Chromium reads only the first of them.
            "Content-Encoding": "identity",
        },
    )


async def _without_blocking(chunks: Iterator[str]) -> AsyncIterator[str]:
    """Under ASGI, Django would read a plain iterator to its end before it sent a byte."""
    while chunk := await sync_to_async(lambda: next(chunks, ""))():
        yield chunk


def _chunks(rows: QuerySet[models.Instance], fields: tuple[str, ...], *, descending: bool) -> Iterator[str]:
    yield BYTE_ORDER_MARK + ",".join(COLUMNS) + "\r\n"
    key = None
    while found := paging.part_after(
        rows, fields, key, CHUNK, descending=descending, beside=sizes.variables_size()
    ):
        key, text = paging.key_of(found[-1], fields), io.StringIO()
        with every_digit():
            records = [snapshot.to_dict() for snapshot in search.snapshots(found)]
        # Quoted, so that a spreadsheet that splits at semicolons finds no cell inside a value.
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(
            [_cell(record[name]) for name in COLUMNS.values()] for record in records
        )
        yield text.getvalue()


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else json_text.dumps(value)
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
