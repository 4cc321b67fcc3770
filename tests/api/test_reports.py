"""Reports, their tables and event logs over REST."""

from urllib.parse import quote

import pytest
from asgiref.sync import async_to_sync
from django.test import AsyncClient

from tests.event_logs.conftest import rows_in, traces_in
from tests.reports.ledger import Office, use_clock
from workflow_engine.event_logs import formats, reading
from workflow_engine.queries import report_tables, visibility
from workflow_engine.reports import reporting

CALLS = """
id: a/b
nodes: [{id: call, kind: call_activity, process: called}]
---
{id: called, nodes: [{id: work, kind: task}]}
"""


@pytest.fixture
def office(database, monkeypatch):
    use_clock(database, monkeypatch)
    office = Office(database, 1)
    for fate in (None, None, "terminate", None, None, "running"):
        office.claim(fate)
    return office


def table(api, query):
    response = api.send("GET", f"report-tables/claims/?last=12m&{query}")
    assert (response.status_code, response["Content-Type"]) == (200, "text/csv; charset=utf-8")
    return rows_in(response.getvalue())


def test_json_and_csv_give_the_ledgers_figures_and_their_instances(api, office, monkeypatch):
    monkeypatch.setattr(report_tables, "CHUNK", 2)
    report = api.get("reports/claims/?last=12m&by=variable:region")
    whole, *groups = table(api, "by=variable:region")
    assert [it["value"] for it in groups] == [it["value"] for it in report["rows"]] != []
    for row, line in zip([report, *report["rows"]], [whole, *groups], strict=True):
        own = [it for it in office.ledger if row is report or it.region == row["value"]]
        completed = [it for it in own if it.ended and it.outcome[0] == "completed"]
        for name, expected in {"started": own, "completed": completed}.items():
            count = row["figures"][name]
            assert count["number"] == int(line[name]) == len(expected)
            listed = api.get(f"{row['instances_url']}&figure={quote(count['figure'])}")
            assert {it["id"] for it in listed["results"]} == {it.id for it in expected}
        longest = max((it.seconds for it in completed), default=None)
        assert line["cycle_time_p95_seconds"] == ("" if longest is None else str(longest))

    slowest = sorted((it for it in office.ledger if it.ended and it.outcome[1]), key=lambda it: -it.seconds)
    first = api.get(f"{report['instances_url']}&figure=slowest&limit=3")
    assert (first["total"], len(first["results"])) == (4, 3)
    for found in (
        first["results"] + api.list(first["next"]),
        table(api, "table=instances&figure=slowest"),
        table(api, "table=slowest"),
    ):
        assert [it["id"] for it in found] == [it.id for it in slowest]
    for name, count, expected in [
        ("steps", "done", [it["done"] for it in report["steps"]]),
        ("paths", "instances", [it["count"] for it in report["paths"]]),
        ("outcomes", "instances", [it["count"] for it in report["figures"]["outcomes"]]),
        ("over-time", "ended", [it["ended"] for it in report["figures"]["columns"]]),
    ]:
        assert (
            [int(it[count]) for it in table(api, f"table={name}")] == [it["number"] for it in expected] != []
        )
    traces = traces_in(api.send("GET", "event-logs/claims/").getvalue())
    assert [(it["id"], it["outcome"]) for it in report["slowest"]] == [
        (it.id, traces[it.id]["outcome"]) for it in slowest
    ]


def test_csv_says_what_is_rounded_or_purged(api, office, monkeypatch):
    [before] = table(api, "")
    office.pass_time(1)
    office.world.engine.purge("0s")
    [after] = table(api, "")
    assert (before["purged_instances_in_report"], after["purged_instances_in_report"]) == ("0", "5")
    assert (before["duration_tolerance"], after["ended"]) == ("0", "5")
    [left] = table(api, "table=instances&figure=started")
    assert (left["id"], left["purged_instances_left_out"]) == ("claim-5", "5")
    monkeypatch.setattr(reporting, "MOST_EXACT", 0)
    assert table(api, "")[0]["duration_tolerance"] == "0.01"


