"""Which names an expression binds itself, and which it takes from outside."""

from collections.abc import Iterator
from dataclasses import dataclass

from workflow_engine.feel import tree
from workflow_engine.feel.tree import Node

INPUT = "?"


@dataclass(frozen=True)
class Scope:
    bound: frozenset[str] = frozenset()
    in_filter: bool = False
    """In a filter any name may be a key of the item, which only the data can tell."""

    def binding(self, *names: str) -> "Scope":
        return Scope(self.bound.union(names), self.in_filter)


def scoped_children(node: Node, scope: Scope) -> Iterator[tuple[Node, Scope]]:
    """Yields each child with the scope that it is evaluated in. These are FEEL's scoping rules."""
    match node:
        case tree.Filter():
            yield node.base, scope
            yield node.selector, Scope(scope.bound | {"item"}, in_filter=True)
        case tree.Loop():
            for iteration in node.iterations:
                yield iteration, scope
                scope = scope.binding(iteration.name)
            yield node.body, scope.binding("partial") if node.keyword == "for" else scope
        case tree.ContextLiteral():
            whole = scope.binding(*node.keys)
            for key, value in zip(node.keys, node.values, strict=True):
                # A function runs later, so it can call itself and the entries after it.
                yield value, whole if isinstance(value, tree.FunctionLiteral) else scope
                scope = scope.binding(key)
        case tree.FunctionLiteral():
            yield node.body, scope.binding(*node.parameters)
        case tree.In():
            yield node.value, scope
            yield from ((test, scope.binding(INPUT) if uses_input(test) else scope) for test in node.tests)
        case _:
            yield from ((child, scope) for child in node.children())


def uses_input(test: Node) -> bool:
    if isinstance(test, tree.In):
        return uses_input(test.value)
    return test == tree.Name(INPUT) or any(map(uses_input, test.children()))


@dataclass(frozen=True)
class Reference:
    """A free name, with the longest path that is read from it."""

    name: str
    text: str
    node: Node
    in_filter: bool
    called: bool = False


def references(node: Node, scope: Scope) -> Iterator[Reference]:
    root, text = node, ""
    while isinstance(root, tree.Path):
        text = f".{root.text}{text}"
        root = root.base
    if isinstance(root, tree.Name):
        if root.name not in scope.bound:
            yield Reference(root.name, root.text + text, node, scope.in_filter)
        return
    for child, inner in scoped_children(node, scope):
        if isinstance(node, tree.Call) and child is node.function and isinstance(child, tree.Name):
            if child.name not in scope.bound:
                yield Reference(child.name, child.text, node, scope.in_filter, called=True)
        else:
            yield from references(child, inner)
