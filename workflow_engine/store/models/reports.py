"""What the reports are made from. All of it is derived, and only `reports/counting.py` writes it.

A day is its ordinal, in the site's time zone. A duration is in microseconds.
"""

from django.db import models

from workflow_engine.store.models.base import index, unique


class ReportPosition(models.Model):
    """The one row that says how far the feed has been counted."""

    cursor = models.TextField()
    turn = models.BigIntegerField(default=0)
    """Whoever changes any of these tables raises it, which also keeps the others out."""
    time_zone = models.TextField()
    redated = models.BigIntegerField(null=True)
    """After a change of the time zone: the last case that has been given its new days."""


class ReportCase(models.Model):
    """What an instance adds to the totals. It outlives a purge, without the values and the names."""

    serial = models.BigIntegerField(primary_key=True)
    uid = models.TextField()
    """An instance that is purged and then imported has a new serial, but must not count twice."""
    stamp = models.BigIntegerField()
    last_event = models.IntegerField()
    definition_id = models.TextField()
    started_on = models.IntegerField(null=True)
    ended_on = models.IntegerField()
    """While it runs, a day after all others."""
    outcome = models.TextField()
    cycle_time = models.BigIntegerField(null=True)
    punctuality = models.TextField(null=True)
    path = models.BigIntegerField(null=True)
    purged = models.BooleanField()
    marks = models.TextField()
    """A short digest for each figure of a step that counts it, by which the figure's list finds it."""
    data = models.TextField()

    class Meta:
        constraints = [unique("interlock_case_uid", "uid")]
        indexes = [
            index("interlock_case_started", "definition_id", "started_on", "serial"),
            index("interlock_case_ended", "definition_id", "ended_on", "serial"),
            index("interlock_case_slowest", "definition_id", "cycle_time", "serial", purged=False),
            index("interlock_case_path", "path", "ended_on", "serial", path__isnull=False),
        ]


class ReportMember(models.Model):
    """A case is in this row of a grouping."""

    pk = models.CompositePrimaryKey("dimension", "key", "ended_on", "serial")
    dimension = models.BigIntegerField()
    """A digest of the process and of what is grouped by."""
    key = models.TextField()
    ended_on = models.IntegerField()
    serial = models.BigIntegerField()


class ReportTotal(models.Model):
    """The sum of the cases of one day or month, in one row of a grouping."""

    pk = models.CompositePrimaryKey("dimension", "detailed", "span", "key")
    dimension = models.BigIntegerField()
    detailed = models.BooleanField()
    """Steps and paths have a row of their own, which the table of a grouping need not read."""
    span = models.IntegerField()
    """A day, or the negative of a month's first day."""
    key = models.TextField()
    data = models.BinaryField()


class ReportVariable(models.Model):
    """A variable of a process, and which of its values have totals of their own."""

    dimension = models.BigIntegerField(primary_key=True)
    definition_id = models.TextField(db_index=True)
    name = models.TextField()
    has_totals = models.BooleanField()
    is_scalar = models.BooleanField(default=False)
    is_full = models.BooleanField(default=False)
    """It has had too many values. From then on, new ones share one total."""
    cases = models.JSONField(default=dict)
    """For each value that has totals, the number of its cases."""


class ReportPath(models.Model):
    id = models.BigIntegerField(primary_key=True)
    """A digest of the process, the nodes and the flows."""
    definition_id = models.TextField()
    first_version = models.IntegerField()
    newest_version = models.IntegerField()
    is_timed = models.BooleanField()
    """The totals have its durations. Those of the other paths are read from their cases."""
    nodes = models.JSONField()
    flows = models.JSONField()

    class Meta:
        indexes = [index("interlock_path_timed", "definition_id", "first_version", is_timed=True)]
