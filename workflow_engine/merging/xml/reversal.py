"""Tells whether a file still has the changes of an earlier edit."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from workflow_engine.merging.choices import Choices
from workflow_engine.merging.xml import identity, tree
from workflow_engine.merging.xml.geometry import box_of, points_of
from workflow_engine.merging.xml.meaning import said, settings
from workflow_engine.merging.xml.tree import Node
from workflow_engine.merging.xml.versions import Version, Versions, is_drawn

Place = tuple[Hashable, ...]
Values = dict[Place, object]

_RULES_AND_COLUMNS = ("dmn:rule", "dmn:input", "dmn:output")


@dataclass(frozen=True)
class Reversal:
    changed: frozenset[Place]
    """What the edit changed. The layout counts only if the edit changed nothing else."""
    reverted: frozenset[Place]
    """Those of them that are as they were before the edit. One that has a third value is not among them."""


def reversal(before: str, after: str, later: str) -> Reversal:
    """Looks in `later` for the edit that made `after` of `before`. Elements may have got other ids."""
    scope = tree.Scope()
    edited, old, new = (Version(tree.parse(text, scope)[1]) for text in (after, before, later))
    edited, new, old = _aligned(edited, new, old)
    _, new, _ = _aligned(old, new, old)  # An element that is as it was may be known only by its former name.
    for read in (_contents, _layout):
        made, now, former = map(read, (edited, new, old))
        changed = frozenset(it for it in made.keys() | former.keys() if made.get(it) != former.get(it))
        if changed:
            break
    return Reversal(changed, frozenset(it for it in changed if now.get(it) == former.get(it)))


def _aligned(base: Version, ours: Version, theirs: Version) -> Versions:
    identity.align(versions := Versions(base, ours, theirs, Choices({}, "ours")))
    return versions


def _contents(version: Version) -> Values:
    values: Values = {(key, "branches"): flows for key, flows in version.outgoing().items() if len(flows) > 1}
    values |= {(key, "lane"): lane for key, lane in version.lanes.items()}
    for key, node in version.nodes.items():
        if not is_drawn(key):
            values[key, "element"] = version.id_of(key), node.tag, version.parents[key]
            values.update(_settings((key,), node))
    return values


def _settings(place: Place, node: Node) -> Iterator[tuple[Place, object]]:
    yield (*place, "text"), node.text
    for name, value in settings(node).items():
        yield (*place, f"@{name}"), value
    yield (*place, "order"), [part.get("id") for part in node.parts(*_RULES_AND_COLUMNS)]
    counts: Counter[str] = Counter()
    for part in said(node):
        counts[part.tag] += 1
        id_ = part.tag in _RULES_AND_COLUMNS and part.get("id")
        yield from _settings((*place, part.tag, id_ or counts[part.tag]), part)


def _layout(version: Version) -> Values:
    return {(key,): (box_of(node), points_of(node)) for key, node in version.nodes.items() if is_drawn(key)}
