"""The list of instances, its export, and the attention queue."""

import csv
import io
import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from monitor.instances import attention, export, listing
from monitor.statistics import fold
from tests.monitor.pages import ORDER, Page, lose, refuse, words
from workflow_engine.queries import instances, paging
from workflow_engine.runtime.maintenance import search

LIST, QUEUE = "/monitor/instances/", "/monitor/attention/"


@pytest.fixture
def orders(database):
    database.handle("ship", refuse)
    database.start(ORDER, "a-1", amount=5000, number="PO-17")
    database.start(ORDER, "a-2", amount=5)
    database.advance("1d")
    database.start(ORDER + "description: Second", "b-1", amount=6000).suspend()
    database.start("id: other\nnodes: [{id: start, kind: start}]", "b-2")
    return database


def ids(page):
    return [words(link) for link in page.root.find_class("row-link")]


def through_pages(page, read=ids):
    found = []
    while page:
        found += read(page)
        page = page.link("Next page")
    return found


def test_each_filter_narrows_the_list_and_stays_in_the_form(orders, operator):
    today = orders.clock().date().isoformat()
    for query, expected in [
        ({}, "b-2 b-1 a-2 a-1"),
        ({"state": "running,suspended"}, "b-1 a-2 a-1"),
        ({"definition": "order", "version": "2"}, "b-1"),
        ({"definition": "gone"}, ""),
        ({"node": "approve"}, "b-1 a-1"),
        ({"wait": "incident,blocked"}, "a-2"),
        ({"attention": "1"}, "a-2"),
        ({"created_after": today, "created_before": today}, "b-2 b-1"),
        ({"id": "a-"}, "a-2 a-1"),
        ({"text": "PO-17"}, "a-1"),
        ({"variable": "amount=6000"}, "b-1"),
        ({"parent": "a-1"}, ""),
    ]:
        page = Page(operator, LIST, **query)
        assert ids(page) == expected.split(), query
        assert {name: value for name, value in page.part("filters").form_values() if value} == query


def test_a_beginning_that_many_ids_share_finds_the_same(orders, operator, monkeypatch):
    monkeypatch.setattr(search, "MANY", 1)
    orders.start(ORDER, "A-3", amount=5000, number="a-")
    assert ids(Page(operator, LIST, id="a-")) == ["a-2", "a-1"]
    assert ids(Page(operator, LIST, text="a-")) == ["A-3", "a-2", "a-1"]


def test_a_search_without_a_match_suggests_ids_that_contain_the_text(orders, operator):
    orders.start(ORDER, "Order-4711", amount=5)
    for text in ("4711", "order-47"):
        page = Page(operator, f"{LIST}?text={text}")
        assert ids(page) == []
        assert "Did you mean Order-4711" in words(page.root)
    for text in ("4712", "%00"):
        assert "Did you mean" not in words(Page(operator, f"{LIST}?text={text}").root)


def test_the_finder_opens_the_only_match_and_lists_several(orders, operator):
    orders.start(ORDER, "a-10", amount=5000)
    for text, location in [(" PO-17 ", "a-1/"), ("a-1", "a-1/"), ("b-", "?text=b-"), ("\0", "?text=%00")]:
        assert operator.get(LIST, {"text": text, "open": "only"})["Location"] == LIST + location


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"state": "asleep"}, "There is no state 'asleep'"),
        ({"created_after": "31.01.2030"}, "is not a date"),
        *[({"after": key}, "does not point") for key in ("x", "[]", "[null]", "[{}]", "7", "[1e999]")],
    ],
)
def test_a_wrong_filter_is_explained(orders, operator, query, message):
    assert message in Page(operator, LIST, **query).text()


@pytest.mark.parametrize("column", instances.SORTS)
def test_pages_in_any_order_hold_each_instance_once(orders, operator, monkeypatch, column):
    whole = ids(Page(operator, LIST, sort=column))
    monkeypatch.setattr(listing, "PAGE", 1)
    assert through_pages(Page(operator, LIST, sort=column)) == whole
    assert through_pages(Page(operator, LIST, sort=f"-{column}")) == whole[::-1]
    expected = {"state": "b-2 a-1 a-2 b-1"}.get(column, "a-1 a-2 b-1 b-2")
    assert whole == expected.split()


