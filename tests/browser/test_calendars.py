"""An admin defines a calendar, and counts a task's deadlines and a timer in it."""

from playwright.sync_api import expect

from tests.designer.analyst import Analyst
from tests.support.accessibility import findings
from workflow_engine.definition.model import Escalate, Timer, WorkingTime

PROCESS = """
id: p
target: 5d
nodes:
  - {id: start, kind: start}
  - {id: check, kind: user_task, due: 2d, escalate: {groups: [heads, owners]}}
  - {id: wait, kind: catch, timer: 1d}
edges: [start -> check -> wait]
"""


def test_from_the_calendars_page_to_the_designers_panel(site, open_page):
    page = open_page(site.serve(), "admin", "/monitor/calendars/", reduced_motion="reduce")
    page.get_by_role("link", name="Add calendar").click()
    for label, text in {"Name": "office", "Public holidays of": "DE-BY", "Monday": "17-8"}.items():
        page.get_by_label(label).fill(text)
    page.get_by_role("button", name="Save calendar").click()
    expect(page.get_by_text("It must end after it begins")).to_be_visible()
    page.get_by_label("Monday").fill("8-12, 13-17")
    page.get_by_role("button", name="Save calendar").click()
    expect(page.get_by_text("Its times are those of Europe/Berlin.")).to_be_visible()
    assert findings(page) == []

    page.get_by_role("link", name="Designer").click()
    analyst = Analyst(page).upload("p.yaml", PROCESS)
    analyst.select("check")
    due, overdue = analyst.section("When it is due"), analyst.section("If it is overdue")
    expect(overdue.get_by_label("Also offer it to groups")).to_have_text("heads, owners")
    analyst.fill({"Given as": "Working days", "Working days": "3", "Calendar": "ofice"}, due)
    expect(due).to_contain_text("Did you mean 'office'?")
    analyst.fill({"Calendar": "office"}, due)
    expect(due).to_contain_text("it would be dueMon")
    analyst.add("When it is due", "reminder", {"Before it is due": "0s"})
    analyst.add(
        "When it is due",
        "reminder",
        {"Reminder given as": "Working hours", "Working hours before it is due": "4"},
    )
    analyst.fill({"Raise its priority to": "90", "After it is due": "1d"}, overdue)
    analyst.deselect()
    analyst.select("wait")
    analyst.fill({"Fires": "After working days", "Working days": "2", "Calendar": "FR"})
    analyst.fill({"Fires": "After working hours"})
    analyst.deselect()
    target = analyst.section("Target")
    expect(target.get_by_label("Should end within")).to_have_text("5d")
    analyst.fill({"Target given as": "Working days", "Working days": "4", "Calendar": "office"}, target)
    definition = analyst.definition()
    assert definition.process.target == WorkingTime(working_days=4, calendar="office")
    nodes = definition.graph.nodes
    assert nodes["check"].due == WorkingTime(working_days=3, calendar="office")
    assert nodes["check"].remind == ("0s", WorkingTime(working_hours=4))
    assert nodes["check"].escalate == Escalate(after="1d", groups=["heads", "owners"], priority=90)
    assert nodes["wait"].events[0].timer == Timer(working_hours=2, calendar="FR")
