"""What an export carries beside an instance's state: its files, and rows such as its comments."""

import base64
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.apps import apps
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile

from workflow_engine.definition.files import is_id
from workflow_engine.errors import NotFound
from workflow_engine.store import models
from workflow_engine.store.chunks import in_chunks
from workflow_engine.store.database import files

Document = dict[str, Any]
_FILE_COLUMNS = ("id", "name", "size", "type", "uploader", "created_at")


def rows_of(instance_id: str) -> dict[str, list[Document]]:
    found = {
        key: list(
            model._base_manager.filter(instance__id=instance_id).order_by("pk").values(*_columns(model))
        )
        for key, model in _exported().items()
    }
    return {key: rows for key, rows in found.items() if rows}


def add_rows(instance_id: str, rows: Mapping[str, Sequence[Document]]) -> None:
    instance = models.Instance.objects.get(id=instance_id)
    for key, documents in rows.items():
        if (model := _exported().get(key)) is None:
            raise ValueError(f"it has {key}, which no installed app keeps")
        model._base_manager.bulk_create(
            _row(model, it, _columns(model), instance=instance) for it in documents
        )


def files_of(instance_ids: Sequence[str], other_ids: set[str]) -> list[models.StoredFile]:
    found = files.present().in_bulk(other_ids)
    for some in in_chunks(sorted(instance_ids)):
        found |= {row.id: row for row in files.attached_to(models.Instance.objects.filter(id__in=some))}
    return [found[id_] for id_ in sorted(found)]


def with_content(row: models.StoredFile) -> Document:
    """The content is Base64, or None if the storage has lost it."""
    content = None
    with suppress(NotFound), files.content_of(row) as source:
        content = base64.b64encode(source.read()).decode()
    described = {name: getattr(row, name) for name in _FILE_COLUMNS}
    return described | {"created_at": row.created_at.isoformat(), "content": content}


def add_file(document: Document, expires_at: datetime) -> None:
    """It is stored like an upload, so it goes again if the instance that refers to it never arrives."""
    row = _row(models.StoredFile, document, _FILE_COLUMNS, expires_at=expires_at)
    content = None if document["content"] is None else base64.b64decode(document["content"], validate=True)
    if not is_id(row.id) or (content is not None and len(content) != row.size):
        raise ValueError(f"the file '{row.name}' has a wrong id or size")
    files.erase([row.id])  # a purge may have left it half removed
    known = files.present().filter(id=row.id).first()
    if known is None:
        files.add(row, None if content is None else ContentFile(content))
    elif content is not None and known.size == row.size and not files.storage().exists(known.key):
        files.storage().save(known.key, ContentFile(content))


def _exported() -> dict[str, type[models.InstanceRow]]:
    return {it.exported: it for it in apps.get_models() if issubclass(it, models.InstanceRow) and it.exported}


def _columns(model: type[models.InstanceRow]) -> list[str]:
    return [it.name for it in model._meta.concrete_fields if not it.primary_key and it.name != "instance"]


def _row(model: Any, document: Document, columns: Sequence[str], **others: Any) -> Any:
    """A column that an older export lacks gets its default."""
    fields = (model._meta.get_field(name) for name in columns)
    try:
        values = {it.name: it.to_python(document.get(it.name, it.get_default())) for it in fields}
    except ValidationError as error:
        raise ValueError(" ".join(error.messages)) from None
    if lacking := [it for it in columns if values[it] is None and not model._meta.get_field(it).null]:
        raise ValueError(f"a row lacks its {lacking[0]}")
    return model(**values, **others)