def test_the_last_change_sorts_whether_or_not_the_statistics_have_caught_up(orders, operator, monkeypatch):
    for id_, expected in [("a-2", "a-2 b-2 b-1 a-1"), ("a-1", "a-1 a-2 b-2 b-1")]:
        orders.advance("1m")
        orders.engine.instance(id_).set_variable("note", "late")
        assert ids(Page(operator, LIST, sort="-updated")) == expected.split()
        monkeypatch.setattr(fold, "step", lambda: True)


def test_counting_stops_at_a_limit(orders, operator, monkeypatch):
    monkeypatch.setattr(listing, "PAGE", 1)
    monkeypatch.setattr(paging, "COUNTED", 2)
    assert Page(operator, LIST, definition="order").text("total") == "2+ instances match"


def test_all_that_match_go_to_a_batch_for_those_who_may_steer(orders, operator, client_as):
    page = Page(operator, LIST, state="running", sort="id")
    assert page.part("act-on-all").get("href") == "/monitor/batches/new/?state=running"
    assert not Page(client_as("viewer"), LIST).root.xpath("//*[@id='act-on-all' or @name='instance']")


def test_the_export_has_all_that_match_and_no_formula(orders, operator, monkeypatch):
    monkeypatch.setattr(export, "CHUNK", 2)
    orders.start(ORDER, "=1+1", amount=5000, note='一, "二"\n三').terminate("\t@SUM(A1);=2")
    response = operator.get(Page(operator, LIST, definition="order").part("export").get("href"))
    rows = list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))
    assert [row["id"] for row in rows] == ["'=1+1", "b-1", "a-2", "a-1"]
    assert rows[0]["reason"] == "'\t@SUM(A1);=2"
    assert json.loads(rows[0]["variables"])["note"] == '一, "二"\n三'


def troubles(page):
    return [(row[0], row[2].removesuffix(" Order")) for row in page.rows("entries")]


def test_the_queue_has_every_kind_oldest_first_ended_instances_too(database, operator, monkeypatch):
    assert "Nothing needs attention" in Page(operator, QUEUE).text()
    picky = ORDER.replace("handler: ship", "handler: ship, inputs: {}, accept: result = 1")
    for id_, source, ship in [
        ("a", ORDER, lose),
        ("b", ORDER, refuse),
        ("c", picky, lambda task: 2),
        ("d", ORDER, lose),
    ]:
        database.handle("ship", ship)
        database.start(source, id_, amount=1)
        database.advance("1m")
    database.engine.instance("a").terminate()
    expected = [("Unknown", "a Terminated"), ("Incident", "b"), ("Discrepancy", "c"), ("Unknown", "d")]
    assert troubles(Page(operator, QUEUE)) == expected
    assert [(row[0], row[2]) for row in Page(operator, QUEUE).rows("groups")] == [("Unknown", "2 instances")]
    assert troubles(Page(operator, QUEUE, kind="discrepancy")) == [("Discrepancy", "c")]
    monkeypatch.setattr(attention, "PAGE", 1)
    assert through_pages(Page(operator, QUEUE), troubles) == expected

    database.engine.instance("d").waive("ship", "It does not matter")
    assert through_pages(Page(operator, QUEUE), troubles) == expected[:3]


def test_incidents_of_one_cause_lead_to_a_batch_on_just_those(database, operator):
    database.handle("ship", refuse)
    for id_ in ("a", "bb", "ccc"):
        database.start(ORDER, id_, amount=1)
    database.start(ORDER, "other cause", amount="many")
    page = Page(operator, QUEUE)
    assert len(page.rows("groups")) == 1
    assert ids(page.link("3 instances")) == ["ccc", "bb", "a"]
    assert ids(Page(operator, f"{LIST}a/").link("3 instances")) == ["ccc", "bb", "a"]
    batch = page.link("Repair all like it…")
    assert "action=retry&incident=" in batch.url
    assert "3 instances" in batch.text()


@pytest.mark.parametrize("url", [LIST, QUEUE, "/monitor/instances.csv"])
def test_queries_do_not_grow_with_the_rows(database, operator, url):
    costs = []
    for rounds in (2, 8):
        for ship in (lose, refuse) * rounds:
            database.handle("ship", ship)
            database.start(ORDER, amount=1)
        fold.step()
        with CaptureQueriesContext(connection) as queries:
            operator.get(url).getvalue()
        costs.append(len(queries))
        assert not [query for query in queries if "OFFSET" in query["sql"]]
    assert costs[0] == costs[1]
