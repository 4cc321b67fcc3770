from django.conf import settings
from django.db import models


class Token(models.Model):
    """An API token. Only its digest is kept, and deleting the row revokes it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="interlock_tokens")
    name = models.CharField(max_length=100, blank=True)
    prefix = models.CharField(max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)


class ReviewRule(models.Model):
    """What needs approval before it is published. Each change adds a row, and the last one holds."""

    everything = models.BooleanField(default=False)
    processes = models.JSONField(default=list)
    decisions = models.JSONField(default=list)
    tokens = models.ManyToManyField(Token, related_name="+")
    """The tokens that may deploy over REST what the rule covers."""
    changed_by = models.TextField()
    changed_at = models.DateTimeField()
    change = models.TextField()
    """How it differs from the rule before it, in words."""

    @property
    def is_on(self) -> bool:
        return bool(self.everything or self.processes or self.decisions)

    def covers(self, definition_id: str, *, is_process: bool) -> bool:
        return self.everything or definition_id in (self.processes if is_process else self.decisions)


class FailedSignIn(models.Model):
    """A wrong password. It is stored so that the limit holds across processes and restarts."""

    key = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(db_index=True)


class Deactivation(models.Model):
    """Records that a user was deactivated, which ends the sessions and sockets opened before."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")


class IdempotencyKey(models.Model):
    """A request that has acted, with the answer that a repeat of it gets."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    key = models.CharField(max_length=64)
    """The key's digest, so that a key may be any text."""
    fingerprint = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField(default=0)
    headers = models.JSONField(default=dict)
    body = models.BinaryField(default=b"")
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("user", "key"), name="interlock_idempotency_key"),)


class AnswerDraft(models.Model):
    """What a user has entered in a form and not sent. Once it is sent or discarded, `entries` is empty.

    The row stays for a while then, so that a save which arrives late finds it closed.
    """

    file_columns = ("entries",)

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    token = models.CharField(max_length=32)
    """The pages that show this draft carry it."""
    process = models.TextField(blank=True)
    """The process whose start form it is. A task's draft has `instance` and `task` instead."""
    instance = models.ForeignKey("interlock.Instance", models.CASCADE, null=True, related_name="+")
    task = models.IntegerField(null=True)
    entries = models.TextField(blank=True)
    saved_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("user", "token"), name="interlock_answer_draft"),)


class SavedReport(models.Model):
    """A name for a report's address. It holds no figures."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    process = models.TextField()
    name = models.CharField(max_length=100)
    parameters = models.JSONField()
    shared = models.BooleanField(default=False)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("user", "process", "name"), name="interlock_saved_report"),
        )
