"""One history for all the views of a decision file, and several people in it.

`INTERLOCK_EDIT_SEEDS=30 pytest tests/browser/test_decisions_together.py` plays more sequences of edits.
"""

import os
import re
from random import Random

import pytest
from playwright.sync_api import expect

from tests.browser.test_comments import Commenter
from tests.decisions.tables import PRICE, dmn
from tests.designer.table_analyst import TableAnalyst
from workflow_engine import DecisionDefinition

COMMENT = "<!-- Agreed with sales. -->"
SOURCE = DecisionDefinition.from_yaml(PRICE).to_dmn().replace("<rule ", f"{COMMENT}<rule ", 1)
PICTURE = """(sheet) => [...sheet.querySelectorAll(`.decision-table-name, .hit-policy .dms-input,
    .decision-name, .tjs-table :is(th, td), .textarea, .variables-table input,
    .djs-element[data-element-id]`)]
  .map((it) => [
    it.dataset.elementId ?? "",
    it.getAttribute("transform") ?? "",
    it.value ?? (it.querySelector(".cm-content") ?? it).textContent.replace(/^-$/, ""),
    it.querySelector(".djs-visual > path")?.getAttribute("d") ?? "",
  ].join(" | "))"""


class Editing(TableAnalyst):
    def tab(self, name):
        return self.page.locator(".decision-tabs").get_by_role("button", name=re.compile(rf"^\s*{name}"))

    def open(self, name):
        self.tab(name).click()
        expect(self.tab(name)).to_have_attribute("aria-pressed", "true")

    def expect_open(self, name):
        expect(self.tab(name)).to_have_attribute("aria-pressed", "true")

    def shape(self, id_):
        return self.page.locator(f'.draft-table .djs-element[data-element-id="{id_}"]')

    def picture(self):
        parts = self.page.locator(".draft-table").evaluate(PICTURE)
        return sorted(parts) if self.page.locator(".draft-table .djs-container").count() else parts

    def text(self):
        self.saved()
        return self.stored()["xml"]

    def expect_cell(self, rule, column, text):
        field = self.cell(rule, column).locator(".cm-content, .content-editable").first
        expect(field).to_have_text(text)

    def expect_rules(self, count):
        expect(self.page.locator(".draft-table tbody td.rule-index")).to_have_count(count)

    def top_of(self, rule):
        sheet = self.page.locator(".draft-table")
        return self.cell(rule, 1).bounding_box()["y"] - sheet.bounding_box()["y"]

    def note(self, rule):
        return self.page.locator(".draft-table tbody td.annotation").nth(rule - 1)

    def hold_typing(self):
        """Stops the pause after typing from ending, as if the keys kept coming."""
        self.page.evaluate("""() => {
          const wait = setTimeout;
          window.setTimeout = (work, ms, ...rest) => wait(work, ms === 400 ? 1e6 : ms, ...rest);
        }""")


class RandomEditing(Editing):
    """Each edit is one step, and ends with its typing still waiting."""

    def begin(self, seed):
        self.random, self.edits = Random(seed), 0
        self.upload("price.dmn", SOURCE)

    def word(self):
        self.edits += 1
        return f"word{self.edits}"

    def rule(self):
        return self.random.randint(1, self.page.locator(".draft-table tbody td.rule-index").count())

    def type_in_a_cell(self):
        self.write(self.rule(), self.random.randint(1, 3), "1")
        self.page.keyboard.type(f"{self.random.randrange(1000)}.5")

    def type_a_note(self):
        self.note(self.rule()).click(position={"x": 20, "y": 10})
        self.page.keyboard.type(self.word())

    def add_a_rule(self):
        self.choose(self.cell(self.rule(), 1), "Add rule above")

    def remove_a_rule(self):
        self.choose(self.cell(self.rule(), 1), "Remove rule")

    def move_a_rule(self):
        self.move_rule(*self.random.choice([(1, 2), (2, 1)]))

    def add_a_column(self):
        self.choose(self.head(1), "Add input column right")

    def label_a_column(self):
        self.head(self.random.randint(1, 2)).dblclick()
        self.page.locator(".context-menu .dms-input-label").press_sequentially(self.word())

    def list_a_value(self):
        self.page.locator(".draft-table th.input-cell", has_text="string").last.dblclick()
        self.page.locator(".allowed-values-edit input[type=text]").fill(f'"{self.word()}"')

    def change_the_hit_policy(self):
        self.set_hit_policy(self.random.choice(["Unique", "Any", "Rule order"]))

    def rename(self):
        self.page.locator(".decision-table-name").click()
        self.page.keyboard.press("End")
        self.page.keyboard.type(self.word())

    def set_a_default(self):
        self.panel.get_by_label("Default for rate").fill("0.01")

    def change_the_id(self):
        self.panel.get_by_label("Id", exact=True).fill(self.word())

    def type_in_the_formula(self):
        self.page.locator(".draft-table .cm-content").press("End")
        self.page.keyboard.type(" + 12")

    def move_a_shape(self):
        self.select("price")
        self.page.keyboard.press("Shift+ArrowRight")

    def name_a_shape(self):
        self.shape("price").dblclick()
        self.page.locator(".djs-direct-editing-content").fill(f"price {self.word()}")


