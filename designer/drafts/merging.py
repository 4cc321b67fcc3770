"""Merges the edits that two people, or two tabs, have made to one draft."""

from collections.abc import Mapping

from designer.drafts.repository import Content
from workflow_engine.merging import Clash, Side, merge_comments, merge_xml


def merge_contents(
    base: Content | None,
    ours: Content,
    theirs: Content,
    choices: Mapping[str, Side],
    *,
    same_ids: bool = False,
) -> tuple[Content, tuple[Clash, ...]]:
    """Returns the merged draft, and the clashes that `choices` leave open. For those it has our values."""
    merge = merge_xml(base.xml if base else None, ours.xml, theirs.xml, choices, same_ids=same_ids)
    earlier = base.yaml if base else ""
    if ours.yaml in (earlier, theirs.yaml):
        yaml = theirs.yaml
    else:
        yaml = ours.yaml if theirs.yaml == earlier else merge_comments(earlier, ours.yaml, theirs.yaml)
    return Content(merge.text, yaml), merge.clashes
