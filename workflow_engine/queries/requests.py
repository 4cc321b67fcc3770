"""A user's own requests, in words that give away nothing of anyone else's."""

from typing import Any

from django.contrib.auth import get_user_model
from django.db.models import QuerySet

from workflow_engine.core.operations.requests import NO_ACCOUNT, step_name
from workflow_engine.core.state.lifecycle import ProcessState
from workflow_engine.core.state.records import Instance
from workflow_engine.definition.model import EventType
from workflow_engine.queries import visibility
from workflow_engine.runtime.arguments import is_storable
from workflow_engine.runtime.context import durable_context
from workflow_engine.store import models
from workflow_engine.users.directory import identity_of
from workflow_engine.users.roles import roles_of

_ENDINGS = {
    ProcessState.COMPLETED: "Completed",
    ProcessState.TERMINATED: "Stopped",
    ProcessState.FAILED: "Could not be completed",
}


def may_follow(user: Any, instance_id: str) -> bool:
    """Whether the instance is a request that this very account made, or one that such a request called."""
    return is_storable(instance_id) and _followed(user).filter(id=instance_id).exists()


def requester_of(instance_id: str) -> Any:
    """Returns the account that made a request, or None. A called instance is no request."""
    rows = models.Instance.objects.filter(id=instance_id, parent_id=None).exclude(requester=NO_ACCOUNT)
    if not (identity := rows.values_list("requester", flat=True).first()):
        return None
    user = get_user_model()._default_manager.filter(pk=identity.partition("/")[0]).first()
    return user if user and may_follow(user, instance_id) else None


def outcome(instance: Instance) -> str | None:
    """Says how a request has ended, such as "Approved" or "Withdrawn". An operator's reason is left out."""
    if instance.withdrawn:
        return "Withdrawn"
    end = durable_context().catalog.graph_of(instance).nodes.get(instance.end_event or "")
    explains_failure = instance.state is ProcessState.FAILED and end and end.has_event(EventType.ERROR)
    if end and (instance.state is ProcessState.COMPLETED or explains_failure):
        return step_name(end)
    return _ENDINGS.get(instance.state)


def _followed(user: Any) -> QuerySet[models.Instance]:
    rows = visibility.instances(user)
    return rows.filter(requester=identity_of(user)) if roles_of(user) else rows.none()