def test_wrong_parameters_are_refused_before_anything_is_sent(api, database):
    Office(database, 1)
    for path, words in {
        "reports/claims/?from=2030-01-01&last=3d": "not both",
        "report-instances/claims/": "'figure' is needed",
        "report-tables/claims/?table=nothing": "no table 'nothing'",
        "report-tables/claims/?table=instances": "together",
        "report-tables/claims/?table=instances&figure=nothing": "figure",
        "event-logs/claims/?format=json": "'xes' or 'csv'",
        "event-logs/claims/?from=2030-01-02&to=2030-01-01": "before it begins",
        "event-logs/claims/?from=0001-01-01": "`from` must be a date",
    }.items():
        assert words in api.get(path, 400)["detail"]
    api.get("event-logs/nothing/", 404)


def test_an_event_log_is_sent_while_it_is_read(api, office, monkeypatch):
    monkeypatch.setattr(reading, "INSTANCES", 1)
    monkeypatch.setattr(formats, "CHUNK", 1)
    read, traces = [], reading.EventLog.traces
    monkeypatch.setattr(reading.EventLog, "traces", lambda log: (read.append(it) or it for it in traces(log)))

    async def under_asgi():
        headers = {"Authorization": f"Token {api.token}"}
        response = await AsyncClient().get("/api/v1/event-logs/claims/?format=csv", headers=headers)
        return [(len(read), chunk) async for chunk in response]

    received = async_to_sync(under_asgi)()
    assert [count for count, chunk in received if chunk] == list(range(7))
    read.clear()
    response = api.send("GET", "event-logs/claims/?format=csv")
    assert [(len(read), chunk) for chunk in response] == received
    day = office.ledger[-1].started.date()
    assert list(traces_in(api.send("GET", f"event-logs/claims/?from={day}&to={day}").getvalue())) == [
        it.id for it in office.ledger if it.started.date() == day
    ]


def test_an_event_log_names_no_instance_of_a_hidden_process(api, database, monkeypatch):
    database.start(CALLS, "caller")

    def relatives(process):
        rows = rows_in(api.send("GET", f"event-logs/{process}/?format=csv").getvalue())
        return [bool(it["called_instance"] or it["case:caller"]) for it in rows]

    for process in ("a/b", "called"):
        assert relatives(process) == [True]
        with monkeypatch.context() as patch:
            patch.setattr(visibility, "visible_processes", lambda _, own=process: frozenset({own}))
            assert relatives(process) == [False]


def test_a_saved_report_is_its_owners_and_may_be_shared(api_as, database, monkeypatch):
    Office(database, 1)
    ada, bob = api_as("viewer", name="ada"), api_as("admin", name="bob")
    new = {"process": "claims", "name": "By version", "parameters": {"last": "12m", "by": "version"}}
    assert "'form'" in ada.post("saved-reports/", new | {"parameters": {"form": "x"}}, 400)["detail"]
    saved = ada.post("saved-reports/", new, 201)
    path = f"saved-reports/{saved['id']}/"
    assert saved["parameters"] == new["parameters"]
    assert (ada.list("saved-reports/"), bob.list("saved-reports/")) == ([saved], [])
    ada.patch(path, {"shared": True})
    assert bob.list("saved-reports/?process=claims") == [saved | {"shared": True, "is_own": False}]
    bob.patch(path, {"name": "Mine"}, 404)
    bob.post(f"{path}remove/", status=404)
    with monkeypatch.context() as patch:
        patch.setattr(visibility, "visible_processes", lambda _: frozenset())
        assert bob.list("saved-reports/") == []
        bob.post("saved-reports/", new, 404)
    ada.post(f"{path}remove/")
    assert ada.list("saved-reports/") == []
