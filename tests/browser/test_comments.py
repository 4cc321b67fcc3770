"""Comments as people make them, on the canvas and in a decision table."""

import re

from playwright.sync_api import expect

from tests.browser.test_decisions import TableAnalyst
from tests.decisions.tables import PRICE
from tests.designer.analyst import Analyst
from tests.support.accessibility import assert_accessible
from tests.support.seed import PASSWORD

TWO_DIAGRAMS = """
id: order
nodes:
  - {id: start, kind: start}
  - {id: large, kind: exclusive_gateway, label: Is it a large order}
  - {id: check, kind: service_task, label: Check order, handler: not.registered}
  - {id: done, kind: end}
edges:
  - start -> large
  - {source: large, target: check, condition: 2 > 1}
  - {source: large, target: done, default: true}
  - check -> done
layout:
  start: [100, 122, 36, 36]
  large: [200, 115, 50, 50]
  check: [360, 100, 100, 80]
  done: [392, 250, 36, 36]
---
id: shipping
nodes:
  - {id: pack, kind: subprocess, label: Pack, nodes: [{id: wrap, kind: user_task, label: Wrap it}]}
layout:
  pack: {bounds: [200, 100, 100, 80], collapsed: true}
  wrap: [200, 100, 100, 80]
"""
COVERED = """() => {
  const boxes = (css) => [...document.querySelectorAll(css)].map((it) => it.getBoundingClientRect());
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const others = boxes(".editor-canvas :is(.djs-visual text, .captions text, .problem-mark)");
  return boxes(".comment-mark").filter((mark) => others.some((other) => meet(mark, other))).length;
}"""
CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"], "reduced_motion": "reduce"}


class Commenter:
    def __init__(self, page):
        self.page, self.panel = page, page.get_by_role("complementary", name="Comments")
        self.new = self.panel.get_by_label("New comment")
        self.reply = self.panel.get_by_role("textbox", name="Reply")
        self.about = self.panel.get_by_label("Comment on").locator("option:checked")
        self.active = self.panel.locator(".thread[aria-current=true]")

    def toggle(self):
        self.page.locator(".comments-button").click()

    def say(self, text):
        self.new.fill(text)
        self.new.press("Control+Enter")
        expect(self.new).to_have_value("")

    def thread(self, title):
        return self.panel.get_by_role("article", name=f"Thread on {title}", exact=True)

    def mark(self, title):
        return self.page.get_by_role("button", name=re.compile(f"open threads? on {title}$"))

    def link(self, within, name="Copy link"):
        within.get_by_role("button", name=name, exact=True).click()
        return self.page.evaluate("navigator.clipboard.readText()")


