"""Asks for plain variables, where a process has no start form. Their types are not those of a form."""

from collections.abc import Mapping, Sequence
from typing import Any

from workflow_engine.definition.forms import FieldState, FormState
from workflow_engine.definition.model import FormField, Variable
from workflow_engine.feel.values import to_stored

_HINTS = {"list": "One entry on each line, or JSON.", "object": 'JSON, such as {"name": "Ada"}.'}


def field_named(name: str, type_: str | None, **keys: Any) -> FormField:
    return FormField(name=name).model_copy(update={"type": type_, **keys})


def field_for(variable: Variable) -> FormField:
    return field_named(
        variable.name,
        variable.type,
        default=None if variable.default_value in ([], {}) else to_stored(variable.default_value),
        description=" ".join(filter(None, [variable.description, _HINTS.get(variable.type or "")])),
        required=variable.required and variable.default_value is None,
    )


def state(fields: Sequence[FormField], answers: Mapping[str, Any] | None) -> FormState:
    """Parsing has checked the types, which leaves only `required`."""

    def of(field: FormField) -> FieldState:
        value = field.default if answers is None else answers.get(field.name)
        is_missing = answers is not None and field.required and value is None
        return FieldState(
            field, field, shown=True, value=value, fault="needs a value" if is_missing else None
        )

    return FormState(tuple(map(of, fields)), {})
