"""Limits, and seeded fuzzing: whatever a file holds, only our own errors come out."""

import copy
import random
import re
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from lxml import etree

from tests.definition.every_key import WORDS, every_key
from tests.definition.samples import EXAMPLES, bpmn
from workflow_engine.definition import ProcessDefinition, limits, merge_into_bpmn
from workflow_engine.definition.model import Timer
from workflow_engine.definition.schedule import Schedule
from workflow_engine.errors import DefinitionError, InvalidInput

ROUNDS = 160


def nested(opening, closing, depth, innermost=""):
    return opening * depth + innermost + closing * depth


OVERSIZED = {
    "bytes in a file": lambda: "#" * (limits.MAX_FILE_SIZE + 1),
    "values, aliases expanded": lambda: (
        "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))
    ),
    "characters, aliases expanded": lambda: f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 200}]",
    "levels of nesting": lambda: nested("[", "]", 500),
    "100 levels": lambda: "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200)),
    "levels in a value": lambda: f"id: p\nvariables: [{{name: a, default_value: {nested('[', ']', 40)}}}]",
    "30 levels": lambda: bpmn(f'<endEvent id="e" interlock:output="{nested("[", "]", 40)}"/>'),
    "nodes and edges": lambda: "id: p\nedges: [a" + " -> a" * 30_000 + "]",
    "20,000 nodes": lambda: bpmn("<task/>" * 20_001),
    "subprocesses inside": lambda: "id: p\n" + "nodes: " + nested("[{kind: subprocess, nodes: ", "}]", 40),
    "30 subprocesses": lambda: bpmn(nested("<subProcess>", "</subProcess>", 40)),
    "processes in a file": lambda: "id: p\n---\n" * 201,
    "too large": lambda: f"id: p\nvariables: [{{name: a, default_value: {'9' * 5000}}}]",
    "references expanded": lambda: bpmn(
        "<startEvent><eventDefinitionRef>c</eventDefinitionRef></startEvent>" * 200,
        f'<conditionalEventDefinition id="c"><condition>{"x" * 100_000}</condition>'
        "</conditionalEventDefinition>",
    ),
    "No anchor": lambda: "id: &a [*a]",
    "not well-formed": lambda: bpmn(nested("<a>", "</a>", 5000)),
}


@pytest.mark.parametrize("words", OVERSIZED)
def test_input_past_a_limit_is_refused_by_name(words):
    with pytest.raises(DefinitionError, match=words):
        ProcessDefinition.from_source(OVERSIZED[words]())


@pytest.mark.parametrize("entry", ["{id: n#, kind: task, colour: red}", "{id: n#, kind: service_task}"])
def test_checking_stops_after_enough_errors(entry):
    nodes = ", ".join(entry.replace("#", str(n)) for n in range(limits.MAX_ERRORS + 50))
    with pytest.raises(DefinitionError) as raised:
        ProcessDefinition.from_yaml(f"id: p\nnodes: [{nodes}]")
    assert len(raised.value.problems) == limits.MAX_ERRORS


def test_entities_are_refused(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for entities in (
        f'<!ENTITY e9 SYSTEM "{(tmp_path / "private.txt").as_uri()}">',
        f'<!ENTITY e0 "ha">{laughs}',
    ):
        with pytest.raises(DefinitionError, match="DOCTYPE"):
            ProcessDefinition.from_bpmn(
                f"<!DOCTYPE d [{entities}]>" + bpmn("<documentation>&e9;</documentation>")
            )


def exercise(source):
    """Whether the source could be read. What can be read can also be checked and converted."""
    try:
        definition = ProcessDefinition.from_source(source)
    except DefinitionError:
        return False
    assert all(problem.message for each in (definition, *definition.companions) for problem in each.problems)
    converted = ProcessDefinition.from_yaml(definition.to_yaml(), strict=False)
    assert converted.graph.nodes.keys() == definition.graph.nodes.keys()
    ProcessDefinition.from_bpmn(merge_into_bpmn(converted, definition.to_bpmn()))
    return True


def damaged_text(text, chance):
    parts = re.findall(r"\w+|\W", text)
    for _ in range(chance.randint(1, 3)):
        parts[chance.randrange(len(parts))] = chance.choice(
            [chance.choice(parts), chance.choice(WORDS), "", "[]"]
        )
    return "".join(parts)


def damaged_tree(xml, chance):
    root = etree.fromstring(xml.encode())
    for _ in range(chance.randint(1, 6)):
        element, other = chance.choices(list(root.iter("*"))[1:], k=2)
        value = chance.choice([*WORDS[:-5], "", "-1", "${a", *other.attrib.values(), other.get("id", "")])
        match chance.randrange(5):
            case 0:
                element.tag = other.tag
            case 1:
                element.append(copy.deepcopy(other))
            case 2:
                element.text = value
            case 3:
                element.attrib.pop(chance.choice([*element.attrib, "id"]), None)
            case _:
                element.set(chance.choice([*element.attrib, *other.attrib, "id"]), value)
    return etree.tostring(root)


def sample(chance):
    return chance.choice([*EXAMPLES.values(), every_key(chance.randrange(1000))])


def test_damaged_yaml():
    chances = map(random.Random, range(ROUNDS))
    assert 0 < sum(exercise(damaged_text(sample(chance), chance)) for chance in chances) < ROUNDS


def test_damaged_bpmn():
    readable = 0
    for chance in map(random.Random, range(ROUNDS // 2)):
        xml = ProcessDefinition.from_source(sample(chance)).to_bpmn()
        readable += exercise(damaged_tree(xml, chance)) + exercise(damaged_text(xml, chance))
    assert ROUNDS // 2 < readable < ROUNDS


def test_damaged_timers():
    now, fired = datetime(2030, 3, 31, tzinfo=UTC), 0
    texts = ["R3/2030-01-31T09:00:00+01:00[Europe/Berlin]/P1M", "R/PT5M/2031-01-01", "0 */5 9-17 L * MON#2"]
    texts += ["P1Y2M3DT4H5.5S", "9999-12-31T23:59:59-12:00", "0001-01-01T00:00+12:00", "1h 30m", "5 4 * * 5L"]
    for chance in map(random.Random, range(ROUNDS * 12)):
        letters = list(chance.choice(texts))
        letters[chance.randrange(len(letters))] = chance.choice([*"0159RPTLW/-*,#?@[. \0", "", "9" * 11])
        key = chance.choice(["duration", "date", "cycle", "cron"])
        with suppress(InvalidInput):
            schedule = Schedule(
                Timer(**{key: "".join(letters)}, zone=chance.choice([None, "America/Havana"]))
            )
            schedule.first(now)
            if following := schedule.following(now, now):
                assert following > now
                fired += 1
    assert fired
