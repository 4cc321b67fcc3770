"""A process's target: how it is worked out, on both stores, and where people and programs see it."""

from datetime import UTC, date, datetime, timedelta

import pytest

from tests.api.conftest import Api
from workflow_engine import ProcessDefinition, WorkflowEngine
from workflow_engine.analysis import check
from workflow_engine.analysis.changes import diff
from workflow_engine.merging import merge_yaml
from workflow_engine.queries import targets
from workflow_engine.runtime.maintenance import search
from workflow_engine.testing import Scenario, ScenarioFailed


def process(target, more=""):
    return f"id: p\ntarget: {target}\n{more}\nnodes: [{{id: t, kind: user_task}}]"


def at(day, hour, minute=0):
    return datetime(2030, 1, day, hour, minute, tzinfo=UTC)


def findings(source):
    return check(ProcessDefinition.from_yaml(source, strict=False))


def times(instance):
    snapshot = instance.snapshot()
    return snapshot.at_risk_at, snapshot.target_at


@pytest.fixture
def world(world):
    world.clock.now = at(4, 10)  # a Friday
    return world


def test_a_target_is_a_duration_a_date_or_working_time(world):
    for target, value, expected in (
        ("5d", None, (at(8, 10), at(9, 10))),
        ("=x", timedelta(hours=5), (at(4, 14), at(4, 15))),
        ("=x", at(4, 20), (at(4, 18), at(4, 20))),
        ("=x", date(2030, 1, 2), (at(2, 0), at(2, 0))),
        # The last fifth of eight working hours begins on the Monday, not during the weekend.
        ("{working_days: =x, calendar: DE}", 1, (at(7, 8, 24), at(7, 10))),
        ("{working_hours: 5, calendar: =x}", "DE", (at(4, 14), at(4, 15))),
    ):
        instance = world.start(process(target), x=value)
        instance.set_variables({"x": "1s"})
        assert times(instance) == expected, target


def test_a_target_that_cannot_be_worked_out_stops_nothing_and_says_why(world):
    for target, value, why in (
        ("=x", None, "not null"),
        ("=x", [1], "must be text"),
        ("=x", "soon", "'soon' is not a duration"),
        ("=x", "9999-12-31T23:00:00-08:00", "9999"),
        ("{working_days: 2, calendar: =x}", "Nowhere", "Nowhere"),
        ("{working_days: =x, calendar: DE}", -1, "cannot be '-1'"),
    ):
        instance = world.start(process(target, "on_incident: fail"), x=value)
        instance.complete_task("t", {})
        snapshot = instance.snapshot()
        assert (snapshot.state, snapshot.target_at) == ("completed", None)
        assert why in snapshot.target_error and "retry" not in snapshot.target_error
        [event] = [event for event in instance.events() if "target" in event.type]
        assert (event.type, event.data) == ("instance.target_unknown", {"error": snapshot.target_error})


def test_it_counts_from_the_start_and_sees_messages_listeners_and_a_callers_inputs(world):
    engine = world.engine
    engine.publish(process("=x", 'listeners: [{event: start, outputs: {x: =y + "h"}}]'))
    created = engine.create("p", variables={"y": "5"})
    world.advance("1d")
    assert times(created) == (None, None)
    created.start()
    assert times(created) == (at(5, 14), at(5, 15))
    caller = world.start(
        "id: c\ntarget: 1d\nnodes: [{id: c, kind: call_activity, process: p, inputs: {y: '10'}}]"
    )
    assert [times(it)[1] for it in (caller, *caller.children())] == [at(6, 10), at(5, 20)]
    engine.publish("id: m\ntarget: =x\nnodes: [{id: s, kind: start, message: go}]")
    engine.send_message("go", variables={"x": "2h"})
    world.advance("0s")
    assert times(engine.instance(engine.context.store.instances.ids()[-1]))[1] == at(5, 12)


def test_it_sees_what_the_start_event_maps(world):
    source = """
    id: m
    target: =if urgent then "4h" else "2d"
    nodes: [{id: s, kind: start, message: go, outputs: {urgent: =priority > 1}}]
    """
    world.deploy(source)
    world.engine.send_message("go", variables={"priority": 2})
    world.work()
    instance = world.engine.instance(world.engine.context.store.instances.ids()[-1])
    assert [it.data for it in instance.events() if "target" in it.type] == [{"at": at(4, 14).isoformat()}]
    assert [it.message for it in findings(source) if "'target'" in it.message] == []


