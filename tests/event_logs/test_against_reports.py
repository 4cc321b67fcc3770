"""The event log and the report read the same history apart, and must tell the same of it."""

from datetime import datetime

import pytest

from tests.event_logs.conftest import traces_in
from tests.reports.ledger import report

at = datetime.fromisoformat
SOURCE = """
id: p
nodes:
  - {id: start, kind: start}
  - {id: first, kind: user_task}
  - {id: jump, kind: throw, link: over}
  - {id: land, kind: catch, link: over}
  - {id: broken, kind: service_task, handler: broken}
  - {id: last, kind: user_task}
  - id: aborting
    kind: event_subprocess
    nodes: [{id: timeout, kind: start, timer: {duration: 9d}}, {id: aborted, kind: end}]
    edges: [timeout -> aborted]
edges: [start -> first -> jump, land -> broken -> last]
"""


@pytest.mark.parametrize("renamed_to", ["begin", None])
@pytest.mark.parametrize("is_imported", [False, True])
def test_steps_and_outcomes_agree(database, memory, export, renamed_to, is_imported):
    world = memory if is_imported else database
    world.handle("broken", lambda task: 1 / 0, effect="none")
    instance = world.start(SOURCE)
    world.advance("1h")
    instance.complete_task("first", {}, "ann")
    world.work()
    instance.waive("broken", "Done by hand")
    world.deploy(SOURCE.replace("first", "begin"))
    instance.migrate(2, {"first": renamed_to})
    world.advance("9d")
    if is_imported:
        database.engine.restore(instance.export())

    found, [trace] = (
        report("p", **{"from": "2030-01-01", "to": "2030-01-31"}),
        traces_in(export("p")).values(),
    )
    assert trace["outcome"] == found.figures.outcomes[0].label == "aborted"
    logged = [
        (it["node"], it["concept:name"], (at(it["time:timestamp"]) - at(it["schedule_timestamp"])).seconds)
        for it in trace["events"]
        if it["kind"].endswith("task")
    ]
    reported = [(it.node, it.label, it.duration.mean) for it in found.steps if it.node != "aborting"]
    assert logged == reported == [(renamed_to or "first", renamed_to or "first", 3600)]
