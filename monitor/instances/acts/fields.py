"""The form fields for the kinds of an act's arguments."""

import json
from collections.abc import Iterable
from datetime import datetime, tzinfo
from decimal import Decimal
from typing import Any

from django import forms

from workflow_engine.runtime.arguments import MAX_TEXT


def reason(label: str = "Reason", *, required: bool = False, kept_in: str = "history") -> forms.CharField:
    return forms.CharField(
        label=label,
        required=required,
        max_length=MAX_TEXT,
        widget=forms.Textarea({"rows": 2}),
        help_text=f"{'' if required else 'Optional. '}It is kept in the {kept_in}, with your name.",
    )


def choice(label: str, choices: Iterable[tuple[str, str]], **options: Any) -> forms.ChoiceField:
    gone = {"invalid_choice": "That is no longer a choice. The instance has changed."}
    return forms.ChoiceField(label=label, choices=[("", "Choose…"), *choices], error_messages=gone, **options)


class CodeField(forms.CharField):
    def __init__(
        self, label: str, help_text: str = "", rows: int = 3, required: bool = False, **options: Any
    ) -> None:
        widget = forms.Textarea({"rows": rows, "class": "mono", "spellcheck": "false"})
        super().__init__(label=label, required=required, widget=widget, help_text=help_text, **options)


class JsonField(CodeField):
    def clean(self, value: Any) -> Any:
        return parse_json(super().clean(value) or "null")


def parse_json(text: str) -> Any:
    """Parses JSON, and keeps every digit of its numbers."""
    try:
        return json.loads(text, parse_float=Decimal)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise forms.ValidationError(f"This is not JSON: {error.msg}, at {place}.") from None
    except (RecursionError, ValueError):
        raise forms.ValidationError("This is nested too deeply, or has too long a number.") from None


class MomentField(forms.CharField):
    """A duration from now, or a moment. Without an offset, it is in the zone of the page's times."""

    def __init__(self, zone: tzinfo, **options: Any) -> None:
        moment = f"2030-01-31T09:00 ({zone}) or 2030-01-31T09:00+01:00"
        super().__init__(
            max_length=100, help_text=f"From now, like 2h or 3d, or a moment, like {moment}.", **options
        )
        self.zone = zone

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            return text or None
        return moment if moment.tzinfo else moment.replace(tzinfo=self.zone)
