"""Every figure, and the list behind it, is what the test's own ledger gives."""

import math
import os
import statistics
from collections import Counter
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.reports.ledger import GROUPS, Office, listed, use_clock
from workflow_engine.queries import reports
from workflow_engine.reports import quotas, reporting, upkeep

ZONE = "Pacific/Chatham"
SEEDS = range(int(os.environ.get("INTERLOCK_SEEDS", "1")))


def day_of(moment):
    return moment and moment.astimezone(ZoneInfo(ZONE)).date()


def assert_durations(found, seconds, exact):
    if not seconds:
        assert found is None
        return
    ordered = sorted(seconds)
    p90, p95 = (ordered[math.ceil(len(ordered) * percent / 100) - 1] for percent in (90, 95))
    expected = statistics.mean(ordered), statistics.median(ordered), p90, p95
    stated = found.mean, found.median.seconds, found.p90.seconds, found.p95.seconds
    assert stated == pytest.approx(expected, rel=1e-12 if found.exact else 0.01)
    assert found.count == len(seconds)
    assert found.exact or not exact


def took(done, name, least):
    return getattr(done, name) is not None and getattr(done, name) >= least - 1e-9


class Audit:
    """Compares the report of a selection with the ledger."""

    def __init__(self, office, selection, exact, lists):
        self.selection, self.exact, self.lists, self.now = selection, exact, lists, office.clock.now
        by, value = selection.by, selection.value
        self.entries = [it for it in office.ledger if value is None or value in it.rows(by)]
        self.ended = self.within("ended", selection)
        self.completed = [it for it in self.ended if it.outcome[0] == "completed"]

    def within(self, moment, days):
        dated = ((it, day_of(getattr(it, moment))) for it in self.entries)
        return [it for it, day in dated if day and days.first_day <= day <= days.last_day]

    def count(self, count, entries):
        """An entry occurs once for each time that it counts."""
        ids = {it.id: it.purged for it in entries}
        assert (count.number, count.instances) == (len(entries), len(ids)), count.figure
        if self.lists and entries:
            assert sorted(listed(self.selection, count.figure)) == sorted(it for it in ids if not ids[it])
            head, purged = reports.listing(None, self.selection, count.figure), sum(ids.values())
            assert (head.total, head.purged) == (len(ids) - purged, purged), count.figure

    def figures(self, found):
        self.count(found.started, self.within("started", self.selection))
        self.count(found.ended, self.ended)
        self.count(found.completed, self.completed)
        assert {(it.state, it.end_event) for it in found.outcomes} == {it.outcome for it in self.ended}
        for outcome in found.outcomes:
            theirs = [it for it in self.ended if it.outcome == (outcome.state, outcome.end_event)]
            self.count(outcome.count, theirs)
            assert outcome.share == len(theirs) / len(self.ended)
        self.cycle_time(found.cycle_time)
        on_time = [it for it in self.completed if it.seconds <= 3 * 86_400]
        self.count(found.on_time, on_time)
        self.count(found.late, [it for it in self.completed if it not in on_time])
        assert found.share_on_time == (len(on_time) / len(self.completed) if self.completed else None)
        ages = [(it, (self.now - it.started) / timedelta(days=3)) for it in self.entries if not it.ended]
        self.count(found.running_late, [it for it, age in ages if age > 1])
        self.count(found.at_risk, [it for it, age in ages if 0.8 < age <= 1])
        self.columns(found.columns)

    def cycle_time(self, found):
        assert_durations(found, [it.seconds for it in self.completed], self.exact)
        for percentile in (found.median, found.p90, found.p95) if found else ():
            slowest = sorted(self.completed, key=lambda it: -it.seconds)
            number, margin = percentile.at_or_over.number, 0 if found.exact else 0.01
            self.count(percentile.at_or_over, slowest[:number])
            assert slowest[number - 1].seconds >= percentile.seconds * (1 - margin) - 1e-9
            assert all(it.seconds < percentile.seconds * (1 + margin) for it in slowest[number:])

    def columns(self, columns):
        days = [day for it in columns for day in range(it.first_day.toordinal(), it.last_day.toordinal() + 1)]
        assert days == list(
            range(self.selection.first_day.toordinal(), self.selection.last_day.toordinal() + 1)
        )
        for column in columns:
            completed = [it for it in self.within("ended", column) if it in self.completed]
            self.count(column.started, self.within("started", column))
            self.count(column.ended, self.within("ended", column))
            self.count(column.completed, completed)
            if column.median is not None:
                assert column.median == pytest.approx(
                    statistics.median(it.seconds for it in completed), rel=0.01
                )

    def done(self):
        by, value = self.selection.by, self.selection.value
        pairs = [(entry, it) for entry in self.ended for it in entry.done]
        if value in (None, "(purged)") or by not in ("person", "group"):
            return pairs
        return [(entry, it) for entry, it in pairs if value in [it.person, *GROUPS.get(it.node, ())]]

    def tasks(self, found):
        pairs = [(entry, it) for entry, it in self.done() if it.person]
        assert bool(found) == bool(pairs)
        if found:
            self.step(found, pairs)

    def step(self, found, pairs):
        self.count(found.done, [entry for entry, _ in pairs])
        self.count(found.rework, [entry for entry, it in pairs if it.again])
        self.count(found.by_due_date, [entry for entry, it in pairs if it.by_due_date])
        self.count(found.overdue, [entry for entry, it in pairs if it.by_due_date is False])
        due = [it.by_due_date for _, it in pairs if it.by_due_date is not None]
        assert found.share_by_due_date == (sum(due) / len(due) if due else None)
        for name in ("duration", "waiting", "working"):
            seconds = [getattr(it, name) for _, it in pairs if getattr(it, name) is not None]
            assert_durations(times := getattr(found, name), seconds, self.exact)
            if self.lists and times:
                ids, margin = set(listed(self.selection, times.p90.figure)), 0 if times.exact else 0.01
                surely, perhaps = (
                    {entry.id for entry, it in pairs if not entry.purged and took(it, name, least)}
                    for least in (times.p90.seconds * (1 + margin), times.p90.seconds * (1 - margin))
                )
                assert surely <= ids <= perhaps

    def report(self, found):
        self.figures(found.figures)
        self.tasks(found.figures.tasks)
        assert {step.node for step in found.steps} == {it.node for _, it in self.done()}
        for step in found.steps:
            self.step(step, [(entry, it) for entry, it in self.done() if it.node == step.node])
        ways = {it.id: frozenset([*(done.node for done in it.done), it.outcome[1]]) for it in self.completed}
        assert [it.count.number for it in found.paths] == [n for _, n in Counter(ways.values()).most_common()]
        for path in found.paths:
            way = set(path.nodes) - {"start", "verdict", "fork", "join"}
            theirs = [it for it in self.completed if ways[it.id] == way]
            self.count(path.count, theirs)
            assert path.share == len(theirs) / len(self.completed)
            assert_durations(path.duration, [it.seconds for it in theirs], self.exact)
        slowest = sorted((it for it in self.completed if not it.purged), key=lambda it: -it.seconds)
        assert [(it.id, it.seconds) for it in found.slowest] == [(it.id, it.seconds) for it in slowest[:10]]
        assert (found.purged, found.catching_up) == (sum(it.purged for it in self.ended), False)
        assert found.exact == self.exact or not self.ended


