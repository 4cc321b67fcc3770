import pytest

from workflow_engine import BpmnError, TaskRefused


def test_an_order_is_approved_paid_and_picked(world):
    world.handle("warehouse.pick", lambda task: {"shelf": task.inputs["item"].upper()}, effect="idempotent")
    order = world.start("order", "o-1", amount=2000, items=["a", "b", "c"])
    world.advance("3d")
    assert [intent.node_id for intent in order.intents()] == ["remind"]
    world.engine.send_message("payment-received", "o-1")
    order.complete_task("approve", {"approved": True})
    world.work()
    assert order.state == "completed"
    assert order.outputs() == [{"shelves": ["A", "B", "C"]}]
    assert [a.index for a in order.activities() if a.role == "iteration"] == [0, 1, 2]


def test_an_unpaid_order_expires(world):
    order = world.start("order", amount=10)
    world.advance("6d")
    assert order.snapshot().active_node_ids == ["await"]
    world.advance("1d")
    assert (order.state, order.activities()[-1].node_id) == ("completed", "expired")


def refuse(task):
    raise TaskRefused("No room")


def decline(task):
    raise BpmnError("DECLINED")


@pytest.mark.parametrize(
    ("failing", "calls", "output"),
    [
        ({}, ["book_flight", "book_hotel", "charge"], "booked"),
        (
            {"charge": decline},
            ["book_flight", "book_hotel", "charge", "cancel_hotel", "cancel_flight"],
            "not booked",
        ),
        ({"book_hotel": refuse}, ["book_flight", "book_hotel", "cancel_flight"], "not booked"),
    ],
)
def test_a_trip_is_all_or_nothing(world, failing, calls, output):
    for name in ("book_flight", "book_hotel", "charge", "cancel_flight", "cancel_hotel"):
        world.handle(f"trip.{name}", failing.get(name, lambda task: None))
    trip = world.start("trip")
    assert [task.handler.removeprefix("trip.") for task in world.calls] == calls
    assert (trip.state, list(trip.outputs())) == ("completed", [output])


def test_a_lost_response_is_verified_and_not_repeated(world):
    record = {}

    def write(task):
        record.update(
            id=task.inputs["record_id"], status=task.inputs["status"], last_operation=task.idempotency_key
        )
        raise ConnectionError("no response")

    world.handle("records.validate", lambda task: {"matches": 1, "allowed": True}, effect="none")
    world.handle("records.write", write)
    update = world.start("record-update", record_id="7", status="done", recipient="ops")
    update.complete_task("authorise", {"authorised": True})
    stages = update.stages()
    assert [stages[name].state for name in ("write", "verify", "notify")] == ["unknown", "ready", "blocked"]
    assert stages["notify"].reasons == [
        "Intend to notify waits for Verify result: the outcome of attempt 1 of Write record is unknown"
    ]
    assert "settle" in stages["write"].actions
    assert update.resume_record()["blocked"][0]["node_id"] == "notify"

    world.handle("records.read", lambda task: record, effect="none")
    world.work()
    assert update.state == "completed"
    assert len(world.called("records.write")) == 1
    assert [intent.state for intent in update.intents()] == ["recorded"]
