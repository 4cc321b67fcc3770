"""The published side of a draft: its versions and their instances."""

from django.db.models import Count

from workflow_engine import NotFound, ProcessState, WorkflowEngine
from workflow_engine.runtime.catalog import Deployment
from workflow_engine.store.models import Instance


def latest_version(process_id: str) -> Deployment | None:
    try:
        return WorkflowEngine.durable().deployment(process_id)
    except NotFound:
        return None


def latest_versions() -> dict[str, Deployment]:
    """The version that new instances use, of every process."""
    latest: dict[str, Deployment] = {}
    for version in sorted(WorkflowEngine.durable().deployments(), key=lambda it: (it.restored, -it.number)):
        latest.setdefault(version.definition_id, version)
    return latest


def unfinished_instances(process_id: str) -> dict[int, int]:
    """How many there are on each version."""
    states = [state for state in ProcessState if not state.ended]
    live = Instance.objects.filter(definition_id=process_id, state__in=states)
    return dict(live.order_by().values_list("definition_version").annotate(Count("pk")))
