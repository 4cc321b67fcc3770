"""People who do tasks."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.office import INVOICE

PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def api(server):
    api = server.api()
    api.post("definitions/", json={"source": INVOICE.replace("clerks", "participant")}).raise_for_status()
    return api


def start(api, id):
    api.post(
        "instances/", json={"definition": "invoice", "id": id, "variables": {"amount": 200}, "start": True}
    ).raise_for_status()


def test_on_a_phone_a_task_arrives_and_is_claimed_and_completed(server, api, open_page):
    page = open_page(server, "participant", "/", **PHONE)
    expect(page).to_have_url(re.compile("/tasks/$"))
    start(api, "on-the-train")
    page.get_by_role("link", name="on-the-train").tap()
    expect(page.get_by_label("To pay")).to_have_value("196")
    page.locator("#fields").get_by_label("Comment").fill("Paid less, as agreed")
    page.get_by_role("button", name="Claim").tap()
    expect(page.locator("#task-status")).to_contain_text("Assigned to you")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]

    page.get_by_label("To pay").fill("9000")
    page.get_by_label("Yes").tap()
    page.get_by_role("button", name="Complete task").tap()
    expect(page.get_by_text("This must be at most 5000.")).to_be_visible()
    expect(page.get_by_label("To pay")).to_be_focused()
    page.get_by_label("To pay").fill("190,5")
    page.get_by_role("button", name="Complete task").tap()
    expect(page.get_by_text("Check invoice is done.")).to_be_visible()
    variables = api.get("instances/on-the-train/").json()["variables"]
    assert (variables["to_pay"], variables["comment"]) == (190.5, "Paid less, as agreed")


def test_a_quick_correction_between_two_clicks_is_no_double_click(server, api, open_page):
    start(api, "hurried")
    page = open_page(server, "participant", "/tasks/")
    page.get_by_role("link", name="hurried").click()
    page.get_by_label("To pay").fill("9000")
    page.get_by_label("Yes").check()
    page.get_by_role("button", name="Complete task").click()
    expect(page.get_by_text("This must be at most 5000.")).to_be_visible()
    expect(page.get_by_label("To pay")).to_be_focused()
    page.keyboard.press("End"), page.keyboard.press("Backspace")
    page.get_by_role("button", name="Complete task").hover()
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    expect(page.get_by_text("Check invoice is done.")).to_be_visible()
    assert api.get("instances/hurried/").json()["variables"]["to_pay"] == 900


def test_when_someone_else_takes_the_task_what_was_typed_stays(server, api, open_page):
    start(api, "contested")
    clerk = open_page(server, "participant", "/tasks/")
    clerk.get_by_role("link", name="contested").click()
    clerk.locator("#fields").get_by_label("Comment").fill("Half written")
    operator = open_page(server, "operator", clerk.url)
    operator.get_by_role("button", name="Claim").click()
    expect(clerk.locator("#task-status")).to_contain_text("not among yours")
    expect(clerk.get_by_role("button", name="Complete task")).to_be_disabled()

    operator.get_by_role("button", name="Reassign…").click()
    operator.get_by_label("To whom").fill("Participant")
    operator.keyboard.press("Enter")
    expect(clerk.get_by_role("button", name="Complete task")).to_be_enabled()
    expect(clerk.locator("#fields").get_by_label("Comment")).to_have_value("Half written")
    clerk.get_by_role("button", name="Release").click()
    expect(operator.locator("#task-status")).to_contain_text("Open to participant")


def test_a_process_is_started_from_its_form(server, api, open_page):
    page = open_page(server, "operator", "/tasks/")
    page.get_by_role("link", name="Start a process").click()
    page.get_by_role("link", name="Pay invoice").click()
    page.get_by_label("Amount").fill("1 250,50")
    page.get_by_label("Instance id").fill("by-hand")
    page.get_by_role("button", name="Start instance").click()
    expect(page).to_have_url(re.compile("/monitor/instances/by-hand/"))
    assert api.get("instances/by-hand/").json()["variables"] == {"amount": 1250.5, "bank": "open"}


def test_a_half_filled_form_stays_when_the_user_gains_a_role(server, api, open_page):
    start(api, "promoted")
    clerk = open_page(server, "participant", "/tasks/")
    clerk.get_by_role("link", name="promoted").click()
    expect(clerk.locator("#fields").get_by_label("Comment")).to_be_visible()
    expect(clerk.locator("html")).to_have_attribute("data-connection", "live")
    clerk.locator("#fields").get_by_label("Comment").fill("Half written")

    # On a slow line a person types before the scripts have come.
    early, held = open_page(server, "participant"), []
    early.route("**/monitor.js", lambda route: held.append(route), times=1)
    with early.expect_request("**/monitor.js"):
        early.goto(clerk.url, wait_until="commit")
    early.locator("#fields").get_by_label("Comment").fill("Half written")
    held[0].continue_()
    expect(early.locator("html")).to_have_attribute("data-connection", "live")

    admin = open_page(server, "admin", "/accounts/users/")
    admin.get_by_role("link", name="participant").click()
    admin.get_by_role("checkbox", name="Viewer").check()
    admin.get_by_role("button", name="Save roles").click()
    for page in (clerk, early):
        expect(page.get_by_role("navigation", name="Whose tasks")).to_contain_text("All")
        expect(page.locator("#fields").get_by_label("Comment")).to_have_value("Half written")
