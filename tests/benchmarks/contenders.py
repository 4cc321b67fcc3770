"""One engine on one workload, in a process of its own. Prints a line of JSON."""

import json
import os
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from xml.sax.saxutils import escape

from tests.benchmarks import workloads

SECONDS = 2
QUEUED = 500
AMOUNT = {"amount": 100}


def _sqlite_bytes(cursor):
    pages, size = (cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size"))
    return pages * size


def interlock(stack, workload, mode):
    """Returns a function that runs some instances and says how many, and one that measures the store."""
    size = int
    if not mode.startswith("memory"):
        stack.enter_context(workloads.site())
        from django.db import connection

        if connection.vendor == "sqlite":
            size = lambda: _sqlite_bytes(connection.cursor())  # noqa: E731
    engine = workloads.engine(durable=not mode.startswith("memory"), inline=mode.endswith("inline"))

    def one():
        instance = engine.start(workload, variables=AMOUNT)
        if workload == "w2":
            instance.complete_task("wait")
        return 1

    def queued():
        for _ in range(QUEUED):
            one()
        engine.run_until_idle()
        return QUEUED

    return queued if mode == "once" else one, size


def _spiff_xml(workload):
    tags = {"service_task": "scriptTask", "start": "startEvent", "end": "endEvent", "user_task": "userTask"}
    definition, parts = workloads.definition(workload), []
    for node in definition.nodes:
        tag = tags.get(node.kind, node.kind.replace("_g", "G"))
        defaults = "".join(f' default="{e.id}"' for e in definition.graph.outgoing[node.id] if e.default)
        parts.append(
            f'<{tag} id="{node.id}"{defaults}>{"<script>work()</script>" * bool(node.handler)}</{tag}>'
        )
    for edge in definition.edges:
        condition = (
            f"<conditionExpression>{escape(edge.condition)}</conditionExpression>" if edge.condition else ""
        )
        parts.append(
            f'<sequenceFlow id="{edge.id}" sourceRef="{edge.source}" targetRef="{edge.target}">'
            f"{condition}</sequenceFlow>"
        )
    process = f'<process id="{workload}" isExecutable="true">{"".join(parts)}</process>'
    return f'<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">{process}</definitions>'


def spiff(stack, workload, mode):
    from SpiffWorkflow import TaskState
    from SpiffWorkflow.bpmn import BpmnWorkflow, parser, script_engine, serializer

    reader = parser.BpmnParser()
    reader.add_bpmn_str(_spiff_xml(workload))
    spec = reader.get_spec(workload)
    scripts = script_engine.PythonScriptEngine(script_engine.TaskDataEnvironment({"work": workloads.work}))
    codec = serializer.BpmnWorkflowSerializer()
    database = sqlite3.connect(
        f"{stack.enter_context(tempfile.TemporaryDirectory())}/db", isolation_level=None
    )
    database.executescript(
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE saved (state TEXT)"
    )

    def one():
        row = None

        def save():
            nonlocal row
            if mode != "memory":
                text = codec.serialize_json(flow)
                row = database.execute(
                    "REPLACE INTO saved (rowid, state) VALUES (?, ?)", (row, text)
                ).lastrowid

        def go_on():
            each = (lambda task: hasattr(task.task_spec, "script") and save()) if mode == "every" else None
            flow.do_engine_steps(did_complete_task=each)
            save()

        flow = BpmnWorkflow(spec, script_engine=scripts)
        flow.get_next_task(state=TaskState.READY).data.update(AMOUNT)
        go_on()
        if workload == "w2":
            if row:
                flow = codec.deserialize_json(
                    database.execute("SELECT state FROM saved WHERE rowid=?", [row]).fetchone()[0]
                )
                flow.script_engine = scripts
            flow.get_next_task(state=TaskState.READY, manual=True).run()
            go_on()
        return 1

    return one, lambda: _sqlite_bytes(database)


def dbos(stack, workload, mode):
    from dbos import DBOS

    url = os.environ["DATABASE_URL"].replace("postgres:", "postgresql:", 1)
    DBOS(config={"name": "bench", "system_database_url": url, "enable_otlp": False, "log_level": "ERROR"})
    step = DBOS.step()(workloads.work)

    @DBOS.workflow()
    def ten_steps(_):
        for _ in range(10):
            step()

    DBOS.launch()
    stack.callback(DBOS.destroy)
    pool = stack.enter_context(ThreadPoolExecutor(8))
    return lambda: len(list(pool.map(ten_steps, range(40)))), int


def measure(contender, workload, mode):
    with ExitStack() as stack:
        some, size = {"interlock": interlock, "spiff": spiff, "dbos": dbos}[contender](stack, workload, mode)
        some()
        workloads.calls.clear()
        count, before, began, cpu = 0, size(), time.perf_counter(), time.process_time()
        while time.perf_counter() - began < SECONDS:
            count += some()
        seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
        assert len(workloads.calls) == count * workloads.CALLS[workload]
        return {"per_s": count / seconds, "cpu_ms": 1000 * cpu / count, "bytes": (size() - before) / count}


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:])))
