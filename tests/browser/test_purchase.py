"""The demo's purchase to pay, done by four participants, with mail through a real SMTP server."""

import re
from datetime import date, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import findings
from tests.support.mail import text_of
from tests.support.server import wait_until
from workflow_engine.examples.records import RecordService

PEOPLE = ("employee", "manager", "finance", "deputy")
QUOTE = {"name": "quote.html", "mimeType": "text/html", "buffer": b"<script>alert(1)</script>"}
INVOICE = {"name": "Rechnung für Mai.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.7"}
PHONE = {"viewport": {"width": 390, "height": 800}}


@pytest.fixture
def people(site, open_page, mail_server):
    """A page for each of the demo's accounts, signed in with the password that the command prints."""
    site.environment |= mail_server.environment | {"INTERLOCK_URL": "http://127.0.0.1"}
    site.serve("--demo")
    password = re.search(r"their password is (\S+)", site.log.read_text())[1]
    admin, pages = open_page(site, "admin", reduced_motion="reduce"), {}
    for name in PEOPLE:
        admin.goto("/accounts/users/")
        admin.get_by_role("link", name=f"demo-{name}").click()
        admin.get_by_label("E-mail address").fill(f"{name}@example.com")
        with admin.expect_navigation():
            admin.keyboard.press("Enter")
        options = PHONE if name == "deputy" else {}
        page = pages[name] = open_page(site, None, "/", reduced_motion="reduce", **options)
        page.get_by_label("User").fill(f"demo-{name}")
        page.get_by_label("Password").fill(password)
        page.keyboard.press("Enter")
        expect(page).to_have_url(re.compile("/tasks/$"))
    admin.close()
    return pages.values()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_task(page, title):
    page.goto("/tasks/")
    page.locator("#tasks").get_by_role("link", name=title).click()
    expect(page.get_by_role("heading", name=title)).to_be_visible()
    page.wait_for_load_state()  # Playwright can fill a field before the page is drawn and its script has run.


