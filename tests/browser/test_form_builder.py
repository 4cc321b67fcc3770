"""An analyst builds a form by dragging, tries it in the preview, and fills it in during a simulation."""

from playwright.sync_api import expect

from tests.designer.analyst import Analyst

ORDER = """
id: order
nodes:
  - {id: start, kind: start}
  - {id: check, kind: user_task, label: Check the order, groups: [staff]}
  - {id: done, kind: end}
edges: [start -> check -> done]
"""


def drag(page, source, target, *, height=0.5, release=True):
    source.hover()
    page.mouse.down()
    box = target.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] * height, steps=4)
    if release:
        page.mouse.up()


def test_a_form_is_built_tried_and_simulated(server, open_page):
    analyst = Analyst(open_page(server, "analyst", reduced_motion="reduce")).upload("order.yaml", ORDER)
    page, dialog = analyst.page, analyst.dialog
    analyst.select("check")
    settings = analyst.build_form()
    preview, lines = dialog.get_by_role("form", name="Preview of the form"), dialog.locator(".outline-line")

    def kind(name):
        return dialog.get_by_role("group", name="Types of field").get_by_role("button", name=name, exact=True)

    def line(name):
        return lines.filter(has=page.get_by_text(name, exact=True))

    def expect_lines(*names):
        expect(lines.locator(".truncate")).to_have_text(names)

    drag(page, kind("Table"), dialog.locator(".outline-end"))
    drag(page, kind("Money"), line("Description"), height=0.8)
    analyst.fill({"Label": "Price", "Required": "Yes"}, settings)
    drag(page, kind("Outcome buttons"), dialog.locator(".outline-end"))
    drag(page, kind("Long text"), line("Decision"), height=0.2)
    analyst.fill({"Label": "Reason", "Show if": "sum(items.price.amount) > limit"}, settings)
    analyst.fill({"Required": "Only if…", "Required if": 'decision = "reject"'}, settings)
    expect_lines("Items", "Description", "Price", "Reason", "Decision")

    drag(page, line("Reason"), line("Items"), height=0.2, release=False)
    page.keyboard.press("Escape")
    page.mouse.up()
    expect_lines("Items", "Description", "Price", "Reason", "Decision")
    drag(page, line("Reason"), line("Items"), height=0.2)
    expect_lines("Reason", "Items", "Description", "Price", "Decision")
    page.keyboard.press("Control+z")
    expect_lines("Items", "Description", "Price", "Reason", "Decision")
    expect(settings.get_by_label("Variable")).to_have_value("reason")

    line("Price").click()
    page.keyboard.press("Alt+ArrowUp")
    expect(line("Price")).to_be_focused()
    drag(page, kind("Group"), line("Reason"), height=0.2)
    analyst.fill({"Heading": "Large orders"}, settings)
    expect_lines("Items", "Price", "Description", "Large orders", "Reason", "Decision")

    analyst.fill({"limit": "100"}, dialog.get_by_role("form", name="Example values"))
    preview.get_by_role("button", name="Add").click()
    preview.get_by_label("Price").fill("100.01")
    expect(preview.get_by_label("Reason")).to_be_visible()
    analyst.click("Reject", preview)
    expect(preview).to_contain_text("This needs a value.")
    analyst.click("Approve", preview)
    expect(dialog).to_contain_text("These answers would be accepted")
    analyst.click("Done")

    analyst.deselect()
    analyst.build_form("Start form")
    analyst.add_field("Number", {"Label": "Limit", "Required": "Yes"})
    analyst.click("Done")
    definition = analyst.definition()
    items, reason, decision = definition.graph.nodes["check"].form
    assert [(it.name, it.type) for it in items.columns] == [("price", "money"), ("description", "text")]
    assert (reason.group, reason.required, decision.group) == ("Large orders", '=decision = "reject"', None)
    assert [(it.name, it.required) for it in definition.process.form] == [("limit", True)]

    page.get_by_text("Simulate", exact=True).click()
    analyst.click("Fill in the form…")
    dialog.get_by_label("Limit").fill("5")
    analyst.click("Start", dialog)
    analyst.click("Fill in the form…", page.get_by_role("region", name="Check the order"))
    dialog.get_by_role("button", name="Add").click()
    dialog.get_by_label("Price").fill("7.50")
    dialog.get_by_label("Reason").fill("Too dear")
    analyst.click("Reject", dialog)
    expect(page.locator(".run-controls")).to_contain_text("completed")
    for text in ("reject", "Too dear", "7.5"):
        expect(page.locator(".run-variables")).to_contain_text(text)
