"""The product from end to end: real pages, a real server, and a worker in a process of its own."""

import re

import pytest
from playwright.sync_api import expect

from tests.designer.analyst import Analyst, example
from workflow_engine.examples.records import Fault, RecordService


@pytest.fixture(scope="module")
def running(server):
    """The server itself has none of the handlers."""
    server.spawn("worker", "--handlers", "workflow_engine.examples.handlers")
    return server


def draw(analyst):
    """Start, a service task, an exclusive gateway, a user task and an end, with the mouse."""
    page = analyst.create("Trips").page

    def append(title, name):
        page.locator(".djs-context-pad").get_by_title(title).click()
        analyst.name(name)

    analyst.add("Variables", "variable", {"Name": "price", "Type": "Number", "Required": True})
    analyst.select("start")
    append("Append service task", "Book")
    analyst.fill({"Handler": "trip.book_flight"})
    append("Append gateway", "Dear")
    append("Append user task", "Approve")
    append("Append end event", "Done")
    analyst.connect("dear", "done")
    analyst.deselect()
    analyst.select("dear")
    analyst.fill({"Condition": "price > 1000"}, page.get_by_role("group", name="To Approve"))
    analyst.fill({"Take this when no other condition holds": True}, page.get_by_role("group", name="To Done"))


def token_at(page, node):
    return page.locator(f'.marks[data-node="{node}"]')


def expect_state(pages, state, buttons):
    for page in pages:
        expect(page.locator(".statechart [aria-current]")).to_have_text(state)
        expect(page.locator("#operations button")).to_have_text(buttons)


def test_a_process_is_drawn_run_watched_and_steered_across_a_crash(running, open_page):
    analyst = Analyst(open_page(running, "analyst", reduced_motion="reduce"))
    draw(analyst)
    analyst.publish()
    running.api().post("pauses/", json={"process": "trips"}).raise_for_status()
    analyst.click("Start")
    analyst.fill({"price": "1500", "Instance id": "旅行/1.a"}, analyst.dialog)
    analyst.click("Start instance")
    address = analyst.page.get_by_role("link", name="Watch it in the monitor").get_attribute("href")
    analyst.page.close()

    first = open_page(running, "operator", address)
    second = first.context.new_page()
    second.goto(address)
    tabs = (first, second)
    for tab in tabs:
        tab.evaluate("window.loadedOnce = true")
        expect(token_at(tab, "book")).to_have_text("1")
    expect(first.locator("#waits")).to_contain_text("admin has paused the process 'trips'")

    first.get_by_role("button", name="Suspend").click()
    expect_state(tabs, "Suspended", ["Resume", "Terminate", "Fail"])

    open_page.allow("WebSocket connection", "net::ERR_")
    running.kill()
    for tab in tabs:
        expect(tab.get_by_role("alert")).to_contain_text("Connection lost")
    running.serve()
    running.api().post("pauses/lift/", json={"process": "trips"}).raise_for_status()
    for tab in tabs:
        expect(tab.get_by_role("alert")).to_have_count(0)

    second.get_by_role("button", name="Resume").click()
    expect_state(tabs, "Running", ["Suspend", "Complete", "Terminate", "Fail"])
    for tab in tabs:
        expect(token_at(tab, "approve")).to_have_text("1")
        expect(token_at(tab, "book")).to_have_count(0)
        expect(tab.locator('[data-element-id="dear"]')).to_have_attribute("data-looks", "passed")
        expect(tab.locator("#variables")).to_contain_text(re.compile("FL-"))

    first.get_by_role("button", name="Terminate").click()
    dialog = first.get_by_role("dialog")
    expect(dialog).to_contain_text("1 open task will be withdrawn")
    dialog.get_by_label("Reason").fill("The trip is off")
    dialog.get_by_role("button", name="Terminate").click()
    expect_state(tabs, "Terminated", [])
    for tab in tabs:
        expect(tab.locator(".instance-lifecycle")).to_contain_text("The trip is off")
        assert tab.evaluate("window.loadedOnce")


def test_a_lost_response_is_found_understood_and_repaired_and_the_write_happens_once(running, open_page):
    records, api = RecordService(running.home / "demo-records.sqlite3"), running.api()
    try:
        records.plan("R-77", "write", Fault.LOSE_RESPONSE)
        records.plan("R-77", "read", Fault.UNAVAILABLE)
        page = open_page(running, "operator", "/monitor/attention/")
        api.post("definitions/", json={"source": example("record-update")}).raise_for_status()
        variables = {"record_id": "R-77", "status": "approved", "recipient": "billing@example.com"}
        api.post(
            "instances/", json={"definition": "record-update", "variables": variables}
        ).raise_for_status()
        [task] = api.get("tasks/", params={"definition": "record-update"}).json()["results"]
        api.post(f"tasks/{task['id']}/complete/", json={"variables": {"authorised": True}}).raise_for_status()
        expect(page.locator("#entries .badge")).to_have_text(["Unknown", "Incident"])

        page.keyboard.press("/")
        page.keyboard.type("R-77\n")
        expect(token_at(page, "write")).to_have_text("Unknown")
        expect(token_at(page, "notify")).to_have_text("Blocked")
        blocked = page.get_by_role("region", name="Blocked follow-ups")
        expect(blocked).to_contain_text(re.compile(r"the outcome of attempt \d of Write record is unknown"))
        blocked.get_by_role("button", name="Verify again").click()

        expect_state([page], "Completed", [])
        expect(blocked).to_have_count(0)
        expect(page.locator("#stages")).to_contain_text("settled by attempt 2 of Verify result")
        expect(page.locator("#outputs")).to_contain_text("Recorded")
        assert len(records.writes("R-77")) == 1
    finally:
        records.stop()
