"""Open tasks in bulk. They are handed to the store as records, without running their instances."""

from datetime import timedelta
from random import Random

from workflow_engine.core.state.records import Instance, UserTask
from workflow_engine.core.state.tables import Changes
from workflow_engine.store.base import Write

STEPS = {
    "order": ["Approve order", "Sign contract", "Confirm delivery"],
    "invoice": ["Check invoice", "Release payment"],
    "leave": ["Grant leave"],
    "travel": ["Book travel", "Review expenses"],
}
SUPPLIERS = ["Acme", "Bolt", "Corvus", "Dahl", "Eiger", "Fjord", "Müller", "Норд", "Yarrow", "Zenith"]
FEW = 20
"""The first so many tasks are for the group `few`, and they alone have the word `quokka`."""


def store_tasks(engine, pairs):
    """Stores an instance for each pair of its fields and its task."""
    instances, now = engine.context.store.instances, engine.now()
    writes = []
    for fields, task in pairs:
        instance = Instance(
            uid=fields["id"],
            definition_version=1,
            definition_digest="",
            created_at=now,
            updated_at=now,
            **fields,
        )
        writes.append(Write(instances.new(instance), [Changes(UserTask, [task], [], [])], []))
    instances.save(writes)


def office_tasks(numbers, now):
    """As in real work, the title, priority, due date and group all depend on the step.

    Most tasks are for the group `most`. It has none of the process `leave`, whose tasks are never due.
    """
    steps = [(process, label) for process, labels in STEPS.items() for label in labels]
    for number in numbers:
        random = Random(number)
        process, label = steps[number % len(steps)]
        supplier = "Quokka" if number < FEW else random.choice(SUPPLIERS)
        task = UserTask(
            1, 2, label.split()[0].lower(), f"{label} {supplier}", now - timedelta(seconds=number)
        )
        task.for_everyone = False
        task.groups = ["few" if number < FEW else "others" if process == "leave" else "most"]
        task.priority = {"order": random.choice([30, 50, 80]), "travel": 90}.get(process, 50)
        if process in ("order", "invoice"):
            task.due = now + timedelta(minutes=random.randrange(-10_000, 30_000))
        if number >= FEW and random.random() < 0.2:
            task.assignee, task.has_account = "most" if process == "invoice" else f"clerk{number % 50}", True
        task.excluded = [f"requester{number % 500}"]
        title = f"Request {100_000 + number} for {supplier}"
        yield {"id": f"{process}-{number}", "definition_id": process, "title": title}, task
