"""What one of the databases cannot store is treated alike on all of them, at every way in."""

import json
import random
from decimal import Decimal

import pytest

from tests.definition.samples import bpmn
from workflow_engine import BpmnError, DefinitionError, TaskRefused, WorkflowError
from workflow_engine.runtime.maintenance import search

TEXTS = ["a\0b", "a\ud800b"]
NUMBERS = [float("nan"), float("inf"), Decimal("NaN"), Decimal("1e999"), 10**5000]
LONG = "".join(map(chr, random.Random(0).choices(range(0x4E00, 0x9FFF), k=3000)))
"""It does not compress, and so does not fit in an entry of a PostgreSQL index."""

WAITING = """
id: waiting
nodes:
  - {id: fork, kind: parallel_gateway}
  - {id: ask, kind: user_task}
  - {id: job, kind: service_task, handler: outside}
  - {id: lost, kind: service_task, handler: lost}
  - {id: nap, kind: catch, timer: 1h}
edges: [fork -> ask, fork -> job, fork -> lost, fork -> nap]
"""

VALUES = [
    "engine.start('waiting', None, {'a': [X]})",
    "engine.send_message('m', 'k', {'a': X})",
    "engine.send_signal('s', {'a': X})",
    "engine.complete_task(task, {'a': X})",
    "engine.jobs.complete(job, X)",
    "engine.jobs.throw(job, 'CODE', variables={'a': X})",
    "instance.set_variable('a', {'b': X})",
    "instance.set_variable('a', 1, expected_version=X)",
    "instance.complete_task('ask', {'a': X})",
    "instance.settle(lost, 'succeeded', 'seen', X)",
]
NAMES = [
    "engine.start(X)",
    "engine.start('waiting', X)",
    "engine.start('waiting', None, {X: 1})",
    "engine.start('waiting', actor=X)",
    "engine.deploy(instance.definition, actor=X)",
    "engine.deployment(X)",
    "engine.deployment('waiting', X)",
    "engine.decision(X)",
    "engine.instance(X)",
    "engine.instance_of(X)",
    "engine.send_message(X)",
    "engine.send_message('m', X)",
    "engine.send_message('m', 'k', message_id=X)",
    "engine.send_message('m', 'k', ttl=X)",
    "engine.send_signal(X)",
    "engine.task(X)",
    "engine.claim_task(task, X)",
    "engine.assign_task(task, X)",
    "engine.acknowledge(X)",
    "engine.retry_incident(X)",
    "engine.pause(handler=X)",
    "engine.unpause(process=X)",
    "engine.jobs.fetch([X], 'worker')",
    "engine.jobs.fetch(['outside'], X)",
    "engine.jobs.heartbeat(job, X)",
    "engine.jobs.complete(X)",
    "engine.jobs.throw(job, X)",
    "instance.suspend(actor=X)",
    "instance.set_variables({'a': 1}, scope=X)",
    "instance.attempt(X)",
    "instance.complete_task(X)",
    "instance.retry(X)",
    "instance.fire_timer(X)",
    "instance.move_timer('nap', X)",
    "instance.add_token(X)",
    "instance.migrate(X)",
    "instance.migrate(1, {'ask': X})",
]
REMARKS = [
    "engine.deploy(instance.definition, note=X)",
    "engine.pause(handler='h', reason=X)",
    "instance.terminate(X)",
    "instance.set_variables({'a': 1}, reason=X)",
    "instance.settle(lost, 'failed', X)",
    "instance.waive('lost', X)",
    "instance.cancel_token('ask', X)",
    "instance.fire_timer('nap', X)",
]
ON_THE_DATABASE = [
    "engine.batches.create(X, [])",
    "engine.batches.create('suspend', [X])",
    "engine.batches.create('suspend', [], actor=X)",
    "engine.batches.create('suspend', [], reason=X)",
    "engine.batches.create('suspend', filters={'text': X})",
    "engine.batches.create('set_variables', [], arguments={'variables': {'a': X}})",
    "engine.batches.get(X)",
    "engine.purge(X)",
]


def raising(error):
    def handler(task):
        raise error

    return handler


def waiting(world):
    world.handle("lost", raising(TimeoutError()))
    engine, instance = world.engine, world.start(WAITING)
    return {
        "engine": engine,
        "instance": instance,
        "task": instance.tasks()[0].id,
        "job": engine.jobs.fetch(["outside"], "worker")[0].attempt_id,
        "lost": instance.stages()["lost"].attempts[0].id,
    }


def not_refused(calls, values, names):
    found = []
    for call in calls:
        for number, value in enumerate(values):
            try:
                eval(call, {**names, "X": value})
                found.append(f"{call} took value {number}")
            except WorkflowError:
                pass
            except Exception as error:
                found.append(f"{call} with value {number}: {error!r:.100}")
    return found


@pytest.mark.parametrize(
    ("calls", "values"),
    [(VALUES, TEXTS + NUMBERS), (NAMES, [*TEXTS, LONG, *NUMBERS[:-1]]), (REMARKS, TEXTS)],
    ids=["values", "names", "remarks"],
)
def test_a_caller_is_refused_and_nothing_changes(world, calls, values):
    names = waiting(world)
    before = names["instance"].export()
    assert not_refused(calls, values, names) == []
    assert names["instance"].export() == before


def test_a_batch_is_refused(database):
    assert not_refused(ON_THE_DATABASE, TEXTS, waiting(database)) == []


