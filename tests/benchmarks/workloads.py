"""W1: ten tasks in a row. W2: a choice, three parallel tasks and a user task. W3: a task for each item."""

import os
import shutil
import tempfile
from contextlib import contextmanager

import yaml

from workflow_engine import Handler, ProcessDefinition, WorkflowEngine

CALLS = {"w1": 10, "w2": 5}
calls = []


def work(*_):
    calls.append(None)


def _process(name, edges, **kinds):
    tasks = [{"id": node, "kind": "service_task", "handler": "work"} for node in kinds.pop("tasks")]
    others = [{"id": node, "kind": kind} for node, kind in {"start": "start", "end": "end", **kinds}.items()]
    return {"id": name, "nodes": tasks + others, "edges": edges}


_TEN = [f"t{number}" for number in range(10)]
_MODELS = {
    "w1": _process("w1", [" -> ".join(["start", *_TEN, "end"])], tasks=_TEN),
    "w2": _process(
        "w2",
        [
            "start -> check -> choose",
            {"source": "choose", "target": "fork", "condition": "amount > 10"},
            {"source": "choose", "target": "rejected", "default": True},
            *(f"fork -> {branch} -> join" for branch in "abc"),
            "join -> wait -> ship -> end",
        ],
        tasks=["check", "a", "b", "c", "ship"],
        choose="exclusive_gateway",
        fork="parallel_gateway",
        join="parallel_gateway",
        wait="user_task",
        rejected="end",
    ),
    "w3": _process("w3", ["start -> each -> end"], tasks=["each"]),
}
_MODELS["w3"]["nodes"][0] |= {"for_each": {"items": "items"}, "inputs": {"item": "=item"}}


def definition(name):
    return ProcessDefinition.from_yaml(yaml.safe_dump(_MODELS[name]))


def engine(*, durable, inline=False, function=work):
    make = WorkflowEngine.durable if durable else WorkflowEngine.in_memory
    made = make(handlers={"work": Handler("work", function, inline=inline)})
    for name in _MODELS:
        made.deploy(definition(name))
    return made


@contextmanager
def site():
    """The stand-alone site's settings in a new folder. DATABASE_URL selects PostgreSQL."""
    import django

    home = tempfile.mkdtemp(prefix="interlock-bench-")
    os.environ.update(INTERLOCK_HOME=home, DJANGO_SETTINGS_MODULE="workflow_engine.site.settings")
    django.setup()
    from workflow_engine.store.schema import migrate

    migrate()
    try:
        yield home
    finally:
        shutil.rmtree(home)
