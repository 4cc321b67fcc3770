"""Processes for the tests of the pages about many instances, and ways to read those pages."""

import json
from importlib import import_module

import pytest
from django.urls import reverse
from lxml import html

from workflow_engine import TaskRefused, WorkflowEngine

INVOICE = """
id: invoice
name: Pay invoice
variables:
  - {name: amount, type: number, required: true}
  - {name: bank, type: string, default_value: open}
nodes:
  - {id: start, kind: start}
  - id: check
    kind: user_task
    label: Check invoice
    description: Compare it with the order.
    groups: [clerks]
    due: 2d
    inputs: {amount: =amount}
    form:
      - {name: approved, type: boolean, required: true}
      - {name: to_pay, type: number, min: 0, max: 5000, default: =amount * 0.98}
      - {name: comment, type: long_text}
  - {id: pay, kind: service_task, label: Pay, handler: bank.pay, inputs: {bank: =bank}}
  - {id: tell, kind: intent_task, label: Tell supplier, inputs: {items: =amount}}
  - {id: receipt, kind: catch, message: receipt}
  - {id: end, kind: end}
edges: [start -> check -> pay -> tell -> receipt -> end]
"""
REVISED = INVOICE.replace("check", "review").replace("Check invoice", "Review invoice")


def pay(task):
    if task.inputs["bank"] == "closed":
        raise TaskRefused("The bank is closed", retry=False)
    if task.inputs["bank"] == "silent":
        raise TimeoutError


@pytest.fixture
def office(database, monkeypatch):
    """The pages' engine is the test's, with its clock."""
    import_module("workflow_engine.api.http.routes")  # loaded later, it would keep this engine for good
    monkeypatch.setattr(WorkflowEngine, "durable", lambda: database.engine)
    database.handle("bank.pay", pay)
    database.deploy(INVOICE)

    def invoice(id, *, checked=False, **variables):
        instance = database.engine.start("invoice", id, {"amount": 100, **variables})
        if checked:
            instance.complete_task("check", {"approved": True})
            database.work()
        return instance

    database.invoice = invoice
    return database


def url(name, *arguments):
    return reverse(name if ":" in name else f"interlock_monitor:{name}", args=arguments)


class Page:
    def __init__(self, response):
        assert response.status_code == 200, response.text
        self.root = html.fromstring(response.text)

    def all(self, path):
        return self.root.xpath(path)

    def texts(self, path):
        return [" ".join(" ".join(found.itertext()).split()) for found in self.all(path)]

    def text(self, id):
        """Empty if there is no such element."""
        return " ".join(self.texts(f"//*[@id='{id}']"))

    def rows(self, id):
        return self.texts(f"//*[@id='{id}']/*")

    def marks(self):
        return json.loads(self.all("//process-diagram/@marks")[0])


def said(response):
    """The toast or the refusal that a page would show."""
    if response.status_code == 204:
        return json.loads(response["HX-Trigger"])["toast"]["message"]
    return response.json()["detail"]
