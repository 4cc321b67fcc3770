"""Writes a merge whose clashes are still open as git does, with both sides' lines between markers."""

import re
from collections.abc import Callable, Mapping
from difflib import SequenceMatcher

from workflow_engine.decisions import read_definition
from workflow_engine.errors import DefinitionError
from workflow_engine.merging.outcome import Clash, Merge, Side


def with_markers(merge: Callable[[Mapping[str, Side]], Merge]) -> Merge:
    """`merge` takes choices, and settles the other clashes for ours. A text with clashes cannot be read."""
    ours = theirs = merge({})
    if not ours.clashes:
        return ours
    clashes: dict[str, Clash] = {}
    while theirs.clashes:  # One answer can raise another question.
        clashes |= {clash.id: clash for clash in theirs.clashes}
        theirs = merge(dict.fromkeys(clashes, "theirs"))
    found = re.search("\r\n|\r|\n", ours.text)
    end = found[0] if found else "\n"
    left, right = (re.split("\r\n|\r|\n", side.text.removesuffix(end)) for side in (ours, theirs))
    lines: list[str] = []
    for tag, start, stop, other_start, other_stop in SequenceMatcher(None, left, right).get_opcodes():
        own = left[start:stop]
        lines += own if tag == "equal" else _marked(own, right[other_start:other_stop])
    if _is_readable(end.join(lines)):
        # The markers are inside a comment or a quoted text, where they would stop nobody.
        lines[:0] = _marked([], [])
    return Merge(end.join([*lines, ""]), tuple(clashes.values()))


def _marked(ours: list[str], theirs: list[str]) -> list[str]:
    return ["<<<<<<< ours", *ours, "=======", *theirs, ">>>>>>> theirs"]


def _is_readable(text: str) -> bool:
    try:
        read_definition(text)
    except DefinitionError:
        return False
    return True
