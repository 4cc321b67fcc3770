"""Decides the id of each element that a side has renamed, or added under an id that another has."""

import re

from workflow_engine.definition.reading import unused
from workflow_engine.merging.xml import schema, wording
from workflow_engine.merging.xml.versions import ROOT, Version, Versions

_REAL_ID = "interlock:id"
_LONGEST_FLOW_ID = 190


def final_ids(versions: Versions, merged: Version) -> dict[str, str]:
    """The id of each element whose key is not its id."""
    base, ours, theirs = versions
    if base.nodes and ours.nodes[ROOT].get("id") == base.nodes[ROOT].get("id"):
        merged.assign(ROOT, {"id": theirs.nodes[ROOT].get("id") or None})
    renamed = [key for key in ours.ids | theirs.ids if key in merged.nodes]
    flows = [
        key
        for key in merged.tagged(schema.FLOW)
        if key in ours.ids or key in theirs.ids or key not in base.nodes
    ]
    # Flows come last, since they may be named after their ends.
    keys = [key for key in renamed if merged.tag(key) != schema.FLOW] + flows
    taken = (merged.nodes.keys() - keys) | {merged.nodes[ROOT].get("id")}
    known = {key: id_ for key, id_ in theirs.ids.items() if key not in base.nodes} | ours.ids
    ids = {key: id_ for key, id_ in known.items() if key not in merged.nodes}
    for key in sorted(keys, key=lambda key: (merged.tag(key) == schema.FLOW, key not in ours.nodes)):
        wanted = _flow_id(versions, merged, key, ids) or _wanted(versions, key)
        taken.add(id_ := unused(wanted, taken))
        ids[key] = id_
        if id_ != wanted and (real := merged.nodes[key].get(_REAL_ID)):
            merged.assign(key, {_REAL_ID: real + id_.removeprefix(wanted)})
    return {key: id_ for key, id_ in ids.items() if key != id_}


def _wanted(versions: Versions, key: str) -> str:
    ids = [version.id_of(key) for _, version, _ in versions.each_way() if key in version.nodes]
    ours, theirs = ids[0], ids[-1]
    is_old = key in versions.base.nodes
    if ours == theirs or (is_old and key in ids):
        return theirs if ours == key else ours
    if side := versions.winners.get((key, "name")):  # the designer makes an id of the first name
        return versions[side].id_of(key)
    chosen = [id_ for id_ in ids if not wording.GENERATED_ID.fullmatch(id_)]
    is_technical = versions.ours.tag(key) in schema.ONE_PER_PARENT or (versions.base.nodes and not is_old)
    if len(chosen) < 2 or is_technical:
        return (chosen or ids)[0]
    subject = f"The id of {wording.title(versions, key)}"
    return versions[versions.choices.ask((key, "id"), key, subject, (ours, theirs))].id_of(key)


def _flow_id(versions: Versions, merged: Version, key: str, ids: dict[str, str]) -> str | None:
    """The id of a flow that a side has named after its ends, which the merge may have changed."""
    if merged.tag(key) != schema.FLOW:
        return None
    now = "_to_".join(ids.get(end, end) for end in merged.ends(key))[:_LONGEST_FLOW_ID]
    found = []
    for _, version, _ in versions.each_way():
        if key in version.nodes and (key in version.ids or key not in versions.base.nodes):
            then = "_to_".join(map(version.id_of, version.written_ends(key)))[:_LONGEST_FLOW_ID]
            if not re.fullmatch(rf"{re.escape(then)}(_[0-9]+)?", version.id_of(key)):
                return None
            found.append(version.id_of(key) if then == now else now)
    return next(iter(found), None)
