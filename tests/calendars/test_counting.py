"""The rules of working time, through the FEEL functions."""

import random
import re
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import holidays
import pytest

from workflow_engine import InvalidInput, WorkflowEngine, feel
from workflow_engine.calendars import regions, zones

PAGE = (Path(__file__).parents[2] / "docs/calendars.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def _calendars():
    calendars = WorkflowEngine.in_memory().calendars
    hours = {"mon-thu": "08:00-12:00, 13:00-17:00", "fri": "08:00-12:00"}
    days_off = ["12-24 to 01-02 Winter break", "2030-06-04"]
    calendars.define("office", based_on="DE-BY", hours=hours, days_off=days_off, extra_days=["2030-06-01"])
    calendars.define("always", zone="Europe/Berlin", hours={"mon-sun": "0-24"})
    with calendars.known():
        yield


def text_of(expression):
    return feel.evaluate(f"string({expression})").partition("@")[0]


@pytest.mark.parametrize(
    ("unit", "start", "n", "calendar", "end"),
    [
        ("days", "2030-01-04", 1, "DE", "2030-01-07"),
        ("days", "2030-01-05", 1, "DE", "2030-01-07"),
        ("days", "2030-01-05", 0, "DE", "2030-01-07"),
        ("days", "2030-01-04", 0, "DE", "2030-01-04"),
        ("days", "2030-01-02", -1, "DE", "2029-12-31"),
        ("days", "2031-01-03", 1, "DE-BY", "2031-01-07"),
        ("days", "2021-12-30", 1, "US", "2022-01-03"),  # New Year's Day was observed in the old year
        ("days", "2025-01-23", 1, "SA", "2025-01-26"),  # a weekend of Friday and Saturday
        ("days", "2025-01-24", 1, "CN", "2025-01-26"),  # a Sunday that was worked
        ("days", "2030-12-23", 1, "office", "2031-01-03"),
        ("days", "2030-05-31", 3, "office", "2030-06-05"),
        ("days", "2030-01-07T10:30:00", 3, "DE", "2030-01-10T10:30:00"),
        ("days", "2030-01-07T07:00:00", 1, "DE", "2030-01-08T09:00:00"),
        ("days", "2030-01-07T20:00:00", 1, "DE", "2030-01-08T17:00:00"),
        ("days", "2030-01-05T10:00:00", 1, "DE", "2030-01-07T17:00:00"),
        ("days", "2030-01-05T10:00:00", -1, "DE", "2030-01-04T09:00:00"),
        ("days", "2030-01-05T10:00:00", 0, "DE", "2030-01-07T09:00:00"),
        ("days", "2030-01-07T12:30:00", 1, "office", "2030-01-08T13:00:00"),
        ("days", "2030-01-08T12:30:00", -1, "office", "2030-01-07T12:00:00"),
        ("days", "2030-01-10T16:00:00", 1, "office", "2030-01-11T12:00:00"),
        ("days", "2030-01-11T14:00:00", 1, "office", "2030-01-14T17:00:00"),
        ("days", "2030-03-29T09:00:00Z", 1, "DE", "2030-04-01T10:00:00"),  # the clocks go forward
        ("days", "2030-03-30T02:30:00", 1, "always", "2030-03-31T03:30:00"),
        ("days", "2030-01-06T23:30:00Z", 1, "JP", "2030-01-08T09:00:00"),  # it is Monday there
        ("hours", "2030-01-07T09:00:00", 8, "DE", "2030-01-07T17:00:00"),
        ("hours", "2030-01-07T17:00:00", 0, "DE", "2030-01-08T09:00:00"),
        ("hours", "2030-01-04T16:00:00", 1.5, "DE", "2030-01-07T09:30:00"),
        ("hours", "2030-01-07T09:30:00", -1.5, "DE", "2030-01-04T16:00:00"),
        ("hours", "2030-01-07T11:00:00", 2, "office", "2030-01-07T14:00:00"),
        ("hours", "2030-01-07", 1, "DE", "2030-01-07T10:00:00"),
        ("hours", "2030-03-31T00:00:00", 4, "always", "2030-03-31T05:00:00"),
        ("hours", "2030-10-27T00:00:00", 25, "always", "2030-10-28T00:00:00"),
    ],
)
def test_counting(unit, start, n, calendar, end):
    assert text_of(f'working {unit}(@"{start}", {n}, "{calendar}")') == end
    assert text_of(f'working_{unit}(from: @"{start}", n: {n}, calendar: "{calendar}")') == end


def test_the_examples_in_the_docs_hold():
    examples = re.findall(r"^\| `(working .+\))` \| `(.+?)`", PAGE, re.MULTILINE)
    assert len(examples) > 3
    assert [(source, feel.evaluate(f"string({source})")) for source, _ in examples] == examples


def test_days_agree_with_the_package_and_hours_add_up():
    pick = random.Random(1)
    for code in ("DE-BY", "US-NY", "CN", "AE", "HU", "IL"):
        country, _, region = code.partition("-")
        for _ in range(10):
            day, n = (
                date(2020, 1, 1) + timedelta(pick.randrange(2000)),
                pick.choice([-1, 1]) * pick.randint(1, 40),
            )
            moment = datetime(day.year, day.month, day.day, pick.randrange(24), tzinfo=UTC)
            names = {"day": day, "n": n, "c": code, "t": moment}
            expected = holidays.country_holidays(country, region or None).get_nth_working_day(day, n)
            assert feel.evaluate("working days(day, n, c)", names) == expected
            assert feel.evaluate(
                "working hours(working hours(t, n, c), n, c) = working hours(t, 2 * n, c)", names
            )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ('@"2030-01-01", 1, "de_by"', "Did you mean 'DE-BY'"),
        ('@"2030-01-01", 1, "UK"', "Did you mean 'GB'"),
        ('@"2030-01-01", 1, "ofice"', "Did you mean 'office'"),
        ('@"2030-01-01", 1, "DE-"', "There is no calendar"),
        ('@"2030-01-01", 1.5, "DE"', "not a whole number"),
        ('@"2030-01-01", 1e30, "DE"', "10 years at most"),
        ('@"2030-01-01", -3000, "DE"', "10 years at most"),
        ('@"2100-12-30", 5, "DE"', "not for 2101"),
        ('@"1900-01-01", 1, "DE"', "not for 1900"),
        ('@"2040-01-01", 1, "IN"', "known from 2001 to 2035"),
        ('@"99999-01-01", 1, "always"', "years 2 to 9998"),
        ('@"9998-12-31", 1, "always"', "year 9999"),
        ('@"2030-01-01T09:00:00Z", 1, "US"', "no single time zone"),
        ('@"2030-01-01T09:00:00Z", 1, "US", "localtime"', "not a time zone"),
    ],
)
def test_what_cannot_be_known_is_an_error_even_in_a_condition(arguments, message):
    with pytest.raises(feel.FeelError, match=message):
        feel.evaluate(f"if working days({arguments}) > today() then 1 else 2")


