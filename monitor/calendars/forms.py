"""The form of a calendar. Each field is checked by the engine's own rule, so that a fault shows beside it."""

from collections.abc import Callable
from typing import Any

from django import forms

from workflow_engine import InvalidInput
from workflow_engine.calendars import Calendar
from workflow_engine.calendars.calendar import read_code, read_name, read_zone
from workflow_engine.calendars.notation import WEEKDAYS, read_days, read_hours
from workflow_engine.calendars.zones import zone_of


def _text(label: str, rule: Callable[[str], object], help_text: str = "", **attributes: Any) -> forms.Field:
    def validate(text: str) -> None:
        try:
            rule(text)
        except InvalidInput as error:
            raise forms.ValidationError(str(error)) from error

    widget = (forms.Textarea if "rows" in attributes else forms.TextInput)(
        attributes | {"autocomplete": "off"}
    )
    return forms.CharField(
        label=label, help_text=help_text, required=False, validators=[validate], widget=widget
    )


def _lines(text: str) -> list[str]:
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def _read_lines(text: str) -> None:
    for line in _lines(text):
        read_days(line)


class CalendarForm(forms.Form):
    name = _text("Name", read_name, "Processes refer to it by this name, so it cannot be changed later.")
    based_on = _text(
        "Public holidays of",
        read_code,
        "The code of a country or region, such as FR, DE-BY or US-NY. Leave it empty for none.",
        list="codes",
    )
    zone = _text("Time zone", read_zone, "Empty means that of the country or region.", list="zones")
    days_off = _text(
        "Days off",
        _read_lines,
        "One on each line: 2030-12-24, or 12-24 for every year, or 2030-08-01 to 2030-08-14. "
        "A note may follow.",
        rows=5,
    )
    extra_days = _text(
        "Extra working days",
        _read_lines,
        "Days that are worked although they are a weekend, a holiday or a day off. Written the same way.",
        rows=2,
    )

    def __init__(self, data: Any, calendar: Calendar | None) -> None:
        initial = {}
        if calendar:
            initial = {"name": calendar.name, **calendar.settings, **(calendar.hours or {})}
            initial |= {key: "\n".join(initial[key]) for key in ("days_off", "extra_days")}
            if calendar.based_on and calendar.zone == zone_of(calendar.based_on):
                del initial["zone"]  # so that it follows if another country is entered
        super().__init__(data, initial=initial, auto_id="calendar-%s")
        self.fields |= {day: _text(day.title(), read_hours) for day in WEEKDAYS}
        self.fields["name"].required, self.fields["name"].disabled = True, calendar is not None

    def week(self) -> list[forms.BoundField]:
        return [self[day] for day in WEEKDAYS]

    def settings(self) -> dict[str, Any]:
        data = self.cleaned_data
        return {
            **{key: data[key] for key in ("name", "based_on", "zone")},
            **{key: _lines(data[key]) for key in ("days_off", "extra_days")},
            "hours": {day: data[day] for day in WEEKDAYS if data[day]} or None,
        }
