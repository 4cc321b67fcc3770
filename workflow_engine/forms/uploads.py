"""Uploads and downloads for a user. The pages, REST and a host project's views all use these."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import IO, Any

from asgiref.sync import sync_to_async
from django.core.files.uploadedfile import UploadedFile
from django.core.handlers.asgi import ASGIRequest
from django.http import FileResponse, HttpRequest
from django.urls import NoReverseMatch, reverse
from django.utils.cache import add_never_cache_headers

from workflow_engine import files
from workflow_engine.definition.files import UNKNOWN_TYPE, Reference
from workflow_engine.errors import InvalidInput
from workflow_engine.queries import files as file_queries
from workflow_engine.users.roles import Capability, require

UPLOADERS = (Capability.DO_TASKS, Capability.START, Capability.WORK)
FIELD = "file"
ENVELOPE = 10_000
"""Bytes of a request that are not the file's."""
CHUNK = 256 * 1024
_ROUTES = ("interlock_tasks:file", "interlock_monitor:file", "interlock_api:download-file")
_INERT = {
    "Content-Security-Policy": "sandbox; default-src 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Content-Encoding": "identity",  # keeps GZipMiddleware away, and so keeps the length
}

max_size = files.max_size
reference = file_queries.reference


def store(user: Any, upload: "UploadedFile[bytes]") -> Reference:
    require(user, *UPLOADERS)
    if not upload.size:
        raise InvalidInput(f"'{files.clean_name(upload.name or '')}' is empty. Choose another file.")
    return files.store(upload.name or "", upload, uploader=user.get_username())


def sent_in(request: HttpRequest) -> "UploadedFile[bytes]":
    """Returns the request's one file. A request that is too long is refused before it is parsed."""
    files.check_size(int(request.META.get("CONTENT_LENGTH") or 0) - ENVELOPE, "The file")
    if len(sent := request.FILES.getlist(FIELD)) != 1:
        raise InvalidInput(f"Send one file as multipart/form-data, in the field '{FIELD}'.")
    return sent[0]


def url(reference: Reference) -> str | None:
    """Where a signed-in user downloads the file. It is None if the project has mounted no such route."""
    for route in _ROUTES:
        with suppress(NoReverseMatch):
            return reverse(route, args=[reference["file"]])
    return None


def download(request: HttpRequest, user: Any, file_id: str) -> FileResponse:
    """Answers with the file in such a way that a browser saves it, and neither shows nor runs it."""
    found, content = file_queries.content(user, file_id)
    name = files.clean_name(found["name"])
    response = FileResponse(
        content, as_attachment=True, filename=name, content_type=UNKNOWN_TYPE, headers=_INERT
    )
    if isinstance(request, ASGIRequest):
        response.streaming_content = _without_blocking(content)
    add_never_cache_headers(response)
    return response


async def _without_blocking(content: IO[bytes]) -> AsyncIterator[bytes]:
    """Under ASGI, Django would read the whole file into memory before it sent a byte."""
    while chunk := await sync_to_async(content.read)(CHUNK):
        yield chunk
