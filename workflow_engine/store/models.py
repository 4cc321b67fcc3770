"""The schema. Pages and the API read these models; only the store writes an instance's rows.

A record's fields that are searched have columns. The others are a JSON document in `data`, kept as text
so that both databases give it back as it was written.

Only a record table's primary key begins with the instance. PostgreSQL expects an instance to have few rows,
and would take any such index to look for one row among a hundred thousand.
"""

import json
from typing import Any, ClassVar, Generic, TypeVar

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


def _index(name: str, *fields: str, **condition: Any) -> models.Index:
    return models.Index(fields=fields, condition=Q(**condition) or None, name=name)


def _unique(name: str, *fields: str, **condition: Any) -> models.UniqueConstraint:
    return models.UniqueConstraint(fields=fields, condition=Q(**condition) or None, name=name)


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
    approved_by = models.JSONField(null=True)
    source = models.TextField()

    class Meta:
        abstract = True


class Deployment(Published):
    class Meta:
        constraints = [_unique("interlock_version", "definition_id", "number")]


class DecisionDeployment(Published):
    class Meta:
        constraints = [_unique("interlock_decision_version", "definition_id", "number")]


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
    initiator = models.TextField(null=True)
    requester = models.TextField(null=True)
    title = models.TextField(null=True)
    title_text = models.TextField(null=True)
    """The title for searching, as `title_text` writes it."""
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
        constraints = [_unique("interlock_instance_uid", "uid")]
        # There is no index on `updated_at`, so that most writes touch none.
        indexes = [
            _index("interlock_instance_state", "state", "serial"),
            _index("interlock_instance_process", "definition_id", "state", "serial"),
            _index("interlock_instance_created", "created_at"),
            _index("interlock_instance_ended", "ended_at", ended_at__isnull=False),
            _index("interlock_instance_parent", "parent_id", parent_id__isnull=False),
            _index("interlock_instance_family", "root_id", root_id__isnull=False, ended_at__isnull=True),
            _index("interlock_instance_attention", "serial", attention=True),
            _index("interlock_instance_fenced", "serial", fenced=True),
            _index("interlock_instance_initiator", "initiator", "serial", initiator__isnull=False),
            _index("interlock_instance_requester", "requester", "serial", requester__isnull=False),
            _index("interlock_instance_title", "title_text", "serial", title_text__isnull=False),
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
        constraints = [_unique("interlock_history_number", "instance", "number")]
        indexes = [
            _index("interlock_history_feed", "xact", "id", xact__isnull=False),
            _index("interlock_history_audit", "id", actor__isnull=False),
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
            _index("interlock_activity_parent", "parent", "instance"),
            _index("interlock_activity_node", "node_id", "instance"),
        ]


class Variable(Holds[records.Variable], RecordRow):
    instance = _instance("variables")
    id = models.TextField()
    text = models.TextField(null=True)
    """The value for searching, as `search_text` writes it. Only a short scalar has one."""

    class Meta:
        indexes = [_index("interlock_variable_text", "text", "instance", text__isnull=False)]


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
            _index("interlock_subscription_owner", "owner", "instance"),
            _index("interlock_subscription_match", "name", "key", "instance"),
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
        indexes = [_index("interlock_job_queue", "handler", "bulk", "due", "instance", "id", parked=False)]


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
            _unique("interlock_one_live_attempt", "instance", "activity", outcome="running", abandoned=False)
        ]
        indexes = [
            _index("interlock_attempt_doubt", "instance", "id", unsettled=True),
            _index("interlock_attempt_bars", "bars", "instance", bars__isnull=False),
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
        indexes = [_index("interlock_incident_activity", "activity", "instance")]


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
    reassign = models.TextField(db_default="anyone")
    people = models.TextField(db_default="")
    """Its users and exclusions as JSON, if it has any, so that like tasks are reviewed together."""
    priority = models.SmallIntegerField(db_default=50)

    class Meta:
        indexes = [
            _index("interlock_task_urgency", "due", "created_at"),
            _index("interlock_task_assignee", "assignee", "has_account"),
        ]


class OrderedText(models.TextField):
    """Text that sorts by code point on both databases, so that an index finds what begins with some text."""

    def db_parameters(self, connection: Any) -> Any:
        collation = "C" if connection.vendor == "postgresql" else None
        return {**super().db_parameters(connection), "collation": collation}


class TaskEntry(models.Model):
    """An open task in one queue. `task_index.py` makes the rows."""

    pk = models.CompositePrimaryKey("instance_id", "id", "queue")
    instance = _instance("task_entries")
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
            _index("interlock_entry_due", "queue", "due", "place", "created", "instance", "id"),
            _index("interlock_entry_priority", "queue", "place", "due", "created", "instance", "id"),
            _index("interlock_entry_title", "queue", "title", "due", "instance", "id"),
        ]


