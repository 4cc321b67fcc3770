"""What a later edit means for the merges that a draft has taken part in."""

from designer.models import BaseDraft, CopyMerge, VersionMerge
from workflow_engine.merging import reversal


def follow(draft: BaseDraft) -> None:
    """Call this before an edit of a stored draft is saved.

    A merged copy is put back in use, or its new edit would be overlooked. A draft counts as made from a
    merged version only while it has that version's changes, so that Undo cannot revert them unnoticed.
    """
    if draft.archived and CopyMerge.objects.filter(**CopyMerge.of(draft)).delete()[0]:
        draft.archived = False
    if merges := list(VersionMerge.objects.filter(**VersionMerge.of(draft))):
        undone = (it.former_base for it in merges if _is_undone(it, merges[-1], draft.xml))
        draft.base_version = next(undone, merges[-1].number)


def _is_undone(merge: VersionMerge, latest: VersionMerge, xml: str) -> bool:
    reverted = reversal(merge.before, merge.after, xml).reverted
    if reverted and merge != latest:  # A later version may itself have taken some of it back.
        reverted -= reversal(merge.before, merge.after, latest.after).reverted
    return bool(reverted)


def record_version(draft: BaseDraft, number: int, merged_xml: str) -> None:
    """Call this before the merged XML is stored. The new merge takes the place of those that were undone."""
    owner = VersionMerge.of(draft)
    VersionMerge.objects.filter(number__gt=draft.base_version or 0, **owner).delete()
    texts = {"before": draft.xml, "after": merged_xml}
    VersionMerge.objects.create(former_base=draft.base_version, number=number, **texts, **owner)


def forget_versions(draft: BaseDraft) -> None:
    """Call this when a draft gets its `base_version` in another way."""
    VersionMerge.objects.filter(**VersionMerge.of(draft)).delete()
