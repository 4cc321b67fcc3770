"""The controls that refer to something that the server has: uploaded files, and users."""

import json
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

from django import forms
from django.urls import NoReverseMatch, reverse

from workflow_engine.definition.files import Reference, is_reference
from workflow_engine.definition.model import FormField
from workflow_engine.errors import InvalidInput, NotFound
from workflow_engine.feel.values import to_stored
from workflow_engine.forms.controls import Control, Drawn
from workflow_engine.forms.entries import Entries, filled
from workflow_engine.text import byte_size

MAX_MATCHES = 8


def _uploads() -> ModuleType:
    """`interlock check` imports a project's forms without Django's models, which this module needs."""
    return import_module("workflow_engine.forms.uploads")


def _listed(stored: Any) -> list[Any]:
    return [] if stored is None else stored if isinstance(stored, list) else [stored]


def _size(reference: Reference) -> str:
    return byte_size(size) if isinstance(size := reference["size"], int) else ""


class Files(Control):
    """The script uploads a file when it is chosen. The form posts its reference, which the engine checks."""

    def write(self, stored: Any) -> Entries:
        return {self.key: [json.dumps(it) for it in _listed(stored)]}

    def references(self) -> list[Reference]:
        found = []
        for text in self.entries.get(self.key, ()):
            with suppress(ValueError, RecursionError):
                found.append(json.loads(text))
        return [it for it in found if is_reference(it)]

    def read(self) -> Any:
        found = self.references()
        if len(found) != len(filled(self.entries).get(self.key, ())):
            raise InvalidInput("must be an uploaded file. Choose it again")
        if self.filling.user:
            found = list(map(self._checked, found))
        return to_stored(found if self.declared.multiple else found[-1] if found else None)

    def _checked(self, reference: Reference) -> Reference:
        try:
            return dict(_uploads().reference(self.filling.user, reference["file"]))
        except NotFound:
            raise InvalidInput(f"has a file that is gone, {reference['name']}. Choose it again") from None

    def files(self) -> list[dict[str, Any]]:
        return [
            it | {"entry": json.dumps(it), "url": _uploads().url(it), "size": _size(it)}
            for it in self.references()
        ]

    def hint(self, field: FormField) -> str:
        size = f"Up to {byte_size(_uploads().max_size())}{' each' * field.multiple}."
        return f"{super().hint(field)} {size}".strip()

    def draw(self, field: FormField) -> forms.Widget:
        widget = Drawn(self, "files")
        widget.attrs |= {"data-max-size": _uploads().max_size(), "multiple": field.multiple}
        with suppress(NoReverseMatch):
            widget.attrs["data-upload"] = reverse("interlock_tasks:upload")
        return widget


class Users(Control):
    """Only a form that asks for a user can search them, and it finds those whom its field allows."""

    def write(self, stored: Any) -> Entries:
        return {f"{self.key}-chosen" if self.declared.multiple else self.key: _listed(stored)}

    @property
    def chosen(self) -> list[str]:
        return list(dict.fromkeys(filled(self.entries).get(f"{self.key}-chosen", ())))

    def is_blank(self) -> bool:
        return not filled(self.entries)

    def read(self) -> Any:
        name = self.value().strip()
        if self.declared.multiple:
            return to_stored(list(dict.fromkeys(filter(None, [*self.chosen, name]))))
        return to_stored(name or None)

    def matches(self) -> list[tuple[str, str]] | None:
        """Returns account names and full names, while the person is typing here."""
        from workflow_engine.users import search  # it needs Django's models

        text = self.value().strip()
        if not (self.filling.user and self.filling.focus == self.key and text) or self.filling.is_sent:
            return None
        found = search.matching(text, self.declared.groups, MAX_MATCHES + len(self.chosen))
        found = [it for it in found if it[0] not in self.chosen][:MAX_MATCHES]
        return None if [it[0] for it in found] == [text] and not self.declared.multiple else found

    def draw(self, field: FormField) -> forms.Widget:
        return Drawn(self, "users")
