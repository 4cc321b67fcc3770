"""The tables of an instance's records."""

from django.db import models

from workflow_engine.core.state import records
from workflow_engine.store.models.base import Holds, index, unique
from workflow_engine.store.models.instances import instance_key


class RecordRow(models.Model):
    pk = models.CompositePrimaryKey("instance_id", "id")
    data = models.TextField()

    class Meta:
        abstract = True


class Activity(Holds[records.Activity], RecordRow):
    instance = instance_key("activities")
    id = models.IntegerField()
    node_id = models.TextField()
    parent = models.IntegerField(null=True)
    role = models.TextField()
    wait = models.TextField(null=True)
    entered_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            index("interlock_activity_parent", "parent", "instance"),
            index("interlock_activity_node", "node_id", "instance"),
        ]


class Variable(Holds[records.Variable], RecordRow):
    instance = instance_key("variables")
    id = models.TextField()
    text = models.TextField(null=True)
    """The value for searching, as `search_text` writes it. Only a short scalar has one."""

    class Meta:
        indexes = [index("interlock_variable_text", "text", "instance", text__isnull=False)]


class Item(Holds[records.Item], RecordRow):
    instance = instance_key("items")
    id = models.TextField()
    owner = models.IntegerField()


class Subscription(Holds[records.Subscription], RecordRow):
    instance = instance_key("subscriptions")
    id = models.IntegerField()
    owner = models.IntegerField()
    node_id = models.TextField()
    type = models.TextField()
    name = models.TextField()
    key = models.TextField()
    created_at = models.DateTimeField()

    class Meta:
        indexes = [
            index("interlock_subscription_owner", "owner", "instance"),
            index("interlock_subscription_match", "name", "key", "instance"),
        ]


class Job(RecordRow):
    instance = instance_key("jobs")
    id = models.IntegerField()
    kind = models.TextField()
    due = models.DateTimeField()
    target = models.IntegerField()
    handler = models.TextField()
    parked = models.BooleanField()
    bulk = models.BooleanField()
    data = models.TextField(default="{}")

    class Meta:
        indexes = [index("interlock_job_queue", "handler", "bulk", "due", "instance", "id", parked=False)]


class Attempt(Holds[records.Attempt], RecordRow):
    instance = instance_key("attempts")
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
            unique("interlock_one_live_attempt", "instance", "activity", outcome="running", abandoned=False)
        ]
        indexes = [
            index("interlock_attempt_doubt", "instance", "id", unsettled=True),
            index("interlock_attempt_bars", "bars", "instance", bars__isnull=False),
        ]


class Latest(Holds[records.LatestAttempt], RecordRow):
    instance = instance_key("latest_attempts")
    id = models.TextField()
    node_id = models.TextField()


class Incident(Holds[records.Incident], RecordRow):
    instance = instance_key("incidents")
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
        indexes = [index("interlock_incident_activity", "activity", "instance")]


class UserTask(Holds[records.UserTask], RecordRow):
    instance = instance_key("user_tasks")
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
            index("interlock_task_urgency", "due", "created_at"),
            index("interlock_task_assignee", "assignee", "has_account"),
        ]


class Intent(Holds[records.Intent], RecordRow):
    instance = instance_key("intents")
    id = models.IntegerField()
    node_id = models.TextField()
    created_at = models.DateTimeField()
    state = models.TextField()
    via = models.TextField()

    class Meta:
        indexes = [
            index("interlock_intent_state", "state", "created_at"),
            index("interlock_intent_via", "state", "via", "created_at"),
        ]


class Compensation(Holds[records.Compensation], RecordRow):
    instance = instance_key("compensations")
    id = models.IntegerField()
    scope = models.IntegerField()

    class Meta:
        indexes = [index("interlock_compensation_scope", "scope", "instance")]


class Call(Holds[records.ChildCall], RecordRow):
    instance = instance_key("calls")
    id = models.IntegerField()
    lane = models.TextField()
    open = models.BooleanField(default=True)
    watched = models.BooleanField(default=False)

    class Meta:
        indexes = [
            index("interlock_call_lane", "lane", "instance"),
            index("interlock_call_open", "instance", "id", open=True),
            index("interlock_call_watched", "instance", "id", watched=True),
        ]


class Doubt(Holds[records.Doubt], RecordRow):
    instance = instance_key("doubts")
    id = models.TextField()
