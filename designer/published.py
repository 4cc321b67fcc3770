"""The published side of a draft: its versions and their instances."""

from collections.abc import Iterable
from typing import TypeVar

from django.db.models import Count

from designer.call_graph import Published
from designer.models import BaseDraft, Draft
from workflow_engine import NotFound, ProcessState, WorkflowEngine
from workflow_engine.runtime.deployments.processes import Deployment
from workflow_engine.store.base import Version
from workflow_engine.store.models import Instance

V = TypeVar("V", bound=Version)


def latest_version(process_id: str) -> Deployment | None:
    try:
        return WorkflowEngine.durable().deployment(process_id)
    except NotFound:
        return None


def base_of(draft: BaseDraft) -> Published | None:
    """The version that the draft was made from, or last published as."""
    if not draft.published_as:
        return None
    engine = WorkflowEngine.durable()
    find = engine.deployment if isinstance(draft, Draft) else engine.decision
    try:
        return find(draft.published_as, draft.base_version)
    except NotFound:
        return None


def latest_versions() -> dict[str, Deployment]:
    """The version that new instances use, of every process."""
    return newest(WorkflowEngine.durable().deployments())


def newest(versions: Iterable[V]) -> dict[str, V]:
    latest: dict[str, V] = {}
    for version in sorted(versions, key=lambda it: (it.restored, -it.number)):
        latest.setdefault(version.definition_id, version)
    return latest


def unfinished_instances(process_id: str) -> dict[int, int]:
    """How many there are on each version."""
    states = [state for state in ProcessState if not state.ended]
    live = Instance.objects.filter(definition_id=process_id, state__in=states)
    return dict(live.order_by().values_list("definition_version").annotate(Count("pk")))
