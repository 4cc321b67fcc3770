"""Merges YAML files. The element merge decides what the result means, and the texts how it is written."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import MappingProxyType

from workflow_engine.decisions.model import Decision
from workflow_engine.definition.reading import decode
from workflow_engine.errors import DefinitionError
from workflow_engine.merging.choices import Choices
from workflow_engine.merging.outcome import Merge, Side
from workflow_engine.merging.yaml.clashes import EntryClashes
from workflow_engine.merging.yaml.comments import with_merged_comments
from workflow_engine.merging.yaml.decisions import merge_decisions
from workflow_engine.merging.yaml.processes import merge_processes
from workflow_engine.merging.yaml.versions import Unconvertible, Version, read_versions
from workflow_engine.yaml_text import models
from workflow_engine.yaml_text.entries import EntryMerge
from workflow_engine.yaml_text.hash_comments import Outline
from workflow_engine.yaml_text.line_ends import LineEnds, normalised
from workflow_engine.yaml_text.matching import match_three
from workflow_engine.yaml_text.models import Model
from workflow_engine.yaml_text.parts import Part, parse
from workflow_engine.yaml_text.rewriting import reworded
from workflow_engine.yaml_text.spelling import without_aliases


def merge_yaml(
    base: str | None,
    ours: str,
    theirs: str,
    choices: Mapping[str, Side] = MappingProxyType({}),
    default: Side = "ours",
) -> Merge:
    """Merges processes, or decisions. Without a base, both sides have added the file.

    Raises `DefinitionError` for a text that is not YAML, or is no definition.
    """
    by_entries = EntryClashes(choices, default)
    if ours in (base, theirs) or theirs == base:
        return Merge(theirs if ours == base else ours)
    versions = read_versions(*(normalised(decode(text)) for text in (base or "", ours, theirs)))
    files = [version.outline.file for version in versions]
    match_three(*files)
    bare, present = _merge_entries(files, type(versions[1].models[0]), by_entries)
    asked = Choices(choices, default)
    if wanted := _merge_elements(versions, asked):
        bare = reworded(bare, present, _with_positions(wanted, present), files[1:])
        asked.open |= by_entries.about_positions
    elif not by_entries.is_unsafe(*files):
        asked = by_entries
    else:
        whole = EntryClashes(choices, default)
        return Merge(ours if whole.about_file(ours, theirs) else theirs, tuple(whole.open.values()))
    text = with_merged_comments(Outline(bare), *(version.outline for version in versions))
    return Merge(LineEnds.merged(base or "", ours, theirs).restore(text), tuple(asked.open.values()))


def _merge_elements(versions: Sequence[Version], asked: Choices) -> list[Model]:
    """Returns the merged models without positions, or none if they would lack something that a text has."""
    with suppress(Unconvertible, DefinitionError):
        if all(version.is_complete for version in versions):
            merge = merge_decisions if isinstance(versions[1].models[0], Decision) else merge_processes
            return merge(versions, asked)
    return []


def _merge_entries(files: Sequence[Part], kind: type[Model], by: EntryClashes) -> tuple[str, list[Model]]:
    """Returns the merged text without comments, and its models. If entries do not merge, that is ours."""
    for attempt in range(2):
        if attempt:
            # One side may have removed an anchor that the other uses.
            files = [parse(without_aliases(file)) for file in files]
            match_three(*files)
            by.open.clear()
        bare = EntryMerge(by.ours_wins).file(*files)
        with suppress(DefinitionError):
            return bare, models.read(bare, kind)[0]
    by.failed = True
    return files[1].source, models.read(files[1].source, kind)[0]


def _with_positions(merged: Sequence[Model], written: Sequence[Model]) -> list[Model]:
    """Positions are merged as entries, since a file may give all of them, some or none."""
    by_id = {model.id: model for model in written}
    found = []
    for number, model in enumerate(merged):
        drawn = by_id.get(model.id) or written[min(number, len(written) - 1)]
        update: dict[str, object] = {"layout": drawn.layout}
        if isinstance(model, Decision) and isinstance(drawn, Decision):
            places = {variable.name: variable.layout for variable in drawn.variables}
            variables = (
                each.model_copy(update={"layout": places.get(each.name)}) for each in model.variables
            )
            update["variables"] = tuple(variables)
        found.append(model.model_copy(update=update))
    return found
