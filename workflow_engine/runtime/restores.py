"""What `interlock restored` does: fence what may have moved on since the backup, and let work begin."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from workflow_engine.core import fence, releasing
from workflow_engine.core.lifecycle import ProcessState
from workflow_engine.core.records import IntentState
from workflow_engine.errors import WorkflowError
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.kernel import Kernel
from workflow_engine.runtime.work import Work
from workflow_engine.store import models
from workflow_engine.store.base import Act, MessageState
from workflow_engine.store.database import identity

STEP = 200
"""Instances in one commit."""

before_new_epoch: list[Callable[[], object]] = []
"""For readers of the feed whose cursor is in the backup: the last moment to get what committed late."""


def restored(engine: WorkflowEngine, actor: str | None, reason: str) -> int:
    """Returns how many instances it has fenced. If it is interrupted, nothing works until it is run again."""
    kernel = engine.kernel
    identity.begin_restore()
    # What released instances after the backup was taken is forgotten, so what was about to must not go on.
    models.Notice.objects.filter(command=releasing.RELEASE).delete()
    for batch in models.Batch.objects.filter(state="running", action=releasing.RELEASE):
        engine.batches.cancel(batch.pk, actor, reason="The database was restored")
    fenced = _fence_all(kernel, actor)
    with transaction.atomic():
        models.Message.objects.filter(state=MessageState.WAITING).update(fenced=True)
        _close_epoch()
        identity.accept(new_epoch=True, restored_at=kernel.now())
        kernel.store.audit(Act(kernel.now(), actor, "fence", "database", reason, {"instances": fenced}))
    kernel.store.restores.look_again()
    return fenced


def moved(engine: WorkflowEngine, actor: str | None, reason: str) -> None:
    """The database is somewhere else, with every commit that it had."""
    kernel = engine.kernel
    if models.Identity.objects.filter(pending=identity.UNFINISHED).exists():
        raise WorkflowError("A restore was being fenced, and that was interrupted. Run it again to its end.")
    with transaction.atomic():
        if elsewhere := identity.has_changed_cluster():
            _close_epoch()
        identity.accept(new_epoch=elsewhere)
        kernel.store.audit(Act(kernel.now(), actor, "accept_move", "database", reason))
    kernel.store.restores.look_again()


def _fence_all(kernel: Kernel, actor: str | None) -> int:
    undelivered = models.Intent.objects.filter(instance=OuterRef("pk"), state=IntentState.RECORDED)
    live = Q(state__in=[state for state in ProcessState if not state.ended])
    exposed = models.Instance.objects.filter(live | Exists(undelivered)).order_by("serial")
    count = last = 0
    while found := dict(exposed.filter(serial__gt=last).values_list("serial", "id")[:STEP]):
        with Work(kernel, actor) as work:
            work.restoring = True
            work.lock(list(found.values()))
            for run in work.runs.values():
                fence.put_up(run)
        count, last = count + len(found), max(found)
    return count


def _close_epoch() -> None:
    """Another cluster gives out the same transaction numbers again, and would bring old events round."""
    for reader in before_new_epoch:
        reader()
    models.History.objects.filter(xact__isnull=False).update(xact=None)
