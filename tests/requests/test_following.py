"""A requester sees how far a request has come, and nothing of anyone else's."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.requests.conftest import PURCHASE
from tests.support.office import Page, url
from workflow_engine import TaskRefused
from workflow_engine.queries import requests, visibility


def seen(firm, instance):
    """Returns the request as REST gives it, and all the text that its requester gets about it."""
    found = firm.ann.api.get(f"requests/{instance.id}/")
    pages = (url("interlock_tasks:request", found["uid"]), url("interlock_tasks:requests"))
    text = " ".join(text for page in pages for text in Page(firm.ann.get(page)).texts("//main"))
    return found, f"{text} {found} {firm.ann.api.list('requests/')}"


def test_progress_goes_through_subprocesses_and_called_processes(firm):
    order = firm.ask()
    found, text = seen(firm, order)
    assert (found["title"], found["status"]) == ("Order for Acme", "in_progress")
    assert found["summary"] == "Now at “Approve the order”, with finance."
    assert "Approve the order Waiting for finance" in text
    firm.do(order, "approve", "fay", verdict="yes", remark="SECRET", amount=4242.5)
    assert seen(firm, order)[0]["summary"] == "Now at “Sign the transfer”, with tom."
    [payment] = order.children()
    firm.do(payment, "sign", "tom")
    firm.clock.advance("1h", firm.engine)
    firm.do(payment, "file", "tom")
    found, text = seen(firm, order)
    assert (found["status"], found["outcome"], found["waiting"]) == ("completed", "Paid", [])
    assert [(it["step"], it["by"]) for it in found["done"]] == [
        ("Approve the order", "fay"),
        ("Sign the transfer", "tom"),
        ("Pay the supplier", None),
        ("File the receipt", "tom"),
    ]
    assert found["submitted"] == {"supplier": "Acme", "amount": 10}
    assert [
        secret for secret in ("SECRET", "4242.5", "4,242.5", "'limit'", "verdict") if secret in text
    ] == []
    assert requests.may_follow(firm.ann.user, payment.id)
    assert (requests.requester_of(order.id), requests.requester_of(payment.id)) == (firm.ann.user, None)
    firm.ann.api.get(f"requests/{payment.id}/", 404)


def test_a_request_that_is_sent_back_leads_to_ones_own_task(firm):
    order = firm.ask()
    firm.do(order, "approve", "fay", verdict="back")
    found, _ = seen(firm, order)
    [task] = order.tasks()
    assert (found["status"], found["waiting"][0]["task_id"]) == ("waiting_for_you", task.id)
    page = Page(firm.ann.get(url("interlock_tasks:request", found["uid"])))
    assert page.all("//*[@id='progress']//a/@href") == [url("interlock_tasks:task", task.id)]
    firm.do(order, "correct", "ann", supplier="Bolt")
    firm.do(order, "approve", "fay", verdict="no")
    found, _ = seen(firm, order)
    assert (found["title"], found["outcome"]) == ("Order for Bolt", "Rejected")
    assert found["submitted"] == {"supplier": "Bolt", "amount": 10}


def test_trouble_is_told_without_its_text(firm):
    def refuse(task):
        raise TaskRefused("SECRET", retry=False)

    firm.handle("pay", refuse)
    order = firm.ask()
    firm.do(order, "approve", "fay", verdict="yes")
    firm.do(order.children()[0], "sign", "tom")
    for act, status in [(None, "problem"), (order.suspend, "on_hold"), (order.terminate, "stopped")]:
        if act:
            act("SECRET")
            firm.work()
        found, text = seen(firm, order)
        assert (found["status"], "SECRET" in text, found["summary"] in text) == (status, False, True)


def test_only_the_very_account_follows_a_request(firm, person):
    order = firm.ask()
    uid = seen(firm, order)[0]["uid"]
    firm.ann.user.username = "anna"
    firm.ann.user.save()
    assert seen(firm, order)[0]["can_withdraw"]
    for other in (person("ann", "staff"), firm.fay, person("olga", role="operator")):
        assert (other.api.list("requests/"), requests.may_follow(other.user, order.id)) == ([], False)
        missing = other.api.get("requests/nothing/", 404)
        assert other.api.get(f"requests/{order.id}/", 404) == missing
        assert other.api.post(f"requests/{order.id}/withdraw/", {}, 404) == missing
        assert other.get(url("interlock_tasks:request", uid)).status_code == 404
        assert other.post(url("interlock_tasks:withdraw", uid)).status_code == 404
    assert firm.ann.post(url("interlock_tasks:withdraw", uid), {"reason": "Too dear"}).status_code == 204
    assert "Withdrawn Too dear" in seen(firm, order)[1]


def test_the_monitor_tells_a_withdrawal_from_a_termination(firm, person):
    order, operator = firm.ask(), person("olga", role="operator")
    order.withdraw("Too dear", "ann")
    assert "Withdrawn" in Page(operator.get(url("instances"))).text("rows")
    for page in (url("instance", order.id), url("audit")):
        assert "Withdrawn by the requester" in operator.get(page).text


def test_many_items_are_one_step_with_their_people(firm):
    each = 'for_each: {items: \'["fay", "tom"]\'}, assignee: =item, title: \'="SECRET " + item\''
    source = f"{{id: all, access: {{start: [staff]}}, nodes: [{{id: sign_off, kind: user_task, {each}}}]}}"
    found, text = seen(firm, firm.engine.start(firm.deploy(source), actor="ann"))
    assert [(it["step"], it["count"], sorted(it["people"])) for it in found["waiting"]] == [
        ("Sign off", 2, ["fay", "tom"])
    ]
    assert "SECRET" not in text


def test_an_account_with_the_same_key_in_another_database_follows_nothing(firm):
    order = firm.ask()
    firm.ann.user.date_joined += timedelta(days=1)
    assert not requests.may_follow(firm.ann.user, order.id)


def test_a_process_without_access_makes_no_requests(firm):
    firm.deploy("{id: plain, nodes: [{id: wait, kind: user_task, assignee: tom}]}")
    firm.engine.start("plain", actor="ann")
    assert firm.ann.api.list("requests/") == []


ENDS = """
id: ends
access: {start: [staff]}
nodes:
  - {id: decide, kind: user_task}
  - {id: late, kind: boundary, attached_to: decide, timer: 1d, interrupting: false}
  - {id: reminded, kind: end, label: Reminded}
  - {id: end, kind: end, %s}
