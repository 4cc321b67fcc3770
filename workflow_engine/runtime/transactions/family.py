"""What an instance must know of the rest of its family before it moves.

Notices travel one generation at a time, and only when a worker gets to them. So whoever locks a member of a
family first looks for urgent ones that are addressed to it or to any of its callers.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from workflow_engine.core import notices
from workflow_engine.core.evidence import freshness
from workflow_engine.core.state.outbox import Notice
from workflow_engine.core.state.places import callers_of, is_same_item, root_of
from workflow_engine.core.state.records import JobKind
from workflow_engine.core.state.run import Run
from workflow_engine.store.base import Store, StoredInstance

STOPS = ("terminate", "suspend")
DOWNWARDS = (*STOPS, "inputs_changed")
"""The notices that also reach the instances that their target has called."""
URGENT = (*DOWNWARDS, "doubt")


def apply_urgent_notices(store: Store, runs: Iterable[Run]) -> bool:
    """Apply such notices to runs that are locked and will be saved. Returns whether there were any."""
    related = [run for run in runs if run.instance.parent_id or run.calls.size]
    if not related:
        return False
    callers = {run: [id_ for id_, _ in callers_of(run.instance)] for run in related}
    targets = {id_ for run in related for id_ in (run.instance.id, *callers[run])}
    pending: dict[str, list[Notice]] = defaultdict(list)
    for notice in store.messages.pending(targets, URGENT):
        pending[notice.target].append(notice)
    applied = False
    for run in related if pending else ():
        above = [notice for id_ in callers[run] for notice in pending[id_]]
        stops = [notice for notice in above if notice.command in STOPS]
        if stops or pending[run.instance.id]:
            applied = True
            for notice in (*store.messages.notices([run.instance.id], take=True), *stops):
                notices.apply(run, notice)
        run.awaits_notice = any(_concerns(run, notice) for notice in above)
    return applied


def _concerns(run: Run, notice: Notice) -> bool:
    """Whether what a caller is about to pass on could forbid this instance's next step."""
    if notice.command != "doubt":
        return notice.command not in STOPS
    doubt, instance = notice.arguments["doubt"], run.instance
    is_about_another = doubt["process"] == instance.definition_id and doubt["called_id"] != instance.id
    return is_about_another and is_same_item(doubt["items"], instance.item_keys)


def with_descendants(store: Store, instance_id: str, *, lock: bool) -> Iterator[StoredInstance]:
    """A called instance and the live ones below it. With `lock`, none of them moves until the commit."""
    instances = store.instances
    found = instances.lock([instance_id], {}, wait=True) if lock else [instances.read(instance_id)]
    for stored in filter(None, found):
        yield stored
        below = instances.live_descendants(root_of(stored.instance), instance_id, lock=lock)
        yield from filter(None, map(instances.read, below))


def effects_under_way(run: Run) -> Iterator[str]:
    """The names of the attempts that ending this instance would leave in doubt."""
    attempts = [run.attempts[lease.target] for lease in run.jobs.find("kind", JobKind.LEASE)]
    for job in run.jobs.find("kind", JobKind.CALL):
        attempts += filter(None, [run.attempts.get(run.activities[job.target].attempt)])
    for attempt in attempts:
        if attempt.may_be_acting:
            yield f"{freshness.name(run, attempt)} in the called instance '{run.instance.id}'"
