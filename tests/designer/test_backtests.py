"""What the Publish dialog is told of a backtest."""

import pytest
from django.db import connection

from designer.models import DecisionDraft, Draft
from tests.support.claims import MEANER, STRICTER, make_history
from workflow_engine import WorkflowEngine
from workflow_engine.queries import backtests, visibility

CALLER = """
id: caller
nodes: [{id: call, kind: call_activity, process: claim, inputs: {amount: 7654}}]
variables: [{name: fee, type: number, default_value: 3}]
"""


@pytest.fixture(autouse=True)
def _history(desk, monkeypatch):
    make_history(WorkflowEngine.durable())
    monkeypatch.setattr(backtests, "STEP_SECONDS", 0)


def backtest(desk, draft):
    """Takes all the steps, and returns the last result and the listed instances."""
    base, place, instances = draft.get_absolute_url().removeprefix("/designer/"), None, []
    while True:
        step = desk.post(f"{base}backtest", revision=draft.revision, place=place)
        instances += step["instances"]
        if not (place := step["place"]):
            return step["result"], instances


def test_the_totals_groups_counts_and_sums_are_those_of_all_steps(desk):
    draft = desk.upload(STRICTER)
    assert desk.post(f"{draft.pk}/review")["hasHistory"]
    result, instances = backtest(desk, draft)
    assert [result[it] for it in ("same", "changed", "stopped", "skipped")] == [1, 4, 2, 0]
    amounts = {
        (group["stopped"], group["sums"]["amount"]["before"][0][0]): [
            it["instance"] for it in instances if it["key"] == group["key"]
        ]
        for group in result["groups"]
    }
    assert amounts == {(2, "1300"): ["claim-700", "claim-600"], (0, "250"): ["claim-200", "claim-50"]}
    assert result["sums"]["amount"]["before"] == [["3550", ""]]
    counts = {it["title"]: (it["before"], it["after"], it["stopped"]) for it in result["elements"]}
    assert counts["Approve"] == (1, 3, 2) and counts["Large? → Approve"] == (1, 3, 0)
    assert counts["Pay"] == (4, 2, 0) and counts["File a copy"] == (4, 0, 0)
    elements = {it["id"]: it for it in result["elements"]}
    assert elements["pay"]["within"] == ["settle"] and not elements["file"]["inDraft"]


def test_a_step_only_reads_even_where_requests_are_transactions(desk, monkeypatch):
    draft = desk.upload(STRICTER)
    monkeypatch.setitem(connection.settings_dict, "ATOMIC_REQUESTS", True)
    statements = []
    with connection.execute_wrapper(lambda run, sql, *rest: statements.append(sql) or run(sql, *rest)):
        backtest(desk, draft)
    assert {sql.split()[0] for sql in statements} == {"SELECT", "WITH"}
    assert not any("FOR UPDATE" in sql for sql in statements)


def test_a_decision_has_its_rules_with_their_counts(desk):
    desk.send_file(MEANER)
    result, _ = backtest(desk, DecisionDraft.objects.latest("pk"))
    assert [(it["when"], it["before"], it["after"], it["trend"]) for it in result["tables"][0]["rules"]] == [
        (["< 10"], 1, 0, "never"),
        (["[10..1000]"], 3, 4, "more"),
        (["> 1000"], 1, 1, "same"),
    ]
    [(change, _)] = result["changedSums"]["paid"]["change"]
    assert float(change) == -5 and result["titles"] == {"claim": "Claim"}


def test_no_step_is_taken_for_a_changed_draft_or_with_the_totals_of_another_step(desk):
    draft = desk.upload(STRICTER)
    path, revision = f"{draft.pk}/backtest", draft.revision
    first = desk.post(path, revision=revision)["place"]
    second = desk.post(path, revision=revision, place=first)["place"]
    desk.post(path, 400, revision=revision, place=first | {"summary": second["summary"]})
    desk.edit(draft, "500", "400")
    assert desk.post(path, revision=revision, place=second) == {"outdated": True}
    desk.post(path, 400, revision=draft.revision, place=second)


def test_nothing_of_a_hidden_process_is_counted_summed_or_named(desk, monkeypatch):
    engine = WorkflowEngine.durable()
    engine.publish(CALLER)
    engine.start("caller", "caller-1")
    hidden, caller = desk.upload(STRICTER), desk.upload(CALLER.replace("7654", "1"))
    desk.send_file(MEANER)
    monkeypatch.setattr(visibility, "visible_processes", lambda user: frozenset({"caller"}))
    desk.post(f"{hidden.pk}/backtest", 404, revision=hidden.revision)
    for draft in (Draft.objects.get(pk=caller.pk), DecisionDraft.objects.latest("pk")):
        result, instances = backtest(desk, draft)
        assert result["same"] + result["changed"] == 0 and not result["variables"]
        assert not any(word in str([result, instances]).lower() for word in ("claim", "7654"))
    decision = DecisionDraft.objects.latest("pk")
    assert not desk.post(f"decisions/{decision.pk}/review")["hasHistory"]
