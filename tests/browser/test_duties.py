"""An analyst separates two duties, and a person names a substitute."""

from datetime import date, timedelta

from playwright.sync_api import expect

from tests.designer.analyst import Analyst
from tests.support.accessibility import findings

ORDER = """
id: order
nodes:
  - {id: start, kind: start}
  - {id: first, kind: user_task, label: Check order, groups: [buyers]}
  - {id: second, kind: user_task, label: Approve order, groups: [finance]}
  - {id: end, kind: end, output: '=completed by("first")'}
edges: [start -> first -> second -> end]
"""
LEAVE = """
id: leave
nodes:
  - {id: sign, kind: user_task, label: Sign contract, assignee: operator, due: 2d}
  - {id: pay, kind: user_task, label: Release payroll, assignee: operator, reassign: never}
"""


def test_exclusions_are_drawn_renamed_and_simulated(server, open_page):
    analyst = Analyst(open_page(server, "analyst", reduced_motion="reduce")).upload("order.yaml", ORDER)
    analyst.select("second")
    analyst.fill({"Users": "carla, dan"})
    duties = {"Not whoever started the process": True, "Not whoever completed “Check order”": True}
    duties |= {"Also exclude": "eve", "Can be passed on": "Never"}
    analyst.fill(duties, analyst.section("Separation of duties"))
    analyst.select("first")
    analyst.fill({"Id": "check"}, analyst.section("Description and id"))
    nodes = analyst.definition().graph.nodes
    assert nodes["second"].exclude == ["=initiator", '=completed by("check")', "eve"]
    assert (nodes["second"].users, nodes["second"].reassign) == (["carla", "dan"], "never")
    assert nodes["end"].output == '=completed by("check")'

    analyst.click("Simulate")
    analyst.fill({"Started by": "rita"})
    analyst.click("Start", analyst.panel)
    analyst.fill({"Completed by": "carla"})
    analyst.click("Complete")
    expect(analyst.panel).to_contain_text("Not for rita, carla, eve.")
    expect(analyst.panel.get_by_label("Completed by")).to_have_value("dan")


def test_a_substitute_is_named_and_does_the_task(server, open_page):
    api = server.api()
    api.post("definitions/", json={"source": LEAVE}).raise_for_status()
    api.post("instances/", json={"definition": "leave", "id": "leave-1", "start": True}).raise_for_status()
    away = open_page(server, "operator", "/tasks/", reduced_motion="reduce")
    away.get_by_role("link", name="Absence").click()
    away.get_by_label("Substitute", exact=True).fill("participant")
    away.get_by_label("Last day").fill(str(date.today() + timedelta(days=9)))
    away.get_by_role("button", name="Name the substitute").click()
    expect(away.get_by_role("region", name="participant stands in")).to_contain_text("Release payroll")
    assert findings(away) == []

    helper = open_page(server, "participant", "/tasks/")
    helper.get_by_role("link", name="Sign contract").click()
    expect(helper.locator("#task-status")).to_contain_text("You stand in for operator")
    expect(helper.get_by_text("Release payroll")).to_have_count(0)
    helper.get_by_role("button", name="Complete task").click()
    expect(helper.get_by_text("Sign contract is done.")).to_be_visible()
    away.get_by_role("button", name="End now").click()
    expect(away.get_by_text("The absence is removed.")).to_be_visible()