edges: [decide -> end, late -> reminded]
"""


@pytest.mark.parametrize(
    ("end", "outcome"),
    [
        ("label: Granted", "Granted"),
        ("label: ''", "Completed"),
        ("label: Dropped, terminate: true", "Dropped"),
    ],
)
def test_the_outcome_is_not_the_end_of_a_reminder(firm, end, outcome):
    instance = firm.engine.start(firm.deploy(ENDS % end), actor="ann")
    firm.advance("2d")
    firm.do(instance, "decide", "fay")
    assert seen(firm, instance)[0]["outcome"] == outcome


def test_a_request_survives_an_export_and_a_migration(firm):
    order = firm.ask()
    firm.deploy(PURCHASE.replace("Order for ", "Buy from "))
    order.migrate(2)
    order.withdraw("No", "ann")
    before, export = seen(firm, order)[0], order.export()
    firm.advance("2d")
    assert firm.engine.purge("1d") == 1
    firm.engine.restore(export)
    assert (before["title"], seen(firm, order)[0]) == ("Buy from Acme", before)


def test_the_list_is_paged_and_costs_the_same_queries_for_many(firm):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            firm.ann.api.list("requests/")
        return len(captured)

    first = firm.ask()
    queries()  # fills the caches
    few = queries()
    others = [firm.ask() for _ in range(5)]
    assert queries() == few
    page = firm.ann.api.get("requests/?limit=5")
    assert [it["id"] for it in page["results"]] == [it.id for it in reversed(others)]
    assert [it["id"] for it in firm.ann.api.list(page["next"])] == [first.id]
    first.withdraw(actor="ann")
    assert [it["id"] for it in firm.ann.api.list("requests/?ended=true")] == [first.id]
    assert len(Page(firm.ann.get(url("interlock_tasks:requests"), {"show": "open"})).rows("requests")) == 5


def test_a_hidden_process_is_missing_from_ones_requests(firm, monkeypatch):
    order = firm.ask()
    firm.do(order, "approve", "fay", verdict="yes")
    firm.do(order.children()[0], "sign", "tom")
    monkeypatch.setattr(visibility, "visible_processes", lambda user: frozenset({"purchase"}))
    assert [it for it in ("Sign the transfer", "File the receipt") if it in seen(firm, order)[1]] == []
    monkeypatch.setattr(visibility, "visible_processes", lambda user: frozenset())
    assert (firm.ann.api.list("requests/"), firm.ann.api.list("request-forms/")) == ([], [])
    firm.ann.api.get(f"requests/{order.id}/", 404)