IN_TABLE = ["type_in_a_cell", "type_a_note", "add_a_rule", "remove_a_rule", "move_a_rule", "add_a_column"]
IN_TABLE += [
    "label_a_column",
    "list_a_value",
    "change_the_hit_policy",
    "rename",
    "set_a_default",
    "change_the_id",
]
EDITS = [("Discount", name) for name in IN_TABLE]
EDITS += [("price", "type_in_the_formula"), ("Overview", "move_a_shape"), ("Overview", "name_a_shape")]


@pytest.mark.parametrize("seed", range(int(os.environ.get("INTERLOCK_EDIT_SEEDS", "1"))))
def test_undo_gives_back_exactly_what_was_and_shows_where(server, open_page, seed):
    analyst = RandomEditing(open_page(server, "analyst", reduced_motion="reduce"))
    analyst.begin(seed)
    analyst.hold_typing()
    onlooker = Editing(open_page(server, "viewer", analyst.page.url)).ready()
    onlooker.open("Discount")
    steps, before = [], analyst.text()
    for view, edit in analyst.random.sample(EDITS, len(EDITS)):
        print(edit)
        analyst.open(view)
        picture = analyst.picture()
        getattr(analyst, edit)()
        after = analyst.text()
        assert after != before and COMMENT in after
        steps.append((edit, view, picture, before, after))
        before = after

    for edit, view, picture, before, _ in reversed(steps):
        print("undo", edit)
        analyst.page.keyboard.press("Control+z")
        assert analyst.text() == before
        # A name is shown in two views.
        if edit in ("rename", "name_a_shape"):
            analyst.open(view)
        analyst.expect_picture(picture)
    expect(analyst.page.get_by_role("button", name="Undo")).to_be_disabled()
    for *_, after in steps:
        analyst.click("Redo")
        assert analyst.text() == after

    # What was changed in place, step by step, is what the file gives when it is opened anew.
    analyst.open("Discount")
    picture = analyst.picture()
    fresh = Editing(open_page(server, "viewer", analyst.page.url)).ready()
    fresh.open("Discount")
    onlooker.expect_picture(fresh.picture())
    analyst.page.reload()
    analyst.ready().open("Discount")
    assert analyst.picture() == picture


def together(server, open_page, name, source):
    open_page.allow("Failed to load resource")
    first = Editing(open_page(server, "analyst", reduced_motion="reduce")).upload(name, source)
    return first, Editing(open_page(server, "admin", first.page.url, reduced_motion="reduce")).ready()


