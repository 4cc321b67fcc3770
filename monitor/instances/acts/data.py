"""Variables, messages and signals."""

import json
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

from django import forms
from django.template.defaultfilters import pluralize

from monitor.instances.acts.base import Act, code, json_in, remark
from monitor.instances.values import shown
from monitor.variables import check_new_name, declarations
from workflow_engine.access import Capability, can
from workflow_engine.core.state import variables
from workflow_engine.core.state.run import Run
from workflow_engine.definition.model import EventType
from workflow_engine.errors import InvalidInput, WorkflowError
from workflow_engine.feel.json_text import dumps, number_text
from workflow_engine.feel.kinds import untag
from workflow_engine.feel.values import from_stored, to_stored
from workflow_engine.forms import typed
from workflow_engine.runtime import arguments
from workflow_engine.runtime.inspection.why.messages import explain_messages
from workflow_engine.runtime.inspection.why.similarity import TYPO, key_similarity
from workflow_engine.runtime.operations import public_ids
from workflow_engine.runtime.snapshots import every_digit, plain_entries
from workflow_engine.store.base import Message

KINDS = {
    "": "As the process declares it, or else as it looks",
    "text": "Text",
    "number": "Number",
    "integer": "Whole number",
    "boolean": "True or false",
    "date": "Date",
    "json": "JSON",
}
_DECLARED: dict[str | None, str] = {
    **dict.fromkeys(typed.TEXT_TYPES, "text"),
    **dict.fromkeys(("list", "object", "context"), "json"),
    **{kind: kind for kind in ("number", "integer", "boolean", "date")},
}
_HELD = {str: "text", bool: "boolean", Decimal: "number", date: "date", type(None): ""}


def _text_of(stored: Any) -> str:
    value = from_stored(stored)
    if isinstance(value, Decimal):
        return number_text(value)
    if value is None or isinstance(value, str) or type(value) is date:
        return "" if value is None else str(value)
    return dumps(_with_decimals(stored), indent=2)


def _with_decimals(stored: Any) -> Any:
    """Times and durations keep their tags, without which they would be saved as text."""
    if isinstance(stored, list):
        return [_with_decimals(item) for item in stored]
    if not isinstance(stored, dict):
        return stored
    if len(stored) == 1 and isinstance(number := untag(stored), Decimal):
        return number
    return {key: _with_decimals(item) for key, item in stored.items()}


def _value_of(text: str, kind: str) -> Any:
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
    if kind == "json":
        return json_in(text)
    try:
        return typed.read(text, kind or None)
    except InvalidInput as fault:
        raise forms.ValidationError(f"This {fault}.") from None


MOST_MISSED = 5


class SetVariable(Act):
    submit = "Save"
    name = forms.CharField(max_length=255)
    kind = forms.ChoiceField(label="Type", choices=KINDS, required=False)
    value = code("Value", rows=4, strip=False)
    reason = remark()
    version = forms.IntegerField(widget=forms.HiddenInput, initial=0)
    """What the user saw. Zero is a variable that does not exist yet."""

    def prepare(self) -> None:
        name, self.scope = self.given.get("name"), self.given.get("scope")
        self.title = f"Edit {name}" if name else "Add a variable"
        self.explanation = "Evidence that read the old value becomes stale." if name else ""
        self.declared = self.read(self._declared)
        if name:
            self.fields["name"].disabled = True
            self.fields["name"].widget = forms.HiddenInput()
            self.fields["value"].widget.attrs["autofocus"] = True
            self.held, version = self._current(name)
            kind = _DECLARED.get(self.declared.get(name)) or _HELD.get(type(from_stored(self.held)), "json")
            self.initial = {"name": name, "kind": kind, "value": _text_of(self.held), "version": version}

    def _declared(self, run: Run) -> dict[str, str | None]:
        return declarations(run.graph, public_ids.token(run, self.scope).node_id if self.scope else None)

    def _current(self, name: str) -> tuple[Any, int]:
        def question(run: Run) -> tuple[Any, int]:
            scope = public_ids.token(run, self.scope) if self.scope else None
            value, _, version = variables.read(run, scope, arguments.name(name, "A variable's name"))
            return None if value is variables.UNSET else value, version

        return self.read(question)

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if self.initial:
            return name
        try:
            if self._current(name)[1]:
                raise InvalidInput(f"{name} exists already. Edit it, or choose another name.")
            if name not in self.declared:
                check_new_name(name)
        except InvalidInput as fault:
            raise forms.ValidationError(str(fault)) from None
        return name

    def clean_value(self) -> Any:
        text, kind = self.cleaned_data["value"].replace("\r\n", "\n"), self.cleaned_data.get("kind")
        if self.initial.get("version") and (kind, text) == (
            self.initial["kind"],
            self.initial["value"].replace("\r\n", "\n"),
        ):
            # Untouched, it takes the declared type only if that loses nothing.
            with suppress(forms.ValidationError, InvalidInput):
                if text and _text_of(value := to_stored(_value_of(text, kind or ""))) == text:
                    return value
            return self.held
        return _value_of(
            text, kind or _DECLARED.get(self.declared.get(self.cleaned_data.get("name", "")), "")
        )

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
    if_changed = (
        "What the instance waits for has changed since this was opened, so nothing was sent. "
        "Look again, and confirm if you still mean it."
    )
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

    def facts(self) -> list[object]:
        """Someone else may have sent it meanwhile, and a second one would be kept for whatever waits next."""
        return [[found.id for found in self.instance.subscriptions() if found.type is self.event_type]]

    def clean_variables(self) -> Any:
        return json_in(self.cleaned_data["variables"] or "{}")


