"""Due dates and timers in working time, reminders and escalation, on both stores."""

from datetime import UTC, datetime

import pytest

from workflow_engine import DefinitionError, ProcessDefinition, WorkflowEngine, WorkflowError
from workflow_engine.analysis import check
from workflow_engine.testing import Scenario, ScenarioFailed

CHASED = "groups: [clerks], due: 2d, remind: [1d, 0s], escalate: {after: 1d, groups: [heads], priority: 90}"


def task(keys, more=""):
    return f"id: p\nnodes: [{{id: t, kind: user_task, {keys}}}{more}]"


def at(day, hour):
    return datetime(2030, 1, day, hour, tzinfo=UTC)


def chases(instance):
    kinds = ("task.reminded", "task.escalated")
    return [(event.type[5:], event.at) for event in instance.events() if event.type in kinds]


@pytest.fixture
def world(world):
    world.clock.now = at(4, 10)  # a Friday
    return world


def test_a_task_is_reminded_of_and_escalated_once(world):
    instance = world.start(task(CHASED))
    world.engine.claim_task(instance.tasks()[0].id, "idle")
    world.advance("30d")
    assert chases(instance) == [("reminded", at(5, 10)), ("reminded", at(6, 10)), ("escalated", at(7, 10))]
    [late] = instance.tasks()
    assert (late.assignee, late.groups, late.priority, late.escalated) == (
        None,
        ["clerks", "heads"],
        90,
        True,
    )
    assert world.engine.next_due() is None


def test_working_time_is_inherited_from_the_due_date(world):
    keys = """due: {working_days: =n, calendar: =place}, remind: [{working_hours: 4}, 9d],
      escalate: {after: {working_days: 1}, assignee: =boss}"""
    instance = world.start(task(keys), n=1, place="DE", boss="ada")
    [open_] = instance.tasks()
    assert (open_.due, open_.reminds_at, open_.escalates_at) == (at(7, 10), at(4, 14), at(8, 10))
    assert "It is escalated at 2030-01-08 10:00 UTC" in str(instance.why())
    world.advance("5d")
    assert instance.tasks()[0].assignee == "ada"


@pytest.mark.parametrize("end", ["complete_task", "terminate"])
def test_they_end_with_the_task(world, end):
    instance = world.start(task(CHASED))
    getattr(instance, end)("t")
    assert world.engine.next_due() is None


def test_each_task_of_a_loop_in_a_subprocess_has_its_own(world):
    inner = (
        "{id: t, kind: user_task, for_each: {items: '[1, 3]', as: n}, due: {working_days: =n, calendar: DE}"
    )
    instance = world.start(f"id: p\nnodes: [{{id: s, kind: subprocess, nodes: [{inner}, remind: 0s}}]}}]")
    world.advance("9d")
    assert chases(instance) == [("reminded", at(7, 10)), ("reminded", at(9, 10))]


def test_they_wait_during_a_suspension_and_survive_an_export(world):
    instance = world.start(task(CHASED))
    instance.suspend()
    world.advance("5d")
    assert chases(instance) == []
    copy = WorkflowEngine.in_memory(world.clock).restore(instance.export())
    for each in (instance, copy):
        each.resume()
        world.work()
        assert chases(each) == [("reminded", at(9, 10)), ("escalated", at(9, 10))]


@pytest.mark.parametrize("target", ["users: =boss", "assignee: =boss"])
@pytest.mark.parametrize("boss", [None, [], "Ada", True])
def test_an_escalation_to_nobody_or_the_excluded_asks_for_attention(world, target, boss):
    keys = f"assignee: bo, exclude: [ada], due: 1d, escalate: {{{target}}}"
    instance = world.start(task(keys) + "\non_incident: fail", boss=boss)
    world.advance("2d")
    [incident], [late] = instance.incidents(), instance.tasks()
    assert (incident.kind, late.assignee, late.users, chases(instance)) == ("escalation", "bo", [], [])
    instance.set_variables({"boss": "cy"})
    world.engine.retry_incident(incident.id)
    world.work()
    [late] = instance.tasks()
    assert "cy" in (late.assignee, *late.users) and not instance.incidents()


def test_a_failed_escalation_ends_when_the_task_is_done_or_reassigned(world):
    done, moved = (world.start(task("assignee: bo, due: 1d, escalate: {users: =boss}")) for _ in range(2))
    world.advance("2d")
    assert done.incidents() and moved.incidents()
    done.complete_task("t")
    world.engine.assign_task(moved.tasks()[0].id, "cy")
    world.work()
    assert (done.state, done.incidents(), moved.incidents()) == ("completed", [], [])


def test_they_follow_a_migration(world):
    instance = world.start(task("groups: [clerks]"))
    world.advance("1h")
    world.deploy(task(CHASED))
    instance.migrate(2)
    world.advance("1d")
    world.deploy(task(CHASED.replace("after: 1d", "after: 2d")))
    instance.migrate(3)
    world.advance("9d")
    assert chases(instance) == [("reminded", at(5, 10)), ("reminded", at(6, 10)), ("escalated", at(8, 10))]
    other = world.start(task(CHASED.replace("after: 1d", "after: 2d")))
    other.migrate(1)
    assert world.engine.next_due() is None
    world.deploy(task("due: {working_days: 1, calendar: nowhere}"))
    with pytest.raises(WorkflowError, match="no calendar 'nowhere'"):
        other.migrate(4)


