"""What the dialogs say before something goes live."""

import re

import pytest
from playwright.sync_api import expect

from tests.designer.analyst import Analyst
from tests.designer.table_analyst import TableAnalyst
from tests.designer.test_publishing import FEE, QUOTE, RATE
from tests.support import claims
from tests.support.accessibility import findings
from tests.support.server import wait_until

COLLAPSED = """layout:
  start: [0, 122, 36, 36]
  rate: [80, 100, 100, 80]
  large: [230, 115, 50, 50]
  approve: [330, 0, 100, 80]
  settle: {bounds: [480, 100, 100, 80], collapsed: true}
  pay: [0, 0, 100, 80]
  end: [640, 122, 36, 36]
"""

LOAN = """
id: loan
name: Loan
nodes:
  - {id: asked, kind: start}
  - {id: large, kind: exclusive_gateway, label: "Large?"}
  - {id: approve, kind: user_task, label: Approve, form: [{name: remark}]}
  - {id: pay, kind: script_task, label: Pay, expression: amount - 10, into: paid}
edges:
  - asked -> large
  - {source: large, target: approve, condition: amount > 1000}
  - {source: large, target: pay, default: true}
  - approve -> pay
"""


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


def test_the_backtest_says_what_would_have_gone_differently_and_never_more_than_it_knows(
    analyst, server, open_page
):
    api, page, held = server.api(), analyst.page, []
    for source in (claims.SHARE, claims.CLAIM):
        api.post("definitions/", json={"source": source}).raise_for_status()
    for amount in claims.AMOUNTS:
        instance = {"definition": "claim", "id": f"claim-{amount}", "variables": {"amount": amount}}
        api.post("instances/", json=instance).raise_for_status()
    backtest = page.get_by_role("region", name="Backtest", exact=True)
    verdict = backtest.get_by_role("status")

    def answer(reply):
        wait_until(lambda: page.wait_for_timeout(1) or held)
        reply(held.pop())

    def marks(node):
        return backtest.locator(f".marks[data-node={node}]")

    open_page.allow("status of 503")
    analyst.upload("claim.yaml", claims.STRICTER + COLLAPSED)
    page.route("**/backtest/", lambda route: held.append(route))
    analyst.click("Publish")
    analyst.dialog.get_by_label("Replace version 1").check()
    expect(analyst.dialog.get_by_role("button", name="Publish version 2")).to_be_enabled()
    expect(verdict).to_contain_text("Replaying past instances")
    answer(lambda route: route.fulfill(status=503, json={"detail": "The database is away."}))
    expect(verdict).to_contain_text("The backtest failedThe database is away. Nothing is known")
    analyst.click("Try again")
    analyst.click("Cancel the backtest")
    expect(verdict).to_contain_text("The backtest was cancelledNothing is known")
    page.unroute_all(behavior="ignoreErrors")
    analyst.click("Continue")

    expect(verdict).to_have_text("Of the last 5 instances, 4 would have gone differently")
    expect(marks("approve").locator(".mark")).to_have_text(["1 → 3", "2"])
    expect(marks("settle")).to_contain_text("differs inside")
    expect(backtest).to_contain_text("File a copy: 4 → 0")
    backtest.locator(".bjs-drilldown").click()
    expect(marks("pay")).to_be_visible()
    analyst.click("Version 1")
    expect(marks("file")).to_have_text("4 → 0")
    group = backtest.get_by_role("button", name=re.compile("2 Large"))
    expect(group).to_contain_text("2 stopped1,300")
    page.route("**/backtest/", lambda route: held.append(route))  # so that another replay would show
    backtest.get_by_label("Number to sum").select_option("paid")
    expect(group).to_contain_text("1,170")
    expect(group).to_contain_text("not known for the draft")
    group.click()
    assert findings(page) == []
    backtest.get_by_role("button", name="claim-600").click()
    expect(page.get_by_role("dialog", name="Instance claim-600")).to_be_visible()
    page.go_back()

    revision = analyst.post("review/")["revision"]
    xml = analyst.stored()["xml"].replace("amount &gt; 500", "amount &gt; 100")
    analyst.post("save/", xml=xml, revision="other", parents=[revision])
    expect(verdict).to_contain_text("Replaying past instances")
    expect(group).to_have_count(0)
    answer(lambda route: route.continue_())
    page.unroute_all()
    expect(backtest.get_by_role("button", name=re.compile("3 Large"))).to_be_visible()
    backtest.get_by_label("Period").select_option(label="In the last 7 days")
    expect(verdict).to_contain_text("Of the 5 instances in the last 7 days, 4")

    TableAnalyst(page).upload("share.yaml", claims.MEANER).click("Publish")
    rules = backtest.get_by_role("region", name="Rules of Share").locator("tbody tr")
    expect(rules).to_have_text([re.compile(it) for it in ("< 10.*1 → 0Never", "3 → 4More", "0.51$")])


def test_an_analyst_opens_a_past_instance_answers_for_it_and_saves_it(analyst, server):
    api, page = server.api(), analyst.page
    api.post("definitions/", json={"source": LOAN}).raise_for_status()
    for amount in (600, 700):
        body = {"definition": "loan", "id": f"loan-{amount}", "variables": {"amount": amount, "note": "<b>x"}}
        api.post("instances/", json=body).raise_for_status()
    analyst.upload("loan.yaml", LOAN.replace("> 1000", "> 500"))
    analyst.click("Publish")
    page.get_by_role("region", name="Where they part").get_by_role("button").click()
    page.get_by_role("button", name="loan-700").click()

    view = page.get_by_role("dialog", name="Instance loan-700")
    was, now = (view.get_by_role("region", name=it, exact=True) for it in ("What happened", "With the draft"))
    for side, own in ((was, "pay"), (now, "approve")):
        expect(side.locator(".parting")).to_have_attribute("data-element-id", "large")
        expect(side.locator(".djs-shape.only-here")).to_have_attribute("data-element-id", own)
    differing = page.locator("tr[data-differs]")
    expect(differing).to_have_text(["paid (differs)690not set"])
    expect(view.get_by_role("row", name="note")).to_contain_text('"<b>x"')
    expect(view).to_contain_text("History ends here")
    assert findings(page) == []

    view.get_by_label("Remark").fill("Fine")
    analyst.click("Complete", view)
    expect(differing).to_have_text(['remark (differs)not set"Fine"'])
    analyst.click("Start again", view)
    expect(view).to_contain_text("At step 0 of the 1 from history")
    analyst.click("Step", view)
    expect(view).to_contain_text("History ends here")

    analyst.click("Save as scenario", view)
    saving = page.get_by_role("dialog", name="Save as a scenario")
    expect(saving).to_contain_text("stay after the instance is purged")
    analyst.click("Save", saving)
    expect(view).to_contain_text("Saved “Instance loan-700” as a scenario of “Loan”")
    analyst.click("Next instance", view)
    expect(differing).to_have_text(["paid (differs)590not set"])
    analyst.click("Back to the backtest")
    expect(page.get_by_role("button", name="loan-700")).to_be_focused()
    expect(analyst.dialog).to_contain_text("1 scenario passed")
