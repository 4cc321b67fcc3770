"""Someone on call, at the dashboard."""

import re
import subprocess
import sys

from playwright.sync_api import expect

from tests.support.office import INVOICE, REVISED
from tests.support.server import ROOT

PAYMENT = """
id: payment
nodes: [{id: start, kind: start}, {id: pay, kind: service_task, label: Pay, handler: bank.pay}]
edges: [start -> pay]
"""
MANY = 1200


def start(api, id, definition="invoice"):
    api.post(
        "instances/", json={"definition": definition, "id": id, "variables": {"amount": 9}, "start": True}
    ).raise_for_status()


def overview(page):
    page.get_by_role("navigation", name="Monitor").get_by_role("link", name="Overview").click()


def test_find_one_stuck_order_and_repair_all_that_are_like_it(site, open_page):
    (closed := site.home / "bank-closed").touch()
    environment = {**site.environment, "DJANGO_SETTINGS_MODULE": "workflow_engine.site.settings"}
    subprocess.run(
        [sys.executable, "-m", "tests.browser.bank", PAYMENT, str(MANY)],
        env=environment,
        cwd=ROOT,
        check=True,
    )
    page = open_page(site.serve("--handlers", "tests.browser.bank"), "operator", "/monitor/")
    expect(page.locator("#count-attention")).to_contain_text("1,200")

    page.keyboard.press("/")
    page.keyboard.type("INV-7042\n")
    expect(page).to_have_url(re.compile("/instances/invoice-42/"))
    expect(page.locator("main")).to_contain_text("The bank is closed")

    closed.unlink()
    overview(page)
    page.get_by_role("link", name="Repair…").click()
    page.get_by_label("Reason").fill("The bank is back")
    page.get_by_role("button", name="Retry 1,200 instances").click()
    expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "1200", timeout=120_000)
    expect(page.get_by_role("navigation", name="Results")).to_have_text("Done 1,200")

    overview(page)
    expect(page.locator("#count-completed")).to_contain_text("1,200", timeout=120_000)
    expect(page.locator("#count-attention strong")).to_have_text("0")
    page.get_by_role("link", name="Audit").click()
    page.get_by_role("link", name="On the engine").click()
    expect(page.locator("#audit tr").first).to_contain_text("The bank is back")


def test_the_alarm_goes_when_a_worker_comes_and_counts_follow_without_a_reload(site, open_page):
    api = site.serve("--no-worker").api()
    page = open_page(site, "operator", "/monitor/")
    expect(page.get_by_role("alert")).to_contain_text("No worker is running")
    api.post("definitions/", json={"source": PAYMENT}).raise_for_status()
    start(api, "first", "payment")
    expect(page.locator("#no-worker")).to_contain_text("1 call is queued")

    page.get_by_role("link", name="Calls in the queue").click()
    page.get_by_role("button", name="Pause bank.pay").click()
    page.get_by_label("Reason").fill("Maintenance")
    page.keyboard.press("Enter")
    expect(page.locator("#queues")).to_contain_text("Paused")
    overview(page)

    site.spawn("worker", "--handlers", "tests.browser.bank")
    expect(page.locator("#no-worker")).to_have_count(0, timeout=60_000)
    expect(page.locator("#count-running strong")).to_have_text("1")
    page.get_by_role("button", name="Unpause bank.pay").click()
    expect(page.locator("#count-completed strong")).to_have_text("1")


def test_from_the_diagram_through_a_dry_run_to_a_migration(server, open_page):
    api = server.api()
    api.post("definitions/", json={"source": INVOICE}).raise_for_status()
    page = open_page(server, "operator", "/monitor/processes/invoice/?version=1")
    for name in ("one", "two"):
        start(api, name)
    expect(page.get_by_role("link", name="2 waiting at Check invoice")).to_be_visible()
    page.get_by_role("link", name="Frequency").click()
    expect(page.locator("[data-element-id=check]")).to_have_attribute("data-looks", "heat")

    api.post("definitions/", json={"source": REVISED}).raise_for_status()
    page.get_by_role("link", name="Migrate…").click()
    expect(page.get_by_text("These cannot move")).to_be_visible()
    page.get_by_role("button", name="Dry run").click()
    expect(page.locator("#results")).to_contain_text("has no counterpart")
    page.get_by_label("Check invoice", exact=True).select_option("review")
    page.get_by_role("button", name="Migrate 2 instances").click()
    expect(page.get_by_role("navigation", name="Results")).to_have_text("Done 2")
    page.goto("/monitor/processes/invoice/")
    page.get_by_role("link", name="2 waiting at Review invoice").click()
    expect(page.get_by_role("link", name="two", exact=True)).to_be_visible()


def test_a_message_that_missed_is_sent_again_to_the_nearest_subscription(server, open_page):
    api = server.api()
    source = "{id: wait, nodes: [{id: s, kind: start}, {id: c, kind: catch, message: paid}], edges: [s -> c]}"
    api.post("definitions/", json={"source": source}).raise_for_status()
    start(api, "order-7", "wait")
    page = open_page(server, "operator", "/monitor/messages/")
    open_page.allow("status of 400", "Code 400")
    page.get_by_role("button", name="Send…").click()
    dialog = page.get_by_role("dialog")
    for label, text in {"Name": "paid", "Key": "ORDER-007", "Keep it for": "a while"}.items():
        dialog.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("a while")
    dialog.get_by_label("Keep it for").fill("1h")
    page.keyboard.press("Enter")

    page.get_by_role("button", name="Send to it…").click()
    dialog.get_by_role("button", name="Send").click()
    expect(dialog).to_have_count(0)
    page.mouse.move(0, 0)
    expect(page.locator("#messages")).to_contain_text("Reached order-7")
