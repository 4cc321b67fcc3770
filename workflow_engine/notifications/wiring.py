"""Attaches notifications to the durable engine, once the apps are loaded."""

from django.db.models.signals import post_save

from workflow_engine.notifications import delivery, recording, work
from workflow_engine.runtime import handlers
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.store import models


def connect() -> None:
    engine = WorkflowEngine.durable()
    handlers.register(delivery.NOTIFY)
    engine.extensions.add_recorder(recording.record_events)
    engine.extensions.add_idle_task(work.step)
    engine.extensions.add_background_task(work.BackgroundWork(engine))
    post_save.connect(recording.record_absence, sender=models.Absence)
