"""Costly work is done a little at a time, or refused."""

import itertools
import threading

import pytest
from django.db import connection

from tests.runtime.test_worker import done, working
from workflow_engine import DecisionDefinition, DecisionError, ProcessDefinition, WorkflowEngine
from workflow_engine.feel import budget, expression
from workflow_engine.runtime.transactions import limits
from workflow_engine.store.database import locks

COSTLY = 'string length(string join(for i in 1..{} return text, ""))'
"""Steps that take no time: building a string is paid for by its length."""
TEXT = "x" * 45_000
MANY = (
    "{id: many, nodes: [{id: a, kind: service_task, handler: slow, for_each: {count: 6, sequential: true}}]}"
)


@pytest.fixture
def seconds(monkeypatch):
    """The time that transactions go by. The handler `slow` takes one second."""
    now = [0.0]
    monkeypatch.setattr(limits, "monotonic", lambda: now[0])
    return now


def with_slow_handler(world, seconds):
    world.handle("slow", lambda task: seconds.insert(0, seconds[0] + 1), inline=True)
    world.deploy(MANY)
    return WorkflowEngine.durable(handlers=world.handlers)


def transactions(instance):
    return len(instance.engine.context.store.instances.history(instance.id, 0, 1000))


def test_a_command_ends_when_its_time_is_up(committed, seconds):
    engine = with_slow_handler(committed, seconds)
    instance = engine.start("many")
    assert (instance.state, len(committed.calls)) == ("running", 2)
    engine.run_until_idle()
    assert (instance.state, len(committed.calls), transactions(instance)) == ("completed", 6, 2)


def test_a_slow_inline_handlers_token_still_gets_to_its_next_wait(committed, seconds):
    committed.handle("slow", lambda task: seconds.insert(0, 60), inline=True)
    nodes = "{id: a, kind: service_task, handler: slow}, {id: b, kind: user_task}"
    process = committed.deploy(f"{{id: p, nodes: [{nodes}], edges: [a -> b]}}")
    assert WorkflowEngine.durable(handlers=committed.handlers).start(process).tasks()


def test_on_a_clock_of_its_own_an_engine_does_not_go_by_the_processors_speed(database, seconds):
    with_slow_handler(database, seconds)
    assert database.engine.start("many").state == "completed"


def test_long_runs_take_turns_in_a_worker(committed, seconds):
    engine = with_slow_handler(committed, seconds)
    instances = [engine.start("many", id) for id in "ab"]
    with working(engine):
        done(*instances)
    assert "".join(task.instance_id for task in committed.calls) == "aabb" + "ab" * 4


def test_the_commands_of_a_bulk_request_share_one_deadline(committed, seconds):
    engine = with_slow_handler(committed, seconds)
    with limits.applied(deadline=3):
        instances = [engine.start("many") for _ in range(5)]
    assert len(committed.calls) == 3
    engine.run_until_idle()
    assert {instance.state for instance in instances} == {"completed"}


def test_costly_expressions_end_a_transaction_on_any_clock(world):
    node = (
        f"{{id: a, kind: script_task, expression: '{COSTLY.format(100)}', into: n, for_each: {{count: 20}}}}"
    )
    instance = world.engine.start(world.deploy(f"{{id: p, nodes: [{node}]}}"), None, {"text": TEXT})
    world.work()
    assert (instance.state, transactions(instance)) == ("completed", 3)


def test_the_expressions_of_a_step_share_a_budget(memory):
    def start(count):
        inputs = ", ".join(f"v{n}: '={COSTLY.format(100)}'" for n in range(count))
        return memory.start(
            f"{{id: p, nodes: [{{id: a, kind: user_task, inputs: {{{inputs}}}}}]}}", text=TEXT
        )

    assert not start(10).incidents()
    assert "one step need more than 4,000,000 steps together" in start(20).incidents()[0].message


def table(cells):
    rules = "".join(f"  - {{when: ['{cell}'], then: [1]}}\n" for cell in cells)
    return f"id: d\nhit_policy: collect\ninputs: [{{expression: n}}]\noutputs: [{{name: y}}]\nrules:\n{rules}"


def test_the_cells_of_a_table_share_a_budget():
    def decide(count):
        cells = [f"< {COSTLY.format(100)} + {n}" for n in range(count)]
        return DecisionDefinition.from_yaml(table(cells)).evaluate({"n": 1, "text": TEXT}).value

    assert decide(5) == [1] * 5
    with pytest.raises(DecisionError, match=r"rule 8.*the decision need more than 2,000,000 steps together"):
        decide(10)


def test_the_checks_work_out_no_costly_constant(memory, monkeypatch):
    spent, execute = [], expression._execute

    def counting(code, frame, run):
        try:
            return execute(code, frame, run)
        finally:
            spent.append(budget.current.get().spent if budget.current.get() else 2_000_000 - run.steps)

    monkeypatch.setattr(expression, "_execute", counting)
    costly = "sum(for i in 1..100000 return i)"
    process = f"""
    id: p
    variables: [{{name: n, default_value: 1}}]
    nodes: [{{id: g, kind: exclusive_gateway}}, {{id: a, kind: end}}, {{id: b, kind: end}}]
    edges: [{{source: g, target: a, condition: "n > {costly}"}}, {{source: g, target: b, default: true}}]
    """
    for found in (ProcessDefinition.from_yaml(process), DecisionDefinition.from_yaml(table([f"< {costly}"]))):
        assert not [problem for problem in memory.engine.check(found) if problem.severity == "error"]
    assert 0 < max(spent) < 1_000


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL queues those who wait for a lock")
def test_a_long_run_lets_other_writers_have_sqlites_lock(committed, monkeypatch):
    class Time:
        """Each transaction seems to take long, and there seems to be no time between two."""

        ticks = itertools.accumulate(itertools.cycle([0, 0, 0.6]))
        pauses = []
        monotonic = staticmethod(ticks.__next__)
        sleep = staticmethod(pauses.append)

    def write():
        for _ in range(7):
            with committed.engine.context.store.transaction():
                pass
        connection.close()

    monkeypatch.setattr(locks, "time", Time)
    (thread := threading.Thread(target=write)).start()
    thread.join()
    assert Time.pauses == [pytest.approx(locks.GAP)] * 3
    assert locks.GAP > 0.1, "SQLite's waiters try every 0.1 s"
