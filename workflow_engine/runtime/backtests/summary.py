"""The totals of a backtest. Their size follows that of the model, and not the number of instances."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Context, Decimal
from functools import cache
from typing import Any, Self

from pydantic import TypeAdapter

from workflow_engine.runtime.backtests.outcomes import Aspect, Element, Number, Outcome

MAX_EXAMPLES = 20
"""How many instances a group names."""
MAX_GROUPS = 200
"""Past this many, the further groups of one node become one, and so do further reasons for skipping."""
MAX_VARIABLES = 50
"""How many variables are summed. They are the first by name, so that no merge can leave a sum short."""

OTHERS = "Differs in other ways"
OTHER_REASONS = "For other reasons."

_EXACT = Context(prec=1000)  # any stored number fits, with all its decimals


@dataclass
class Sum:
    amounts: dict[str, Decimal] = field(default_factory=dict)
    """By currency. That of plain numbers is empty."""
    count: int = 0
    """How many instances had a number. The rest of their group had none."""

    def add(self, amounts: Iterable[tuple[str, Decimal]], count: int) -> None:
        self.count += count
        for currency, amount in amounts:
            self.amounts[currency] = _EXACT.add(self.amounts.get(currency, 0), amount)


@dataclass
class Sums:
    """The sums of each variable's final values, as they were and as they are in the replays."""

    before: dict[str, Sum] = field(default_factory=dict)
    after: dict[str, Sum] = field(default_factory=dict)

    def of(self, variable: str) -> tuple[Sum, Sum]:
        return self.before.get(variable, Sum()), self.after.get(variable, Sum())

    def add(self, before: Mapping[str, Number], after: Mapping[str, Number]) -> None:
        for sums, numbers in ((self.before, before), (self.after, after)):
            for name, (value, currency) in numbers.items():
                (sums.get(name) or sums.setdefault(name, Sum())).add([(currency, value)], 1)

    def merge(self, other: Self) -> None:
        for sums, others in ((self.before, other.before), (self.after, other.after)):
            for name, more in others.items():
                sums.setdefault(name, Sum()).add(more.amounts.items(), more.count)

    def drop(self, names: Iterable[str]) -> None:
        for name in names:
            self.before.pop(name, None)
            self.after.pop(name, None)


@dataclass
class Example:
    instance: str
    was: str
    now: str


@dataclass
class Group:
    """The changed instances that part at one node, in one way."""

    process: str
    node: str
    title: str
    aspect: Aspect
    headline: str
    count: int = 0
    stopped: int = 0
    """How many of their replays stopped for lack of an answer."""
    examples: list[Example] = field(default_factory=list)
    """The newest of them."""
    sums: Sums = field(default_factory=Sums)


@dataclass
class Skipped:
    count: int = 0
    instances: list[str] = field(default_factory=list)
    """The newest of them."""


@dataclass
class Count:
    """How many instances came to a node or took a flow, or how often a rule fired."""

    before: int = 0
    after: int = 0
    stopped: int = 0
    """How many replays stopped at the node."""


Counts = dict[str, dict[str, Count]]


