"""Finds the instance whose inline handler kills its process. For other handlers, a lease shows a death.

Such a death rolls back its transaction, and so leaves no trace. A worker therefore first commits a *mark*,
its name, on the instance. It calls the handlers in the next transaction, which removes the mark. If another
worker still finds the mark, the first one has died.
"""

from datetime import timedelta

from workflow_engine.core.operations import commands
from workflow_engine.core.state.records import Instance
from workflow_engine.core.state.run import Run

MAX_DEATHS = 3
"""The first death may be due to any instance in the transaction. After it, each is tried alone."""
MARK_GRACE = timedelta(seconds=0.3)
"""How long a worker may take between committing its mark and locking the instance again."""


def needs_worker(instance: Instance) -> bool:
    """Whether its inline handlers must be left to a worker, because they might kill a web process."""
    return bool(instance.inline_worker or instance.deaths)


def mark(run: Run, worker: str) -> None:
    run.instance.inline_worker, run.instance.inline_since = worker, run.now


def unmark(run: Run) -> None:
    run.instance.inline_worker = run.instance.inline_since = None


def reset(run: Run) -> None:
    unmark(run)
    run.instance.deaths = 0


def is_marked_by_another(run: Run, worker: str) -> bool:
    """Whether another worker is just about to call the inline handlers."""
    instance = run.instance
    if instance.inline_since is None or instance.inline_worker == worker:
        return False
    return abs(run.now - instance.inline_since) < MARK_GRACE


def count_death(run: Run, worker: str) -> None:
    """Count a death if another worker's mark is there. After too many, suspend the instance."""
    instance = run.instance
    if (dead := instance.inline_worker) in (None, worker):
        return
    unmark(run)
    instance.deaths += 1
    if instance.deaths >= MAX_DEATHS and run.postponed:
        node = run.node(run.postponed)
        commands.quarantine(
            run,
            "Workers die in its inline handlers",
            f"{instance.deaths} workers died or froze while they called this instance's inline handlers, "
            f"the last being '{dead}'. The next handler is '{node.handler}', at {node.title}. Nothing that "
            "it or those after it wrote was kept.",
        )
