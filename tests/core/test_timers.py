from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from tests.core.models import PASS, RACE, boundary, catch, process


def ticking(timer):
    return process(
        "start -> work", "tick -> note", tick=boundary("work", timer=timer, interrupting=False), note=PASS
    )


def fired(case, pattern="%H:%M", zone=UTC):
    return [event.at.astimezone(zone).strftime(pattern) for event in case.seen("timer.fired")]


@pytest.mark.parametrize(
    ("timer", "times"),
    [
        ({"duration": "PT90M"}, ["01:30"]),
        ({"duration": "=wait"}, ["00:20"]),
        ({"date": "2030-01-01T03:00:00+01:00"}, ["02:00"]),
        ({"date": "2030-01-01T10:00:00", "zone": "Asia/Tokyo"}, ["01:00"]),
        ({"date": "2020-01-01T00:00:00Z"}, ["00:00"]),
        ({"cycle": "R3/PT10M"}, ["00:10", "00:20", "00:30"]),
        ({"cron": "15 * * * *"}, ["00:15", "01:15", "02:15"]),
    ],
)
def test_when_a_timer_fires(start, world, timer, times):
    case = start(ticking(timer), wait="20m")
    world.advance("3h")
    assert fired(case) == times


def test_a_timer_does_not_fire_early(start, world):
    case = start(process("start -> wait -> after", wait=catch(timer="1h")))
    world.advance("59m59s")
    assert case.open == []
    world.advance("1s")
    assert case.open == ["after"]


def test_after_downtime_a_cycle_fires_once_and_keeps_its_anchor(start, world):
    case = start(ticking({"cycle": "R/PT5M"}))
    world.clock.advance("62m")
    world.advance("4m")
    assert fired(case) == ["01:02", "01:05"]


def test_after_downtime_the_earliest_of_rival_timers_wins(start, world):
    nodes = {"race": RACE, "slow": catch(timer="2h"), "quick": catch(timer="1h")}
    case = start(process("start -> race -> slow -> a", "race -> quick -> b", **nodes))
    world.clock.advance("1d")
    world.work()
    assert case.open == ["b"]


@pytest.mark.parametrize(
    "first", [datetime(2030, 3, 29, 12, tzinfo=UTC), datetime(2030, 10, 25, 12, tzinfo=UTC)]
)
@pytest.mark.parametrize("rule", [{"cron": "30 2 * * *"}, {"cycle": "R/2030-01-01T02:30:00/P1D"}])
def test_a_clock_change_gives_one_run_a_day(start, world, first, rule):
    world.clock.now = first
    case = start(ticking({**rule, "zone": "Europe/Berlin"}))
    world.advance("4d")
    runs = fired(case, "%d %H:%M", ZoneInfo("Europe/Berlin"))
    assert len({run[:2] for run in runs}) == len(runs) == 4
    assert runs[0].endswith("02:30")
    assert runs[-1].endswith("02:30")


def test_a_timer_that_cannot_be_set_is_an_incident(start, world):
    case = start(process("start -> wait -> after", wait=catch(timer={"duration": "=wait"})), wait="soon")
    assert case.trouble == [("expression", "wait")]
    case.set_variable("wait", "1m")
    case.retry("wait")
    world.advance("1m")
    assert case.open == ["after"]


def test_a_token_does_not_wait_in_silence_for_a_cycle_that_is_over(start):
    case = start(process("start -> wait -> end", wait=catch(timer={"cycle": "R2/2020-01-01T00:00:00Z/P1D"})))
    assert (case.trouble, case.subscriptions()) == ([("stuck", "wait")], [])


def test_a_timer_start_keeps_to_its_anchor_and_fires_once_after_downtime(world, everyone):
    world.clock.advance("10m")
    world.deploy(process("start -> work", start={"timer": {"cycle": "R/2030-01-01T00:00:00Z/PT15M"}}))
    world.advance("25m")
    world.clock.advance("1h")
    world.advance("10m")
    assert [f"{case.snapshot().started_at:%H:%M}" for case in everyone()] == [
        "00:15",
        "00:30",
        "01:35",
        "01:45",
    ]


def test_a_new_version_takes_a_timer_start_over_without_firing_it_anew(world, everyone):
    begin = {"timer": {"cycle": "R2/PT1H"}}
    world.deploy(process("start -> old", start=begin))
    world.advance("90m")
    world.deploy(process("start -> new", start=begin))
    world.advance("1d")
    assert [(case.open, case.snapshot().started_at.hour) for case in everyone()] == [
        (["old"], 1),
        (["new"], 2),
    ]
