"""One form for several like tasks. It asks what they have in common, and leaves each its own values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from workflow_engine.access.several import with_defaults
from workflow_engine.definition.forms import FieldState, FormState
from workflow_engine.definition.model import FormField
from workflow_engine.runtime.engine import WorkflowEngine

KEEPS_OWN = "Left empty, each task keeps its own value."


class SharedForm:
    def __init__(self, task_ids: Sequence[str]) -> None:
        self._ids = task_ids
        self._opening = [WorkflowEngine.durable().task_form_state(it) for it in task_ids]
        self.answers: dict[str, Any] = {}
        """Those of the latest answers that go to every task."""

    def evaluate(self, answers: Mapping[str, Any] | None) -> FormState:
        if answers is None:
            basis = tuple(
                (id_, it.basis) for id_, it in zip(self._ids, self._opening, strict=True) if it.basis
            )
            return replace(_merged(self._opening), basis=basis)
        fields = {it.declared.name: it.declared for it in self._opening[0].fields}
        self.answers = {name: it for name, it in answers.items() if not _is_empty(fields[name], it)}
        states = self._states()
        # A table that the form does not ask for still posts its blank rows.
        unasked = {it.field.name for it in _merged(states).fields if not it.shown} & self.answers.keys()
        if unasked:
            answers = {name: it for name, it in answers.items() if name not in unasked}
            self.answers = {name: it for name, it in self.answers.items() if name not in unasked}
            states = self._states()
        # A default that all tasks share was in the form, so the person has taken it out.
        emptied = {
            name: answers[name]
            for shown in _by_field(states)
            if shown and (name := shown[0].field.name) in answers.keys() - self.answers.keys()
            if _agree(shown) and not _is_empty(shown[0].field, shown[0].field.default)
        }
        self.answers |= emptied
        return _merged(self._states() if emptied else states)

    def own_values(self) -> list[dict[str, Any]]:
        """Returns for each task what the form cannot show, because the tasks differ in it."""
        differs = [not _agree(shown) for shown in _by_field(self._opening)]
        notes = (f"note {number}" if number > 1 else "note" for number in count(1))
        names = [it.declared.name or next(notes) for it in self._opening[0].fields]
        return [
            {
                name: _first_value(it)
                for name, it, is_own in zip(names, state.fields, differs, strict=True)
                if is_own and it.shown
            }
            for state in self._opening
        ]

    def _states(self) -> list[FormState]:
        return [with_defaults(task_id, self.answers)[1] for task_id in self._ids]


def _is_empty(field: FormField, answer: Any) -> bool:
    """A box that is not ticked says nothing, but "No" is an answer."""
    return answer in (None, "", []) or (field.type == "checkbox" and not answer)


def _by_field(states: Sequence[FormState]) -> list[list[FieldState]]:
    """Returns each field's states in the tasks that show it."""
    return [[it for it in same if it.shown] for same in zip(*(it.fields for it in states), strict=True)]


def _first_value(state: FieldState) -> Any:
    if state.field.type == "note":
        return state.field.text
    return state.value if state.field.read_only else state.field.default


def _agree(shown: Sequence[FieldState]) -> bool:
    """Compared as text, because Python holds 1 and True to be equal."""
    return len({repr((_first_value(it), [cell.field for cell in it.new_row])) for it in shown}) <= 1


def _merged(states: Sequence[FormState]) -> FormState:
    fields = zip(states[0].fields, _by_field(states), strict=True)
    return FormState(tuple(_field(shown, len(states)) if shown else first for first, shown in fields), {})


def _field(shown: Sequence[FieldState], tasks: int) -> FieldState:
    """What is wrong for only some of the tasks is no fault of the form. Their results will tell it."""
    first, field = shown[0], shown[0].field
    changes: dict[str, Any] = {"required": all(it.field.required for it in shown)}
    for key in ("choices", "currency"):
        if offered := getattr(field, key):
            changes[key] = type(offered)(
                option for option in offered if all(option in (getattr(it.field, key) or ()) for it in shown)
            )
    is_askable = all(changes.get(key, True) for key in ("choices", "currency"))
    if not _agree(shown):
        is_askable &= not (field.read_only or field.type in ("note", "table"))
        description = " ".join(filter(None, [field.description, KEEPS_OWN]))
        changes |= {"default": None, "required": False, "description": description}
    if not is_askable:
        return FieldState(first.declared, field.model_copy(update={"default": None}), shown=False)
    is_wrong = len(shown) == tasks and all(it.error for it in shown)
    state = first if is_wrong else next((it for it in shown if not it.error), first)
    state = replace(state, field=field.model_copy(update=changes), problem=None, cause=None)
    return state if is_wrong else replace(state, fault=None, message=None)
