"""Runs a registered Django form on a task's answers, and turns its cleaned data into variables."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from inspect import signature
from typing import Any
from uuid import UUID

from django import forms
from django.core.files import File
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Model, QuerySet

from workflow_engine import files
from workflow_engine.definition.files import Reference, is_reference
from workflow_engine.definition.forms.state import Path
from workflow_engine.errors import InvalidAnswers, InvalidInput, NotFound, WorkflowError
from workflow_engine.feel.json_text import value_text
from workflow_engine.feel.values import from_stored, to_exact, to_stored
from workflow_engine.forms import uploads
from workflow_engine.runtime.snapshots import UserTaskView
from workflow_engine.text import shortened
from workflow_engine.users.lookup import account_named

_validated: ContextVar[tuple[str, dict[str, Any]] | None] = ContextVar("validated_form", default=None)
_TAKE_LISTS = (forms.MultipleChoiceField, forms.ModelMultipleChoiceField, forms.MultiValueField)


def build(
    form_class: type[forms.BaseForm], task: UserTaskView, user: Any, **arguments: Any
) -> forms.BaseForm:
    """A field starts with the task's input of the same name. A file does not, or it could not be removed."""
    wanted = signature(form_class).parameters
    arguments |= {key: it for key, it in [("task", task), ("user", user)] if key in wanted}
    form = form_class(**arguments)
    for key, field in form.fields.items():
        if task.inputs.get(key) is not None and not isinstance(field, forms.FileField):
            form.initial.setdefault(key, _initial(field, to_stored(task.inputs[key])))
    return form


def _initial(field: forms.Field, stored: Any) -> Any:
    return json.loads(value_text(stored)) if isinstance(field, forms.JSONField) else from_stored(stored)


@contextmanager
def validated(task_id: str, variables: dict[str, Any]) -> Iterator[None]:
    """The page has run the form already. Cleaning what is clean could change it again."""
    token = _validated.set((task_id, variables))
    try:
        yield
    finally:
        _validated.reset(token)


class StoredUpload(UploadedFile):  # type: ignore[type-arg]  # it is generic only in the stubs
    """An earlier upload, as a `FileField` expects it."""

    def __init__(self, reference: Reference) -> None:
        super().__init__(files.open(reference), reference["name"], reference["type"], reference["size"])
        self.reference = reference


def takes_several(field: forms.Field) -> bool:
    return bool(getattr(field.widget, "allow_multiple_selected", False))


def opened(given: Any, user: Any, stack: ExitStack) -> Any:
    """Turns a reference, or a list of them, into files that stay open as long as the stack."""
    if isinstance(given, list):
        return [opened(it, user, stack) for it in given]
    if given is None:
        return None
    if not is_reference(given):
        raise InvalidInput("must be a file's reference, as an upload returns it")
    try:
        return stack.enter_context(StoredUpload(uploads.reference(user, given["file"]) if user else given))
    except NotFound:
        raise InvalidInput("is a file that is gone, or not yours to use") from None


def variables_of(form: forms.BaseForm, name: str, actor: str | None) -> dict[str, Any]:
    stored = {}
    for key, value in form.cleaned_data.items():
        try:
            stored[key] = to_stored(_storable(value, actor))
        except InvalidInput as error:
            raise WorkflowError(
                f"The form '{name}' gives '{key}' a value that no variable can hold "
                f"({str(error).partition(': ')[2] or error}). Convert it in the form's clean_{key}."
            ) from None
    return stored


def _storable(value: Any, actor: str | None) -> Any:
    match value:
        case StoredUpload():
            return value.reference
        case File():
            return files.store(value.name or "", value, uploader=actor)
        case Model() if value.pk is None:
            raise InvalidInput("it is a row that is not saved")
        case Model():
            return _storable(value.pk, actor)
        case UUID():
            return str(value)
        case QuerySet() | list() | tuple():
            return [_storable(it, actor) for it in value]
        case dict():
            return {key: _storable(it, actor) for key, it in value.items()}
    return value


class _Given(forms.Widget):
    """Stands in for a field's widget when a program answers: it gives values, not the inputs of a page."""

    def __init__(self, value: Any) -> None:
        super().__init__()
        self.value = value

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return self.value


def check(
    name: str,
    form_class: type[forms.BaseForm],
    task: UserTaskView,
    actor: str | None,
    values: Mapping[str, Any],
) -> dict[str, Any]:
    if (done := _validated.get()) and done[0] == task.id:
        return done[1]
    user = account_named(actor) if actor else None
    form, refusal = (
        build(form_class, task, user, data=to_exact(dict(values))),
        f"Cannot complete {task.label}",
    )
    if others := [key for key in values if key not in form.fields]:
        raise InvalidInput(f"{refusal}: its form does not ask for {shortened(', '.join(others), 200)}.")
    faults = {}
    with ExitStack() as stack:
        for key, field in form.fields.items():
            try:
                field.widget = _Given(_as_posted(field, values.get(key), user, stack))
            except InvalidInput as fault:
                faults[key] = f"This {fault}."
        faults = faults or {key: " ".join(map(str, texts)) for key, texts in form.errors.items()}
        if not faults:
            return variables_of(form, name, actor)
    listed = " ".join(text if key not in form.fields else f"'{key}': {text}" for key, text in faults.items())
    errors: dict[Path, str] = {(key,) if key in form.fields else (): text for key, text in faults.items()}
    raise InvalidAnswers(f"{refusal}: {listed}", errors)


def _as_posted(field: forms.Field, stored: Any, user: Any, stack: ExitStack) -> Any:
    """Django's fields expect text, and some would take any value for true, or fail on it."""
    value, field.localize = to_exact(stored), False
    if isinstance(field, forms.FileField):
        if isinstance(value, list) and not takes_several(field):
            raise InvalidInput("must be one file")
        return opened(value, user, stack)
    if value is None:
        return None
    if isinstance(field, forms.JSONField):
        return value_text(stored)
    if isinstance(field, forms.BooleanField):
        if not isinstance(value, bool):
            raise InvalidInput("must be true or false")
        return value
    if isinstance(value, list) and isinstance(field, _TAKE_LISTS):
        return list(map(_text, value))
    return _text(value)


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise InvalidInput("must be a single value")
    return str(value)
