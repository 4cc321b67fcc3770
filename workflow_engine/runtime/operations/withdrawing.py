"""Withdraws a request, after looking at all the instances that it has called."""

from collections.abc import Iterator

from workflow_engine.core.operations import requests
from workflow_engine.core.state.places import root_of
from workflow_engine.core.state.records import TABLE_NAMES, ChildCall, Instance
from workflow_engine.core.state.run import Run
from workflow_engine.store.base import Store


def withdraw(store: Store, run: Run, reason: str | None) -> None:
    if run.calls.size:  # so that none of them begins a call between the check and the commit
        store.instances.live_descendants(root_of(run.instance), run.instance.id, lock=True)
    requests.withdraw(run, _called_by(store, run.instance), reason)


def obstacle(store: Store, run: Run) -> str | None:
    return requests.obstacle(run, _called_by(store, run.instance))


def _called_by(store: Store, caller: Instance) -> Iterator[Instance]:
    if caller.sizes.get(TABLE_NAMES[ChildCall]):
        for stored in filter(None, map(store.instances.read, store.instances.children(caller.id))):
            yield stored.instance
            yield from _called_by(store, stored.instance)
