"""A task's form that notices if a migration has changed its fields while the user was filling it in."""

from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any

from django import forms

from workflow_engine.definition.model import FormField
from workflow_engine.forms import TaskForm


class AnswerForm(TaskForm):
    def __init__(self, fields: Sequence[FormField], data: Mapping[str, Any] | None = None) -> None:
        super().__init__(fields, data)
        digests = dict(zip(self.fields, map(_digest, fields), strict=True))
        shown = " ".join(digests.values())
        self.fields["shown"] = forms.CharField(initial=shown, required=False, widget=forms.HiddenInput)
        if data is None or data.get("shown", shown) == shown:
            return
        before = set(data["shown"].split())
        kept = {key: data.get(key, "") for key, digest in digests.items() if digest in before}
        self.data = {key: field.initial for key, field in self.fields.items()} | kept
        self.add_error(
            None, "The task is not done yet: its form has changed. Check it, and complete it again."
        )


def _digest(field: FormField) -> str:
    """Returns a digest of a field. It leaves out the default, which changes with the variables."""
    return blake2b(repr(field.model_dump(exclude={"default"})).encode(), digest_size=6).hexdigest()
