"""What an editor is told about the copies of its draft."""

from django.urls import reverse

from designer.copies.relatives import merged_into, relatives_of
from designer.diagrams import Data
from designer.drafts.repository import Drafts
from designer.models import BaseDraft


def copies_data(drafts: Drafts, draft: BaseDraft) -> Data:
    relatives, merge = relatives_of(drafts, draft), merged_into(drafts, draft)
    return {
        "copies": [_summary(it) | {"isOriginal": it == relatives.original} for it in relatives.others],
        "mergedInto": merge and _summary(merge[0]) | {"by": merge[1]},
    }


def _summary(draft: BaseDraft) -> Data:
    return {
        "id": draft.pk,
        "name": draft.name,
        "author": draft.updated_by,
        "updated": draft.updated_at.isoformat(),
        "revision": draft.revision,
        "isPublished": draft.published_as is not None,
        "page": draft.get_absolute_url(),
        "url": reverse(f"{draft.url_prefix}file", args=[draft.pk]),
    }
