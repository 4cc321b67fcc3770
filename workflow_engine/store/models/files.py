"""Uploaded files, and the instances that refer to them."""

from typing import Any

from django.db import models

from workflow_engine.store.models.base import index, unique
from workflow_engine.store.models.instances import InstanceRow


class StoredFile(models.Model):
    """A file, whose content is in Django's storage under `key`.

    It stays while an `Attachment` names it, or its id is in one of the `file_columns` of any model. If that
    model has `holding_files`, only the rows that meet this condition count.
    """

    id = models.TextField(primary_key=True)
    name = models.TextField()
    size = models.BigIntegerField()
    type = models.TextField()
    key = models.TextField()
    uploader = models.TextField(null=True)
    """The identity of the account that it came from, or the name of an actor who has none."""
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True)
    """While no instance refers to it: when it is removed, unless something else still wants it."""
    removed = models.BooleanField(default=False)
    """Only its content remains to be deleted."""

    class Meta:
        indexes = [
            index("interlock_file_unsent", "uploader", "expires_at", expires_at__isnull=False),
            index("interlock_file_removed", "id", removed=True),
        ]

    @property
    def reference(self) -> dict[str, Any]:
        return {"file": self.id, "name": self.name, "size": self.size, "type": self.type}


class Attachment(InstanceRow):
    """An instance's state or history refers to the file."""

    file = models.ForeignKey(StoredFile, models.DO_NOTHING, related_name="attachments")

    class Meta:
        constraints = [unique("interlock_attachment_once", "instance", "file")]
