"""Puts a report together. Every count comes from the totals, and so do the durations of a large report."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping
from decimal import Decimal

from django.db.models import F
from django.utils import timezone

from workflow_engine.definition.model import Kind
from workflow_engine.reports import cases, figures, keys, lists, results
from workflow_engine.reports.groupings import FEW_CASES, grouping_of
from workflow_engine.reports.names import Names
from workflow_engine.reports.selection import GROUP, PERSON, VARIABLE, VERSION, Selection
from workflow_engine.reports.timelines import Timeline, read_cases
from workflow_engine.reports.totals import Totals
from workflow_engine.reports.visits import STEPS
from workflow_engine.store.models import ReportCase, ReportPath, ReportVariable

MOST_EXACT = FEW_CASES
"""A report of up to so many ended instances reads their cases, for exact durations."""
MOST_EXACT_VISITS = 500_000
MOST_PATHS = 10
MOST_SLOWEST = 10
MOST_GROUPINGS = 500
_NAMED_IN_PATHS = STEPS - {Kind.EVENT_BASED_GATEWAY} | {Kind.BOUNDARY, Kind.END}


class Reporter:
    def __init__(self, selection: Selection, running: lists.Running) -> None:
        self._selection, self._value = selection, selection.value
        self._grouping = grouping = grouping_of(selection)
        self._period, self._names = grouping.period, Names(selection.process)
        self._timeline = grouping.row(self._value, detailed=True)
        self._rows = grouping.rows() if selection.by and self._value is None else None
        self._is_exact = (
            self._timeline.count(cases.ENDED) <= MOST_EXACT
            and self._timeline.count(cases.VISITS) <= MOST_EXACT_VISITS
        )
        if self._is_exact and self._timeline.count(cases.ENDED):
            self._read_durations()
        self._whole = Totals.of(self._timeline.columns.values())
        self._running = self._count_running(running)

    def report(self, *, catching_up: bool) -> results.Report:
        by, value, whole, names = self._grouping.by, self._value, self._whole, self._names
        paths = list(whole.under(cases.PATH))
        commonest = heapq.nsmallest(MOST_PATHS, paths, key=lambda it: (-it[1], it[0]))
        nodes = sorted(figures.steps_in(whole) - {cases.TASKS}, key=lambda it: (names.place(it), it))
        return results.Report(
            selection=self._selection,
            name=names.process,
            time_zone=timezone.get_default_timezone_name(),
            unit=self._period.unit,
            figures=figures.figures(
                self._period, names, self._timeline, whole, self._running[None], trend=True
            ),
            rows=[] if self._rows is None else self._table(self._rows),
            rows_overlap=by in keys.PEOPLE,
            value_label=None if value is None else keys.label(by, value),
            steps=[figures.step(names, whole, node) for node in nodes],
            paths=self._paths([int(id_, 16) for id_, _ in commonest]),
            path_count=len(paths),
            slowest=self._slowest(),
            purged=whole.counts[cases.PURGED],
            exact=self._is_exact,
            unread=whole.counts[cases.UNREAD],
            catching_up=catching_up,
            groupings=groupings(self._selection.process),
        )

    def _read_durations(self) -> None:
        grouping, value = self._grouping, self._value
        for case in read_cases(grouping.ended(value)):
            column = self._period.column_of[case.ended_on]
            for cells in case.cells(grouping.dimension(value), value or "", exact=True):
                self._timeline.columns[column].add_exact(cells)
            if self._rows is not None:
                for key in grouping.keys_of(case):
                    cells = (
                        case.cells(grouping.dimension(key), key)[0]
                        if grouping.by in keys.PEOPLE
                        else case.summary()
                    )
                    self._rows[key].columns[column].add_exact(cells)

    def _count_running(self, running: lists.Running) -> defaultdict[str | None, Counter[str]]:
        """For the whole report, and for each row."""
        found: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
        for figure in running:
            rows = lists.find(self._grouping, self._value, figure, self._names, running).rows
            if self._rows is None:
                found[None][figure] = rows.count()
                continue
            for case in read_cases(rows):
                for key in (None, *self._grouping.keys_of(case)):
                    found[key][figure] += 1
        return found

    def _table(self, timelines: Mapping[str, Timeline]) -> list[results.Row]:
        by, rows = self._grouping.by, []
        for key in {key for key, it in timelines.items() if it.size} | set(filter(None, self._running)):
            timeline = timelines.get(key) or Timeline()
            whole = Totals.of(timeline.columns.values())
            running = self._running[key]
            found = figures.figures(
                self._period, self._names, timeline, whole, running, trend=False, with_tasks=by in keys.PEOPLE
            )
            rows.append(results.Row(key, keys.label(by, key), key in keys.SPECIAL, found))
        return sorted(rows, key=self._order)

    def _order(self, row: results.Row) -> tuple[int, Decimal | int, str]:
        """Versions come newest first, numbers by size, and all else by its number of instances."""
        if row.special:
            return 2, (keys.COMPLEX, keys.OTHERS, keys.NONE, keys.PURGED).index(row.value), ""
        if self._grouping.by not in keys.PEOPLE and (amount := keys.amount(row.value)) is not None:
            return 0, -amount if self._grouping.by == VERSION else amount, row.value
        return 1, -row.figures.ended.number, row.value

    def _paths(self, ids: list[int]) -> list[results.Path]:
        whole, known, found = self._whole, ReportPath.objects.in_bulk(ids), []
        for path in map(known.__getitem__, ids):
            name = f"{cases.PATH}{path.id:x}"
            if not (path.is_timed or self._is_exact):
                theirs = ReportCase.objects.filter(path=path.id, ended_on__range=self._period.days)
                times = theirs.filter(self._grouping.where(self._value)).values_list("cycle_time", flat=True)
                whole.exact[name] = [time or 0 for time in times]
            count, duration = figures.count(whole, name), figures.durations_of(whole, name)
            assert duration
            named = [
                it for it in path.nodes if (node := self._names.node(it)) and node.kind in _NAMED_IN_PATHS
            ]
            labels, share = list(map(self._names.label, named)), count.number / whole.counts[cases.COMPLETED]
            version = path.newest_version
            found.append(
                results.Path(f"{path.id:x}", version, path.nodes, path.flows, labels, count, share, duration)
            )
        return found

    def _slowest(self) -> list[results.Case]:
        if (limit := self._whole.upper_bound(cases.CYCLE_TIME)) is None:
            return []
        if self._whole.counts[cases.ENDED] - self._whole.counts[cases.PURGED] <= MOST_EXACT // 10:
            rows = self._grouping.ended(self._value).filter(cycle_time__isnull=False)
        else:
            # It walks the index of cycle times, from the longest. `+ 0` rules out the index of days.
            rows = self._period.cases().alias(day=F("ended_on") + 0).filter(self._grouping.where(self._value))
            rows = rows.filter(day__range=self._period.days, cycle_time__lt=limit)
        found = rows.filter(purged=False).defer("data", "marks").order_by(*lists.BY_CYCLE_TIME)
        return lists.described(list(found[:MOST_SLOWEST]), self._names)


def groupings(process: str) -> list[results.Grouping]:
    variables = ReportVariable.objects.filter(definition_id=process, is_scalar=True)
    names = variables.order_by("-has_totals", "name").values_list("name", flat=True)[:MOST_GROUPINGS]
    return [
        *(results.Grouping(by, by.capitalize()) for by in (VERSION, GROUP, PERSON)),
        *(results.Grouping(VARIABLE + name, name) for name in sorted(names, key=str.casefold)),
    ]
