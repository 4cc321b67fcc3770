"""The instances that the demo starts. Each function plays one up to the point where it is worth seeing."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from workflow_engine.core.operations.stages import StageState
from workflow_engine.examples import handlers
from workflow_engine.examples.records import Mishap
from workflow_engine.runtime.engine import ProcessInstance, WorkflowEngine

ACTOR = "demo"
ITEMS = ("desk", "chair", "lamp", "shelf", "monitor", "keyboard", "cable")
RECIPIENTS = ("billing@example.com", "support@example.com", "compliance@example.com")

Play = Callable[[WorkflowEngine, str], object]


def order(engine: WorkflowEngine, id: str, amount: int | None = None) -> ProcessInstance:
    items = random.sample(ITEMS, random.randint(1, 4))
    return engine.start("order", id, {"amount": amount or random.randrange(40, 2400), "items": items}, ACTOR)


def pay(engine: WorkflowEngine, id: str) -> None:
    engine.send_message("payment-received", id, ttl="1m", actor=ACTOR)


def trip(engine: WorkflowEngine, id: str) -> ProcessInstance:
    wishes = {"rooms": random.choice((1, 1, 1, 2, 2, 6)), "price": random.randrange(300, 2600)}
    return engine.start("trip", id, wishes, ACTOR)


def update(engine: WorkflowEngine, id: str, status: str = "approved") -> ProcessInstance:
    """Each has a record of its own, named after it."""
    wishes = {"record_id": id, "status": status, "recipient": random.choice(RECIPIENTS)}
    return engine.start("record-update", id, wishes, ACTOR)


def _authorised_update(engine: WorkflowEngine, id: str, status: str = "approved") -> None:
    update(engine, id, status).complete_task("authorise", {"authorised": True}, ACTOR)


def recovering_update(engine: WorkflowEngine, id: str) -> None:
    """Every other one loses the write's response, and is put right by its verifier."""
    if random.random() < 0.5:
        handlers.service().plan(id, "write", Mishap.LOSE_RESPONSE)
    update(engine, id)


def lost_response(engine: WorkflowEngine, id: str) -> None:
    """The first read fails too. Verifying again shows that the write happened."""
    handlers.service().plan(id, "write", Mishap.LOSE_RESPONSE)
    handlers.service().plan(id, "read", Mishap.UNAVAILABLE)
    _authorised_update(engine, id)


def mismatch(engine: WorkflowEngine, id: str) -> None:
    handlers.service().plan(id, "write", Mishap.OVERWRITE)
    _authorised_update(engine, id)


def refused_pick(engine: WorkflowEngine, id: str) -> None:
    handlers.service().plan(id, "write", Mishap.REFUSE)
    order(engine, id, 480)
    pay(engine, id)


def _is_in_doubt(instance: ProcessInstance) -> bool:
    """Or on its way there."""
    stages = instance.stages()
    if "write" not in stages or stages["write"].waived:
        return False
    if stages["write"].state is StageState.UNKNOWN:
        return bool(instance.blocked())
    return not stages["write"].attempts or stages["write"].state is StageState.RUNNING


@dataclass(frozen=True)
class Exhibit:
    """It waits for a visitor. When the visitor has dealt with it, another takes its place."""

    name: str
    play: Play
    count: int = 1
    is_intact: Callable[[ProcessInstance], bool] = lambda instance: True


EXHIBITS = (
    Exhibit("lost-response", lost_response, is_intact=_is_in_doubt),
    Exhibit("mismatch", mismatch),
    Exhibit("invalid-status", lambda engine, id: _authorised_update(engine, id, "aproved")),
    Exhibit("refused-pick", refused_pick),
    Exhibit("on-hold", lambda engine, id: order(engine, id, 760).suspend("Checking the address", ACTOR)),
    Exhibit("approval", lambda engine, id: order(engine, id, random.randrange(1100, 9000)), 2),
    Exhibit("authorisation", update),
)

TRAFFIC: dict[str, Play] = {"order": order, "trip": trip, "update": recovering_update}
"""These the demo takes to their end by itself."""
