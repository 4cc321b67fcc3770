"""What the event log says of each kind of instance and step."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from django.contrib.auth.models import Group

from tests.event_logs.conftest import column, rows_in, traces_in
from workflow_engine import TaskRefused
from workflow_engine.event_logs import reading
from workflow_engine.event_logs.reading import EventLog
from workflow_engine.store.database import histories

NAME, TRANSITION = "concept:name", "lifecycle:transition"
CLAIM = """
id: claim
lanes: [{id: office, label: Back office}]
nodes:
  - {id: filed, kind: start, label: Filed}
  - id: review
    kind: user_task
    label: Review
    lane: office
    groups: [clerks]
    listeners: [{event: end, outputs: {seen: true}}]
  - {id: late, kind: boundary, attached_to: review, timer: 2d, label: Too late}
  - {id: choice, kind: exclusive_gateway}
  - {id: pay, kind: service_task, label: Pay, handler: pay, retry: {max_retries: 1}}
  - {id: paid, kind: end, label: Paid}
  - {id: lapsed, kind: end, label: Lapsed}
edges: [filed -> review -> choice -> pay -> paid, late -> lapsed]
"""
NESTED = """
id: nested
nodes:
  - {id: start, kind: start}
  - id: each
    kind: subprocess
    label: Each item
    for_each: {items: "[7, 8]", sequential: true}
    nodes:
      - {id: in, kind: start}
      - {id: inner, kind: script_task, label: Check, expression: item, into: last}
      - {id: out, kind: end}
    edges: [in -> inner -> out]
  - {id: outer, kind: task, label: Check}
  - {id: call, kind: call_activity, label: Claim, process: claim}
  - {id: end, kind: end}
