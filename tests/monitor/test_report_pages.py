"""A report's page says what happened, each of its figures lists its instances, and it can be saved."""

import csv
import io
import re

import pytest
from django.db import connection

from tests.monitor.pages import Page, words
from tests.support.office import said
from workflow_engine.access import saved_reports
from workflow_engine.queries import paging, visibility
from workflow_engine.reports import reporting, upkeep

CLAIM = """
id: claim
name: Claim
target: 2d
variables: [{name: region, type: string}]
nodes:
  - {id: start, kind: start}
  - {id: check, kind: user_task, label: Check, groups: [clerks], due: 1d, form: [{name: verdict, type: text}]}
  - {id: fork, kind: exclusive_gateway}
  - {id: paid, kind: end, label: Paid}
  - {id: declined, kind: end, label: Declined}
edges:
  - start -> check -> fork
  - {id: again, source: fork, target: check, condition: verdict = "again"}
  - {id: pay, source: fork, target: paid, condition: verdict = "pay"}
  - {id: decline, source: fork, target: declined, default: true}
"""
REPORT, REPORTS = "/monitor/reports/claim/", "/monitor/reports/"
MARKUP = "<b>south</b> & co"


@pytest.fixture
def claims(database, operator):
    """Each check waits some hours and is worked on for one. The completed take 2, 4, 10 and 60 hours."""
    engine, clock = database.engine, database.clock
    database.deploy(CLAIM)
    for id_, region, who, hours, verdicts in [
        ("a", "north", "ada", 1, ["pay"]),
        ("b", "north", "bob", 3, ["decline"]),
        ("c", MARKUP, "ada", 9, ["pay"]),
        ("d", None, "bob", 29, ["again", "pay"]),
    ]:
        instance = engine.start("claim", id_, {"region": region})
        for verdict in verdicts:
            clock.advance(f"{hours}h")
            engine.claim_task(instance.tasks()[0].id, who)
            clock.advance("1h")
            instance.complete_task("check", {"verdict": verdict}, who)
    engine.start("claim", "dropped", {"region": "north"}).terminate("A duplicate")
    for id_, then in (("late", "10h"), ("at-risk", "40h")):
        engine.start("claim", id_, {"region": "north"})
        clock.advance(then)
    return database


def listed(page):
    return [row[0] for row in page.rows("cases")] if page.has("cases") else []


def behind(page, id_, text):
    [href] = {link.get("href") for link in page.part(id_).iter("a") if words(link) == text}
    return Page(page.client, href)


def test_the_report_says_what_happened(claims, operator):
    page = Page(operator, "/monitor/processes/claim/").link("Report")
    assert page.text("scope") == "8 Dec 2029 – 6 Jan 2030, in the time zone UTC"
    assert [words(stat) for stat in page.root.find_class("stat")] == [
        "Started 7",
        "Ended 5 4 completed",
        "Median 7 h Within the target",
        "90th percentile 2 d 12 h 12 h over",
        "95th percentile 2 d 12 h 12 h over",
        "On time 75% 1 late",
        "Late 1",
        "At risk 1",
    ]
    assert "Paid 60% 3" in page.text("outcomes")
    assert page.rows("steps") == [
        [
            "Check",
            "5 in 4 instances",
            "10 h 95%: 1 d 6 h",
            "9 h 95%: 1 d 5 h",
            "1 h 95%: 1 h",
            "20% 1 time",
            "60% 2 overdue",
        ]
    ]
    assert listed(page) == ["d", "c", "b", "a"]
    slower = behind(page, "stat-median", "7 h")
    assert (listed(slower), slower.text("meaning")) == (["d", "c"], "The median is 7 h.")
    waited = behind(page, "steps", "9 h")
    assert (listed(waited), waited.text("meaning")) == (["d", "c"], "The median is 9 h.")
    assert listed(behind(page, "steps", "20%")) == listed(behind(page, "stat-on-time", "1 late")) == ["d"]
    for name in ("late", "at-risk"):
        assert listed(behind(page, f"stat-{name}", "1")) == [name]

    assert "pay" in page.marks() and "decline" not in page.marks()
    declined = page.link("Check → Declined")
    assert "decline" in declined.marks() and "pay" not in declined.marks()


