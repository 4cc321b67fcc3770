"""Edits on the canvas, in the panel, in YAML and to the layout are steps of one history.

`INTERLOCK_EDIT_SEEDS=30 pytest tests/browser/test_history.py` plays more sequences of edits.
"""

import os
import re
from random import Random

import pytest
from playwright.sync_api import expect

from tests.designer.analyst import Analyst, example
from workflow_engine.definition import ProcessDefinition

SOURCE = (
    example("order")
    .replace("label: Pick item", "label: Pick item  # from the shelf")
    .replace("  - id: approve", "  # Two days is the rule.\n  - id: approve")
    .replace(
        "edges:",
        """  - id: pack
    kind: subprocess
    label: Pack
    nodes: [{id: wrap, kind: user_task, label: Wrap}, {id: seal, kind: user_task, label: Seal}]
    edges: [wrap -> seal]
edges:""",
    )
    .replace("pick -> shipped", "pick -> pack -> shipped")
)


class Editing(Analyst):
    """Each edit is one step, made with the mouse and the keyboard."""

    def begin(self, seed):
        self.random, self.edits = Random(seed), 0
        self.upload("order.yaml", SOURCE).click("YAML")
        self.move()  # The file gets its layout with its first edit.

    def state(self):
        """The draft as the server has it, the text in the YAML view, and the picture."""
        self.saved()
        stored = self.stored()
        self.graph = ProcessDefinition.from_bpmn(stored["xml"]).graph
        text = stored["typed"]["text"] if stored["typed"] else self.as_yaml(stored)
        self.expect_yaml(text)
        return stored, text, self.picture()

    def word(self):
        self.edits += 1
        return f"Word {self.edits}"

    def pick(self, *kinds):
        self.press("Escape")
        graph = ProcessDefinition.from_bpmn(self.stored()["xml"]).graph
        id_ = self.random.choice([it.id for it in graph.nodes.values() if not kinds or it.kind in kinds])
        self.find(id_)
        return graph.nodes[id_]

    def move(self):
        self.pick("user_task", "end", "catch", "subprocess")
        self.press(f"Shift+Arrow{self.random.choice(['Up', 'Down', 'Left', 'Right'])}")

    def rename_on_the_canvas(self):
        self.pick()
        self.name(self.word())

    def rename_in_the_panel(self):
        self.pick()
        self.fill({"Name": self.word()})

    def change_the_id(self):
        self.pick()
        self.fill({"Id": self.word().replace(" ", "_")}, self.section("Description and id"))

    def delete(self):
        self.pick("user_task", "service_task", "intent_task", "exclusive_gateway", "end", "subprocess")
        self.press("Delete")

    def append_a_step(self):
        self.pick("start", "catch")
        self.page.locator('.djs-context-pad [data-action="append.end-event"]').click()
        self.page.keyboard.press("Escape")

    def change_a_type(self):
        self.pick("start")
        self.click("Change type")
        entries = self.page.locator('.djs-popup [data-id^="replace-with-"][data-id$="-start"]')
        entries.nth(self.random.randrange(entries.count())).click()

    def add_a_variable(self):
        self.deselect()
        self.click("Add variable", self.section("Variables"))

    def tidy(self):
        self.click("Tidy layout")

    def rename_in_yaml(self):
        self.type_yaml(re.sub(r"(?m)^name: .*", f"name: {self.word()}", self.yaml_text().replace("\n]", "")))

    def comment_in_yaml(self):
        self.type_yaml(f"# {self.word()}\n{self.yaml_text()}")

    def add_a_step_in_yaml(self):
        step = f"\nnodes:\n  - {{id: new_{self.edits}, kind: user_task, label: {self.word()}}}\n"
        self.type_yaml(self.yaml_text().replace("\nnodes:\n", step))

    def break_the_yaml(self):
        self.type_yaml(self.yaml_text().replace("\nnodes:", "\n]\nnodes:"))


EDITS = [
    Editing.move,
    Editing.rename_on_the_canvas,
    Editing.rename_in_the_panel,
    Editing.change_the_id,
    Editing.delete,
    Editing.append_a_step,
    Editing.change_a_type,
    Editing.add_a_variable,
    Editing.tidy,
    Editing.rename_in_yaml,
    Editing.comment_in_yaml,
    Editing.add_a_step_in_yaml,
    Editing.break_the_yaml,
]


