"""A number keeps every digit from the form to the pages and the exports."""

import csv
import io
import json
from datetime import date
from decimal import Decimal
from importlib import import_module

import pytest
from django.apps import apps

from tests.monitor.pages import Page, page_of
from workflow_engine.runtime.maintenance import search
from workflow_engine.store.models import Incident, Variable

LEDGER = """
id: ledger
nodes:
  - {id: enter, kind: user_task, form: [{name: amount, type: number}]}
  - {id: large, kind: exclusive_gateway}
  - {id: tell, kind: intent_task, inputs: {sums: "=[amount]"}}
  - {id: review, kind: user_task, inputs: {amount: =amount}}
  - {id: book, kind: service_task, handler: book, inputs: {amount: =amount}, accept: result = amount}
edges:
  - enter -> large
  - {source: large, target: tell, condition: amount != 0}
  - tell -> review -> book
"""
LONG = "12345678901234567.89"


@pytest.mark.parametrize("typed", [LONG, "0.12345678901234567891", "0.00000001", "-" + "9" * 30])
def test_every_digit_is_shown_exported_and_found(database, operator, typed):
    database.handle("book", lambda task: 1)
    instance = database.start(LEDGER, "a")
    operator.post(f"/tasks/{instance.tasks()[0].id}/complete/", {"field-amount": typed})
    assert f"Amount {typed}" in Page(operator, f"/tasks/{instance.tasks()[0].id}/").text()
    instance.complete_task("review")
    database.work()

    overview = page_of(operator, instance)
    assert overview.rows("variables")[0][:2] == ["amount", typed]
    assert f'{{"sums": [{typed}]}}' in overview.text("outputs")
    assert f"result is 1, but amount is {typed}" in overview.text("problems")
    assert f'{{"amount": {typed}}}' in page_of(operator, instance, node="book").text("attempts")
    assert f"amount = {typed}" in page_of(operator, instance, tab="why").text("choices")
    assert f"amount was set to {typed}" in page_of(operator, instance, tab="history").text()
    assert f"sums = [{typed}]" in Page(operator, "/monitor/intents/").text()
    assert overview.dialog("Edit amount").values["value"] == typed

    exported = b"".join(operator.get("/monitor/instances.csv").streaming_content).decode("utf-8-sig")
    assert next(csv.DictReader(io.StringIO(exported)))["variables"] == f'{{"amount": {typed}}}'
    record = operator.get(overview.part("more-record").get("href")).content
    assert json.loads(record, parse_float=Decimal)["variables"]["amount"]["value"] == Decimal(typed)

    for asked, found in [(typed, 1), (Decimal(typed), 1), (f"{Decimal(typed):e}", 1), (typed[:-1] + "7", 0)]:
        assert search.instances(text=asked).count() == found, asked


def test_python_gets_floats_unless_it_asks(world):
    world.handle("book")
    instance = world.start(
        "{id: b, nodes: [{id: b, kind: service_task, handler: book}]}", amount=Decimal(LONG)
    )
    [task] = world.calls
    assert type(task.inputs["amount"]) is type(instance.get_variable("amount")) is float
    assert task.exact_inputs == {"amount": Decimal(LONG)}


def test_columns_of_format_1_are_derived_again(database):
    source = "{id: b, nodes: [{id: b, kind: script_task, expression: 1 / 0}]}"
    database.start(source, long=Decimal(LONG), small=1e-8, word="e-mail")
    cause = Incident.objects.get().cause
    Incident.objects.update(cause="coarser")
    for name, text in [("long", "12345678901234568"), ("small", "1e-08")]:
        Variable.objects.filter(id=name).update(text=text)
    for operation in import_module(
        "workflow_engine.migrations.0005_causes_and_long_numbers"
    ).Migration.operations:
        operation.code(apps, None)
    assert set(Variable.objects.values_list("text", flat=True)) == {LONG, "0.00000001", "e-mail"}
    assert Incident.objects.get().cause == cause


def test_a_long_number_in_a_record_is_edited_as_a_number(database, operator):
    bill = {"sums": [Decimal(LONG)], "on": date(2030, 1, 31), "by": "Kim"}
    instance = database.start(LEDGER, "a", bill=bill)
    before = instance.variables()["bill"].exact
    dialog = page_of(operator, instance).dialog("Edit bill")
    assert json.loads(dialog.values["value"], parse_float=Decimal)["sums"] == bill["sums"]
    assert dialog.submit(value=dialog.values["value"].replace("Kim", "Pat"))
    assert instance.variables()["bill"].exact == before | {"by": "Pat"}
