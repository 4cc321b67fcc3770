"""Forms act on the version that they showed, and keep what was typed."""

from tests.support.office import INVOICE, Page, url
from workflow_engine.store.models import Instance

GIFT = """
id: gift
variables: [{name: price, type: number}, {name: guests, type: list}, {name: wrap, default_value: red}]
nodes: [{id: fork, kind: exclusive_gateway}, {id: wait, kind: user_task}]
edges: [{source: fork, target: wait, condition: urgent}]
"""


def form_at(client, address):
    [form] = Page(client.get(address)).all("//main//form[.//*[@data-answers]]")
    return form.get("hx-post"), dict(form.form_values())


def values_in(page):
    controls = page.all("//input[@name][not(@type='radio') or @checked] | //textarea")
    return {control.name: (control.value or "").strip() for control in controls}


def test_a_newer_version_is_shown_before_it_is_started(office, client_as):
    analyst = client_as("analyst")
    office.deploy(GIFT)
    address, values = form_at(analyst, url("interlock_tasks:start", "gift"))
    values |= {"field-price": "500", "field-guests": "Smith, John", "field-urgent": "true", "id": "mine"}
    office.deploy(GIFT.replace("price", "cost").replace("red", "blue"))
    page = Page(analyst.post(address, values))
    assert page.texts("//p[@id='version']")[0].startswith("Version 2. ")
    [notice] = page.texts("//*[@role='alert']")
    assert (Instance.objects.count(), "version 2" in notice, "price: 500" in notice) == (0, True, True)
    analyst.post(address, values_in(page) | {"field-cost": "500", "others": '{"by": "phone"}'})
    expected = {"cost": 500, "guests": ["Smith, John"], "wrap": "blue", "urgent": True, "by": "phone"}
    assert office.engine.instance("mine").snapshot().variables == expected


def test_the_designer_and_the_inbox_show_the_same_form(office, client_as):
    analyst = client_as("analyst")
    editor = analyst.get(url("interlock_designer:process", "invoice"), follow=True).request["PATH_INFO"]
    fields = analyst.get(f"{editor}start/").json()["fields"]
    assert "field-amount" in fields
    assert fields in analyst.get(url("interlock_tasks:start", "invoice")).text


def test_a_task_whose_form_changed_meanwhile_is_shown_again(office, operator):
    instance = office.invoice("a")
    address, values = form_at(operator, url("interlock_tasks:task", instance.tasks()[0].id))
    office.deploy(
        INVOICE.replace("{name: approved, type: boolean,", "{name: approved, label: Reject, type: boolean,")
    )
    instance.migrate(2)
    page = Page(operator.post(address, values | {"field-approved": "true", "field-comment": "Fine"}))
    kept = values_in(page)
    assert (len(instance.tasks()), kept["field-comment"], "field-approved" in kept) == (1, "Fine", False)
    assert operator.post(address, kept | {"field-approved": "false"}).status_code == 204


def test_history_says_whom_a_task_was_for_and_who_sent_what(office, operator):
    office.invoice("a", checked=True)
    listener = office.start("{id: ear, nodes: [{id: hear, kind: catch, signal: go}]}", "b")
    office.engine.send_message("receipt", "a", actor="kim")
    office.engine.send_signal("go", actor="lee")
    office.work()
    first, second = (
        " ".join(Page(operator.get(url("instance", id), {"tab": "history"})).texts("//main//ol"))
        for id in ("a", listener.id)
    )
    assert "Check invoice was opened for clerks, due 2030-01-03" in first
    assert ("sent by kim" in first, "sent by lee" in second) == (True, True)


def test_a_start_and_a_claim_take_a_reason(office, operator):
    office.deploy(GIFT)
    address, values = form_at(operator, url("interlock_tasks:start", "gift"))
    assert "reason" in values_in(Page(operator.get(url("interlock_tasks:start", "gift"))))
    operator.post(address, values | {"field-urgent": "true", "id": "mine", "reason": "Asked by phone"})
    [task] = office.engine.instance("mine").tasks()
    [button] = Page(operator.get(url("interlock_tasks:task", task.id))).all("//*[@id='claim-with-reason']")
    operator.post(button.get("hx-post"), {"reason": "Kim is away"})
    history = operator.get(url("instance", "mine"), {"tab": "history"}).text
    assert ("Asked by phone" in history, "Kim is away" in history) == (True, True)
