"""A seeded walk through everything that handlers, clocks and operators can do to an instance.

`python -m tests.evidence.walk FIRST LAST` walks a range of seeds in memory.
"""

import logging
import sys
import traceback
from random import Random

from tests.evidence.models import IDEMPOTENT, MODELS, ONCE
from tests.evidence.oracle import Oracle
from tests.support.engines import World
from workflow_engine import WorkflowError
from workflow_engine.runtime.maintenance import doctor

HANDLERS = ("validate", "write", "verify", "undo")
RESULTS = ({"ok": True},) * 5 + ({"ok": False}, {"error": "as data"})
OPERATIONS = ("retry", "verify", "rerun", "waive", "complete")
PREFERENCE = ("complete", "settle", "retry", "rerun", "verify", "waive")


class Walk:
    def __init__(self, world, seed):
        self.world, self.engine, self.random = world, world.engine, Random(seed)
        self.model = list(MODELS)[seed % len(MODELS)]
        write = self.random.choice((ONCE, f"{ONCE}, retry: {{max_retries: 2}}", IDEMPOTENT))
        self.sources = self.arrange(MODELS[self.model](write))
        self.source_of = {world.deploy(source): source for source in self.sources}
        self.root = self.engine.start("p", f"walk-{seed}", {"again": self.random.random() < 0.5})
        self.silence = self.random.choice((0, 0.6))
        """How often a call with an effect is left unanswered for now."""
        self.log, self.oracles, self.stages = [f"seed {seed}: {self.model}"], {}, {}
        self.calls, self.by_key, self.refused = [], {}, set()
        self.moves = [
            *[self.fetch, self.answer] * 7,
            *[self.take_offer] * 5,
            *[self.try_anything, self.edit] * 2,
            *(self.wait, self.wait, self.settle_anything, self.suspend_or_resume, self.rarely),
        ]

    def arrange(self, sources):
        return sources

    def oracle_for(self, instance):
        return Oracle(instance, self.oracles, self.model == "side_by_side")

    def family(self):
        members = [self.root]
        for member in members:
            members += member.children()
        return members

    def run(self, steps=60):
        try:
            self.check()
            for _ in range(steps):
                self.instance = self.random.choice([self.root, *self.family()[1:][-3:] * 2])
                self.random.choice(self.moves)()
                self.check()
            self.finish()
        except BaseException as error:
            error.add_note("\n".join(self.log))
            raise

    def do(self, operation, *arguments, **options):
        """False if the engine refuses, which must change nothing."""
        self.log.append(f"{self.instance.id}.{operation.__name__}{arguments} {options or ''}")
        before = self.instance.snapshot().last_event
        try:
            operation(*arguments, **options)
        except WorkflowError as refusal:
            self.log[-1] += f"refused: {refusal}"
            assert self.instance.snapshot().last_event == before
            return False
        return True

    # Workers

    def fetch(self):
        self.note(self.engine.jobs.fetch(HANDLERS, "walker", lease=self.random.choice(("20s", "1h"))))

    def note(self, fetched):
        for task in fetched:
            self.log.append(f"fetched {task.node_id} {task.attempt_id[-3:]} of {task.instance_id}")
            if earlier := self.by_key.get(task.idempotency_key):
                assert task.inputs == earlier.inputs
                assert task.effect != "once" or earlier.attempt_id in self.refused
            self.by_key[task.idempotency_key] = task
            self.calls.append(task)

    def answer(self):
        if not self.calls:
            return self.fetch()
        if self.calls[-1].effect != "none" and self.random.random() < self.silence:
            return self.wait()
        task, jobs = self.calls.pop(self.random.randrange(len(self.calls))), self.engine.jobs
        word = self.random.choice(
            (jobs.complete,) * 6 + (jobs.error,) * (1 + 2 * (task.effect != "none")) + (jobs.refuse,)
        )
        if word == jobs.refuse:
            self.refused.add(task.attempt_id)
        assert self.do(word, task.attempt_id, self.random.choice(RESULTS) if word == jobs.complete else "no")
        return None

    def wait(self):
        self.do(self.world.advance, self.random.choice(("2s", "11s", "30s", "2m")))

    # Operators

    def offers(self, instance):
        found = [action for stage in self.stages[instance.id].values() for action in stage.actions]
        return found + [action for blocked in instance.blocked() for action in blocked.actions]

    def take(self, action, *, good=False):
        instance = self.instance
        if action == "settle":
            outcome = "succeeded" if good else self.random.choice(("succeeded", "failed"))
            return self.do(instance.settle, action.attempt_id, outcome, "seen", force=outcome == "failed")
        if action == "revoke":
            return self.do(instance.revoke, action.attempt_id, "mistrusted")
        target = self.random.choice((action.node_id, action.activity_id or action.node_id))
        return self.operate(action, target, good)

    def operate(self, name, target, good=False):
        if name == "complete":
            return self.do(self.instance.complete_task, target, {"ok": good or self.random.random() < 0.85})
        return self.do(getattr(self.instance, name), target, *(["why not"] if name == "waive" else []))

    def take_offer(self):
        offers = [a for a in self.offers(self.instance) if a != "revoke" or self.random.random() < 0.2]
        if offers:
            assert self.take(self.random.choice(offers)), "an offered action was refused"

    def try_anything(self):
        if not self.stages[self.instance.id]:
            return
        stage = self.random.choice(list(self.stages[self.instance.id].values()))
        name = self.random.choice(OPERATIONS)
        # A verifier's retry goes by the name of verify, and either end of the pair takes that.
        offered = any(a == name and (a.node_id == stage.node_id or a == "verify") for a in stage.actions)
        accepted = self.operate(name, stage.node_id)
        if name == "verify" and stage.node_id not in ("write", "verify"):
            assert not accepted
        elif (name, stage.node_id) != ("retry", "verify"):
            assert accepted == offered, f"offered: {[(a.name, a.node_id) for a in stage.actions]}"

    def settle_anything(self):
        attempts = [attempt for stage in self.stages[self.instance.id].values() for attempt in stage.attempts]
        if attempts:
            attempt = self.random.choice(attempts[-4:])
            force, outcome = self.random.random() < 0.5, self.random.choice(("succeeded", "failed"))
            accepted = self.do(self.instance.settle, attempt.id, outcome, "guessed", force=force)
            assert not accepted or attempt.unsettled or attempt.outcome == "running"

    def edit(self):
        name = self.random.choice(("value", "value", "recipient", "again"))
        self.do(
            self.instance.set_variable, name, self.random.random() < 0.6 if name == "again" else len(self.log)
        )

    def suspend_or_resume(self):
        suspend = self.instance.state == "running" and self.random.random() < 0.5
        self.do(self.instance.suspend if suspend else self.instance.resume)

    def rarely(self):
        instance, choice = self.instance, self.random.choice
        node, at = (
            choice([*self.stages[instance.id], *instance.definition.graph.calls]),
            choice(instance.snapshot().active_node_ids or ["end"]),
        )
        intents = instance.intents()
        choice(
            (
                lambda: self.do(instance.move_token, at, node),
                lambda: self.do(instance.move_token, at, node),
                lambda: self.do(instance.add_token, node),
                lambda: self.do(instance.cancel_token, at),
                lambda: self.do(instance.complete),
                lambda: self.random.random() < 0.3 and self.do(instance.terminate, "enough"),
                lambda: intents and self.do(self.engine.acknowledge, choice(intents).id),
                self.migrate,
                self.batch,
                self.batch,
            )
        )()

    def migrate(self):
        source = self.source_of[self.instance.snapshot().definition_id]
        changed = source.replace("rule: R1", f"rule: R{self.random.choice((1, len(self.log)))}")
        name = self.world.deploy(f"{changed}version: '{len(self.log)}'\n")
        self.do(self.instance.migrate, self.engine.deployment(name).number)

    def batch(self):
        if self.engine.context.store.durable:
            self.do(self.engine.batches.create, self.random.choice(("retry", "verify")), [self.instance.id])

    # What must hold

    def check(self):
        self.world.work()
        for oracle in self.oracles.values():
            oracle.mark()
        for instance in reversed(self.family()):
            oracle = self.oracles.setdefault(instance.id, self.oracle_for(instance))
            if oracle.seen == instance.snapshot().last_event:
                continue
            self.stages[instance.id] = stages = instance.stages()
            oracle.catch_up(stages)
            for stage in stages.values():
                assert stage.state != "blocked" or stage.reasons
            incidents = [
                (found.kind, found.activity_id, found.attempt_id, found.node_id)
                for found in instance.incidents()
            ]
            assert len(set(incidents)) == len(incidents)
            assert not {"engine", "runaway", "expression"} & {kind for kind, *_ in incidents}, (
                instance.incidents()
            )
            assert doctor.examine(self.engine.context, instance.id) == []
            assert instance.resume_record()["state"] == instance.state
        for oracle in self.oracles.values():
            oracle.check_family()
        undone = {task.idempotency_key for task in self.by_key.values() if task.node_id == "undo"}
        assert len(undone) <= sum(task.node_id == "write" for task in self.by_key.values())

    def finish(self):
        """From here on every call succeeds, and the operator does only what is offered."""
        self.log.append("finishing")
        for instance in self.family():
            if not instance.state.ended:
                instance.set_variable("again", False)
        for _ in range(200):
            family = self.family()
            if all(instance.state.ended for instance in family):
                return
            if not self._work_well() and not any(self._help(instance) for instance in reversed(family)):
                due = self.engine.next_due()
                assert due, f"Nothing is offered: {[i.why() for i in family if not i.state.ended]}"
                self.do(self.world.advance, due - self.world.clock.now)
            self.check()
        raise AssertionError("It does not come to an end")

    def _work_well(self):
        self.world.advance("2s")
        self.fetch()
        self.check()
        return self.calls and self.do(self.engine.jobs.complete, self.calls.pop().attempt_id, {"ok": True})

    def _help(self, instance):
        self.instance = instance
        if instance.state == "suspended":
            return self.do(instance.resume)
        needed = [action for blocked in instance.blocked() for action in blocked.actions]
        for stage in self.stages[instance.id].values():
            own = ("settle", "complete", "retry", *(["verify"] if stage.state == "failed" else []))
            needed += [action for action in stage.actions if action in own]
        if needed:
            assert self.take(min(needed, key=PREFERENCE.index), good=True)
            return True
        # A token put or taken by hand can leave a join waiting for good.
        stuck = [found for found in instance.incidents() if found.node_id == "join"]
        if stuck:
            return self.do(instance.cancel_token, stuck[0].activity_id)
        return any(
            self.do(self.engine.retry_incident, found.id) for found in instance.incidents() if found.retryable
        )


def main(walk):
    logging.disable(logging.WARNING)
    failed = []
    for seed in range(int(sys.argv[1]), int(sys.argv[2])):
        try:
            walk(World(durable=False), seed).run()
        except Exception:
            failed.append(seed)
            traceback.print_exc(file=sys.stdout)
    print(f"Failed seeds: {failed or 'none'}")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main(Walk)
