"""Forms whose fields come from a definition. They parse the input, and the definition validates it."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from django import forms

from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.forms import accept, bounds, caption_of, is_choice, value_of
from workflow_engine.definition.model import FormField, Variable
from workflow_engine.errors import InvalidInput
from workflow_engine.feel.values import to_stored
from workflow_engine.forms import typed

MAX_RADIOS = 5
_HINTS = {"list": "One entry on each line, or JSON.", "object": 'JSON, such as {"name": "Ada"}.'}
_YES_OR_NO = [("true", "Yes"), ("false", "No")]


def label_of(name: str) -> str:
    words = name.replace("_", " ").strip()
    return words[:1].upper() + words[1:]


class Question(forms.Field):
    """A field for one variable. Its cleaned value is in the stored form."""

    def __init__(self, name: str, type_: str | None, first: Any, **options: Any) -> None:
        self.name, self.type = name, type_
        options.setdefault("widget", _widget(type_, options["required"]))
        super().__init__(initial=self.write(first), **options)

    def write(self, stored: Any) -> str:
        return typed.write(stored, self.type)

    def read(self, text: str) -> Any:
        value = typed.read(text, self.type)
        if value is None and self.required:
            raise InvalidInput("needs a value")
        return value

    def clean(self, value: Any) -> Any:
        try:
            return self.read(value or "")
        except InvalidInput as error:
            raise forms.ValidationError(f"This {error}.") from None


class TaskQuestion(Question):
    def __init__(self, field: FormField) -> None:
        self.field = field
        super().__init__(
            field.name,
            field.type,
            field.default,
            label=field.label or label_of(field.name),
            help_text=" ".join(filter(None, [field.description, _range_hint(field)])),
            required=field.required,
        )
        least, most = bounds(field)
        if field.type == "choice":
            options = [(self.write(it), _choice_label(caption_of(it))) for it in field.choices]
            self.widget = _choice_widget(options, field.required)
            self.widget.is_required = field.required
        elif field.type == "date":
            self.widget.attrs |= {key: str(day) for key, day in [("min", least), ("max", most)] if day}
        elif field.type == "number" and isinstance(least, Decimal) and least >= 0:
            self.widget.attrs["inputmode"] = "decimal"  # that keypad has no minus

    def write(self, stored: Any) -> str:
        if self.type != "choice":
            return super().write(stored)
        return next((str(n) for n, it in enumerate(self.field.choices) if is_choice(it, stored)), "")

    def read(self, text: str) -> Any:
        if self.type != "choice":
            return accept(self.field, super().read(text))
        choices = {str(number): value_of(choice) for number, choice in enumerate(self.field.choices)}
        return accept(self.field, to_stored(choices.get(text, text or None)))


class _QuestionForm(forms.Form):
    def __init__(self, questions: Sequence[Question], data: Mapping[str, Any] | None) -> None:
        super().__init__(data, label_suffix="")
        for question in questions:
            self.ask(question)

    def ask(self, question: Question) -> None:
        # A variable may have any name, and a control's may not.
        self.fields[f"field-{question.name if question.name.isidentifier() else len(self.fields)}"] = question

    def questions(self) -> dict[str, Question]:
        """Returns the questions by field name."""
        return {key: field for key, field in self.fields.items() if isinstance(field, Question)}

    def variables(self) -> dict[str, Any]:
        """Returns the values of a valid form by variable name."""
        return {question.name: self.cleaned_data[key] for key, question in self.questions().items()}


class TaskForm(_QuestionForm):
    """The form of a user task, made from `engine.task_form`. A field that is left empty sets null."""

    def __init__(self, fields: Sequence[FormField], data: Mapping[str, Any] | None = None) -> None:
        super().__init__([TaskQuestion(field) for field in fields], data)


class StartForm(_QuestionForm):
    """A form for a process's declared variables. One that is left empty keeps its default."""

    def __init__(self, definition: ProcessDefinition, data: Mapping[str, Any] | None = None) -> None:
        super().__init__([question_for(variable) for variable in definition.variables], data)

    def variables(self) -> dict[str, Any]:
        return {name: value for name, value in super().variables().items() if value is not None}


def question_for(variable: Variable) -> Question:
    return Question(
        variable.name,
        variable.type,
        None if variable.default_value in ([], {}) else to_stored(variable.default_value),
        label=label_of(variable.name),
        help_text=" ".join(filter(None, [variable.description, _HINTS.get(variable.type or "")])),
        required=variable.required and variable.default_value is None,
    )


def _widget(type_: str | None, required: bool) -> forms.Widget:
    if type_ == "boolean":
        return _choice_widget(_YES_OR_NO, required)
    if type_ in ("long_text", "list", "object"):
        return forms.Textarea({"rows": 3})
    return forms.TextInput({"type": "date" if type_ == "date" else "text", "autocomplete": "off"})


def _choice_widget(options: list[tuple[str, str]], required: bool) -> forms.Widget:
    if len(options) > MAX_RADIOS:
        return forms.Select(choices=[("", "Choose…"), *options])
    return forms.RadioSelect(choices=options if required else [*options, ("", "No answer")])


def _choice_label(choice: Any) -> str:
    return choice if isinstance(choice, str) else typed.write(to_stored(choice), None)


def _range_hint(field: FormField) -> str:
    least, most = bounds(field)
    unit = " characters" if field.type in typed.TEXT_TYPES else ""
    if least is not None and most is not None:
        return f"From {least} to {most}{unit}."
    if least is not None:
        return f"{least} or later." if field.type == "date" else f"At least {least}{unit}."
    if most is not None:
        return f"{most} or earlier." if field.type == "date" else f"At most {most}{unit}."
    return ""
