"""Files: their rows, the instances that refer to them, and their content in Django's storage.

A row is written before its content and removed after it, so a crash leaves no content that has no row.
"""

import json
import logging
import re
import secrets
from collections.abc import Collection
from datetime import datetime
from typing import IO, Any

from django.apps import apps
from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, Storage, storages
from django.db import transaction
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from workflow_engine.definition.files import ID, ID_PREFIX, Reference, ids_in
from workflow_engine.errors import NotFound, WorkflowError
from workflow_engine.store import models
from workflow_engine.store.chunks import IDS_PER_QUERY, in_chunks
from workflow_engine.store.database import sql

ALIAS = "interlock"
MARK = f'"file":"{ID_PREFIX}'
"""JSON without this text holds no reference, so most writes need not look for one."""
UNCOMMITTED = "uncommitted"
"""A rollback takes a row but not its content, so until the commit a note here stands for the row."""
_NOTE = re.compile(r"(?P<expires>[0-9]+)-(?P<random>[0-9a-f]{32})")

logger = logging.getLogger("interlock.files")


def storage() -> Storage:
    """Never the default storage, whose folder a project may serve to everyone."""
    if ALIAS in settings.STORAGES:
        return storages[ALIAS]
    if folder := getattr(settings, "INTERLOCK_FILES_DIR", None):
        return FileSystemStorage(folder, file_permissions_mode=0o600, directory_permissions_mode=0o700)
    raise WorkflowError(
        f"Files have no place to go. An admin must set INTERLOCK_FILES_DIR, or add '{ALIAS}' to STORAGES."
    )


def add(row: models.StoredFile, content: "File[bytes] | None") -> None:
    """The content's name is random, so the file's id does not lead to it."""
    place, random = storage(), secrets.token_hex(16)
    row.key = _key(random)
    row.save(force_insert=True)
    try:
        if content is not None and row.expires_at and transaction.get_connection().in_atomic_block:
            note = place.save(f"{UNCOMMITTED}/{int(row.expires_at.timestamp())}-{random}", ContentFile(b""))
            transaction.on_commit(lambda: place.delete(note), robust=True)
        if content is not None and (key := place.save(row.key, content)) != row.key:
            row.key = key
            row.save(update_fields=["key"])
    except OSError as error:
        logger.exception("Cannot store the file %s", row.id)
        models.StoredFile.objects.filter(id=row.id).update(removed=True)
        raise WorkflowError(f"'{row.name}' could not be stored. The server's log has the cause.") from error


def _key(random: str) -> str:
    return f"{random[:2]}/{random}"


def erase_rolled_back(now: datetime) -> None:
    """Deletes content whose transaction never committed. Content without a note is never touched."""
    try:
        notes = storage().listdir(UNCOMMITTED)[1]
    except (FileNotFoundError, NotImplementedError, WorkflowError):
        return  # there are none, or there is no storage
    for note in filter(None, map(_NOTE.fullmatch, notes)):
        if int(note["expires"]) <= now.timestamp():
            if not models.StoredFile.objects.filter(key=(key := _key(note["random"]))).exists():
                storage().delete(key)
            storage().delete(f"{UNCOMMITTED}/{note[0]}")


def present() -> QuerySet[models.StoredFile]:
    return models.StoredFile.objects.filter(removed=False)


def content_of(row: models.StoredFile) -> IO[bytes]:
    place = storage()
    if not place.exists(row.key):
        raise NotFound(
            f"The content of '{row.name}' is missing from the storage. "
            f"An admin can put it back from a backup, as {row.key}."
        )
    return place.open(row.key)


def hold(ids: Collection[str]) -> dict[str, Reference]:
    """Returns the references of those that exist. None of them is removed until the transaction ends."""
    locking = " FOR KEY SHARE" if sql.is_postgres() else ""
    found = {}
    for some in in_chunks(sorted(ids)):
        where = f"NOT removed AND id IN ({sql.marks(some)}) ORDER BY id{locking}"
        for id_, name, size, type_ in sql.query(
            f"SELECT id,name,size,type FROM interlock_storedfile WHERE {where}", some
        ):
            found[id_] = {"file": id_, "name": name, "size": size, "type": type_}
    return found


def attach(serial: int, documents: list[str]) -> None:
    """Records that an instance refers to the files in these JSON texts, until it is purged."""
    ids = ids_in([json.loads(text) for text in documents])
    known = models.Attachment.objects.filter(instance_id=serial).values_list("file_id", flat=True)
    new = hold(ids - set(known))
    rows = [models.Attachment(instance_id=serial, file_id=id_) for id_ in new]
    models.Attachment.objects.bulk_create(rows, IDS_PER_QUERY)
    for some in in_chunks(sorted(new)):
        models.StoredFile.objects.filter(id__in=some, expires_at__isnull=False).update(expires_at=None)


def attached_to(instances: QuerySet[models.Instance]) -> QuerySet[models.StoredFile]:
    attachments = models.Attachment.objects.filter(instance__in=instances)
    return present().filter(id__in=attachments.values("file_id"))


def wanted_elsewhere() -> set[str]:
    """The ids in rows that are not an instance's records, such as messages and drafts."""
    found: set[str] = set()
    # A message can turn into a notice meanwhile, so messages are read first.
    for model in sorted(apps.get_models(), key=lambda it: it is not models.Message):
        for column in getattr(model, "file_columns", ()):
            rows: Any = model._base_manager.filter(getattr(model, "holding_files", Q()))
            rows = rows.annotate(as_text=Cast(column, TextField()))
            for text in rows.filter(as_text__contains=ID_PREFIX).values_list("as_text", flat=True).iterator():
                found.update(ID.findall(text))
    return found


def release(ids: Collection[str], look_again_at: datetime) -> int:
    """Removes those of the files that nothing refers to, and returns how many. Call it in a transaction.

    Their content goes after the commit. If the process dies first, `erase` finds them later.
    """
    removed: list[str] = []
    for some in in_chunks(sorted(ids)):
        locked = set(
            present().filter(id__in=some).order_by("id").select_for_update().values_list("id", flat=True)
        )
        attached = models.Attachment.objects.filter(file_id__in=locked).values_list("file_id", flat=True)
        if unattached := locked - set(attached):
            wanted = unattached & wanted_elsewhere()
            present().filter(id__in=wanted).update(expires_at=look_again_at)
            present().filter(id__in=unattached - wanted).update(removed=True)
            removed += unattached - wanted
    if removed:
        transaction.on_commit(lambda: erase(removed), robust=True)
    return len(removed)


def erase(ids: Collection[str]) -> None:
    """Deletes the content and then the rows of removed files."""
    for some in in_chunks(sorted(ids)):
        rows = models.StoredFile.objects.filter(id__in=some, removed=True)
        for key in rows.values_list("key", flat=True):
            storage().delete(key)
        rows.delete()
