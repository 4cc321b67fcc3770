"""Turns the replays of random instances into steps, and checks that those give the same runs.

`python -m tests.testing.replay_walk FIRST LAST` does so for a range of seeds, and lists what differs.
"""

import json
import logging
import re
import sys
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from random import Random

from tests.core import random_runs
from tests.evidence.family_walk import FamilyWalk
from tests.evidence.walk import HANDLERS, Walk
from tests.support.engines import World
from workflow_engine import ProcessDefinition, WorkflowError
from workflow_engine.runtime.backtests.recording.families import read_families
from workflow_engine.runtime.backtests.replay.replaying import Replayer
from workflow_engine.testing import Player
from workflow_engine.testing.replays.following import follow


def random_run(seed):
    """A random model, whose tasks and calls are answered in any order and at odd times."""
    random, player = Random(seed), Player(random_runs.model(seed, 25, calls=True), handlers={})
    player.start()
    for _ in range(random.choice((8, 60, 60))):
        if not (options := random_runs.moves(player)):
            break
        step = random.choice(options)
        [(name, given)] = step.items()
        if name in ("complete", "answer"):
            given = given if isinstance(given, dict) else {"element": given}
            find = player.inspector.open_tasks if name == "complete" else player.inspector.open_calls
            step = {name: given | {"nth": random.randint(1, len(find(given["element"])))}}
        elif name == "advance":
            step = {name: f"{max((player.next_due() - player.clock.now).total_seconds(), 0):f}s"}
        player.apply(step)
        player.advance(timedelta(seconds=random.choice((0, 0.01, 3)) * random.random()), timers=False)
    return player.engine, player.instance.id


def changed_run(seed):
    """The same, with a draft in which a task needs a new answer, one needs none, or timers are shorter."""
    random, (engine, root_id) = Random(seed), random_run(seed)
    source = engine.instance(root_id).definition.source
    old, new = random.choice(CHANGES)
    if places := [found.span() for found in re.finditer(old, source)]:
        start, end = random.choice(places)
        source = source[:start] + new + source[end:]
    return engine, root_id, ProcessDefinition.from_yaml(source)


CHANGES = [
    ('"kind": "task"}', '"kind": "user_task"}'),
    ('"kind": "user_task"}', '"kind": "task"}'),
    (r'"duration": "\w+"', '"duration": "PT1S"'),
]


class Prompt:
    """Workers begin each call as soon as it is due, as a scenario does."""

    def do(self, operation, *arguments, **options):
        done = super().do(operation, *arguments, **options)
        self.begin_calls()
        return done

    def check(self):
        self.begin_calls()
        super().check()

    def begin_calls(self):
        self.world.work()
        while fetched := self.engine.jobs.fetch(HANDLERS, "walker", lease="1h"):
            self.note(fetched)
            self.world.work()


class PromptWalk(Prompt, Walk):
    pass


class PromptFamilyWalk(Prompt, FamilyWalk):
    pass


def prompt_walk(seed):
    return evidence_walk(seed, (PromptWalk, PromptFamilyWalk))


def evidence_walk(seed, kinds=(Walk, FamilyWalk)):
    walk = kinds[seed % 2](World(durable=False), seed // 2)
    walk.run(Random(seed).choice((10, 30, 60)))
    return walk.engine, walk.root.id


@dataclass
class Playing:
    player: Player

    def take(self, step):
        self.player.apply(json.loads(json.dumps(step)))


def facts(instance):
    """The public account of a run, without the order of parallel work."""
    passed = Counter((it.type, it.node_id) for it in instance.events() if it.type in PATH)
    called = sorted(map(facts, instance.children()), key=repr)
    return instance.state, sorted(passed.items()), sorted(instance.snapshot().variables.items()), called


PATH = ("activity.entered", "activity.completed")


def said_of(engine, root_id, draft=None):
    """For each instance of the family, how its steps are said to differ. If they are not, they must not."""
    [recording] = read_families(engine.context, [root_id])
    replayed = Replayer(engine.context, [draft, *draft.companions] if draft else []).replay(recording)
    assert not replayed.skipped and (draft or not replayed.stops)

    def begin(now, process):
        player = Player(now=now, handlers={})
        for version in sorted(engine.deployments(), key=lambda it: it.number):
            player.deploy(version.definition)
        if draft:
            player.deploy(draft)
        player.process = process
        return Playing(player)

    said = {}
    for id_, course in replayed.instances.items():
        process = course.instance.definition_id
        followed = follow(replayed, id_, lambda now, process=process: begin(now, process))
        said[id_] = followed.difference
        again = begin(followed.now, process)
        for step in followed.steps:
            again.take(step)
        if not (followed.difference or draft):
            assert facts(again.player.instance) == facts(engine.instance(id_)), followed.steps
    return said


def main(first, last):
    logging.disable(logging.WARNING)
    for make in (random_run, changed_run, prompt_walk, evidence_walk):
        counts = Counter()
        for seed in range(first, last):
            engine, root_id, *draft = make(seed)
            try:
                said = said_of(engine, root_id, *draft)
            except (AssertionError, WorkflowError) as error:
                counts["failed"] += 1
                print(make.__name__, seed, "FAILED", repr(error)[:300])
                continue
            for id_, difference in said.items():
                counts["outermost" if id_ == root_id else "called", "differs" if difference else "same"] += 1
                if difference:
                    print(make.__name__, seed, id_, difference)
        print(make.__name__, dict(counts))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
