"""docs/tutorial.md, click by click."""

import re

from playwright.sync_api import expect

from tests.designer.analyst import Analyst
from tests.support.server import ROOT
from workflow_engine import ProcessDefinition

PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")


def block(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[-1]


def gist(definition):
    return definition.variables, definition.nodes, [(edge.source, edge.target) for edge in definition.edges]


def draw(analyst):
    def append(title, name):
        analyst.page.locator(".djs-context-pad").get_by_title(title).click()
        analyst.name(name)

    analyst.page.get_by_role("link", name="Designer", exact=True).click()
    analyst.create("Refunds")
    analyst.add("Variables", "variable", {"Name": "amount", "Type": "Number", "Required": True})
    analyst.select("start")
    append("Append user task", "Approve")
    append("Append service task", "Pay")
    analyst.fill({"Handler": "shop.refund"})
    append("Append end event", "Done")
    expect(analyst.problems).to_contain_text("shop.refund")
    expect(analyst.page.get_by_role("button", name="YAML", exact=True)).to_be_visible()


def simulate(analyst):
    page = analyst.page
    analyst.click("Simulate")
    analyst.fill({"amount": "500"}, page)
    analyst.click("Step")
    expect(page.get_by_role("form", name="Approve")).to_be_visible()
    analyst.click("Step")
    analyst.fill({"What happens": "Response is lost"}, page)
    analyst.click("Answer")
    expect(page.get_by_role("heading", name="Held up")).to_be_visible()


def start(analyst):
    page = analyst.page
    analyst.click("Publish")
    analyst.click("Publish version 1")
    expect(analyst.dialog).to_have_count(0)
    analyst.click("Start")
    analyst.fill({"amount": "500"}, analyst.dialog)
    analyst.click("Start instance")
    page.get_by_role("link", name="Watch it in the monitor").click()
    page.get_by_role("link", name="Open task").first.click()
    analyst.click("Complete task")
    expect(page.get_by_text("Approve is done.")).to_be_visible()
    for link in ("Monitor", "Instances", "refunds-"):
        page.get_by_role("link", name=link).first.click()
    expect(page.locator("#waits")).to_contain_text("shop.refund")


def test_a_process_is_drawn_tried_published_and_repaired(site, open_page, tmp_path):
    analyst = Analyst(page := open_page(site.serve(), "admin", "/", reduced_motion="reduce"))
    draw(analyst)
    simulate(analyst)
    start(analyst)
    drawn = ProcessDefinition.from_source(site.api().get("definitions/refunds/").json()["source"])
    assert gist(drawn) == gist(ProcessDefinition.from_yaml(block("yaml")))

    (tmp_path / "refunds.py").write_text(block("python"))
    site.cwd = tmp_path
    site.spawn(*block("sh").split()[1:])
    expect(page.locator('.marks[data-node="pay"]')).to_contain_text("Unknown")

    page.get_by_role("button", name="Settle").first.click()
    analyst.dialog.get_by_label("It took effect").check()
    analyst.dialog.get_by_label("How do you know?").fill("It is on the statement")
    analyst.click("Settle", analyst.dialog)
    expect(page.locator("#state")).to_have_text("Completed")
    assert site.log.read_text().count("Paying 500 under") == 1
