"""What one user's simulations may cost the server."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from workflow_engine.errors import WorkflowError

MAX_STEPS = 500
MAX_EVENTS = 50_000
"""It is high enough for an endless loop to open the engine's own incident first."""
MAX_SECONDS = 10
"""The processor time that one run may take."""
MAX_SECONDS_FOR_ALL = 30
"""After this much processor time, a draft's remaining scenarios are not run."""
MAX_AT_ONCE = 3
"""How many runs one user may have in progress in one server process."""
MAX_COPY_EVENTS = 10_000
MAX_COPY_SIZE = 2_000_000
"""The size of a live instance's copy, in characters of JSON."""
MAX_SCENARIOS = 50
"""How many scenarios one draft may have."""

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
