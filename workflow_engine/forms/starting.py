"""The one form that starts an instance, in the inbox and in the designer."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from django import forms
from django.db import transaction
from django.template.loader import render_to_string
from django.utils.text import Truncator

from workflow_engine.errors import InstanceExists, InvalidInput, NotFound
from workflow_engine.forms import typed
from workflow_engine.forms.questions import Question, StartForm
from workflow_engine.forms.undeclared import read_at_start
from workflow_engine.queries import definitions
from workflow_engine.runtime import arguments
from workflow_engine.runtime.deployments.processes import Deployment
from workflow_engine.runtime.engine import ProcessInstance, WorkflowEngine

MAX_QUOTE_LENGTH = 2_000


class InstanceForm(StartForm):
    """The start form with an id, a reason and other variables. Its labels are the variables' exact names."""

    marks_required = True

    def __init__(self, version: Deployment, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(version.definition, data)
        self.version = version
        for wanted in read_at_start(version.definition.graph):
            hint = wanted.description or ""
            self.ask(Question(wanted.name, wanted.type, None, help_text=hint, required=False))
        for question in self.questions().values():
            question.label = question.name
        optional = partial(forms.CharField, required=False, widget=forms.TextInput({"autocomplete": "off"}))
        self.fields["others"] = optional(
            label="Other variables",
            help_text='JSON, such as {"channel": "phone"}.',
            widget=forms.Textarea({"rows": 1, "class": "mono", "spellcheck": "false"}),
        )
        self.fields["id"] = optional(
            label="Instance id",
            help_text="A name to find it by, such as an order’s number. Left empty, one is made up.",
        )
        self.fields["reason"] = optional(
            max_length=arguments.MAX_TEXT, help_text="It is kept in the history, with your name."
        )
        self.fields["version"] = optional(initial=_version_key(version), widget=forms.HiddenInput)

    def clean_id(self) -> str | None:
        try:
            return arguments.instance_id(self.cleaned_data["id"]) if self.cleaned_data["id"] else None
        except InvalidInput as error:
            raise forms.ValidationError(str(error)) from None

    def clean_others(self) -> dict[str, Any]:
        try:
            others: dict[str, Any] = typed.read(self.cleaned_data["others"], "object") or {}
        except InvalidInput as error:
            raise forms.ValidationError(f"This {error}.") from None
        if twice := [question.name for question in self.questions().values() if question.name in others]:
            raise forms.ValidationError(f"{twice[0]} has a field of its own above. Fill that in instead.")
        return others

    def variables(self) -> dict[str, Any]:
        return {**self.cleaned_data["others"], **super().variables()}

    def as_fields(self) -> str:
        return render_to_string("interlock/questions.html", {"form": self})


def submit(user: Any, process: str, data: Mapping[str, Any]) -> ProcessInstance | InstanceForm:
    """Starts the version that the form showed. If it cannot, it returns the form to show again."""
    engine, actor = WorkflowEngine.durable(), user.get_username()
    with transaction.atomic():
        definitions.lock()  # nothing is published between the check and the start
        form = InstanceForm(definitions.process(user, process), data)
        if data.get("version") not in (None, "", _version_key(form.version)):
            return _refilled(user, form.version, data)
        try:
            if form.is_valid():
                id_, reason = form.cleaned_data["id"], form.cleaned_data["reason"]
                return engine.start(process, id_, form.variables(), actor, reason=reason or None)
        except InstanceExists as taken:
            form.add_error("id", str(taken))
    return form


def _version_key(version: Deployment) -> str:
    return f"{version.definition_id}/{version.number}"


def _refilled(user: Any, version: Deployment, data: Mapping[str, Any]) -> InstanceForm:
    """Returns a newer version's form, filled in with the values that the user changed in the older one."""
    process, _, number = str(data["version"]).rpartition("/")
    try:
        before = InstanceForm(definitions.process(user, process, int(number))).questions()
    except (NotFound, ValueError):
        raise InvalidInput("This form is for a version that does not exist. Open it again.") from None
    changed = {it.name: text for key, it in before.items() if (text := data.get(key, "")) != it.initial}
    values = {key: changed.pop(it.name, it.initial) for key, it in InstanceForm(version).questions().items()}
    kept = {name: data.get(name, "") for name in ("others", "id", "reason")}
    form = InstanceForm(version, values | kept | {"version": _version_key(version)})
    lost = [f"{name}: {Truncator(text).chars(MAX_QUOTE_LENGTH)}" for name, text in changed.items() if text]
    error = (
        f"Nothing was started: version {version.number} of {version.title} has been "
        "published since this form was opened. This is its form. Check it, and start again."
    )
    if lost:
        error += f" It has no field for what you typed as {'; '.join(lost)}"
    form.add_error(None, error)
    return form
