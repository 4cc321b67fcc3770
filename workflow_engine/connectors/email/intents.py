"""Delivers intents by e-mail. Each delivery is an instance of a built-in process.

It therefore behaves like any step with an effect: one attempt at a time, retries after a refusal, and after a
crash an unknown outcome that an operator settles. It also outlives the instance that recorded the intent.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from workflow_engine.connectors import options
from workflow_engine.connectors.email.sending import INPUTS, SENDER
from workflow_engine.core.evidence.attempts import public_id
from workflow_engine.core.operations import commands
from workflow_engine.core.state.outbox import Origin
from workflow_engine.core.state.records import IntentState
from workflow_engine.definition import ProcessDefinition
from workflow_engine.errors import TaskRefused, WorkflowError
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.handlers import Handler, Task
from workflow_engine.runtime.transactions.unit_of_work import UnitOfWork
from workflow_engine.runtime.workers.dispatcher import BATCH
from workflow_engine.store import models
from workflow_engine.store.base import Version

VIA = "email"
PROCESS = "interlock-email"
NOTIFICATION_PREFIX = "interlock-notification-"
"""Begins the ids of the instances that deliver notifications."""


@cache
def _delivery() -> ProcessDefinition:
    return ProcessDefinition.load(Path(__file__).with_name("delivery.yaml"))


def deploy_delivery(engine: WorkflowEngine) -> Version:
    """Deploys before each use, so that this release's process runs, whatever was published in its name."""
    return engine.deploy(_delivery(), "interlock")


def start_delivery(
    work: UnitOfWork,
    version: Version,
    instance_id: str,
    values: Mapping[str, Any],
    origin: Origin | None = None,
) -> None:
    run = work.create(version, instance_id, values, origin or Origin())
    commands.start(run, {})
    work.advance(run)


def hand_over(engine: WorkflowEngine) -> bool:
    """Starts the deliveries of a batch of waiting intents, and returns whether there were any."""
    if not options.option(SENDER):
        return False
    waiting = models.Intent.objects.filter(state=IntentState.RECORDED, via=VIA).order_by("created_at")
    if not (found := list(waiting.values_list("instance__id", "id")[:BATCH])):
        return False
    version, started = deploy_delivery(engine), False
    with UnitOfWork(engine.context) as work:
        work.lock({instance_id for instance_id, _ in found}, wait=False)
        for instance_id, number in found:
            run = work.runs.get(instance_id)
            if run and (intent := run.intents[number]).via == VIA:
                intent.via, started = "", True
                intent_id, inputs = public_id(run.instance.uid, number), run.attempts[number].inputs or {}
                values = {name: inputs[name] for name in INPUTS if name in inputs}
                values |= {"intent": intent_id, "origin": instance_id}
                start_delivery(work, version, f"email-{intent_id}", values, Origin(run.attempts[number].key))
    return started


def _acknowledge(task: Task) -> None:
    """Marks the intent with the id `intent` as delivered."""
    try:
        WorkflowEngine.durable().acknowledge(str(task.inputs.get("intent")), actor=task.instance_id)
    except WorkflowError as error:
        message = f"It has been delivered, but that cannot be recorded. {error}"
        raise TaskRefused(message, retry=False) from None


ACKNOWLEDGE = Handler("interlock.acknowledge", _acknowledge, effect="idempotent")
