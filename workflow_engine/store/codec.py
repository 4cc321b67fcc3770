"""Converts records to JSON-ready documents and back. A field that has its default value is left out."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import MISSING, fields
from datetime import datetime
from enum import Enum
from functools import cache
from typing import Any, Generic, TypeVar, get_args, get_type_hints

import pydantic_core

from workflow_engine.core.state.records import FIELD_NAMES
from workflow_engine.errors import WorkflowError

FORMAT = 2

T = TypeVar("T")


def to_json(value: Any) -> str:
    return pydantic_core.to_json(value).decode()


def from_json(text: str) -> Any:
    try:
        return pydantic_core.from_json(text, cache_strings="keys")
    except ValueError:  # The faster reader is also stricter, and whatever was stored must keep opening.
        return json.loads(text)


def check_format(number: object, what: str) -> None:
    if not isinstance(number, int) or number > FORMAT:
        raise WorkflowError(
            f"{what} is in format {number}, and this version of Interlock reads up to format {FORMAT}. "
            "Upgrade Interlock."
        )


class Codec(Generic[T]):
    def __init__(self, kind: type[Any]) -> None:
        self.kind: Callable[..., T] = kind
        self.defaults = {
            field.name: field.default_factory() if callable(field.default_factory) else field.default
            for field in fields(kind)
        }
        renamed = FIELD_NAMES.get(kind, {})
        self.stored_names = {name: renamed.get(name, name) for name in self.defaults}
        self.field_names = {stored: name for name, stored in self.stored_names.items()}
        self._renamed = renamed.items()
        types = {name: (get_args(hint) or (hint,))[0] for name, hint in get_type_hints(kind).items()}
        self.moments = {name for name, hint in types.items() if hint is datetime}
        # Calling an enum is slow.
        self.enums = {
            name: cache(hint)
            for name, hint in types.items()
            if isinstance(hint, type) and issubclass(hint, Enum)
        }

    def encode(self, record: T, without: Collection[str] = ()) -> dict[str, Any]:
        """Times and enums are left as they are, for `to_json` to write as text."""
        defaults, stored_names = self.defaults, self.stored_names
        return {
            stored_names[name]: value
            for name, value in record.__dict__.items()
            if value is not defaults[name]
            and name not in without
            and (value or defaults[name] is None or defaults[name] is MISSING or defaults[name])
        }

    def decode(self, document: Mapping[str, Any]) -> T:
        values = dict(document)
        for name, stored in self._renamed:
            if stored in values:
                values[name] = values.pop(stored)
        for name in self.moments:
            if isinstance(value := values.get(name), str):
                values[name] = datetime.fromisoformat(value)
        for name, enum in self.enums.items():
            if (value := values.get(name)) is not None:
                values[name] = enum(value)
        return self.kind(**values)


_codecs: Callable[[Any], Codec[Any]] = cache(Codec)


def codec_of(kind: type[T]) -> Codec[T]:
    return _codecs(kind)
