"""What evaluating a decision gives: its value, and how it came about."""

from dataclasses import dataclass
from typing import Any

from workflow_engine.feel.values import to_stored


@dataclass(frozen=True)
class MatchedRule:
    number: int
    """The rule's row, counted from 1."""
    output: Any
    description: str | None = None


@dataclass(frozen=True)
class DecisionResult:
    """An evaluated decision. Its values are as FEEL returns them: Decimal, str, date and so on."""

    decision: str
    name: str
    value: Any
    inputs: tuple[tuple[str, Any], ...] = ()
    """The title and the value of each input column."""
    rules: tuple[MatchedRule, ...] = ()
    """The rules that gave the value, in the order in which the hit policy took them."""
    required: tuple["DecisionResult", ...] = ()
    """Every decision that was evaluated for this one, each once, in the order of evaluation."""

    def to_dict(self) -> dict[str, Any]:
        """JSON-ready data, with values in their stored form."""
        return {
            "decision": self.decision,
            "name": self.name,
            "value": to_stored(self.value),
            "inputs": [{"label": label, "value": to_stored(value)} for label, value in self.inputs],
            "rules": [
                {"number": rule.number, "output": to_stored(rule.output), "description": rule.description}
                for rule in self.rules
            ],
            "required": [result.to_dict() for result in self.required],
        }
