"""Replays whatever an engine holds against its own versions, which must reproduce it.

`python -m tests.backtests.own_versions FIRST LAST` does so for a range of seeds, in memory.
"""

import logging
import sys
import traceback
from contextlib import contextmanager
from datetime import timedelta
from itertools import count
from random import Random
from unittest.mock import patch

from tests.backtests.reproducing import assert_reproduced
from tests.core import random_runs
from tests.evidence.family_walk import FamilyWalk
from tests.evidence.walk import Walk
from tests.support.engines import World
from workflow_engine import WorkflowEngine
from workflow_engine.testing import FakeClock


@contextmanager
def ticking(is_on):
    """As on a real clock, no two commits have the same time. Otherwise most of them do."""
    ticks = count() if is_on else iter(int, 1)
    with patch.object(FakeClock, "__call__", lambda clock: clock.now + timedelta(microseconds=next(ticks))):
        yield


def random_model(seed):
    """Some runs are cut short, and some are imported, which loses the order of a family's commits."""
    with ticking(seed % 2):
        definition = random_runs.model(seed, 15 + seed % 3 * 15, True)
        with patch.object(random_runs, "MAX_STEPS", Random(seed).randint(1, 15) if seed % 3 == 0 else 2_000):
            player, _ = random_runs.play(definition, seed)
        assert_reproduced(player.engine)
        other = WorkflowEngine.in_memory(player.clock, handlers={}, automatic=False)
        other.restore(player.instance.export())
        assert_reproduced(other)


def walk(kind, world, seed, steps=120):
    """Without the walk's own checks, which have their tests. It is replayed midway, and at its end."""

    class Unchecked(kind):
        def check(self):
            self.world.work()
            self.stages = {instance.id: instance.stages() for instance in self.family()}

        def finish(self):
            assert_reproduced(self.engine)

    with ticking(seed % 3 == 0):
        walker = Unchecked(world, seed)
        walker.run(steps // 2)
        walker.run(steps // 2)


def main():
    logging.disable(logging.WARNING)
    runs = {
        "random model": random_model,
        "walk": lambda seed: walk(Walk, World(durable=False), seed),
        "family walk": lambda seed: walk(FamilyWalk, World(durable=False), seed),
    }
    failed = []
    for seed in range(int(sys.argv[1]), int(sys.argv[2])):
        for name, run in runs.items():
            try:
                run(seed)
            except AssertionError:
                failed.append(f"{name} {seed}")
                traceback.print_exc(file=sys.stdout)
    print(f"Failed: {', '.join(failed) or 'none'}")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
