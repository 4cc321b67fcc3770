import threading

import pytest
from django.db import connection

from tests.support.office import INVOICE, Page, said, url
from workflow_engine.queries import paging
from workflow_engine.store.models import Instance
from workflow_engine.users.roles import set_groups

INBOX = "/tasks/"


@pytest.fixture
def clerk(client_as):
    def sign_in(name="clerk"):
        client = client_as("participant", name=name)
        set_groups(client.user, ["clerks"])
        return client

    return sign_in


def task_url(instance, action="task"):
    return url(f"interlock_tasks:{action}", instance.tasks()[0].id)


def test_the_inbox_holds_my_tasks_and_my_groups_the_most_pressing_first(office, clerk, monkeypatch):
    ann, bob = clerk("ann"), clerk("bob")
    office.invoice("oldest")
    office.clock.advance("36h")
    mine, taken = office.invoice("mine"), office.invoice("taken")
    office.start(INVOICE.replace("clerks", "lawyers"), "foreign", amount=1)
    office.start(INVOICE.replace("due: 2d", "due: 1h"), "urgent", amount=1)
    ann.post(task_url(mine, "claim"))
    bob.post(task_url(taken, "claim"))
    office.clock.advance("2h")

    def shown(**query):
        return [
            text.rpartition(" ")[2]
            for text in Page(ann.get(INBOX, query)).texts("//*[contains(@class, 'task-origin')]")
        ]

    assert shown() == shown(show="all") == ["urgent", "oldest", "mine"]
    assert (shown(show="mine"), shown(show="offered"), shown(q=" OLD")) == (
        ["mine"],
        ["urgent", "oldest"],
        ["oldest"],
    )
    page = Page(ann.get(INBOX))
    assert page.texts("//nav[@aria-label='Whose tasks']/a") == ["To do 3", "Mine 1", "My groups’ 2"]
    assert ["Overdue" in row for row in page.rows("tasks")] == [True, False, False]
    refused = ann.get(task_url(taken))
    assert refused.status_code == 404
    assert "taken" not in refused.text.replace("may have taken it", "")

    office.start(INVOICE.replace("due: 2d", "due: null"), "undated", amount=1)
    office.start(INVOICE.replace("due: 2d", "due: 9d"), "later", amount=1)
    few = shown()
    monkeypatch.setattr(paging, "COUNTED", 2)
    assert shown() == few == ["urgent", "oldest", "mine", "later", "undated"]
    tabs = Page(ann.get(INBOX)).texts("//nav[@aria-label='Whose tasks']/a")
    assert tabs == ["To do 2+", "Mine 1", "My groups’ 2+"]


def test_a_task_shows_its_inputs_and_no_other_variable(office, clerk):
    invoice = office.invoice("a", amount=250, bank="secret")
    response = clerk().get(task_url(invoice))
    assert Page(response).texts("//dl") == ["Amount 250"]
    assert Page(response).all("//input[@name='field-to_pay']/@value") == ["245"]
    assert "secret" not in response.text
    assert "/monitor/" not in response.text.replace("/monitor.", "")


def test_a_faulty_answer_comes_back_with_what_was_typed(office, clerk):
    invoice, client = office.invoice("a"), clerk()
    typed = {"field-approved": "false", "field-to_pay": "1,200", "field-comment": "<b>Too</b> much"}
    page = Page(client.post(task_url(invoice, "complete"), typed))
    assert page.texts("//*[@class='errorlist']") == ["This could mean 1200 or 1.200. Type one of those."]
    assert page.texts("//textarea") == ["<b>Too</b> much"]
    assert (
        client.post(task_url(invoice, "complete"), typed | {"field-to_pay": "1 200"})["HX-Redirect"] == INBOX
    )
    assert [invoice.get_variable(name) for name in ("approved", "to_pay")] == [False, 1200]


def test_a_suspended_instances_task_waits(office, clerk):
    invoice, client = office.invoice("a"), clerk()
    invoice.suspend()
    assert "is suspended" in Page(client.get(task_url(invoice))).text("task-status")
    assert "it is suspended" in said(client.post(task_url(invoice, "complete"), {"field-approved": "true"}))


def test_two_people_cannot_complete_one_task(committed, clerk):
    invoice = committed.start(INVOICE, amount=1)
    address, clients = task_url(invoice, "complete"), {name: clerk(name) for name in ("ann", "bob", "cy")}
    together, statuses = threading.Barrier(len(clients)), {}

    def complete(name):
        together.wait()
        statuses[name] = (
            clients[name].post(address, {"field-approved": "true", "field-comment": name}).status_code
        )
        connection.close()

    threads = [threading.Thread(target=complete, args=[name]) for name in clients]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    winner = invoice.get_variable("comment")
    assert statuses.pop(winner) == 204
    assert len(statuses) == 2
    assert set(statuses.values()) <= {404, 409}


def test_a_start_form_that_is_sent_twice_starts_one_instance(office, client_as):
    analyst = client_as("analyst")
    [form] = Page(analyst.get(url("interlock_tasks:start", "invoice"))).all("//main//form")
    address, typed = form.get("hx-post"), dict(form.form_values())
    assert Page(analyst.post(address, typed)).texts("//*[@class='errorlist']") == ["This needs a value."]
    first, second = (analyst.post(address, typed | {"field-amount": "12,5"}) for _ in range(2))
    instance = office.engine.instance(Instance.objects.get().id)
    assert first["HX-Redirect"] == second["HX-Redirect"] == url("instance", instance.id)
    assert instance.snapshot().variables == {"amount": 12.5, "bank": "open"}
    for id, fault in [(instance.id, "exists already"), ("a~1", "Choose another")]:
        assert fault in analyst.post(address, typed | {"field-amount": "1", "id": id}).text
