"""Takes the steps of a review, and holds a draft back until it is approved."""

from collections.abc import Collection
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import F

from designer.drafts.repository import Drafts
from designer.models import BaseDraft, DraftPart, ReviewStep
from designer.reviews.basis import Basis
from designer.reviews.coverage import Coverage
from designer.reviews.state import Action, ReviewState, under_review
from workflow_engine import InvalidInput, WorkflowError


@transaction.atomic
def take_step(
    drafts: Drafts, pk: int, action: Action, remark: str, seen: str, failing: Collection[int]
) -> BaseDraft:
    """`seen` is the token of the basis that a reviewer was shown, and `failing` the scenarios they accept."""
    draft: BaseDraft = drafts.all().select_for_update().get(pk=pk)
    state, coverage, details = ReviewState(drafts, draft), Coverage(drafts, draft), {}
    if action == Action.REQUEST:
        if not coverage.is_required:
            raise WorkflowError("This needs no review. You can publish it yourself.")
        if state.request:
            raise WorkflowError(f"{state.request.name} has already asked for a review.")
    elif not state.request:
        raise WorkflowError("No review is asked for at the moment.")
    elif action == Action.REJECT and not remark:
        raise InvalidInput("Say in a remark what should change.")
    elif action == Action.APPROVE:
        if not state.lacking:
            raise WorkflowError("It is approved already.")
        if not state.awaits_user:
            raise WorkflowError("You cannot approve your own work. Somebody else has to.")
        if (basis := Basis.of(drafts, draft, coverage.ids)).token != seen:
            raise WorkflowError(
                "The draft, its scenarios or the live version changed while you were looking, "
                "so nothing was approved. Look at it again."
            )
        details = {"basis": asdict(basis), "failing": sorted(failing)}
    _add(drafts, draft, action, remark, **details)
    return draft


def _add(drafts: Drafts, draft: BaseDraft, action: Action, remark: str, **details: Any) -> None:
    who = {"user": drafts.user, "name": drafts.author}
    ReviewStep.objects.create(**DraftPart.of(draft), **who, action=action, remark=remark, **details)
    draft.announce()


def withdraw_for_failures(drafts: Drafts, draft: BaseDraft, failing: Collection[int]) -> None:
    """Withdraws the approvals that were given while one of these scenarios still passed.

    That can happen to a draft that has not changed, when what it calls or what calls it has.
    """
    approvals = ReviewState(drafts, draft).approvals if failing else []
    if unaware := [it.pk for it in approvals if not {*failing} <= {*it.failing}]:
        with transaction.atomic():
            draft.announce()  # This locks the draft before its steps, as publishing does.
            ReviewStep.objects.filter(pk__in=unaware).update(withdrawn="a scenario began to fail afterwards")


def require_approval(coverage: Coverage, despite: bool | Collection[int]) -> list[str]:
    """Returns the names of the approvers. The caller has locked the draft, and the publishing of others."""
    if not coverage.is_required:
        return []
    state = ReviewState(coverage.drafts, coverage.draft)
    if not state.request:
        raise WorkflowError("This needs a second person's approval before it is published. Ask for a review.")
    if lacking := state.lacking_names:
        names, reason = ", ".join(lacking), state.withdrawn.get(state.steps[-1].pk)
        withdrawn = f"The approval is withdrawn: {reason}. " if reason else ""
        raise WorkflowError(f"{withdrawn}Somebody else has yet to approve the work of {names}.")
    if despite is True or not all({*(despite or ())} <= {*it.failing} for it in state.approvals):
        raise WorkflowError("A failing scenario has to be accepted by those who approve. Review it again.")
    return [it.name for it in state.approvals]


def finish_review(coverage: Coverage) -> None:
    """Clears the review of a draft that is being published."""
    drafts, draft = coverage.drafts, coverage.draft
    coverage.extend_rule()
    ReviewStep.objects.filter(**DraftPart.of(draft)).delete()
    draft.authors, draft.former_ids = [], []
    # The new version may have withdrawn the approval of another draft.
    others = drafts.model.objects.filter(reviewsteps__action=Action.APPROVE)
    others.update(activity=F("activity") + 1)


def cancel_needless_reviews(drafts: Drafts) -> None:
    """Ends the reviews of the drafts that the rule no longer covers."""
    for state in under_review(drafts):
        if not Coverage(drafts, state.draft).is_required:
            _add(drafts, state.draft, Action.CANCEL, "The rule no longer requires a review of this.")
