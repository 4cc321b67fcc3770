"""Merges the `#` comments of three YAML texts."""

from contextlib import suppress

from workflow_engine.definition.yaml.tree import parse_documents
from workflow_engine.errors import DefinitionError
from workflow_engine.merging.yaml.clashes import title
from workflow_engine.yaml_text import hash_comments
from workflow_engine.yaml_text.entries import EntryMerge
from workflow_engine.yaml_text.hash_comments import Note, Outline, comments_in, place, subject_in
from workflow_engine.yaml_text.line_ends import LineEnds, normalised
from workflow_engine.yaml_text.matching import identify, match, match_three
from workflow_engine.yaml_text.parts import Part, Path


def merge_comments(base: str, ours: str, theirs: str) -> str:
    """Returns a text with the comments of both sides, each at its subject. It never fails.

    Where the texts clash, it says what ours says, so it needs `rewrite` before it stands for a diagram. An
    empty text knows nothing, and removes nothing.
    """
    if not theirs.strip() or theirs in (base, ours):
        return ours
    if not ours.strip() or ours == base:
        return theirs
    was, left, right = (_outline(text) for text in (base, ours, theirs))
    if left and right:
        was = was or Outline("")
        match_three(was.file, left.file, right.file)
        # A subject with a new comment stays, so that the comment is reported when the subject goes.
        known = {comment for note in was.notes for comment in note.comments}
        kept = {
            path
            for note in (*left.notes, *right.notes)
            if set(note.comments) - known
            for path in _paths(note)
        }
        bare = EntryMerge(lambda found: found.ours is not None, kept).file(was.file, left.file, right.file)
        text = with_merged_comments(_outline(bare) or Outline(left.bare), was, left, right)
        return LineEnds.merged(base, ours, theirs).restore(text)
    chosen, other = (theirs, ours) if right else (ours, theirs)
    known = {*comments_in(base), *comments_in(chosen)}
    added = [comment for comment in comments_in(other) if comment not in known]
    return LineEnds.of(chosen).restore("".join(f"{comment}\n" for comment in added) + normalised(chosen))


def _outline(text: str) -> Outline | None:
    with suppress(DefinitionError, UnicodeError):
        parse_documents(text := normalised(text))
        return Outline(text)
    return None


def _paths(note: Note) -> list[Path]:
    """Returns the paths of a note's subject and of all that it is in."""
    paths: list[Path] = []
    part = note.subjects[0] if note.subjects else None
    while part:
        paths.append(part.path)
        part = part.parent
    return paths


def with_merged_comments(result: Outline, base: Outline, ours: Outline, theirs: Outline) -> str:
    """Returns the text of `result`, which has no comments, with those of the two sides."""
    identify(result.file)
    for side in (base, ours, theirs):
        if side.notes or base.notes:
            match(result.file, side.file)
    was, _ = place(base.notes, result)
    known = {comment for note in base.notes for comment in note.comments}
    surviving = [(note, subject) for note in base.notes if (subject := subject_in(result.parts, note))]
    sides, orphans = [], []
    for side in (ours, theirs):
        # Who removed an element has said nothing about its comments, should a clash bring it back.
        paths = {part.path for part in side.file.walk()} if surviving else set()
        restored = [note for note, subject in surviving if subject.path not in paths]
        placed, lost = place([*side.notes, *restored], result)
        sides.append(placed)
        orphans += [_orphan(note, it) for note in lost for it in note.comments if it not in known]
    text = result.commented(hash_comments.merged(was, *sides))
    return text + "".join(dict.fromkeys(orphans))


def _orphan(note: Note, comment: str) -> str:
    """Whoever removed the subject never saw this comment, so it goes to the end of the file."""
    part: Part | None = note.subjects[0]
    while part and part.name is not None:
        part = part.parent
    return f"# About {title(part or note.subjects[0])}, which was removed: {comment.lstrip('# ')}\n"
