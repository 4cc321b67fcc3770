"""Records to JSON-ready documents and back. A field at its default is left out."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import MISSING, fields
from datetime import datetime
from enum import Enum
from functools import cache
from typing import Any, Generic, TypeVar, get_args, get_type_hints

from workflow_engine.errors import WorkflowError

FORMAT = 1

T = TypeVar("T")

to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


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
        types = {name: (get_args(hint) or (hint,))[0] for name, hint in get_type_hints(kind).items()}
        self.moments = {name for name, hint in types.items() if hint is datetime}
        self.enums = {
            name: hint for name, hint in types.items() if isinstance(hint, type) and issubclass(hint, Enum)
        }

    def encode(self, record: T, without: Collection[str] = ()) -> dict[str, Any]:
        defaults = self.defaults
        document = {
            name: value
            for name, value in vars(record).items()
            if value is not (default := defaults[name])
            and name not in without
            and (default is None or default is MISSING or (value != default and value != []))
        }
        for name in self.moments.intersection(document):
            document[name] = document[name].isoformat()
        return document

    def decode(self, document: Mapping[str, Any]) -> T:
        values = dict(document)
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
