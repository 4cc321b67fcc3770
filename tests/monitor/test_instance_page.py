"""What the instance page shows."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.monitor.pages import ORDER, Page, lose, page_of, refuse, words
from workflow_engine import BpmnError, ProcessState
from workflow_engine.core.state.lifecycle import TRANSITIONS
from workflow_engine.queries.instance import cache, sampling
from workflow_engine.runtime.transactions import reading

TABS = ("overview", "why", "activities", "variables", "history")


@pytest.fixture
def lost(database):
    """The write's response was lost, and so was that of the read that should verify it."""
    database.handle("records.validate", lambda task: {"matches": 1, "allowed": True}, effect="none")
    database.handle("records.write", lose)
    database.handle("records.read", lose, effect="none")
    return database.start("record-update", "lost", record_id="7", status="open", recipient="a@example.com")


@pytest.mark.parametrize(
    ("operations", "state", "buttons"),
    [
        ((), "created", ["Start", "Terminate", "Fail"]),
        (("start",), "running", ["Suspend", "Complete", "Terminate", "Fail"]),
        (("start", "suspend"), "suspended", ["Resume", "Terminate", "Fail"]),
        (("start", "complete"), "completed", []),
        (("terminate",), "terminated", []),
        (("fail",), "failed", []),
    ],
)
def test_the_state_is_lit_and_its_guards_give_the_buttons(database, client_as, operations, state, buttons):
    instance = database.engine.create(database.deploy(ORDER), variables={"amount": 5000})
    for operation in operations:
        getattr(instance, operation)()
    page = page_of(client_as("operator"), instance)
    assert page.root.xpath("//*[@data-state][@aria-current]/@data-state") == [state]
    assert list(page.buttons("operations")) == buttons
    assert list(page_of(client_as("analyst"), instance).buttons()) == ["Start"] * (state == "created")
    for tab in TABS:
        assert page_of(client_as("viewer"), instance, tab=tab).buttons() == {}


def test_the_statechart_has_every_state_and_operation(database, operator):
    page = page_of(operator, database.start(ORDER, amount=5000))
    assert set(page.root.xpath("//@data-state")) == set(ProcessState)
    assert {words(arrow) for arrow in page.root.find_class("statechart-arrow")} == set(TRANSITIONS)


@pytest.mark.parametrize("id_", ["2030/07/a.b", "订单 №1", "a?b#c%20&d", "x/", "<b>\"'", "instances.csv"])
def test_any_id_leads_from_the_list_to_its_page_and_its_actions(database, operator, id_):
    instance = database.start(ORDER, id_, amount=5000)
    page = Page(operator, "/monitor/instances/").link(id_)
    assert words(page.root.find(".//h1")) == id_
    assert page.click("Suspend").status_code == 204
    assert instance.state == "suspended"
    assert operator.get(page.part("more-record").get("href")).json()["instance_id"] == id_


def test_an_unknown_id_is_not_found(database, operator):
    for id_ in ("nothing", "nul%00"):
        assert operator.get(f"/monitor/instances/{id_}/").status_code == 404


def test_the_diagram_marks_the_path_taken_and_the_tokens(database, operator):
    page = page_of(operator, database.start(ORDER, amount=5000))
    assert page.marks()["big"]["looks"] == ["passed"]
    assert "small" not in page.marks()
    assert page.badges() == {"approve": ["1"]}
    assert 'id="approve"' in operator.get(page.part("diagram").get("src")).text


def test_an_unknown_write_is_marked_explained_and_offers_only_what_is_allowed(lost, operator):
    page = page_of(operator, lost)
    assert page.badges() == {
        "write": ["Unknown"],
        "verify": ["1", "Failed"],
        "authorise": ["1"],
        "notify": ["Blocked"],
    }
    assert [row[:2] for row in page.rows("stages")][:2] == [
        ["Validate input", "Succeeded"],
        ["Write record", "Unknown"],
    ]
    sentence = "Intend to notify waits for Verify result: the outcome of attempt 1 of Write record is unknown"
    assert sentence in page.text("blocked")
    offered = {action.name for held in lost.blocked() for action in held.actions} - {"complete"}
    assert {re.search(r"act/(\w+)", url)[1] for url in page.buttons("blocked").values()} == offered
    assert not [name for name in page.buttons() if name.startswith(("Retry", "Rerun", "Complete"))]
    assert "The token left Write record without a result" in page.link("History").text()
    assert 'raise ConnectionError("The line dropped")' in page.text("problems")


@pytest.mark.parametrize("card", ["attempt-3", "problems", "blocked"])
def test_each_card_can_verify_again(database, lost, operator, card):
    assert page_of(operator, lost).click("Verify again", card).status_code == 204
    database.work()
    assert (len(database.called("records.read")), len(database.called("records.write"))) == (2, 1)


