"""Times, labels and tables, as a browser shows them."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

REVIEW = """
id: review
nodes:
  - {id: start, kind: start, label: Submitted}
  - {id: fork, kind: parallel_gateway}
  - {id: read, kind: user_task, label: Read the whole of the application, due: 2d}
  - {id: score, kind: script_task, label: Work out the score, expression: 1 / 0}
  - {id: end, kind: end, label: Reviewed}
edges: [start -> fork -> read -> end, fork -> score]
"""
ID = "application-2030-of-a-customer-with-a-long-name"
# Nothing may reach past the window, be hidden by its cell, or need a sideways scroll.
CUT_OFF = """() => [...document.querySelectorAll("main .table-scroll, main table :is(th, td, .truncate)")]
  .filter((it) => it.scrollWidth > it.clientWidth + 1 || it.getBoundingClientRect().right > innerWidth)
  .map((it) => it.textContent.trim())"""


@pytest.fixture(scope="module")
def started(server):
    api = server.api()
    api.post("definitions/", json={"source": REVIEW}).raise_for_status()
    created = api.post("instances/", json={"definition": "review", "id": ID, "start": True}).json()[
        "created_at"
    ]
    batch = {"action": "retry", "ids": [ID], "reason": "The formula was corrected in the morning"}
    api.post("batches/", json=batch).raise_for_status()
    return datetime.fromisoformat(created)


def test_times_and_days_are_the_readers_and_labels_are_whole(server, started, open_page):
    # At any moment, one of these is on another day than UTC.
    zone = "Pacific/Kiritimati" if started.astimezone(UTC).hour >= 10 else "Pacific/Pago_Pago"
    page = open_page(server, "operator", timezone_id=zone)
    page.clock.set_fixed_time(started + timedelta(seconds=2))
    page.goto(f"/monitor/instances/{ID}/")
    expect(page.locator("#waits")).to_contain_text("Due in 2d")
    expect(page.locator("[data-element-id=end_label] tspan")).to_have_text(["Reviewed"])
    expect(page.locator("[data-element-id=start_label] tspan")).to_have_text(["Submitted"])

    page.clock.set_fixed_time(started + timedelta(hours=12))
    page.reload()
    expect(page.locator("#waits")).to_contain_text("Due in 1d 12h")

    page.goto("/monitor/instances/?created_after=2999-01-01")
    day = started.astimezone(ZoneInfo(zone)).date().isoformat()
    page.get_by_label("Created until").fill(day)
    page.get_by_label("Created from").fill(day)
    expect(page.locator("#total")).to_have_text("1 instance matches")


def test_on_a_phone_no_table_is_cut_off(server, started, open_page):
    page = open_page(server, "operator", viewport={"width": 390, "height": 800})
    for path in (
        "",
        "attention/",
        "instances/",
        f"instances/{ID}/",
        "batches/",
        "audit/",
        "processes/review/",
    ):
        page.goto(f"/monitor/{path}")
        expect(page.locator("main tbody tr").first).to_be_visible()
        assert page.evaluate(CUT_OFF) == [], path
