import subprocess
import sys

import pytest

from workflow_engine import InstanceExists, InvalidInput, NotFound, ProcessState, WorkflowError

REVIEW = """
id: review
variables:
  - {name: amount, required: true}
  - {name: currency, default_value: EUR}
nodes:
  - {id: start, kind: start}
  - {id: review, kind: user_task}
  - {id: end, kind: end, output: =currency}
edges: [start -> review -> end]
"""

ROUTES = {
    "created": [],
    "running": ["start"],
    "suspended": ["start", "suspend"],
    "completed": ["start", "complete"],
    "terminated": ["terminate"],
    "failed": ["fail"],
}
ALLOWED = {
    ("created", "start"): "running",
    ("created", "terminate"): "terminated",
    ("created", "fail"): "failed",
    ("running", "suspend"): "suspended",
    ("running", "complete"): "completed",
    ("running", "terminate"): "terminated",
    ("running", "fail"): "failed",
    ("suspended", "start"): "running",
    ("suspended", "resume"): "running",
    ("suspended", "terminate"): "terminated",
    ("suspended", "fail"): "failed",
}


@pytest.mark.parametrize("operation", ["start", "suspend", "resume", "complete", "terminate", "fail"])
@pytest.mark.parametrize("state", ROUTES)
def test_every_state_and_operation(world, state, operation):
    instance = world.engine.create(world.deploy(REVIEW))
    for step in ROUTES[state]:
        getattr(instance, step)()
    before = instance.export()
    assert instance.state == state
    assert (operation in instance.snapshot().operations) == ((state, operation) in ALLOWED)

    if (state, operation) in ALLOWED:
        getattr(instance, operation)(actor="ops")
        assert instance.state is ProcessState(ALLOWED[state, operation])
        assert instance.events()[-1].actor == "ops"
    else:
        with pytest.raises(WorkflowError, match=f"Cannot {operation} .* it is {state}.*Allowed now"):
            getattr(instance, operation)()
        assert instance.export() == before


def test_a_snapshot_follows_the_instance(world):
    instance = world.engine.create(world.deploy(REVIEW), "r-1")
    created = instance.snapshot()
    assert (created.process_id, created.definition_id, created.started_at) == ("r-1", "review", None)
    assert (created.current_node_id, created.unfilled) == (None, ["amount"])
    assert created.variables == {"amount": None, "currency": "EUR"}

    world.advance("1h")
    instance.start({"amount": 150.5})
    running = instance.snapshot().to_dict()
    assert (running["current_node_id"], running["active_node_ids"]) == ("review", ["review"])
    assert running["started_at"] == running["updated_at"] == "2030-01-01T01:00:00+00:00"

    instance.complete_task("review", {"currency": "NOK"})
    assert (instance.state, instance.snapshot().active_node_ids) == ("completed", [])
    assert instance.outputs() == ["NOK"]


def test_variables_have_versions(world):
    instance = world.start(REVIEW, amount=1)
    instance.set_variable("amount", 1)
    assert instance.variables()["amount"].version == 1
    instance.set_variable("amount", 2, expected_version=1, actor="clerk")
    with pytest.raises(WorkflowError, match="at version 2, not 1"):
        instance.set_variable("amount", 3, expected_version=1)
    change = instance.events()[-1]
    assert (change.type, change.actor, change.data["version"]) == ("variable.set", "clerk", 2)
    assert instance.get_variable("amount") == 2


def test_an_id_is_used_once(world):
    world.start(REVIEW, "r-1", amount=1)
    with pytest.raises(InstanceExists):
        world.engine.start("review", "r-1", {"amount": 2})
    assert world.engine.instance("r-1").get_variable("amount") == 1


@pytest.mark.parametrize("id", ["a/b c.d", "订单-1", "50%", "x" * 255, 17])
def test_ids_as_people_make_them(world, id):
    world.start(REVIEW, id)
    assert world.engine.instance(id).snapshot().process_id == str(id)


@pytest.mark.parametrize("id", ["", " a", "a\n", "a\0", "\ud800", "x" * 256, "order~1", "a/../b"])
def test_ids_that_cannot_work_are_refused(world, id):
    with pytest.raises(InvalidInput):
        world.start(REVIEW, id)
    with pytest.raises(NotFound):
        world.engine.instance(id)


def test_what_is_missing_is_named(world):
    instance = world.start(REVIEW)
    with pytest.raises(NotFound, match="Deployed: review"):
        world.engine.start("reviw")
    with pytest.raises(NotFound, match="Did you mean 'review'"):
        instance.complete_task("reviw")


def test_an_instance_runs_without_django():
    program = f"""
import sys
from workflow_engine import ProcessDefinition, ProcessInstance
instance = ProcessInstance("r-1", ProcessDefinition.from_yaml({REVIEW!r}))
instance.start()
instance.complete_task("review", {{}})
print(instance.state.value, "django" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == [
        "completed",
        "False",
    ]