def test_two_people_talk_about_a_process(server, open_page):
    open_page.allow("Failed to load resource")
    analyst = Analyst(open_page(server, "analyst", **CLIPBOARD)).upload("order.yaml", TWO_DIAGRAMS)
    page, mine = analyst.page, Commenter(analyst.page)

    # What is half typed stays with its element, and is posted once although the first answer is lost.
    analyst.select("check")
    page.get_by_title("Comment", exact=True).click()
    expect(mine.new).to_be_focused()
    page.keyboard.type("Why, @")
    expect(mine.panel.get_by_role("listbox")).to_have_text(re.compile("^aadminaanalystooperatorvviewer$"))
    assert_accessible(page)
    for key in ("ArrowUp", "Enter", "@", "o"):
        page.keyboard.press(key)
    mine.panel.get_by_role("option", name="operator").click()
    analyst.select("large")
    page.route("**/comments/post/", lambda route: (route.fetch(), route.abort()), times=1)
    analyst.click("Comment", mine.panel)
    expect(mine.panel.get_by_role("alert")).to_contain_text("Your text is kept")
    page.reload()
    mine.toggle()
    expect(mine.new).to_have_value("Why, @viewer @operator ")
    expect(mine.about).to_have_text("Check order")
    analyst.click("Comment", mine.panel)
    expect(mine.new).to_have_value("")
    expect(mine.thread("Check order").locator(".mention")).to_have_text(["@viewer", "@operator"])
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    link = mine.link(mine.active)

    for id_ in ("large", "large_to_check"):
        analyst.find(id_)
        mine.say(f"About {id_}")
    expect(page.locator(".comment-mark")).to_have_count(3)
    expect(page.locator(".problem-mark").first).to_be_visible()
    assert page.evaluate(COVERED) == 0

    # The link outlives the element's id, and a viewer follows it through the sign-in.
    analyst.select("check")
    analyst.fill({"Id": "vet"}, analyst.section("Description and id"))
    analyst.saved()
    viewer = Analyst(open_page(server, None, link, **CLIPBOARD))
    theirs = Commenter(viewer.page)
    viewer.page.get_by_label("Username").fill("viewer")
    viewer.page.get_by_label("Password").fill(PASSWORD)
    viewer.click("Sign in")
    expect(theirs.active).to_contain_text("Why, @viewer")
    expect(viewer.shape("vet")).to_have_class(re.compile("selected"))
    expect(viewer.page.locator(".unread")).to_have_count(0)

    mine.mark("Check order").click()
    mine.reply.fill("Half a rep")
    theirs.reply.fill("<b>Fraud</b>")
    theirs.reply.press("Control+Enter")
    expect(theirs.reply).to_have_value("")
    viewer.click("Resolve", theirs.active)
    expect(mine.active).to_contain_text(re.compile("<b>Fraud</b>.*Resolved by viewer"))
    page.keyboard.type("ly")
    page.keyboard.press("Control+Enter")
    expect(theirs.thread("Check order")).to_contain_text("Half a reply")

    analyst.press("Delete")
    expect(theirs.thread("Check order")).to_contain_text("Deleted")
    expect(mine.mark("Check order")).to_have_count(0)
    analyst.click("Undo")
    expect(mine.mark("Check order")).to_be_visible()
    expect(theirs.mark("Check order")).to_be_visible()

    # Inside a collapsed subprocess of another diagram.
    address = link.partition("?")[0]
    viewer.page.goto(f"{address}?element=wrap")
    expect(viewer.shape("wrap")).to_have_class(re.compile("selected"))
    viewer.press("k")
    theirs.say("Papr")
    viewer.click("Edit comment", theirs.active)
    viewer.page.keyboard.press("ArrowLeft")
    viewer.page.keyboard.type("e")
    viewer.click("Save", theirs.active)
    expect(mine.thread("Wrap it")).to_contain_text("Paper")
    page.get_by_label("Diagram", exact=True).select_option(index=1)
    mine.mark("Pack").click()
    expect(mine.active).to_contain_text("Paper")

    mine.reply.fill("Which paper?")
    viewer.click("Delete comment", theirs.active)
    viewer.click("Delete", viewer.dialog)
    expect(mine.new).to_have_value("Which paper?")
    viewer.page.goto(f"{address}?element=check")
    expect(theirs.panel).to_contain_text("“check”, which has been deleted or has another id now")


def test_rules_columns_and_decisions_have_threads(server, open_page):
    analyst = TableAnalyst(open_page(server, "analyst", **CLIPBOARD)).upload("price.yaml", PRICE)
    page, mine = analyst.page, Commenter(analyst.page)
    mine.toggle()
    mine.say("On a formula")
    expect(mine.mark("price")).to_be_visible()
    analyst.click("Discount")
    analyst.cell(2, 1).click()
    mine.say("Too generous, @viewer")
    mine.panel.get_by_label("Comment on").select_option(label="Column Order total of Discount")
    mine.say("With tax?")
    expect(mine.mark("Column Order total of Discount")).to_have_text("1")
    assert_accessible(page)

    analyst.cell(1, 1).click(button="right")
    page.get_by_text("Add rule above").click()
    mine.mark("Rule 3 of Discount").click()
    expect(mine.active).to_contain_text("Too generous")
    analyst.click("Overview")
    expect(mine.mark("Discount")).to_have_text("2")
    analyst.saved()

    viewer = TableAnalyst(open_page(server, "viewer", "/designer/decisions/", reduced_motion="reduce"))
    theirs = Commenter(viewer.page)
    assert_accessible(viewer.page)
    viewer.page.get_by_role("link", name="analyst in price on Rule 3 of Discount").click()
    expect(theirs.active).to_contain_text("Too generous")
    expect(theirs.mark("Rule 3 of Discount")).to_be_visible()
    viewer.page.locator(".draft-table td", has_text="0.15").click()
    expect(theirs.about).to_have_text("Rule 2 of Discount")
    viewer.page.locator(".draft-table th", has_text="tier").click()
    expect(theirs.about).to_have_text("Column tier of Discount")
