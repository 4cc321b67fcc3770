"""Settles what one side deleted and the other has edited or built on, with all that depends on it."""

from dataclasses import dataclass, field
from functools import cache

from workflow_engine.merging.outcome import Side
from workflow_engine.merging.xml import schema, wording
from workflow_engine.merging.xml.meaning import meaning, same
from workflow_engine.merging.xml.references import (
    ID_LISTS,
    bare,
    is_reference,
    owners,
    references,
    rewritten,
    target,
)
from workflow_engine.merging.xml.versions import Version, Versions, drawing_of, is_drawn


@dataclass
class _Dispute:
    roots: set[str]
    """The deleted elements that the other deleted ones went with."""
    claims: list[str] = field(default_factory=list)
    """The other side's elements that need them."""


def settle(versions: Versions) -> None:
    _join_bypasses(versions)
    # Both lists are made first, so that the answer to one clash does not change another.
    found = [_Deletions(versions, *way) for way in versions.each_way()]
    answers = [[(dispute, each.ask(dispute)) for dispute in each.disputes()] for each in found]
    for each, answered in zip(found, answers, strict=True):
        each.keep({root for dispute, side in answered if side != each.side for root in dispute.roots})
        for dispute, side in answered:
            if side == each.side:
                each.drop(dispute)


class _Deletions:
    def __init__(self, versions: Versions, side: Side, deleter: Version, other: Version) -> None:
        self.versions, self.side, self.deleter, self.other = versions, side, deleter, other
        self.base = base = versions.base
        self.deleted = {
            k for k in base.nodes.keys() - deleter.nodes.keys() if k in other.nodes and not is_drawn(k)
        }
        self.pools = {target(base.nodes[k], "processRef"): k for k in sorted(self.deleted)}
        self.roots = cache(self._roots)

    def _roots(self, key: str) -> frozenset[str]:
        seen, queue, roots = {key}, [key], set()
        for found in queue:
            parent = self.other.parents.get(found, "")
            nodes = [version.nodes[found] for version in (self.base, self.other) if found in version.nodes]
            above = {self.pools.get(found, "")}.union(
                *(owners(node, parent) for node in nodes)
            ) & self.deleted
            roots |= set() if above else {found}
            queue += above - seen
            seen |= above
        return frozenset(roots or seen)

    def _is_edited(self, key: str) -> bool:
        base, other = self.base, self.other
        if not same(other.nodes[key], base.nodes[key]):
            return True
        is_rescued = base.parents[key] in self.deleted and other.parents[key] != base.parents[key]
        return is_rescued or (key in other.ids and other.tag(key) not in schema.LINES)

    def _newly_named(self, key: str) -> set[str]:
        now, before = (
            references(version.nodes[key]) | {version.parents[key]} if key in version.nodes else set()
            for version in (self.other, self.base)
        )
        return (now - before) & self.deleted

    def disputes(self) -> list[_Dispute]:
        disputes: list[_Dispute] = []
        for key in self.versions.touched(self.other) if self.deleted else ():
            if key in self.deleted and not self._is_edited(key):
                continue
            if needed := self._newly_named(key) | ({key} & self.deleted):
                joined = _Dispute(set().union(*map(self.roots, needed)))
                for dispute in [dispute for dispute in disputes if dispute.roots & joined.roots]:
                    disputes.remove(dispute)
                    joined = _Dispute(joined.roots | dispute.roots, joined.claims + dispute.claims)
                joined.claims.append(key)
                disputes.append(joined)
        return disputes

    def ask(self, dispute: _Dispute) -> Side:
        roots, claims = sorted(dispute.roots), sorted(dispute.claims)
        subject = wording.sentence(wording.listed(wording.title(self.versions, root) for root in roots))
        shown = wording.listed(phrase for key in claims for phrase in self._describe(key, roots))
        values = [(key, meaning(self.other.nodes[key]), self.other.parents[key]) for key in claims]
        place = (roots, "deleted")
        return self.versions.choices.ask(
            place, roots[0], subject, (None, shown or "changed"), (None, values), self.side
        )

    def _describe(self, key: str, roots: list[str]) -> list[str]:
        node, title = self.other.nodes[key], wording.title(self.versions, key, self.other)
        if node.tag == "bpmn:property" and node.get("name").startswith("__"):  # bpmn-js adds it for a link
            return []
        if key in self.deleted:
            edits = wording.edits(self.versions, self.base.nodes[key], node)
            edits += [f"id: {self.other.ids[key]}"] if key in self.other.ids and not edits else []
            edits = edits or ["moved" if self.other.parents[key] != self.base.parents[key] else "reordered"]
            return edits if roots == [key] else [f"{title} changed ({wording.listed(edits)})"]
        if node.tag in schema.LINES or self._newly_named(key) & owners(node, self.other.parents[key]):
            return [f"with {title}"]
        return [f"used by {title}"]

    def keep(self, roots: set[str]) -> None:
        kept = {key for key in self.deleted if self.roots(key) <= roots} if roots else set()
        # A message or a data object goes when its last user does, and so comes back with it.
        used = {found for key in kept for found in references(self.base.nodes[key])} & self.deleted
        kept |= {key for key in used if self.base.tag(key) not in {*schema.KINDS, *schema.LINES}}
        restore(self.versions, self.deleter, kept)

    def drop(self, dispute: _Dispute) -> None:
        """What is new goes later, with what it depends on. What was there before goes back to how it was."""
        base, other = self.base, self.other
        bypasses = _bypasses(self.versions, self.deleter)
        for key in dispute.claims:
            if key in self.deleted or key not in other.nodes:
                continue
            named = self._newly_named(key)
            flow, end = bypasses.get(other.ends(key)[1], ("", ""))
            if flow in other.nodes and other.tag(key) == schema.FLOW and other.ends(flow) != base.ends(flow):
                other.assign(key, {"targetRef": end})  # a step was put in before the deleted one
                _revert_end(base, self.deleter, flow)
            elif key in base.nodes:
                if other.parents[key] in named:
                    other.parents[key] = base.parents[key]
                    other.take(base, [drawing_of(key)])
                former = references(base.nodes[key]) - references(other.nodes[key])
                if len(former) == len(named) == 1:
                    other.nodes[key] = rewritten(other.nodes[key], {named.pop(): former.pop()})


