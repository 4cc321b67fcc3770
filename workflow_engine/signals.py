"""Django signals for the durable engine, sent after the commit by the process that made the change.

The sender is `WorkflowEngine`. A receiver that raises is logged and harms nothing. A crash just after the
commit loses the signal, so what must happen belongs in a handler or an intent.
"""

import logging
from typing import Any

from django.apps import apps
from django.dispatch import Signal

from workflow_engine.core.evidence.attempts import public_id
from workflow_engine.core.state.records import Instance
from workflow_engine.definition.model import Kind
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.snapshots import Event, event_types
from workflow_engine.store.base import HistoryEntry

__all__ = [
    "attention_needed",
    "event_recorded",
    "incident_opened",
    "instance_completed",
    "instance_failed",
    "instance_resumed",
    "instance_started",
    "instance_suspended",
    "instance_terminated",
    "intent_recorded",
    "outcome_unknown",
    "task_assigned",
    "task_completed",
    "task_created",
    "task_withdrawn",
]

logger = logging.getLogger("interlock.signals")


class _Signal(Signal):
    def _log_robust_failure(self, receiver: object, error: BaseException) -> None:
        # Django's own raises for a receiver without a name, such as a partial.
        logger.error("The receiver %r has failed", receiver, exc_info=error)


class _EventSignal(_Signal):
    """The engine is observed only while one of these has a receiver."""

    def connect(self, *args: Any, **kwargs: Any) -> None:
        super().connect(*args, **kwargs)
        update_observer()

    def disconnect(self, *args: Any, **kwargs: Any) -> bool:
        was_connected = super().disconnect(*args, **kwargs)
        update_observer()
        return was_connected


event_recorded = _EventSignal()
instance_started = _EventSignal()
instance_suspended = _EventSignal()
instance_resumed = _EventSignal()
instance_completed = _EventSignal()
instance_terminated = _EventSignal()
instance_failed = _EventSignal()
task_created = _EventSignal()
task_assigned = _EventSignal()
task_completed = _EventSignal()
task_withdrawn = _EventSignal()
intent_recorded = _EventSignal()
incident_opened = _EventSignal()
outcome_unknown = _EventSignal()

attention_needed = _Signal()
"""Sent by a worker, with an `alert` that sums up what has entered the attention queue."""

_OF_INSTANCE: dict[str, _EventSignal] = {
    event_types.INSTANCE_STARTED: instance_started,
    event_types.INSTANCE_SUSPENDED: instance_suspended,
    event_types.INSTANCE_RESUMED: instance_resumed,
    event_types.INSTANCE_COMPLETED: instance_completed,
    event_types.INSTANCE_TERMINATED: instance_terminated,
    event_types.INSTANCE_FAILED: instance_failed,
}
_OF_RECORD: dict[str, tuple[_EventSignal, str, str]] = {
    event_types.INTENT_RECORDED: (intent_recorded, "intent_id", "attempt"),
    event_types.INCIDENT_OPENED: (incident_opened, "incident_id", "incident"),
    event_types.ATTEMPT_UNKNOWN: (outcome_unknown, "attempt_id", "attempt"),
}
_OF_USER_TASK: dict[str, _EventSignal] = {
    event_types.ATTEMPT_STARTED: task_created,
    event_types.TASK_ASSIGNED: task_assigned,
    event_types.ATTEMPT_SUCCEEDED: task_completed,
    event_types.ATTEMPT_FAILED: task_completed,  # with an answer that `accept` turns down
    event_types.ATTEMPT_CANCELLED: task_withdrawn,
}


def update_observer() -> None:
    if not apps.models_ready:
        return  # the app asks again when it is ready
    extensions = WorkflowEngine.durable().extensions
    if any(isinstance(found, _EventSignal) and found.receivers for found in tuple(globals().values())):
        extensions.add_observer(_send)
    else:
        extensions.remove_observer(_send)


def _send(instance: Instance, transition: HistoryEntry) -> None:
    for event in Event.each_of(instance.id, transition):
        facts = {"event": event, "instance_id": instance.id, "definition_id": instance.definition_id}
        event_recorded.send_robust(WorkflowEngine, **facts)
        if event.type in _OF_INSTANCE:
            _OF_INSTANCE[event.type].send_robust(WorkflowEngine, **facts)
        elif event.type in _OF_RECORD:
            signal, name, key = _OF_RECORD[event.type]
            signal.send_robust(WorkflowEngine, **facts, **{name: public_id(instance.uid, event.data[key])})
        elif (task_signal := _OF_USER_TASK.get(event.type)) and task_signal.receivers:
            graph = WorkflowEngine.durable().context.catalog.definition_of(instance).graph
            if (node := graph.nodes.get(event.node_id or "")) and node.kind is Kind.USER_TASK:
                task_id = public_id(instance.uid, event.data["attempt"])
                task_signal.send_robust(WorkflowEngine, **facts, task_id=task_id)
