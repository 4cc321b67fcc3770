"""Forms where they meet evidence, changing variables, and completing several tasks at once."""

import pytest

from tests.forms.browsing import Tab, member
from tests.monitor.test_several_tasks import Sheet, values
from tests.support.engines import EXAMPLES
from workflow_engine import InvalidAnswers, ProcessDefinition
from workflow_engine.testing import Scenario

TOTAL = "{name: total, type: money, currency: EUR, read_only: true}"
APPROVAL = f"""
id: approval
variables: [{{name: total}}]
nodes:
  - id: approve
    kind: user_task
    groups: [staff]
    inputs: {{}}
    outputs: {{decision: =decision}}
    form: [{TOTAL}, {{name: decision, type: outcome, choices: [Approve, Reject]}}]
  - {{id: which, kind: exclusive_gateway}}
  - {{id: amend, kind: user_task}}
  - {{id: pay, kind: service_task, handler: pay, requires: [approve], inputs: {{total: =total}}}}
  - {{id: rejected, kind: end}}
edges:
  - approve -> which
  - {{source: which, target: amend, condition: decision = "Approve"}}
  - {{source: which, target: rejected, default: true}}
  - amend -> pay
"""
RECEIPT = "{name: items, type: table, columns: [{name: what, read_only: true}, {name: got, type: number}]}"
DESK, LAMP = {"what": "Desk"}, {"what": "Lamp"}


def euros(amount):
    return {"amount": amount, "currency": "EUR"}


def asking(form, keys=""):
    return f"id: ask\nnodes: [{{id: ask, kind: user_task, groups: [staff], {keys} form: [{form}]}}]"


def raised_after_approval(world, source=APPROVAL):
    world.handle("pay")
    instance = world.start(source, total=euros(5))
    instance.complete_task("approve", {"decision": "Approve"})
    instance.complete_task("amend", {"total": euros(5000)})
    world.work()
    return instance


@pytest.mark.parametrize(
    ("field", "is_asked_again"),
    [
        (TOTAL, True),
        ("{name: gross, type: number, read_only: true, default: =total.amount * 1.19}", True),
        ("{type: note, text: =total.amount}", True),
        ("{name: suggested, type: number, default: =total.amount}", False),
    ],
)
def test_an_approval_is_stale_once_what_its_form_showed_has_changed(memory, field, is_asked_again):
    instance = raised_after_approval(memory, APPROVAL.replace(TOTAL, field))
    assert [task.node_id for task in instance.tasks()] == ["approve"] * is_asked_again
    if is_asked_again:
        assert memory.calls == []
        instance.complete_task("approve", {"decision": "Approve"})
        memory.work()
    assert [call.inputs for call in memory.calls] == [{"total": euros(5000)}]


def test_an_approval_that_is_asked_again_and_refused_lets_nothing_go_ahead(world):
    instance = raised_after_approval(world, APPROVAL.replace("inputs: {}", "inputs: {total: =total}"))
    instance.complete_task("approve", {"decision": "Reject"})
    world.work()
    [incident] = instance.incidents()
    assert 'decision is "Reject", but the process has gone on with "Approve"' in incident.message
    assert world.calls == []
    instance.retry("approve")
    instance.complete_task("approve", {"decision": "Reject"})
    world.work()
    assert world.calls == []
    instance.set_variable("total", euros(6))
    instance.complete_task("approve", {"decision": "Approve"})
    world.work()
    assert [call.inputs for call in world.calls] == [{"total": euros(6)}]


def test_nobody_approves_an_amount_that_changed_after_their_page_showed_it(office, client_as):
    source = APPROVAL.replace("requires: [approve], ", "")
    ada, instance = member(client_as, "ada"), office.start(source, total=euros(5))
    tab, sheet = Tab.on(ada, instance), Sheet(ada, [instance, office.start(source, total=euros(7))])
    instance.set_variable("total", euros(5000))
    assert sheet.press("Approve").headers["HX-Refresh"] == "true"
    assert not tab.send("Approve")
    assert "has changed" in tab.notices() and "5,000.00 EUR" in tab.response.text
    instance.set_variable("unrelated", 1)
    assert tab.send("Approve")


@pytest.mark.parametrize("inputs", ["", "inputs: {other: 1},"])
def test_a_table_that_keeps_its_rows_loses_none(memory, inputs):
    instance = memory.start(asking(RECEIPT, inputs), items=[DESK])
    instance.set_variable("items", [DESK, LAMP])
    instance.complete_task("ask", {"items": [{"got": 1}, {"got": 0}]})
    assert instance.snapshot().variables == {"items": [DESK | {"got": 1}, LAMP | {"got": 0}]}


