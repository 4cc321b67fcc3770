"""The instances that the demo starts. Each function takes one to the point where it is worth seeing."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from workflow_engine.core.operations.stages import StageState
from workflow_engine.examples import handlers
from workflow_engine.examples.records import Fault
from workflow_engine.runtime.engine import ProcessInstance, WorkflowEngine

ACTOR = "demo"
EMPLOYEE, MANAGER, FINANCE, DEPUTY = "demo-employee", "demo-manager", "demo-finance", "demo-deputy"
ITEMS = ("desk", "chair", "lamp", "shelf", "monitor", "keyboard", "cable")
SUPPLIERS = ("Example Office Supplies", "Example Furniture", "Example Electronics")
RECIPIENTS = ("billing@example.com", "support@example.com", "compliance@example.com")

Start = Callable[[WorkflowEngine, str], object]


def order(engine: WorkflowEngine, id: str, amount: int | None = None) -> ProcessInstance:
    items = random.sample(ITEMS, random.randint(1, 4))
    return engine.start("order", id, {"amount": amount or random.randrange(40, 2400), "items": items}, ACTOR)


def pay(engine: WorkflowEngine, id: str) -> None:
    engine.send_message("payment-received", id, ttl="1m", actor=ACTOR)


def purchase(engine: WorkflowEngine, id: str) -> ProcessInstance:
    """Files an order that is small enough to need no quote."""
    items = [
        {"item": item.capitalize(), "quantity": random.randint(1, 3), "price": random.randrange(9, 110)}
        for item in random.sample(ITEMS, 3)
    ]
    answers = {"supplier": random.choice(SUPPLIERS), "items": items, "cost_centre": "4100", "urgent": False}
    return engine.start("purchase", id, answers | {"approver": MANAGER, "policy": True}, EMPLOYEE)


def trip(engine: WorkflowEngine, id: str) -> ProcessInstance:
    variables = {"rooms": random.choice((1, 1, 1, 2, 2, 6)), "price": random.randrange(300, 2600)}
    return engine.start("trip", id, variables, ACTOR)


def update(engine: WorkflowEngine, id: str, status: str = "approved") -> ProcessInstance:
    """Starts an update of a record that is named after the instance."""
    variables = {"record_id": id, "status": status, "recipient": random.choice(RECIPIENTS)}
    return engine.start("record-update", id, variables, ACTOR)


def _authorised_update(engine: WorkflowEngine, id: str, status: str = "approved") -> None:
    update(engine, id, status).complete_task("authorise", {"authorised": True}, ACTOR)


def recovering_update(engine: WorkflowEngine, id: str) -> None:
    """Half of these updates lose the write's response, and their verifier settles the attempt."""
    if random.random() < 0.5:
        handlers.service().plan(id, "write", Fault.LOSE_RESPONSE)
    update(engine, id)


def lost_response(engine: WorkflowEngine, id: str) -> None:
    """The write's response is lost, and the first read fails. Verifying again shows that it happened."""
    handlers.service().plan(id, "write", Fault.LOSE_RESPONSE)
    handlers.service().plan(id, "read", Fault.UNAVAILABLE)
    _authorised_update(engine, id)


def mismatch(engine: WorkflowEngine, id: str) -> None:
    handlers.service().plan(id, "write", Fault.OVERWRITE)
    _authorised_update(engine, id)


def refused_pick(engine: WorkflowEngine, id: str) -> None:
    handlers.service().plan(id, "write", Fault.REFUSE)
    order(engine, id, 480)
    pay(engine, id)


def _is_in_doubt(instance: ProcessInstance) -> bool:
    """Whether the write's outcome is unknown and blocks the instance, or the write is still to come."""
    stages = instance.stages()
    if "write" not in stages or stages["write"].waived:
        return False
    if stages["write"].state is StageState.UNKNOWN:
        return bool(instance.blocked())
    return not stages["write"].attempts or stages["write"].state is StageState.RUNNING


@dataclass(frozen=True)
class Waiting:
    """A kind of demo instance that waits for a visitor. Once it is dealt with, another takes its place."""

    name: str
    start: Start
    count: int = 1
    is_intact: Callable[[ProcessInstance], bool] = lambda instance: True


WAITING = (
    Waiting("lost-response", lost_response, is_intact=_is_in_doubt),
    Waiting("mismatch", mismatch),
    Waiting("invalid-status", lambda engine, id: _authorised_update(engine, id, "aproved")),
    Waiting("refused-pick", refused_pick),
    Waiting("on-hold", lambda engine, id: order(engine, id, 760).suspend("Checking the address", ACTOR)),
    Waiting("approval", lambda engine, id: order(engine, id, random.randrange(1100, 9000)), 2),
    Waiting("authorisation", update),
    Waiting("purchase", purchase, 2),
)

MOVING: dict[str, Start] = {"order": order, "trip": trip, "update": recovering_update}
"""The kinds of demo instance that the demo takes to their end by itself."""
