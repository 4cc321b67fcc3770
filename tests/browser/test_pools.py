"""Pools, lanes and collapsed subprocesses, worked with the mouse."""

import re

import pytest
from playwright.sync_api import expect

from tests.definition.samples import select
from tests.designer.diagram_analyst import DiagramAnalyst
from workflow_engine.analysis import diff
from workflow_engine.definition import ProcessDefinition

CLAIM = """
id: claim
nodes:
  - {id: start, kind: start}
  - {id: check, kind: task, label: Check}
  - {id: pay, kind: task, label: Pay}
  - {id: end, kind: end}
edges: [start -> check -> pay -> end]
"""
HIRE = """
id: hire
variables: [{name: referees, type: number, default_value: 0}]
nodes:
  - {id: start, kind: start}
  - id: vet
    kind: subprocess
    label: Vetting
    nodes:
      - {id: begin, kind: start}
      - {id: call, kind: user_task, label: Call, groups: [staff]}
      - {id: finish, kind: end}
    edges: [begin -> call -> finish]
  - {id: end, kind: end}
edges: [start -> vet -> end]
"""


@pytest.fixture
def analyst(server, open_page):
    return DiagramAnalyst(open_page(server, "analyst", reduced_motion="reduce"))


def lanes_of(definition):
    return {node.id: node.lane for node in definition.nodes if node.kind == "task"}


def test_lanes_and_a_message_flow_are_drawn_changed_in_yaml_undone_and_published(analyst):
    analyst.upload("claim.yaml", CLAIM)
    pictures = [analyst.picture()]
    x, y = analyst.point("check")
    pool = analyst.draw_pool("Insurer", (x + 60, y + 60))
    analyst.pad("lane-divide-two")
    for lane, name in zip(analyst.lanes(), ("Front desk", "Finance"), strict=True):
        analyst.name_band(lane, name)
    analyst.resize("s", dy=40)
    pictures.append(analyst.picture())
    analyst.drag(analyst.point("pay"), (analyst.point("pay")[0], analyst.point("finance")[1]))
    moved = analyst.picture()
    drawn = analyst.definition()
    assert (drawn.process.pool, lanes_of(drawn)) == ("Insurer", {"check": "front_desk", "pay": "finance"})
    upper, lower = (drawn.process.layout[f"lane:{id_}"].bounds[3] for id_ in ("front_desk", "finance"))
    assert lower > upper + 20

    analyst.click("Undo")
    analyst.expect_picture(pictures[1])
    assert lanes_of(analyst.definition())["pay"] == "front_desk"
    analyst.click("Redo")
    analyst.expect_picture(moved)

    x, y = analyst.point(pool, 0.5, 0)
    analyst.deselect()
    analyst.draw_pool("Bank", (x, y - 150))
    analyst.change_into("Empty pool/participant")
    bank = analyst.selected_id()
    analyst.select("pay")
    analyst.link(analyst.point(bank))
    message = analyst.selected_id()

    analyst.edit_yaml("lane: finance", "lane: front_desk")
    expect(analyst.yaml).not_to_contain_text("lane: finance")
    analyst.edit_yaml("lanes: [", "lanes: [Audit, ")
    expect(analyst.shape("Audit")).to_be_visible()
    assert analyst.holds("front_desk", "pay") and analyst.holds(pool, "Audit")
    edited = analyst.definition()
    assert select(edited.source, "//bpmn:messageFlow/@sourceRef") == ["pay"]
    left, top, width, height = edited.process.layout["pay"].bounds
    start = select(edited.source, f"//*[@bpmnElement='{message}']/*[1]")[0]
    assert left <= float(start.get("x")) <= left + width and top <= float(start.get("y")) <= top + height

    analyst.click("YAML")
    analyst.select_band("finance")
    analyst.pad("delete")
    assert {lane.id for lane in analyst.definition().process.lanes} == {"Audit", "front_desk"}
    analyst.publish()

    undo = analyst.page.get_by_role("button", name="Undo", exact=True)
    while undo.is_enabled():
        undo.click()
        analyst.saved()
    analyst.expect_picture(pictures[0])


