"""Durations, days and counts are those that a person with a stopwatch and the list would find."""

import csv
import io
import random
from datetime import UTC, datetime, timedelta
from importlib import import_module
from statistics import median

import pytest
from django.apps import apps
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from monitor import statistics
from monitor.formatting import duration
from monitor.models import Contribution, Metric, Period, Statistic
from monitor.statistics import periods
from tests.monitor.pages import page_of
from tests.support.office import REVISED, Page, url
from workflow_engine import TaskRefused
from workflow_engine.store.causes import cause_key
from workflow_engine.store.models import Incident

SIGN = "{id: sign, nodes: [{id: sign, kind: user_task}]}"
ITEMS = """
id: items
nodes:
  - {id: fork, kind: parallel_gateway}
  - {id: pay, kind: service_task, handler: fate, for_each: {items: =pay, as: it}, inputs: {it: =it}}
  - {id: ship, kind: service_task, handler: fate, for_each: {items: =ship, as: it}, inputs: {it: =it}}
  - {id: sign, kind: user_task, for_each: {count: 3}}
edges: [fork -> pay, fork -> ship, fork -> sign]
"""
exact_figures = import_module("monitor.migrations.0002_exact_figures")


@pytest.fixture
def operator(office, client_as):
    return client_as("operator")


def ids(client, address):
    return Page(client.get(address)).all("//*[@id='rows']//a[@class='row-link']/text()")


def run_for(office, *seconds):
    for length in seconds:
        instance = office.start(SIGN)
        office.clock.advance(timedelta(seconds=length))
        instance.complete_task("sign")


def quantiles(client, span="hour"):
    return Page(client.get(url("index"), {"span": span})).texts("//*[@id='durations']/figcaption//strong")


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        *[(0, "0 ms"), (0.0406, "41 ms"), (0.9996, "1 s"), (1.74, "1.7 s"), (5.05, "5.1 s"), (30, "30 s")],
        *[(59.96, "1 min"), (348.6, "5 min 49 s"), (3599.6, "1 h"), (7170, "2 h"), (7500, "2 h 5 min")],
        *[(172799, "2 d"), (183600, "2 d 3 h"), (400 * 86400, "400 d"), (-3, "0 ms"), (None, "—")],
    ],
)
def test_a_duration_is_rounded_to_its_last_unit(seconds, text):
    assert duration(seconds) == text


@pytest.mark.parametrize(
    ("seconds", "shown"),
    [
        ([5.05] * 5, ["5.1 s", "5.1 s"]),
        ([5.4, 5, 5.2, 5.1, 5.3], ["5.2 s", "5.4 s"]),
        ([1, 3], ["2 s", "3 s"]),
    ],
)
def test_the_median_is_exact(office, operator, seconds, shown):
    run_for(office, *seconds)
    assert quantiles(operator) == quantiles(operator, "month") == shown


def test_very_many_durations_are_rounded_and_say_so(office, operator):
    chance, now = random.Random(1), office.clock()
    seconds = [chance.lognormvariate(2, 1) for _ in range(900)]
    for start in range(0, 900, 100):
        recorder = periods.Recorder()
        for length in seconds[start : start + 100]:
            recorder.time("sign", now, timedelta(seconds=length))
        recorder.save(now)
    column = periods.series(None, periods.SPANS["day"], "sign", now)[-1]
    assert column.durations.total() == 900 and len(column.durations) < 400
    assert periods.quantile(column.durations, 0.5) == pytest.approx(median(seconds), rel=0.011)
    assert all(text.startswith("about ") for text in quantiles(operator))