class SendMessage(Send):
    event_type = EventType.MESSAGE
    explanation = "If nothing waits for it yet, it is kept for a day."
    key = forms.CharField(max_length=255)
    missed = forms.TypedChoiceField(
        label="What to send", coerce=int, required=False, widget=forms.RadioSelect
    )
    field_order = ("missed", "name", "key", "variables")

    @every_digit()
    def prepare(self) -> None:
        super().prepare()
        offered, likeliest = self._missed() if can(self.user, Capability.STEER) else ([], "")
        if not offered:
            del self.fields["missed"]
            return
        field: Any = self.fields["missed"]
        field.choices = [*((it.id, _in_words(it)) for it in offered), ("", "A new message")]
        self.initial = {**self.initial, "missed": likeliest}
        self.explanation = "A missed message is sent with its variables, and nothing else gets it afterwards."
        self.fields["variables"].help_text += " They are laid over a missed message’s own."

    def _missed(self) -> tuple[list[Message], int | str]:
        """The one that was picked, or else near misses and then the newest. Also the one to start with."""
        context, name, key = self.instance.engine.context, self.initial["name"], self.initial["key"]
        picked = self.posted.get("missed") or self.given.get("missed") or ""
        if picked.isdecimal() and len(picked) < 16 and (message := context.store.messages.get(int(picked))):
            return [message], message.id
        fates = self.read(lambda run: explain_messages(context, run, ()))
        near = {
            fate.number: 1 if fate.key == self.instance.id else key_similarity(fate.key, key)
            for fate in fates
            if (miss := fate.nearest) and miss.differs and (miss.name, miss.key) == (name, key)
        }
        best = sorted(near, key=near.__getitem__, reverse=True)[:MOST_MISSED]
        others = context.store.messages.missed(name, MOST_MISSED) if arguments.is_storable(name) else []
        found = {it.id: it for it in (*filter(None, map(context.store.messages.get, best)), *others)}
        return list(found.values())[:MOST_MISSED], best[0] if best and near[best[0]] >= TYPO else ""

    def clean(self) -> dict[str, Any] | None:
        if self.posted.get("missed") and "missed" not in self.fields:
            raise forms.ValidationError("That missed message is gone, so nothing was sent.")
        return super().clean()

    def _require_first_in_line(self, name: str, key: str) -> None:
        """Of several that wait for one name and key, the engine serves the first."""
        awaited = (EventType.MESSAGE, name, key)
        if not any((it.type, it.name, it.key) == awaited for it in self.instance.subscriptions()):
            return
        for first in self.instance.engine.context.store.instances.subscribers(*awaited, 1):
            if first.instance_id != self.instance.id:
                raise WorkflowError(
                    f"Nothing was sent: {first.instance_id} waits for the same name and key, and would get "
                    "the message. Deal with that instance first, or move this one’s token on."
                )

    def perform(self, values: dict[str, Any]) -> str:
        self._require_first_in_line(values["name"], values["key"])
        if number := values.pop("missed", None):
            self.instance.engine.resend_message(number, actor=self.actor, **values)
        else:
            self.instance.engine.send_message(actor=self.actor, **values)
        return f"Sent {values['name']}"


def _in_words(missed: Message) -> str:
    key = "without a key" if missed.key is None else f"with the key “{missed.key}”"
    values = f": {shown(plain_entries(missed.variables), 120)}" if missed.variables else ""
    return f"The missed “{missed.name}” {key}{values}"


class SendSignal(Send):
    event_type = EventType.SIGNAL
    explanation = "A signal reaches every instance that waits for it, not only this one."

    def perform(self, values: dict[str, Any]) -> str:
        reached = self.instance.engine.send_signal(actor=self.actor, **values)
        return f"{values['name']} reached {reached:,} instance{pluralize(reached)}"
