from django.conf import settings
from django.db import models
from django.utils import timezone

from designer.models.drafts import DraftPart


class ReviewStep(DraftPart):
    """Something that a person did in the review of a draft. Publishing the draft deletes its steps."""

    class Action(models.TextChoices):
        REQUEST = "request", "asked for a review"
        APPROVE = "approve", "approved"
        REJECT = "reject", "asked for changes"
        CANCEL = "cancel", "cancelled the request"

    action = models.CharField(max_length=16, choices=Action)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    name = models.TextField()
    """The user's name at that time."""
    remark = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    basis = models.JSONField(default=dict)
    """What an approval was given for, as the fields of `reviews.basis.Basis`."""
    failing = models.JSONField(default=list)
    """The ids of the failing scenarios that the approver accepted."""
    withdrawn = models.TextField(blank=True)
    """Why an approval is withdrawn, if the reason is not a change of its basis."""
