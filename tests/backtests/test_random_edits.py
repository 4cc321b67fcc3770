"""Random edits of random models. INTERLOCK_SEEDS=100 tries more."""

import os
from copy import deepcopy
from random import Random

import pytest

from tests.core import random_runs
from tests.support.random_models import as_yaml, random_document
from workflow_engine import ProcessDefinition


def scopes(scope):
    yield scope
    for node in scope["nodes"]:
        yield from scopes(node) if "nodes" in node else ()


def insert(document, number, kind):
    """Puts a node on a flow, and returns the ends of that. It leaves the flows to events alone."""
    flows = [
        (scope, edge)
        for scope in scopes(document)
        for edge in scope["edges"]
        if next(it for it in scope["nodes"] if it["id"] == edge["target"])["kind"]
        not in ("catch", "receive_task")
    ]
    scope, edge = flows[number % len(flows)]
    ends = edge["source"], edge["target"]
    scope["nodes"].append({"id": "inserted", "kind": kind})
    scope["edges"].append({"source": "inserted", "target": edge["target"]})
    edge["target"] = "inserted"
    return ends


@pytest.mark.parametrize("seed", range(int(os.environ.get("INTERLOCK_SEEDS", 3))))
def test_an_inserted_step_changes_just_the_instances_that_come_by(seed):
    document, random = random_document(seed, 15), Random(seed)
    definition = ProcessDefinition.from_yaml(as_yaml(document))
    player, _ = random_runs.play(definition, seed)
    flows = (
        definition.graph.edges[it.data["edge"]] for it in player.instance.events() if it.type == "flow.taken"
    )
    taken = {(edge.source, edge.target) for edge in flows}

    for kind in ("exclusive_gateway", "task", "user_task"):
        draft = deepcopy(document)
        source, target = insert(draft, random.randrange(1000), kind)
        for number, edge in enumerate(edge for scope in scopes(draft) for edge in scope["edges"]):
            edge["id"] = f"renamed_{number}"
        result = player.engine.backtest(as_yaml(draft))
        is_changed = kind != "exclusive_gateway" and (source, target) in taken
        assert (result.replayed, [it["node"] for it in result.changed]) == (1, [source] * is_changed), (
            result.changed
        )
