"""Sends a file while it is being made, under WSGI and ASGI alike."""

from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header

from workflow_engine.queries.downloads import Download


def streamed(request: HttpRequest, download: Download) -> StreamingHttpResponse:
    """Check what can be refused before this: once the answer has begun, an error can only break it off."""
    name, media_type, chunks = download
    return StreamingHttpResponse(
        _without_blocking(chunks) if isinstance(request, ASGIRequest) else chunks,
        content_type=media_type,
        headers={
            "Content-Disposition": content_disposition_header(True, name) or "",
            # Django would gzip each chunk by itself, and Chromium reads only the first of them.
            "Content-Encoding": "identity",
        },
    )


async def _without_blocking(chunks: Iterator[str]) -> AsyncIterator[str]:
    """Under ASGI, Django would read a plain iterator to its end before it sent a byte."""
    while (chunk := await sync_to_async(lambda: next(chunks, None))()) is not None:
        yield chunk
