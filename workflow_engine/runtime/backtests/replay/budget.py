"""Ends a replay whose draft loops or multiplies."""

from workflow_engine.feel.budget import Budget
from workflow_engine.runtime.transactions.limits import FEEL_PER_STEP


class OutOfSteps(BaseException):
    """The replay has used up its steps. The core must not take that for a fault of an expression."""


class StepBudget(Budget):
    """The steps that a family may take, and those of its expressions."""

    def __init__(self, steps: int, feel_steps: int) -> None:
        super().__init__("one step", FEEL_PER_STEP)
        self.left, self._feel_steps = steps, feel_steps

    def take_step(self, has_diverged: bool = True) -> None:
        """Nothing recorded says what expressions really cost, so they count once the replay has diverged."""
        self.left -= 1
        if not has_diverged:
            self.spent = 0
        if self._is_used:
            self.renew()
        if self.left < 0 or self.spent > self._feel_steps:
            raise OutOfSteps
