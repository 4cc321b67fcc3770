"""Running totals, so that no page counts instances. All of it is derived; see `monitor.statistics`."""

from typing import Any

from django.db import models

from workflow_engine.queries import visibility


class ByProcess(models.QuerySet[Any]):
    def visible_to(self, user: Any) -> models.QuerySet[Any]:
        """Every page reads the statistics through this, so it counts only what its user may see."""
        return visibility.visible(user, self, "definition_id")


class FoldPosition(models.Model):
    """The position in the history feed up to which the statistics are counted. There is one row."""

    cursor = models.TextField()

    class Meta:
        db_table = "interlock_monitor_progress"


class Contribution(models.Model):
    """What one instance adds to the statistics now. It is subtracted when the instance changes."""

    serial = models.BigIntegerField(primary_key=True)
    instance = models.ForeignKey("interlock.Instance", models.SET_NULL, "+", null=True, db_constraint=False)
    """A purge sets it to null, which tells the fold to subtract the instance."""
    counts = models.TextField()
    """JSON: a list for each statistic, with its key and then the number."""
    trail = models.TextField()
    """JSON: the version that its next event belongs to, and when its open activities were entered."""
    updated_at = models.DateTimeField()
    """The instance's last change. It is indexed here, where no commit of the engine pays for that."""
    outdated = models.BooleanField(db_default=False)
    """A migration that changes what is counted sets it, and the fold then reads the instance again."""

    class Meta:
        db_table = "interlock_monitor_share"
        indexes = [
            models.Index(fields=["updated_at", "serial"], name="interlock_share_updated"),
            models.Index(
                fields=["serial"], condition=models.Q(outdated=True), name="interlock_share_outdated"
            ),
        ]


class Metric(models.TextChoices):
    """What a `Statistic` counts. "By" names what its `name` holds."""

    STATE = "state"
    ATTENTION = "attention"
    DOUBT = "doubt"
    """Unknown outcomes that nobody has settled or waived, and that have no incident."""
    CAUSE = "cause"
    """Open incidents, by their cause."""
    AFFECTED = "affected"
    """Instances with an open incident, by its cause."""
    UNKNOWN = "unknown"
    """Instances with such an unknown outcome, by node."""
    TOKEN = "token"
    """Tokens, by node. The detail is what they wait for."""
    HOLDING = "holding"
    """Instances with tokens, by node. The detail is the tokens' status."""
    WAITING = "waiting"
    """Instances with tokens, by what those wait for."""
    QUEUE = "queue"
    """Calls that have not begun, by handler."""
    VISIT = "visit"
    """Tokens that have ever come to a node or along a flow."""
    MIGRATED = "migrated"
    """Visits to a node that began in another version."""
    STAY = "stay"
    """Visits to a node that are over, with the seconds that they took."""


class Statistic(models.Model):
    kind = models.TextField()
    definition_id = models.TextField()
    version = models.IntegerField()
    name = models.TextField()
    detail = models.TextField()
    count = models.BigIntegerField(default=0)
    seconds = models.FloatField(default=0)

    objects = ByProcess.as_manager()

    class Meta:
        db_table = "interlock_monitor_tally"
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "definition_id", "version", "name", "detail"], name="interlock_tally_key"
            )
        ]


class Period(models.Model):
    """What started and ended in 1, 15 or 60 minutes. An empty `definition_id` means all processes."""

    unit = models.TextField()
    definition_id = models.TextField()
    start = models.DateTimeField()
    started = models.BigIntegerField(default=0)
    completed = models.BigIntegerField(default=0)
    stopped = models.BigIntegerField(default=0)
    """Failed or terminated."""
    durations = models.JSONField(default=dict)
    """How many instances completed in each duration, which is in microseconds."""
    rounded = models.BooleanField(default=False)
    """There were too many different durations to keep each."""

    objects = ByProcess.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["unit", "definition_id", "start"], name="interlock_period_key")
        ]
