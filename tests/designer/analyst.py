"""An analyst at the designer, who has only the mouse, the keyboard and the words on the page."""

import json
import re
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from tests.support.server import wait_until
from workflow_engine.definition import ProcessDefinition

# CodeMirror draws only the lines near the view.
WHOLE_TEXT = "box => box.cmTile.root.view.state.doc.toString()"
PICTURE = """() => [...document.querySelectorAll(".editor-canvas .djs-container > svg .djs-element")]
  .filter((it) => it.firstChild)
  .map((it) => [
    it.dataset.elementId,
    it.closest(".djs-children")?.previousSibling.dataset.elementId ?? "",
    it.dataset.elementId.endsWith("_label") ? "" : it.getAttribute("transform") ?? "",
    [...it.querySelectorAll(".djs-visual > *")].map((e) => e.getAttribute("d") ?? e.getAttribute("width")),
    it.textContent.replace(/\\s/g, ""),
  ].join(" | "))
  .sort()"""


class Analyst:
    def __init__(self, page):
        self.page = page
        self.panel = page.locator(".editor-panel")
        self.problems = page.get_by_role("region", name="Problems")
        self.dialog = page.get_by_role("dialog")
        self.canvas = page.locator(".editor-canvas .djs-container > svg")
        self.yaml = page.get_by_role("textbox", name="YAML")

    def create(self, name, template="Blank"):
        self.page.goto("/designer/")
        self.click("New process")
        self.dialog.get_by_label("Name").fill(name)
        self.dialog.get_by_text(template, exact=True).click()
        self.click("Create")
        return self.ready()

    def upload(self, name, data):
        self.page.goto("/designer/?q=nothing")
        buffer = data.encode() if isinstance(data, str) else data
        self.page.locator("#import").set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": buffer}
        )
        return self.ready()

    def ready(self):
        expect(self.page.locator(".panel-header")).to_be_visible()
        return self

    def click(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def shape(self, id_):
        return self.page.locator(f'.editor-canvas .djs-element[data-element-id="{id_}"]').first

    def select(self, id_):
        """A diagram that has just opened is fitted again when its problems come, so a click can miss."""
        clicked = ()
        while "selected" not in self.shape(id_).get_attribute("class"):
            if (middle := self.middle(id_)) == pytest.approx(clicked, abs=1):
                break
            self.page.mouse.click(*middle)
            clicked = middle
        expect(self.shape(id_)).to_have_class(re.compile("selected"))

    def find(self, id_):
        self.press("Control+f")
        self.page.keyboard.insert_text(id_)
        self.page.keyboard.press("End")
        self.page.locator(f'.djs-search-result[data-result-id="{id_}"]').click()
        expect(self.shape(id_)).to_have_class(re.compile("selected"))

    def middle(self, id_):
        box = self.shape(id_).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def deselect(self):
        box = self.page.locator(".editor-canvas").bounding_box()
        self.page.mouse.click(box["x"] + 20, box["y"] + box["height"] - 20)

    def press(self, *keys):
        """Keys for the diagram."""
        self.canvas.focus()
        for key in keys:
            self.page.keyboard.press(key)

    def append(self, kind, name):
        """Adds an element after the selected one, by the keyboard alone."""
        self.page.mouse.move(0, 0)  # The menu would select the entry that opens under the pointer.
        self.press("a")
        self.page.locator(".djs-popup-search input").fill(kind)
        self.page.keyboard.press("End")  # The menu searches when a key is released.
        expect(self.page.locator(".entry.selected .djs-popup-label")).to_have_text(kind, ignore_case=True)
        self.page.keyboard.press("Enter")
        self.name(name)

    def name(self, name):
        label = self.page.locator(".djs-direct-editing-content")
        if not label.is_visible():
            self.press("e")
        label.fill(name)
        self.page.keyboard.press("Enter")
        expect(self.panel.get_by_role("heading", level=2)).to_have_text(name)

    def connect(self, source, target):
        self.deselect()
        self.press("f")
        self.select(source)
        self.page.locator('.djs-context-pad [data-action="connect"]').click()
        self.page.mouse.move(*self.middle(target), steps=3)
        self.page.mouse.click(*self.middle(target))

    def section(self, title):
        section = self.panel.locator("details", has=self.page.locator(f'summary:text-is("{title}")'))
        if section.get_attribute("open") is None:
            section.locator("summary").click()
        return section

    def fill(self, values, within=None):
        for label, value in values.items():
            field = (
                (within or self.panel)
                .get_by_label(re.compile(rf"^{re.escape(label)}\s*(\(required\))?\s*$"))
                .first
            )
            if isinstance(value, bool):
                field.set_checked(value)
            elif field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(label=value)
            elif field.evaluate("field => field.isContentEditable"):
                # The code editor restores its own selection on focus, which can undo that of `fill`.
                field.press("ControlOrMeta+a")
                self.page.keyboard.insert_text(value) if value else field.press("Delete")
                field.blur()
            else:
                field.fill(value)
                field.blur()

    def add(self, section, noun, values):
        section = self.section(section)
        self.click(f"Add {noun}", section)
        self.fill(values, section.locator(".row-card").last)

    def build_form(self, section="Form"):
        self.section(section).get_by_role("link", name="the form").click()
        return self.dialog.get_by_role("group", name="Settings")

    def add_field(self, type_, values):
        """In the open form builder."""
        self.click(type_, self.dialog.get_by_role("group", name="Types of field"))
        self.fill(values, self.dialog.get_by_role("group", name="Settings"))

    def saved(self):
        self.page.keyboard.press("Control+s")
        expect(self.page.locator(".save-state")).to_have_text("Saved")

    def stored(self):
        """The draft's `xml`, `yaml` and `typed`, as a new visit would get them."""
        html = self.page.request.get(self.page.url).text()
        return json.loads(re.search(r'id="editor-config".*?>(.*?)</script>', html)[1])["content"]

    def post(self, path, **body):
        headers = {"X-CSRFToken": self.page.locator("meta[name=csrf-token]").get_attribute("content")}
        response = self.page.request.post(urljoin(self.page.url, path), data=body, headers=headers)
        assert response.ok, response.text()
        return response.json()

    def as_yaml(self, content):
        return self.post("/designer/yaml/", xml=content["xml"], previous=content["yaml"])["yaml"]

    def yaml_text(self):
        return self.yaml.evaluate(WHOLE_TEXT)

    def expect_yaml(self, text):
        _expect_equal(self.yaml_text, text)

    def type_yaml(self, text):
        self.yaml.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def picture(self):
        """Each element that is drawn, with its container, position, outline and words."""
        return self.page.evaluate(PICTURE)

    def expect_picture(self, picture):
        _expect_equal(self.picture, picture)

    def download(self, format_):
        self.page.get_by_text("Export", exact=True).click()
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=re.compile(f"^{format_} ")).click()
        return Path(download.value.path()).read_bytes()

    def definition(self):
        return ProcessDefinition.from_bpmn(self.download("BPMN"))

    def publish(self, note=""):
        self.click("Publish")
        self.dialog.get_by_label("Note").fill(note)
        self.dialog.get_by_role("button", name="Publish version").click()
        expect(self.dialog).to_have_count(0)


def _expect_equal(read, expected):
    with suppress(AssertionError):
        wait_until(lambda: read() == expected, 20)
    assert read() == expected


def example(name):
    return (files("workflow_engine") / "examples" / f"{name}.yaml").read_text()
