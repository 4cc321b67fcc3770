"""Builds decisions from YAML documents, one from each."""

from collections.abc import Callable
from functools import partial
from typing import Any

from workflow_engine.decisions.model import Aggregation, Decision, HitPolicy, Input, InputData, Output, Rule
from workflow_engine.decisions.reading import WHOLE, Reading
from workflow_engine.decisions.yaml.cells import read_test, read_value
from workflow_engine.definition import limits
from workflow_engine.definition.reading import check_limit, refusal
from workflow_engine.definition.yaml import values
from workflow_engine.definition.yaml.tree import Item, parse_documents
from workflow_engine.definition.yaml.values import BadValue, Convert, choice, feel, text

_OWN_KEYS = frozenset({"rules", "outputs", "inputs", "hit_policy", "expression", "unsupported"})
_POLICY_LETTERS = {policy[0]: policy for policy in HitPolicy}


def is_decision(document: Item) -> bool:
    keys = document.value if isinstance(document.value, dict) else {}
    return "nodes" not in keys and not _OWN_KEYS.isdisjoint(keys)


def read_yaml(source: str) -> list[Reading]:
    documents = parse_documents(source)
    if not documents:
        raise refusal("empty", "The file is empty. A decision has an 'id', 'inputs', 'outputs' and 'rules'.")
    check_limit(len(documents), limits.MAX_DECISIONS, "decisions in a file")
    return [_Reader().read(document) for document in documents]


class _Reader:
    def __init__(self) -> None:
        self.reading = Reading()
        self.values = values.Values(self.reading.problems)
        self.values.key = "decision"

    def read(self, document: Item) -> Reading:
        if not isinstance(document.value, dict) or "nodes" in document.value:
            message = (
                "This is not a decision: expected keys such as 'id', 'inputs', 'outputs' and 'rules'. "
                "A process needs a file of its own."
            )
            raise refusal("not_a_definition", message, document.line, document.column)
        self._locate(WHOLE, document)
        self.reading.places |= {key: item.key_place for key, item in document.value.items() if item.key_place}
        written = document.value.get("id")
        variable = self.values.model(InputData, layout=values.numbers(4))
        keys: dict[str, Convert] = {
            **dict.fromkeys(("id", "name", "description", "as", "unsupported"), text),
            "variables": self.values.each(lambda item: variable(_as_mapping("name", item))),
            "requires": lambda item: self.values.each(text)(_as_list(item)),
            "expression": feel,
            "hit_policy": choice(list(HitPolicy), _POLICY_LETTERS),
            "aggregation": choice(list(Aggregation)),
            "inputs": partial(self._numbered, "input", self._input),
            "outputs": partial(self._numbered, "output", self._output),
            "rules": partial(self._numbered, "rule", self._rule),
            "layout": values.numbers(4),
        }
        with self.values.inside(text(written) if written and isinstance(written.value, str) else None):
            fields = self.values.fields(document, keys)
            if "id" not in fields:
                message = "The decision needs an 'id', such as 'id: discount'."
                self.values.report("missing_key", message, document.line, document.column)
        if "aggregation" in fields:
            fields.setdefault("hit_policy", HitPolicy.COLLECT)
        self.reading.decision = Decision.model_validate({"id": "decision"} | fields)
        return self.reading

    def _locate(self, part: str, item: Item) -> None:
        self.reading.places[part] = item.line, item.column

    def _numbered(self, noun: str, read: Callable[[Item, str], Any], item: Item) -> tuple[Any, ...]:
        found: list[Any] = []

        def entry(written: Item) -> None:
            part = f"{noun} {len(found) + 1}"
            self._locate(part, written)
            found.append(read(written, part))

        self.values.each(entry)(item)
        return tuple(found)

    def _input(self, item: Item, part: str) -> Input:
        keys = self.values.keys(Input, values=read_test)
        return Input(**self.values.fields(_as_mapping("expression", item), keys))

    def _output(self, item: Item, part: str) -> Output:
        keys = self.values.keys(Output, values=read_test, default=lambda cell: read_value(cell) or None)
        return Output(**self.values.fields(_as_mapping("name", item), keys))

    def _rule(self, item: Item, part: str) -> Rule:
        when = partial(self._cells, f"{part}, input", read_test)
        then = partial(self._cells, f"{part}, output", read_value)
        return Rule(**self.values.fields(item, self.values.keys(Rule, when=when, then=then)))

    def _cells(self, side: str, read: Callable[[Item], str], item: Item) -> tuple[str, ...]:
        if not isinstance((item := _as_list(item)).value, list):
            raise BadValue("must be a list with a cell for each column.")
        for number, cell in enumerate(item.value, 1):
            self._locate(f"{side} {number}", cell)
        return tuple(self.values.attempt(read, cell, "A cell") or "" for cell in item.value)


def _as_list(item: Item) -> Item:
    return Item([item], item.line, item.column) if isinstance(item.value, str) else item


def _as_mapping(key: str, item: Item) -> Item:
    return Item({key: item}, item.line, item.column) if isinstance(item.value, str) else item
