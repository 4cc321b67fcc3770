"""The published processes, for pages that name or list them."""

from django.http import Http404

from workflow_engine import NotFound, WorkflowEngine
from workflow_engine.runtime.deployments.processes import Deployment


def current() -> dict[str, Deployment]:
    """Of each process, the version that new instances use. In the order of their titles."""
    found: dict[str, Deployment] = {}
    for version in sorted(WorkflowEngine.durable().deployments(), key=lambda it: (it.restored, -it.number)):
        found.setdefault(version.definition_id, version)
    return dict(sorted(found.items(), key=lambda item: title(item[1]).casefold()))


def title(version: Deployment) -> str:
    return version.name or version.definition_id


def titles() -> dict[str, str]:
    return {process: title(version) for process, version in current().items()}


def version(process: str, number: str | None = None) -> Deployment:
    """`number` as an address gives it; without one, the current version."""
    try:
        return WorkflowEngine.durable().deployment(process, int(number) if number else None)
    except (NotFound, ValueError) as error:
        raise Http404("No such version of a process is published.") from error