def audit(office, selection, exact, *, lists=False):
    found = reports.report(None, selection)
    whole = Audit(office, selection, exact, lists)
    whole.report(found)
    if selection.by and selection.value is None:
        late = [it for it in whole.entries if not it.ended]
        present = [*whole.ended, *whole.within("started", selection), *late]
        assert {row.value for row in found.rows} == {row for it in present for row in it.rows(selection.by)}
        for row in found.rows:
            part = Audit(office, selection.narrowed(row.value), exact, False)
            part.figures(row.figures)
            if selection.by in ("person", "group"):
                part.tasks(row.figures.tasks)
    return found


@pytest.fixture
def office(database, monkeypatch, settings, request):
    """Half a year of claims, counted now and then, of which the oldest are purged."""
    settings.TIME_ZONE = ZONE
    use_clock(database, monkeypatch)
    monkeypatch.setattr(quotas, "MOST_TIMED_PATHS", 2)
    monkeypatch.setattr(quotas, "MOST_VALUES", 8)
    office = Office(database, request.param)
    fates = {3: "terminate", 9: "fail", 12: "running", 20: "terminate"}
    for number in range(26):
        if number == 14:
            office.revise()
        office.claim(fates.get(number))
        office.pass_time(70)
        if number % 7 == 2:
            upkeep.step(office.random.randint(20, 80))
    office.claim("running")
    office.clock.now = office.ledger[-1].started + max(
        timedelta(hours=60), office.clock.now - office.ledger[-1].started
    )
    assert database.engine.purge(office.clock.now - office.ledger[6].started) == 6
    for entry in office.ledger[:6]:
        entry.purged = True
    return office


@pytest.mark.parametrize("office", SEEDS, indirect=True)
def test_the_figures_and_their_lists_agree_with_the_ledger(office, monkeypatch):
    def select(first, last, by=None):
        return reports.Selection("claims", first, last, by=by)

    months, days = (date(2030, 1, 7), date(2030, 11, 30)), (date(2030, 2, 3), date(2030, 3, 20))
    for exact in (True, False):
        monkeypatch.setattr(reporting, "MOST_EXACT", 3_000 * exact)
        audit(office, select(*months), exact, lists=exact)
        audit(office, select(*days, "variable:region"), exact)
        for by in ("version", "group", "person", "variable:region", "variable:amount"):
            rows = audit(office, select(*months, by), exact).rows
            for row in () if exact else rows:
                narrowed = Audit(office, select(*months, by).narrowed(row.value), exact, True)
                narrowed.count(row.figures.ended, narrowed.ended)
            for row in rows if len(SEEDS) > 1 else office.random.sample(rows, 2):
                lists = len(SEEDS) > 1 or (by == "person" and not exact)
                audit(office, select(*months, by).narrowed(row.value), exact, lists=lists)
