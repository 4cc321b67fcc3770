import pytest

from workflow_engine import WorkflowEngine


@pytest.fixture(autouse=True)
def folder(settings, tmp_path):
    settings.INTERLOCK_FILES_DIR = tmp_path / "files"
    return settings.INTERLOCK_FILES_DIR


@pytest.fixture
def office(database, monkeypatch):
    """The pages and the test's engine share a clock."""
    monkeypatch.setattr(WorkflowEngine.durable().context, "clock", database.clock)
    return database
