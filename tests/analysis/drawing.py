"""Small processes in few words: `model("start -> fork -> a -> end", a={"kind": "user_task"})`."""

import re

from tests.support.random_models import as_yaml
from workflow_engine import Handler
from workflow_engine.analysis import check
from workflow_engine.definition import ProcessDefinition

KINDS = {
    "start": "start",
    "end": "end",
    "xor": "exclusive_gateway",
    "and": "parallel_gateway",
    "or": "inclusive_gateway",
    "race": "event_based_gateway",
}
TIMER = {"timer": {"duration": "1h"}}


def scope(*chains, **nodes):
    """A node's kind comes from its name (`xor2`, `end_ok`), else from its keys, else it is a task.

    `a -[x > 1]-> b` is a conditional flow and `a -[else]-> b` a default one.
    """
    names, edges = {}, []
    for chain in chains:
        parts = re.split(r" -(?:\[(.*?)\]-)?> ", chain)
        names |= dict.fromkeys(parts[::2])
        for source, condition, target in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            keys = {"default": True} if condition == "else" else {"condition": condition} if condition else {}
            edges.append({"id": f"{source}.{target}", "source": source, "target": target, **keys})
    return {"nodes": [node(name, nodes.get(name, {})) for name in names | nodes], "edges": edges}


def node(name, keys):
    by_keys = "boundary" if "attached_to" in keys else "subprocess" if "nodes" in keys else "task"
    return {"id": name, "kind": KINDS.get(re.split(r"[\d_]", name)[0], by_keys), **keys}


def model(*chains, top=None, **nodes):
    return load({"id": "p", **(top or {}), **scope(*chains, **nodes)})


def load(document):
    return ProcessDefinition.from_yaml(as_yaml(document), strict=False)


def service(handler="work", **keys):
    return {"kind": "service_task", "handler": handler, **keys}


def script(expression, into):
    return {"kind": "script_task", "expression": expression, "into": into}


def found(definition, *codes, handlers=None):
    """The findings with these codes, in a model that has no fault of structure to hide behind."""
    assert [str(problem) for problem in definition.problems if problem.severity == "error"] == []
    served = handlers and {name: Handler(name, print, effect=effect) for name, effect in handlers.items()}
    return [problem for problem in check(definition, served) if problem.code in codes]


def brief(problems):
    return [(problem.severity, problem.code, problem.element) for problem in problems]