@pytest.mark.parametrize(
    ("zone", "midnight"),
    [
        ("America/Los_Angeles", "2030-03-11T07:00Z"),  # the day before has 23 hours
        ("Asia/Kathmandu", "2030-03-10T18:15Z"),
        ("Not/A zone", "2030-03-11T00:00Z"),
        ("../../etc", "2030-03-11T00:00Z"),
    ],
)
def test_a_day_is_the_viewers(office, operator, zone, midnight):
    office.clock.advance(datetime.fromisoformat(midnight) - office.clock() - timedelta(seconds=1))
    office.invoice("before")
    office.clock.advance("1s")
    office.invoice("after-1"), office.invoice("after-2")
    operator.cookies["interlock_zone"] = zone
    tenth = "?created_after=2030-03-10&created_before=2030-03-10"
    assert ids(operator, url("instances") + tenth) == ["before"]
    assert ids(operator, url("instances") + tenth.replace("-10", "-11")) == ["after-2", "after-1"]
    exported = b"".join(operator.get(url("export") + tenth).streaming_content).decode("utf-8-sig")
    assert [row["id"] for row in csv.DictReader(io.StringIO(exported))] == ["before"]

    def columns(span):
        titles = Page(operator.get(url("index"), {"span": span})).texts("//*[@id='throughput']//li")
        return [title.partition(" started")[0] for title in titles[-2:]]

    assert columns("month") == ["Sun 10 Mar 1", "Mon 11 Mar 2"]
    assert columns("day") == ["1 h ago 1", "This hour 2"]

    form = Page(operator.get(url("new_batch") + tenth)).all("//main//form[@hx-post]")[0]
    operator.post(form.get("hx-post"), dict(form.form_values()) | {"action": "suspend"})
    office.work()
    assert ids(operator, url("instances") + "?state=suspended") == ["before"]
    assert timezone.get_current_timezone_name() == "UTC"


def test_a_typed_moment_is_the_viewers(office, operator):
    instance = office.start("{id: nap, nodes: [{id: nap, kind: catch, timer: 1h}]}")
    operator.cookies["interlock_zone"] = "America/Los_Angeles"
    dialog = page_of(operator, instance).dialog("Move")
    assert "America/Los_Angeles" in dialog.text
    assert dialog.submit(due="2030-01-31T09:00")
    assert instance.subscriptions()[0].due == datetime(2030, 1, 31, 17, tzinfo=UTC)
    assert "to 2030-01-31 09:00:00 PST" in page_of(operator, instance, tab="history").text()


@pytest.fixture
def troubled(office):
    def fate(task):
        if task.inputs["it"] == "lost":
            raise TimeoutError
        raise TaskRefused(f"HTTP {task.inputs['it']} for the order {len(office.calls)}", retry=False)

    office.handle("fate", fate)
    for id_, pay, ship in [
        ("a", ["lost", "lost"], []),
        ("b", ["lost", 503, 503], ["lost"]),
        ("c", [503, 404], ["lost"]),
        ("d", [404], ["lost"]),
    ]:
        office.start(ITEMS, id_, pay=pay, ship=ship)
    return office


def test_every_linked_count_leads_to_that_many_rows(troubled, operator):
    counts = []
    for address in (url("index"), url("attention"), url("process", "items"), url("instance", "c")):
        page = Page(operator.get(address))
        for link in page.all("//main//a[starts-with(@href, '/monitor/instances/?')]"):
            figure = link.xpath("strong | ancestor::li[1]/*[self::strong or contains(@class, 'count')]")
            counts.append(((figure or [link])[0].text_content().split()[0], link.get("href")))
    marks = Page(operator.get(url("process", "items"))).marks().values()
    counts += [(badge["text"], badge["href"]) for mark in marks for badge in mark["badges"]]
    assert len(counts) > 25
    assert [(str(len(ids(operator, address))), address) for _, address in counts] == counts

    overview = Page(operator.get(url("index")))
    queue = Page(operator.get(overview.all("//*[@id='doubts']//a/@href")[0]))
    assert overview.text("doubts").startswith(f"{len(queue.rows('entries'))} Calls")
    assert [row.partition("order")[2].split()[1:3] for row in overview.rows("causes")[1:]] == [
        ["2", "instances"]
    ] * 2