def test_a_migration_counts_a_changed_target_from_the_start(world):
    instance = world.start(process("=x"), x="1d")
    instance.set_variables({"x": "2d"})
    for target, expected in (("=x", at(5, 10)), ('=now() + duration("P3D")', at(7, 10)), ("null", None)):
        world.advance("1h")
        version = world.engine.publish(process(target, "name: Next"))
        instance.migrate(version.number, reason="New")
        assert times(instance)[1] == expected


def test_the_checks_and_the_difference_between_versions():
    for target, code, words in (
        ("soon", "bad_time", "not a duration"),
        ("{working_days: 2}", "bad_time", "needs a 'calendar'"),
        ("{working_days: 2, calendar: DE-XX}", "unknown_calendar", "DE-XX"),
        ("=1 +", "expression", "In 'target'"),
        ("{working_days: =dayz, calendar: DE}", "unset_variable", "Did you mean 'days'"),
    ):
        [found] = [it for it in findings(process(target, "variables: [{name: days}]")) if it.code == code]
        assert words in found.message
    later = "id: p\ntarget: =x\nnodes: [{id: t, kind: script_task, expression: '1', into: x}]"
    assert any("no value when an instance starts" in it.message for it in findings(later))
    old, new = (ProcessDefinition.from_yaml(process(target)) for target in ("5d", "3d"))
    assert list(map(str, diff(old, new))) == ["Changed the process: target from '5d' to '3d'."]


def test_two_edits_of_a_target_clash_as_a_whole():
    [clash] = merge_yaml(*map(process, ("null", "2d", "{working_days: 1, calendar: DE}"))).clashes
    assert (clash.subject, clash.ours) == ("The target of 'p'", "2d")


@pytest.mark.django_db
def test_lists_and_pages_tell_late_instances(client_as, user_with):
    engine, user = WorkflowEngine.durable(), user_with("viewer")
    engine.publish(process("=x"))
    for id_, value in {
        "late": "-PT1H",
        "fine": "1h",
        "unknown": None,
        "was-late": "-PT1H",
        "done": "1h",
    }.items():
        engine.start("p", id_, {"x": value})
    engine.instance("late").suspend()
    for id_ in ("was-late", "done"):
        engine.instance(id_).complete_task("t", {})
    assert [targets.running(user, "p", it).count() for it in ("late", "at_risk", "unknown")] == [1, 0, 1]
    end = engine.instance("fine").snapshot().target_at
    for minutes, status in ((-12, None), (-11, "at_risk"), (0, "at_risk"), (1, "late")):
        now = end + timedelta(minutes=minutes)
        found = [it for it in search.TARGETS if search.by_target(it, now, "p").filter(id="fine")]
        assert found == [status] * bool(status)
    api, viewer = Api(user), client_as("viewer")
    listed = api.get("instances/?target=late,unknown&definition=p")["results"]
    assert [(it["process_id"], bool(it["target_at"])) for it in listed] == [
        ("unknown", False),
        ("late", True),
    ]
    assert "1 instance matches" in viewer.get("/monitor/instances/?target=late").text
    assert "There is no target" in viewer.get("/monitor/instances/?target=lat").text
    for id_, words in {"was-late": "Late", "done": "On time", "unknown": "Target unknown"}.items():
        assert f"{words}</span>" in viewer.get(f"/monitor/instances/{id_}/?tab=history").text


def test_a_scenario_expects_how_an_instance_stands(tmp_path):
    (tmp_path / "p.yaml").write_text(process("10h"))
    steps = (
        "start: {}",
        "expect: {target: on_track}",
        "advance: 9h",
        "expect: {target: at_risk}",
        "advance: 2h",
    )
    path = tmp_path / "p.scenario.yaml"
    path.write_text(
        "model: p.yaml\nsteps:\n" + "".join(f"  - {it}\n" for it in (*steps, "expect: {target: on_time}"))
    )
    with pytest.raises(ScenarioFailed, match=r'actual: +"late"'):
        Scenario.load(path)[0].run()


def test_another_target_changes_nothing_in_a_backtest(world):
    world.start(process("1d")).complete_task("t", {})
    for target in ("1h", "=nothing", "null"):
        assert world.engine.backtest(ProcessDefinition.from_yaml(process(target))).to_dict()["same"] == 1