def test_verifying_again_can_be_given_a_reason(lost, operator):
    page = page_of(operator, lost)
    [name] = [name for name in page.buttons("more") if name.startswith("Verify")]
    assert page.dialog(name).submit(reason="It is back")
    assert [e.data["reason"] for e in lost.events() if e.type == "stage.retried"] == ["It is back"]


def test_an_ended_instance_still_offers_to_settle(lost, operator):
    lost.terminate("Given up")
    page = page_of(operator, lost)
    assert list(page.buttons()) == ["Settle", "Waive"]
    assert "Given up" in page.text("top")


def test_stale_evidence_is_marked(lost, operator):
    lost.set_variable("status", "closed")
    assert "Stale" in page_of(operator, lost).badges()["validate"]


def test_a_discrepancy_shows_both_values(database, lost, operator):
    database.handle("records.read", lambda task: {"id": "7", "status": "archived"}, effect="none")
    lost.verify("write")
    database.work()
    compared = dict(page_of(operator, lost).rows("problems"))
    assert (compared["result.status"], compared["attempt.inputs.status"]) == ('"archived"', '"open"')


def test_compensated_steps_are_marked(database, operator):
    def decline(task):
        raise BpmnError("DECLINED")

    for name in ("book_flight", "book_hotel", "cancel_flight", "cancel_hotel"):
        database.handle(f"trip.{name}")
    database.handle("trip.charge", decline)
    page = page_of(operator, database.start("trip"))
    assert page.badges() == {"flight": ["Compensated"], "hotel": ["Compensated"], "charge": ["Failed"]}
    assert page.rows("outputs")[0][:2] == ["not_booked", '"not booked"']
    history = page.link("History").text("panel-history")
    assert history.index("flight was compensated") < history.index("hotel was compensated")


def test_the_timeline_shows_the_instance_as_it_stood_after_each_command(database, operator):
    database.handle("ship", refuse)
    instance, seen = database.start(ORDER, amount=5000), []

    def look(**query):
        page = page_of(operator, instance, **query)
        values = [row[:2] for row in page.rows("variables")]
        return page.marks(), page.root.xpath("//*[@data-state][@aria-current]/@data-state"), values

    for act in (
        instance.suspend,
        lambda: instance.set_variables({"amount": 7, "note": "Cheaper"}),
        instance.resume,
        lambda: instance.complete_task("approve"),
        database.work,
        lambda: instance.move_token("ship", "paid"),
        instance.terminate,
    ):
        act()
        seen.append((instance.snapshot().last_event, look()))
    assert [(number, look(at=number)) for number, _ in seen] == seen
    assert page_of(operator, instance, at=seen[0][0]).buttons() == {}


def test_the_timeline_shows_the_version_of_that_time(database, operator):
    instance = database.start(ORDER, amount=5000)
    before = instance.snapshot().last_event
    database.deploy(ORDER.replace("approve", "sign"))
    instance.migrate(2, {"approve": "sign"})
    then, now = page_of(operator, instance, at=before), page_of(operator, instance)
    assert (then.part("diagram").get("src")[-9:], then.badges()) == ("version=1", {"approve": ["1"]})
    assert (now.part("diagram").get("src")[-9:], now.badges()) == ("version=2", {"sign": ["1"]})


def test_variables_have_their_history_and_say_what_is_missing(database, operator):
    instance = database.engine.create(database.deploy(ORDER))
    assert page_of(operator, instance).rows("variables")[0][:2] == ["amount", "To be filled in"]
    instance.set_variable("amount", 5, actor="clerk")
    instance.set_variable("items", "<script>alert(1)</script>")
    page = page_of(operator, instance, tab="variables")
    assert re.search("Version 2 5 .* clerk Version 1 null", page.text("variables"))
    assert "<script>alert(1)</script>" in page.text("variables")


def test_why_shows_the_conditions_and_the_missed_message(database, operator):
    database.handle("ship")
    instance = database.start(ORDER, "order-1", amount=20)
    database.engine.send_message("payed", "order-1")
    page = page_of(operator, instance, tab="why")
    assert "Paid waits for the message 'paid' with the key 'order-1'" in page.text("waits")
    assert page.rows("choices") == [
        ["Approve", "amount > 1000", "false for amount = 20"],
        ["Taken: Ship", "Otherwise", ""],
    ]
    assert "Paid waits for 'paid', not 'payed'" in page.text("messages")


def test_a_decision_shows_its_matched_rule(database, operator):
    database.engine.publish(
        "id: discount\nhit_policy: first\ninputs: [{expression: amount, label: Total, type: number}]\n"
        "outputs: [{name: rate}]\nrules: [{when: ['> 100'], then: [5]}, {when: ['-'], then: [1]}]"
    )
    source = "id: p\nnodes: [{id: price, kind: business_rule_task, decision: discount}]"
    page = page_of(operator, database.start(source, amount=20), tab="why")
    assert [row[0] for row in page.rows("decisions")] == ["Total", "Rule 2 matched"]
    assert page.part("decisions").xpath(".//a/@href")[0].endswith("discount/?version=1&rules=2")


