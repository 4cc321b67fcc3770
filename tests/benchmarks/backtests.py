"""Backtests beside running the same instances in memory, and their peak memory for N and 10 N instances.

    python -m tests.benchmarks.backtests [N]

A backtest's time includes reading the database. On SQLite both sides are timed by the processor's clock, so
other programs do not disturb them. DATABASE_URL selects PostgreSQL, and the wall clock.
"""

import gc
import os
import sys
import time
import tracemalloc
from statistics import median

from tests.benchmarks import workloads
from workflow_engine import Handler, WorkflowEngine
from workflow_engine.decisions import read_definition
from workflow_engine.runtime.backtests.running import BacktestRun
from workflow_engine.runtime.backtests.summary import Summary

ROUNDS = 3
CLOCK = time.perf_counter if os.environ.get("DATABASE_URL") else time.process_time
LEAST_RATIO = 0.5

_RULES = ", ".join(f"{{when: ['< {limit}'], then: [{limit}]}}" for limit in range(20, 220, 20))
TABLE = f"{{id: band, hit_policy: first, inputs: [amount], outputs: [band], rules: [{_RULES}]}}"
DECIDING = """
id: deciding
nodes:
  - {id: decide, kind: business_rule_task, decision: band}
  - {id: book, kind: service_task, handler: work, inputs: {amount: =amount}}
edges: [decide -> book]
"""
CALLING = """
id: calling
nodes:
  - {id: call, kind: call_activity, process: w1, inputs: {amount: =amount}}
  - {id: last, kind: script_task, expression: "{large: amount > 500}"}
edges: [call -> last]
"""


def _with_script(name):
    """A workload that ends by computing a variable, which the draft then changes for a tenth."""
    process = workloads.definition(name).source.replace("id: w", "id: script_w")
    return process.replace("kind: end", "kind: script_task\n  expression: '{large: amount > 500}'")


def _cases():
    """A title, the process to start, the definition, and the edit that changes a tenth of the instances."""
    threshold = ("amount > 500", "amount > 189")
    yield "W1, ten tasks", "script_w1", _with_script("w1"), threshold
    yield (
        "W2, branches and a user task",
        "w2",
        workloads.definition("w2").source,
        ("amount > 10", "amount > 109"),
    )
    yield "W3, 20 items", "script_w3", _with_script("w3"), threshold
    yield "a call of W1", "calling", CALLING, threshold
    yield "a decision", "deciding", TABLE, ("'< 200'", "'< 190'")


def _engine(make, inline):
    engine = make(handlers={"work": Handler("work", lambda task: None, inline=inline)})
    for source in (TABLE, DECIDING, workloads.definition("w1").source, *(case[2] for case in _cases())):
        engine.deploy(read_definition(source))
    return engine


def _run(engine, process, count):
    """Amounts go round from 100 to 199, so that every ten instances have one from each tenth."""
    for first in range(0, count, 100):
        amounts = [100 + n * 10 % 100 + n // 10 % 10 for n in range(first, min(first + 100, count))]
        items = {"items": list(range(20))} if process == "script_w3" else {}
        instances = [engine.start(process, None, {"amount": amount, **items}) for amount in amounts]
        engine.run_until_idle()
        for instance in instances if process == "w2" else ():
            instance.complete_task("wait")
        engine.run_until_idle()


def _backtest(engine, draft, count):
    """As the command does it: it keeps the summary, and writes each changed instance to a file."""
    summary = Summary()
    for outcome in BacktestRun(engine.context, draft, limit=count):
        summary.add(outcome)
    assert summary.replayed == count, summary.reasons
    return summary


def _seconds(function, *arguments):
    gc.collect()
    began = CLOCK()
    function(*arguments)
    return CLOCK() - began


def _peak(function, *arguments):
    gc.collect()
    tracemalloc.start()
    function(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _ratios(title, process, source, edit, count, *, inline):
    durable = _engine(WorkflowEngine.durable, inline)
    _run(durable, process, count)
    drafts = [read_definition(text) for text in (source, source.replace(*edit))]
    assert [_backtest(durable, draft, count).changed for draft in drafts] == [0, count // 10]
    rounds = [
        [
            _seconds(_run, _engine(WorkflowEngine.in_memory, inline), process, count),
            *(_seconds(_backtest, durable, draft, count) for draft in drafts),
        ]
        for _ in range(ROUNDS)
    ]
    own, *rates = (count / median(times) for times in zip(*rounds, strict=True))
    ratios = [median(times[0] / times[which] for times in rounds) for which in (1, 2)]
    cells = "".join(f"{rate:11,.0f} {ratio:5.2f}x" for rate, ratio in zip(rates, ratios, strict=True))
    print(f"{title:30}{'inline' if inline else 'once':8}{own:10,.0f}{cells}", flush=True)
    return ratios


def _memory(count):
    durable = _engine(WorkflowEngine.durable, inline=True)
    _run(durable, "w2", 10 * count)
    draft = read_definition(workloads.definition("w2").source.replace("amount > 10", "amount > 109"))
    for size in (count, 10 * count):
        peak = _peak(_backtest, durable, draft, size)
        print(f"peak memory for {size:,} of W2: {peak / 1e6:.1f} MB", flush=True)


def main(count):
    print(f"{count:,} instances; instances a second, and the median ratio of {ROUNDS} rounds")
    print(f"{'':30}{'handlers':8}{'in memory':>10}{'unchanged':>18}{'a tenth changed':>18}")
    with workloads.site():
        ratios = [
            it for inline in (True, False) for case in _cases() for it in _ratios(*case, count, inline=inline)
        ]
        _memory(count)
    return int(min(ratios) < LEAST_RATIO)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 500))
