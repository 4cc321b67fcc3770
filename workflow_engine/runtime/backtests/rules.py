"""Which rules of a draft's decision tables would fire more, less or never."""

from dataclasses import dataclass
from typing import Literal

from workflow_engine.decisions import DecisionDefinition
from workflow_engine.runtime.backtests.summary import Summary

Trend = Literal["more", "less", "never", "same"]


@dataclass(frozen=True)
class RuleChange:
    number: int | None
    """Its row in the draft, counted from 1. A rule that the draft no longer has has none."""
    text: str
    """Its cells, in one line."""
    before: int
    after: int

    @property
    def trend(self) -> Trend:
        if not self.after:
            return "never"
        return "same" if self.after == self.before else "more" if self.after > self.before else "less"


@dataclass(frozen=True)
class TableChange:
    decision: str
    title: str
    rules: list[RuleChange]
    """All of the draft's in order, and then those that fired and are gone."""
    evaluations: tuple[int, int]
    """How often it was evaluated, before and after. A replay that stops earlier does not evaluate it."""
    unmatched: tuple[int, int]
    """How often no rule matched, before and after."""
    failed: tuple[int, int]
    """How often it could not be evaluated, before and after."""


def rule_changes(draft: DecisionDefinition, summary: Summary) -> list[TableChange]:
    """One for each table in the draft's file."""
    raise NotImplementedError