def test_causes_that_differ_are_repaired_apart(troubled):
    [cause] = set(Incident.objects.filter(message__contains="HTTP 503").values_list("cause", flat=True))
    troubled.calls.clear()
    troubled.engine.batches.create("retry", filters={"incident": cause})
    troubled.work()
    assert [task.inputs["it"] for task in troubled.calls] == [503] * 3


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("HTTP {} for order {value}", 503, 404),
        ("POST https://bank.test/orders/{value} was answered with {}", 520, 521),
        (
            "HTTPStatusError: Server error '{}' for url 'https://x.test/{value}'",
            "502 Bad Gateway",
            "410 Gone",
        ),
        ("HTTPError: {} Client Error: for url: https://x.test/{value}", 401, 403),
        ("Pay was refused: {} (order {value})", 503, 404),
        ("OSError: [Errno {}] on port {value}", 111, 113),
        ("Order {value} failed with the code {}", "E12", "E13"),
        ("Order {value}: KeyError: '{}'", "amount", "iban"),
        ('{{"error": "{}", "order": "{value}"}}', "card_expired", "no_funds"),
        ("Nothing can catch the error '{}' of '{value}'", "DECLINED", "LIMIT"),
    ],
)
def test_a_code_tells_causes_apart_and_a_value_does_not(template, one, other):
    def keys(code):
        messages = (template.format(code, value=value) for value in (7, 404, 503, "A-17", 12.5))
        return {cause_key("order", "an-id", "pay", "task_failed", message) for message in messages}

    assert len(keys(one)) == len(keys(other)) == 1
    assert keys(one) != keys(other)


def test_a_process_page_counts_all_versions_until_one_is_chosen(office, operator):
    office.invoice("old").terminate("A duplicate")
    office.deploy(REVISED)
    shown = [Page(operator.get(url("process", "invoice"), query)) for query in ({}, {"version": 2})]
    assert [(page.text("figures-title"), page.text("count-terminated")) for page in shown] == [
        ("Instances of all versions", "Terminated 1"),
        ("Instances of version 2", "Terminated 0"),
    ]


def test_a_migrated_token_is_a_visit_in_the_new_version(office, operator):
    invoices = [office.invoice(name) for name in "abc"]
    office.deploy(REVISED)
    office.invoice("d")
    for invoice in invoices:
        invoice.migrate(2, {"check": "review"})
    office.clock.advance("349s")
    invoices[0].complete_task("review", {"approved": True})
    rows = Page(operator.get(url("process", "invoice"))).texts("//*[@id='elements']//tr")
    assert "Review invoice 3 – – – 4 5 min 49 s" in rows


@pytest.mark.parametrize(("purged", "median"), [(0, "5.1 s"), (1, "about 4.9 s")])
def test_periods_of_format_1_are_counted_again_or_carried_over(office, operator, purged, median):
    run_for(office, *[5.05] * 5)
    statistics.catch_up()
    Period.objects.all().delete()
    day, many = datetime(2030, 1, 1, tzinfo=UTC), 5 + purged
    for process in ("sign", periods.ALL):
        for unit, start in [("minute", day), ("hour", day), ("day", day), ("day", day - timedelta(days=9))]:
            figures = {"started": many, "completed": many, "durations": {"98": many}}
            Period.objects.create(unit=unit, definition_id=process, start=start, **figures)
    exact_figures.convert_periods(apps, None)
    assert quantiles(operator)[0] == quantiles(operator, "day")[0] == median
    with timezone.override("Asia/Kolkata"):
        month = periods.series(None, periods.SPANS["month"], "sign", office.clock())
    assert {at - 29: it.completed for at, it in enumerate(month) if it.completed} == {-9: many, 0: many}


def test_shares_of_format_1_are_read_again(troubled):
    def counted():
        while not statistics.catch_up():
            pass
        return set(Statistic.objects.values_list("kind", "name", "detail", "count"))

    right = counted()
    Statistic.objects.exclude(kind__in=(Metric.VISIT, Metric.STAY)).delete()
    Contribution.objects.update(counts="[]", trail="[1, {}]")
    before = MigrationLoader(None).project_state(("interlock_monitor", "0002_exact_figures"))
    exact_figures.outdate_shares(before.apps, None)
    assert counted() == right
    assert not Contribution.objects.filter(outdated=True)
