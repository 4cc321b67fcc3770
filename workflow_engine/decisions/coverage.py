"""Rules that overlap, inputs that no rule covers, and rules that never count, each with an example."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import or_
from typing import Any

from workflow_engine.decisions.columns import Budget, Stretch, Subject, TooLarge, subjects_of
from workflow_engine.decisions.hit_policies import same, when
from workflow_engine.decisions.model import SINGLE_HIT, Decision, HitPolicy
from workflow_engine.decisions.network import Network
from workflow_engine.decisions.reading import WHOLE
from workflow_engine.decisions.rules import Finding, Findings, warning
from workflow_engine.definition.comparisons import UNKNOWN, constant_value

MOST_FINDINGS = 20


def check(network: Network, decision: Decision) -> Findings:
    """For a table without errors."""
    if decision.expression:
        return
    if not decision.rules:
        yield warning("table_gap", WHOLE, "The table has no rules yet. Add one.")
        return
    try:
        budget = Budget()
        if (subjects := subjects_of(network, decision, budget)) is not None:
            coverage = _Coverage(network, decision, subjects, budget)
            yield from islice(coverage.overlaps(), MOST_FINDINGS)
            yield from coverage.gap()
            yield from islice(coverage.dead_rules(), MOST_FINDINGS)
    except TooLarge:
        message = "The table is too large to be checked in full for overlaps and gaps. Split it to have that."
        yield warning("search_incomplete", WHOLE, message)


class _Coverage:
    def __init__(self, network: Network, decision: Decision, subjects: list[Subject], budget: Budget) -> None:
        self.network = network
        self.decision = decision
        self.subjects = subjects
        self.budget = budget
        self.homes: list[list[list[Stretch]]] = [[[] for _ in subjects] for _ in decision.rules]
        """For each rule and subject, the stretches on which the rule may match."""
        for column, subject in enumerate(subjects):
            for stretch in subject.stretches:
                budget.spend(stretch.possible.bit_count() // 10)
                for row in _rows(stretch.possible):
                    self.homes[row][column].append(stretch)

    def overlaps(self) -> Findings:
        policy = self.decision.hit_policy
        if policy not in (HitPolicy.UNIQUE, HitPolicy.ANY):
            return
        for row, homes in enumerate(self.homes):
            rivals = (1 << row) - 1
            for stretches in homes:
                rivals &= reduce(or_, (s.certain for s in stretches if s.certain >> row & 1), 0)
            clashing = (
                other for other in _rows(rivals) if policy is HitPolicy.UNIQUE or self._differ(row, other)
            )
            if (other := next(clashing, None)) is not None:
                both = 1 << row | 1 << other
                case = [next(s for s in stretches if s.certain & both == both) for stretches in homes]
                demand = (
                    "allows only one" if policy is HitPolicy.UNIQUE else "needs them to give the same result"
                )
                message = (
                    f"Rules {other + 1} and {row + 1} both match {self._example(case)}. The hit policy "
                    f"'{policy}' {demand}, so that would be an incident. Narrow one, or choose 'first'."
                )
                yield Finding(
                    "warning", "overlapping_rules", message, (f"rule {row + 1}", f"rule {other + 1}")
                )

    def gap(self) -> Findings:
        decision = self.decision
        if decision.hit_policy not in SINGLE_HIT or any(output.default for output in decision.outputs):
            return
        stretches = [subject.stretches for subject in self.subjects]
        case = self._escape(stretches, (1 << len(decision.rules)) - 1, "possible")
        if case is not None:
            message = (
                f"No rule matches {self._example(case)}, so the result is null. Add a rule, or widen one."
            )
            yield warning("table_gap", WHOLE, message)

    def dead_rules(self) -> Findings:
        for row, homes in enumerate(self.homes):
            part = f"rule {row + 1}"
            if not all(homes):
                title = self.subjects[homes.index([])].title
                message = (
                    f"Rule {row + 1} never matches: no value that '{title}' can have passes it. Correct it."
                )
                yield warning("dead_rule", part, message)
            elif self.decision.hit_policy is HitPolicy.FIRST and self._is_shadowed(row):
                message = (
                    f"Rule {row + 1} never counts: an earlier rule always matches first. "
                    "Move it up, or remove it."
                )
                yield warning("dead_rule", part, message)

    def _is_shadowed(self, row: int) -> bool:
        return self._escape(self.homes[row], (1 << row) - 1, "certain") is None

    def _escape(self, choices: Sequence[Sequence[Stretch]], rules: int, sense: str) -> list[Stretch] | None:
        """A stretch of each subject, such that none of these rules matches them all."""
        covered: set[tuple[int, int]] = set()

        def search(column: int, left: int) -> list[Stretch] | None:
            if not left:
                return [stretches[0] for stretches in choices[column:]]
            if column == len(choices) or (column, left) in covered:
                return None
            self.budget.spend(len(choices[column]))
            for stretch in choices[column]:
                if (rest := search(column + 1, left & getattr(stretch, sense))) is not None:
                    return [stretch, *rest]
            covered.add((column, left))
            return None

        return search(0, rules)

    def _differ(self, *rows: int) -> bool:
        """Whether two rules are known to give different results."""
        self.budget.spend(1)
        for cells in zip(*(self.decision.rules[row].then for row in rows), strict=True):
            if cells[0] != cells[1]:
                one, other = (constant_value(self.network.expression(cell).tree) for cell in cells)
                if one is not UNKNOWN and other is not UNKNOWN and not same(one, other):
                    return True
        return False

    def _example(self, case: Sequence[Stretch]) -> str:
        values: list[tuple[str, Any]] = [
            (subject.title, stretch.example) for subject, stretch in zip(self.subjects, case, strict=True)
        ]
        return when((title, value) for title, value in values if value is not UNKNOWN)


def _rows(rules: int) -> Iterator[int]:
    while rules:
        lowest = rules & -rules
        yield lowest.bit_length() - 1
        rules ^= lowest
