"""Copies YAML comments from one text of a definition to the next, since a diagram cannot hold them."""

import re
from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import yaml

from workflow_engine.definition.yaml.tree import Item, parse_documents

Path = tuple[str, ...]
_COMMENT = re.compile(r"(?<!\S)#.*")


@dataclass(frozen=True)
class _Comment:
    text: str
    line: int
    trailing: bool


def carry_comments(old: str, new: str) -> tuple[str, list[str]]:
    """Returns `new` with the comments of `old`, and a list of the comments whose node is gone."""
    old = old.replace("\r\n", "\n").replace("\r", "\n")
    comments = list(_comments(old))
    if not comments:
        return new, []
    subjects = {line: path for path, line in reversed(list(_entries(old)))}
    starts = sorted(subjects)
    new_lines = dict(reversed(list(_entries(new))))
    lines = new.removesuffix("\n").split("\n")
    above: dict[int, list[str]] = defaultdict(list)
    dropped, closing = [], []
    for comment in comments:
        # A trailing comment belongs to the entry that it follows, and any other to the next entry.
        index = bisect(starts, comment.line) - 1 if comment.trailing else bisect_left(starts, comment.line)
        if index == len(starts):
            closing.append(comment.text)
        elif (line := _line_of(subjects[starts[max(index, 0)]], new_lines)) is None:
            dropped.append(comment.text)
        elif comment.trailing:
            lines[line - 1] += f"  {comment.text}"
        else:
            above[line].append(comment.text)
    written = []
    for number, text in enumerate(lines, 1):
        indent = text[: len(text) - len(text.lstrip())]
        written += [*(indent + comment for comment in above[number]), text]
    commented = "\n".join([*written, *closing, ""])
    if _data(commented) != _data(new):
        # A comment has ended up inside a multi-line string. Moving all to the top is always safe.
        return "\n".join([*(it.text for it in comments if it.text not in dropped), new]), dropped
    return commented, dropped


def _data(text: str) -> object:
    try:
        return list(yaml.load_all(text, Loader=yaml.BaseLoader))
    except yaml.YAMLError:
        return None


def _comments(text: str) -> Iterator[_Comment]:
    masked = list(text)
    for token in yaml.scan(text, Loader=yaml.BaseLoader):
        if isinstance(token, yaml.ScalarToken):
            start, end = token.start_mark.index, token.end_mark.index
            if token.style in ("|", ">"):  # The line that opens a block can hold a comment.
                start = f"{text}\n".index("\n", start)
            masked[start:end] = re.sub(r"[^\n]", "x", text[start:end])
    for number, (line, mask) in enumerate(zip(text.split("\n"), "".join(masked).split("\n"), strict=True), 1):
        if found := _COMMENT.search(mask):
            yield _Comment(line[found.start() :].rstrip(), number, bool(mask[: found.start()].strip()))


def _entries(text: str) -> Iterator[tuple[Path, int]]:
    """Yields the path and the line of each key and list item, outer ones first. Paths survive reordering."""
    for number, document in enumerate(parse_documents(text)):
        yield (str(number),), document.line
        yield from _within(document, (str(number),))


def _within(item: Item, path: Path) -> Iterator[tuple[Path, int]]:
    if isinstance(item.value, str):
        return
    named = item.value.items() if isinstance(item.value, dict) else ((_name(it), it) for it in item.value)
    for name, child in named:
        yield (*path, name), child.key_place[0] if child.key_place else child.line
        yield from _within(child, (*path, name))


def _name(item: Item) -> str:
    if isinstance(item.value, dict):
        keys = ("source", "target") if "source" in item.value else ("id", "name")
        return " ".join(str(item.value[key].value) for key in keys if key in item.value)
    return " ".join(item.value.replace("->", " ").split()[:2]) if isinstance(item.value, str) else ""


def _line_of(path: Path, new_lines: dict[Path, int]) -> int | None:
    while path and path not in new_lines:
        if path[-2:-1] == ("nodes",):
            return None
        path = path[:-1]
    return new_lines.get(path)
