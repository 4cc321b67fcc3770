"""A page of large items is shorter, and the pages together hold everything."""

import tracemalloc

import pytest
from django.db import connection

from tests.api.processes import CHARGE, REVIEW
from tests.api.test_feed import ids, uncommitted
from workflow_engine.queries.instance import records
from workflow_engine.store.database import feed
from workflow_engine.store.parts import PAGE_BYTES

SCAN = "x" * (PAGE_BYTES // 2 + 1)
"""Two fill a page."""
ALL_KINDS = """
id: kinds
nodes: [{id: tell, kind: intent_task}, {id: check, kind: user_task}]
edges: [tell -> check]
"""


def pages(api, path, link="next"):
    while path:
        page = api.get(path)
        yield page
        path = page[link]


def test_every_list_is_cut_into_pages_and_loses_nothing(api, engine):
    engine.publish(ALL_KINDS)
    for number in range(5):
        engine.start("kinds", f"k{number}", {"scan": SCAN}, actor="ada")
        engine.send_message("scanned", number, {"scan": SCAN})
    for path, field in {
        "instances/": "variables",
        "messages/": "variables",
        "tasks/": "inputs",
        "intents/": "inputs",
        "attempts/?node=tell": "inputs",
    }.items():
        found = [page["results"] for page in pages(api, path)]
        assert list(map(len, found)) == [2, 2, 1], path
        assert all(item[field] == {"scan": SCAN} for page in found for item in page)
    assert [len(page["results"]) for page in pages(api, "audit/instances/")] == [2, 2, 1]
    *_, last = pages(api, "instances/")
    assert [len(page["results"]) for page in pages(api, last["previous"], "previous")] == [2, 2]
    fed = [[e for e in page["results"] if e["type"] == "variable.set"] for page in pages(api, "events/")]
    assert [[event["instance_id"] for event in page] for page in fed] == [["k0", "k1"], ["k2", "k3"], ["k4"]]


def test_a_page_does_not_read_what_it_leaves_for_the_next(api, engine):
    engine.publish(CHARGE)
    for number in range(30):
        engine.start("charge", f"c{number}", {"scan": SCAN})
    for ask in (
        lambda: api.get("instances/"),
        lambda: api.get("events/"),
        lambda: api.post("jobs/fetch/", {"handlers": ["payments.charge"], "limit": 50}),
    ):
        tracemalloc.start()
        try:
            assert ask()["results"]
            assert tracemalloc.get_traced_memory()[1] < 25 * len(SCAN)
        finally:
            tracemalloc.stop()
    assert len(api.list("attempts/?outcome=running")) == 2


def test_one_instances_history_comes_in_pages_and_a_document_has_a_limit(api, engine, monkeypatch):
    engine.publish(REVIEW)
    instance = engine.start("review", "a")
    for number in range(5):
        instance.set_variable("scan", f"{number}{SCAN}")
    found = [page["results"] for page in pages(api, "instances/a/events/")]
    assert len(found) == 3
    assert [event["number"] for page in found for event in page] == [e.number for e in instance.events()]
    monkeypatch.setattr(records, "MAX_BYTES", PAGE_BYTES)
    assert "call export() in Python" in api.get("instances/a/export/", 409)["detail"]


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time")
def test_large_rows_that_commit_late_come_in_pages_too(committed):
    committed.deploy(REVIEW)
    start = committed.engine.start
    with uncommitted(lambda: start("review", "latest")):
        with uncommitted(lambda: [start("review", f"late{n}", {"scan": SCAN}) for n in range(5)]):
            start("review", "early")
            cursor = feed.head()
        entries, cursor = feed.read(cursor)
    start("review", "new")
    seen = [ids(entries)]
    while entries.more:
        entries, cursor = feed.read(cursor)
        seen.append(ids(entries))
    assert seen == [["late0", "late1"], ["late2", "late3"], ["late4"], ["latest", "new"]]
