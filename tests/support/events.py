"""Checks every event that a test makes the engine save against the declaration of its type."""

import pytest

from workflow_engine.core.state.event_types import DECLARED
from workflow_engine.runtime.transactions import unit_of_work
from workflow_engine.store.base import HistoryEntry


def mismatch(kind, data):
    if kind not in DECLARED:
        return f"{kind} is not declared in core/state/event_types.py"
    declared = DECLARED[kind]
    if missing := declared.required - data.keys():
        return f"{kind} lacks the keys {sorted(missing)}"
    if extra := data.keys() - declared.required - declared.optional:
        return f"{kind} has the undeclared keys {sorted(extra)}"
    return None


@pytest.fixture(autouse=True)
def _events_match_their_declarations():
    """Fails after the test, because the engine would turn an exception into an incident."""
    found = set()

    def checked_entry(number, at, actor, events):
        found.update(mismatch(kind, data) for kind, _, _, data in events)
        return HistoryEntry(number, at, actor, events)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(unit_of_work, "HistoryEntry", checked_entry)
        yield
    assert found <= {None}
