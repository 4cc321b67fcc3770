import pytest

from workflow_engine import WorkflowEngine


@pytest.fixture
def operator(client_as, database, monkeypatch):
    """An operator's client, on pages that keep the test's time."""
    monkeypatch.setattr(WorkflowEngine.durable().context, "clock", database.clock)
    return client_as("operator")
