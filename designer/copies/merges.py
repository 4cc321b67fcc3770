"""Proposes and makes the merge of a copy, or of the live version, into a draft."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from django.db import transaction

from designer.copies import bases, scenarios
from designer.copies.proposal import Proposal
from designer.copies.relatives import ids_of
from designer.drafts import anchors, merge_records
from designer.drafts.repository import Content, Drafts
from designer.models import BaseDraft, CopyMerge, Scenario
from designer.reviews.coverage import Coverage
from workflow_engine import NotFound, WorkflowError
from workflow_engine.merging import Side
from workflow_engine.queries import definitions


@dataclass(frozen=True)
class Request:
    copy: int | None
    """The primary key of the copy to merge, or None for the live version."""
    base: int | Literal["none", "automatic"] = "automatic"
    """The version that the draft and the copy were both made from."""
    choices: Mapping[str, Side] = field(default_factory=dict)


def propose(drafts: Drafts, pk: int, request: Request) -> Proposal:
    draft: BaseDraft = drafts.get(pk)
    if request.copy is None:
        live = drafts.find_version(draft.published_as)
        if live is None or live.number == draft.base_version:
            raise WorkflowError("This draft is not behind a published version, so there is nothing to merge.")
        return Proposal(draft, live, drafts.base_version(draft), request.choices)
    copy = _mergeable_copy(drafts, draft, request.copy)
    if request.base == "automatic":
        base = bases.common_base(drafts, draft, copy)
    else:
        base = (
            None if request.base == "none" else drafts.version(bases.published_id(draft, copy), request.base)
        )
    return Proposal(draft, copy, base, request.choices)


def _mergeable_copy(drafts: Drafts, draft: BaseDraft, pk: int) -> BaseDraft:
    copy: BaseDraft | None = drafts.all().exclude(pk=draft.pk).filter(pk=pk).first()
    if copy is None or not ids_of(copy) & ids_of(draft):
        raise NotFound("This draft has no such copy. Its id may have been changed.")
    if copy.archived or draft.archived:
        which = "The copy has been merged or archived" if copy.archived else "This draft is archived"
        raise WorkflowError(f"{which}. To merge, first put it back in use in the library.")
    if copy.published_as:
        raise WorkflowError(
            f"The other draft is published as '{copy.published_as}', so it has to stay in use."
        )
    return copy


@transaction.atomic
def merge(drafts: Drafts, pk: int, request: Request, token: str) -> tuple[Content, BaseDraft]:
    """Returns what the draft held before, and the draft. `token` is that of the proposal that was shown."""
    definitions.lock()  # Publishing takes this first too, and then locks the same drafts in another order.
    list(drafts.all().filter(pk__in=[pk, request.copy or pk]).select_for_update().values_list("pk"))
    proposal = propose(drafts, pk, request)
    if proposal.clashes or proposal.token != token:
        raise WorkflowError(
            "Something has changed while you were looking, so nothing was merged. Look again."
        )
    draft, source, merged = proposal.draft, proposal.source, proposal.content
    before = Content(draft.xml, draft.yaml)
    if not isinstance(source, BaseDraft):
        merge_records.record_version(draft, source.number, merged.xml)
    drafts.overwrite(draft, Content(merged.xml, merged.yaml, draft.typed))
    if isinstance(source, BaseDraft):
        _take_over(drafts, draft, source)
    draft.announce()
    return before, draft


def _take_over(drafts: Drafts, draft: BaseDraft, copy: BaseDraft) -> None:
    Scenario.objects.bulk_create(scenarios.additions(draft, copy))
    anchors.move_threads(copy, draft)
    draft.inherit_from(copy, Coverage(drafts, copy).ids)
    copy.archived = True
    copy.save(update_fields=["archived"])
    CopyMerge.objects.create(target=draft.pk, user=drafts.author, **CopyMerge.of(copy))
    copy.announce()
