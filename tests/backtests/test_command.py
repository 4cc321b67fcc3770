"""`interlock backtest`."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tests.backtests.drafts import DISCOUNT, ORDER, STRICTER, edited, orders, quotes
from workflow_engine import DecisionDefinition, ProcessDefinition
from workflow_engine.runtime.backtests.summary import Summary
from workflow_engine.store.models import History


class Terminal(StringIO):
    def isatty(self):
        return True


@pytest.fixture
def backtest(database, tmp_path):
    def run(source, *options, encoding="utf-8", stderr=None):
        run.out, run.err = StringIO(), stderr or StringIO()
        (tmp_path / "draft").write_text(source, encoding)
        call_command("interlock_backtest", str(tmp_path / "draft"), *options, stdout=run.out, stderr=run.err)
        return run.out.getvalue()

    return run


def test_the_report_of_a_process(database, backtest):
    orders(database, 10, 20, 30.5, 200)
    lines = backtest(STRICTER, "--sum", "amount").splitlines()
    assert lines[:6] == [
        "Of 4 instances replayed, 2 would have gone differently.",
        "The replay of 2 stopped where history lacks an answer.",
        "Sum of amount: 260.5",
        "",
        "2 at Large? (large): Goes to 'Approve' instead of 'Pay'",
        "  was: Went on to 'Pay'.",
    ]
    assert (lines[7:], backtest.err.getvalue()) == (["  Sum of amount: 50.5", "  o3, o2"], "")
    assert "These are: amount, fee." in backtest(STRICTER, "--sum", "total")

    draft = edited(STRICTER, "Approve", "Prüfen")
    as_bpmn = ProcessDefinition.from_yaml(draft).to_bpmn().replace("UTF-8", "ISO-8859-1")
    printed = json.loads(backtest(as_bpmn, "--json", "--limit", "3", encoding="latin-1"))
    assert printed == database.engine.backtest(draft, limit=3).to_dict()
    assert [list(printed), list(printed["changed"][0])] == [
        ["replayed", "same", "changed", "skipped"],
        ["instance", "node", "was", "now"],
    ]


def test_the_report_of_a_decision(database, backtest):
    quotes(database, 20, 60, 200)
    draft = DecisionDefinition.from_yaml(edited(DISCOUNT, "'>= 10'", "'>= 50'")).to_dmn()
    assert backtest(draft).splitlines()[-5:] == [
        "'Discount' was evaluated 3 times.",
        "                 was     now",
        "  rule 1           0       0  never  amount >= 1000 → 3",
        "  rule 3           2       1  less   amount >= 50 → 1",
        "  no match         0       1",
    ]


def test_fail_on_change(database, backtest):
    assert backtest(ORDER, "--fail-on-change") == "No instance of 'order' was found.\n"
    assert "none to replay" in backtest.err.getvalue()
    orders(database, 20)
    assert "none would have gone differently" in backtest(ORDER, "--fail-on-change")
    with pytest.raises(CommandError, match="1 instance would have gone differently") as failure:
        backtest(STRICTER, "--fail-on-change", "--json")
    assert (failure.value.returncode, len(json.loads(backtest.out.getvalue())["changed"])) == (1, 1)

    for row in History.objects.all():
        History.objects.filter(pk=row.pk).update(events=row.events.replace('"value":5', '"value":7'))
    with pytest.raises(CommandError, match="No instance could be replayed"):
        backtest(ORDER, "--fail-on-change")
    assert "1 skipped: " in backtest.out.getvalue()


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (edited(ORDER, "pay -> done", "pay -> nowhere"), [], r"draft:\d+:\d+: error: .*nowhere"),
        ("", [], "is empty"),
        ("steps: []", [], "neither a process"),
        (ORDER, ["--since", "lately"], "not a duration"),
        (ORDER, ["--limit", "0"], "must be between"),
    ],
    ids=["errors", "empty", "other YAML", "since", "limit"],
)
def test_refusals(backtest, source, options, message):
    with pytest.raises(CommandError, match=message):
        backtest(source, *options)


def test_an_interruption_clears_the_progress_and_prints_no_partial_result(database, backtest, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    orders(database, 20)
    monkeypatch.setattr(Summary, "add", interrupt)
    with pytest.raises(KeyboardInterrupt):
        backtest(STRICTER, "--json", stderr=Terminal())
    assert (backtest.out.getvalue(), backtest.err.getvalue()) == ("", "\r\x1b[KReplayed 0 of 1\r\x1b[K")
