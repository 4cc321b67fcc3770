"""The seeded walk, on models whose parts have been moved into subprocesses and called processes.

`python -m tests.evidence.family_walk FIRST LAST` walks a range of seeds in memory.
"""

from tests.evidence.oracle import FamilyOracle
from tests.evidence.walk import HANDLERS, Walk, main
from tests.evidence.wrapping import wrapped

COLLECTIONS = (["a", "b"], ["b", "a"], ["a"], ["b", "c"], ["a", "b", "c"], [])


class FamilyWalk(Walk):
    def __init__(self, world, seed):
        super().__init__(world, seed)
        self.moves += [self.stop_and_fetch, self.edit_and_fetch]
        self.log += self.sources

    def arrange(self, sources):
        return wrapped(sources, self.random)

    def oracle_for(self, instance):
        return FamilyOracle(instance, self.root, self.oracles, self.model == "side_by_side")

    def edit(self):
        """Only the outermost instance's variables count as the truth that every copy must follow."""
        name = self.random.choice(("value", "value", "recipient", "items", "again"))
        if name == "again":
            self.do(self.instance.set_variable, name, self.random.random() < 0.6)
        else:
            self.instance = self.root
            value = self.random.choice(COLLECTIONS) if name == "items" else len(self.log)
            self.do(self.root.set_variable, name, value)

    # No worker gets to pass anything on between these acts and the fetch.

    def edit_and_fetch(self):
        self.edit()
        self.fetch()

    def stop_and_fetch(self):
        ends = self.random.random() < 0.15
        if self.do(self.instance.terminate if ends else self.instance.suspend):
            fetched = self.engine.jobs.fetch(HANDLERS, "walker", lease="1h", limit=50)
            assert not [task for task in fetched if f"{task.instance_id}~".startswith(f"{self.instance.id}~")]
            self.note(fetched)
            self.check()
            if not ends and self.random.random() < 0.8:
                self.do(self.instance.resume)


if __name__ == "__main__":
    main(FamilyWalk)
