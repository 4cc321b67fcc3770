"""Any variable can be grouped by, whatever its values, and each instance is in the row that says so."""

from datetime import date
from decimal import Decimal

import pytest

from tests.reports.ledger import listed, report, use_clock
from workflow_engine import InvalidInput, NotFound
from workflow_engine.queries import reports
from workflow_engine.reports import durations, groupings, quotas, reporting, timelines

WAIT = "{id: p, nodes: [{id: ask, kind: user_task}]}"


@pytest.fixture
def run(database, monkeypatch):
    """Runs an instance for each value of `x`, named by its place and taking a minute more for each."""
    use_clock(database, monkeypatch)
    database.deploy(WAIT)

    def run(values):
        for instance in [database.engine.start("p", str(n), {"x": it}) for n, it in enumerate(values)]:
            database.clock.advance("1m")
            instance.complete_task("ask")

    return run


def rows():
    """Returns each row's instances by its label, and checks them against its figures."""
    whole, found = report("p", by="variable:x"), {}
    for row in whole.rows:
        narrowed = reports.report(None, whole.selection.narrowed(row.value))
        found[row.label] = places = sorted(map(int, listed(narrowed.selection, "ended")))
        for figures in (row.figures, narrowed.figures):
            assert figures.started.number == figures.ended.number == len(places)
            assert figures.cycle_time.p95.seconds == pytest.approx(60 * (places[-1] + 1), rel=0.01)
        assert narrowed.steps[0].done.number == len(places)
        assert len(narrowed.slowest) == min(len(places), reporting.MOST_SLOWEST)
    return found


def test_values_share_a_row_only_if_they_are_equal(run):
    long = "x" * 300
    run(
        [
            1,
            1.0,
            Decimal("1.00"),
            "1",
            True,
            "true",
            "",
            "(none)",
            None,
            date(2030, 5, 1),
            long,
            long + "y",
            {},
        ]
    )
    found = rows()
    assert sorted(found.pop(label) for label in list(found) if label.startswith("x")) == [[10], [11]]
    assert found == {
        "1": [0, 1, 2],
        '"1"': [3],
        "true": [4],
        '"true"': [5],
        '""': [6],
        '"(none)"': [7],
        "No value": [8],
        "2030-05-01": [9],
        "Lists, records and long texts": [12],
    }


@pytest.fixture
def little_room(monkeypatch):
    monkeypatch.setattr(quotas, "MOST_VALUES", 3)
    monkeypatch.setattr(groupings, "MOST_VALUES", 3)
    monkeypatch.setattr(groupings, "COMMONEST", 2)


@pytest.mark.parametrize(("most_exact", "most_variables"), [(100, 50), (0, 50), (0, 0)])
def test_of_many_values_the_commonest_have_rows(run, little_room, monkeypatch, most_exact, most_variables):
    monkeypatch.setattr(reporting, "MOST_EXACT", most_exact)
    monkeypatch.setattr(quotas, "MOST_VARIABLES", most_variables)
    run([*"abcdeebe", None])
    assert rows() == {"e": [4, 5, 7], "b": [1, 6], "Others": [0, 2, 3], "No value": [8]}
    assert report("p", by="variable:x", value="d").figures.ended.number == 1


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        # "d" is commoner than "b", which has totals, but not clearly. "z" comes late, and is.
        ("abbcdddefghijk" + "z" * 18, "bz"),
        # The sample has too few values to show that there are too many, so all are counted.
        ("abbcddd" + "z" * 2, "db"),
    ],
)
def test_a_sample_chooses_a_large_periods_rows_but_not_their_figures(
    run, little_room, monkeypatch, values, shown
):
    monkeypatch.setattr(groupings, "MOST_RANKED", 5)
    monkeypatch.setattr(timelines, "SAMPLE", len(values) // 2)
    run(values)
    expected = {}
    for place, value in enumerate(values):
        expected.setdefault(value if value in shown else "Others", []).append(place)
    assert rows() == expected


@pytest.mark.parametrize("most_exact", [100, 0])
def test_many_numbers_come_in_bands(run, little_room, monkeypatch, most_exact):
    monkeypatch.setattr(reporting, "MOST_EXACT", most_exact)
    run([1000, 1999.99, 2000, 0, -1, -1.5, 0.25, 4999, "unknown", None])
    assert list(rows().items()) == [
        ("-2 to under -1", [5]),
        ("-1 to under -0.5", [4]),
        ("0", [3]),
        ("0.2 to under 0.5", [6]),
        ("1,000 to under 2,000", [0, 1]),
        ("2,000 to under 5,000", [2, 7]),
        ("Others", [8]),
        ("No value", [9]),
    ]


def test_a_running_instance_moves_with_its_value(run, database):
    instance = database.engine.start("p", None, {"x": "first"})
    for value in ("first", "second"):
        instance.set_variable("x", value, reason="Corrected")
        assert [(it.value, it.figures.started.number) for it in report("p", by="variable:x").rows] == [
            (value, 1)
        ]


def test_every_duration_is_within_the_stated_accuracy_of_its_bin():
    for place, middle in enumerate(durations.MIDDLES):
        for duration in (durations.FLOORS[place], durations.FLOORS[place + 1] - 1):
            assert durations.bin_of(duration) == place
            assert abs(middle - duration) <= duration * reports.ACCURACY


@pytest.mark.parametrize(
    ("last", "first_day"),
    [
        ("1d", "2030-03-15"),
        ("30d", "2030-02-14"),
        ("2w", "2030-03-02"),
        ("3m", "2030-01-01"),
        ("1y", "2029-04-01"),
    ],
)
def test_a_period_ends_today(last, first_day):
    found = reports.Selection.parse("p", {"last": last}, date(2030, 3, 15))
    assert found.fixed().parameters() == {"from": first_day, "to": "2030-03-15"}


def test_what_makes_no_sense_is_refused(run):
    for wrong in (
        *({"last": it} for it in ("0d", "30", "31y", "99999y", "99999w")),
        *({"from": it} for it in ("2030-02-30", "0001-01-01", "2031-01-01")),
        *({"by": it} for it in ("colour", "variable:", "variable:\0")),
        {"to": "2030-01-01"},
        {"from": "2030-01-01", "last": "3d"},
        {"value": "x"},
    ):
        with pytest.raises(InvalidInput):
            reports.selection("p", wrong)
    for figure in ("", "best", "path:z", "at-least:-1", "at-least:" + "9" * 30, "ended:today", "outcome:\0"):
        with pytest.raises(InvalidInput, match="no such figure"):
            listed(reports.selection("p", {}), figure)
    with pytest.raises(NotFound):
        report("q")
    for value in ("[", "[1..x)", "[1E+999999999999..2)", "(others)", "(purged)"):
        assert report("p", by="variable:x", value=value).figures.ended.number == 0
