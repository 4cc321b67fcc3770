"""What the models share."""

import json
from typing import Any, Generic, TypeVar

from django.db import models
from django.db.models import Q

from workflow_engine.core.state import records
from workflow_engine.store.codec import check_format, codec_of

T = TypeVar("T")


class Holds(Generic[T]):
    """A row that holds a record of the core's type `T`. The first migration refers to this class by name."""

    data: Any

    @property
    def record(self) -> T:
        # Python keeps `Holds[T]`, as the model's class statement has it, in `__orig_bases__`.
        kind: type[T] = self.__orig_bases__[0].__args__[0]  # type: ignore[attr-defined]
        row = vars(self)
        if kind is records.Instance:
            check_format(row["format"], f"Instance '{row['id']}'")
        codec = codec_of(kind)
        columns = {name: value for name, value in row.items() if name in codec.field_names}
        return codec.decode(json.loads(self.data) | columns)


def index(name: str, *fields: str, **condition: Any) -> models.Index:
    return models.Index(fields=fields, condition=Q(**condition) or None, name=name)


def unique(name: str, *fields: str, **condition: Any) -> models.UniqueConstraint:
    return models.UniqueConstraint(fields=fields, condition=Q(**condition) or None, name=name)
