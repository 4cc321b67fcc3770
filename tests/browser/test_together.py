"""Several people in one draft."""

import os
import re

import pytest
from playwright.sync_api import expect

from tests.designer.analyst import Analyst, example
from workflow_engine.definition import ProcessDefinition

ORDER = example("order")
RICHEST = ("A.4.0", "B.1.0", "B.2.0")


@pytest.fixture
def pair(server, open_page):
    open_page.allow("Failed to load resource")
    first = Analyst(open_page(server, "analyst", reduced_motion="reduce")).upload("order.yaml", ORDER)
    return first, Analyst(open_page(server, "admin", first.page.url, reduced_motion="reduce")).ready()


def rename(editor, id_, name):
    editor.select(id_)
    editor.name(name)


def expect_names(editors, **names):
    for editor in editors:
        for id_, name in names.items():
            expect(editor.shape(id_)).to_have_text(name)


def test_people_see_each_other_and_their_edits_without_being_disturbed(pair):
    first, second = pair
    here = second.page.get_by_role("list", name="Also here")
    expect(here.get_by_role("button", name="analyst")).to_be_visible()
    first.select("remind")
    expect(second.page.locator('.others-selection[data-element="remind"]')).to_have_text("analyst")

    second.press("Control+=")
    second.find("pick")
    view = second.page.locator(".editor-canvas .viewport").first
    transform, name = view.get_attribute("transform"), second.panel.get_by_label("Name").first
    name.press("Home")
    name.press_sequentially("Now ")
    first.name("Nudge")
    first.append("User task", "Call them")
    expect(second.shape("call_them")).to_be_visible()
    second.page.keyboard.type("do ")
    expect(name).to_have_value("Now do Pick item")

    second.press("e", "ControlOrMeta+a")
    second.page.keyboard.type("Half")
    first.select("approve")
    first.press("Delete")
    expect(second.shape("approve")).to_have_count(0)
    second.page.keyboard.type("way\n")
    expect_names(pair, pick="Halfway", remind="Nudge")
    expect(view).to_have_attribute("transform", transform)
    expect(second.shape("pick")).to_have_class(re.compile("selected"))

    second.click("YAML")
    expect(second.yaml).to_contain_text("id: order")
    second.yaml.get_by_text("Order fulfilment").click()
    second.page.keyboard.press("End")
    rename(first, "remind", "Prod")
    expect(second.yaml).to_contain_text("Prod")
    second.page.keyboard.type(" 2  # typed on")
    expect(first.page.get_by_role("heading", level=1)).to_have_text("Order fulfilment 2")
    first.click("YAML")
    expect(first.yaml).to_contain_text("# typed on")

    first.page.goto("/designer/")
    expect(here).to_have_count(0)


def test_undo_takes_back_only_ones_own_edits(pair):
    first, second = pair
    rename(first, "remind", "Nudge")
    rename(first, "pick", "Fetch")
    expect_names(pair, pick="Fetch")
    rename(second, "approve", "Sign off")
    rename(second, "remind", "Prod")
    expect_names(pair, remind="Prod")

    first.click("Undo")
    expect_names(pair, pick="Pick item", approve="Sign off", remind="Prod")
    first.click("Redo")
    expect_names(pair, pick="Fetch", approve="Sign off")
    first.click("Undo")
    first.click("Undo")
    expect(first.page.locator(".toast")).to_contain_text("Someone else has changed this since")
    expect_names(pair, pick="Pick item", approve="Sign off", remind="Prod")
    expect(first.page.get_by_role("button", name="Undo")).to_be_disabled()


def test_offline_edits_merge_and_only_a_real_clash_asks_even_after_a_reload(pair):
    first, second = pair
    second.page.context.route(re.compile("/(edit|poll)/"), lambda route: route.abort())
    rename(second, "remind", "Prod")
    rename(second, "pick", "Fetch")
    rename(second, "approve", "Allow")
    rename(first, "remind", "Nudge")
    rename(first, "approve", "Sign off")
    first.select("pick")
    first.fill({"Handler": "warehouse.fetch"})
    first.saved()
    second.page.reload()
    expect_names([second], pick="Fetch")
    second.page.context.unroute_all()

    clashes = second.page.get_by_role("region", name="Clashes").get_by_role("listitem")
    second.click("Keep mine", clashes.filter(has_text=re.compile("Prod.*Nudge")))
    expect(clashes).to_have_count(1)
    second.click("Keep theirs", clashes.filter(has_text=re.compile("Allow.*Sign off")))
    expect_names(pair, remind="Prod", approve="Sign off", pick="Fetch")
    assert second.definition().graph.nodes["pick"].handler == "warehouse.fetch"
    first.expect_picture(second.picture())


def test_a_save_whose_response_is_lost_counts_once(pair):
    first, second = pair

    def lose_the_response(route):
        route.fetch()
        route.abort()

    second.page.route("**/edit/", lose_the_response)
    rename(second, "remind", "Prod")
    expect(second.page.locator(".save-state")).to_have_text("Not saved yet")
    expect_names([first], remind="Prod")
    rename(first, "remind", "Nudge")
    first.saved()
    second.page.unroute_all(behavior="ignoreErrors")
    expect_names(pair, remind="Nudge")
    second.saved()


def test_a_diagram_that_is_changed_in_place_looks_as_if_it_were_opened_anew(pair, corpus):
    """These files have pools, lanes, data, groups and collapsed subprocesses, and share some ids."""
    first, second = pair
    paths = sorted((corpus / "interchange" / "reference").glob("*.bpmn"))
    paths = [path for path in paths if os.environ.get("INTERLOCK_ALL_MODELS") or path.stem in RICHEST]
    assert len(paths) >= len(RICHEST)
    for number, path in enumerate(paths, 1):
        content = {"xml": ProcessDefinition.load(path).source}
        first.post("edit/", tab="other", number=number, content=content, base=first.stored())
        first.page.reload()
        second.expect_picture(first.ready().picture())


def test_work_that_an_earlier_release_kept_in_the_browser_is_saved_as_a_copy(pair):
    first, second = pair
    config = first.page.evaluate("JSON.parse(document.getElementById('editor-config').textContent)")
    content = {"xml": config["content"]["xml"].replace("Pick item", "Fetch"), "yaml": "", "typed": ""}
    work = {"content": content, "parents": [config["draft"]["revision"]], "saved": False}
    rename(second, "remind", "Prod")
    second.saved()
    key = f"interlock:analyst:{config['draft']['key']}:old"
    first.page.evaluate("([key, work]) => localStorage.setItem(key, JSON.stringify(work))", [key, work])
    first.page.reload()
    expect_names([first], pick="Fetch")
    assert first.page.url != second.page.url and "Prod" in second.stored()["xml"]
