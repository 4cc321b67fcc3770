"""Divides a period's cases into rows. A grouping has each row's sums, and can find its cases."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from math import sqrt

from django.db.models import Count, Q, QuerySet, Value
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan
from pydantic_core import to_json

from workflow_engine.reports import keys
from workflow_engine.reports.cases import ENDED, Case
from workflow_engine.reports.quotas import MOST_VALUES
from workflow_engine.reports.selection import VARIABLE, Selection
from workflow_engine.reports.timelines import Period, Timeline, read_cases
from workflow_engine.store.models import ReportCase, ReportMember, ReportVariable

COMMONEST = 25
"""The rows of a variable that has more than `MOST_VALUES` values in the period."""
MOST_RANKED = 20_000
"""Of more ended instances with a value than this, a sample chooses those rows."""
FEW_CASES = 3_000


def grouping_of(selection: Selection) -> "Grouping":
    by = selection.by or keys.EVERYTHING
    return (ByVariable if by.startswith(VARIABLE) else Grouping)(Period(selection), by)


class Grouping:
    """By version, group or person, whose keys all have totals. A row of None is everything."""

    def __init__(self, period: Period, by: str) -> None:
        self.period, self.by = period, by

    def rows(self) -> dict[str, Timeline]:
        found = self.period.totalled(self.by, detailed=False)
        return found | {keys.PURGED: self.row(keys.PURGED)} if self.by in keys.PEOPLE else found

    def row(self, key: str | None, *, detailed: bool = False) -> Timeline:
        return self.period.total(self.dimension(key), key or "", detailed=detailed)

    def dimension(self, key: str | None) -> str:
        return keys.EVERYTHING if key is None else keys.PURGED if key == keys.PURGED else self.by

    def keys_of(self, case: Case) -> list[str]:
        """The rows that it is in."""
        return [key for dimension, key in case.memberships() if dimension == self.by] or [keys.PURGED]

    def where(self, key: str | None) -> Q:
        """The condition that a case is in the row, for a query that walks another index."""
        return Q() if key is None else self.period.is_member(self.dimension(key), [key])

    def ended(self, key: str | None) -> QuerySet[ReportCase]:
        """All the row's cases that ended in the period, found without reading any others."""
        if key is None:
            return self.period.cases().filter(ended_on__range=self.period.days)
        members = self._members(key).filter(ended_on__lte=self.period.days[1])
        return ReportCase.objects.filter(serial__in=members.values("serial"))

    def cases(self, key: str | None) -> QuerySet[ReportCase]:
        """The row's cases, for a list to narrow to the period. Only those of a small row are looked up."""
        if key is not None and self._is_rare(key):
            return ReportCase.objects.filter(serial__in=self._members(key).values("serial"))
        return self.period.cases().filter(self.where(key))

    def _is_rare(self, key: str) -> bool:
        return self._members(key)[: FEW_CASES + 1].count() <= FEW_CASES

    def _members(self, key: str) -> QuerySet[ReportMember]:
        return self.period.members(self.dimension(key)).filter(key=key, ended_on__gte=self.period.days[0])


