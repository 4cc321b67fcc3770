"""The schema. Pages and the API read these models; only the store writes an instance's rows.

A record's fields that are searched have columns. The others are a JSON document in `data`, kept as text
so that both databases give it back as it was written.

Only a record table's primary key begins with the instance. PostgreSQL expects an instance to have few rows,
and would take any such index to look for one row among a hundred thousand.
"""

import json
from typing import Any, Generic, TypeVar

from django.db import models
from django.db.models import Q

from workflow_engine.core.state import records
from workflow_engine.store.base import HistoryEntry
from workflow_engine.store.codec import check_format, codec_of
from workflow_engine.store.history import entry

T = TypeVar("T")

# Null means "none" in text columns too, as in the records that they hold.
# ruff: noqa: DJ001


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


class Published(models.Model):
    """A published version. It never changes."""

    definition_id = models.TextField()
    number = models.IntegerField()
    digest = models.TextField()
    name = models.TextField(null=True)
    created_at = models.DateTimeField()
    author = models.TextField(null=True)
    note = models.TextField(default="")
    restored = models.BooleanField(default=False)
    format = models.SmallIntegerField(db_default=1)
    source = models.TextField()

    class Meta:
        abstract = True


class Deployment(Published):
    class Meta:
        constraints = [models.UniqueConstraint(fields=["definition_id", "number"], name="interlock_version")]


class DecisionDeployment(Published):
    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["definition_id", "number"], name="interlock_decision_version")
        ]


class StartSubscription(models.Model):
    definition_id = models.TextField(db_index=True)
    node_id = models.TextField()
    index = models.IntegerField()
    type = models.TextField()
    created_at = models.DateTimeField()
    name = models.TextField(db_index=True)
    timer = models.JSONField(null=True)
    due = models.DateTimeField(null=True, db_index=True)


class Instance(Holds[records.Instance], models.Model):
    serial = models.BigAutoField(primary_key=True)
    id = models.TextField(unique=True)
    uid = models.TextField()
    definition_id = models.TextField()
    definition_version = models.IntegerField()
    state = models.TextField()
    created_at = models.DateTimeField()
    updated_at = models.DateTimeField()
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    parent_id = models.TextField(null=True)
    root_id = models.TextField(null=True)
    """For a called instance, the id of its outermost caller."""
    attention = models.BooleanField()
    """It has an incident, or an attempt that nobody has settled or waived."""
    fenced = models.BooleanField(db_default=False)
    format = models.SmallIntegerField()
    stamp = models.BigIntegerField()
    """A random number that every write renews. It tells a reader that nothing has changed."""
    data = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["uid"], name="interlock_instance_uid")]
        # None is on `updated_at`, so that most writes touch no index.
        indexes = [
            models.Index(fields=["state", "serial"], name="interlock_instance_state"),
            models.Index(fields=["definition_id", "state", "serial"], name="interlock_instance_process"),
            models.Index(fields=["created_at"], name="interlock_instance_created"),
            models.Index(
                fields=["ended_at"], condition=Q(ended_at__isnull=False), name="interlock_instance_ended"
            ),
            models.Index(
                fields=["parent_id"], condition=Q(parent_id__isnull=False), name="interlock_instance_parent"
            ),
            models.Index(
                fields=["root_id"],
                condition=Q(root_id__isnull=False, ended_at__isnull=True),
                name="interlock_instance_family",
            ),
            models.Index(fields=["serial"], condition=Q(attention=True), name="interlock_instance_attention"),
            models.Index(fields=["serial"], condition=Q(fenced=True), name="interlock_instance_fenced"),
        ]


def _instance(related_name: str) -> "models.ForeignKey[Instance, Instance]":
    """Rows are only written under their instance's lock, so a constraint would cost time and add nothing."""
    return models.ForeignKey(Instance, models.CASCADE, related_name, db_constraint=False, db_index=False)


