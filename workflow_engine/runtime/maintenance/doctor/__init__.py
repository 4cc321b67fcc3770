"""Reconciles stored state. The engine writes an instance in one transaction, so only a hand edit, a partial
restore or a fault of its own can leave one inconsistent.

Every check mends its copy of the instance as it goes, so that one fault is reported once. The copy is saved
only on request. No repair calls a handler a second time.
"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

from workflow_engine.core.state import event_types
from workflow_engine.core.state.records import Instance
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.maintenance.doctor import counters, family, orphans, waits
from workflow_engine.runtime.maintenance.doctor.faults import Fault, Kind
from workflow_engine.runtime.snapshots import View
from workflow_engine.runtime.transactions import unit_of_work

logger = logging.getLogger("interlock.doctor")

ACTOR = "doctor"


@dataclass
class Finding(View):
    instance_id: str | None
    kind: Kind
    message: str
    remedy: str | None
    """What a repair does, or None if it can do nothing."""
    repaired: bool = False


def examine(context: EngineContext, instance_id: str, *, repair: bool = False) -> list[Finding]:
    """Find an instance's faults. It is locked meanwhile, so workers may keep running."""
    try:
        with unit_of_work.UnitOfWork(context, ACTOR) as work:
            relatives = family.lock(work, instance_id)
            work.runs.clear()
            stored = work.store.instances.read(instance_id)
            if stored is None:
                return []
            run, stated = counters.open_with_all_rows(work, stored)
            faults = [*counters.check(run, stated), *orphans.check(run), *family.check(run, relatives)]
            faults += [*waits.check(run), *counters.check_attention(run)]
            if work.store.durable:
                # Where a task was lost or added by hand, that is the fault to report.
                listing = list(_check_listing(stored.instance, repair=repair))
                faults = faults or listing
            if repair and faults:
                run.emit(event_types.INSTANCE_REPAIRED, findings=[fault.message for fault in faults])
                work.advance(run)
            else:
                work.runs.clear()
    except Exception as error:
        if context.store.is_transient(error):
            raise
        logger.debug("Instance '%s' cannot be examined", instance_id, exc_info=True)
        message = f"It cannot be read ({type(error).__name__}: {error}). Restore its rows from a backup."
        return [Finding(instance_id, Kind.UNREADABLE, message, None)]
    return [Finding(instance_id, *fault, repair) for fault in faults]


def _check_listing(instance: Instance, *, repair: bool) -> Iterator[Fault]:
    from workflow_engine.store.database import task_index  # it needs Django's settings

    if not task_index.is_right(instance, repair=repair):
        yield Fault(
            Kind.WRONG_COUNTER, "The inbox does not list its user tasks as they are.", "list them anew"
        )
