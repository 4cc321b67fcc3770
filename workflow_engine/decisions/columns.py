"""Divides the values of a table's inputs into stretches on which the same rules match."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations
from typing import Any

from workflow_engine.decisions import types
from workflow_engine.decisions.model import ANYTHING, SINGLE_HIT, Decision, Input
from workflow_engine.decisions.network import Network
from workflow_engine.definition.comparisons import UNKNOWN, candidates, constant_value, constants_in, path_of
from workflow_engine.feel import UnaryTests, tree

MOST_STEPS = 300_000
"""Cells tried and stretches visited, for one table."""


class TooLarge(Exception):
    pass


class Budget:
    def __init__(self) -> None:
        self.left = MOST_STEPS

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise TooLarge


@dataclass(frozen=True)
class Stretch:
    """Sets of rules are integers with a bit for each."""

    example: Any
    certain: int
    possible: int
    """With the rules whose cell is no comparison with constants, and so may go either way."""


@dataclass(frozen=True)
class Subject:
    """An input expression. Several columns may test the same one."""

    title: str
    stretches: Sequence[Stretch]


def subjects_of(network: Network, decision: Decision, budget: Budget) -> list[Subject] | None:
    """None where the inputs cannot take their values independently, so that an example may be impossible."""
    positions: dict[tree.Node, list[int]] = defaultdict(list)
    for position, column in enumerate(decision.inputs):
        if any(rule.when[position] != ANYTHING for rule in decision.rules):
            positions[network.expression(column.expression).tree].append(position)
    columns = [decision.inputs[group[0]] for group in positions.values()]
    if any(_related(network, *pair) for pair in combinations(columns, 2)):
        return None
    return [
        Subject(column.title, _stretches(network, decision, group, budget))
        for column, group in zip(columns, positions.values(), strict=True)
    ]


def _related(network: Network, *columns: Input) -> bool:
    one, other = (network.expression(column.expression) for column in columns)
    paths = sorted(f"{path}." for path in (path_of(one.tree), path_of(other.tree)) if path)
    return paths[1].startswith(paths[0]) if len(paths) == 2 else not one.names.isdisjoint(other.names)


def _stretches(network: Network, decision: Decision, group: list[int], budget: Budget) -> list[Stretch]:
    everything = (1 << len(decision.rules)) - 1
    cells: list[dict[UnaryTests, int]] = [defaultdict(int) for _ in group]
    for row, rule in enumerate(decision.rules):
        for rules_of, position in zip(cells, group, strict=True):
            rules_of[network.tests(rule.when[position])] |= 1 << row
    constants = {cell: _constants(cell) for rules_of in cells for cell in rules_of}
    turning = [value for values in constants.values() for value in values]
    values = _domain(network, decision, [decision.inputs[position] for position in group], turning)

    certain, possible = [everything] * len(values), [everything] * len(values)
    index = {(type(value), value): place for place, value in enumerate(values)}
    for rules_of in cells:
        matching, free, unsure = [0] * len(values), 0, 0
        for cell, rules in rules_of.items():
            if cell.text == ANYTHING:
                free |= rules
            elif not constants[cell]:
                unsure |= rules
            else:
                for place in _places(cell, constants[cell], index, budget):
                    matching[place] |= rules
        for place, rules in enumerate(matching):
            certain[place] &= rules | free
            possible[place] &= rules | free | unsure
    distinct: dict[tuple[int, int], Any] = {}
    for value, *sets in zip(values, certain, possible, strict=True):
        distinct.setdefault((sets[0], sets[1]), value)
    return [Stretch(value, *sets) for sets, value in distinct.items()]


def _constants(cell: UnaryTests) -> list[Any]:
    return constants_in(tuple(cell.tree.children()), ordered=False)


def _places(
    cell: UnaryTests, constants: list[Any], index: dict[tuple[type, Any], int], budget: Budget
) -> Iterator[int]:
    """Where the values that pass a cell stand. A plain list is looked up, which keeps long tables quick."""
    tests = cell.tree
    assert isinstance(tests, tree.Tests)
    if not tests.negated and all(isinstance(test, tree.Literal) for test in tests.tests):
        return (index[key] for value in constants if (key := (type(value), value)) in index)
    budget.spend(len(index))
    return (place for (_, value), place in index.items() if cell.matches(value))


def _domain(network: Network, decision: Decision, columns: list[Input], turning: list[Any]) -> list[Any]:
    """The values worth trying, among those that the input can have."""
    allowed = [tests for column in columns if _constants(tests := network.tests(column.values or ""))]
    values = _results(network, decision, columns[0].expression) or candidates(
        [*turning, *(value for tests in allowed for value in _constants(tests))]
    )
    whole = any(types.is_whole(column.type) for column in columns)
    if whole and (numbers := [value for value in values if isinstance(value, Decimal)]):
        values += [number.to_integral_value(way) for number in numbers for way in ("ROUND_FLOOR", "ROUND_UP")]
        values = [value for value in values if not isinstance(value, Decimal) or value == int(value)]
    possible = [value for value in values if value is None or all(tests.matches(value) for tests in allowed)]
    return [value for _, value in dict.fromkeys((type(value), value) for value in possible)] or [UNKNOWN]


def _results(network: Network, decision: Decision, name: str) -> list[Any]:
    """All that a required table can give, where its cells are constants."""
    source, output = network.provided(decision).get(name, (None, None))
    if source is None or source.hit_policy not in SINGLE_HIT or (len(source.outputs) != 1 and not output):
        return []
    position = [column.name for column in source.outputs].index(output) if output else 0
    cells = {rule.then[position]: None for rule in source.rules}
    if default := source.outputs[position].default:
        cells[default] = None
    values = [constant_value(network.expression(cell).tree) for cell in cells]
    return values if all(isinstance(value, str | bool | Decimal | None) for value in values) else []