class History(models.Model):
    """The events that one transaction added to one instance. Rows are only ever added."""

    instance = _instance("history")
    number = models.IntegerField()
    """The number of the row's last event."""
    at = models.DateTimeField()
    actor = models.TextField(null=True)
    xact = models.BigIntegerField(null=True)
    """PostgreSQL's transaction id. With it, a feed misses no row that commits late."""
    events = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["instance", "number"], name="interlock_history_number")
        ]
        indexes = [
            models.Index(
                fields=["xact", "id"], condition=Q(xact__isnull=False), name="interlock_history_feed"
            ),
            models.Index(fields=["id"], condition=Q(actor__isnull=False), name="interlock_history_audit"),
        ]

    @property
    def transition(self) -> HistoryEntry:
        return entry(self.number, self.at, self.actor, self.events)


class RecordRow(models.Model):
    pk = models.CompositePrimaryKey("instance_id", "id")
    data = models.TextField()

    class Meta:
        abstract = True


class Activity(Holds[records.Activity], RecordRow):
    instance = _instance("activities")
    id = models.IntegerField()
    node_id = models.TextField()
    parent = models.IntegerField(null=True)
    role = models.TextField()
    wait = models.TextField(null=True)
    entered_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["parent", "instance"], name="interlock_activity_parent"),
            models.Index(fields=["node_id", "instance"], name="interlock_activity_node"),
        ]


class Variable(Holds[records.Variable], RecordRow):
    instance = _instance("variables")
    id = models.TextField()
    text = models.TextField(null=True)
    """The value for searching, as `search_text` writes it. Only a short scalar has one."""

    class Meta:
        indexes = [
            models.Index(
                fields=["text", "instance"], condition=Q(text__isnull=False), name="interlock_variable_text"
            )
        ]


class Item(Holds[records.Item], RecordRow):
    instance = _instance("items")
    id = models.TextField()
    owner = models.IntegerField()


class Subscription(Holds[records.Subscription], RecordRow):
    instance = _instance("subscriptions")
    id = models.IntegerField()
    owner = models.IntegerField()
    node_id = models.TextField()
    type = models.TextField()
    name = models.TextField()
    key = models.TextField()
    created_at = models.DateTimeField()

    class Meta:
        indexes = [
            models.Index(fields=["owner", "instance"], name="interlock_subscription_owner"),
            models.Index(fields=["name", "key", "instance"], name="interlock_subscription_match"),
        ]


class Job(RecordRow):
    instance = _instance("jobs")
    id = models.IntegerField()
    kind = models.TextField()
    due = models.DateTimeField()
    target = models.IntegerField()
    handler = models.TextField()
    parked = models.BooleanField()
    bulk = models.BooleanField()
    data = models.TextField(default="{}")

    class Meta:
        indexes = [
            models.Index(
                fields=["handler", "bulk", "due", "instance", "id"],
                condition=Q(parked=False),
                name="interlock_job_queue",
            )
        ]


class Attempt(Holds[records.Attempt], RecordRow):
    instance = _instance("attempts")
    id = models.IntegerField()
    node_id = models.TextField()
    activity = models.IntegerField()
    outcome = models.TextField()
    unsettled = models.BooleanField()
    bars = models.TextField(null=True)
    waived = models.BooleanField()
    abandoned = models.BooleanField()
    started_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["instance", "activity"],
                condition=Q(outcome="running", abandoned=False),
                name="interlock_one_live_attempt",
            )
        ]
        indexes = [
            models.Index(
                fields=["instance", "id"], condition=Q(unsettled=True), name="interlock_attempt_doubt"
            ),
            models.Index(
                fields=["bars", "instance"], condition=Q(bars__isnull=False), name="interlock_attempt_bars"
            ),
        ]


class Latest(Holds[records.LatestAttempt], RecordRow):
    instance = _instance("latest_attempts")
    id = models.TextField()
    node_id = models.TextField()


class Incident(Holds[records.Incident], RecordRow):
    instance = _instance("incidents")
    id = models.IntegerField()
    kind = models.TextField()
    node_id = models.TextField()
    message = models.TextField()
    created_at = models.DateTimeField(db_index=True)
    activity = models.IntegerField(null=True)
    attempt = models.IntegerField(null=True)
    cause = models.TextField(db_index=True)
    """A key that is the same for incidents with the same cause; see `causes.py`."""

    class Meta:
        indexes = [models.Index(fields=["activity", "instance"], name="interlock_incident_activity")]


