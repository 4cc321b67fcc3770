"""Writes parts of one text in the manner of a collection of another: its brackets, indentation and quotes."""

import json
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from workflow_engine.definition.yaml.tree import is_text
from workflow_engine.yaml_text.parts import Part

Entry = tuple[Part, str]
"""A part, and its text as it goes into the collection."""

_BARE = re.compile(r"""[^\s\-?:,\[\]{}#&*!|>'"%@`][^\n,\[\]{}#:?]*(?<!\s)""")
"""Text that needs no quotes, also inside brackets."""
_ARROW = re.compile(r" *(->|→) *")


def shifted(text: str, columns: int) -> str:
    """Moves all lines but the first."""
    if columns >= 0:
        return re.sub(r"\n(?=[^\n])", "\n" + " " * columns, text) if columns else text
    return re.sub(rf"\n {{1,{-columns}}}", "\n", text)


def inner_indent(collection: Part) -> int:
    return collection.children[0].indent if collection.children else collection.indent


def spelled(part: Part, into: Part) -> str:
    """Returns a part with its key or dash, as an entry of `into`."""
    if part.in_brackets == bool(into.style):
        return shifted(part.text, inner_indent(into) - part.indent)
    return _head(part, into) + inline(part)


def _head(part: Part, into: Part) -> str:
    if part.name is None:
        return "" if into.style else "- "
    written = part.source[part.head : part.name_end]
    return (written if written[:1] in "'\"" else _scalar(part.name)) + ": "


def inline(part: Part) -> str:
    """Returns a value on one line, fit for a place inside brackets."""
    text = part.value_text
    if part.kind == "alias" or ("\n" not in text and (part.style not in ("", "|", ">") or part.in_brackets)):
        return text
    return inline_data(part.data)


def inline_data(data: Any) -> str:
    if isinstance(data, dict):
        return "{" + ", ".join(f"{_scalar(key)}: {inline_data(item)}" for key, item in data.items()) + "}"
    if isinstance(data, list):
        return "[" + ", ".join(map(inline_data, data)) + "]"
    return _scalar(data) if isinstance(data, str) else data[0] or "null"


def _scalar(text: str, quote: str = "") -> str:
    if text.isprintable():
        if not quote and _BARE.fullmatch(text) and is_text(text):
            return text
        if quote == "'":
            return "'" + text.replace("'", "''") + "'"
    quoted = json.dumps(text, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff]", lambda found: f"\\u{ord(found[0]):04x}", quoted)


def with_value(own: Part, new: Part, into: Part) -> str:
    """Returns `new` as an entry of `into`. A scalar keeps the key and the quotes that `own` has."""
    if not (own.kind == new.kind == "scalar" and own.value_text) or own.value_text[0] in "&!":
        return spelled(new, into)
    if own.in_brackets != bool(into.style) or own.style in ("|", ">") or "\n" in new.value_text:
        return spelled(new, into)
    if own.style and isinstance(new.data, str):
        value = _scalar(new.data, own.style)
    else:
        value = inline(new) if own.in_brackets else new.value_text
    return shifted(own.source[own.head : own.start], inner_indent(into) - own.indent) + value


def filled(frame: Part, entries: Sequence[Entry]) -> str:
    """Returns a collection with other entries."""
    source, own = frame.source, frame.children
    if not entries and frame.kind != "file":
        head = source[frame.head : frame.start]
        return f"{head.rstrip()} ".lstrip() + ("[]" if frame.kind == "list" else "{}")
    if not own:
        opening, closing = source[frame.head : frame.end - 1], source[frame.end - 1 : frame.end]
    else:
        opening, closing = source[frame.head : own[0].head], source[own[-1].end : frame.end]
    gaps = {b.key: source[a.end : b.head] for a, b in pairwise(own) if not b.joined}
    if frame.kind == "file":
        usual = "\n---\n"
    elif frame.style:
        usual = next(reversed(gaps.values()), "," + "".join(re.findall(r"\n *\Z", opening) or " "))
    else:
        usual = "\n" + " " * inner_indent(frame)
    pieces = [piece for part, text in _chained(frame, entries) for piece in (gaps.get(part.key, usual), text)]
    return opening + "".join(pieces[1:]) + closing


def _chained(frame: Part, entries: Sequence[Entry]) -> list[Entry]:
    """Puts arrows back together, as far as they still follow each other."""
    runs: list[list[Entry]] = []
    for part, text in entries:
        last = runs[-1][-1][0] if runs else None
        if part.joined and last and last.kind == "arrow" and last.data["target"] == part.data["source"]:
            runs[-1].append((part, text))
        else:
            runs.append([(part, text)])
    return [
        (run[0][0], _chain(frame, [part for part, _ in run])) if run[0][0].kind == "arrow" else run[0]
        for run in runs
    ]


def _chain(frame: Part, arrows: Sequence[Part]) -> str:
    names = [arrows[0].data["source"], *(arrow.data["target"] for arrow in arrows)]
    chains = [arrow.origin for arrow in arrows if arrow.origin]
    chain = next((each for each in chains if each.parent is frame), chains[0])
    if names == [name.strip() for name in _ARROW.split(chain.data)[::2]]:
        return spelled(chain, frame)
    arrow = next(_ARROW.finditer(chain.data))[0]
    return _head(chain, frame) + _scalar(arrow.join(names), chain.style if chain.style in "'\"" else "")


def without_aliases(file: Part) -> str:
    """Returns the text with each alias replaced by what it stands for."""
    pieces, position = [], 0
    for part in file.walk():
        if part.kind == "alias":
            pieces += [file.source[position : part.start], inline_data(part.data)]
            position = part.end
    return "".join([*pieces, file.source[position:]])
