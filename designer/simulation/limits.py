"""What one user's simulations may cost the server."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from workflow_engine.errors import WorkflowError

MAX_STEPS = 500
MAX_EVENTS = 50_000
"""Room for a loop that never ends to reach the engine's own incident."""
MAX_SECONDS = 10
"""Of processor time for one run."""
MAX_SECONDS_FOR_ALL = 30
"""After so much processor time, a draft's remaining scenarios are not run."""
MAX_AT_ONCE = 3
"""Runs that one user has in progress in one server process."""
MAX_COPY_EVENTS = 10_000
MAX_COPY_SIZE = 2_000_000
"""Characters of JSON in the copy of a live instance."""
MAX_SCENARIOS = 50
"""Of one draft."""

_running: Counter[str] = Counter()
_lock = threading.Lock()


@contextmanager
def concurrency_limit(user: str) -> Iterator[None]:
    with _lock:
        if _running[user] >= MAX_AT_ONCE:
            raise WorkflowError(
                f"You have {MAX_AT_ONCE} simulations running. Try again when one has finished."
            )
        _running[user] += 1
    try:
        yield
    finally:
        with _lock:
            _running.subtract([user])
