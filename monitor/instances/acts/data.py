"""Variables, messages and signals."""

import json
from decimal import Decimal
from typing import Any

from django import forms
from django.template.defaultfilters import pluralize

from monitor.instances.acts.base import Act, code, json_in, remark
from monitor.instances.values import shown
from workflow_engine.access import Capability
from workflow_engine.core import variables
from workflow_engine.core.run import Run
from workflow_engine.definition.model import EventType
from workflow_engine.errors import WorkflowError
from workflow_engine.feel.json_text import number_text
from workflow_engine.feel.values import from_stored
from workflow_engine.runtime import addresses, arguments, reading

KINDS = {"text": "Text", "number": "Number", "boolean": "True or false", "json": "JSON"}
_DECLARED = {"number": "number", "boolean": "boolean", "list": "json", "context": "json"}
_HELD = {str: "text", bool: "boolean"}


class SetVariable(Act):
    submit = "Save"
    name = forms.CharField(max_length=255)
    kind = forms.ChoiceField(label="Type", choices=KINDS)
    value = code("Value", rows=4, strip=False)
    reason = remark()
    version = forms.IntegerField(widget=forms.HiddenInput, initial=0)
    """What the user saw. Zero is a variable that does not exist yet."""

    def prepare(self) -> None:
        name, self.scope = self.given.get("name"), self.given.get("scope")
        self.title = f"Edit {name}" if name else "Add a variable"
        self.explanation = "Evidence that read the old value becomes stale." if name else ""
        if name:
            self.fields["name"].disabled = True
            self.fields["name"].widget = forms.HiddenInput()
            self.fields["value"].widget.attrs["autofocus"] = True
            self.initial = {"name": name, **self._typed(name)}

    def _current(self, name: str) -> tuple[Any, int]:
        def question(run: Run) -> tuple[Any, int]:
            scope = addresses.token(run, self.scope) if self.scope else None
            value, _, version = variables.read(run, scope, arguments.name(name, "A variable's name"))
            return None if value is variables.UNSET else value, version

        return reading.read(self.instance.engine.kernel, self.instance.id, question)

    def _typed(self, name: str) -> dict[str, Any]:
        value, version = self._current(name)
        if value is None:
            declared = {variable.name: variable.type for variable in self.instance.definition.variables}
            return {"kind": _DECLARED.get(declared.get(name) or "", "text"), "version": version}
        if isinstance(number := from_stored(value), Decimal):
            return {"kind": "number", "value": number_text(number), "version": version}
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
        return {"kind": _HELD.get(type(value), "json"), "value": text, "version": version}

    def clean_value(self) -> Any:
        text, kind = self.cleaned_data["value"].replace("\r\n", "\n"), self.cleaned_data.get("kind")
        if kind == "text":
            return text
        if kind == "boolean":
            return forms.TypedChoiceField(
                choices=[("true", "true"), ("false", "false")],
                coerce=json.loads,
                error_messages=dict.fromkeys(("required", "invalid_choice"), "Write true or false."),
            ).clean(text.strip().lower())
        if kind == "number":
            return forms.DecimalField(error_messages={"invalid": "Write a number, like 1250.5."}).clean(text)
        return json_in(text)

    def perform(self, values: dict[str, Any]) -> str:
        name = values["name"]
        try:
            self.instance.set_variables(
                {name: values["value"]},
                {name: values["version"]},
                self.actor,
                scope=self.scope,
                reason=values["reason"],
            )
        except WorkflowError as error:
            value, version = self._current(name)
            if version == values["version"]:
                raise
            if not self.fields["name"].disabled:
                raise WorkflowError(f"{name} exists already. Edit it, or choose another name.") from error
            self.posted["version"] = str(version)
            raise WorkflowError(
                f"{name} was changed while you were editing: it is now {shown(value)}. "
                "Save again to replace that."
            ) from error
        return f"Saved {name}"


class Send(Act):
    needs = Capability.SEND
    submit = "Send"
    event_type: EventType
    name = forms.CharField(max_length=255)
    variables = code("Variables", 'Optional JSON, like {"amount": 120}.')
    reason = remark(kept_in="audit log")

    def prepare(self) -> None:
        self.title = f"Send a {self.event_type}"
        awaited = (found for found in self.instance.subscriptions() if found.type is self.event_type)
        first = next(awaited, None)
        self.initial = {
            "name": self.given.get("name", first and first.name),
            "key": self.given.get("key", first.key if first else self.instance.id),
        }

    def clean_variables(self) -> Any:
        return json_in(self.cleaned_data["variables"] or "{}")


class SendMessage(Send):
    event_type = EventType.MESSAGE
    explanation = "If nothing waits for it yet, it is kept for a day."
    key = forms.CharField(max_length=255)
    field_order = ("name", "key", "variables")

    def perform(self, values: dict[str, Any]) -> str:
        self.instance.engine.send_message(actor=self.actor, **values)
        return f"Sent {values['name']}"


class SendSignal(Send):
    event_type = EventType.SIGNAL
    explanation = "A signal reaches every instance that waits for it, not only this one."

    def perform(self, values: dict[str, Any]) -> str:
        reached = self.instance.engine.send_signal(actor=self.actor, **values)
        return f"{values['name']} reached {reached:,} instance{pluralize(reached)}"
