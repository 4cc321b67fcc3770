"""Writes the entries and words of tasks, in the transaction that writes the tasks."""

from collections.abc import Iterable, Sequence
from typing import Any

from workflow_engine.core.state.records import TABLE_NAMES, Instance, UserTask
from workflow_engine.store import models
from workflow_engine.store.base import Write
from workflow_engine.store.database.writing import Rows, Writer
from workflow_engine.store.task_index import Entry, Owner, Word, rows_of


class _RowsOfTask(Writer):
    """The key is a task's, so it removes several rows."""

    def __init__(self, table: str, columns: Sequence[str]) -> None:
        super().__init__(table, columns, ("instance_id", "id"))
        own = f"SELECT ctid FROM {table} t WHERE t.instance_id=g.instance_id AND t.id=g.id OFFSET 0"
        places = f"SELECT own.ctid FROM json_populate_recordset(NULL::{table},%s) g,LATERAL ({own}) own"
        self.delete_all = f"DELETE FROM {table} WHERE ctid=ANY(ARRAY({places}))"


_ENTRIES = _RowsOfTask("interlock_taskentry", Entry._fields)
_WORDS = _RowsOfTask("interlock_taskword", Word._fields)


def follow(rows: Rows, serial: int, write: Write, *, retitled: bool) -> None:
    """Adds what a write changes. Every task of an instance is found by the instance's title."""
    instance = write.stored.instance
    outdated: set[int | str] = set()
    fresh: list[Any] = []
    for change in write.changes:
        if change.kind is UserTask:
            outdated, fresh = (
                {*change.removed, *(it.id for it in change.changed)},
                change.changed + change.added,
            )
    if retitled and instance.sizes.get(TABLE_NAMES[UserTask]):
        others = [task for task in _tasks(serial) if task.id not in outdated]
        outdated, fresh = outdated | {task.id for task in others}, fresh + others
    for number in outdated:
        rows.removed[_ENTRIES].append((serial, number))
        rows.removed[_WORDS].append((serial, number))
    if fresh:
        entries, words = _rows(serial, instance, fresh)
        rows.added[_ENTRIES] += entries
        rows.added[_WORDS] += words


def is_right(instance: Instance, *, repair: bool) -> bool:
    """Compares the rows of a locked instance with its stored tasks. A repair writes them anew."""
    serial = models.Instance.objects.values_list("serial", flat=True).get(id=instance.id)
    entries, words = _rows(serial, instance, _tasks(serial))
    stored = [model.objects.filter(instance_id=serial) for model in (models.TaskEntry, models.TaskWord)]
    found = set(stored[0].values_list(*Entry._fields)), set(stored[1].values_list(*Word._fields))
    if found == (set(entries), set(words)):
        return True
    if repair:
        for table in stored:
            table.delete()
        rows = Rows()
        rows.added[_ENTRIES] += entries
        rows.added[_WORDS] += words
        rows.write()
    return False


def _tasks(serial: int) -> list[UserTask]:
    return [row.record for row in models.UserTask.objects.filter(instance_id=serial)]


def _rows(serial: int, instance: Instance, tasks: Iterable[UserTask]) -> tuple[list[Entry], list[Word]]:
    owner = Owner(serial, instance.id, instance.definition_id, instance.title)
    found = [rows_of(owner, task) for task in tasks]
    return [it for entries, _ in found for it in entries], [it for _, words in found for it in words]
