"""A form and its fields, as they stand with some answers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from workflow_engine.definition.model import FormField

Path = tuple[str | int, ...]
"""`("amount",)`, or for a cell `("items", 0, "price")`. A note without a name has its position."""


@dataclass(frozen=True)
class FieldState:
    declared: FormField
    """The field as the definition has it."""
    field: FormField
    """With its expressions evaluated, and its first value as `default`. A hidden field has none of those."""
    shown: bool
    value: Any = None
    """The accepted answer, or what a read-only field shows."""
    fault: str | None = None
    """What is wrong with the answer, as words that follow the field's name: "needs a value"."""
    message: str | None = None
    """The message of the field's own `check`, if that is what failed."""
    problem: str | None = None
    """Which expression cannot be evaluated. No answer to this field helps."""
    cause: str | None = None
    """Why it cannot. This may quote a variable, so it is only for those who may see them all."""
    rows: tuple[tuple["FieldState", ...], ...] = ()
    new_row: tuple["FieldState", ...] = ()
    fixed_rows: bool = False

    @property
    def error(self) -> str | None:
        """The sentence to show at the field."""
        return self.message or (self.fault and f"This {self.fault}.")


@dataclass(frozen=True)
class FormState:
    fields: tuple[FieldState, ...]
    values: Mapping[str, Any]
    """What sending the form would store, by variable."""
    basis: tuple[Any, ...] = field(default=(), repr=False)
    """As the form opens: what the variables that it relies on hold. Not for showing to anyone."""

    def walk(self) -> Iterator[tuple[Path, FieldState]]:
        """Yields every field, and after a table its cells."""
        for position, state in enumerate(self.fields):
            name = state.field.name or position
            yield (name,), state
            for number, row in enumerate(state.rows):
                yield from (((name, number, cell.field.name or at), cell) for at, cell in enumerate(row))

    @property
    def errors(self) -> dict[Path, str]:
        return {path: state.error for path, state in self.walk() if state.error}

    @property
    def problems(self) -> list[str]:
        """Why the form cannot be sent as it stands, because an expression cannot be evaluated."""
        return list(dict.fromkeys(state.problem for _, state in self.walk() if state.problem))

    @property
    def is_valid(self) -> bool:
        return not self.errors and not self.problems
