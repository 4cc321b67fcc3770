from django.urls import reverse

from monitor import statistics
from tests.monitor.pages import Page, page_of
from tests.restore.test_fence import approve, order
from workflow_engine import WorkflowEngine


def test_an_operator_finds_a_fenced_instance_and_releases_it(database, lost, client, user_with, monkeypatch):
    monkeypatch.setattr(WorkflowEngine.durable().context, "clock", database.clock)
    client.force_login(user_with("operator"))
    database.handle("pay")
    instance = database.start(order(), "order-1")
    assert statistics.current(None).states()["running"] == 1
    with lost():
        pass
    approve(database, instance)
    attention = Page(client, reverse("interlock_monitor:attention"))
    assert "1 instance is fenced" in attention.text("fenced")
    assert "The call was withheld" in attention.text("queue")
    assert "calls withheld since a restore" in attention.link("Release…").text()

    page_of(client, instance).dialog("Release…", "fenced").submit(reason="The bank has no such payment")
    database.work()
    assert (instance.state, len(database.calls)) == ("completed", 1)
    assert not page_of(client, instance).has("fenced")
    assert "The bank has no such payment" in Page(client, reverse("interlock_monitor:audit")).text()
    states = statistics.current(None).states()
    assert (states["running"], states["completed"]) == (0, 1)


def test_a_viewer_sees_the_fence_and_no_button(database, lost, client, user_with):
    client.force_login(user_with("viewer"))
    instance = database.start(order(), "order-1")
    with lost():
        pass
    assert "Release" not in page_of(client, instance).text("fenced")


def test_history_is_shown_across_the_gap_in_its_numbers(database, lost, client, user_with):
    client.force_login(user_with("viewer"))
    instance = database.start(order(), "order-1")
    with lost():
        pass
    numbers = [event.number for event in instance.events()]
    assert f"Now · {len(numbers)} events" in page_of(client, instance).text()
    for query in ({"tab": "history", "all": "yes"}, {"at": numbers[-1]}, {"at": numbers[-2]}):
        page = page_of(client, instance, **query)
        assert all(page.has(f"event-{number}") for number in numbers[-3:])
