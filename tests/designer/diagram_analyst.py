"""An analyst who also drags: pools, lanes, and subprocesses that collapse."""

import re

from playwright.sync_api import expect

from tests.designer.analyst import Analyst
from tests.support.server import wait_until


class DiagramAnalyst(Analyst):
    def point(self, id_, x=0.5, y=0.5):
        """A point of a shape, in fractions of its width and height."""
        box = self.shape(id_).locator(".djs-visual > *").first.bounding_box()
        return box["x"] + box["width"] * x, box["y"] + box["height"] * y

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def pad(self, action):
        """Clicks an icon beside the selected element."""
        self.page.locator(f'.djs-context-pad [data-action="{action}"]').click()

    def selected_id(self):
        return self.page.locator(".editor-canvas .djs-element.selected").get_attribute("data-element-id")

    def draw_pool(self, name, at):
        """Returns its id. The first pool takes in what is already drawn."""
        self.page.locator('[data-action="create.participant-expanded"]').click()
        self.page.mouse.move(*at, steps=3)
        self.page.mouse.click(*at)
        self.name(name)
        return self.selected_id()

    def lanes(self):
        """The ids of the lanes, from top to bottom."""
        shapes = self.page.locator('.editor-canvas .djs-shape[data-element-id^="Lane_"]')
        return sorted(
            shapes.evaluate_all("all => all.map(it => it.dataset.elementId)"),
            key=lambda it: self.point(it)[1],
        )

    def band(self, id_):
        """The point at which a pool or a lane has its name."""
        x, y = self.point(id_, 0)
        return x + 10, y

    def select_band(self, id_):
        if "selected" not in self.shape(id_).get_attribute("class"):
            self.page.mouse.click(*self.band(id_))
        expect(self.shape(id_)).to_have_class(re.compile("selected"))

    def name_band(self, id_, name):
        self.select_band(id_)
        self.name(name)

    def resize(self, side, dx=0, dy=0):
        """Drags a side of the selected shape: n, e, s or w."""
        box = self.page.locator(f".djs-resizer-{side} .djs-resizer-visual").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.drag((x, y), (x + dx, y + dy))

    def link(self, target):
        """Draws a flow from the selected element to a point."""
        self.pad("connect")
        self.page.mouse.move(*target, steps=3)
        self.page.mouse.click(*target)

    def change_into(self, kind):
        self.pad("replace")
        self.page.locator(".djs-popup").get_by_text(kind, exact=True).click()

    def drill_down(self, name):
        self.page.get_by_title(f"Open {name}").click()
        expect(self.page.locator(".bjs-breadcrumbs li").last).to_have_text(name)

    def come_back(self):
        self.page.locator(".bjs-breadcrumbs li").first.locator("a").click()
        expect(self.page.locator(".bjs-breadcrumbs")).to_be_hidden()

    def edit_yaml(self, old, new):
        """Replaces the first `old` in the YAML view, and opens that view if need be."""
        if not self.yaml.is_visible():
            self.click("YAML")
        wait_until(lambda: old in self.yaml_text(), 20)
        self.type_yaml(self.yaml_text().replace(old, new, 1))

    def holds(self, outer, inner):
        """Whether a pool or a lane lies around a shape's middle."""
        (left, top), (right, bottom), (x, y) = (
            self.point(outer, 0, 0),
            self.point(outer, 1, 1),
            self.point(inner),
        )
        return left < x < right and top < y < bottom
