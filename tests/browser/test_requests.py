"""An analyst opens a process to requests, and an employee makes, follows and withdraws one."""

from playwright.sync_api import expect

from tests.browser.test_inbox import PHONE
from tests.designer.analyst import Analyst
from tests.support.accessibility import assert_accessible

LAPTOP = b"""
id: laptop
name: New laptop
form: [{name: model, required: true}]
nodes:
  - {id: check, kind: user_task, label: Check the stock, assignee: operator}
  - {id: approve, kind: user_task, label: Approve the purchase, assignee: admin}
  - {id: granted, kind: end, label: Granted}
edges: [check -> approve -> granted]
"""


def test_a_request_is_allowed_in_the_designer_and_made_on_a_phone(server, open_page):
    analyst = Analyst(open_page(server, "analyst")).upload("laptop.yaml", LAPTOP)
    settings = {
        "Title of an instance": '"Laptop " + model',
        "Groups that may start it": "participant, staff",
        "The requester may withdraw": "While a condition holds",
        "Only while": 'model != "X"',
    }
    analyst.fill(settings, analyst.section("Requests"))
    analyst.saved()
    process = analyst.definition().process
    assert (process.access.start, process.access.withdraw) == (("participant", "staff"), '=model != "X"')
    analyst.publish()

    page = open_page(server, "participant", "/", **PHONE)
    page.get_by_role("link", name="New request").tap()
    page.get_by_role("link", name="New laptop").tap()
    page.get_by_label("Model").fill("Air 13")
    page.get_by_role("button", name="Send request").tap()
    expect(page.get_by_role("heading", level=1)).to_have_text("Laptop Air 13")
    expect(page.locator("#progress")).to_contain_text("Check the stock Waiting for operator")

    operator = server.api("operator")
    [task] = operator.get("tasks/").json()["results"]
    operator.post(f"tasks/{task['id']}/complete/").raise_for_status()
    expect(page.locator("#progress")).to_contain_text("Approve the purchase Waiting for admin")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    assert_accessible(page)

    page.get_by_role("button", name="Withdraw…").tap()
    page.get_by_label("Reason").fill("Mine works again")
    page.get_by_role("button", name="Withdraw", exact=True).tap()
    expect(page.locator("#outcome")).to_contain_text("Withdrawn Mine works again")
    page.get_by_role("link", name="My requests").first.tap()
    expect(page.locator("#requests")).to_contain_text("Withdrawn")
    assert_accessible(page)
