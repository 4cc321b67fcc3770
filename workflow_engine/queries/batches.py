"""Batches, their results, and the instances that a new one would act on."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from workflow_engine.errors import InvalidInput, NotFound
from workflow_engine.queries import instances, paging, visibility
from workflow_engine.runtime.maintenance.batches import MAX_INSTANCES, BatchResult, BatchView
from workflow_engine.store import models

Filters = Mapping[str, Any]


class Candidate(NamedTuple):
    """A selected instance, with what decides which acts can apply to it."""

    serial: int
    id: str
    state: str
    definition_id: str
    definition_version: int
    attention: bool
    fenced: bool
    has_incident: bool


def find(user: Any, at: paging.Position, state: str | None = None) -> paging.Page[BatchView]:
    """Lists batches, newest first."""
    rows = _visible(user)
    return at.read(rows.filter(state=state) if state else rows, ["-pk"]).map(BatchView.of)


def get(user: Any, batch_id: int) -> BatchView:
    if row := _visible(user).filter(pk=batch_id).first():
        return BatchView.of(row)
    raise NotFound(f"No batch has the id {batch_id!r}.")


def count_running(user: Any) -> int:
    return _visible(user).filter(state="running").count()


def results(user: Any, at: paging.Position, batch_id: int, state: str | None) -> paging.Page[BatchResult]:
    rows = models.BatchItem.objects.filter(Exists(_visible(user).filter(pk=batch_id)), batch=batch_id)
    page = at.read(rows.filter(state=state) if state else rows, ["pk"])
    return page.map(lambda row: BatchResult(row.instance_id, row.state, row.message))


def candidates(user: Any, ids: Collection[str], filters: Filters) -> list[Candidate]:
    """Lists the selected instances, newest first. Refuses more than a batch can take."""
    incidents = Exists(models.Incident.objects.filter(instance=OuterRef("pk")))
    rows = _selected(user, ids, filters).annotate(has_incident=incidents).values_list(*Candidate._fields)
    found = list(map(Candidate._make, rows[: MAX_INSTANCES + 1]))
    if len(found) > MAX_INSTANCES:
        raise InvalidInput(f"A batch takes at most {MAX_INSTANCES:,} instances. Narrow the filters.")
    return found


def selected_ids(user: Any, ids: Collection[str], filters: Filters) -> dict[int, str]:
    """Returns the ids of the selected instances by serial. As a batch's `among` they keep out hidden ones."""
    return dict(_selected(user, ids, filters).values_list("serial", "id"))


def any_has_variable(user: Any, ids: Collection[str], filters: Filters, name: str) -> bool:
    return models.Variable.objects.filter(id=name, instance__in=_selected(user, ids, filters)).exists()


def _selected(user: Any, ids: Collection[str], filters: Filters) -> QuerySet[models.Instance]:
    """Without `ids`, every visible instance that matches the filters is selected."""
    rows = instances.matching(user, filters)
    return rows.filter(id__in=ids) if ids else rows


def _visible(user: Any) -> QuerySet[models.Batch]:
    """A user who sees only some processes sees a batch if it has instances, and all of them are visible."""
    if visibility.visible_processes(user) is None:
        return models.Batch.objects.all()
    items = models.BatchItem.objects.filter(batch=OuterRef("pk"))
    hidden = items.exclude(instance_id__in=visibility.instances(user).values("id"))
    return models.Batch.objects.filter(~Exists(hidden), total__gt=0)
