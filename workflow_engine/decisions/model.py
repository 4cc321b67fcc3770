"""The immutable decision model. Field names are the YAML keys, and every cell is FEEL."""

from enum import StrEnum

from pydantic import Field

from workflow_engine.definition.attributes import Feel
from workflow_engine.definition.model import Bounds, Frozen

Tests = str
"""FEEL unary tests: `< 10`, `"a", "b"`, `not([1..5])`."""

ANYTHING = "-"


class HitPolicy(StrEnum):
    UNIQUE = "unique"
    FIRST = "first"
    PRIORITY = "priority"
    ANY = "any"
    COLLECT = "collect"
    RULE_ORDER = "rule_order"
    OUTPUT_ORDER = "output_order"


SINGLE_HIT = frozenset({HitPolicy.UNIQUE, HitPolicy.FIRST, HitPolicy.PRIORITY, HitPolicy.ANY})
RANKED = frozenset({HitPolicy.PRIORITY, HitPolicy.OUTPUT_ORDER})


class Aggregation(StrEnum):
    SUM = "sum"
    MIN = "min"
    MAX = "max"
    COUNT = "count"


class InputData(Frozen):
    """A variable that a decision declares it is given."""

    name: str
    type: str | None = None
    layout: Bounds | None = None


class Input(Frozen):
    expression: Feel = ""
    label: str | None = None
    type: str | None = None
    values: Tests | None = None

    @property
    def title(self) -> str:
        return " ".join((self.label or self.expression).split())


class Output(Frozen):
    name: str | None = None
    label: str | None = None
    type: str | None = None
    values: Tests | None = None
    """The allowed values, in the order of their priority."""
    default: Feel | None = None


class Rule(Frozen):
    when: tuple[Tests, ...] = ()
    then: tuple[Feel, ...] = ()
    """An empty cell gives null."""
    description: str | None = None


class Decision(Frozen):
    """A table or, with `expression`, one formula."""

    id: str
    name: str | None = None
    description: str | None = None
    as_: str | None = Field(None, alias="as")
    variables: tuple[InputData, ...] = ()
    requires: tuple[str, ...] = ()
    expression: Feel | None = None
    hit_policy: HitPolicy = HitPolicy.UNIQUE
    aggregation: Aggregation | None = None
    inputs: tuple[Input, ...] = ()
    outputs: tuple[Output, ...] = ()
    rules: tuple[Rule, ...] = ()
    unsupported: str | None = None
    """Why an imported decision cannot run. Kept in the model so that no conversion loses the warning."""
    layout: Bounds | None = None

    @property
    def title(self) -> str:
        return " ".join((self.name or self.id).split())

    @property
    def result_names(self) -> tuple[str, ...]:
        """What the decisions that require this one call its result."""
        return tuple(dict.fromkeys(filter(None, (self.as_, self.name, self.id))))
