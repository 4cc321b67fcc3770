"""Double clicks, lost answers and slow ones, with the mouse."""

import re

import pytest
from playwright.sync_api import expect

from tests.monitor.pages import ORDER
from tests.support.server import wait_until

SERVE = ("--handlers", "tests.browser.bank")
PAYOUT = """
id: payout
nodes:
  - {id: start, kind: start}
  - {id: pay, kind: service_task, label: Pay, handler: bank.pay}
  - {id: tell, kind: intent_task, label: Tell}
  - {id: file, kind: user_task}
edges: [start -> pay -> tell -> file]
"""


@pytest.fixture(scope="module")
def api(server):
    api = server.api()
    for source in (ORDER, PAYOUT):
        api.post("definitions/", json={"source": source}).raise_for_status()
    return api


def opened(server, api, open_page, id_, definition="order"):
    body = {"definition": definition, "id": id_, "variables": {"amount": 5000}}
    api.post("instances/", json=body).raise_for_status()
    page = open_page(server, "admin", f"/monitor/instances/{id_}/", reduced_motion="reduce")
    expect(page.locator("html")).to_have_attribute("data-connection", "live")
    return page


def more(page, name):
    page.get_by_text("More", exact=True).click()
    page.get_by_role("button", name=name).click()
    return page.get_by_role("dialog")


def listed(api, path):
    return api.get(path).json()["results"]


def test_a_dialog_acts_once_for_a_double_click_or_a_lost_answer(server, api, open_page):
    def payments():
        return len(listed(api, "attempts/?instance=twice&node=pay"))

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page = opened(server, api, open_page, "twice", "payout")
    open_page.allow("ERR_FAILED", "htmx:", "status of 409", "Code 409")
    wait_until(lambda: listed(api, "tasks/?instance=twice"))
    dialog = more(page, "Add a token…")
    dialog.get_by_label("At", exact=True).select_option("pay")
    expect(dialog.get_by_role("status")).to_contain_text("Its effect happens again")
    dialog.get_by_role("button", name="Add").dblclick()
    expect(dialog).to_have_count(0)
    wait_until(lambda: len(listed(api, "tasks/?instance=twice")) >= 2)
    assert payments() == 2

    dialog = more(page, "Send a signal…")
    dialog.get_by_label("Name").fill("go")
    page.route("**/act/send_signal/**", lose_the_answer, times=1)
    dialog.get_by_role("button", name="Send").click()
    expect(dialog.get_by_role("alert")).to_contain_text("does not answer")
    dialog.get_by_label("Reason").fill("Second thoughts")
    dialog.get_by_role("button", name="Send").click()
    expect(dialog.get_by_role("alert")).to_contain_text("that went through")
    dialog.get_by_label("Reason").fill("")
    dialog.get_by_role("button", name="Send").click()
    expect(dialog).to_have_count(0)
    assert [act["action"] for act in listed(api, "audit/")].count("signal") == 1
    assert payments() == 2

    page.goto("/monitor/intents/")
    page.get_by_role("button", name="Acknowledge").first.dblclick()
    page.get_by_label("Reason").fill("Told by phone")
    page.get_by_role("dialog").get_by_role("button", name="Acknowledge").dblclick()
    expect(page.locator("#toasts")).to_contain_text("acknowledged")
    assert len(listed(api, "intents/?instance=twice&state=acknowledged")) == 1
    page.goto("/monitor/audit/")
    expect(page.locator("#audit")).to_contain_text("Told by phone")


def test_a_second_click_after_an_update_does_nothing(server, api, open_page):
    page = opened(server, api, open_page, "steady")
    for width in (1440, 375):
        page.set_viewport_size({"width": width, "height": 900})
        place = page.locator("#do-suspend").bounding_box()
        page.mouse.move(place["x"] + 20, place["y"] + 10)
        for then in ("#do-resume", "#do-suspend"):
            page.mouse.down(), page.mouse.up()
            assert page.locator(then).bounding_box() == place
            page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    events = [event["type"] for event in listed(api, "instances/steady/events/")]
    assert (events.count("instance.suspended"), events.count("instance.resumed")) == (2, 2)
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_button_that_is_drawn_anew_between_two_presses_acts_once(server, api, open_page):
    (closed := server.home / "bank-closed").touch()
    page, held = opened(server, api, open_page, "refused", "payout"), []
    retry = page.locator("#problems").get_by_role("button", name="Retry")
    page.route("**/act/retry/**", lambda route: held.append((route, route.fetch())), times=1)
    retry.press("Enter")
    expect(page.locator("#problems")).to_contain_text("Attempt 2")
    with page.expect_response("**/act/retry/**") as second:
        retry.press("Enter")
    assert second.value.headers["idempotent-replayed"] == "true"
    with page.expect_response("**/act/retry/**"):
        held[0][0].fulfill(response=held[0][1])

    closed.unlink()
    page.evaluate("() => { const now = performance.now(); performance.now = () => now + 1000; }")
    retry.click()
    expect(page.locator("#problems")).to_have_count(0)
    assert len(listed(api, "attempts/?instance=refused&node=pay")) == 3


def test_plain_forms_act_once_and_a_secret_is_still_shown(server, open_page):
    page = open_page(server, "viewer", "/accounts/me/")
    before = page.get_by_role("button", name=re.compile("Revoke")).count()
    page.get_by_role("button", name="New token").dblclick()
    page.get_by_role("button", name="Create token").dblclick()
    expect(page.locator("main")).to_contain_text(re.compile(r"ilk_\w{48}"))
    expect(page.get_by_role("button", name=re.compile("Revoke"))).to_have_count(before + 1)


def test_what_is_typed_outlasts_a_dry_run(server, api, open_page):
    page, held = opened(server, api, open_page, "moving"), []
    api.post("definitions/", json={"source": ORDER.replace("approve", "sign")}).raise_for_status()
    page.reload()
    dialog = more(page, "Migrate to another version…")
    page.route("**/act/migrate/**", lambda route: held.append(route), times=1)
    dialog.get_by_label("Approve becomes").select_option("")
    dialog.get_by_label("Reason").fill("Typed meanwhile")
    held[0].continue_()
    expect(dialog.get_by_role("button", name="Migrate")).to_be_disabled()
    dialog.get_by_label("Approve becomes").select_option("sign")
    dialog.get_by_role("button", name="Migrate").click()
    expect(dialog).to_have_count(0)
    [migrated] = [it for it in listed(api, "instances/moving/events/") if it["type"] == "instance.migrated"]
    assert migrated["data"]["reason"] == "Typed meanwhile"


def test_the_list_follows_back_and_begins_a_page_at_its_top(server, api, open_page):
    many = [{"definition": "order", "id": f"many-{n}", "start": False} for n in range(101)]
    api.post("bulk/instances/", json={"instances": many}).raise_for_status()
    page = open_page(server, "viewer", "/monitor/instances/")
    expect(page.locator("html")).to_have_attribute("data-connection", "live")
    page.get_by_role("link", name="Next page").click()
    expect(page.get_by_role("link", name="many-50", exact=True)).to_be_in_viewport()
    box = page.get_by_label("Search by id or value")
    box.fill("many-100")
    expect(page.locator("#rows tr")).to_have_count(1)
    page.go_back()
    expect(page.locator("#rows tr")).to_have_count(50)
    expect(box).to_have_value("")