def test_a_search_finds_nothing(database):
    engine, instance = database.engine, database.start(WAITING, a="a")
    for text in (*TEXTS, LONG):
        for name in ("definition", "node", "id", "text", "variable", "parent", "incident"):
            assert list(search.instances(**{name: text})) == []
        assert engine.deployments(text) == engine.decisions(text) == []
        assert instance.get_variable(text) is None
    assert list(instance.events(after=10**30)) == []
    assert not_refused(["engine.batches.get(X)"], [10**30], {"engine": engine}) == []


def test_the_largest_names_and_numbers_come_back_exactly(world):
    name = "".join(map(chr, random.Random(0).choices(range(0x20000, 0x2A000), k=255)))
    source = "{id: p, nodes: [{id: hear, kind: catch, message: {name: =name, key: name}}]}"
    numbers = {"whole": 10**99 + 1, "large": 1e308, "small": 5e-324}
    instance = world.start(source, name, name=name)
    world.engine.send_message(name, name, {name: numbers}, message_id=name, actor=name)
    world.work()
    assert (instance.state, instance.get_variable(name)) == ("completed", numbers)


CALL = "{id: p, nodes: [{id: pay, kind: service_task, handler: pay, retry: {max_retries: 3}}]}"


@pytest.mark.parametrize("inline", [False, True], ids=["worker", "inline"])
def test_a_handlers_effect_is_neither_lost_nor_repeated(world, inline):
    results = [{"a": value} for value in TEXTS + NUMBERS] + [{name: 1} for name in (*TEXTS, LONG)]
    functions = [lambda task, result=result: result for result in results]
    functions += [raising(BpmnError(text)) for text in TEXTS]
    functions += [raising(BpmnError("CODE", variables=results[0])), raising(ValueError(*TEXTS, 10**5000))]
    source = CALL.replace("3", "0") if inline else CALL
    for function in functions:
        world.calls.clear()
        world.handle("pay", function, inline=inline)
        [attempt] = world.start(source).stages()["pay"].attempts
        # An inline handler's work is rolled back with its savepoint.
        assert (attempt.outcome, len(world.calls)) == ("failed" if inline else "unknown", 1)
        assert attempt.error


def test_the_text_of_a_failure_is_escaped(world):
    for error in (RuntimeError("a\0\ud800"), TaskRefused("a\0\ud800"), BpmnError("CODE", "a\0\ud800")):
        world.handle("pay", raising(error))
        assert r"a\0\ud800" in world.start(CALL).stages()["pay"].attempts[0].error
    names = waiting(world)
    world.engine.jobs.error(names["job"], "a\0", "\ud800")
    assert names["instance"].attempt(names["job"]).error == r"a\0"


COMPUTED = [
    "{id: a, kind: script_task, expression: 'X'}",
    "{id: a, kind: script_task, expression: 'context put({}, X, 1)'}",
    "{id: a, kind: user_task, assignee: '=X'}",
    "{id: a, kind: user_task, groups: '=[X]'}",
    "{id: a, kind: catch, message: {name: m, key: 'X'}}",
    "{id: a, kind: throw, signal: '=X'}",
    "{id: a, kind: call_activity, process: '=X'}",
]


def test_an_expression_gives_an_incident(world):
    literals = [r'"a\u0000"', "10 ** 400"]
    for node in COMPUTED:
        for value in literals if node is COMPUTED[0] else [literals[0], "long"]:
            instance = world.start(f"{{id: p, nodes: [{node.replace('X', value)}]}}", long=LONG)
            assert [incident.kind for incident in instance.incidents()] == ["expression"], (node, value)


WRITTEN = [
    "{id: X, nodes: [{id: a, kind: task}]}",
    "{id: p, nodes: [{id: X, kind: task}]}",
    "{id: p, variables: [{name: X, default_value: 1}], nodes: [{id: a, kind: task}]}",
    "{id: p, nodes: [{id: a, kind: service_task, handler: X}]}",
    "{id: p, nodes: [{id: a, kind: script_task, expression: '1', into: X}]}",
    "{id: p, nodes: [{id: a, kind: task, outputs: {? X : 1}}]}",
    "{id: p, nodes: [{id: a, kind: task, for_each: {count: 1, into: X}}]}",
    "{id: p, nodes: [{id: a, kind: start, message: X}]}",
    "{id: p, nodes: [{id: a, kind: start, signal: X}]}",
]
SHOWN = [
    "{id: p, name: X, nodes: [{id: a, kind: task}]}",
    "{id: p, nodes: [{id: a, kind: user_task, label: X}]}",
    "{id: p, nodes: [{id: a, kind: end, output: [X]}]}",
    "{id: d, inputs: [a], outputs: [b], rules: [{when: [1], then: [X]}]}",
]


def test_a_definition_is_refused(world):
    escaped = [json.dumps(text) for text in TEXTS]
    sources = [source.replace("X", text) for source in WRITTEN + SHOWN for text in TEXTS + escaped]
    sources += [source.replace("X", f'"{LONG}"') for source in WRITTEN]
    for number in ("1e999", "9" * 200):
        sources += [SHOWN[2].replace("X", number), WRITTEN[2].replace("1", number)]
    sources.append(bpmn(f"<endEvent id='e' interlock:output='{'9' * 200}'/>"))
    taken = []
    for source in sources:
        try:
            world.engine.publish(source)
            taken.append(ascii(source.replace(LONG, "LONG")[-150:]))
        except DefinitionError:
            pass
    assert taken == []


def test_an_attribute_whose_json_cannot_be_stored_is_text(world):
    for written in (*map(json.dumps, TEXTS), "NaN", "1e999"):
        world.engine.publish(bpmn(f"<endEvent id='e' interlock:output='{written}'/>"))
        assert list(world.engine.start("p").outputs()) == [written]