class TaskWord(models.Model):
    """A word of an entry's text."""

    pk = models.CompositePrimaryKey("instance_id", "id", "queue", "word")
    instance = _instance("task_words")
    id = models.IntegerField()
    queue = OrderedText()
    word = OrderedText()

    class Meta:
        indexes = [_index("interlock_word", "queue", "word", "instance", "id")]


class Intent(Holds[records.Intent], RecordRow):
    instance = _instance("intents")
    id = models.IntegerField()
    node_id = models.TextField()
    created_at = models.DateTimeField()
    state = models.TextField()
    via = models.TextField()

    class Meta:
        indexes = [
            _index("interlock_intent_state", "state", "created_at"),
            _index("interlock_intent_via", "state", "via", "created_at"),
        ]


class Compensation(Holds[records.Compensation], RecordRow):
    instance = _instance("compensations")
    id = models.IntegerField()
    scope = models.IntegerField()

    class Meta:
        indexes = [_index("interlock_compensation_scope", "scope", "instance")]


class Call(Holds[records.ChildCall], RecordRow):
    instance = _instance("calls")
    id = models.IntegerField()
    lane = models.TextField()
    open = models.BooleanField(default=True)
    watched = models.BooleanField(default=False)

    class Meta:
        indexes = [
            _index("interlock_call_lane", "lane", "instance"),
            _index("interlock_call_open", "instance", "id", open=True),
            _index("interlock_call_watched", "instance", "id", watched=True),
        ]


class Doubt(Holds[records.Doubt], RecordRow):
    instance = _instance("doubts")
    id = models.TextField()


class InstanceRow(models.Model):
    """A row that belongs to an instance but is not part of its state. A purge removes both."""

    exported: ClassVar[str | None] = None
    """The key under which an export carries these rows, with all columns but `id` and `instance`."""

    instance = models.ForeignKey(Instance, models.CASCADE, related_name="%(class)ss")

    class Meta:
        abstract = True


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
            _index("interlock_file_unsent", "uploader", "expires_at", expires_at__isnull=False),
            _index("interlock_file_removed", "id", removed=True),
        ]

    @property
    def reference(self) -> dict[str, Any]:
        return {"file": self.id, "name": self.name, "size": self.size, "type": self.type}


class Attachment(InstanceRow):
    """An instance's state or history refers to the file."""

    file = models.ForeignKey(StoredFile, models.DO_NOTHING, related_name="attachments")

    class Meta:
        constraints = [_unique("interlock_attachment_once", "instance", "file")]


class Notice(models.Model):
    file_columns = ("arguments",)

    target = models.TextField(db_index=True)
    command = models.TextField()
    arguments = models.TextField()


class Message(models.Model):
    file_columns = ("variables",)
    holding_files = Q(state__in=("waiting", "expired", "ambiguous"))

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
        constraints = [_unique("interlock_message_once", "message_id", message_id__isnull=False)]
        indexes = [
            _index("interlock_message_state", "state", "id"),
            _index("interlock_message_expiry", "state", "expires_at"),
            _index("interlock_message_key", "key", "name"),
        ]


class Pause(models.Model):
    kind = models.TextField()
    name = models.TextField()
    created_at = models.DateTimeField()
    actor = models.TextField(null=True)
    reason = models.TextField()

    class Meta:
        constraints = [_unique("interlock_pause_once", "kind", "name")]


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
        indexes = [_index("interlock_batch_item", "batch", "state", "id")]


class Alerted(models.Model):
    """An incident or an unknown attempt for which an alert has been sent."""

    instance_serial = models.BigIntegerField()
    kind = models.TextField()
    number = models.IntegerField()
    at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [_unique("interlock_alerted_once", "instance_serial", "kind", "number")]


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
            _index("interlock_notification_new", "send_at", "id", account__isnull=True),
            _index("interlock_notification_due", "send_at", account__isnull=False, delivery__isnull=True),
            _index("interlock_notification_account", "account", account__isnull=False, delivery__isnull=True),
            _index("interlock_notification_handed", "delivery", delivery__isnull=False),
        ]


class NotificationPreference(models.Model):
    account = models.TextField(primary_key=True)
    mode = models.TextField()
    hour = models.SmallIntegerField()
    zone = models.TextField(null=True)


class OverdueScan(models.Model):
    """The one row that says up to when overdue tasks have been notified."""

    until = models.DateTimeField()


class AuditEntry(models.Model):
    """An act that concerns no single instance. Acts on an instance are in its history."""

    at = models.DateTimeField(db_index=True)
    actor = models.TextField(null=True)
    action = models.TextField()
    subject = models.TextField()
    reason = models.TextField()
    details = models.JSONField(null=True)