class ByVariable(Grouping):
    """Each case is in one row. So "No value" and "Others" are what the other rows leave over."""

    def rows(self) -> dict[str, Timeline]:
        return {**self._rows(detailed=False), **{it: self.row(it) for it in (keys.NONE, keys.PURGED)}}

    def row(self, key: str | None, *, detailed: bool = False) -> Timeline:
        if key is None or key == keys.PURGED:
            return super().row(key, detailed=detailed)
        if key == keys.NONE:
            others = [self.row(keys.PURGED, detailed=detailed), *self._with_values(detailed).values()]
            return self.row(None, detailed=detailed).add(others, -1)
        if key == keys.OTHERS:
            return self._rows(detailed).get(key) or Timeline()
        if self._has_totals(key):
            return super().row(key, detailed=detailed)
        return self.period.summed(self.dimension(key), [key], detailed=detailed).get(key) or Timeline()

    def dimension(self, key: str | None) -> str:
        return keys.bands_of(self.by) if key and keys.is_band(key) else super().dimension(key)

    def keys_of(self, case: Case) -> list[str]:
        if self.by not in case.values:
            return [keys.PURGED if case.purged else keys.NONE]
        key = case.values[self.by]
        if self._shown is None or key in self._shown:
            return [key]
        return [case.values.get(keys.bands_of(self.by), keys.OTHERS) if self._is_banded else keys.OTHERS]

    def where(self, key: str | None) -> Q:
        if key not in (keys.NONE, keys.OTHERS):
            return super().where(key)
        if key == keys.NONE:
            return Q(purged=False) & ~_has_key_in(self.by)
        if self._shown is None:
            return Q(serial__in=())
        if self._is_banded:
            return _has_key_in(self.by) & ~_has_key_in(keys.bands_of(self.by))
        return _has_key_in(self.by) & ~self.period.is_member(self.by, self._shown)

    def _is_rare(self, key: str) -> bool:
        return key not in (keys.NONE, keys.OTHERS) and super()._is_rare(key)

    def ended(self, key: str | None) -> QuerySet[ReportCase]:
        is_left_over = key in (keys.NONE, keys.OTHERS)
        return super().ended(None).filter(self.where(key)) if is_left_over else super().ended(key)

    def _rows(self, detailed: bool) -> dict[str, Timeline]:
        """The rows of the cases that have a value."""
        totalled = self._with_values(detailed)
        if self._are_all_totalled:
            return totalled
        if self._is_banded:
            found = self.period.totalled(keys.bands_of(self.by), detailed=detailed)
        else:
            wanted = self._values_in_period[0]
            found = {key: totalled[key] for key in wanted if key in totalled}
            found |= self.period.summed(self.by, wanted - found.keys(), detailed=detailed)
        return found | {keys.OTHERS: Timeline().add(totalled.values()).add(found.values(), -1)}

    def _with_values(self, detailed: bool) -> dict[str, Timeline]:
        """The values that have totals, and `OTHERS` for the rest."""
        return self._read_values(detailed=True) if detailed else self._summaries

    @cached_property
    def _summaries(self) -> dict[str, Timeline]:
        return self._read_values(detailed=False)

    def _read_values(self, *, detailed: bool) -> dict[str, Timeline]:
        if self._variable.has_totals:
            return self.period.totalled(self.by, detailed=detailed)
        return self.period.summed(self.by, None, detailed=detailed)

    @cached_property
    def _variable(self) -> ReportVariable:
        found = ReportVariable.objects.filter(dimension=keys.dimension_id(self.period.process, self.by))
        return found.first() or ReportVariable(has_totals=True)

    def _has_totals(self, key: str) -> bool:
        variable = self._variable
        return variable.has_totals and (keys.is_band(key) or key in variable.cases or not variable.is_full)

    @cached_property
    def _are_all_totalled(self) -> bool:
        return keys.OTHERS not in self._summaries or not self._summaries[keys.OTHERS].size

    @cached_property
    def _is_banded(self) -> bool:
        """Whether it is something like an amount: mostly numbers, and mostly not the same few."""
        if self._are_all_totalled or not self._variable.has_totals:
            return False
        size = _size(self._summaries.values())
        numbers = _size(self.period.totalled(keys.bands_of(self.by), detailed=False).values())
        if 2 * min(numbers, self._summaries[keys.OTHERS].size) <= size:
            return False
        return size > 2 * FEW_CASES or not self._values_in_period[1]

    @cached_property
    def _shown(self) -> set[str] | None:
        """The values that have rows of their own, or None if all have."""
        if self._is_banded:
            return set()
        return None if self._are_all_totalled or self._values_in_period[1] else self._values_in_period[0]

    @cached_property
    def _values_in_period(self) -> tuple[set[str], bool]:
        """Returns the values and True or, if they are too many, the commonest among the ended and False."""
        if sampled := self._commonest_in_sample():
            return sampled, False
        period, members = self.period, self.period.members(self.by)
        counted = members.filter(ended_on__range=period.days).values_list("key").annotate(size=Count("*"))
        found = [key for key, _ in counted.order_by("-size", "key")[: MOST_VALUES + 1]]
        if len(found) <= MOST_VALUES:
            started = period.cases().filter(started_on__range=period.days, ended_on__gt=period.days[1])
            later = members.filter(ended_on__gt=period.days[1], serial__in=started.values("serial"))
            unended = later.values_list("key").annotate(size=Count("*")).order_by("-size", "key")
            found = list(dict.fromkeys([*found, *(key for key, _ in unended[: MOST_VALUES + 1])]))
        return (set(found), True) if len(found) <= MOST_VALUES else (set(found[:COMMONEST]), False)

    def _commonest_in_sample(self) -> set[str] | None:
        """None unless the period is large, and its sample proves that there are too many values."""
        sizes = {key: it.count(ENDED) for key, it in self._summaries.items()}
        if (ended := sum(sizes.values())) <= MOST_RANKED or not self._variable.has_totals:
            return None
        sample = read_cases(self.period.sample(ended).filter(_has_key_in(self.by)))
        seen = Counter(case.values[self.by] for case in sample if self.by in case.values)
        if len(seen) <= MOST_VALUES:
            return None
        # A row without totals is slow to add up, so its value must lead by more than chance would explain.
        shares = {key: (number - 2 * sqrt(number)) / seen.total() for key, number in seen.items()}
        shares |= {key: size / ended for key, size in sizes.items() if size and key != keys.OTHERS}
        return set(sorted(shares, key=lambda key: (-shares[key], key))[:COMMONEST])


def contains(column: str, text: str) -> Q:
    """Unlike Django's lookup, this tells upper from lower case on SQLite."""
    return Q(GreaterThan(StrIndex(column, Value(text)), 0))


def _has_key_in(dimension: str) -> Q:
    """Members cannot be looked up without a key, so this finds the dimension in the case's own JSON."""
    name = to_json(dimension).decode()
    return contains("data", f"{{{name}:") | contains("data", f",{name}:")


def _size(timelines: Iterable[Timeline]) -> int:
    return sum(it.size for it in timelines)
