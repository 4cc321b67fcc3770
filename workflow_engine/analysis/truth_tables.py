"""Finds which conditions at one node can be true together, by trying one value from each range."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, product
from math import prod
from typing import Any

from workflow_engine.definition.comparisons import Condition, candidates
from workflow_engine.definition.model import Edge
from workflow_engine.feel import FeelError, budget, parse, tree

MOST_TRIALS = 20_000
"""How many evaluations one group of conditions gets."""
MOST_PATTERNS = 1024

Values = dict[tree.Node, Any]


@dataclass(frozen=True)
class Table:
    """The truth table of the conditions, given by their positions, that share subjects."""

    positions: tuple[int, ...]
    rows: tuple[tuple[Values, tuple[bool, ...]], ...]
    """Empty when there were too many cases to try."""

    def patterns(self) -> Iterator[tuple[bool, ...]]:
        if not self.rows:
            return product((True, False), repeat=len(self.positions))
        return iter(dict.fromkeys(pattern for _, pattern in self.rows))

    def count(self) -> int:
        return len({pattern for _, pattern in self.rows}) if self.rows else 1 << len(self.positions)


class Cases:
    def __init__(self) -> None:
        self._conditions: dict[str, Condition] = {}
        self._tables: dict[tuple[str, ...], list[Table]] = {}

    def condition(self, text: str) -> Condition:
        if text not in self._conditions:
            self._conditions[text] = Condition(text)
        return self._conditions[text]

    def tables(self, texts: Sequence[str]) -> list[Table]:
        """One table for each group of conditions that has no subject in common with the others."""
        key = tuple(texts)
        if key not in self._tables:
            conditions = [self.condition(text) for text in texts]
            self._tables[key] = [_table(conditions, group) for group in _groups(conditions)]
        return self._tables[key]

    def patterns(self, texts: Sequence[str]) -> list[tuple[bool, ...]] | None:
        """Returns every possible combination of the conditions' results, or None if there are too many."""
        tables = self.tables(texts)
        if prod(table.count() for table in tables) > max(MOST_PATTERNS, len(texts) + 1):
            return None
        positions = [position for table in tables for position in table.positions]
        order = sorted(range(len(positions)), key=positions.__getitem__)
        combined = (list(chain(*parts)) for parts in product(*(table.patterns() for table in tables)))
        return [tuple(results[index] for index in order) for results in combined]

    def constant(self, text: str) -> bool | None:
        """True for a condition that always holds, False for one that never does."""
        patterns = set(self.tables([text])[0].patterns())
        if (True,) not in patterns:
            return False
        # A condition that reads a variable is not true while that is unset.
        return None if self.condition(text).constants else True

    def together(self, one: Edge, other: Edge) -> bool:
        """Whether a node that takes every true flow can take both of these."""
        if one.default or other.default:
            return not (other if one.default else one).condition
        return (True, True) in (self.patterns([one.condition or "true", other.condition or "true"]) or ())


def fewest_arrivals(activation: str, flows: int) -> int:
    """Returns how many flows must bring a token before a complex gateway can fire, or 1 if unknown."""
    with suppress(FeelError):
        expression = parse(activation)
        if expression.names <= {"activationCount"} and not expression.reads_surroundings:
            counts = range(1, flows + 1)
            with budget.for_a_check(len(activation) * flows):
                firing = (n for n in counts if expression.evaluate({"activationCount": n}) is True)
                return next(firing, flows + 1)
    return 1


def _groups(conditions: Sequence[Condition]) -> list[list[int]]:
    groups: list[tuple[set[tree.Node], list[int]]] = []
    for position, condition in enumerate(conditions):
        subjects, positions = set(condition.constants), [position]
        for group in [group for group in groups if not group[0].isdisjoint(condition.constants)]:
            groups.remove(group)
            subjects |= group[0]
            positions += group[1]
        groups.append((subjects, positions))
    return [sorted(positions) for _, positions in groups]


def _table(conditions: Sequence[Condition], positions: list[int]) -> Table:
    group = [conditions[position] for position in positions]
    constants: dict[tree.Node, list[Any]] = {}
    for condition in group:
        for subject, values in condition.constants.items():
            constants.setdefault(subject, []).extend(values)
    choices = [candidates(values) for values in constants.values()]
    if prod(map(len, choices)) * max(len(group), len(choices)) > MOST_TRIALS:
        return Table(tuple(positions), ())
    cases = (dict(zip(constants, values, strict=True)) for values in product(*choices))
    return Table(tuple(positions), tuple((case, tuple(c.holds(case) for c in group)) for case in cases))