edges: [start -> each -> outer -> call -> end]
"""


@pytest.fixture
def claims(database, user_with):
    """An instance in each state. The first is claimed after 1 hour, handed on after 2, and done after 3."""
    for name in ("ada", "bob"):
        user_with("participant", name=name).groups.add(Group.objects.get_or_create(name="clerks")[0])
    engine = database.engine

    def pay(task):
        if len(database.calls) == 1:
            raise TaskRefused("Busy")

    database.handle("pay", pay, effect="none")
    paid, stopped = (database.start(CLAIM, name) for name in ("paid", "stopped"))
    database.start(CLAIM, "lapsed")
    task = paid.tasks()[0].id
    database.advance("1h")
    engine.claim_task(task, "ada")
    stopped.terminate("Filed twice")
    database.advance("1h")
    engine.assign_task(task, "bob")
    database.advance("1h")
    paid.complete_task("review", actor="bob")
    database.advance("3d")
    database.start(CLAIM, "running")
    engine.create("claim", "created")


def test_each_instance_is_a_trace_of_its_completed_steps(claims, export):
    traces = traces_in(export("claim"))
    assert {name: (it["state"], it.get("outcome"), column(it, NAME)) for name, it in traces.items()} == {
        "paid": ("completed", "Paid", ["Filed", "Review", "Pay", "Paid"]),
        "stopped": ("terminated", "Terminated", ["Filed", "Instance terminated"]),
        "lapsed": ("completed", "Lapsed", ["Filed", "Too late", "Lapsed"]),
        "running": ("running", None, ["Filed"]),
        "created": ("created", None, ["Instance created"]),
    }
    filed, review, pay, paid = traces["paid"]["events"]
    began = datetime.fromisoformat(traces["paid"]["started_at"])
    times = (review[key] for key in ("schedule_timestamp", "start_timestamp", "time:timestamp"))
    assert [(datetime.fromisoformat(it) - began) / timedelta(hours=1) for it in times] == [0, 2, 3]
    assert [review[f"org:{it}"] for it in ("resource", "group", "role")] == ["bob", "clerks", "Back office"]
    assert (pay["attempts"], pay["node"], pay.get("org:resource")) == ("2", "pay", None)
    assert (filed["time:timestamp"], paid["time:timestamp"]) == tuple(
        traces["paid"][key] for key in ("started_at", "ended_at")
    )
    assert list(traces_in(export("claim", "log.xes", "--since", "1d"))) == ["running", "created"]


def test_the_lifecycle_has_the_standards_transitions(claims, export):
    traces = traces_in(export("claim", "log.xes", "--lifecycle"))
    assert column(traces["paid"], NAME, TRANSITION, "org:resource") == [
        *("Filed complete -", "Review schedule -", "Review assign ada", "Review reassign bob"),
        *("Review start bob", "Review complete bob", "Pay schedule -", "Pay start -", "Pay complete -"),
        "Paid complete -",
    ]
    assert len(set(column(traces["paid"], "concept:instance"))) == 4
    assert column(traces["lapsed"], TRANSITION)[1:3] == ["schedule", "withdraw"]
    assert column(traces["stopped"], TRANSITION) == ["complete", "schedule", "pi_abort", "complete"]
    assert column(traces["running"], TRANSITION) == ["complete", "schedule"]


def test_csv_says_what_xes_says_however_little_is_read_at_a_time(claims, export, monkeypatch):
    expected = [
        {f"case:{key}": it for key, it in trace.items() if key not in ("events", "types")} | event
        for trace in traces_in(export("claim", "log.xes", "--lifecycle")).values()
        for event in trace["events"]
    ]
    monkeypatch.setattr(reading, "INSTANCES", 2)
    monkeypatch.setattr(histories, "ROWS", 2)
    rows = rows_in(export("claim", "log.csv", "--lifecycle"))
    assert [{key: it for key, it in row.items() if it} for row in rows] == expected


def test_subprocesses_are_flattened_and_called_instances_have_their_own_traces(database, export):
    database.deploy(CLAIM)
    caller = database.start(NESTED, "caller")
    database.advance("3d")
    trace, [called] = traces_in(export("nested"))["caller"], traces_in(export("claim")).values()
    assert column(trace, "position", NAME, "subprocess", "item") == [
        *("1 start - -", "2 Check (inner) Each item 1", "3 Check (inner) Each item 2"),
        *("4 Check (outer) - -", "5 Claim - -", "6 end - -"),
    ]
    assert trace["events"][4]["called_instance"] == called[NAME] == caller.children()[0].process_id
    assert called["caller"] == "caller"


def test_a_migrated_step_is_one_step_and_a_node_has_one_name(database, export):
    database.handle("pay")
    instance = database.start(CLAIM.replace("    groups: [clerks]\n", ""), "moved")
    database.deploy(CLAIM.replace("review", "check").replace("Review", "Check").replace("Filed", "Received"))
    instance.migrate(2, {"review": "check"}, reason="Renamed")
    instance.move_token("check", "pay", "Not needed")
    database.work()
    trace = traces_in(export("claim", "log.xes", "--lifecycle"))["moved"]
    assert column(trace, NAME, TRANSITION, "version")[:3] == [
        *("Received complete 1", "Check schedule 2", "Check withdraw 2")
    ]


def test_variables_keep_their_types_and_text_stays_text(database, export):
    text = '=1+1 <&"\x0b\n一'
    database.start(
        CLAIM.replace("Filed", '"@Filed"'),
        "a",
        **{"state": "mine", "variable_state": 1, "concept:name": "other", "note": text, "ok": False},
        loss=-5,
        rate=0.5,
        exact=Decimal("0.12345678901234567890123"),
        huge=10**20,
        day=date(2030, 1, 2),
        at=datetime(2030, 1, 2, 3, tzinfo=UTC),
        span=timedelta(hours=1),
        items=[1],
        nothing=None,
        record={"a": 1},
        essay="x" * 201,
    )
    trace, [row] = traces_in(export("claim"))["a"], rows_in(export("claim", "log.csv"))
    first = list(trace).index("at")
    assert {key: (trace["types"][key], trace[key]) for key in list(trace)[first:-2]} == {
        "at": ("date", "2030-01-02T03:00:00.000+00:00"),
        "variable_concept:name": ("string", "other"),
        "day": ("date", "2030-01-02T00:00:00.000+00:00"),
        "exact": ("float", "0.12345678901234567890123"),
        "huge": ("float", "100000000000000000000"),
        "loss": ("int", "-5"),
        "note": ("string", '=1+1 <&"\ufffd\n一'),
        "ok": ("boolean", "false"),
        "rate": ("float", "0.5"),
        "span": ("string", "PT1H"),
        "variable_state": ("string", "mine"),
        "variable_variable_state": ("int", "1"),
    }
    assert trace["state"] == row["case:state"] == "running"
    assert [row[NAME], row["case:note"], row["case:loss"]] == ["'@Filed", "'" + trace["note"], "-5"]


def test_an_instance_that_is_purged_meanwhile_is_left_out_whole(claims, database, monkeypatch):
    monkeypatch.setattr(histories, "ROWS", 1)
    traces = EventLog("claim").traces()
    assert next(traces).attributes[NAME] == "paid"
    database.engine.purge("1h")
    database.start(CLAIM, "later")
    assert [it.attributes[NAME] for it in traces] == ["running", "created"]


def test_an_error_end_event_is_the_outcome_of_a_failed_instance(database, export):
    database.start(CLAIM.replace("label: Lapsed", "label: Lapsed, error: LAPSED"), "a")
    database.advance("3d")
    trace = traces_in(export("claim"))["a"]
    assert trace["outcome"] == "Failed: Lapsed"
    assert column(trace, NAME) == ["Filed", "Too late", "Lapsed", "Instance failed"]


def test_an_imported_instance_keeps_the_tasks_of_a_version_that_is_not_here(database, memory, export):
    source = "{id: p, nodes: [{id: OLD, kind: user_task}, {id: next, kind: user_task}], edges: [OLD -> next]}"
    instance = memory.start(source, "a")
    instance.complete_task("OLD")
    memory.deploy(source.replace("OLD", "new"))
    instance.migrate(2, {"OLD": None}, reason="Replaced")
    database.engine.restore(instance.export())
    assert column(traces_in(export("p"))["a"], NAME) == ["OLD"]
