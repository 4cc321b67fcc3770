"""The guide's handlers, model and test run as they stand, against the record service."""

import re
import socket
from pathlib import Path

import pytest

from tests.evidence.reading import last
from workflow_engine import WorkflowEngine
from workflow_engine.examples.records import Fault, RecordService
from workflow_engine.runtime import handlers
from workflow_engine.testing import FakeClock

PAGE = (Path(__file__).parents[2] / "docs/handlers.md").read_text(encoding="utf-8")
[MODEL] = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture(scope="module")
def service():
    service = RecordService()
    yield service
    service.stop()


@pytest.fixture
def guide(service, monkeypatch):
    monkeypatch.setattr(handlers, "registry", {})
    monkeypatch.setenv("RECORDS_URL", service.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), names := {})
    with names["records"]:
        yield names, WorkflowEngine.in_memory(FakeClock(), handlers=handlers.registry)


def test_the_guides_own_test(guide, service, monkeypatch, tmp_path):
    names, engine = guide
    monkeypatch.chdir(tmp_path)
    Path("set-status.yaml").write_text(MODEL)
    names["test_a_lost_response_does_not_repeat_the_write"](engine, monkeypatch)
    assert len(service.writes("A17")) == 1


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [
        (Fault.LOSE_RESPONSE, "succeeded"),
        (Fault.LOSE_REQUEST, "unknown"),
        (Fault.UNAVAILABLE, "unknown"),
        (Fault.ERROR_AS_DATA, "unknown"),
        (Fault.REFUSE, "failed"),
    ],
)
def test_the_handler_claims_no_more_than_it_knows(guide, service, fault, outcome):
    _, engine = guide
    service.plan(fault, "write", fault)
    engine.publish(MODEL)
    instance = engine.start("set-status", variables={"record_id": fault.value, "status": "done"})
    assert last(instance, "write").outcome == outcome


def test_a_connection_that_cannot_be_opened_is_a_refusal_that_is_retried(guide, service):
    names, engine = guide
    engine.publish(MODEL)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        names["records"].base_url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        instance = engine.start("set-status", variables={"record_id": "A18", "status": "done"})
    names["records"].base_url = service.url
    engine.context.clock.advance("5s", engine)
    assert (instance.state, len(service.writes("A18"))) == ("completed", 1)
