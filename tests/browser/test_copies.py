"""Comparing and merging copies with the mouse, in a database that the last release has written."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from designer.models import new_token
from tests.decisions.tables import DISCOUNT
from tests.designer.analyst import Analyst, example
from tests.designer.table_analyst import TableAnalyst
from tests.stored.test_formats import write_database
from tests.support.accessibility import findings
from tests.support.server import Site
from workflow_engine.decisions import read_definition

ORDER = example("order")
REBATE = DISCOUNT.replace("id: discount", "id: rebate")
OURS = ORDER.replace("Pick item", "Fetch").replace("Approve order", "Sign off")
THEIRS = ORDER.replace("Pick item", "Get").replace("Remind manager", "Nudge")
THEIRS = THEIRS.replace("pick -> shipped", "pick -> pack -> shipped")
THEIRS = THEIRS.replace("edges:", "  - {id: pack, kind: user_task, label: Pack}\nedges:")
DRAFTS = [  # A conflicting save made a copy that has its original's `base_version`, and is not published.
    ("draft", 11, OURS, "order", "analyst"),
    ("draft", 12, THEIRS, None, "clerk"),
    ("decisiondraft", 11, REBATE.replace("0.15", "0.2"), "rebate", "analyst"),
    ("decisiondraft", 12, REBATE.replace("0.10", "0.12"), None, "clerk"),
]


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("upgraded") / "home")
    site.home.mkdir()
    write_database(path := site.home / "interlock.sqlite3", 1)
    with closing(sqlite3.connect(path)) as database, database:
        for table, pk, source, published_as, author in DRAFTS:
            found = read_definition(source)
            xml = found.to_bpmn() if table == "draft" else found.to_dmn()
            database.execute(
                f"INSERT INTO interlock_designer_{table} "
                "VALUES (?, ?, ?, '', ?, ?, ?, ?, '', ?, 1, 1, 0, ?, '2026-12-29 09:00:00')",
                (pk, xml, source, new_token(), new_token(), found.id, found.name, published_as, author),
            )
    try:
        site.seed()
        assert site.run("restored", "--nothing-lost").returncode == 0
        api = site.serve().api()
        for source in (ORDER, REBATE):
            api.post("definitions/", json={"source": source}).raise_for_status()
        yield site
    finally:
        site.close()


def test_a_copy_of_a_process_is_compared_and_merged_as_one_step(upgraded, open_page):
    first = Analyst(open_page(upgraded, "analyst", "/designer/?q=fulfilment", reduced_motion="reduce"))
    second = Analyst(open_page(upgraded, "admin", "/designer/11/", reduced_motion="reduce")).ready()
    expect(second.page.get_by_text("This draft has a copy, last changed by clerk")).to_be_visible()
    assert findings(second.page) == []
    first.page.locator(".draft-card", has_text="A copy").get_by_role("link", name="Compare").click()
    changes = first.page.get_by_role("region", name="Changes", exact=True)
    expect(changes).to_contain_text("Nudge")
    second.select("large")
    second.name("Costly?")
    expect(changes).to_contain_text("Costly?")
    expect(first.page.get_by_role("figure", name="Draft")).to_contain_text("Costly?")
    first.panel.get_by_label("From", exact=True).select_option(label="Version 1")
    expect(first.page.get_by_role("figure", name="Version 1")).to_contain_text("Pick item")
    second.saved()
    second.page.goto("/designer/12/")
    expect(second.page.get_by_text("This is a copy of the draft “Order fulfilment”")).to_be_visible()
    second.ready().select("decided")
    second.name("Agreed?")
    expect(changes).to_contain_text("Agreed?")

    first.click("Merge into this draft")
    expect(first.dialog.get_by_role("button", name="Keep the copy’s")).to_have_count(1)
    expect(first.dialog.get_by_role("button", name="Merge")).to_be_disabled()
    assert findings(first.page) == []
    first.click("Keep the copy’s")
    expect(first.dialog.get_by_role("region", name="What changes")).to_contain_text("Get")
    before = first.stored()
    first.click("Merge", first.dialog)
    names = {"pick": "Get", "remind": "Nudge", "approve": "Sign off", "pack": "Pack"}
    for id_, name in names.items():
        expect(first.shape(id_)).to_have_text(name)
    expect(second.page.get_by_text("analyst has merged this copy")).to_be_visible()
    first.click("Undo")
    expect(first.shape("pack")).to_have_count(0)
    first.saved()
    assert first.stored() == before
    first.click("Redo")
    expect(first.shape("pack")).to_be_visible()

    # The canvas writes the file anew at the next edit. That must not pass for undoing the merge.
    live = ORDER.replace("max_retries: 3", "max_retries: 4").replace(
        "unpaid -> expired", "unpaid -> ask -> expired"
    )
    live = live.replace("edges:", "  - {id: ask, kind: user_task, form: [{name: why, type: text}]}\nedges:")
    upgraded.api().post("definitions/", json={"source": live}).raise_for_status()
    first.saved()
    first.page.reload()
    first.ready().click("Merge version 2")
    first.click("Merge", first.dialog)
    expect(first.dialog).to_have_count(0)
    first.select("ask")
    first.name("Ask why")
    first.publish()
    expect(first.page.get_by_text("Published v3", exact=True)).to_be_visible()


def test_a_table_takes_in_its_copy_and_the_live_version(upgraded, open_page):
    upgraded.api().post(
        "definitions/", json={"source": REBATE.replace("then: [0]", "then: [0.01]")}
    ).raise_for_status()
    editor = TableAnalyst(open_page(upgraded, "analyst", "/designer/decisions/11/")).ready()
    notices = editor.page.locator(".editor-notices .notice")
    editor.click("Compare", notices.filter(has_text="has a copy"))
    expect(editor.page.locator(".shown-table")).to_contain_text("0.12")
    editor.panel.get_by_label("Compare with").select_option(label="Version 2")
    expect(editor.panel.get_by_role("region", name="Changes")).to_contain_text("0.01")
    editor.click("Merge into this draft", editor.panel)
    editor.click("Merge", editor.dialog)
    expect(editor.cell(2, 3)).to_have_text("0.12")

    editor.click("Publish")
    expect(editor.dialog).to_contain_text("Conflict")
    editor.click("Merge", editor.dialog)
    expect(editor.dialog.get_by_role("region", name="What changes")).to_contain_text("0.01")
    editor.click("Merge", editor.dialog)
    expect(editor.cell(3, 3)).to_have_text("0.01")
    expect(notices).to_have_count(0)
    editor.click("Undo")
    expect(notices).to_contain_text("Version 2 was published from somewhere else")
    editor.click("Redo")
    expect(notices).to_have_count(0)
    editor.publish(3)
    assert [editor.cell(rule, 3).inner_text().strip() for rule in (1, 2, 3)] == ["0.2", "0.12", "0.01"]
