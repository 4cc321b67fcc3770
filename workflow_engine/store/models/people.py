"""Absences, former names, comments and notifications."""

from django.db import models

from workflow_engine.store.models.base import index
from workflow_engine.store.models.instances import Instance, InstanceRow


class Absence(models.Model):
    """A period in which one account stands in for another.

    Accounts are their primary keys as text, since the engine also runs without Django's users.
    """

    account = models.TextField(db_index=True)
    substitute = models.TextField(db_index=True)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()


class KnownName(models.Model):
    """A name that an account has had, so that renaming it lifts no exclusion."""

    account = models.TextField(db_index=True)
    name = models.TextField()
    """As `names.fold` writes it. A row may repeat: a unique index would make transactions wait."""


class Comment(InstanceRow):
    exported = "comments"

    thread = models.TextField(db_index=True)
    """The id of the instance's outermost caller, or its own."""
    author = models.TextField()
    text = models.TextField()
    mentioned = models.JSONField(default=list)
    created_at = models.DateTimeField()


class Notification(models.Model):
    """Something to tell by e-mail. The package `notifications` describes its life."""

    kind = models.TextField()
    instance = models.ForeignKey(Instance, models.CASCADE, "+", null=True, db_constraint=False)
    number = models.BigIntegerField()
    """The id of the task, the comment or the absence."""
    actor = models.TextField(null=True)
    """The name of someone who caused it, and so need not be told."""
    account = models.TextField(null=True)
    """The primary key of the user to tell, or None until a worker has found out whom."""
    site = models.TextField(default="")
    """What its link begins with if `INTERLOCK_URL` is not set."""
    send_at = models.DateTimeField()
    delivery = models.ForeignKey(
        Instance, models.CASCADE, "+", null=True, db_constraint=False, db_index=False
    )
    attempt = models.IntegerField(default=0)
    """The last attempt of the delivery that has begun to send, or that no longer may."""

    class Meta:
        indexes = [
            index("interlock_notification_new", "send_at", "id", account__isnull=True),
            index("interlock_notification_due", "send_at", account__isnull=False, delivery__isnull=True),
            index("interlock_notification_account", "account", account__isnull=False, delivery__isnull=True),
            index("interlock_notification_handed", "delivery", delivery__isnull=False),
        ]


class NotificationPreference(models.Model):
    account = models.TextField(primary_key=True)
    mode = models.TextField()
    hour = models.SmallIntegerField()
    zone = models.TextField(null=True)


class OverdueScan(models.Model):
    """The one row that says up to when overdue tasks have been notified."""

    until = models.DateTimeField()
