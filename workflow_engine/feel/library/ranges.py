"""Functions that relate points and ranges to each other, and that read a range from text."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from workflow_engine.feel import tree
from workflow_engine.feel.comparing import order
from workflow_engine.feel.errors import FeelSyntaxError, Undefined, excerpt
from workflow_engine.feel.functions import BUILT_INS, NullArgument, built_in, define
from workflow_engine.feel.kinds import Range
from workflow_engine.feel.library.dates import CONSTRUCTORS
from workflow_engine.feel.parser import read
from workflow_engine.feel.run import Run
from workflow_engine.feel.temporal_text import read_temporal

_POINT = "number|string|date|time|date and time|days and time duration|years and months duration"
_PP, _PR, _RP, _RR = (
    f"point1: {_POINT}, point2: {_POINT}",
    f"point: {_POINT}, range: range",
    f"range: range, point: {_POINT}",
    "range1: range, range2: range",
)


@dataclass(frozen=True)
class _Layout:
    """The order of each end of the first range against each end of the second."""

    starts: int
    ends: int
    start_to_end: int
    end_to_start: int


_RELATIONS: dict[str, tuple[Callable[[_Layout], bool], tuple[str, ...]]] = {
    "before": (lambda x: x.end_to_start < 0, (_PP, _PR, _RP, _RR)),
    "after": (lambda x: x.start_to_end > 0, (_PP, _PR, _RP, _RR)),
    "meets": (lambda x: x.end_to_start == 0, (_RR,)),
    "met by": (lambda x: x.start_to_end == 0, (_RR,)),
    "overlaps": (lambda x: x.start_to_end <= 0 <= x.end_to_start, (_RR,)),
    "overlaps before": (lambda x: x.starts < 0 <= x.end_to_start and x.ends <= 0, (_RR,)),
    "overlaps after": (lambda x: x.start_to_end <= 0 < x.ends and x.starts >= 0, (_RR,)),
    "finishes": (lambda x: x.ends == 0 and x.starts >= 0, (_PR, _RR)),
    "finished by": (lambda x: x.ends == 0 and x.starts <= 0, (_RP, _RR)),
    "includes": (lambda x: x.starts <= 0 <= x.ends, (_RP, _RR)),
    "during": (lambda x: x.ends <= 0 <= x.starts, (_PR, _RR)),
    "starts": (lambda x: x.starts == 0 and x.ends <= 0, (_PR, _RR)),
    "started by": (lambda x: x.starts == 0 and x.ends >= 0, (_RP, _RR)),
    "coincides": (lambda x: x.starts == 0 and x.ends == 0, (_PP, _RR)),
}

_End = tuple[Any, int]


def _ends(value: Any) -> tuple[_End, _End]:
    """Each end with a tie-breaker: an excluded end lies just inside, a missing one infinitely far out."""
    if type(value) is not Range:
        return (value, 0), (value, 0)
    if value.operator == "!=":
        raise Undefined("a test with != is not an interval")
    if value.operand is None or (not value.operator and (value.start is None or value.end is None)):
        raise NullArgument
    start = (None, -1) if value.start is None else (value.start, int(not value.start_included))
    end = (None, 1) if value.end is None else (value.end, -int(not value.end_included))
    return start, end


def _order(first: _End, second: _End, run: Run) -> int:
    if first[0] is None or second[0] is None:
        return first[1] * (first[0] is None) - second[1] * (second[0] is None)
    return order(first[0], second[0], run) or first[1] - second[1]


def _register(name: str, holds: Callable[[_Layout], bool], signatures: tuple[str, ...]) -> None:
    def relate(run: Run, first: Any, second: Any) -> bool:
        (start, end), (other_start, other_end) = _ends(first), _ends(second)
        pairs = ((start, other_start), (end, other_end), (start, other_end), (end, other_start))
        return holds(_Layout(*(_order(a, b, run) for a, b in pairs)))

    for signature in signatures:
        define(name, signature, relate, steps=50)


for _name, (_holds, _signatures) in _RELATIONS.items():
    _register(_name, _holds, _signatures)


@built_in("range", "from: string", steps=500)
def to_range(run: Run, text: str) -> Range:
    run.spend(50 * len(text))
    try:
        node = read(text)
    except FeelSyntaxError:
        node = None
    if isinstance(node, tree.Interval):
        start, end = _literal(node.start, run), _literal(node.end, run)
        if start is not None and type(start) is type(end) and order(start, end, run) <= 0:
            return Range(start, end, node.start_included, node.end_included)
    raise Undefined(f"{excerpt(text)} is not a range from one literal up to another, such as [1..10)")


def _literal(node: tree.Node, run: Run) -> Any:
    match node:
        case tree.Literal(value):
            return value
        case tree.TemporalLiteral(text):
            return read_temporal(text)
        case tree.Call(tree.Name(name), (tree.Literal(text),)) if name in CONSTRUCTORS:
            return BUILT_INS[name].call(run, [text], node.names)
    return None
