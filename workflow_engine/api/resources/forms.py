"""How a form, and its state with some answers, look in REST."""

from dataclasses import dataclass
from typing import Any, Self

from workflow_engine.api.http.inputs import Body, Values
from workflow_engine.api.http.problems import answer_errors
from workflow_engine.definition.forms import FieldState, FormState
from workflow_engine.feel.values import to_exact, to_stored

_ALWAYS = {"name", "type", "label", "description", "required", "default", "min", "max", "choices"}


class AnswersSoFar(Body):
    variables: Values | None = None
    """Without them, it is the form as it opens."""


@dataclass
class FormProgress:
    form: tuple[dict[str, Any], ...]
    """Its fields with their expressions evaluated. A hidden one has `shown: false`, and a table `rows`."""
    variables: dict[str, Any]
    """What each field that is shown holds, computed ones included."""
    errors: list[dict[str, str]]
    """The `field` and the `detail` of each wrong answer."""
    problems: list[str]
    """The expressions that cannot be evaluated."""

    @classmethod
    def of(cls, state: FormState) -> Self:
        held = {it.field.name: it.value for it in state.fields if it.shown and it.field.type != "note"}
        return cls(
            tuple(map(described, state.fields)), to_exact(held), answer_errors(state.errors), state.problems
        )


def described(state: FieldState) -> dict[str, Any]:
    """The keys that every field has, and of the others those that are set."""
    field = state.field
    data = field.model_dump(include=_ALWAYS) | field.model_dump(exclude_defaults=True, exclude={"columns"})
    found: dict[str, Any] = to_exact(to_stored(data))
    if not state.shown:
        found["shown"] = False
    elif field.type == "table":
        found["columns"] = [described(cell) for cell in state.new_row or next(iter(state.rows), ())]
        found["rows"] = [[described(cell) for cell in row] for row in state.rows]
        found["fixed_rows"] = state.fixed_rows
    return found
