"""Tools for testing processes."""

from workflow_engine.testing.clock import FakeClock

__all__ = ["FakeClock"]
