"""Tools for testing processes: a fake clock, a player, and scenario files."""

from workflow_engine.testing.clock import FakeClock
from workflow_engine.testing.expectations import Mismatch
from workflow_engine.testing.player import Player
from workflow_engine.testing.scenario import Scenario, ScenarioFailed

__all__ = ["FakeClock", "Mismatch", "Player", "Scenario", "ScenarioFailed"]
