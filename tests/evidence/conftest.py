import runpy

import pytest

from tests.evidence.models import MODELS
from workflow_engine.runtime import handlers


class Outside:
    """Plays the workers: a call waits until the test says what becomes of it."""

    def __init__(self, world):
        self.world, self.jobs = world, world.engine.jobs

    def start(self, *sources, **variables):
        """The last source is started. Each may be the name of one of the models."""
        for source in sources:
            for text in MODELS[source]("effect: once") if source in MODELS else [source]:
                name = self.world.deploy(text)
        instance = self.world.engine.start(name, variables=variables)
        self.world.work()
        return instance

    def waiting(self, *names):
        self.world.work()
        return self.jobs.fetch(names, "w1", lease="1h", limit=50)

    def take(self, name):
        self.world.work()
        [task] = self.jobs.fetch([name], "w1", lease="1h")
        return task

    def answer(self, task, **result):
        self.jobs.complete(task.attempt_id, result or {"ok": True})
        self.world.work()
        return task

    def succeed(self, *names):
        return [self.answer(self.take(name)) for name in names][-1]

    def disagree(self, name):
        return self.answer(self.take(name), ok=False)

    def crash(self, name):
        return self._end(self.jobs.error, name, "Connection reset")

    def refuse(self, name):
        return self._end(self.jobs.refuse, name, "Locked")

    def time_out(self, name):
        """The call is still running, so its report may yet come."""
        task = self.take(name)
        self.world.advance("10s")
        return task

    def _end(self, report, name, message):
        task = self.take(name)
        report(task.attempt_id, message)
        self.world.work()
        return task


@pytest.fixture
def outside(world):
    return Outside(world)


@pytest.fixture
def example_handlers(monkeypatch):
    """The examples' handlers and their record service, kept out of the registry that all tests share."""
    monkeypatch.setattr(handlers, "registry", {})
    service = runpy.run_module("workflow_engine.examples.handlers")["service"]()
    yield handlers.registry, service
    service.stop()