@pytest.fixture
def analyst(server, open_page):
    return Editing(open_page(server, "analyst", reduced_motion="reduce"))


@pytest.mark.parametrize("seed", range(int(os.environ.get("INTERLOCK_EDIT_SEEDS", "1"))))
def test_undo_gives_back_exactly_what_was_and_redo_reverses_it(analyst, server, open_page, seed):
    analyst.begin(seed)
    onlooker = Analyst(open_page(server, "viewer", analyst.page.url)).ready()
    states = [analyst.state()]
    for edit in analyst.random.sample(EDITS, len(EDITS)):
        print(edit.__name__)
        edit(analyst)
        if (state := analyst.state())[0] != states[-1][0]:
            states.append(state)
    assert len(states) >= len(EDITS)  # At most the tidying has changed nothing.

    for state in reversed(states[:-1]):
        analyst.random.choice([analyst.yaml, analyst.canvas]).press("Control+z")
        assert analyst.state() == state
    for state in states[1:]:
        analyst.click("Redo")
        assert analyst.state() == state
    expect(analyst.page.get_by_role("button", name="Redo")).to_be_disabled()

    # What was changed in place, step by step, is what the file gives when it is opened anew.
    analyst.page.reload()
    onlooker.expect_picture(analyst.ready().picture())


def test_edits_in_quick_succession_are_undone_one_by_one(analyst):
    analyst.upload("order.yaml", SOURCE).select("remind")
    before = analyst.download("BPMN")
    analyst.press("Shift+ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown", "Delete")
    analyst.press("Control+z", "Control+z", "Control+z")
    assert analyst.download("BPMN") != before
    analyst.press("Control+z")
    assert analyst.download("BPMN") == before

    analyst.select("pick")
    analyst.panel.get_by_label("Name").first.press_sequentially("x")
    analyst.page.keyboard.press("Control+z")
    expect(analyst.panel.get_by_label("Name").first).to_have_value("Pick item")
    assert analyst.download("BPMN") == before


def test_mending_the_yaml_keeps_what_was_drawn_meanwhile_and_asks_where_both_changed(analyst):
    analyst.upload("order.yaml", SOURCE).click("YAML")
    view = analyst.page.get_by_role("region", name="YAML view")
    analyst.expect_yaml(SOURCE)
    mended = SOURCE.replace("Remind manager", "Nudge").replace("Approve order", "Sign off")
    analyst.type_yaml(f"{mended}]")
    expect(view).to_contain_text("Not applied to the diagram yet")
    for id_, name in (("pick", "Fetch"), ("approve", "Allow")):
        analyst.find(id_)
        analyst.name(name)
    analyst.saved()
    analyst.page.reload()

    analyst.expect_yaml(f"{mended}]")
    analyst.type_yaml(mended)
    expect(view).to_contain_text(re.compile("Sign off.*Allow"))
    analyst.click("Keep the diagram")
    analyst.expect_yaml(mended.replace("Pick item", "Fetch").replace("Sign off", "Allow"))
    for id_, name in (("pick", "Fetch"), ("approve", "Allow"), ("remind", "Nudge")):
        expect(analyst.shape(id_)).to_contain_text(name)


def test_yaml_that_was_typed_offline_is_applied_when_the_server_is_back(analyst, open_page):
    open_page.allow("Failed to load resource")
    analyst.upload("order.yaml", SOURCE).click("YAML")
    analyst.expect_yaml(SOURCE)
    analyst.page.context.set_offline(True)
    analyst.type_yaml(SOURCE.replace("Remind manager", "Nudge"))
    expect(analyst.page.locator(".save-state")).to_have_text("Not saved yet")
    analyst.click("YAML")
    analyst.page.context.set_offline(False)
    expect(analyst.shape("remind")).to_contain_text("Nudge")
    analyst.saved()
    assert 'name="Nudge"' in analyst.stored()["xml"] and not analyst.stored()["typed"]
