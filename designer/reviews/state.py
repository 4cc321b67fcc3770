"""Works out from its steps how far the review of a draft has come."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from designer.diagrams import Data
from designer.drafts.repository import Drafts
from designer.models import BaseDraft, DraftPart, ReviewStep
from designer.reviews.basis import Basis
from workflow_engine.access import Capability, can

Action = ReviewStep.Action

_BADGES = {
    "waiting": ("info", "In review"),
    "withdrawn": ("warning", "Approval withdrawn"),
    "rejected": ("danger", "Changes requested"),
    "approved": ("success", "Approved"),
}


class Person(NamedTuple):
    name: str
    key: str | None
    """The account's primary key, which outlasts a change of its name."""

    def is_user(self, user: Any) -> bool:
        return self.name == user.get_username() or self.key == str(user.pk)


class ReviewState:
    """The review of one draft, as it stands for the user of `drafts`."""

    def __init__(self, drafts: Drafts, draft: BaseDraft) -> None:
        self.drafts, self.draft = drafts, draft
        self.steps = list(
            ReviewStep.objects.filter(**DraftPart.of(draft)).select_related("user").order_by("pk")
        )
        # Every step but an approval begins or ends a round of the review.
        self._turn = next((step for step in reversed(self.steps) if step.action != Action.APPROVE), None)
        self.request = self._turn if self._turn and self._turn.action == Action.REQUEST else None
        """The request that is open."""

    @cached_property
    def withdrawn(self) -> dict[int, str]:
        """Why each approval that no longer counts does not, by its id."""
        reasons = ((it.pk, self._why_withdrawn(it)) for it in self.steps if it.action == Action.APPROVE)
        return {pk: reason for pk, reason in reasons if reason}

    def _why_withdrawn(self, approval: ReviewStep) -> str | None:
        later = (step for step in self.steps if step.pk > approval.pk and step.action != Action.APPROVE)
        if reason := approval.withdrawn or Basis(**approval.basis).what_changed(self.drafts, self.draft):
            return reason
        if ending := next(later, None):
            return f"{ending.name} {ending.get_action_display()} afterwards"
        return None if can(approval.user, Capability.PUBLISH) else f"{approval.name} may no longer publish"

    @property
    def approvals(self) -> list[ReviewStep]:
        """The approvals that count."""
        return [it for it in self.steps if it.action == Action.APPROVE and it.pk not in self.withdrawn]

    @property
    def lacking(self) -> list[Person]:
        """The authors and the requester, except those whose work somebody else has approved."""
        approvers = [it.user for it in self.approvals]
        return [person for person in self._people() if all(map(person.is_user, approvers))]

    @property
    def lacking_names(self) -> list[str]:
        return list(dict.fromkeys(person.name for person in self.lacking))

    def _people(self) -> Iterator[Person]:
        if request := self.request:
            yield Person(request.name, None if request.user_id is None else str(request.user_id))
        yield from (Person(*author) for author in self.draft.known_authors())

    @property
    def name(self) -> str | None:
        """A key of `_BADGES`, or None if no review is going on."""
        if self.request is None:
            return "rejected" if self._turn and self._turn.action == Action.REJECT else None
        if not self.lacking:
            return "approved"
        return "withdrawn" if self.steps[-1].pk in self.withdrawn else "waiting"

    @property
    def awaits_user(self) -> bool:
        """Whether the user's approval would be for somebody else's work that lacks one."""
        user = self.drafts.user
        return (
            bool(self.request)
            and can(user, Capability.PUBLISH)
            and not all(it.is_user(user) for it in self.lacking)
        )

    def badge(self) -> Data | None:
        if (name := self.name) is None:
            return None
        tone, words = _BADGES[name]
        return {"state": name, "tone": tone, "words": words, "awaitsMe": self.awaits_user}

    def history(self) -> list[Data]:
        return [
            {"id": it.pk, "action": it.action, "by": it.name, "did": it.get_action_display(), "at": it.at}
            | {"remark": it.remark, "withdrawn": self.withdrawn.get(it.pk)}
            for it in self.steps
        ]


def under_review(drafts: Drafts) -> list[ReviewState]:
    """Returns the reviews that are going on, of the drafts that the user may see."""
    found = drafts.all().filter(reviewsteps__isnull=False).distinct().defer("xml", "yaml", "typed")
    return [state for draft in found if (state := ReviewState(drafts, draft)).name]
