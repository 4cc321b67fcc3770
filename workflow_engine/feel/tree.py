"""The syntax tree. Brackets leave no node of their own."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any


class Node:
    def children(self) -> Iterator["Node"]:
        for value in vars(self).values():
            for member in value if isinstance(value, tuple) else (value,):
                if isinstance(member, Node):
                    yield member

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in the order of the text."""
        pending: list[Node] = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(list(node.children())))


@dataclass(frozen=True)
class Type:
    name: str
    arguments: tuple["Type", ...] = ()
    keys: tuple[str, ...] = ()
    """For `context<a: number>`: the key of each argument."""


@dataclass(frozen=True)
class Literal(Node):
    value: Any
    """None, bool, Decimal or str."""


@dataclass(frozen=True)
class TemporalLiteral(Node):
    text: str


@dataclass(frozen=True)
class Name(Node):
    name: str
    text: str = field(default="", compare=False)
    """As written, with any backticks."""


@dataclass(frozen=True)
class Path(Node):
    base: Node
    name: str
    text: str = field(default="", compare=False)


@dataclass(frozen=True)
class Filter(Node):
    base: Node
    selector: Node


@dataclass(frozen=True)
class Call(Node):
    function: Node
    arguments: tuple[Node, ...]
    names: tuple[str, ...] = ()
    """Empty for positional arguments."""


@dataclass(frozen=True)
class Negation(Node):
    operand: Node


@dataclass(frozen=True)
class Arithmetic(Node):
    operator: str
    left: Node
    right: Node


@dataclass(frozen=True)
class Comparison(Node):
    operator: str
    left: Node
    right: Node


@dataclass(frozen=True)
class Logic(Node):
    operator: str
    """`and` or `or`."""
    operands: tuple[Node, ...]


@dataclass(frozen=True)
class Between(Node):
    value: Node
    low: Node
    high: Node


@dataclass(frozen=True)
class In(Node):
    value: Node
    tests: tuple[Node, ...]


@dataclass(frozen=True)
class InstanceOf(Node):
    value: Node
    type: Type


@dataclass(frozen=True)
class If(Node):
    condition: Node
    then: Node
    otherwise: Node


@dataclass(frozen=True)
class Iteration(Node):
    name: str
    source: Node
    end: Node | None = None
    """Set in `i in source..end`."""


@dataclass(frozen=True)
class Loop(Node):
    keyword: str
    """`for`, `some` or `every`."""
    iterations: tuple[Iteration, ...]
    body: Node


@dataclass(frozen=True)
class ListLiteral(Node):
    items: tuple[Node, ...]


@dataclass(frozen=True)
class ContextLiteral(Node):
    keys: tuple[str, ...]
    values: tuple[Node, ...]


@dataclass(frozen=True)
class Interval(Node):
    start: Node
    end: Node
    start_included: bool
    end_included: bool


@dataclass(frozen=True)
class UnaryComparison(Node):
    operator: str
    operand: Node


@dataclass(frozen=True)
class FunctionLiteral(Node):
    parameters: tuple[str, ...]
    types: tuple[Type | None, ...]
    body: Node


@dataclass(frozen=True)
class Tests(Node):
    """Unary tests of the input `?`. None at all is the `-` that matches anything."""

    tests: tuple[Node, ...]
    negated: bool = False
