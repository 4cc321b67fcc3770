import pytest

from workflow_engine import ProcessDefinition
from workflow_engine.users.roles import set_groups

ORDER = """
id: order
name: Order
title: ="Order for " + supplier
access: {start: [staff], withdraw: true}
variables: [{name: supplier}, {name: secret}]
nodes:
  - {id: start, kind: start}
  - {id: approve, kind: user_task, label: Approve order, groups: [finance], exclude: [=initiator], due: 2d}
  - {id: approved, kind: end, label: Approved}
edges: [start -> approve -> approved]
"""
PEOPLE = {
    "rita": ("participant", "staff", "finance"),
    "fay": ("participant", "finance"),
    "finn": ("participant", "finance"),
    "sam": ("participant", "staff"),
    "vic": ("viewer",),
    "olga": ("operator",),
}


@pytest.fixture
def people(user_with):
    """Rita files the orders, so she may not approve them."""
    found = {}
    for name, (role, *groups) in PEOPLE.items():
        user = found[name] = user_with(role, name=name)
        set_groups(user, groups)
        user.email = f"{name}@shop.invalid"
        user.save()
    return found


def order(engine, source=ORDER, id=None, **variables):
    process = engine.deploy(ProcessDefinition.from_yaml(source)).definition_id
    return engine.start(process, id, {"supplier": "Acme", "secret": "hunter2"} | variables, "rita")


def subjects(messages):
    return sorted((message["To"].partition("@")[0], message["Subject"]) for message in messages)
