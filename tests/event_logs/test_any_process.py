"""Event logs of random processes, and of what earlier releases stored, agree with the engine."""

import json
import os
import re
from collections import Counter, defaultdict

import pytest

from tests.core import random_runs
from tests.event_logs.conftest import traces_in
from tests.stored.test_formats import read

SEEDS = range(int(os.environ.get("INTERLOCK_SEEDS", "1")))
LIFECYCLE = re.compile(
    r"(schedule (assign (reassign )*)?)?"
    r"(withdraw |manualskip |pi_abort |(start )?complete |start (\w+_abort )?)?"
)


def check(engine, export, process):
    plain, full = (traces_in(export(process, "log.xes", *it)) for it in ((), ("--lifecycle",)))
    for name, trace in full.items():
        instance, words = engine.instance(name), defaultdict(str)
        for event in trace["events"]:
            words[event["concept:instance"]] += event["lifecycle:transition"] + " "
        assert [it for it in words.values() if not LIFECYCLE.fullmatch(it)] == []
        if instance.state.ended:
            assert [it for it in words.values() if it.split()[-1] in ("schedule", "assign", "start")] == []
        times = [event["time:timestamp"] for event in trace["events"]]
        assert times == sorted(times)
        graph = instance.definition.graph
        assert Counter(it["node"] for it in plain[name]["events"] if it["kind"].endswith("task")) == Counter(
            it.node_id
            for it in instance.events()
            if it.type == "activity.completed" and graph.nodes[it.node_id].kind.endswith("task")
            if it.node_id not in graph.listeners and it.data.get("role") not in ("body", "undo")
            if it.data.get("outcome") != "waived"
        )
    return set(plain)


@pytest.mark.parametrize("seed", [4 + 3 * it for it in SEEDS])
def test_a_random_run(database, export, seed):
    definition = random_runs.model(seed, 25, calls=True)
    player, _ = random_runs.play(definition, seed)
    database.engine.restore(player.instance.export())
    assert check(database.engine, export, definition.id) == {player.instance.id}


def test_instances_of_the_first_format(database, export):
    stored = [json.loads(line) for line in read(1, "exports.jsonl").splitlines()]
    for document in stored:
        database.engine.restore(document)
    instances = [it["instance"] for document in stored for it in document["instances"]]
    processes = {it["definition_id"] for it in instances}
    found = [name for process in processes for name in check(database.engine, export, process)]
    assert sorted(found) == sorted(it["id"] for it in instances)
