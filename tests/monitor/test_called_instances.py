"""What a caller's page shows and offers of an attempt in an instance that it has called."""

from urllib.parse import unquote

import pytest

from tests.core.models import boundary, call, process, service
from tests.monitor.pages import page_of
from workflow_engine import WorkflowError
from workflow_engine.queries import visibility
from workflow_engine.queries.instance import records

PAYOUT = process("start -> pay", id="payout", pay=service("bank", label="Pay supplier"))
ORDER = process(
    "start -> step -> ship",
    "late -> step",
    step=call("payout", label="Payment"),
    late=boundary("step", timer="1h"),
)


@pytest.fixture
def order(database):
    database.deploy(PAYOUT)
    return database.start(ORDER, "order-1")


@pytest.fixture
def payment(database, order):
    return database.engine.jobs.fetch(["bank"], "outside")[0]


def lose(database, payment):
    database.engine.jobs.error(payment.attempt_id, "The bank did not answer")
    database.work()


def test_terminating_warns_of_a_call_in_flight_below(order, payment, operator):
    text = page_of(operator, order).dialog("Terminate").text
    assert "1 call in flight in a called instance will be unknown" in text
    assert "Complete" not in page_of(operator, order).buttons()


def test_the_attempt_is_shown_and_settled_on_the_caller(database, order, payment, operator):
    lose(database, payment)
    page = page_of(operator, order)
    assert (page.badges()["step"], page.badges()["ship"]) == (["1", "Unknown"], ["Blocked"])
    assert "Unknown" in page_of(operator, order, at=order.snapshot().last_event).badges()["step"]
    dialog = page.dialog("Settle “Pay supplier”")
    assert "The bank did not answer" in dialog.text
    assert payment.instance_id in dialog.text
    assert dialog.submit(outcome="succeeded", note="On the statement")
    database.work()
    assert page_of(operator, order).badges() == {"ship": ["1"]}


def test_a_repeat_is_no_failure_and_leads_with_the_safe_way_out(database, order, payment, operator):
    lose(database, payment)
    order.fire_timer("late")
    order.settle(payment.attempt_id, "succeeded", "On the statement")
    database.work()
    page = page_of(operator, order)
    assert (page.badges()["step"], list(page.buttons("problems"))) == (["1", "Blocked"], ["Waive", "Rerun"])
    assert "has taken effect already" in page.dialog("Rerun", "problems").text
    dialog = page.dialog("Waive", "problems")
    assert "goes on without another run" in dialog.text
    assert dialog.submit(reason="It is paid")
    assert [task.node_id for task in order.tasks()] == ["ship"]


def test_a_hidden_caller_or_called_instance_has_no_link(order, operator, monkeypatch):
    [payout] = order.children()

    def links(instance, other):
        pages = [page_of(operator, instance, tab=tab) for tab in ("overview", "why", "activities")]
        paths = [[unquote(href).partition("?")[0] for href in page.root.xpath("//@href")] for page in pages]
        return [f"/monitor/instances/{other.id}/" in found for found in paths]

    assert links(order, payout) == links(payout, order) == [True] * 3
    for shown, hidden in ((order, payout), (payout, order)):
        processes = frozenset([shown.definition.id])
        monkeypatch.setattr(visibility, "visible_processes", lambda user, processes=processes: processes)
        assert links(shown, hidden) == [False] * 3


def test_an_export_is_refused_if_a_called_instance_is_hidden(order, operator, monkeypatch):
    assert records.export(operator.user, order.id)
    monkeypatch.setattr(visibility, "visible_processes", lambda user: frozenset([order.definition.id]))
    with pytest.raises(WorkflowError, match="an instance that you may not see"):
        records.export(operator.user, order.id)
