"""Engines on a fake clock, with handlers of their own. `world` runs a test on both stores."""

from pathlib import Path

import pytest

import workflow_engine
from workflow_engine import Handler, ProcessDefinition, WorkflowEngine
from workflow_engine.testing import FakeClock

EXAMPLES = Path(workflow_engine.__file__).parent / "examples"


class World:
    def __init__(self, durable):
        self.clock = FakeClock()
        self.handlers = {}
        self.calls = []
        make = WorkflowEngine.durable if durable else WorkflowEngine.in_memory
        self.engine = make(self.clock, handlers=self.handlers)

    def handle(self, name, function=lambda task: None, **traits):
        """Register a handler. Each of its tasks is kept in `calls`."""

        def recording(task):
            self.calls.append(task)
            return function(task)

        self.handlers[name] = Handler(name, recording, **traits)

    def called(self, name=None):
        return [task for task in self.calls if name in (None, task.handler)]

    def deploy(self, source):
        """YAML text, or the name of an example."""
        text = source if ":" in source else (EXAMPLES / f"{source}.yaml").read_text()
        return self.engine.deploy(ProcessDefinition.from_yaml(text)).definition_id

    def start(self, source, id=None, **variables):
        instance = self.engine.start(self.deploy(source), id, variables)
        self.work()
        return instance

    def work(self):
        self.engine.run_until_idle()

    def advance(self, duration):
        self.clock.advance(duration, self.engine)


@pytest.fixture
def memory():
    return World(durable=False)


@pytest.fixture
def database(db):
    """Inside the test's transaction, which is quick. Other threads see nothing of it."""
    world = World(durable=True)
    world.engine.context.works_in_transactions = True
    return world


@pytest.fixture
def committed(transactional_db):
    """With real commits, for workers, threads and rollbacks."""
    return World(durable=True)


@pytest.fixture(params=["memory", pytest.param("database", marks=pytest.mark.django_db)])
def world(request):
    return request.getfixturevalue(request.param)
