"""What `interlock restored` does: fence what may have moved on since the backup, and let work begin."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from workflow_engine.core.flow import fence
from workflow_engine.core.operations import releasing
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import IntentState
from workflow_engine.errors import WorkflowError
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.transactions.unit_of_work import UnitOfWork
from workflow_engine.store import models
from workflow_engine.store.base import MessageState
from workflow_engine.store.database import identity
from workflow_engine.store.database.instances import ids_in_chunks

STEP = 200
"""Instances in one commit."""


def restored(engine: WorkflowEngine, actor: str | None, reason: str) -> int:
    """Fence all live instances, and return how many. If interrupted, it must run again before any work."""
    context = engine.context
    identity.begin_restore()
    # What released instances after the backup was taken is forgotten, so what was about to must not go on.
    models.Notice.objects.filter(command=releasing.RELEASE).delete()
    for batch in models.Batch.objects.filter(state="running", action=releasing.RELEASE):
        engine.batches.cancel(batch.pk, actor, reason="The database was restored")
    fenced = _fence_all(context, actor)
    with transaction.atomic():
        models.Message.objects.filter(state=MessageState.WAITING).update(fenced=True)
        _close_epoch(context)
        identity.accept(new_epoch=True, restored_at=context.now())
        context.store.audit(context.now(), actor, "fence", "database", reason, {"instances": fenced})
    context.store.restores.clear_cache()
    return fenced


def moved(engine: WorkflowEngine, actor: str | None, reason: str) -> None:
    """Accept that the database is somewhere else and has lost no commit."""
    context = engine.context
    if models.Identity.objects.filter(pending=identity.UNFINISHED).exists():
        raise WorkflowError("A restore was being fenced, and that was interrupted. Run it again to its end.")
    with transaction.atomic():
        if elsewhere := identity.has_changed_cluster():
            _close_epoch(context)
        identity.accept(new_epoch=elsewhere)
        context.store.audit(context.now(), actor, "accept_move", "database", reason)
    context.store.restores.clear_cache()


def _fence_all(context: EngineContext, actor: str | None) -> int:
    undelivered = models.Intent.objects.filter(instance=OuterRef("pk"), state=IntentState.RECORDED)
    live = Q(state__in=[state for state in ProcessState if not state.ended])
    count = 0
    for chunk in ids_in_chunks(models.Instance.objects.filter(live | Exists(undelivered)), STEP):
        with UnitOfWork(context, actor, restoring=True) as work:
            work.lock(chunk)
            for run in work.runs.values():
                fence.apply(run)
        count += len(chunk)
    return count


def _close_epoch(context: EngineContext) -> None:
    """Forget transaction numbers. Another cluster reuses them, and the feed would repeat old events."""
    for reader in context.extensions.feed_readers:
        reader()
    models.History.objects.filter(xact__isnull=False).update(xact=None)
