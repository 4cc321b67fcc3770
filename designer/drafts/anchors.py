"""Keeps each comment thread with its element while the draft changes."""

from collections.abc import Iterable
from typing import Any

from designer.drafts.elements import Element, counterparts, elements_of
from designer.models import BaseDraft, Thread


def follow(draft: BaseDraft, before: str) -> None:
    """Call this after the draft's XML has changed from `before`, in the transaction that locks the draft."""
    threads = Thread.objects.filter(**Thread.of(draft), element__isnull=False)
    if before != draft.xml and _reattach(threads, draft, before):
        draft.announce()


def move_threads(source: BaseDraft, target: BaseDraft) -> None:
    """Moves every thread to another draft of the same kind. Links to the threads keep working.

    Call it in a transaction that locks both drafts, once the target has its final XML.
    """
    threads = Thread.objects.filter(**Thread.of(source))
    _reattach(threads.filter(element__isnull=False), target, source.xml)
    if threads.update(**Thread.of(target)):
        source.announce()
        target.announce()


def stored(element: Element) -> dict[str, Any]:
    """Leaves out the settings, so that a thread does not keep what was deleted from the draft."""
    return vars(element) | {"sources": [*element.sources], "targets": [*element.targets], "settings": ""}


def _reattach(threads: Iterable[Thread], draft: BaseDraft, before: str) -> bool:
    """Updates the threads of `before` for the draft's XML. Returns whether a reader would notice."""
    if not (anchored := {thread: Element(**thread.element) for thread in threads if thread.element}):
        return False
    old, new = elements_of(draft, before), elements_of(draft, draft.xml)
    kept = counterparts(old.values(), new.values())
    # Undo and paste bring an element back. Only what has just appeared can be such an element.
    deleted = {(it.id, it.name): it for thread, it in anchored.items() if thread.detached}
    returned = counterparts(deleted.values(), set(new.values()) - set(kept.values()), deleted=True)
    noticeable = False
    for thread, was in anchored.items():
        if thread.detached:
            now = returned.get(deleted[was.id, was.name])
        else:
            now = kept.get(old[was.id]) if was.id in old else new.get(was.id)
        detached, now = now is None, now or was
        if (detached, stored(now)) != (thread.detached, thread.element):
            noticeable |= (detached, now.id, now.title) != (thread.detached, was.id, was.title)
            Thread.objects.filter(pk=thread.pk).update(element=stored(now), detached=detached)
    return noticeable
