"""What the dialogs say before something goes live."""

import pytest
from playwright.sync_api import expect

from tests.designer.analyst import Analyst
from tests.designer.table_analyst import TableAnalyst
from tests.designer.test_publishing import FEE, QUOTE, RATE


@pytest.fixture
def analyst(server, open_page):
    open_page.allow("status of 409")
    return Analyst(open_page(server, "analyst", reduced_motion="reduce"))


def test_the_dialog_follows_the_draft_and_replaces_only_what_it_has_shown(analyst, server, open_page):
    analyst.upload("fee.yaml", FEE).publish()
    old = Analyst(open_page(server, "admin", analyst.page.url)).ready()
    old.click("Publish")
    expect(old.dialog).to_contain_text("Nothing has changed since version 1")
    analyst.fill({"Name": "Charge"})
    expect(old.dialog).to_contain_text("This has changed since you began to look at it")
    expect(old.dialog.get_by_role("button", name="Publish version 2")).to_be_enabled()
    old.click("Cancel")

    server.api().post("definitions/", json={"source": FEE.replace("Fee", "Fees")}).raise_for_status()
    old.click("Publish")
    expect(old.dialog).to_contain_text("admin published version 2 of “Fees”")
    expect(old.dialog.get_by_role("button", name="Publish version 3")).to_be_disabled()
    old.dialog.get_by_label("Replace version 2").check()
    old.dialog.get_by_label("Note").fill("Mine")

    server.api().post("definitions/", json={"source": FEE}).raise_for_status()
    old.click("Publish version 3")
    expect(old.dialog.get_by_label("Replace version 3")).not_to_be_checked()
    expect(old.dialog.get_by_label("Note")).to_have_value("Mine")
    old.click("Cancel")
    old.click("Start")
    expect(old.dialog).to_contain_text("Start version 3 of “Fee”")
    expect(old.dialog).to_contain_text("This does not start the diagram that you see")
    old.click("Cancel")
    old.click("Publish")
    old.dialog.get_by_label("Replace version 3").check()
    old.click("Publish version 4")
    expect(old.page.get_by_text("Published v4", exact=True)).to_be_visible()

    old.click("Versions")
    old.click("Restore", old.page.get_by_role("listitem", name="Version 4"))
    old.click("Restore", old.dialog)
    expect(old.page.get_by_text("now a copy of version 4")).to_be_visible()
    old.click("Publish")
    expect(old.dialog).to_contain_text("Nothing has changed since version 4")


def test_a_decision_shows_what_it_would_break_and_who_calls_its_old_id(analyst, server, open_page):
    table = TableAnalyst(open_page(server, "analyst")).upload("rate.yaml", RATE)
    table.publish(1)
    analyst.upload("quote.yaml", QUOTE).publish()
    analyst.click("Simulate")
    analyst.click("Step")
    analyst.click("Save as scenario")
    analyst.dialog.get_by_label("Name").fill("Usual")
    analyst.click("Save", analyst.dialog)
    expect(analyst.dialog).to_have_count(0)

    table.write(1, 2, "222")
    table.click("Publish")
    expect(table.dialog).to_contain_text("Quote: Usual. rate is 222, and should be 111.")
    expect(table.dialog.get_by_role("button", name="Publish version 2")).to_be_disabled()
    table.dialog.get_by_label("The change is meant").check()
    table.click("Publish version 2")
    expect(table.dialog).to_have_count(0)
    analyst.click("Publish")
    expect(analyst.dialog).to_contain_text("1 of 1 scenario failed")

    table.panel.get_by_label("Id", exact=True).fill("tariff")
    table.click("Publish")
    expect(table.dialog).to_contain_text("“Quote” will go on calling that")
    expect(table.dialog.get_by_role("button", name="Publish version 1")).to_be_enabled()
