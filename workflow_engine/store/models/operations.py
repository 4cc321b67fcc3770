"""What workers, operators and admins keep beside the instances."""

from django.db import models

from workflow_engine.store.models.base import index, unique


class Pause(models.Model):
    kind = models.TextField()
    name = models.TextField()
    created_at = models.DateTimeField()
    actor = models.TextField(null=True)
    reason = models.TextField()

    class Meta:
        constraints = [unique("interlock_pause_once", "kind", "name")]


class Calendar(models.Model):
    """A calendar that an admin has defined."""

    name = models.TextField(primary_key=True)
    settings = models.JSONField()


class Identity(models.Model):
    """The one row that says where the database was last seen. A restored backup contradicts it."""

    place = models.JSONField(default=dict)
    pending = models.TextField(default="")
    """If not empty, the reason why no work may be done, whatever `place` says."""
    epoch = models.TextField()
    """A random name that is renewed when a restore cuts history. The feed's cursors include it."""
    first_epoch = models.BooleanField(default=True)
    restored_at = models.DateTimeField(null=True)


class Worker(models.Model):
    """A worker that is running, or that stopped without saying so."""

    name = models.TextField(primary_key=True)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    threads = models.IntegerField()
    busy = models.IntegerField()
    handlers = models.JSONField()
    uptime = models.FloatField(null=True)
    """Seconds since its machine started, when it was last seen."""
    booted_at = models.FloatField(null=True)
    """The Unix time of that start by the worker's clock. On SQLite, other processes follow it."""


class Batch(models.Model):
    action = models.TextField()
    arguments = models.JSONField()
    filters = models.JSONField(null=True)
    state = models.TextField(default="running", db_index=True)
    """`running`, `completed` or `cancelled`."""
    total = models.IntegerField()
    succeeded = models.IntegerField(default=0)
    failed = models.IntegerField(default=0)
    actor = models.TextField(null=True)
    reason = models.TextField()
    created_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)


class BatchItem(models.Model):
    batch = models.ForeignKey(Batch, models.CASCADE, "items", db_index=False)
    instance_id = models.TextField()
    state = models.TextField(default="pending")
    """`pending`, `succeeded`, `failed` or `cancelled`."""
    message = models.TextField(default="")

    class Meta:
        indexes = [index("interlock_batch_item", "batch", "state", "id")]


class Alerted(models.Model):
    """An incident or an unknown attempt for which an alert has been sent."""

    instance_serial = models.BigIntegerField()
    kind = models.TextField()
    number = models.IntegerField()
    at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [unique("interlock_alerted_once", "instance_serial", "kind", "number")]


class AuditEntry(models.Model):
    """An act that concerns no single instance. Acts on an instance are in its history."""

    at = models.DateTimeField(db_index=True)
    actor = models.TextField(null=True)
    action = models.TextField()
    subject = models.TextField()
    reason = models.TextField()
    details = models.JSONField(null=True)
