import pytest
from django.test import Client

from tests.api.conftest import Api
from workflow_engine import WorkflowEngine
from workflow_engine.users.roles import set_groups

PURCHASE = """
id: purchase
name: Purchase
title: ="Order for " + supplier
access: {start: [Staff], withdraw: true}
variables: [{name: limit, default_value: 7777}]
form:
  - {name: supplier, required: true}
  - {name: amount, type: number, min: 1}
nodes:
  - {id: start, kind: start}
  - id: review
    kind: subprocess
    nodes:
      - id: approve
        kind: user_task
        label: Approve the order
        groups: [finance]
        form: [{name: verdict}, {name: remark}, {name: amount, type: number}]
  - {id: which, kind: exclusive_gateway}
  - {id: correct, kind: user_task, assignee: =initiator, form: [{name: supplier}]}
  - {id: settle, kind: call_activity, process: payment}
  - {id: paid, kind: end, label: Paid}
  - {id: rejected, kind: end, label: Rejected}
edges:
  - start -> review -> which
  - {source: which, target: settle, condition: verdict = "yes"}
  - {source: which, target: correct, condition: verdict = "back"}
  - {source: which, target: rejected, default: true}
  - correct -> review
  - settle -> paid
"""
PAYMENT = """
id: payment
nodes:
  - {id: sign, kind: user_task, label: Sign the transfer, assignee: tom}
  - {id: pay, kind: service_task, label: Pay the supplier, handler: pay}
  - {id: file, kind: user_task, label: File the receipt, assignee: tom}
edges: [sign -> pay -> file]
"""


@pytest.fixture
def person(user_with):
    """`person("ann", "staff")` is a signed-in participant in those groups, with `.user` and `.api`."""

    def make(name, *groups, role="participant"):
        client = Client()
        client.user = user_with(role, name=name)
        set_groups(client.user, groups)
        client.force_login(client.user)
        client.api = Api(client.user)
        return client

    return make


@pytest.fixture
def firm(database, monkeypatch, person):
    monkeypatch.setattr(WorkflowEngine, "durable", lambda: database.engine)
    database.ann, database.fay, database.tom = person("ann", "staff"), person("fay", "finance"), person("tom")
    database.handle("pay")
    database.deploy(PAYMENT)
    database.deploy(PURCHASE)

    def ask(**variables):
        body = {"definition": "purchase", "variables": {"supplier": "Acme", "amount": 10, **variables}}
        return database.engine.instance(database.ann.api.post("requests/", body, 201)["id"])

    def do(instance, node, actor, **answers):
        instance.complete_task(node, answers, actor)
        database.work()

    database.ask, database.do = ask, do
    return database
