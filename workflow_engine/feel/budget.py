"""One limit for many evaluations. Each has limits of its own, but a table or a step can hold thousands."""

from contextvars import ContextVar
from typing import Self

from workflow_engine.feel.errors import FeelLimitError
from workflow_engine.feel.run import MAX_STEPS, REGEX_SECONDS, Run

SHARED_REGEX_SECONDS = 5.0


class Budget:
    """All that is evaluated inside its `with` block draws on it. An inner budget replaces an outer one."""

    def __init__(
        self, what: str, steps: int = MAX_STEPS, regex_seconds: float = SHARED_REGEX_SECONDS
    ) -> None:
        self._what = what
        self._limit = self._steps = steps
        self._regex_limit = self._regex_seconds = regex_seconds
        self._is_used = False
        self.spent = 0
        """The steps used so far, over all renewals."""

    def __enter__(self) -> Self:
        self._token = current.set(self)
        return self

    def __exit__(self, *raised: object) -> None:
        current.reset(self._token)

    def renew(self) -> None:
        self._steps, self._regex_seconds = self._limit, self._regex_limit
        self._is_used = False

    def grant(self, run: Run) -> None:
        if self._steps < MAX_STEPS:
            run.steps = self._steps
        if self._regex_seconds < REGEX_SECONDS:
            run.regex_seconds = max(self._regex_seconds, 0)

    def charge(self, run: Run) -> None:
        granted = min(self._steps, MAX_STEPS)
        used = granted - max(run.steps, 0)
        self._steps -= used
        self.spent += used
        self._is_used = True
        self._regex_seconds -= max(min(self._regex_seconds, REGEX_SECONDS) - run.regex_seconds, 0)
        if run.steps < 0 and granted < MAX_STEPS:
            raise FeelLimitError(
                f"the expressions of {self._what} need more than {self._limit:,} steps together; "
                "work on less data, or use a handler"
            ) from None


def for_a_check(size: int) -> Budget:
    """A budget that lets a check spend about as much as reading cost, so that no file makes it slow.

    `size` counts the characters or the parts of the expression.
    """
    return Budget("a check", 200 + 10 * size, 0)


current: ContextVar[Budget | None] = ContextVar("budget", default=None)