def test_a_pool_that_someone_else_draws_or_takes_back_interrupts_no_typing(analyst, server, open_page):
    analyst.upload("claim.yaml", CLAIM.replace("id: claim", "id: shared"))
    other = DiagramAnalyst(open_page(server, "admin", analyst.page.url, reduced_motion="reduce")).ready()
    other.select("pay")
    other.press("e", "ControlOrMeta+a")
    other.page.keyboard.type("Pay ")
    pool = analyst.draw_pool("Insurer", analyst.point("check", 1, 1.25))
    analyst.saved()
    for _ in range(2):  # The first response may be older than the pool.
        other.page.wait_for_event("response", lambda response: response.url.endswith("/poll/"))
    other.page.keyboard.type("out\n")
    expect(other.shape(pool)).to_be_visible()
    expect(analyst.shape("pay")).to_have_text("Pay out")

    other.panel.get_by_label("Name").first.press("End")
    analyst.click("Undo")
    analyst.click("Undo")
    expect(other.shape(pool)).to_have_count(0)
    other.page.keyboard.type(" now")
    expect(analyst.shape("pay")).to_have_text("Pay out now")


def test_a_collapsed_subprocess_is_edited_checked_simulated_exported_and_run(analyst):
    page = analyst.upload("hire.yaml", HIRE).page
    expanded = analyst.picture()
    page.mouse.click(*analyst.point("vet", 0.5, 0.06))
    analyst.change_into("Sub-process (collapsed)")
    analyst.drill_down("Vetting")
    analyst.click("Undo")
    analyst.expect_picture(expanded)
    expect(analyst.shape("start")).to_be_visible()
    analyst.click("Redo")

    analyst.drill_down("Vetting")
    analyst.select("call")
    analyst.fill({"Name": "Call referee"})
    expect(analyst.shape("call")).to_contain_text(re.compile(r"Call\s*referee"))
    score = "  - {id: score, kind: script_task, label: Score, expression: 'uper(1)', into: points}"
    analyst.edit_yaml("edges: [begin -> call ->", f"{score}\n    edges: [begin -> call -> score ->")
    expect(analyst.shape("score")).to_be_visible()
    analyst.click("YAML")
    analyst.come_back()
    expect(analyst.shape("score")).to_be_hidden()
    mark = page.locator(".problem-mark:visible")
    expect(mark).to_have_attribute("title", re.compile("uper"))
    mark.click()
    expect(analyst.shape("score")).to_be_visible()
    analyst.fill({"Expression": "10 / referees"})
    expect(analyst.problems).to_contain_text("No problems")

    analyst.come_back()
    analyst.click("Simulate")
    analyst.click("Step")
    expect(analyst.panel).to_contain_text("Call referee")
    expect(page.locator(".run-token:visible")).to_have_text("1")
    analyst.drill_down("Vetting")
    expect(analyst.shape("call")).to_have_class(re.compile("run-active"))
    analyst.click("Complete")
    expect(analyst.shape("score")).to_have_class(re.compile("run-failed"))
    analyst.come_back()
    expect(page.locator(".run-trouble:visible")).to_have_text("failed")
    analyst.click("Design")

    assert b"referee" not in analyst.download("SVG")
    expect(page.get_by_label("Left out")).to_contain_text("The inside of 'Vetting'")
    drawn, as_yaml = analyst.definition(), analyst.download("YAML")
    expect(page.get_by_label("Left out")).to_have_count(0)
    assert not diff(drawn, ProcessDefinition.from_yaml(as_yaml))
    analyst.upload("again.yaml", as_yaml)
    expect(analyst.shape("score")).to_be_hidden()
    analyst.drill_down("Vetting")
    expect(analyst.shape("score")).to_be_visible()
    assert analyst.definition().process.layout == drawn.process.layout

    analyst.publish()
    analyst.click("Start")
    analyst.click("Start instance")
    page.goto(page.get_by_role("link", name="Watch it in the monitor").get_attribute("href"))
    expect(page.get_by_role("main")).to_contain_text("Call referee")