@pytest.mark.parametrize(
    ("default", "items"), [("", [DESK, "Lamp"]), ("", "Desk"), ("default: =items + 1,", [DESK])]
)
def test_a_table_whose_rows_cannot_be_read_does_not_replace_them(memory, default, items):
    instance = memory.start(asking(RECEIPT.replace("columns", f"{default} columns")), items=items)
    with pytest.raises(InvalidAnswers, match="cannot be evaluated"):
        instance.complete_task("ask", {})


def test_several_at_once_store_what_each_page_would(office, client_as):
    form = """{name: remark}, {name: waived, type: checkbox}, {name: done, type: outcome, choices: [Done]},
      {name: lines, type: table, min: 1, columns: [{name: what}]}"""
    source, earlier = asking(form, "inputs: {lines: =lines},"), {"remark": "Old", "waived": True}
    instances = [office.start(source, lines=[line], **earlier) for line in (DESK, LAMP)]
    assert Sheet(member(client_as, "ada"), instances).press("Done").status_code == 207
    assert values(instances, "lines") == [[DESK], [LAMP]]
    assert (values(instances, "remark"), values(instances, "waived")) == ([None] * 2, [False] * 2)


ITEMS = "{name: items, type: table, columns: [{name: price, type: number}]}"
SUM = "{name: total, type: number, read_only: true, default: =sum(items.price)"


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ("{name: quote, required: true, show_if: sum(items.price) > 100}", "quote"),
        (SUM + "}, {name: quote, required: true, show_if: total > 100}", "quote"),
        (SUM + "}, {name: quote, required: =total > 100}", "quote"),
        (SUM + ", check: {rule: total <= 100}}", "total"),
    ],
)
def test_an_empty_cell_escapes_no_rule_about_the_sum(memory, fields, fault):
    rows = {"items": [{"price": 9000}, {}]}
    instance = memory.start(asking(f"{ITEMS}, {fields}"))
    with pytest.raises(InvalidAnswers) as refusal:
        instance.complete_task("ask", rows)
    assert list(refusal.value.errors) == [(fault,)]
    instance.complete_task("ask", {"items": []})
    unfinished = memory.start(asking(f"{ITEMS.replace('number', 'number, required: true')}, {fields}"))
    assert list(memory.engine.task_form_state(unfinished.tasks()[0].id, rows).errors) == [
        ("items", 1, "price")
    ]


@pytest.mark.parametrize(
    ("currency", "rule", "words"),
    [
        ("EUR", "amount > 1000", "Write amount.amount."),
        ("EUR", "amount = 0", "Write amount.amount."),
        ("[EUR, JPY]", "amount.amount > 1000", "1 EUR counts as much as 1 JPY"),
        ("[EUR, JPY]", 'amount.amount > 1000 or amount.currency != "EUR"', None),
        ("EUR", "amount != null and amount.amount > 1000", None),
    ],
)
def test_the_checks_notice_money_that_is_taken_for_a_number(memory, currency, rule, words):
    source = asking(f"{{name: amount, type: money, currency: {currency}}}, {{name: why, show_if: '{rule}'}}")
    found = [it.message for it in memory.engine.check(ProcessDefinition.from_yaml(source))]
    assert [words in message for message in found if "amount" in message] == [True] * bool(words)


def test_a_scenario_takes_the_purchase_to_its_payment_in_whole_cents(tmp_path):
    order = "supplier: Acme, cost_centre: '4100', urgent: false, approver: max, policy: true"
    items = "items: [{item: Cable, quantity: 1.5, price: 777.77}]"
    (path := tmp_path / "purchase.test.yaml").write_text(f"""
model: {EXAMPLES / "purchase.yaml"}
mocks: {{pay: {{result: {{}}}}}}
steps:
  - {{start: {{actor: rita, variables: {{{order}, {items}, contact: a@b.example}}}}, refused: quote}}
  - start: {{actor: rita, variables: {{{order}, {items}, quote: quote.pdf}}}}
  - expect: {{variables: {{contact: null, total: {{amount: 1166.66, currency: EUR}}}}}}
  - complete: {{element: first, actor: max, variables: {{decision: approve}}}}
  - complete: {{element: second, actor: fay, variables: {{decision: approve}}}}
  - complete:
      element: receive
      actor: rita
      variables: {{delivered_at: "2030-01-05T10:00+01:00", invoice: invoice.pdf, invoiced: 1166.66}}
  - expect: {{outcome: Paid, inputs: {{pay: {{amount: 1166.66}}}}}}
""")
    [scenario] = Scenario.load(path)
    scenario.run()


def test_a_file_whose_priority_calls_java_still_runs(memory):
    definition = ProcessDefinition.from_bpmn("""
<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:c="http://camunda.org/schema/1.0/bpmn">
  <process id="p" isExecutable="true"><userTask id="ask" c:priority="${rules.rank()}"/></process>
</definitions>""")
    assert any(
        "priority `${rules.rank()}` is ignored" in it.message for it in memory.engine.check(definition)
    )
    memory.engine.deploy(definition)
    assert memory.engine.start("p").tasks()[0].priority == 50
