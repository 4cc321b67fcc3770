"""The rows by which open tasks are listed and searched."""

from typing import Any

from django.db import models

from workflow_engine.store.models.base import index
from workflow_engine.store.models.instances import instance_key


class OrderedText(models.TextField):
    """Text that sorts by code point on both databases, so that an index finds what begins with some text."""

    def db_parameters(self, connection: Any) -> Any:
        collation = "C" if connection.vendor == "postgresql" else None
        return {**super().db_parameters(connection), "collation": collation}


class TaskEntry(models.Model):
    """An open task in one queue. `task_index.py` makes the rows."""

    pk = models.CompositePrimaryKey("instance_id", "id", "queue")
    instance = instance_key("task_entries")
    id = models.IntegerField()
    queue = OrderedText()
    definition_id = models.TextField()
    node_id = models.TextField()
    assignee = models.TextField(null=True)
    has_account = models.BooleanField()
    reassign = models.TextField()
    candidates = models.TextField()
    """The audiences that it is offered to whenever it has no assignee, as `lines` writes them."""
    excluded = models.TextField()
    place = models.SmallIntegerField()
    """The priority, negated, so that every order ascends."""
    due = models.BigIntegerField()
    created = models.BigIntegerField()
    title = OrderedText()
    text = models.TextField()
    """All that a search looks in."""

    class Meta:
        indexes = [
            index("interlock_entry_due", "queue", "due", "place", "created", "instance", "id"),
            index("interlock_entry_priority", "queue", "place", "due", "created", "instance", "id"),
            index("interlock_entry_title", "queue", "title", "due", "instance", "id"),
        ]


class TaskWord(models.Model):
    """A word of an entry's text."""

    pk = models.CompositePrimaryKey("instance_id", "id", "queue", "word")
    instance = instance_key("task_words")
    id = models.IntegerField()
    queue = OrderedText()
    word = OrderedText()

    class Meta:
        indexes = [index("interlock_word", "queue", "word", "instance", "id")]