def test_an_order_is_sent_back_approved_by_two_others_and_paid_once(site, people, open_page, mail_server):
    employee, manager, finance, deputy = people
    open_page.allow("404")

    def mail_to(name, words):
        def found():
            texts = (f"{it['Subject']}\n{text_of(it)}" for it in mail_server.to(f"{name}@example.com"))
            return [text for text in texts if words in text]

        return wait_until(found)

    # The employee files the order. The form follows the answers.
    employee.get_by_role("link", name="New request").click()
    expect(employee.locator("#kinds li")).to_have_count(1)
    employee.get_by_role("link", name="Purchase to pay").click()
    employee.wait_for_url("**/start/purchase/")
    employee.get_by_role("textbox", name="Supplier").fill("Acme <b>")
    employee.get_by_label("Link to their offer").fill("https://example.com/offer")
    employee.get_by_role("textbox", name="Item").fill("Desk")
    employee.get_by_role("textbox", name="Quantity").fill("3")
    employee.get_by_role("textbox", name="Unit price").fill("1.199,90")
    press(employee, "Add a row")
    row = employee.get_by_role("group", name="Row 2")
    row.get_by_role("textbox", name="Item").fill("Lamp")
    row.get_by_role("textbox", name="Unit price").fill("0.10")
    employee.get_by_role("radio", name="Workshop").check()
    employee.get_by_role("radio", name="Yes").check()
    employee.get_by_label("Needed by").fill(str(date.today() + timedelta(days=30)))
    employee.get_by_role("combobox", name="Approver").fill("man")
    employee.get_by_role("option", name="demo-manager").click()
    employee.get_by_label("I have no private interest").check()
    press(employee, "Send request")
    expect(employee.get_by_label("Quote")).to_be_focused()
    employee.get_by_label("Quote").set_input_files(QUOTE)
    expect(employee.get_by_role("button", name="Remove quote.html")).to_be_visible()
    assert not findings(employee)
    press(employee, "Send request")
    expect(employee.get_by_role("heading", name="Order for Acme <b>")).to_be_visible()
    request = employee.url
    assert finance.request.get(request).status == 404

    # The manager follows the link in the mail, reads the order and sends it back.
    [mail] = mail_to("manager", "Approve Acme <b>")
    manager.goto(re.search(r"Approve Acme <b>.*?http://127.0.0.1(/tasks/\S+)", mail, re.DOTALL)[1])
    expect(manager.get_by_role("region", name="Details")).to_contain_text("3,599.80")
    with manager.expect_download() as download:
        manager.get_by_role("link", name="quote.html").click()
    assert Path(download.value.path()).read_bytes() == QUOTE["buffer"]
    assert deputy.request.get(download.value.url).status == 404
    manager.get_by_label("Write a comment").fill("@demo-employee are three desks needed?")
    press(manager, "Comment")
    expect(employee.get_by_text("are three desks needed?")).to_be_visible()
    press(manager, "Send back")
    expect(manager.get_by_role("textbox", name="Remark")).to_be_focused()
    manager.keyboard.type("Two will do")
    assert not findings(manager)
    press(manager, "Send back")

    employee.get_by_role("link", name="Open your task").click()
    expect(employee.get_by_role("region", name="Details")).to_contain_text("Two will do")
    employee.wait_for_load_state()
    employee.get_by_role("group", name="Row 1").get_by_role("textbox", name="Quantity").fill("2")
    press(employee, "Complete task")
    open_task(manager, "Approve Acme <b>")
    press(manager, "Approve")

    # The manager is in the group finance too, but has already approved. Finance names a substitute.
    open_task(finance, "Approve Acme <b>")
    assert [it.request.get(finance.url).status for it in (manager, employee, deputy)] == [404] * 3
    finance.get_by_role("link", name="Absence").click()
    finance.get_by_label("Substitute", exact=True).fill("demo-deputy")
    finance.get_by_label("Last day").fill(str(date.today() + timedelta(days=7)))
    press(finance, "Name the substitute")
    expect(finance.get_by_text("demo-deputy stands in")).to_be_visible()
    assert not findings(finance)
    open_task(deputy, "Approve Acme <b>")
    assert deputy.evaluate("document.documentElement.scrollWidth") <= 390
    expect(deputy.get_by_role("link", name="Notifications")).to_be_in_viewport(ratio=0.99)
    deputy.get_by_role("checkbox", name="Budget").check()
    deputy.get_by_role("radio", name="14 days").check()
    press(deputy, "Approve")

    open_task(employee, "Confirm the delivery from Acme <b>")
    employee.get_by_label("Delivered at").fill(f"{date.today()}T12:00")
    employee.get_by_label("Invoice", exact=True).set_input_files(INVOICE)
    expect(employee.get_by_role("button", name=f"Remove {INVOICE['name']}")).to_be_visible()
    employee.get_by_role("textbox", name="Invoiced amount").fill("2400")
    press(employee, "Complete task")
    expect(employee.get_by_text("That is more than was approved.")).to_be_visible()
    employee.get_by_role("textbox", name="Invoiced amount").fill("2399.90")
    employee.get_by_role("button", name="Complete task").dblclick()
    expect(employee.get_by_role("heading", name="No task is open")).to_be_visible()
    employee.goto(request)
    expect(employee.locator("#outcome")).to_contain_text("Paid")
    assert not findings(employee)

    assert len(mail_to("employee", "Paid")) == len(mail_to("employee", "are three desks needed?")) == 1
    [paid] = site.api().get("instances/?definition=purchase&state=completed").json()["results"]
    bank = RecordService(site.home / "demo-records.sqlite3")
    assert [payment["amount"] for payment in bank.statement(paid["process_id"])["paid"]] == ["2399.9"]
    bank.stop()
    events = site.api().get(f"instances/{paid['process_id']}/events/").json()["results"]
    done = {it["node_id"]: it["data"] for it in events if it["type"] == "task.completed"}
    assert (done["second"]["by"], done["second"]["on_behalf_of"]) == ("demo-deputy", "demo-finance")
