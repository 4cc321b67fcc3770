"""When timers fire."""

from datetime import datetime, timedelta

import pytest

from workflow_engine.definition.model import Timer
from workflow_engine.definition.schedule import Schedule, parse_duration, parse_moment
from workflow_engine.errors import InvalidInput


def at(text):
    return datetime.fromisoformat(f"{text}Z")


def firings(anchor, most=4, **timer):
    schedule = Schedule(Timer(**timer))
    moments = [schedule.first(at(anchor))]
    while moments[-1] and len(moments) < most:
        moments.append(schedule.following(at(anchor), moments[-1]))
    assert all(moment.utcoffset() == timedelta(0) for moment in moments if moment)
    return [moment.strftime("%m-%d %H:%M") for moment in moments if moment]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("30s", 30),
        ("5m", 300),
        ("2 h", 7200),
        ("3d", 259200),
        ("1h30m", 5400),
        ("250ms", 0.25),
        ("PT0S", 0),
        ("P1W", 604800),
        ("pt1h30m", 5400),
        (" P1DT0,5S ", 86400.5),
    ],
)
def test_durations(text, seconds):
    assert parse_duration(text) == timedelta(seconds=seconds)


@pytest.mark.parametrize(
    "text", ["", "P", "PT", "P1DT", "5", "5M", "-PT1S", "P1M", "PT1S1H", "P999999999999D", "٣s"]
)
def test_not_a_fixed_duration(text):
    with pytest.raises(InvalidInput):
        parse_duration(text)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2d", "2030-02-02T12:00"),
        ("P1M", "2030-02-28T12:00"),
        ("-PT1H", "2030-01-31T11:00"),
        ("2031-07-01", "2031-07-01T00:00"),
        ("2031-07-01 09:00+02:00", "2031-07-01T07:00"),
        ("2031-07-01T09:00:00@Europe/Berlin", "2031-07-01T07:00"),
        ("2031-07-01T09:00:00+02:00[Europe/Berlin]", "2031-07-01T07:00"),
    ],
)
def test_moments(text, moment):
    assert parse_moment(text, at("2030-01-31T12:00")) == at(moment)


@pytest.mark.parametrize(
    ("timer", "expected"),
    [
        ({"duration": "5m"}, ["01-01 00:15"]),
        ({"date": "2029-12-24T18:00", "zone": "Asia/Tokyo"}, ["12-24 09:00"]),
        ({"cycle": "R3/PT10M"}, ["01-01 00:20", "01-01 00:30", "01-01 00:40"]),
        ({"cycle": "R0/PT10M"}, []),
        ({"cycle": "1h"}, ["01-01 01:10", "01-01 02:10", "01-01 03:10", "01-01 04:10"]),
        ({"cycle": "R3/2030-01-01T00:00:00Z/PT15M"}, ["01-01 00:15", "01-01 00:30"]),
        ({"cycle": "R2/2030-01-01T00:10:00Z/2030-01-01T01:10:00Z"}, ["01-01 00:10", "01-01 01:10"]),
        ({"cycle": "R/PT1H/2030-01-01T02:30:00Z"}, ["01-01 01:10", "01-01 02:10"]),
        (
            {"cycle": "R/2030-01-31T09:00:00Z/P1M"},
            ["01-31 09:00", "02-28 09:00", "03-31 09:00", "04-30 09:00"],
        ),
        ({"cron": "0 9 * * MON,FRI"}, ["01-04 09:00", "01-07 09:00", "01-11 09:00", "01-14 09:00"]),
        ({"cycle": "0 0 9 1/2 * ? *"}, ["01-01 09:00", "01-03 09:00", "01-05 09:00", "01-07 09:00"]),
        ({"cron": "@monthly"}, ["02-01 00:00", "03-01 00:00", "04-01 00:00", "05-01 00:00"]),
    ],
)
def test_firings(timer, expected):
    assert firings("2030-01-01T00:10", **timer) == expected


def test_after_downtime_the_next_firing_lies_ahead_and_on_the_beat():
    schedule, anchor = Schedule(Timer(cycle="R/PT5M")), at("2030-01-01T00:00")
    assert schedule.following(anchor, at("2030-01-01T01:02")) == at("2030-01-01T01:05")
    assert schedule.following(anchor, at("2530-01-01T01:05")) == at("2530-01-01T01:10")
    assert Schedule(Timer(cycle="R3/PT5M")).following(anchor, at("2030-01-01T01:02")) is None


@pytest.mark.parametrize(
    "timer",
    [
        {"cron": "30 2 * * *", "zone": "Europe/Berlin"},
        {"cron": "0 30 2 * * *", "zone": "Europe/Berlin"},
        {"cycle": "R/2030-01-01T02:30:00/P1D", "zone": "Europe/Berlin"},
        {"cycle": "R/2030-01-01T02:30:00+01:00[Europe/Berlin]/P1D"},
    ],
)
def test_a_clock_change_gives_one_run_a_day(timer):
    spring, autumn = firings("2030-03-30T00:00", 3, **timer), firings("2030-10-26T00:00", 3, **timer)
    assert [spring[0], spring[1][:5], spring[2]] == ["03-30 01:30", "03-31", "04-01 00:30"]
    assert autumn == ["10-26 00:30", "10-27 00:30", "10-28 01:30"]
    in_the_repeated_hour = at("2030-10-27T01:10")
    assert Schedule(Timer(**timer)).following(at("2030-10-26T00:00"), in_the_repeated_hour).day == 28


def test_hours_elapse_whatever_the_wall_clock_does():
    assert firings("2030-03-30T12:00", 1, duration="PT24H", zone="Europe/Berlin") == ["03-31 12:00"]
    assert firings("2030-03-30T12:00", 1, duration="P1D", zone="Europe/Berlin") == ["03-31 11:00"]


@pytest.mark.parametrize(
    ("timer", "words"),
    [
        ({}, "exactly one"),
        ({"duration": "1h", "date": "2030-01-01"}, "exactly one"),
        ({"date": "01/02/2030"}, "not a date"),
        ({"cycle": "R/PT0.1S"}, "too frequent"),
        ({"cycle": "R3/PT1H/PT1H"}, "not a cycle"),
        ({"cron": "61 * * * *"}, "bad minute"),
        ({"cron": "0 0 9 ? * 2"}, "Use names"),
        ({"cron": "@daily", "zone": "../etc"}, "not a time zone"),
    ],
)
def test_a_bad_timer_says_what_to_write(timer, words):
    with pytest.raises(InvalidInput, match=words):
        Schedule(Timer(**timer))


def test_the_end_of_the_calendar_is_our_error():
    with pytest.raises(InvalidInput, match="9999"):
        Schedule(Timer(duration="P900Y")).first(at("9500-01-01T00:00"))


def test_six_fields_begin_with_the_second():
    schedule, anchor = Schedule(Timer(cron="*/20 * * * * *")), at("2030-01-01T00:00:00")
    assert schedule.following(anchor, at("2030-01-01T00:00:25")) == at("2030-01-01T00:00:40")


@pytest.mark.parametrize(
    ("cron", "expected"),
    [("0 9-9/2 * * *", ["02-01 09:00", "02-02 09:00"]), ("0 0 31 2 MON", ["02-04 00:00", "02-11 00:00"])],
)
def test_lines_that_older_versions_of_cronsim_misread(cron, expected):
    assert firings("2030-02-01T00:00:00", 2, cron=cron) == expected