@dataclass
class Summary:
    same: int = 0
    changed: int = 0
    skipped: int = 0
    stopped: int = 0
    """How many of the changed ones stopped for lack of an answer."""
    on_other_versions: int = 0
    """How many of the replayed ones ran on another version than the live one."""
    groups: list[Group] = field(default_factory=list)
    """Largest first."""
    reasons: dict[str, Skipped] = field(default_factory=dict)
    nodes: Counts = field(default_factory=dict)
    flows: Counts = field(default_factory=dict)
    """Both by process, and then by element. An instance counts once, however often it came by."""
    rules: Counts = field(default_factory=dict)
    """By decision, and then by a rule's key. `rules.rule_changes` makes a table of them."""
    sums: Sums = field(default_factory=Sums)
    """Over all that were replayed."""
    changed_sums: Sums = field(default_factory=Sums)

    @property
    def replayed(self) -> int:
        return self.same + self.changed

    @property
    def variables(self) -> list[str]:
        """The variables that have sums, by name."""
        return sorted(self.sums.before.keys() | self.sums.after.keys())

    def add(self, outcome: Outcome) -> None:
        if outcome.skipped is not None:
            self.skipped += 1
            self._add_skipped(outcome.skipped, Skipped(1, [outcome.instance]))
            return
        before, after = outcome.before, outcome.after
        self.on_other_versions += not outcome.is_on_live_version
        self.sums.add(before.numbers, after.numbers)
        _count(self.nodes, before.nodes, after.nodes)
        _count(self.flows, before.flows, after.flows)
        _count(self.rules, before.rules, after.rules)
        for process, node in outcome.stopped_at:
            _entry(self.nodes, process, node).stopped += 1
        if found := outcome.difference:
            stopped, example = int(bool(outcome.stopped_at)), Example(outcome.instance, found.was, found.now)
            group = Group(found.process, found.node, found.title, found.aspect, found.headline)
            group.count, group.stopped, group.examples = 1, stopped, [example]
            group.sums.add(before.numbers, after.numbers)
            self._add_group(group)
        else:
            self.same += 1
        self._limit_variables()

    def merge(self, older: Self) -> Self:
        """Adds the summary of the instances that came next."""
        self.same += older.same
        self.skipped += older.skipped
        self.on_other_versions += older.on_other_versions
        self.sums.merge(older.sums)
        for group in older.groups:
            self._add_group(group)
        for reason, skipped in older.reasons.items():
            self._add_skipped(reason, skipped)
        for counts, others in (
            (self.nodes, older.nodes),
            (self.flows, older.flows),
            (self.rules, older.rules),
        ):
            for owner, entries in others.items():
                for key, more in entries.items():
                    count = _entry(counts, owner, key)
                    count.before += more.before
                    count.after += more.after
                    count.stopped += more.stopped
        self._limit_variables()
        return self

    def to_data(self) -> Any:
        """Plain JSON data, which `from_data` reads."""
        return _adapter().dump_python(self, mode="json")

    @staticmethod
    def from_data(data: Any) -> "Summary":
        """Raises `ValueError` for anything but a summary."""
        return _adapter().validate_python(data)

    def _add_group(self, more: Group) -> None:
        self.changed += more.count
        self.stopped += more.stopped
        self.changed_sums.merge(more.sums)
        here = {it.headline: it for it in self.groups if (it.process, it.node) == (more.process, more.node)}
        headline = more.headline if more.headline in here or len(self.groups) < MAX_GROUPS else OTHERS
        if (group := here.get(headline)) is None:
            group = Group(more.process, more.node, more.title, more.aspect, headline)
            self.groups.append(group)
        group.count += more.count
        group.stopped += more.stopped
        group.examples += more.examples[: max(MAX_EXAMPLES - len(group.examples), 0)]
        group.sums.merge(more.sums)
        self.groups.sort(key=lambda it: (-it.count, it.process, it.node, it.headline))

    def _add_skipped(self, reason: str, more: Skipped) -> None:
        fits = reason in self.reasons or len(self.reasons) < MAX_GROUPS
        skipped = self.reasons.setdefault(reason if fits else OTHER_REASONS, Skipped())
        skipped.count += more.count
        skipped.instances += more.instances[: max(MAX_EXAMPLES - len(skipped.instances), 0)]

    def _limit_variables(self) -> None:
        if len(self.sums.before) + len(self.sums.after) > MAX_VARIABLES:
            extra = self.variables[MAX_VARIABLES:]
            for sums in (self.sums, self.changed_sums, *(group.sums for group in self.groups)):
                sums.drop(extra)


def _entry(counts: Counts, owner: str, key: str) -> Count:
    try:
        return counts[owner][key]
    except KeyError:
        return counts.setdefault(owner, {}).setdefault(key, Count())


def _count(counts: Counts, before: Iterable[Element], after: Iterable[Element]) -> None:
    for owner, key in before:
        count = _entry(counts, owner, key)
        count.before += 1
        count.after += after is before
    for owner, key in () if after is before else after:
        _entry(counts, owner, key).after += 1


@cache
def _adapter() -> TypeAdapter[Summary]:
    return TypeAdapter(Summary)
