"""The steps of a merge of two BPMN or DMN files."""

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType

from workflow_engine.definition.reading import refusal
from workflow_engine.merging.choices import Choices
from workflow_engine.merging.outcome import Merge, Side
from workflow_engine.merging.xml import (
    assembly,
    connections,
    deletions,
    identity,
    kinds,
    layout,
    naming,
    places,
    tree,
)
from workflow_engine.merging.xml.references import rewritten
from workflow_engine.merging.xml.settings import Place
from workflow_engine.merging.xml.tables import SettingsAndTables
from workflow_engine.merging.xml.versions import ROOT, Version, Versions
from workflow_engine.merging.xml.writing import write


def merge_xml(
    base: str | None,
    ours: str,
    theirs: str,
    choices: Mapping[str, Side] = MappingProxyType({}),
    default: Side = "ours",
    *,
    same_ids: bool = False,
) -> Merge:
    """Merges two edits of `base`, which is None if they have no common ancestor.

    `choices` answers clashes by their id, and the others take `default`. A text that is not well-formed, or
    not of the same kind as the others, raises `DefinitionError`. With `same_ids`, what both sides have added
    under one id is one element, as when both have brought back what was deleted.
    """
    asked = Choices(choices, default)
    if theirs in (base, ours):
        return Merge(ours)
    if ours == base:
        return Merge(theirs)
    try:
        return _merge(base, ours, theirs, asked, same_ids)
    except RecursionError:
        raise refusal("limit", "The XML is nested too deeply to be merged. Simplify the file.") from None


def _merge(base: str | None, ours: str, theirs: str, asked: Choices, same_ids: bool) -> Merge:
    scope = tree.Scope()
    declaration, document = tree.parse(ours, scope)
    before = Version(tree.parse(base, scope)[1] if base else None)
    versions = Versions(before, Version(document), Version(tree.parse(theirs, scope)[1]), asked)
    _check_kinds(versions)

    # These steps edit the versions, until what is left of their differences can be merged one by one.
    identity.align(versions, same_ids=same_ids)
    kinds.settle(versions)
    deletions.settle(versions)
    connections.settle(versions)
    places.settle(versions)

    merged = _merge_elements(versions)
    assembly.remove_dependants(versions, merged)
    layout.merge(versions, merged)
    assembly.list_lane_members(versions, merged)
    outgoing = assembly.order_branches(versions, merged)
    assembly.list_flows(versions, merged, outgoing)
    ids = naming.final_ids(versions, merged)
    document = rewritten(assembly.assemble(merged, outgoing), ids)
    text = write(document, versions.theirs.nodes[ROOT])
    if repeated := assembly.repeated_ids(text):
        elements = {ids.get(key, key) for key in merged.nodes}
        repeated -= assembly.repeated_ids(ours) & assembly.repeated_ids(theirs)
        text = write(assembly.with_unique_ids(document, repeated, elements), versions.theirs.nodes[ROOT])
    text = declaration + text
    if ours.count("\r\n") * 2 > ours.count("\n"):
        text = text.replace("\n", "\r\n")
    clashes = (replace(clash, element=_element(clash.element, ids)) for clash in asked.open.values())
    return Merge(text, tuple(clashes))


def _check_kinds(versions: Versions) -> None:
    roots = {version.tag(ROOT) for version in versions if version.nodes}
    if roots not in ({"bpmn:definitions"}, {"dmn:definitions"}):
        raise refusal("not_a_definition", "These files cannot be merged: all must be BPMN, or all DMN.")


def _merge_elements(versions: Versions) -> Version:
    base, ours, theirs = versions
    merged, settings = Version(), SettingsAndTables()
    kept = layout.kept_drawings(versions)
    for key, node in (theirs.nodes | ours.nodes).items():
        before, our, their = base.nodes.get(key), ours.nodes.get(key), theirs.nodes.get(key)
        if our and their:
            if their is not our and their is not before:
                node = settings.merge(Place.of(versions, key, node), before, our, their)
        elif before and key not in kept:
            continue
        merged.nodes[key], merged.parents[key] = node, versions.parent(key)
    merged.lanes = places.lanes(versions)
    return merged


def _element(key: str | None, ids: Mapping[str, str]) -> str | None:
    return None if not key or "/" in key else ids.get(key, key)
