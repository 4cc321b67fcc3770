"""Finds what to examine in a whole database."""

from collections.abc import Iterator

from django.db.models import Exists, Model, OuterRef, Q

from workflow_engine.runtime.maintenance.doctor import Finding
from workflow_engine.runtime.maintenance.doctor.faults import Kind
from workflow_engine.store import models
from workflow_engine.store.database import files
from workflow_engine.store.database.instances import ids_in_chunks

STEP = 500

_LIVE_ROWS = (models.Activity, models.Subscription, models.Job, models.UserTask, models.Doubt)


def instance_ids() -> Iterator[str]:
    """The ids of the live instances, and of those that have ended with something still open."""
    own = Q(instance=OuterRef("pk"))
    open_rows = [
        *(model.objects.filter(own) for model in _LIVE_ROWS),
        models.Call.objects.filter(own, open=True),
        models.Attempt.objects.filter(own, Q(unsettled=True) | Q(outcome="running")),
        models.Instance.objects.filter(parent_id=OuterRef("id"), ended_at=None),
    ]
    matters = Q(*map(Exists, open_rows), ended_at=None, attention=True, _connector=Q.OR)
    for chunk in ids_in_chunks(models.Instance.objects.filter(matters), STEP):
        yield from chunk


def strays(*, repair: bool) -> Iterator[Finding]:
    """Find rows whose instance is gone."""
    related: list[type[Model]] = [link.related_model for link in models.Instance._meta.related_objects]
    has_instance = Exists(models.Instance.objects.filter(pk=OuterRef("instance_id")))
    for model in (it for it in related if it._meta.app_label == models.Instance._meta.app_label):
        rows = model._default_manager.filter(~has_instance)
        if count := rows.count():
            if repair:
                rows.delete()
            rows_belong = "row belongs" if count == 1 else "rows belong"
            message = f"{count:,} {model.__name__} {rows_belong} to no instance."
            yield Finding(None, Kind.WAIT_WITHOUT_TOKEN, message, "remove them", repair)


def missing_files(ids: list[str]) -> Iterator[Finding]:
    """Find the files whose content is lost, of these instances or else of all live ones."""
    which = Q(instance__id__in=ids) if ids else Q(instance__ended_at=None)
    rows = models.Attachment.objects.filter(which).order_by("pk")
    for instance_id, name, key in rows.values_list("instance__id", "file__name", "file__key"):
        if not files.storage().exists(key):
            message = (
                f"The content of '{name}' is missing from the storage. Put it back from a backup, as {key}."
            )
            yield Finding(instance_id, Kind.MISSING_FILE, message, None)
