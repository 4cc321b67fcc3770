import pytest


class Case:
    """An instance whose every operation is followed by the work that it leaves, as a worker would do it."""

    def __init__(self, world, instance):
        self.world, self.instance = world, instance

    def __getattr__(self, name):
        found = getattr(self.instance, name)
        return (lambda *args, **keys: self._worked(found(*args, **keys))) if callable(found) else found

    def _worked(self, result):
        self.world.work()
        return result

    def do(self, *nodes, **variables):
        for node in nodes:
            self.complete_task(node, variables)

    def send(self, name, **variables):
        self._worked(self.world.engine.send_message(name, self.id, variables))

    def signal(self, name, **variables):
        self._worked(self.world.engine.send_signal(name, variables))

    @property
    def open(self):
        return sorted(task.node_id for task in self.instance.tasks())

    @property
    def path(self):
        """The nodes that have completed, in order."""
        events = self.seen("activity.completed")
        return [event.node_id for event in events if event.data.get("role") != "body"]

    @property
    def values(self):
        return self.instance.snapshot().variables

    @property
    def trouble(self):
        return [(incident.kind, incident.node_id) for incident in self.instance.incidents()]

    @property
    def called(self):
        return [Case(self.world, child) for child in self.instance.children()]

    def seen(self, event_type):
        return [event for event in self.instance.events() if event.type == event_type]

    def states(self, node):
        return [found.state for found in self.instance.activities() if found.node_id == node]


@pytest.fixture
def start(world):
    return lambda source, id=None, **variables: Case(world, world.start(source, id, **variables))


@pytest.fixture
def everyone(world):
    """All instances, those that events have started too."""

    def cases():
        world.work()
        return [Case(world, world.engine.instance(id)) for id in world.engine.context.store.instances.ids()]

    return cases
