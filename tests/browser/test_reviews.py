"""Two people take a process and a decision through a review."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_decisions import TableAnalyst
from tests.designer.analyst import Analyst
from tests.designer.test_publishing import FEE, RATE
from tests.support.accessibility import findings


@pytest.fixture
def pages(server, open_page):
    return [open_page(server, role, reduced_motion="reduce") for role in ("analyst", "admin")]


def require_review(page, name):
    page.goto("/designer/")
    page.get_by_role("link", name="Review rule").click()
    page.get_by_label("chosen below").check()
    page.get_by_label(name).check()
    page.get_by_role("button", name="Save the rule").click()
    expect(page.get_by_role("region", name="Latest changes")).to_contain_text(name.lower())
    assert not findings(page)
    page.goto("/designer/")


def ask(author, note):
    author.click("Publish")
    author.dialog.get_by_label("Note").fill(note)
    author.click("Ask for a review")
    expect(author.dialog).to_contain_text("Somebody other than you has to approve it")
    expect(author.dialog.get_by_role("button", name="Publish version 2")).to_be_disabled()
    author.click("Close")


def shows(person, state):
    expect(person.page.locator(".editor-title > .badge")).to_have_text(state)


def test_a_process_is_sent_back_changed_under_the_reviewer_approved_and_published(pages):
    author, reviewer = map(Analyst, pages)
    author.upload("fee.yaml", f"# A flat fee\n{FEE}").publish()
    require_review(reviewer.page, "Fee")
    author.fill({"Name": "Fees"})
    ask(author, "<b>Plural</b>")

    expect(reviewer.page.locator(".draft-card", has_text="Fee")).to_contain_text("In review")
    reviewer.page.get_by_role("region", name="Waiting for your review").get_by_role("link").click()
    expect(reviewer.dialog).to_contain_text("<b>Plural</b>")
    expect(reviewer.dialog).to_contain_text("Changes since version 1")
    assert not findings(reviewer.page)
    reviewer.dialog.get_by_label("Remark").fill("Call it a charge")
    reviewer.click("Ask for changes")
    shows(author, "Changes requested")
    ask(author, "Is it not fine?")

    reviewer.click("Review")
    expect(reviewer.dialog.get_by_role("button", name="Approve")).to_be_enabled()
    author.fill({"Name": "Charge"})
    expect(reviewer.dialog).to_contain_text("This has changed since you began to look at it")
    expect(reviewer.dialog.get_by_role("button", name="Approve")).to_be_disabled()
    reviewer.click("Compare with the live version")
    expect(reviewer.page.get_by_role("figure", name="Version 1")).to_be_visible()
    reviewer.click("Review")
    reviewer.dialog.get_by_label("I have looked at it").check()
    reviewer.click("Approve")
    shows(author, "Approved")

    author.click("YAML")
    expect(author.page.get_by_label("YAML", exact=True)).to_contain_text("A flat fee")
    author.publish()
    shows(reviewer, "Published v2")
    expect(reviewer.page.get_by_role("listitem", name="Version 2")).to_contain_text("approved by admin")
    expect(reviewer.page.get_by_role("listitem", name="Version 1")).to_contain_text("without approval")


def test_a_decision_loses_its_approval_by_an_edit_that_is_undone(pages):
    author, reviewer = map(TableAnalyst, pages)
    author.upload("rate.yaml", RATE).publish(1)
    require_review(reviewer.page, "Rate")
    author.write(1, 2, "222")
    ask(author, "Dearer")
    reviewer.page.goto(f"{author.page.url}?review")
    expect(reviewer.dialog).to_contain_text("222")
    reviewer.click("Approve")
    shows(author, "Approved")

    author.write(1, 2, "333")
    shows(author, "Approval withdrawn")
    reviewer.click("Review")
    expect(reviewer.dialog).to_contain_text("333")
    author.click("Undo")
    expect(reviewer.dialog).to_contain_text("222")
    expect(reviewer.dialog).to_contain_text("The approval is withdrawn: the draft was edited afterwards")
    reviewer.dialog.get_by_label("I have looked at it").check()
    reviewer.click("Approve")
    shows(author, "Approved")
    author.publish(2)
    reviewer.page.goto("/monitor/audit/")
    expect(reviewer.page.get_by_role("row").filter(has_text="rate").first).to_contain_text(
        "approved by admin"
    )
