"""An analyst at a decision table. Rules and columns count from 1, and the inputs come first."""

from playwright.sync_api import expect

from tests.designer.analyst import Analyst
from workflow_engine import DecisionDefinition


class TableAnalyst(Analyst):
    def ready(self):
        expect(self.page.locator(".decision-panel, .panel-header")).to_be_visible()
        return self

    def cell(self, rule, column, sheet="draft-table"):
        return self.page.locator(f'.{sheet} td[data-coords="{rule - 1}:{column - 1}"]')

    def head(self, column):
        return self.page.locator(".draft-table th:is(.input-cell, .output-cell)").nth(column - 1)

    def rule_number(self, rule):
        return self.page.locator(".draft-table tbody td.rule-index").nth(rule - 1)

    def write(self, rule, column, text):
        self.cell(rule, column).click()
        expect(self.cell(rule, column).locator(".cm-content")).to_be_focused()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def is_marked(self, cell):
        expect(cell).not_to_have_css("background-image", "none")

    def export(self, label):
        self.page.locator(".editor-actions summary").click()
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label).click()
        return DecisionDefinition.load(download.value.path())

    def publish(self, number):
        self.click("Publish")
        self.click(f"Publish version {number}", self.dialog)
        expect(self.page.get_by_text(f"Published v{number}", exact=True)).to_be_visible()

    def table(self):
        return self.export("DMN").decision

    def choose(self, target, entry):
        """Picks an entry of a cell's or a column's context menu."""
        target.click(button="right")
        self.page.locator(".context-menu").get_by_text(entry, exact=True).click()

    def pick(self, select, option):
        select.click()
        self.page.locator(".options").get_by_text(option, exact=True).click(delay=50)

    def set_hit_policy(self, policy):
        self.pick(self.page.locator(".hit-policy .dms-input-select"), policy)

    def close_popup(self):
        self.panel.get_by_role("heading", name="Try it").click()
        expect(self.page.locator(".context-menu")).to_have_count(0)

    def open_cell(self, rule, column):
        """Returns the popup that edits a cell by its column's type."""
        self.cell(rule, column).click()
        self.page.locator(".simple-mode-button").click()
        return self.page.locator(".context-menu")

    def _drag(self, source, target, x, y):
        """Drags by the handle that shows under the pointer, to a point given in fractions of the target."""
        source.hover()
        source.locator(".dmn-icon-drag").hover()
        self.page.mouse.down()
        box = target.bounding_box()
        for nudge in (2, 0):  # The browser sends no `dragover` for the movement that starts a drag.
            self.page.mouse.move(box["x"] + box["width"] * x + nudge, box["y"] + box["height"] * y, steps=2)
        self.page.mouse.up()

    def move_rule(self, rule, to):
        self._drag(self.rule_number(rule), self.cell(to, 1), 0.5, 0.2 if to < rule else 0.8)

    def move_column(self, column, to):
        self._drag(self.head(column), self.head(to), 0.2 if to < column else 0.8, 0.5)

    def set_column(self, column, values, type_=None):
        """Fills the popup of a column's head, which has fields such as "Input expression"."""
        self.head(column).dblclick()
        popup = self.page.locator(".context-menu")
        for label, text in values.items():
            popup.get_by_label(label).click()
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(text)
        if type_:
            self.pick(popup.locator(".dms-input-select-icon"), type_)
        self.close_popup()

    def rows(self):
        """The text of each cell, rule by rule."""
        cells = "row => [...row.querySelectorAll('td[data-coords]')].map(cell => cell.textContent.trim())"
        return self.page.locator(".draft-table tbody tr").evaluate_all(f"rows => rows.map({cells})")