def restore(versions: Versions, version: Version, keys: set[str]) -> None:
    """Undoes the deletion of some elements, and of the references to them."""
    if not keys:
        return
    base = versions.base
    drawn = [name for key in keys for name in (drawing_of(key), f"/diagram/{key}", f"/diagram/{key}/plane")]
    version.take(base, [key for key in base.nodes if key in keys.union(drawn) and key not in version.nodes])
    for key, lane in base.lanes.items():
        if lane in keys:
            version.lanes[key] = lane
    for key, node in list(version.nodes.items()):
        if (before := base.nodes.get(key, node)) is node:
            continue
        for name, value in before.attributes.items():
            named = [bare(word) for word in value.split()] if is_reference(before.tag, name) else []
            if keys.isdisjoint(named) or node.get(name) == value:
                continue
            if name in ID_LISTS:
                now = node.get(name).split()
                value = " ".join(dict.fromkeys([*(id_ for id_ in named if id_ in keys or id_ in now), *now]))
            version.assign(key, {name: value})
            if before.tag in schema.LINES:
                version.take(base, [drawing_of(key)])


def _bypasses(versions: Versions, version: Version) -> dict[str, tuple[str, str]]:
    """For each deleted node, the flow that led to it and now leads past it, and where to."""
    found = {}
    for key in versions.touched(version):
        if version.tag(key) == schema.FLOW and key in versions.base.nodes:
            before, now = versions.base.ends(key)[1], version.ends(key)[1]
            if before != now and before not in version.nodes:
                found[before] = key, now
    return found


def _revert_end(base: Version, version: Version, flow: str) -> None:
    version.assign(flow, {"targetRef": base.nodes[flow].get("targetRef")})
    version.take(base, [drawing_of(flow)])


def _join_bypasses(versions: Versions) -> None:
    """Each side has cut one of two neighbouring steps out of a path. The path then leads past both."""
    base = versions.base
    for _, one, other in versions.each_way():
        theirs = _bypasses(versions, other)
        for first, (flow, second) in _bypasses(versions, one).items() if theirs else ():
            link, end = theirs.get(second, ("", ""))
            if link and link not in one.nodes and base.ends(link)[0] == first and end in one.nodes:
                one.assign(flow, {"targetRef": end})
                _revert_end(base, other, link)
