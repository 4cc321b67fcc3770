"""A restore skips event and attempt numbers, because they may have been used after the backup.

An event's *position* counts only the events that exist. Pages show positions.
"""

from workflow_engine.core.state.records import Instance
from workflow_engine.core.state.run import Run

MIN_SKIPPED = 1_000_000


def skip(run: Run) -> None:
    """Skip a random amount, since the same backup may be restored twice."""
    instance, size = run.instance, MIN_SKIPPED + int(run.host.new_key(), 16) % MIN_SKIPPED
    instance.skipped_numbers = [*instance.skipped_numbers, [instance.last_event, size]]
    instance.last_event += size
    instance.last_attempt += size


def is_skipped(instance: Instance, number: int) -> bool:
    return any(before < number <= before + size for before, size in instance.skipped_numbers)


def position_of(instance: Instance, number: int) -> int:
    return number - sum(min(max(number - before, 0), size) for before, size in instance.skipped_numbers)


def number_at(instance: Instance, position: int) -> int:
    number = position
    for before, size in instance.skipped_numbers:
        number += size if number > before else 0
    return number


def moved(instance: Instance, number: int, by: int) -> int:
    """Return the number of the event `by` positions later, or 0 if that is before the first."""
    return number_at(instance, max(position_of(instance, number) + by, 0))