def test_timers_count_working_time_and_a_changed_calendar_moves_none(world):
    world.engine.calendars.define("office", zone="UTC")
    timer = "timer: {working_days: 1, calendar: office}"
    more = f""", {{id: b, kind: boundary, attached_to: t, interrupting: false, {timer}}},
      {{id: c, kind: catch, timer: {{working_hours: 2, calendar: US, zone: America/New_York}}}},
      {{id: e, kind: event_subprocess, nodes: [{{id: s, kind: start, interrupting: false, {timer}}}]}}"""
    instance = world.start(task("label: T", more))
    assert "1 working day in office" in str(instance.why())
    world.engine.calendars.define("office", zone="UTC", days_off=["2030-01-07"])
    world.advance("9d")
    fired = sorted((event.node_id, event.at) for event in instance.events() if event.type == "timer.fired")
    assert fired == [("b", at(7, 10)), ("c", at(4, 16)), ("s", at(7, 10))]


def test_an_unknown_calendar_is_an_incident_until_it_is_defined(world):
    instance = world.start(task("due: {working_days: 1, calendar: =place}"), place="office")
    [incident] = instance.incidents()
    assert "There is no calendar 'office'" in incident.message and not instance.tasks()
    world.engine.calendars.define("office", zone="UTC")
    world.engine.retry_incident(incident.id)
    world.work()
    assert instance.tasks()[0].due == at(7, 10)


def test_forms_and_decisions_know_the_defined_calendars(world):
    world.engine.calendars.define("office", zone="UTC", days_off=["01-07"])
    day = 'working days(today(), 1, "office")'
    world.engine.publish(f"id: d\nexpression: '{day}'")
    form = f"form: [{{name: day, type: date, check: {{rule: 'day >= {day}'}}}}]"
    instance = world.start(task(form, ", {id: r, kind: business_rule_task, decision: d, into: soonest}"))
    assert instance.variables()["soonest"].value == "2030-01-08"
    world.deploy(f"id: q\n{form}\nnodes: [{{id: a, kind: task}}]")
    for form in (world.engine.task_form(instance.tasks()[0].id), world.engine.start_form("q")):
        assert [form.state({"day": f"2030-01-0{n}"}).is_valid for n in (7, 8)] == [False, True]
    with pytest.raises(WorkflowError, match=r"version 1 of the process 'p'.* the decision 'd'"):
        world.engine.calendars.delete("office")


def test_a_calendar_stays_while_an_old_version_runs(world):
    world.engine.calendars.define("office", zone="UTC")
    instance = world.start(task("due: {working_days: 1, calendar: office}"))
    world.deploy(task("due: 1d"))
    with pytest.raises(WorkflowError, match="used by version 1"):
        world.engine.calendars.delete("office")
    instance.terminate("Not needed")
    world.engine.calendars.delete("office")
    assert world.engine.calendars.all() == []


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (task("due: {working_days: 1, calendar: DE-BX}"), "The regions of DE are .*BY"),
        (task("due: {working_days: 1, calendar: office}"), "no calendar 'office'"),
        (task("""due: '=working days(now(), 1, "office")'"""), "no calendar 'office'"),
        (task("due: {working_days: 1, calendar: US}"), "no single time zone"),
        (task("due: {working_days: 1}"), "needs a 'calendar'"),
        (task("due: {working_days: 1.5, calendar: DE}"), "whole days"),
        (task("due: {working_days: -1, calendar: DE}"), "a number from 0"),
        (task("due: {working_days: 1, working_hours: 1, calendar: DE}"), "either"),
        (task("due: {working_day: 1, calendar: DE}"), "Did you mean 'working_days'"),
        (task("remind: [1d]"), "Give it 'due'"),
        (task("due: 1d, remind: [soon]"), "not a duration"),
        (task("due: 1d, remind: [{working_days: 1}]"), "needs a 'calendar'"),
        (task("due: 1d, escalate: {after: 1d}"), "changes nothing"),
        (task("due: 1d, escalate: {groups: []}"), "changes nothing"),
        (task("due: 1d, escalate: {priority: 101}"), "0 to 100"),
        ("id: p\nnodes: [{id: s, kind: start, timer: {working_days: 1, calendar: DE}}]", "cannot start"),
        ("id: p\nnodes: [{id: s, kind: catch, timer: {duration: 1d, calendar: DE}}]", "goes only with"),
    ],
)
def test_publishing_refuses(source, message):
    with pytest.raises(DefinitionError, match=message):
        WorkflowEngine.in_memory().publish(source)


def test_a_check_without_an_engine_only_warns_of_a_name_and_finds_unset_variables():
    keys = (
        "due: {working_days: =days, calendar: office}, remind: [{working_days: 1}], escalate: {users: =boss}"
    )
    found = [(it.severity, it.code) for it in check(ProcessDefinition.from_yaml(task(keys)))]
    assert [it for it in found if it[1] in ("unknown_calendar", "unset_variable")] == [
        ("warning", "unknown_calendar"),
        *[("warning", "unset_variable")] * 2,
    ]


def test_a_scenario_defines_a_calendar_and_expects_deadlines(tmp_path):
    keys = "due: {working_days: 1, calendar: office}, remind: 0s, escalate: {after: 1h, assignee: ada}"
    (tmp_path / "p.yaml").write_text(task(keys))
    scenario = """
model: p.yaml
now: 2030-01-04T10:00:00Z
calendars:
  office: {based_on: DE, hours: {mon-fri: "08:00-16:00"}, days_off: [2030-01-07, 12-24]}
steps:
  - start
  - expect: {due: {t: 2030-01-08T11:00+01:00}, reminded: {t: 0}}
  - advance: 5d
  - expect: {reminded: {t: 1}, escalated: {t: 1}, people: {t: {assignee: ada}}}
"""
    (path := tmp_path / "s.yaml").write_text(scenario)
    Scenario.load(path)[0].run()
    path.write_text(scenario.replace("2030-01-07, ", ""))
    with pytest.raises(ScenarioFailed, match="due: t"):
        Scenario.load(path)[0].run()
