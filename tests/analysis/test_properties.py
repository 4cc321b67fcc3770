"""Seeded properties: no alarm on sound models, faults found in damaged ones, and no crash on any."""

from random import Random

import pytest

from tests.analysis.drawing import load
from tests.support.corpus import corpus_files
from tests.support.random_models import random_document, random_model
from workflow_engine.analysis import check
from workflow_engine.analysis.moves import Ending
from workflow_engine.analysis.routes import Routes
from workflow_engine.analysis.runs import Runs
from workflow_engine.definition import ProcessDefinition
from workflow_engine.errors import DefinitionError

ADVICE = {"no_timeout", "no_compensation"}
GATEWAYS = ["exclusive_gateway", "parallel_gateway", "inclusive_gateway"]


def scopes(container):
    yield container
    for node in container["nodes"]:
        if "nodes" in node:
            yield from scopes(node)


def assert_is_a_run(graph, trace):
    """Each flow is taken after its source has run, and each node is entered by a flow that was taken."""
    for position, step in enumerate(trace):
        earlier = trace[:position]
        if step in graph.edges:
            assert graph.edges[step].source in earlier
        elif graph.incoming[step] and not graph.nodes[step].instantiate:
            assert any(edge.id in earlier for edge in graph.incoming[step]) or step in set(
                graph.parent.values()
            )


def test_a_seed_always_gives_the_same_model():
    assert random_model(7) == random_model(7) != random_model(8)


@pytest.mark.parametrize("seed", range(60))
def test_sound_models_raise_no_alarm(seed):
    problems = check(ProcessDefinition.from_yaml(random_model(seed)))
    assert [str(problem) for problem in problems if problem.code not in ADVICE] == []


@pytest.mark.parametrize(
    ("was", "becomes", "severity", "code"),
    [
        ("exclusive_gateway", "parallel_gateway", "error", "deadlock"),
        ("parallel_gateway", "exclusive_gateway", "warning", "unsynchronised"),
    ],
)
def test_a_join_of_the_wrong_kind_is_found(was, becomes, severity, code):
    tried = 0
    for seed in range(40):
        document = random_document(seed, size=25)
        joins = [
            node
            for inner in scopes(document)
            # A branch that can end the scope may rightly clear the fault away.
            if not any(n["kind"] == "end" and len(n) > 2 for n in inner["nodes"])
            for node in inner["nodes"]
            if node["kind"] == was and sum(edge["target"] == node["id"] for edge in inner["edges"]) > 1
        ]
        if joins:
            tried += 1
            join = Random(seed).choice(joins)
            join["kind"] = becomes
            definition = load(document)
            problems = [p for p in check(definition) if (p.code, p.element) == (code, join["id"])]
            assert [problem.severity for problem in problems] == [severity], seed
            assert_is_a_run(definition.graph, problems[0].trace)
    assert tried >= 15


def rewired(seed):
    """A small model that is no longer well structured."""
    random, document = Random(seed), random_document(seed, size=10)
    inner = max(scopes(document), key=lambda candidate: len(candidate["edges"]))
    gateways = [node for node in inner["nodes"] if node["kind"] in GATEWAYS]
    for gateway in random.sample(gateways, min(len(gateways), random.randint(0, 2))):
        gateway["kind"] = random.choice(GATEWAYS)
    for edge in random.sample(inner["edges"], random.randint(0, 2)):
        edge["target"] = random.choice(inner["edges"])["target"]
    return document


def every_interleaving(net, limit=3000):
    """Whether any order of steps deadlocks or collides, and what runs; None if there are too many orders."""
    queue = [net.marking(move) for move in net.beginnings]
    seen, stuck, collides, fired = set(queue), False, False, set()
    while queue:
        marking = queue.pop()
        if len(seen) > limit or net.overflows(marking):
            return None
        enabled = list(net.enabled(marking))
        stuck |= not enabled
        for step, taken in enabled:
            collides |= net.collides(step, marking)
            fired.add(step.node.id)
            following = {
                state for _, state in net.fire(step, taken, marking) if not isinstance(state, Ending)
            }
            queue += following - seen
            seen |= following
    return stuck, collides, fired


def test_one_order_of_steps_finds_what_all_orders_do():
    verdicts = []
    for seed in range(150):
        runs = Runs(Routes(load(rewired(seed)).graph))
        for scope, search in runs.searches.items():
            if expected := every_interleaving(search.net):
                stuck, collides, fired = expected
                assert bool(search.stuck) == stuck, seed
                assert bool(search.collisions or runs.fair.get(scope, search).collisions) == collides, seed
                assert stuck or {move.node for move in runs.possible_moves(scope)} == {"", *fired}, seed
                verdicts.append(expected[:2])
    assert min(verdicts.count(verdict) for verdict in [(False, False), (True, False), (False, True)]) >= 5


@pytest.mark.parametrize("seed", range(60))
def test_half_drawn_models_are_checked_without_a_crash(seed):
    random, document = Random(seed), random_document(seed, size=20)
    nodes = [node for inner in scopes(document) for node in inner["nodes"]]
    for _ in range(4):
        inner, node, other = random.choice(list(scopes(document))), *random.sample(nodes, 2)
        match random.randrange(6):
            case 0:
                del inner["nodes"][:1]
            case 1:
                inner["edges"][:] = [edge for edge in inner["edges"] if random.random() < 0.7]
            case 2:
                inner["edges"].append({"source": node["id"], "target": other["id"], "condition": "x >"})
            case 3:
                node["kind"] = other["kind"]
            case 4:
                node[random.choice(["attached_to", "compensated_by", "verifies", "id"])] = other["id"]
            case 5:
                node["requires"] = document["completion"] = [other["id"]]
    definition = load(document)
    problems = check(definition)
    assert set(problems) >= set(definition.problems)
    assert len(set(problems)) - len(set(definition.problems)) == len(problems) - len(definition.problems)


@pytest.mark.parametrize("folder", ["interchange", "drawn", "vendor", "execution"])
def test_the_corpus_is_searched_to_the_end(corpus, folder):
    checked = 0
    for path in corpus_files(f"{folder}/**/*.bpmn"):
        try:
            first = ProcessDefinition.from_bpmn(path.read_bytes())
        except DefinitionError:
            continue
        for definition in (first, *first.companions):
            checked += 1
            for problem in check(definition):
                assert problem.code != "search_incomplete", path
                assert_is_a_run(definition.graph, problem.trace)
    assert checked
