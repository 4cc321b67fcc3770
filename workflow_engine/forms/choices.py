"""The controls in which a person picks: choices, yes or no, a checkbox, and the outcome buttons."""

import json
from contextlib import suppress
from typing import Any

from django import forms

from workflow_engine.definition.forms import FieldState, caption_of, is_choice, value_of
from workflow_engine.definition.model import FormField
from workflow_engine.feel.values import to_stored
from workflow_engine.forms import typed
from workflow_engine.forms.controls import Control, Drawn
from workflow_engine.forms.entries import Entries, last

MAX_RADIOS = 5
PRESSED = "pressed"
"""Keeps the outcome of a form that was refused, so that the fields that depend on it stay as they are."""
_BY_VALUE = "="

Options = list[tuple[str, str]]


def _one_of(control: Control, options: Options) -> forms.Widget:
    if len(options) > MAX_RADIOS or not options or control.is_cell:
        return forms.Select(choices=[("", "Choose…" if options else "Nothing to choose from"), *options])
    return forms.RadioSelect(choices=options if control.required else [*options, ("", "No answer")])


class YesOrNo(Control):
    def draw(self, field: FormField) -> forms.Widget:
        return _one_of(self, [("true", "Yes"), ("false", "No")])


class Checkbox(Control):
    def write(self, stored: Any) -> Entries:
        return {self.key: ["on"] if stored is True else []}

    def read(self) -> bool:
        return last(self.entries, self.key).lower() not in ("", "false")

    def value(self) -> bool:
        return self.read()

    def draw(self, field: FormField) -> forms.Widget:
        return forms.CheckboxInput()


class Choice(Control):
    """A computed choice is posted by its value, since the list may change. A listed one, by its position.

    A list in the definition changes only with the field, which the form notices.
    """

    def token(self, value: Any) -> str:
        if isinstance(self.declared.choices, str):
            return _BY_VALUE + json.dumps(to_stored(value), ensure_ascii=False, sort_keys=True)
        return str(next((n for n, it in enumerate(self.declared.choices) if is_choice(it, value)), ""))

    def meant_by(self, token: str) -> Any:
        """What is no token is passed on, for the engine to refuse."""
        if isinstance(self.declared.choices, str):
            with suppress(ValueError, RecursionError):
                if token.startswith(_BY_VALUE):
                    return json.loads(token.removeprefix(_BY_VALUE))
            return token
        return {str(n): value_of(it) for n, it in enumerate(self.declared.choices)}.get(token, token)

    def write(self, stored: Any) -> Entries:
        values = (
            []
            if stored is None
            else stored
            if self.declared.multiple and isinstance(stored, list)
            else [stored]
        )
        return {self.key: [self.token(value_of(value)) for value in values]}

    def read(self) -> Any:
        values = [to_stored(self.meant_by(token)) for token in self.entries.get(self.key, ()) if token]
        return values if self.declared.multiple else values[-1] if values else None

    def value(self) -> Any:
        return self.entries.get(self.key, []) if self.declared.multiple else super().value()

    def present(self, state: FieldState) -> None:
        super().present(state)
        if self.error and isinstance(self.declared.choices, str):
            offered = {"", *dict(self.options())}
            if not offered.issuperset(self.entries.get(self.key, ())):
                self.error = "What you chose is no longer a choice. Choose again."

    def options(self) -> Options:
        return [(self.token(value_of(it)), _caption(it)) for it in self.state.field.choices]

    def draw(self, field: FormField) -> forms.Widget:
        if field.multiple:
            return forms.CheckboxSelectMultiple(choices=self.options())
        return _one_of(self, self.options())


class Outcome(Choice):
    """Its choices are the form's submit buttons. None is pressed until a person presses it."""

    def load(self, posted: Entries) -> None:
        self.entries = {self.key: posted.get(self.key if self.filling.is_sent else PRESSED, [])}
        self.has_default = False

    def reset(self, default: Any) -> None:
        self.entries = {}

    def memo(self) -> str:
        return ""

    def draw(self, field: FormField) -> forms.Widget:
        return Drawn(self, "outcome")

    def pressed(self) -> str | None:
        """Returns the label of the button that was pressed."""
        return dict(self.options()).get(self.value())


def _caption(choice: Any) -> str:
    caption = caption_of(choice)
    if isinstance(caption, bool):
        return "Yes" if caption else "No"
    return caption if isinstance(caption, str) else typed.write(to_stored(caption), "text")