@pytest.mark.parametrize("query", ["", "by=person&last=12m"])
def test_each_count_lists_as_many_instances(claims, operator, query):
    page = Page(operator, f"{REPORT}?{query}")
    within = page.part("groups" if query else "main")
    lengths, counts = {}, 0
    for link in within.xpath(".//a[contains(@href, 'figure=')]"):
        if (href := link.get("href")) not in lengths:
            behind = Page(operator, href)
            lengths[href] = len(listed(behind))
            assert lengths[href] > 0 and behind.text("total").split()[0] == str(lengths[href]), href
        # A step that was done twice is two of its figure, in one instance.
        match = re.fullmatch(r"(?:in )?(\d+)(?: (?:started|ended|completed|late|instances?))?", words(link))
        if match and link.getparent().get("data-label") != "Done":
            assert int(match[1]) == lengths[href], href
            counts += 1
    assert counts > 5


def test_rounded_times_say_about_and_uncounted_history_is_mentioned(claims, operator, monkeypatch):
    exact = Page(operator, REPORT)
    assert "about" not in exact.text("main") and not exact.has("catching-up")
    monkeypatch.setattr(reporting, "MOST_EXACT", 0)
    monkeypatch.setattr(upkeep, "catch_up", lambda: False)
    page = Page(operator, REPORT)
    assert page.text("stat-median").startswith("Median about ") and page.has("catching-up")
    assert "right to within 1%" in page.text("notes")
    assert behind(page, "stat-started", "7").has("catching-up")


def test_a_report_is_outside_a_projects_request_transaction(claims, operator, monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "ATOMIC_REQUESTS", True)
    depths = [len(connection.atomic_blocks)]
    monkeypatch.setattr(upkeep, "catch_up", lambda: depths.append(len(connection.atomic_blocks)))
    Page(operator, REPORT)
    assert depths == [depths[0]] * 2


@pytest.mark.parametrize(
    ("target", "shown", "line"),
    [
        ("{working_hours: 1, calendar: DE}", "Target: 1 working hour", "Target, typically 1 h"),
        ("{working_hours: 1, calendar: '=\"DE\"'}", "Target: 1 working hour", None),
        ("'=duration(\"P1D\")'", "Target: set for each instance", None),
        ("null", "No target is set", None),
    ],
)
def test_a_target_that_is_no_plain_duration_is_named(database, operator, target, shown, line):
    database.start(CLAIM.replace("target: 2d", f"target: {target}")).complete_task(
        "check", {"verdict": "pay"}
    )
    page = Page(operator, REPORT)
    assert (page.text("target"), page.text("stat-median")) == (shown, "Median 0 ms")
    assert page.has("stat-on-time") == page.has("stat-late") == (target != "null")
    assert line in page.text("durations") if line else "Target" not in page.text("durations")


def test_a_quarter_is_charted_by_weeks_that_span_months(claims, operator):
    columns = Page(operator, REPORT, last="90d").part("throughput").find_class("chart-column")
    assert [it.get("aria-label") for it in (columns[0], columns[-1])] == [
        "9 Oct – 14 Oct 2029: 0 started, 0 ended, 0 completed",
        "31 Dec 2029 – 6 Jan 2030: 7 started, 5 ended, 4 completed",
    ]
    assert len(listed(Page(operator, columns[-1].get("href")))) == 5


def test_a_row_narrows_the_report_and_the_period_keeps_it(claims, operator):
    page = Page(operator, REPORT, by="variable:region")
    assert {row[0]: row[2] for row in page.rows("groups-time")} == {
        "north": "3",
        MARKUP: "1",
        "No value": "1",
    }
    narrowed = page.link(MARKUP).link("12 months")
    assert narrowed.text("scope").endswith(MARKUP) and listed(narrowed) == ["c"]
    assert listed(behind(narrowed, "stat-ended", "1")) == ["c"]
    assert Page(operator, narrowed.part("widen").get("href")).has("groups")

    empty = Page(operator, REPORT, **{"from": "2020-01-01", "to": "2020-01-31"})
    assert empty.has("nothing") and listed(empty.link("Show the last 12 months")) == ["d", "c", "b", "a"]


def test_a_list_is_paged_and_says_what_was_purged(claims, operator, monkeypatch):
    monkeypatch.setattr(paging, "SIZE", 2)
    claims.engine.purge("116h")
    page = Page(operator, REPORT)
    assert page.text("stat-ended") == "Ended 5 4 completed" and "counts 2 of them" in page.text("purged")
    first = behind(page, "stat-ended", "5")
    assert "2 purged instances" in first.text("purged")
    assert sorted(listed(first) + listed(first.link("Next"))) == ["c", "d", "dropped"]


