"""The result of reading a file in either format, and the helpers that both readers use."""

import json
import re
from collections.abc import Collection, Container
from dataclasses import dataclass, field
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Literal

from workflow_engine.definition import limits
from workflow_engine.definition.attributes import Template
from workflow_engine.definition.graph import TOP
from workflow_engine.definition.model import Process
from workflow_engine.definition.templates import is_expression
from workflow_engine.errors import DefinitionError, Problem
from workflow_engine.text import nearest

Severity = Literal["error", "warning"]
Place = tuple[int | None, int | None]
"""Line and column, from 1."""

UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
"""Characters that neither XML nor a database can hold."""

_DECLARED_ENCODING = re.compile(r"""\A(\s*<\?xml[^>]*?encoding\s*=\s*["'])([\w.-]+)""")


@dataclass
class Reading:
    """One process of a file, with the problems found in reading it and the position of each element."""

    process: Process = field(default_factory=lambda: Process(id="process"))
    problems: list[Problem] = field(default_factory=list)
    places: dict[tuple[str, str | None], Place] = field(default_factory=dict)
    """Positions by element id (`TOP` for the process) and key (None for the element itself)."""

    def place_of(self, element: str | None, key: str | None = None) -> Place:
        element = element or TOP
        return self.places.get((element, key)) or self.places.get((element, None), (None, None))


def refusal(code: str, message: str, line: int | None = None, column: int | None = None) -> DefinitionError:
    """The error for a file that cannot be read at all."""
    return DefinitionError([Problem("error", code, message, line=line, column=column)])


def unfinished_merge(text: str) -> DefinitionError | None:
    """The error for a text that does not parse, if conflict markers are the cause."""
    if found := re.search("^<{7} ", text, re.MULTILINE):
        message = "Finish the merge: keep one side between each <<<<<<< and >>>>>>>, and remove the markers."
        return refusal("syntax", message, text.count("\n", 0, found.start()) + 1)
    return None


def not_in_file(noun: str, wanted: str, ids: Collection[str]) -> DefinitionError:
    remedy = suggestion(wanted, ids) or f" It has {', '.join(ids)}."
    return refusal("unknown_reference", f"The file has no {noun} '{wanted}'.{remedy}")


def check_limit(amount: int, limit: int, what: str, line: int | None = None) -> None:
    if amount > limit:
        message = f"The limit of {limit:,} {what} is exceeded. Split or simplify the file."
        raise refusal("limit", message, line)


def read_file(path: str | PathLike[str]) -> bytes:
    """Reads a file up to just past the size limit, so that `decode` can refuse one that is too large."""
    try:
        with Path(path).open("rb") as file:
            return file.read(limits.MAX_FILE_SIZE + 1)
    except OSError as error:
        raise refusal("unreadable", f"Cannot read {path}: {error.strerror}.") from error


def is_xml(text: str) -> bool:
    return text.lstrip().startswith("<")


def decode(data: str | bytes) -> str:
    """Decodes a file. An XML declaration is changed to say UTF-8, in which the text is saved again."""
    check_limit(len(data), limits.MAX_FILE_SIZE, "bytes in a file")
    if isinstance(data, str):
        text = data
    else:
        encoding: str = json.detect_encoding(data)
        declared = _DECLARED_ENCODING.match(data[:200].decode("latin-1"))
        if declared and not declared[2].lower().startswith("utf"):
            encoding = declared[2]
        try:
            text = data.decode(encoding)
        except (UnicodeError, LookupError) as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise refusal("encoding", f"The file is not {encoding} text. Save it as UTF-8.", line) from None
    text = text.removeprefix("\ufeff")
    if found := UNWRITABLE.search(text):
        message = f"The file holds the control character U+{ord(found[0]):04X}. Remove it."
        raise refusal("encoding", message, text.count("\n", 0, found.start()) + 1)
    return _DECLARED_ENCODING.sub(lambda m: m[0] if m[2].lower() == "utf-8" else f"{m[1]}UTF-8", text)


def suggestion(name: str, known: Collection[str]) -> str:
    """Returns " Did you mean ...?" with the nearest known name, or an empty string."""
    if len(known) > 200 or len(name) > limits.MAX_ID_LENGTH:  # comparing is slow, and faults come in numbers
        return ""
    return did_you_mean(nearest(name, known))


def did_you_mean(name: str | None) -> str:
    return f" Did you mean '{name}'?" if name else ""


def unused(name: str, taken: Container[str]) -> str:
    if name not in taken:
        return name
    # Starting far out when there are many namesakes keeps a file full of them from taking quadratic time.
    start = len(taken) if isinstance(taken, Collection) and f"{name}_9" in taken else 2
    return next(option for n in count(start) if (option := f"{name}_{n}") not in taken)


def group_names(text: str) -> Template:
    """Parses groups written as one text, which is an expression or names separated by commas."""
    if is_expression(text):
        return text
    return [name.strip() for name in text.split(",") if name.strip()] or None


def count_or_feel(source: str) -> int | str:
    return int(source) if re.fullmatch(r"[0-9]{1,9}", source) else source