class UserTask(Holds[records.UserTask], RecordRow):
    instance = _instance("user_tasks")
    id = models.IntegerField()
    node_id = models.TextField()
    label = models.TextField()
    created_at = models.DateTimeField(db_index=True)
    assignee = models.TextField(null=True)
    due = models.DateTimeField(null=True)
    group_names = models.TextField()
    """The groups as `assignment.searchable` writes them. They may be too long for an index."""
    for_everyone = models.BooleanField(null=True)
    has_account = models.BooleanField(db_default=False)
    obstacle = models.TextField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["due", "created_at"], name="interlock_task_urgency"),
            models.Index(fields=["assignee", "has_account"], name="interlock_task_assignee"),
        ]


class Intent(Holds[records.Intent], RecordRow):
    instance = _instance("intents")
    id = models.IntegerField()
    node_id = models.TextField()
    created_at = models.DateTimeField()
    state = models.TextField()
    via = models.TextField()

    class Meta:
        indexes = [
            models.Index(fields=["state", "created_at"], name="interlock_intent_state"),
            models.Index(fields=["state", "via", "created_at"], name="interlock_intent_via"),
        ]


class Compensation(Holds[records.Compensation], RecordRow):
    instance = _instance("compensations")
    id = models.IntegerField()
    scope = models.IntegerField()

    class Meta:
        indexes = [models.Index(fields=["scope", "instance"], name="interlock_compensation_scope")]


class Call(Holds[records.ChildCall], RecordRow):
    instance = _instance("calls")
    id = models.IntegerField()
    lane = models.TextField()
    open = models.BooleanField(default=True)
    watched = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["lane", "instance"], name="interlock_call_lane"),
            models.Index(fields=["instance", "id"], condition=Q(open=True), name="interlock_call_open"),
            models.Index(fields=["instance", "id"], condition=Q(watched=True), name="interlock_call_watched"),
        ]


class Doubt(Holds[records.Doubt], RecordRow):
    instance = _instance("doubts")
    id = models.TextField()


class Notice(models.Model):
    target = models.TextField(db_index=True)
    command = models.TextField()
    arguments = models.TextField()


class Message(models.Model):
    name = models.TextField()
    key = models.TextField(null=True)
    variables = models.TextField()
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    message_id = models.TextField(null=True)
    actor = models.TextField(null=True)
    sender = models.TextField(null=True)
    hops = models.IntegerField()
    state = models.TextField()
    receiver = models.TextField(null=True)
    seed = models.TextField(null=True)
    fenced = models.BooleanField(db_default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["message_id"], condition=Q(message_id__isnull=False), name="interlock_message_once"
            )
        ]
        indexes = [
            models.Index(fields=["state", "id"], name="interlock_message_state"),
            models.Index(fields=["state", "expires_at"], name="interlock_message_expiry"),
            models.Index(fields=["key", "name"], name="interlock_message_key"),
        ]


class Pause(models.Model):
    kind = models.TextField()
    name = models.TextField()
    created_at = models.DateTimeField()
    actor = models.TextField(null=True)
    reason = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "name"], name="interlock_pause_once")]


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
        indexes = [models.Index(fields=["batch", "state", "id"], name="interlock_batch_item")]


class Alerted(models.Model):
    """An incident or an unknown attempt for which an alert has been sent."""

    instance_serial = models.BigIntegerField()
    kind = models.TextField()
    number = models.IntegerField()
    at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["instance_serial", "kind", "number"], name="interlock_alerted_once"
            )
        ]


class AuditEntry(models.Model):
    """An act that concerns no single instance. Acts on an instance are in its history."""

    at = models.DateTimeField(db_index=True)
    actor = models.TextField(null=True)
    action = models.TextField()
    subject = models.TextField()
    reason = models.TextField()
    details = models.JSONField(null=True)
