"""The dialogs that send a message or a signal. Neither is an act, since either may reach other instances."""

from typing import Any

from django import forms
from django.template.defaultfilters import pluralize

from monitor.formatting import shown
from monitor.instances.acts import fields
from monitor.instances.acts.base import Dialog
from workflow_engine import WorkflowError
from workflow_engine.access import Capability, can
from workflow_engine.definition.model import EventType
from workflow_engine.queries import messages
from workflow_engine.queries.messages import Message


class SendDialog(Dialog):
    submit = "Send"
    event_type: EventType
    if_changed = (
        "What the instance waits for has changed since this was opened, so nothing was sent. "
        "Look again, and confirm if you still mean it."
    )
    name = forms.CharField(max_length=255)
    variables = fields.JsonField("Variables", 'Optional JSON, like {"amount": 120}.')
    reason = fields.reason(kept_in="audit log")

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


class MessageDialog(SendDialog):
    event_type = EventType.MESSAGE
    explanation = "If nothing waits for it yet, it is kept for a day."
    key = forms.CharField(max_length=255)
    missed = forms.TypedChoiceField(
        label="What to send", coerce=int, required=False, widget=forms.RadioSelect
    )
    field_order = ("missed", "name", "key", "variables")

    def prepare(self) -> None:
        super().prepare()
        offered, likeliest = self._missed() if can(self.user, Capability.STEER) else ([], None)
        if not offered:
            del self.fields["missed"]
            return
        field: Any = self.fields["missed"]
        field.choices = [*((it.number, _in_words(it)) for it in offered), ("", "A new message")]
        self.initial = {**self.initial, "missed": likeliest or ""}
        self.explanation = "A missed message is sent with its variables, and nothing else gets it afterwards."
        self.fields["variables"].help_text += " They are laid over a missed message’s own."

    def _missed(self) -> tuple[list[Message], int | None]:
        text = self.posted.get("missed") or self.given.get("missed") or ""
        picked = int(text) if text.isdecimal() and len(text) < 16 else None
        return messages.to_resend(
            self.user, self.instance.id, self.initial["name"], self.initial["key"], picked
        )

    def clean(self) -> dict[str, Any] | None:
        if self.posted.get("missed") and "missed" not in self.fields:
            raise forms.ValidationError("That missed message is gone, so nothing was sent.")
        return super().clean()

    def _require_first_in_line(self, name: str, key: str) -> None:
        """If several instances wait for one name and key, the engine serves the first."""
        awaited = (EventType.MESSAGE, name, key)
        if not any((it.type, it.name, it.key) == awaited for it in self.instance.subscriptions()):
            return
        if (first := messages.first_subscriber(self.user, name, key)) not in (None, self.instance.id):
            raise WorkflowError(
                f"Nothing was sent: {first or 'another instance'} waits for the same name and key, and would "
                "get the message. Deal with that instance first, or move this one’s token on."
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
    values = f": {shown(missed.variables, 120)}" if missed.variables else ""
    return f"The missed “{missed.name}” {key}{values}"


class SignalDialog(SendDialog):
    event_type = EventType.SIGNAL
    explanation = "A signal reaches every instance that waits for it, not only this one."

    def perform(self, values: dict[str, Any]) -> str:
        reached = self.instance.engine.send_signal(actor=self.actor, **values)
        return f"{values['name']} reached {reached:,} instance{pluralize(reached)}"
