"""Short ways to look at an instance."""


def states(instance, *names):
    stages = instance.stages()
    return [stages[name].state for name in names]


def outcomes(instance, name):
    return [attempt.outcome for attempt in instance.stages()[name].attempts]


def last(instance, name):
    return instance.stages()[name].attempts[-1]


def offered(holder):
    """A stage's or a blocked follow-up's actions, each with the node that it is for."""
    return {f"{action} {action.node_id}" for action in holder.actions}


def incidents(instance):
    return [(incident.kind, incident.node_id) for incident in instance.incidents()]


def intents(instance):
    return [intent.state for intent in instance.intents()]


def at(instance):
    return sorted(instance.snapshot().active_node_ids)
