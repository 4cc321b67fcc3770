"""Saves reports under a name. Only its owner changes one, and only they see it unless they share it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet

from workflow_engine.access import models
from workflow_engine.errors import InvalidInput, NotFound
from workflow_engine.queries import definitions, reports, visibility
from workflow_engine.runtime.arguments import is_storable

MAX_NAME = 100
MAX_SAVED = 200


@dataclass(frozen=True)
class SavedReport:
    id: int
    name: str
    process: str
    parameters: dict[str, str]
    """Those of the report's address. With `last`, the period moves with today."""
    shared: bool
    owner: str
    is_own: bool


def listing(user: Any, process: str | None = None) -> list[SavedReport]:
    """Returns the user's own and the shared ones, by name. A deactivated user shares nothing."""
    rows = _visible(user).filter(Q(user=user) | Q(shared=True))
    rows = rows if process is None else rows.filter(process=process)
    found = [_view(user, row) for row in rows if row.user.is_active]
    return sorted(found, key=lambda it: (it.name.casefold(), it.id))


def own(user: Any, report_id: int) -> SavedReport:
    return _view(user, _own(user, report_id))


def save(user: Any, process: str, parameters: Mapping[str, Any], name: str, shared: bool) -> SavedReport:
    definitions.process(user, process)
    checked = reports.selection(process, parameters).parameters()
    if models.SavedReport.objects.filter(user=user).count() >= MAX_SAVED:
        raise InvalidInput(f"One person can save {MAX_SAVED} reports at most. Delete one first.")
    return _store(user, models.SavedReport(user=user, process=process, parameters=checked), name, shared)


def change(user: Any, report_id: int, name: str, shared: bool) -> SavedReport:
    return _store(user, _own(user, report_id), name, shared)


def delete(user: Any, report_id: int) -> SavedReport:
    found = own(user, report_id)
    models.SavedReport.objects.filter(pk=found.id).delete()
    return found


def _visible(user: Any) -> QuerySet[models.SavedReport]:
    return visibility.visible(user, models.SavedReport.objects.select_related("user"), "process")


def _own(user: Any, report_id: int) -> models.SavedReport:
    if row := _visible(user).filter(user=user, pk=report_id).first():
        return row
    raise NotFound("You have no such saved report.")


def _store(user: Any, row: models.SavedReport, name: str, shared: bool) -> SavedReport:
    row.name, row.shared = " ".join(name.split()), shared
    if not 0 < len(row.name) <= MAX_NAME or not is_storable(row.name):
        raise InvalidInput(f"Give the report a name of at most {MAX_NAME} characters.")
    try:
        with transaction.atomic():
            if row.pk is None:
                row.save()
            else:  # `save` would bring back one that was deleted meanwhile
                models.SavedReport.objects.filter(pk=row.pk).update(name=row.name, shared=shared)
    except IntegrityError:
        raise InvalidInput(f"You have a report “{row.name}” of this process. Choose another name.") from None
    return _view(user, row)


def _view(user: Any, row: models.SavedReport) -> SavedReport:
    owner, is_own = row.user.get_username(), row.user.pk == user.pk
    return SavedReport(row.pk, row.name, row.process, row.parameters, row.shared, owner, is_own)