def test_people_see_each_other_and_their_edits_without_being_disturbed(server, open_page):
    first, second = together(server, open_page, "price.dmn", SOURCE)
    first.open("Discount")
    first.cell(2, 3).click()
    expect(second.tab("Discount").get_by_title("analyst")).to_be_visible()
    second.click("analyst")
    expect(second.cell(2, 3)).to_have_attribute("data-others", "analyst")
    second.panel.get_by_label("amount").fill("1000")
    expect(second.panel.locator("output")).to_have_text("0.1")

    # Typing goes on, at its cursor, while its rule moves and the table grows.
    second.hold_typing()
    second.write(1, 1, ">= 59")
    second.page.keyboard.press("ArrowLeft")
    first.write(2, 3, "0.2")
    expect(second.panel.locator("output")).to_have_text("0.2")
    for rule, to in ((1, 3), (3, 1), (1, 2)):
        second.page.keyboard.type("0")
        first.move_rule(rule, to)
        expect(second.cell(to, 1).locator(".cm-content")).to_be_focused()
    first.choose(first.head(2), "Add input column right")
    second.expect_cell(1, 4, "0.2")
    second.page.keyboard.type("1")
    second.saved()
    first.expect_cell(2, 1, ">= 500019")

    # A cell that has the cursor takes another's text, and does not write its own back.
    first.write(2, 1, ">= 7")
    second.expect_cell(2, 1, ">= 7")
    second.head(2).dblclick()
    first.set_hit_policy("Any")
    expect(second.page.locator(".hit-policy")).to_contain_text("Any")
    second.page.keyboard.type("Level")
    second.saved()
    expect(first.head(2)).to_contain_text("Level")
    first.expect_cell(2, 1, ">= 7")
    first.choose(first.head(2), "Remove input column")
    expect(second.page.locator(".context-menu")).to_have_count(0)

    popup = second.open_cell(2, 1)
    first.write(2, 1, "< 3")
    expect(popup).to_have_count(0)
    second.expect_cell(2, 1, "< 3")

    # Typing in the very cell that another changes is a clash.
    second.write(3, 3, "0.03")
    with second.page.expect_response(lambda it: "/poll/" in it.url and "0.04" in it.text()):
        first.write(3, 3, "0.04")
    second.page.keyboard.type("5")
    second.page.keyboard.press("Control+s")
    clashes = second.page.get_by_role("region", name="Clashes")
    expect(clashes).to_contain_text(re.compile(r"0\.035.*0\.04"))
    second.click("Keep mine", clashes)
    first.expect_cell(3, 3, "0.035")

    second.open("price")
    formula = second.page.locator(".draft-table .cm-content")
    formula.press("Home")
    formula.press("Control+ArrowRight")
    first.open("price")
    first.page.locator(".draft-table .cm-content").press("Home")
    first.page.keyboard.type("2 * ")
    expect(formula).to_have_text("2 * amount * (1 - discount)")
    second.page.keyboard.type(" / 3")
    second.open("Overview")
    expect(first.page.locator(".draft-table .cm-content")).to_have_text("2 * amount / 3 * (1 - discount)")

    second.page.mouse.move(*second.middle("price"))
    second.page.mouse.wheel(0, 30)
    view = second.page.locator(".draft-table .viewport")
    second.shape("price").dblclick()
    transform = view.get_attribute("transform")
    second.page.locator(".djs-direct-editing-content").fill("Net")
    first.click("admin")
    expect(first.page.locator('.others-selection[data-element="price"]')).to_have_text("admin")
    first.select("discount")
    first.page.keyboard.press("Shift+ArrowRight")
    moved = first.shape("discount").get_attribute("transform")
    expect(second.shape("discount")).to_have_attribute("transform", moved)
    second.page.keyboard.type(" price\n")
    expect(first.shape("price")).to_have_text("Net price")
    expect(view).to_have_attribute("transform", transform)
    first.expect_picture(second.picture())

    second.open("Discount")
    first.select("discount")
    first.page.keyboard.press("Delete")
    expect(second.page.locator(".toast")).to_contain_text("Someone else has removed 'Discount'")
    second.expect_open("Overview")
    first.click("Undo")
    second.expect_picture(first.picture())
    second.open("Discount")
    second.expect_cell(3, 3, "0.035")


def test_rules_and_columns_that_are_added_at_once_merge_in_a_file_without_ids(server, open_page):
    rules = "".join(
        f"<rule><inputEntry><text>{n}</text></inputEntry><outputEntry><text>{n}0</text></outputEntry></rule>"
        for n in range(1, 41)
    )
    head = '<input><inputExpression><text>x</text></inputExpression></input><output name="y"/>'
    source = dmn(f'<decision id="d" name="D"><decisionTable>{head}{rules}</decisionTable></decision>')
    first, second = together(server, open_page, "d.dmn", source)
    comments = Commenter(second.page)
    comments.toggle()
    second.cell(2, 1).click()
    comments.say("Why?")
    expect(comments.mark("Rule 2 of D")).to_be_visible()
    comments.toggle()
    second.page.context.route(re.compile("/(edit|poll)/"), lambda route: route.abort())
    second.choose(second.cell(1, 1), "Add rule below")
    second.write(2, 2, "22")
    second.write(30, 2, "99")
    first.choose(first.cell(1, 1), "Add rule below")
    first.write(2, 2, "11")
    first.choose(first.head(1), "Add input column left")
    first.write(3, 1, "true")
    first.saved()
    top = second.top_of(30)
    second.page.context.unroute_all()
    for editor in (first, second):
        editor.expect_rules(42)
    assert second.top_of(31) == pytest.approx(top, abs=1)
    expect(comments.mark("Rule 4 of D")).to_have_count(1)

    def cells():
        found = DecisionDefinition.from_dmn(second.stored()["xml"]).decision.rules
        return [(*rule.when, *rule.then) for rule in found]

    merged = cells()
    assert {rule[2] for rule in merged[1:3]} == {"11", "22"}
    assert (merged[3], merged[30]) == (("true", "2", "20"), ("-", "29", "99"))

    # Undo takes back only one's own, and typing is kept when the page is left.
    for _ in range(3):
        second.page.keyboard.press("Control+z")
    first.expect_rules(41)
    second.hold_typing()
    second.write(1, 3, "7")
    second.page.reload()
    first.expect_cell(1, 3, "7")
    assert cells()[1:3] + cells()[29:30] == [("-", "-", "11"), ("true", "2", "20"), ("-", "29", "290")]
