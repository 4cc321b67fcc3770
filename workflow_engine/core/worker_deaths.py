"""Finds the instance whose inline handler kills its process.

Such a death rolls back its transaction, and so leaves no trace. A worker therefore first commits its name
on the instance, and calls the handlers in the next transaction, which removes the name. A name that is
still there when another worker comes stands for a death.
"""

from datetime import timedelta

from workflow_engine.core.operations import commands
from workflow_engine.core.state.records import Instance
from workflow_engine.core.state.run import Run

MAX_DEATHS = 3
"""The first may be the fault of any instance in the transaction. For the others this one was alone."""
MARK_GRACE = timedelta(seconds=0.3)
"""How long a worker may take from the one transaction to the next."""


def needs_worker(instance: Instance) -> bool:
    """Its inline handlers are left to a worker, lest they take a web process with them."""
    return bool(instance.inline_worker or instance.deaths)


def mark(run: Run, worker: str) -> None:
    run.instance.inline_worker, run.instance.inline_since = worker, run.now


def unmark(run: Run) -> None:
    run.instance.inline_worker = run.instance.inline_since = None


def reset(run: Run) -> None:
    unmark(run)
    run.instance.deaths = 0


def is_marked_by_another(run: Run, worker: str) -> bool:
    """Whether another worker is just about to call them."""
    instance = run.instance
    if instance.inline_since is None or instance.inline_worker == worker:
        return False
    return abs(run.now - instance.inline_since) < MARK_GRACE


def count_death(run: Run, worker: str) -> None:
    """If another worker's name is there. After too many deaths the instance waits for a person."""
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
