"""Settles which pool, subprocess and lane each element is in."""

from collections import defaultdict

from workflow_engine.merging.choices import OTHER
from workflow_engine.merging.outcome import Side
from workflow_engine.merging.xml import deletions, geometry, planes, schema, wording
from workflow_engine.merging.xml.references import target
from workflow_engine.merging.xml.versions import Version, Versions, drawing_of, is_drawn

_FOLLOWERS = schema.LINES | {"bpmn:boundaryEvent"}


def settle(versions: Versions) -> None:
    _, ours, theirs = versions
    apart = [
        key
        for key, parent in ours.parents.items()
        if key in theirs.nodes
        and (parent != theirs.parents[key] or ours.lanes.get(key) != theirs.lanes.get(key))
    ]
    is_any_moved = any(ours.parents[key] != theirs.parents[key] for key in apart)
    for key in apart:
        if not is_drawn(key) and ours.tag(key) not in _FOLLOWERS and _is_disputed(versions, key):
            _choose(versions, [key])
    if is_any_moved:
        for key in apart:
            if len(circle := _circle(versions, key)) > 1:
                _choose(versions, circle)
        _follow_hosts(versions)
        _keep_flows_inside(versions)
        planes.follow(versions)


def lanes(versions: Versions) -> dict[str, str]:
    base, ours, theirs = (version.lanes for version in versions)
    merged = {
        key: theirs.get(key) if ours.get(key) == base.get(key) else ours.get(key) for key in ours | theirs
    }
    for _, version, _ in versions.each_way():
        for key in version.tagged("bpmn:boundaryEvent") if merged else ():
            host = target(version.nodes[key], "attachedToRef")
            if key not in base and key in version.lanes and version.lanes[key] == version.lanes.get(host):
                merged[key] = merged[host]
    return {key: lane for key, lane in merged.items() if lane}


def _place(version: Version, key: str) -> tuple[str | None, str | None]:
    return version.parents.get(key), version.lanes.get(key)


def _is_disputed(versions: Versions, key: str) -> bool:
    before, ours, theirs = (_place(version, key) for version in versions)
    if before not in (ours, theirs):
        return ours[0] != theirs[0] or None not in (ours[1], theirs[1])
    # One side's place must not end up with the other's position.
    return all(
        geometry.has_moved(versions.base, version, key) for version in (versions.ours, versions.theirs)
    )


def _described(versions: Versions, version: Version, key: str) -> str:
    return f"in {wording.title(versions, version.lanes.get(key) or version.parents[key])}"


def _choose(versions: Versions, keys: list[str]) -> None:
    sides = versions.ours, versions.theirs
    titles = [wording.title(versions, key) for key in keys]
    our, their = (
        wording.listed(
            f"{title} " * (len(keys) > 1) + _described(versions, version, key)
            for key, title in zip(keys, titles, strict=True)
        )
        for version in sides
    )
    values = [[(_place(version, key), geometry.box_in(version, key)) for key in keys] for version in sides]
    subject = f"The place of {wording.listed(titles)}"
    side = versions.choices.ask((keys, "place"), keys[0], subject, (our, their), (values[0], values[1]))
    for key in keys:
        _impose(versions, key, side)


def _impose(versions: Versions, key: str, side: Side) -> None:
    winner, loser = versions[side], versions[OTHER[side]]
    for each in (key, drawing_of(key)):
        if each in winner.nodes and each in loser.nodes:
            loser.parents[each] = winner.parents[each]
    loser.lanes.pop(key, None)
    if key in winner.lanes:
        loser.lanes[key] = winner.lanes[key]
    versions.winners[key, "position"] = side


def _circle(versions: Versions, key: str) -> list[str]:
    """The subprocesses that would be inside each other."""
    chain = [key]
    while (parent := versions.parent(chain[-1])) and parent not in chain:
        chain.append(parent)
    in_both = [each for each in chain if each in versions.ours.nodes and each in versions.theirs.nodes]
    return sorted(in_both) if parent == key else []


def _set_parent(versions: Versions, key: str, parent: str) -> None:
    for _, version, _ in versions.each_way():
        if key in version.nodes:
            version.parents[key] = parent


def _follow_hosts(versions: Versions) -> None:
    for _, version, _ in versions.each_way():
        for key in version.tagged("bpmn:boundaryEvent"):
            host = target(version.nodes[key], "attachedToRef")
            is_current = host != target(versions.base.nodes.get(key), "attachedToRef") or all(
                target(each.nodes.get(key), "attachedToRef") == host for each in versions
            )
            if is_current and versions.parent(host) and version.parents.get(host) == version.parents[key]:
                _set_parent(versions, key, versions.parent(host))


def _crossing(versions: Versions) -> dict[Side, list[str]]:
    """Each side's flows whose ends the other has put in different places. The rest go with their ends."""
    found: dict[Side, list[str]] = {"ours": [], "theirs": []}
    for side, version, other in versions.each_way():
        for key in version.tagged(schema.FLOW):
            own, before = version.ends(key), versions.base.ends(key)
            source, end = other.ends(key) if key in other.nodes else own
            ends = (source if own[0] == before[0] else own[0], end if own[1] == before[1] else own[1])
            parents = set(map(versions.parent, ends))
            if "" in parents or not versions.survives(key) or (own == before != ends):
                continue
            if any(_crosses_as_written(each, key) for each in (version, other)):
                continue
            if len(parents) == 1:
                _set_parent(versions, key, parents.pop())
            else:
                found[side].append(key)
    return found


def _crosses_as_written(version: Version, flow: str) -> bool:
    return len({version.written_parents.get(key) for key in (flow, *version.written_ends(flow))} - {None}) > 1


def _keep_flows_inside(versions: Versions) -> None:
    """A sequence flow cannot leave its subprocess or pool, so either the flow or the move has to go."""
    for side, flows in _crossing(versions).items():
        connector = versions[side]
        by_move = defaultdict(list)
        for flow in flows:
            for end in connector.ends(flow):
                move = connector.written_parents.get(end), versions.parent(end)
                if move[0] and move[0] != move[1] and (end, "position") not in versions.winners:
                    by_move[move[0], move[1]].append((flow, end))
                    break
        for (former, parent), found in by_move.items():
            ends = sorted({end for _, end in found})
            subject = f"The place of {wording.listed(wording.title(versions, end) for end in ends)}"
            links = wording.listed(wording.title(versions, flow, connector) for flow, _ in found)
            here, there = (f"in {wording.title(versions, key)}" for key in (former, parent))
            shown = f"{here}, with {links}", there
            if versions.choices.ask((ends, "place"), ends[0], subject, shown, first=side) == side:
                _take_back_move(versions, side, former, parent)
    # A flow that was there before first goes back to its former ends, and goes only if these are apart too.
    for side, flows in _crossing(versions).items():
        versions.remove(side, flows)
    for side, flows in _crossing(versions).items():
        versions[side].take(Version(), flows)


def _take_back_move(versions: Versions, winner: Side, former: str, parent: str) -> None:
    base, stayer, mover = versions.base, versions[winner], versions[OTHER[winner]]
    keys = {key for key in stayer.nodes if (stayer.parents[key], mover.parents.get(key)) == (former, parent)}
    for key in keys:
        _impose(versions, key, winner)
    cut = (key for key in base.tagged(schema.FLOW) if key not in mover.nodes and keys & set(base.ends(key)))
    deletions.restore(versions, mover, set(cut))
