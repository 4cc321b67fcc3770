"""The tutorial's order, which pays through a called process, on nothing but `interlock serve --demo`."""

import re

import httpx
from playwright.sync_api import expect

from tests.designer.analyst import Analyst


def declare_variables(analyst):
    analyst.add("Variables", "variable", {"Name": "amount", "Type": "Number", "Required": True})
    analyst.add("Variables", "variable", {"Name": "lose_response", "Type": "Yes or no"})


def pick(analyst, list_name, entry):
    analyst.panel.get_by_role("list", name=list_name).get_by_role("button", name=entry).click()


def draw_the_payment(analyst):
    declare_variables(analyst.create("Payment"))
    analyst.select("start")
    analyst.append("Service task", "Charge")
    pick(analyst, "Registered handlers", "payments.pay")
    analyst.append("End event", "Paid")


def draw_the_order(analyst):
    declare_variables(analyst.create("Shop order"))
    analyst.select("start")
    analyst.append("Call activity", "Pay")
    pick(analyst, "Published processes", re.compile("^Payment"))
    expect(analyst.panel).to_contain_text("It takes amount (required) and lose_response.")
    analyst.click("List them as inputs")
    analyst.append("Intent task", "Ship")
    analyst.append("Service task", "Count")
    pick(analyst, "Registered handlers", "payments.count")
    analyst.append("End event", "Done")


def test_an_order_pays_once_through_a_called_process_whose_response_is_lost(site, open_page):
    page = open_page(site.serve("--demo"), "admin", reduced_motion="reduce")
    user = Analyst(page)
    for draw in (draw_the_payment, draw_the_order):
        draw(user)
        expect(user.problems).to_contain_text("No problems")
        user.publish()
    user.click("Start")
    user.fill({"amount": "150", "Instance id": "order-1"}, user.dialog)
    user.dialog.get_by_role("group", name="lose_response").get_by_label("Yes").check()
    user.click("Start instance")
    page.get_by_role("link", name="Watch it in the monitor").click()

    blocked = page.get_by_role("region", name="Blocked follow-ups")
    expect(blocked).to_contain_text(re.compile(r"Ship.*called instance.*Charge is unknown", re.DOTALL))
    expect(page.locator('.marks[data-node="ship"]')).to_have_text("Blocked")

    page.get_by_role("link", name="Open the called instance").click()
    error = page.get_by_text("Its statement is at").first.inner_text()
    statement = re.search(r"http://127.0.0.1:\d+/payments/order-1", error)[0]
    assert httpx.get(statement, trust_env=False).json()["payments"] == 1
    page.go_back()
    blocked.get_by_role("button", name="Settle").click()
    expect(user.dialog).to_contain_text("How do you know")
    user.dialog.get_by_label("It took effect").check()
    user.dialog.get_by_label("How do you know?").fill("It is on the statement")
    user.click("Settle", user.dialog)

    expect(page.locator(".statechart [aria-current]")).to_have_text("Completed")
    expect(blocked).to_have_count(0)
    assert page.url.endswith("/order-1/")
    expect(page.locator("#variables")).to_contain_text(re.compile(r"payments\s*1\b"))
    assert [it["amount"] for it in httpx.get(statement, trust_env=False).json()["paid"]] == ["150"]