def test_parents_and_children_link_to_each_other(database, operator):
    database.deploy(ORDER)
    parent = database.start("id: p\nnodes: [{id: c, kind: call_activity, process: order}]", "p", amount=5000)
    child = page_of(operator, parent).link(parent.children()[0].id)
    assert "Approve waits for someone" in child.text("waits")
    assert "waits for the called instance" in child.link("p").text("waits")


def test_many_items_cost_no_more_queries_and_the_stuck_ones_come_first(database, operator):
    database.handle("pack", lambda task: task.inputs["n"] % 2 or refuse(task), effect="none", inline=True)
    source = "id: m\nnodes: [{id: pack, kind: service_task, handler: pack, for_each: {count: size, as: n}}]"
    costs = []
    for size in (2, 80, 240):
        instance = database.start(source, size=size)
        with CaptureQueriesContext(connection) as queries:
            pages = [page_of(operator, instance, tab=tab) for tab in TABS]
        costs.append(len(queries))
    assert costs[1] == costs[2]
    overview, _, tree, *_ = pages
    assert "And 110 more" in overview.text("problems")
    assert "120 of 240 done, 120 stuck" in tree.rows("panel-activities")[0][0]
    items = tree.link("Show all 240")
    assert items.rows("panel-activities")[0][:2] == ["Item 2", "Incident"]
    assert items.link("Next").rows("panel-activities")[0][0] == "Item 102"
    assert "Retry all" in page_of(operator, instance, node="pack").buttons("element")


CROWDED = """
id: crowded
nodes:
  - {id: check, kind: service_task, handler: check, inputs: {}, accept: result}
  - id: each
    kind: subprocess
    for_each: {count: 60, as: n}
    nodes:
      - {id: fork, kind: parallel_gateway}
      - {id: pack, kind: service_task, handler: pack, inputs: {n: =n}}
      - {id: sign, kind: user_task}
      - {id: late, kind: boundary, attached_to: sign, timer: 2d}
      - {id: join, kind: parallel_gateway}
    edges: [fork -> pack -> join, fork -> sign -> join]
  - {id: call, kind: call_activity, process: order, for_each: {count: 12}, inputs: {amount: 5000}}
edges: [check -> each, check -> call]
"""


def test_a_crowded_instance_is_sampled_and_shows_the_same(database, operator, monkeypatch):
    database.handle("check", lambda task: True)
    database.handle("pack", lambda task: (bool, refuse, lose)[task.inputs["n"] % 3](task))
    database.deploy(ORDER)
    instance = database.start(CROWDED)
    queries = [{"tab": tab} for tab in TABS] + [{"node": node} for node in ("check", "pack", "sign", "join")]

    def shown():
        cache._entry_for.cache_clear()
        pages = [page_of(operator, instance, **query) for query in queries]
        return [(page.text("main"), page.marks(), page.buttons()) for page in pages]

    whole = shown()
    monkeypatch.setattr(sampling, "SAMPLE_ABOVE", 20)
    assert shown() == whole
    context = database.engine.context
    *_, omitted = reading.read(context, instance.id, lambda run: sampling.sample_of(context, run))
    assert omitted.tokens


def test_history_pages_reach_back_to_the_first_event(database, operator):
    instance = database.start("id: m\nnodes: [{id: step, kind: task, for_each: {count: 110}}]")
    page, numbers = page_of(operator, instance, tab="history", all="yes"), []
    while page:
        numbers += [int(words(link)) for link in page.root.find_class("event-number")]
        page = page.link("Older")
    assert numbers == list(range(instance.snapshot().last_event, 0, -1))


@pytest.mark.parametrize("name", ["tab", "node", "at", "scope", "page", "until"])
def test_a_damaged_address_still_gives_the_page(lost, operator, name):
    for value in ("", "0", "-1", "²", "9" * 30, "99999", "nul\0", "write"):
        for tab in ("activities", "history"):
            assert page_of(operator, lost, **{"tab": tab, name: value}).has("diagram")


def test_an_element_without_a_name_is_called_by_its_kind(database, operator):
    database.start(
        """
        id: drawn
        nodes:
          - {id: start, kind: start}
          - {id: Gateway_0tpf3zt, kind: exclusive_gateway}
          - {id: end, kind: end}
        edges: [start -> Gateway_0tpf3zt, {source: Gateway_0tpf3zt, target: end, condition: amount > 1}]
        """,
        "drawn-1",
        amount=0,
    )
    problems = Page(operator, "/monitor/instances/drawn-1/").text("problems")
    assert "Exclusive gateway has no way out" in problems
    assert "No condition is true for amount = 0" in problems
    assert "Gateway_0tpf3zt" not in problems
