"""Reports money that is used as a number, and amounts that are used without their currency."""

from collections.abc import Iterator
from decimal import Decimal
from typing import TypeGuard

from workflow_engine import feel
from workflow_engine.definition.expressions import all_expressions
from workflow_engine.definition.forms.expressions import all_fields
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import FormField
from workflow_engine.definition.rules.findings import Findings, warning
from workflow_engine.feel import tree

_OF_NUMBERS = {"sum", "min", "max", "mean", "abs"}


def findings(graph: Graph) -> Findings:
    if not (money := _money_fields(graph)):
        return
    trees = []
    for element, key, source in all_expressions(graph):
        try:
            trees.append((element, key, source.strip(), feel.parse(source).tree))
        except feel.FeelError:
            continue  # reported when the definition is read
    parts = {_name(it.base) for *_, root in trees for it in root.walk() if _is_part(it, "currency")}
    for element, key, source, root in trees:
        for name in sorted({_name(it) for it in _numbers(root)} & money.keys()):
            message = f"`{source}` uses the money in '{name}' as a number. Write {name}.amount."
            yield warning("wrong_type", element, key, message)
        amounts = {_name(it.base) for it in root.walk() if _is_part(it, "amount")}
        for name in sorted((amounts & money.keys()) - parts):
            if isinstance(codes := money[name].currency, list) and len(codes) > 1:
                message = (
                    f"`{source}` reads the amount of '{name}', but nothing reads its currency, "
                    f"so 1 {codes[0]} counts as much as 1 {codes[1]}. "
                    f"Test {name}.currency, or give the field one currency."
                )
                yield warning("wrong_type", element, key, message)


def _money_fields(graph: Graph) -> dict[str, FormField]:
    """A name that something else sets too may mean that instead."""
    forms = (graph.process.form, *(node.form for node in graph.nodes.values()))
    fields = [field for form in forms for field in all_fields(form)]
    others = {field.name for field in fields if field.type != "money"}
    for node in graph.nodes.values():
        others |= {node.into or "", *(node.outputs or ())}
        others |= {name for name, value in (node.inputs or {}).items() if value != f"={name}"}
    return {field.name: field for field in fields if field.name and field.name not in others}


def _is_part(node: tree.Node, part: str) -> TypeGuard[tree.Path]:
    return isinstance(node, tree.Path) and node.name == part


def _name(node: tree.Node) -> str:
    """A field may be called `amount`, and then `amount.amount` is its number."""
    return node.name if isinstance(node, tree.Name | tree.Path) and not _is_part(node, "amount") else ""


def _numbers(root: tree.Node) -> Iterator[tree.Node]:
    """Yields what must be a number for the expression to make sense."""
    for node in root.walk():
        match node:
            case tree.Comparison("=" | "!=", left, tree.Literal(Decimal())):
                yield left
            case tree.Comparison("<" | "<=" | ">" | ">=", left, right) | tree.Arithmetic(_, left, right):
                yield from (left, right)
            case tree.Between(value, _, _):
                yield value
            case tree.Call(tree.Name(name), arguments) if name in _OF_NUMBERS:
                yield from arguments
