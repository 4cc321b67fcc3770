"""Fixtures for testing processes. pytest loads this file on every run, so it imports nothing until used."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from workflow_engine import WorkflowEngine
    from workflow_engine.testing import FakeClock, Player
    from workflow_engine.testing.player import Model


@pytest.fixture
def fake_clock() -> "FakeClock":
    """The clock of `memory_engine` and `durable_engine`. `advance("2d", engine)` fires what falls due."""
    from workflow_engine.testing import FakeClock

    return FakeClock()


@pytest.fixture
def memory_engine(fake_clock: "FakeClock") -> "WorkflowEngine":
    """An in-memory engine on the fake clock, which calls the registered handlers."""
    from workflow_engine import WorkflowEngine

    return WorkflowEngine.in_memory(fake_clock)


@pytest.fixture
def durable_engine(db: None, fake_clock: "FakeClock") -> Iterator["WorkflowEngine"]:
    """`WorkflowEngine.durable()` on the fake clock, able to `run_until_idle()` in the test's transaction."""
    from workflow_engine import WorkflowEngine

    engine = WorkflowEngine.durable()
    with engine.context.under_test(fake_clock):
        yield engine


@pytest.fixture
def play(request: pytest.FixtureRequest) -> Callable[..., "Player"]:
    """`play("order.yaml")` makes a `Player`. Paths start from the folder of the test's file."""
    from workflow_engine.testing import Player

    def make(*models: "Model", **options: Any) -> Player:
        if options.get("durable"):
            request.getfixturevalue("db")
        found = [request.path.parent / model if isinstance(model, str | Path) else model for model in models]
        return Player(*found, **options)

    return make


@pytest.fixture
def run_scenario(request: pytest.FixtureRequest) -> Callable[..., "Player"]:
    """`run_scenario("rush.yaml")` plays every scenario of a file, and returns the player of the last."""
    from workflow_engine.testing import Scenario

    def run(path: str | Path, **options: Any) -> "Player":
        __tracebackhide__ = True
        if options.get("durable"):
            request.getfixturevalue("db")
        return [scenario.run(**options) for scenario in Scenario.load(request.path.parent / path)][-1]

    return run