def test_the_tables_and_the_lists_download(claims, operator):
    def rows(link):
        return list(
            csv.DictReader(io.StringIO(operator.get(link.get("href")).getvalue().decode("utf-8-sig")))
        )

    page = Page(operator, REPORT)
    tables = {words(it): rows(it) for it in page.part("export").iter("a") if "XES" not in words(it)}
    assert all(tables.values()) and tables["Summary"][0]["ended"] == "5"
    assert [row["id"] for row in rows(page.link("All, slowest first").part("export"))] == ["d", "c", "b", "a"]


@pytest.mark.parametrize(
    "address",
    [
        "?last=soon",
        "?from=2030-02-01&to=2030-01-01",
        "?by=colour",
        "?by=version&value=%00",
        "instances/?figure=x",
    ],
)
def test_an_address_that_makes_no_sense_is_refused(database, operator, address):
    database.deploy(CLAIM)
    response = operator.get(REPORT + address)
    assert response.status_code == 400 and "This report cannot be shown" in response.text


def save(client, name, query="", **fields):
    return client.post(f"{REPORT}save/?{query}", {"name": name, **fields})


def names(client):
    page = Page(client, REPORTS)
    return [words(link) for link in page.part("saved").find_class("row-link")] if page.has("saved") else []


def test_a_saved_period_moves_with_today_unless_it_is_dates(database, operator, monkeypatch):
    database.deploy(CLAIM)
    form = Page(operator, REPORT, last="7d", by="version").part("save-report").find("form")
    assert operator.post(form.get("hx-post"), {"name": " This  week "}).status_code == 204
    save(operator, "December", "from=2029-12-01&to=2029-12-31")
    database.clock.advance("40d")
    week, december = map(Page(operator, REPORTS).link, ("This week", "December"))
    assert week.text("scope").startswith("Claim · 4 Feb – 10 Feb 2030") and "Version" in week.text("group-by")
    assert december.text("scope").startswith("Claim · 1 Dec – 31 Dec 2029")

    assert Page(operator, REPORT, last="7d", by="version").root.findtext(".//h1") == "Claim"

    assert "Choose another name" in said(save(operator, "December"))
    assert all("Give the report a name" in said(save(operator, name)) for name in (" ", "x" * 101, "\0"))
    assert "`last` must be" in said(save(operator, "Odd", "last=soon"))
    assert Page(operator, REPORTS).dialog("Rename or share December").submit(name=MARKUP)
    assert names(operator) == [MARKUP, "This week"]
    monkeypatch.setattr(saved_reports, "MAX_SAVED", 2)
    assert "Delete one first" in said(save(operator, "One more"))
    operator.post(Page(operator, REPORTS).part("saved").find(".//form").get("hx-post"))
    assert names(operator) == ["This week"]


def test_others_see_only_what_is_shared_and_change_nothing(database, client_as, monkeypatch):
    database.deploy(CLAIM)
    owner, admin = client_as("viewer"), client_as("admin")
    save(owner, "Private")
    save(owner, "Shared", shared="on")
    assert names(admin) == ["Shared"] and not Page(admin, REPORTS).buttons()
    for saved in saved_reports.listing(owner.user):
        address = f"/monitor/saved-reports/{saved.id}/"
        posts = [admin.post(f"{address}{act}/", {"name": "Mine"}) for act in ("change", "delete")]
        assert {response.status_code for response in (admin.get(address), *posts)} == {404}
    assert names(owner) == ["Private", "Shared"]

    with monkeypatch.context() as patch:
        patch.setattr(visibility, "visible_processes", lambda user: frozenset())
        assert names(admin) == names(owner) == []
        assert save(owner, "Hidden").status_code == owner.get(address).status_code == 404
    owner.user.is_active = False
    owner.user.save()
    assert names(admin) == []


def test_the_share_on_time_says_how_many_had_no_target(database, operator):
    for target in ("null", "2d"):
        instance = database.start(CLAIM.replace("target: 2d", f"target: {target}"))
        instance.complete_task("check", {"verdict": "pay"})
    assert Page(operator, REPORT).text("stat-on-time") == "On time 100% 0 late 1 had no target"
