"""Stores and reads files from Python, as a handler does. It checks nobody's rights."""

import mimetypes
import re
import secrets
import unicodedata
from io import TextIOBase
from pathlib import PurePosixPath
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile

from workflow_engine.definition.files import ID_PREFIX, UNKNOWN_TYPE, UNSENT_AGE, Reference, is_id
from workflow_engine.errors import InvalidInput, NotFound
from workflow_engine.runtime import arguments
from workflow_engine.runtime.context import durable_context
from workflow_engine.store import models
from workflow_engine.store.database import files as stored
from workflow_engine.text import byte_size

__all__ = ["open", "store"]

DEFAULT_MAX_MEGABYTES = 25
MAX_UNSENT = 200
"""Uploads of one user that no instance refers to."""
MAX_NAME = 200
_INVISIBLE = ("Cc", "Cs", "Zl", "Zp")
_REORDERING = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
"""With these, `fdp.exe` can be made to read as `exe.pdf`."""


def store(name: str, content: bytes | IO[bytes], *, uploader: object = None) -> Reference:
    """Stores a file and returns its reference. Unless a variable gets that soon, the file is removed."""
    if not isinstance(content, bytes) and (isinstance(content, TextIOBase) or not hasattr(content, "seek")):
        raise InvalidInput("A file's content must be bytes, or a file that was opened with 'rb'.")
    file: File[bytes] = ContentFile(content) if isinstance(content, bytes) else File(content)
    name, who, now = clean_name(name), arguments.actor(uploader), durable_context().now()
    check_size(file.size, f"'{name}'")
    if who:
        check_room(who := _owner(who))
    row = models.StoredFile(
        id=ID_PREFIX + secrets.token_hex(16),
        name=name,
        size=file.size,
        type=_type_of(name),
        uploader=who,
        created_at=now,
        expires_at=now + UNSENT_AGE,
    )
    stored.add(row, file)
    return row.reference


def _owner(name: str) -> str:
    """A file stays with its account through a rename, and a later account of that name does not get it."""
    accounts = durable_context().extensions.accounts
    return (accounts and accounts().identity(name)) or name


def open(reference: Reference) -> IO[bytes]:
    """Opens a file for reading. It raises `NotFound` if the file or its content is gone."""
    file_id: Any = reference.get("file") if isinstance(reference, dict) else None
    if not is_id(file_id):
        raise InvalidInput(f"This is not the reference of a file: {reference!r:.80}.")
    if row := stored.present().filter(id=file_id).first():
        return stored.content_of(row)
    raise NotFound(f"No file has the id {file_id}. It was purged, or stored in another installation.")


def max_size() -> int:
    """The most bytes in a file."""
    return int((getattr(settings, "INTERLOCK_MAX_FILE_MB", None) or DEFAULT_MAX_MEGABYTES) * 1_000_000)


def check_size(size: int, what: str) -> None:
    if size > max_size():
        raise InvalidInput(f"{what} is too large. A file may have up to {byte_size(max_size())}.")


def check_room(uploader: str) -> None:
    if stored.present().filter(uploader=uploader, expires_at__isnull=False).count() >= MAX_UNSENT:
        raise InvalidInput(
            f"You have {MAX_UNSENT} uploads that were never sent. Send the forms that hold them, or wait: "
            f"they are removed after {UNSENT_AGE.days} days."
        )


def clean_name(name: str) -> str:
    """Leaves out folders and what cannot be seen. A long name loses its middle, and keeps its ending."""
    last = _REORDERING.sub("", re.split(r"[/\\]", str(name))[-1])
    visible = "".join(it for it in last if unicodedata.category(it) not in _INVISIBLE).strip()
    if len(visible) > MAX_NAME:
        visible = f"{visible[: MAX_NAME - 21]}…{visible[-20:]}"
    return visible if visible.strip(".") else "file"


def _type_of(name: str) -> str:
    """What the name's ending suggests. What the uploader's browser says could be anything."""
    type_, encoding = mimetypes.guess_type(f"file{PurePosixPath(name).suffix}")
    return type_ if type_ and not encoding else UNKNOWN_TYPE
