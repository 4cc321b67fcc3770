"""Who may download a file. A user may also put exactly these files into an answer or a variable."""

from contextlib import suppress
from typing import IO, Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from workflow_engine.core.evidence.attempts import public_id
from workflow_engine.core.state.records import UNDELIVERED, Outcome
from workflow_engine.definition.files import Reference, ids_in, is_id
from workflow_engine.errors import NotFound, WorkflowError
from workflow_engine.queries import requests, tasks, visibility
from workflow_engine.runtime.context import durable_context
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.transactions import files as entering
from workflow_engine.store import models
from workflow_engine.store.database import files as stored
from workflow_engine.users.lookup import account_named, identity_of
from workflow_engine.users.roles import Capability, can, roles_of


def reference(user: Any, file_id: str) -> Reference:
    return _get(user, file_id).reference


def content(user: Any, file_id: str) -> tuple[Reference, IO[bytes]]:
    row = _get(user, file_id)
    return row.reference, stored.content_of(row)


def may_pass_on(actor: str, file_id: str, instance_id: str | None) -> bool:
    """Whether the engine takes the file from this actor. One without an account is the project's own code."""
    row, user = stored.present().get(id=file_id), account_named(actor)
    if row.uploader == (identity_of(user) if user else actor) or (row.uploader is None and row.expires_at):
        return True
    if user:
        return _may_download(user, row)
    return row.uploader is None or row.attachments.filter(instance__id=instance_id).exists()


def check(user: Any, values: Any) -> None:
    """Checks references that reach the engine without an actor."""
    entering.check(durable_context(), values, user.get_username())


def _get(user: Any, file_id: str) -> models.StoredFile:
    row = stored.present().filter(id=file_id).first() if is_id(file_id) else None
    if row is None or not _may_download(user, row):
        raise NotFound("There is no such file, or it is not for you to see. It may have been removed.")
    return row


def _may_download(user: Any, row: models.StoredFile) -> bool:
    if not roles_of(user):
        return False
    is_own = row.uploader == identity_of(user)
    if is_own and row.expires_at:
        return True
    holders = visibility.instances(user).filter(attachments__file=row)
    if can(user, Capability.VIEW):
        return holders.exists()
    return (
        (is_own and any(requests.may_follow(user, id_) for id_ in holders.values_list("id", flat=True)))
        or (can(user, Capability.WORK) and _is_in_work(holders, row.id))
        or _is_in_a_task(user, holders, row.id)
    )


def _is_in_a_task(user: Any, holders: QuerySet[models.Instance], file_id: str) -> bool:
    """Whether one of the user's open tasks shows the file, in its inputs or as a field's initial value."""
    own = tasks.queryset(user).filter(instance__in=holders).values_list("instance__uid", "id")
    engine = WorkflowEngine.durable()
    for task_id in (public_id(uid, number) for uid, number in own):
        with suppress(WorkflowError):  # it has ended meanwhile
            if file_id in ids_in(engine.task(task_id).inputs):
                return True
            if file_id in ids_in([field.default for field in engine.task_form(task_id)]):
                return True
    return False


def _is_in_work(holders: QuerySet[models.Instance], file_id: str) -> bool:
    """Whether a job that is under way, or an intent that awaits delivery, carries the file."""
    same = {"instance": OuterRef("instance"), "id": OuterRef("id")}
    is_job = Q(outcome=Outcome.RUNNING, abandoned=False) & ~Exists(models.UserTask.objects.filter(**same))
    is_intent = Exists(models.Intent.objects.filter(state__in=UNDELIVERED, **same))
    rows = models.Attempt.objects.filter(is_job | is_intent, instance__in=holders, data__contains=file_id)
    return any(file_id in ids_in(row.record.inputs) for row in rows)
