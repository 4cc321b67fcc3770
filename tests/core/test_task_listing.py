"""A user task's title and priority."""

import pytest

from workflow_engine import ProcessDefinition
from workflow_engine.analysis import check
from workflow_engine.testing import Scenario, ScenarioFailed


def process(keys):
    return f"{{id: p, nodes: [{{id: do, kind: user_task, label: Do it, {keys}}}]}}"


@pytest.mark.parametrize(
    ("value", "title", "priority"),
    [
        (" Two\nlines ", "Two lines", 50),
        (79.6, "79.6", 80),
        (1000, "1000", 100),
        (-1, "-1", 0),
        (None, "Do it", 50),
        ("", "Do it", 50),
        (True, "Do it", 50),
        ([1], "Do it", 50),
    ],
)
def test_no_value_keeps_a_task_from_opening(world, value, title, priority):
    instance = world.start(process("inputs: {it: =given}, title: =it, priority: =it"), given=value)
    assert [(task.label, task.priority) for task in instance.tasks()] == [(title, priority)]
    assert not instance.incidents()


def test_history_says_what_could_not_be_evaluated(world):
    instance = world.start(process("title: '=1 + name', priority: 80"), name="x")
    [started] = [event.data for event in instance.events() if event.type == "attempt.started"]
    assert (started["title"], started["priority"], started["unusable"]) == ("Do it", 80, ["title"])


def test_each_item_has_its_own_title(world):
    instance = world.start(process("for_each: {items: =names}, title: =item"), names=["One", "Two"])
    assert [task.label for task in instance.tasks()] == ["One", "Two"]


def test_a_migration_evaluates_only_what_has_changed(world):
    instance = world.start(process("title: =name, priority: =level"), name="Old", level=10)
    instance.set_variable("name", "New"), instance.set_variable("level", 20)
    for version, keys, expected in [
        (2, "title: =name, priority: =level + 1", ("Old", 21)),
        (3, "title: =upper case(name), priority: =level + 1", ("NEW", 21)),
        (4, "due: 1d", ("Do it", 50)),
    ]:
        world.deploy(process(keys))
        instance.migrate(version)
        assert [(task.label, task.priority) for task in instance.tasks()] == [expected]


def test_the_checks_name_what_cannot_be_meant():
    def findings(source):
        return " ".join(it.message for it in check(ProcessDefinition.from_yaml(source, strict=False)))

    assert "The priority 500 counts as 100" in findings(process("priority: 500"))
    assert "In 'title'" in findings(process("title: '=1 +'"))
    assert "In 'priority'" in findings(process("priority: '=1 +'"))
    assert "Did you mean 'label'?" in findings("{id: p, nodes: [{id: do, kind: task, title: Do it}]}")


def test_camundas_priority_is_read():
    written = ProcessDefinition.from_yaml(process("priority: =level")).to_bpmn()
    assert '<zeebe:priorityDefinition priority="=level"/>' in written
    older = ProcessDefinition.from_yaml(process("groups: [a]")).to_bpmn()
    attribute = 'xmlns:camunda="http://camunda.org/schema/1.0/bpmn" camunda:priority="${level}" name="Do it"'
    read = ProcessDefinition.from_bpmn(older.replace('name="Do it"', attribute))
    assert read.graph.nodes["do"].priority == "level"
    assert not [it for it in read.problems if it.code == "ignored"]


def test_a_scenario_expects_them(tmp_path):
    (tmp_path / "p.yaml").write_text(process("title: Sign, priority: 80"))
    scenario = "model: p.yaml\nsteps: [start, expect: {listed: {do: {title: Sign, priority: 80}}}]"
    (path := tmp_path / "s.yaml").write_text(scenario)
    Scenario.load(path)[0].run()
    path.write_text(scenario.replace("80", "70"))
    with pytest.raises(ScenarioFailed, match="listed: do"):
        Scenario.load(path)[0].run()
