"""Maps each kind of record to its table."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from operator import attrgetter
from typing import Any

from django.db.models import Model

from workflow_engine.core.state import records
from workflow_engine.core.state.expressions import as_key
from workflow_engine.core.state.places import root_of
from workflow_engine.core.state.records import Instance
from workflow_engine.core.user_tasks.assignment import searchable
from workflow_engine.core.user_tasks.names import fold
from workflow_engine.feel.json_text import number_text
from workflow_engine.feel.values import to_exact
from workflow_engine.store import models
from workflow_engine.store.base import has_bulk_jobs
from workflow_engine.store.causes import cause_key
from workflow_engine.store.codec import codec_of, from_json, to_json
from workflow_engine.store.database import sql
from workflow_engine.store.database.writing import Writer

MAX_SEARCH_TEXT = 200


def search_text(value: Any) -> str | None:
    """A variable's value as people would type it into a filter. None for a list, a record or long text."""
    if isinstance(value, float) or (isinstance(value, dict) and len(value) == 1):
        value = to_exact(value)
    if value is None or isinstance(value, dict | list):
        return None
    if isinstance(value, Decimal):
        text = number_text(value)
        text = text.rstrip("0").rstrip(".") if "." in text and "E" not in text else text
    else:
        text = to_json(value) if isinstance(value, bool) else as_key(value)
    return text if len(text) <= MAX_SEARCH_TEXT else None


def title_text(title: str | None) -> str | None:
    """A title, or a part that is looked for, without case. Folding can lengthen it past an index's limit."""
    return title and fold(title)[: 2 * MAX_SEARCH_TEXT]


class Layout:
    """A field goes to the column of its stored name if there is one, else into `data`."""

    def __init__(
        self, kind: type[Any], model: type[Model], **derived: Callable[[Any, Instance], Any]
    ) -> None:
        self.codec = codec_of(kind)
        self.table = model._meta.db_table
        names = [field.attname for field in model._meta.concrete_fields]
        self._field_columns = [name for name in names if name in self.codec.field_names]
        self.fields = [self.codec.field_names[name] for name in self._field_columns]
        self._in_columns = frozenset(self.fields)
        if "data" not in names:
            raise TypeError(f"{model.__name__} needs a `data` column for the fields that have no other")
        self._moments = [at for at, name in enumerate(self.fields, 1) if name in self.codec.moments]
        self._enums = [at for at, name in enumerate(self.fields, 1) if name in self.codec.enums]
        self._derived = list(derived.values())
        read = [*self._field_columns, "data"]
        self.columns = [f'"{name}"' for name in (*read, *derived)]
        self.read_columns = ",".join(self.columns[: len(read)])
        self.select = f"SELECT instance_id,{self.read_columns} FROM {self.table} WHERE "
        self._get = attrgetter("id", *self.fields)  # the first makes room for the serial
        self.writer = Writer(self.table, ["instance_id", *read, *derived], ("instance_id", "id"))

    def row(self, serial: int, record: Any, instance: Instance) -> list[Any]:
        """The instance's serial, and then a value for each of `columns`."""
        values = list(self._get(record))
        values[0] = serial
        for at in self._moments:
            values[at] = sql.adapt(values[at])
        for at in self._enums:
            values[at] = values[at] and str(values[at])
        values.append(self.data(record))
        for derive in self._derived:
            values.append(derive(record, instance))
        return values

    def data(self, record: Any) -> str:
        return to_json(self.codec.encode(record, self._in_columns))

    def record(self, row: Sequence[Any]) -> Any:
        document = from_json(row[len(self.fields)])
        document.update(zip(self._field_columns, row, strict=False))
        for at in self._moments:
            if row[at - 1]:
                document[self._field_columns[at - 1]] = sql.aware(row[at - 1])
        return self.codec.decode(document)


def cause_of(incident: records.Incident, instance: Instance) -> str:
    return cause_key(instance.definition_id, instance.id, incident.node_id, incident.kind, incident.message)


def _people(task: records.UserTask, _: Instance) -> str:
    fields = {
        name: value for name in ("users", "excluded", "exclusions_unknown") if (value := getattr(task, name))
    }
    return to_json(fields) if fields else ""


HEADER = Layout(
    Instance,
    models.Instance,
    attention=lambda instance, _: instance.needs_attention,
    root_id=lambda instance, _: root_of(instance) if instance.parent_id else None,
    title_text=lambda instance, _: title_text(instance.title),
)

LAYOUTS: dict[type[Any], Layout] = {
    layout.codec.kind: layout  # type: ignore[misc]
    for layout in (
        Layout(records.Activity, models.Activity),
        Layout(records.Variable, models.Variable, text=lambda variable, _: search_text(variable.value)),
        Layout(records.Item, models.Item),
        Layout(records.Subscription, models.Subscription),
        Layout(records.Job, models.Job, bulk=lambda _, instance: has_bulk_jobs(instance)),
        Layout(records.Attempt, models.Attempt),
        Layout(records.LatestAttempt, models.Latest),
        Layout(records.Incident, models.Incident, cause=cause_of),
        Layout(
            records.UserTask,
            models.UserTask,
            group_names=lambda task, _: searchable(task.groups),
            people=_people,
        ),
        Layout(records.Intent, models.Intent),
        Layout(records.Compensation, models.Compensation),
        Layout(records.ChildCall, models.Call),
        Layout(records.Doubt, models.Doubt),
    )
}
