"""YAML text as a tree that remembers positions and the spelling of every scalar."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from workflow_engine.definition import limits
from workflow_engine.definition.reading import UNWRITABLE, check_limit, refusal, unfinished_merge
from workflow_engine.errors import DefinitionError

INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]*)\Z")
NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?\Z")
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_CONSTANTS = {
    spelling: value for word, value in _WORDS.items() for spelling in (word, word.title(), word.upper())
}
_PLAIN_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}
_TAGS = _PLAIN_TAGS | {None, "!"} | {f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map")}
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass(slots=True)
class Item:
    value: "str | list[Item] | dict[str, Item]"
    line: int
    column: int
    plain: bool = False
    """An unquoted scalar, which may stand for a number, a boolean or null."""
    key_place: tuple[int, int] | None = None

    @property
    def is_null(self) -> bool:
        return self.plain and isinstance(self.value, str) and _CONSTANTS.get(self.value, True) is None

    def data(self, depth: int = 0) -> Any:
        """JSON data. Only JSON's own spellings are converted: `no`, `010` and `1:30` stay text."""
        check_limit(depth, limits.MAX_VALUE_DEPTH, "levels in a value", self.line)
        value = self.value
        if isinstance(value, list):
            return [item.data(depth + 1) for item in value]
        if isinstance(value, dict):
            return {key: item.data(depth + 1) for key, item in value.items()}
        if not self.plain or not NUMBER.match(value):
            return _CONSTANTS.get(value, value) if self.plain else value
        if math.isinf(float(value)):
            message = f"The number {value[:30]} is too large. Put it in quotes if it is text."
            raise refusal("limit", message, self.line, self.column)
        return int(value) if INTEGER.match(value) else float(value)


def is_text(unquoted: str) -> bool:
    """Whether a scalar means the same with quotes as without."""
    return unquoted not in _CONSTANTS and not NUMBER.match(unquoted)


def parse_documents(text: str, *, for_xml: bool = True) -> list[Item]:
    """Every document that is not empty. Raises `DefinitionError` for text that is not YAML.

    With `for_xml` it also refuses the control characters that XML cannot hold.
    """
    events = yaml.parse(text, Loader=LOADER)
    builder = _Builder(events, for_xml)
    try:
        documents = [builder.item(event, 0) for event in events if isinstance(event, yaml.NodeEvent)]
    except yaml.YAMLError as error:
        raise unfinished_merge(text) or _syntax_error(error, text) from None
    return [document for document in documents if not document.is_null]


class _Builder:
    """Works from events, since PyYAML's composer has no bounds on depth or on what aliases expand to."""

    def __init__(self, events: Iterator[Any], for_xml: bool) -> None:
        self.events, self.for_xml = events, for_xml
        self.anchors: dict[str, tuple[Item, int, int, int]] = {}
        self.values = self.characters = self.deepest = 0

    def item(self, event: Any, depth: int) -> Item:
        line, column = event.start_mark.line + 1, event.start_mark.column + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                fault = f"No anchor '&{event.anchor}' ends before this alias"
                raise refusal("syntax", f"{fault}. Quote text that starts with *.", line, column)
            item, values, characters, height = self.anchors[event.anchor]
            self._spend(values, characters, depth + height, line)
            return Item(item.value, line, column, item.plain)
        if event.tag not in _TAGS:
            message = f"The tag '{event.tag}' is not supported. Remove it, or quote text that starts with !."
            raise refusal("syntax", message, line, column)
        values, characters, deepest = self.values, self.characters, self.deepest
        self.deepest = depth
        self._spend(1, len(getattr(event, "value", "")), depth, line)
        if isinstance(event, yaml.ScalarEvent):
            if self.for_xml and (found := UNWRITABLE.search(event.value)):
                message = f"Text cannot hold the control character U+{ord(found[0]):04X}. Remove it."
                raise refusal("encoding", message, line, column)
            plain = event.tag in _PLAIN_TAGS or (not event.style and event.tag is None)
            item = Item(event.value, line, column, plain)
        else:
            items = list(self._children(depth + 1))
            is_list = isinstance(event, yaml.SequenceStartEvent)
            item = Item(items if is_list else _mapping(items), line, column)
        if event.anchor:
            cost = self.values - values, self.characters - characters, self.deepest - depth
            self.anchors[event.anchor] = (item, *cost)
        self.deepest = max(deepest, self.deepest)
        return item

    def _children(self, depth: int) -> Iterator[Item]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield self.item(event, depth)

    def _spend(self, values: int, characters: int, depth: int, line: int) -> None:
        self.values += values
        self.characters += characters
        self.deepest = max(self.deepest, depth)
        check_limit(self.values, limits.MAX_YAML_VALUES, "values, aliases expanded,", line)
        check_limit(self.characters, limits.MAX_FILE_SIZE, "characters, aliases expanded,", line)
        check_limit(depth, limits.MAX_YAML_DEPTH, "levels of nesting", line)


def _mapping(items: list[Item]) -> dict[str, Item]:
    own: dict[str, Item] = {}
    inherited: dict[str, Item] = {}
    for key, item in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key.value, str):
            message = "A key must be text. Put quotes around a value that starts with { or [."
            raise refusal("syntax", message, key.line, key.column)
        if key.plain and key.value == "<<":
            for base in item.value if isinstance(item.value, list) else [item]:
                if not isinstance(base.value, dict):
                    raise refusal("syntax", "'<<' takes the alias of a mapping.", key.line, key.column)
                inherited = base.value | inherited
        elif key.value in own:
            fault = f"The key '{key.value}' is already given on line {own[key.value].line}"
            raise refusal("duplicate_key", f"{fault}. Keep one of them.", key.line, key.column)
        else:
            item.key_place = key.line, key.column
            own[key.value] = item
    return inherited | own


def _syntax_error(error: yaml.YAMLError, text: str) -> DefinitionError:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return refusal("syntax", f"This is not valid YAML: {str(error).splitlines()[0]}.")
    mark = error.problem_mark
    lines = text.splitlines()
    written = "".join(lines[mark.line : mark.line + 1])
    # A no-break space after a key's colon is noticed only on the next line.
    odd = [n for n in range(max(mark.line - 1, 0), mark.line + 1) if "\xa0" in "".join(lines[n : n + 1])]
    if "\t" in written:
        remedy = "Indent with spaces, not tabs."
    elif written.startswith("```"):
        remedy = "Remove the ``` lines that were copied with it."
    elif odd:
        remedy = f"Replace the no-break spaces on line {odd[0] + 1} with ordinary ones."
    else:
        remedy = (
            "Check indentation and brackets, and put quotes around text that holds ': ', '#' or brackets."
        )
    cause = " ".join(filter(None, (error.problem, error.context)))
    if error.context_mark and error.context_mark.line != mark.line:
        cause += f" that starts on line {error.context_mark.line + 1}"
    return refusal("syntax", f"This is not valid YAML: {cause}. {remedy}", mark.line + 1, mark.column + 1)
