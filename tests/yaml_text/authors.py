"""Seeded authors, who write a definition in a style of their own, comment on it and edit it."""

import copy
import json
import os
import re
from itertools import count

import yaml

from tests.support.random_models import as_yaml, random_document
from workflow_engine import ProcessDefinition
from workflow_engine.definition.yaml.writer import dump

SEEDS = range(int(os.environ.get("INTERLOCK_MERGE_SEEDS", "12")))

STYLES = [
    lambda data: dump([data]),
    lambda data: yaml.safe_dump(data, sort_keys=False),
    lambda data: yaml.safe_dump(data, sort_keys=True, indent=4, default_flow_style=None, width=50),
    lambda data: json.dumps(data, indent=2) + "\n",
    lambda data: "---\n" + as_yaml(data),
]


def process(seed, size=10):
    text = ProcessDefinition.from_yaml(as_yaml(random_document(seed, size))).to_yaml()
    return yaml.safe_load(text)


def table(random):
    rules = [{"when": [f"< {n * 10}", random.choice("abc")], "then": [f"r{n}"]} for n in range(1, 7)]
    return {"id": "price", "inputs": ["amount", {"expression": "tier"}], "outputs": ["size"], "rules": rules}


def commented(text, random, word="note"):
    """Adds comments and blank lines anywhere, except inside a value."""
    data, numbers, lines = yaml.safe_load(text), count(), text.splitlines()
    for place in sorted(random.sample(range(len(lines)), min(6, len(lines))), reverse=True):
        line, note = lines[place], f"# {word} {next(numbers)}."
        indent = re.match(" *", line)[0]
        changed = random.choice([[f"{line}   {note}"], [indent + note, line], ["", note, line]])
        tried = [*lines[:place], *changed, *lines[place + 1 :]]
        try:
            lines = tried if yaml.safe_load("\n".join(tried)) == data else lines
        except yaml.YAMLError:
            continue
    return "\n".join(lines) + "\n"


def comments(text):
    return sorted(re.findall(r"# \w+ \d+\.", text))


def edited(data, random, who, edits=2):
    data = copy.deepcopy(data)
    for number in range(edits):
        (_edit_table if "rules" in data else _edit_process)(data, random, f"{who}{number}")
    return data


def _edit_process(data, random, word):
    scope = random.choice([data, *(node for node in data["nodes"] if node.get("edges"))])
    nodes, edges = scope["nodes"], scope["edges"]
    node, place = random.choice(nodes), random.randrange(len(edges))
    match random.randrange(7):
        case 0:
            node["label"] = random.choice([word, f"{word}, or: #1", f"{word}\n\nand more", "1.10"])
        case 1:
            node["description"] = word
        case 2:
            nodes.insert(random.randrange(len(nodes)), {"id": word, "kind": "task"})
            if isinstance(edges[place], str):
                edges[place] = edges[place].replace(" -> ", f" -> {word} -> ", 1)
        case 3 if node["kind"].endswith("task") and json.dumps(nodes).count(f'"{node["id"]}"') == 1:
            nodes.remove(node)
            pairs = [pair for edge in edges for pair in _pairs(edge)]
            edges[:] = [edge for edge, ends in pairs if node["id"] not in ends] or edges
            if any(node["id"] in ends for edge in edges for _, ends in _pairs(edge)):
                nodes.append(node)
        case 4:
            edges.append(edges.pop(place))
        case 5:
            (_, (source, target)), *rest = _pairs(edges[place])
            own = edges[place] if isinstance(edges[place], dict) else {"source": source, "target": target}
            edges[place : place + 1] = [own | {"label": word}, *(edge for edge, _ in rest)]
        case _:
            data.setdefault("variables", []).append({"name": word})


def _pairs(edge):
    if isinstance(edge, dict):
        return [(edge, (edge["source"], edge["target"]))]
    names = edge.split(" -> ")
    return [(f"{a} -> {b}", (a, b)) for a, b in zip(names, names[1:], strict=False)]  # noqa: RUF007


def _edit_table(data, random, word):
    rules = data["rules"]
    place = random.randrange(len(rules))
    match random.randrange(6):
        case 0:
            rules[place]["then"] = [word]
        case 1:
            rules.insert(
                place, {"when": [f"{word}_{n}" for n, _ in enumerate(data["inputs"])], "then": [word]}
            )
        case 2:
            del rules[place]
        case 3:
            rules.append(rules.pop(place))
        case 4:
            data["inputs"].insert(1, word)
            for rule in rules:
                rule["when"].insert(1, "-")
        case _:
            rules[place]["description"] = word