def test_null_gives_null_and_many_long_counts_run_out_of_steps():
    assert feel.evaluate('working days(null, 1, "DE")') is None
    with pytest.raises(feel.FeelLimitError):
        feel.evaluate('for i in 1..10000 return working days(@"2030-01-01", 2000, "DE")')


def test_a_code_has_a_zone_only_where_there_is_no_doubt():
    expected = {"DE": "Europe/Berlin", "US-CA": "America/Los_Angeles", "FR-974": "Indian/Reunion"}
    expected |= {"ES-CN": "Atlantic/Canary", **dict.fromkeys(["US", "US-TX", "ES", "RU", "CA-ON", "FR-PF"])}
    assert {code: zones.zone_of(code) for code in expected} == expected
    assert all(regions.is_code(code) for code in expected)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("DE", {"zone": "UTC"}, "looks like the code"),
        ("a/b", {"zone": "UTC"}, "name has 1 to 60"),
        ("it", {}, "needs a zone"),
        ("it", {"based_on": "US"}, "needs a zone"),
        ("it", {"based_on": "DE-BX"}, "The regions of DE"),
        ("it", {"zone": "UTC", "hour": {}}, "with the keys"),
        ("it", {"zone": "UTC", "hours": {"mon": ""}}, "no working hours"),
        ("it", {"zone": "UTC", "hours": {"mon": "22:00-06:00"}}, "Divide a night"),
        ("it", {"zone": "UTC", "hours": {"mon": "8-12, 11-14"}}, "overlap"),
        ("it", {"zone": "UTC", "hours": {"mon-fri": "8-12", "fri": "8-10"}}, "twice"),
        ("it", {"zone": "UTC", "days_off": ["2030-02-30"]}, "not a day"),
        ("it", {"zone": "UTC", "days_off": ["2030-08-01 - 2030-08-14"]}, "not a day"),
        ("it", {"zone": "UTC", "days_off": ["2030-08-01 until 2030-08-14"]}, "not a day"),
        ("it", {"zone": "UTC", "days_off": ["12-24 to 2031-01-02"]}, "not a day"),
        ("it", {"zone": "UTC", "days_off": "12-24"}, "must be a list"),
    ],
)
def test_a_faulty_calendar_is_refused(name, settings, message):
    with pytest.raises(InvalidInput, match=message):
        WorkflowEngine.in_memory().calendars.define(name, **settings)


def test_the_holidays_are_not_loaded_until_they_are_needed():
    script = "import sys, workflow_engine; workflow_engine.WorkflowEngine.in_memory()\n"
    script += "assert 'holidays' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
