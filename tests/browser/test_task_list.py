"""Working through the inbox by keyboard, and completing several tasks on a phone."""

import re

import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
EXPENSES = """
id: expenses
name: Expenses
title: ="Trip to " + place
nodes:
  - {id: start, kind: start}
  - id: check
    kind: user_task
    label: Check claim
    title: ="Check " + place
    priority: =level
    groups: [participant]
    due: 2d
    inputs: {amount: =level * 10}
    form:
      - {name: to_pay, type: number, default: =amount, check: {rule: to_pay <= 800, message: Too much.}}
      - {name: why, required: true, show_if: verdict = "Reject"}
      - {name: verdict, type: outcome, choices: [Approve, Reject]}
  - {id: file, kind: user_task, label: File receipts, groups: [participant], inputs: {}, priority: 10}
edges: [start -> check -> file]
"""


@pytest.fixture(scope="module")
def start(server):
    api = server.api()
    api.post("definitions/", json={"source": EXPENSES}).raise_for_status()

    def start(place, level):
        body = {"definition": "expenses", "id": place, "variables": {"place": place, "level": level}}
        api.post("instances/", json=body | {"start": True}).raise_for_status()

    return start


def test_by_keyboard(server, start, open_page):
    for place, level in [("Oslo", 70), ("Osaka", 60), ("Quito", 50)]:
        start(place, level)
    page = open_page(server, "participant", "/tasks/?sort=priority&process=expenses")
    press, rows = page.keyboard.press, page.locator(".task-row")
    expect(page.locator("html")).to_have_attribute("data-connection", "live")
    press("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    press("Escape"), press("/")
    page.keyboard.type("check os")
    expect(rows).to_have_count(2)
    expect(page).to_have_url(re.compile("q=check\\+os&sort=priority&process=expenses"))
    press("ArrowDown"), press("j"), press("c")
    expect(rows.nth(1)).to_contain_text("You")
    start("Ostend", 80)
    expect(page.get_by_role("link", name="To do 3")).to_be_visible()
    expect(page.get_by_role("link", name="Check Osaka")).to_be_focused()

    press("x"), press("k"), press("x")
    expect(page.locator("#picked")).to_contain_text("2 selected")
    press("e")
    expect(page.get_by_label("To pay")).to_be_focused()
    press("Control+Enter")
    expect(page.get_by_role("button", name="Approve")).to_be_focused()
    press("Enter")
    expect(page.get_by_role("heading", name="2 tasks are done")).to_be_focused()
    assert [
        server.api().get(f"instances/{it}/").json()["variables"]["to_pay"] for it in ("Oslo", "Osaka")
    ] == [700, 600]

    expect(rows).to_have_count(1)
    press("j"), press("Enter")
    expect(page.get_by_role("heading", name="Check Ostend")).to_be_visible()
    expect(page.get_by_role("searchbox")).to_have_value("check os")


def test_several_on_a_phone(server, start, open_page):
    for place, level in [("Lima", 90), ("Lille", 40)]:
        start(place, level)
    page = open_page(server, "participant", "/tasks/", **PHONE)
    expect(page.locator("html")).to_have_attribute("data-connection", "live")
    page.get_by_text("Filter", exact=True).tap()
    page.get_by_label("Title begins with").fill("check li")
    expect(page.locator(".task-row")).to_have_count(2)
    page.get_by_label("Select Check Lima").tap()
    page.get_by_role("button", name="All like it").tap()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    page.get_by_role("button", name="Complete…").tap()
    page.get_by_role("button", name="Reject").tap()
    page.get_by_label("Why").fill("No receipts")
    page.get_by_role("button", name="Reject").dblclick()
    expect(page.get_by_role("heading", name="1 of 2 tasks is done")).to_be_visible()
    expect(page.get_by_role("list", name="Results")).to_contain_text("Too much.")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
