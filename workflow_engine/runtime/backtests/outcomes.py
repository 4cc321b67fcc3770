"""What a backtest finds out about one instance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple


class Aspect(StrEnum):
    """What differs."""

    PATH = "path"
    DECISION = "decision"
    INPUTS = "inputs"
    OUTPUTS = "outputs"
    VARIABLES = "variables"
    STATE = "state"
    ANSWER = "answer"
    """The draft needs an answer that history lacks."""


@dataclass(frozen=True)
class Difference:
    """The first place where an instance and its replay part."""

    process: str
    node: str
    """An element of `process`. If they part in a called process that is not in the draft, it is the call."""
    title: str
    """The node's label."""
    aspect: Aspect
    headline: str
    """What differs, without any of the instance's values, so that it can name a group."""
    was: str
    now: str
    instance: str
    """The instance that `node` is in: the one that was backtested, or one that it called."""
    node_was: str | None = None
    node_now: str | None = None
    """Where each side goes from `node`, if the path differs."""


class Number(NamedTuple):
    value: Decimal
    currency: str = ""


Element = tuple[str, str]
"""A process's id, and the id of a node or a flow in it."""


@dataclass(frozen=True)
class Side:
    """What the summary counts of an instance, or of its replay."""

    nodes: frozenset[Element] = frozenset()
    flows: frozenset[Element] = frozenset()
    """A flow that the draft has too has the draft's id."""
    numbers: Mapping[str, Number] = field(default_factory=dict)
    """The final variables that are numbers or money."""
    rules: Sequence[tuple[str, str]] = ()
    """A decision's id and a rule's key, for each time that the rule fired. See `rules.py`."""


@dataclass(frozen=True)
class Outcome:
    instance: str
    process: str
    version: int
    is_on_live_version: bool = True
    difference: Difference | None = None
    skipped: str | None = None
    """Why it cannot be replayed."""
    before: Side = Side()
    after: Side = Side()
    stopped_at: frozenset[Element] = frozenset()
    """Where the replay lacked an answer."""

    @property
    def is_same(self) -> bool:
        return self.difference is None and self.skipped is None

    def to_dict(self) -> dict[str, str]:
        """Its entry in the JSON's `changed` or `skipped`."""
        if found := self.difference:
            return {"instance": self.instance, "node": found.node, "was": found.was, "now": found.now}
        return {"instance": self.instance, "reason": self.skipped or ""}
