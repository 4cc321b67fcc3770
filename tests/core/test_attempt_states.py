from datetime import UTC, datetime
from pathlib import Path

import pytest

from workflow_engine.core.state.attempt_states import TRANSITIONS, AttemptState, move, state_of
from workflow_engine.core.state.records import Attempt, Outcome

FIELDS = {
    "running": {},
    "succeeded": {"outcome": Outcome.SUCCEEDED},
    "failed": {"outcome": Outcome.FAILED},
    "unknown": {"outcome": Outcome.UNKNOWN, "unsettled": True},
    "cancelled": {"outcome": Outcome.CANCELLED},
    "retried": {"outcome": Outcome.FAILED, "will_retry": True},
    "disputed": {"outcome": Outcome.FAILED, "unsettled": True},
    "contradicted": {"outcome": Outcome.SUCCEEDED, "unsettled": True, "contradicted": True},
}


def stored(state):
    return Attempt(1, "pay", 1, datetime(2026, 1, 1, tzinfo=UTC), **FIELDS[state])


@pytest.mark.parametrize("cause", TRANSITIONS)
@pytest.mark.parametrize("before", AttemptState)
def test_an_attempt_moves_only_as_the_table_says(cause, before):
    for after in AttemptState:
        attempt = stored(before)
        if after in TRANSITIONS[cause].get(before, ()):
            move(attempt, cause, after)
            assert state_of(attempt) is after
        else:
            with pytest.raises(RuntimeError, match=f"from {before} to {after}"):
                move(attempt, cause, after)
            assert state_of(attempt) is before


def test_the_architecture_page_shows_the_table():
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text()
    section = page.partition("## An attempt's states")[2].partition("\n## ")[0]
    rows = [line.split("|")[1:4] for line in section.splitlines() if line.startswith("| `")]
    shown = {
        (cause.strip(" `"), before.strip(), after.strip())
        for cause, befores, afters in rows
        for before in befores.split(",")
        for after in afters.split(",")
    }
    assert shown == {
        (cause, before, after)
        for cause, row in TRANSITIONS.items()
        for before, afters in row.items()
        for after in afters
    }
