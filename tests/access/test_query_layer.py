"""Pages and REST do not reach behind the query layer. Import-linter checks their imports; this, the rest."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = ("monitor", "designer", "workflow_engine/api", "workflow_engine/forms")
OTHERS_PRIVATE = {"_asdict", "_default_manager", "_fields", "_make", "_meta", "_replace", "_request"}
"""Python, Django and DRF document these, despite the underscore."""
UNFILTERED = {"deployment", "deployments", "instance_of", "missed_messages", "pauses", "instance"}
"""The engine's reading methods, which take no user."""
QUERYSETS = {"search.instances", "visibility.instances", "tasks.queryset", "evidence.matching"}
QUERYSETS |= {"instances.matching", "instances.read_run", "instances.summaries"}


def offences(source):
    for node in ast.walk(ast.parse(source)):
        if not isinstance(node, ast.Attribute) or (owner := ast.unparse(node.value)) in ("self", "cls"):
            continue
        is_engine = owner in ("call.engine", "WorkflowEngine.durable()")
        is_private = node.attr[0] == "_" and node.attr[1] != "_" and node.attr not in OTHERS_PRIVATE
        is_unfiltered = is_engine and node.attr in UNFILTERED
        if node.attr == "context" or is_private or is_unfiltered or ast.unparse(node) in QUERYSETS:
            yield f"{node.lineno}: {ast.unparse(node)}"


@pytest.mark.parametrize(
    "source",
    [
        "call.engine.context.store",
        "instance._read(question)",
        "WorkflowEngine.durable().instance(id)",
        "call.engine.deployment(id)",
        "search.instances()",
    ],
)
def test_the_check_finds_each_kind_of_offence(source):
    assert list(offences(source))


def test_no_page_or_route_reaches_behind_the_queries():
    files = [it for name in PACKAGES for it in (ROOT / name).rglob("*.py") if "migrations" not in it.parts]
    assert files
    assert [
        f"{it.relative_to(ROOT)}:{found}" for it in files for found in offences(it.read_text("utf-8"))
    ] == []
