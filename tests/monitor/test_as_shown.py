"""An act is the one that was shown, takes what was typed, and keeps its reason."""

import json

import pytest

from tests.monitor.pages import ORDER, lose, page_of
from tests.monitor.pages import Page as InstancePage
from tests.monitor.test_batches import send
from tests.support.office import REVISED, Page, said, url
from workflow_engine.store.models import Batch, Instance

AGAIN = "Its effect happens again."
CHANGED = "has changed since this was opened"
PAYOUT = """
id: payout
nodes:
  - {id: check, kind: user_task}
  - {id: which, kind: exclusive_gateway}
  - {id: inner, kind: subprocess, nodes: [{id: step, kind: task}]}
  - {id: pay, label: Pay, %s}
  - {id: file, kind: user_task}
edges: [check -> which -> inner -> pay -> file]
"""
WRITE = """
id: write
nodes:
  - {id: write, kind: service_task, label: Write, handler: write, inputs: {n: =n}}
  - {id: read, kind: service_task, handler: read, verifies: write, inputs: {}, accept: result}
  - {id: wait, kind: user_task}
  - {id: tell, kind: task, inputs: {}, requires: [read]}
edges: [write -> read -> wait -> tell]
"""
ITEMS = """
id: items
nodes: [{id: ship, kind: service_task, label: Ship, handler: ship, for_each: {items: parcels, as: parcel}}]
"""


@pytest.fixture
def admin(client_as, office):
    return client_as("admin")


def audit(admin):
    return Page(admin.get(url("audit"))).rows("audit")


# Many at once


def test_a_migration_says_what_it_left_out_and_the_log_tells_it_from_a_dry_run(office, admin):
    kept, ended = (office.invoice(name, checked=True) for name in ("kept", "ended"))
    office.deploy(REVISED)
    page = Page(admin.get(url("migrate", "invoice"), {"version": 1}))
    send(admin, page, dry_run="1")
    ended.terminate("Void")
    begun = send(admin, page)
    office.work()
    assert kept.snapshot().definition_version == 2
    assert "Left out 1 of the 2 counted" in admin.get(begun["HX-Redirect"]).text
    lines = " ".join(audit(admin))
    assert "Began a dry run of migrating 2 instances to version 2" in lines
    assert "Began migrating 1 instance to version 2" in lines


def test_a_migration_spares_what_starts_after_the_count(office, admin):
    office.deploy(REVISED)
    counted = office.invoice("counted")
    page = Page(admin.get(url("migrate", "invoice"), {"from": 2, "to": 1}))
    later = office.invoice("later")
    send(admin, page, **{"map-review": "check"})
    office.work()
    assert [it.snapshot().definition_version for it in (counted, later)] == [1, 2]


@pytest.mark.parametrize("chosen", [{"state": "suspended"}, {"instance": ["held", "other"]}])
def test_a_batch_spares_what_has_come_to_match_since_the_count(office, admin, chosen):
    held, other = office.invoice("held"), office.invoice("other")
    held.suspend()
    page = Page(admin.get(url("new_batch"), chosen | {"action": "resume"}))
    assert page.all("//input[@checked]/@data-words") == ["Resume 1 instance"]
    other.suspend()
    send(admin, page)
    office.work()
    assert (held.state, other.state) == ("running", "suspended")


def test_an_ending_does_not_take_one_instance_for_another(office, admin):
    held, other = office.invoice("held"), office.invoice("other")
    held.suspend()
    page = Page(admin.get(url("new_batch"), {"state": "suspended", "action": "terminate"}))
    held.resume(), other.suspend()
    assert "None of the instances that were counted" in said(send(admin, page, reason="Stale"))
    assert "no longer valid" in said(send(admin, page, reason="Stale", counted="other"))
    assert not Batch.objects.exists()


def test_a_batch_offers_no_retry_for_an_unknown_outcome(office, admin):
    office.invoice("doubt", checked=True, bank="silent")
    page = Page(admin.get(url("new_batch"), {"attention": "1"}))
    assert {"retry", "verify"} <= set(page.all("//input[@disabled]/@value"))


def test_a_batch_reads_a_value_as_declared_and_refuses_an_odd_new_name(office, admin):
    invoice = office.invoice("a", **{"order-id": 1})
    page = Page(admin.get(url("new_batch"), {"instance": "a", "action": "set_variables"}))
    assert "There is no variable 'bad name!'" in said(send(admin, page, name="bad name!", value="1"))
    for name, value in {"bank": "500", "amount": "1 250,5", "order-id": "2", "credit limit": "3"}.items():
        send(admin, page, name=name, value=value)
    office.work()
    assert invoice.snapshot().variables == {"bank": "500", "amount": 1250.5, "order-id": 2, "credit limit": 3}


def test_a_purge_spells_out_its_date_and_removes_what_it_counted(office, admin):
    office.invoice("old").terminate("Void")
    office.invoice("untold", checked=True).terminate("Its intent is open")
    cutoff = office.clock()
    office.clock.advance("5m")
    office.invoice("young").terminate("Void")
    office.clock.advance("2m")
    page = Page(admin.post(url("preview_purge"), {"age": "6m"}))
    assert f"ended before {cutoff:%Y-%m-%d %H}:01:00 UTC , which is 6 min ago" in page.texts("//form")[0]
    office.clock.advance("1h")
    office.engine.acknowledge(office.engine.instance("untold").intents()[0].id)
    [form] = page.all("//form")
    for _ in range(2):
        assert (
            admin.post(form.get("hx-post"), dict(form.form_values()) | {"reason": "Asked"}).status_code == 204
        )
    assert set(Instance.objects.values_list("id", flat=True)) == {"untold", "young"}
    [line] = [line for line in audit(admin) if "Purged" in line]
    assert "Purged 1 instance that ended before" in line and line.endswith("Asked")


def test_an_unpause_says_what_still_holds_the_calls(office, admin):
    office.engine.pause(handler="bank.pay")
    office.engine.pause(process="invoice")
    office.invoice("a", checked=True)
    held = "The process invoice is paused too, and still holds 1 call."
    assert held in admin.get(url("ask_to_pause"), {"lift": "", "handler": "bank.pay"}).text
    assert said(admin.post(url("unpause") + "?handler=bank.pay")) == f"Unpaused. {held}"
    assert (
        said(admin.post(url("unpause") + "?process=invoice")) == "Unpaused. Workers can take 1 queued call."
    )


def test_the_list_finds_a_node_by_the_label_that_it_shows(office, admin):
    office.invoice("open"), office.invoice("paid", checked=True)
    for node in ("check", "Check invoice", " check  INVOICE"):
        assert Page(admin.get(url("instances"), {"node": node})).texts("//tbody//th") == ["open"]
        assert Page(admin.get(url("new_batch"), {"node": node})).texts("//h1") == ["Act on 1 instance"]


# One instance


@pytest.mark.parametrize("kind", ["kind: service_task, handler: pay", "kind: call_activity, process: child"])
@pytest.mark.parametrize("act", ["Add a token…", "Move a token…"])
def test_a_token_that_would_repeat_an_effect_gets_the_warning(database, operator, kind, act):
    database.handle("pay")
    database.deploy("id: child\nnodes: [{id: pay, kind: service_task, handler: pay}]")
    instance = database.start(PAYOUT % kind)
    assert not page_of(operator, instance).dialog(act).form.xpath(".//@data-warning")
    instance.complete_task("check")
    database.work()

    dialog = page_of(operator, instance).dialog(act)
    warned = {it.get("value"): it.get("data-warning") for it in dialog.form.xpath(".//*[@data-warning]")}
    assert {id_ for id_, text in warned.items() if "later" not in text} == {"which", "inner", "step", "pay"}
    assert set(warned) == {"check", "which", "inner", "step", "pay"}
    assert not dialog.submit(target="which")
    assert "“Pay” has run already" in dialog.text and AGAIN in dialog.text
    assert dialog.submit()
    database.work()
    assert len(database.calls) == 2


def test_a_move_into_a_subprocess_that_runs_twice_says_which_tokens_can_go(database, operator):
    steps = "[{id: check, kind: user_task}, {id: sign, kind: user_task}], edges: [check -> sign]"
    each = f"{{id: each, kind: subprocess, for_each: {{count: 2}}, nodes: {steps}}}"
    instance = database.start(f"id: twice\nnodes: [{each}]")
    dialog = page_of(operator, instance).dialog("Move a token…")
    tokens = {it.text: it.get("value") for it in dialog.form.xpath(".//select[@name='source']/option")}

    assert not dialog.submit(source=tokens["each, all items"], target="sign")
    assert "Move a token that is inside one of them" in dialog.text
    assert dialog.submit(source=tokens["check, item 2"], target="sign")
    assert sorted(task.node_id for task in instance.tasks()) == ["check", "sign"]


def test_two_who_each_mean_to_repeat_an_effect_once_do_not_repeat_it_twice(database, operator):
    database.handle("pay")
    instance = database.start(PAYOUT % "kind: service_task, handler: pay")
    instance.complete_task("check")
    database.work()
    first, second = (page_of(operator, instance).dialog("Add a token…") for _ in range(2))
    [warning] = first.form.xpath(".//*[@value='pay']/@data-warning")
    assert first.submit(target="pay", warning=warning)
    assert not second.submit(target="pay", warning=warning)
    database.work()
    assert (CHANGED in second.text, len(database.calls)) == (True, 2)
    assert second.submit()


def test_an_ending_asks_again_about_what_it_had_not_shown(database, operator):
    instance = database.start(ORDER, amount=5000)
    dialog = page_of(operator, instance).dialog("Terminate")
    instance.complete_task("approve")
    database.engine.jobs.fetch(["ship"], "outside")
    assert not dialog.submit(reason="Void")
    assert CHANGED in dialog.text and "1 call in flight will be unknown" in dialog.text
    assert "Complete" not in page_of(operator, instance).buttons()
    assert dialog.submit()
    assert instance.state == "terminated"


def test_an_instance_whose_counts_keep_changing_can_be_stopped(database, operator):
    instance = database.start(ITEMS, parcels=[1, 2, 3])
    database.engine.jobs.fetch(["ship"], "outside", limit=1)
    dialog = page_of(operator, instance).dialog("Terminate")
    for closes in (False, True):
        database.engine.jobs.fetch(["ship"], "outside", limit=1)
        assert dialog.submit(reason="Void") is closes


@pytest.fixture
def stale(database):
    database.handle("write")
    database.handle("read", lambda task: True, effect="none")
    instance = database.start(WRITE, n=1)
    instance.set_variable("n", 2)
    instance.complete_task("wait")
    database.work()
    return instance


def test_a_stale_card_leads_with_what_helps(stale, operator):
    assert list(page_of(operator, stale).buttons("problems")) == ["Rerun", "Waive"]


def test_a_rerun_is_of_the_attempt_that_was_shown(database, stale, operator):
    dialog = page_of(operator, stale, node="write").dialog("Rerun", "element")
    assert "This applies to attempt 1 of Write" in dialog.text
    stale.add_token("wait")
    stale.rerun("write")
    database.work()
    stale.set_variable("n", 3)
    assert not dialog.submit()
    assert CHANGED in dialog.text and "attempt 2 of Write" in dialog.text
    assert len(database.called("write")) == 2


def test_a_timer_that_has_fired_meanwhile_is_not_fired_again(database, operator):
    instance = database.start(
        "id: t\nnodes:\n- {id: t, kind: user_task}\n- {id: nudge, kind: task}\n"
        "- {id: b, kind: boundary, attached_to: t, interrupting: false, timer: {cycle: R/PT1H}}\n"
        "edges: [b -> nudge]"
    )
    dialog = page_of(operator, instance).dialog("Fire now")
    database.advance("1h")
    assert not dialog.submit()
    assert CHANGED in dialog.text


def test_a_message_that_someone_else_has_sent_meanwhile_is_not_sent_again(database, operator):
    database.handle("ship")
    instance = database.start(ORDER, amount=1)
    first, second = (page_of(operator, instance).dialog("Send") for _ in range(2))
    assert first.submit()
    database.work()
    assert not second.submit()
    assert "nothing was sent" in second.text


def test_no_repair_is_offered_that_would_be_refused(database, operator):
    database.handle("ship", lose)
    instance = database.start(ORDER, amount=1)
    assert "Migrate to another version…" not in page_of(operator, instance).buttons()
    offered = {
        node: [name for name in page_of(operator, instance, node=node).buttons("element") if "here" in name]
        for node in ("start", "late", "paid", "approve")
    }
    assert offered == {
        "start": [],
        "late": [],
        "paid": [],
        "approve": ["Move a token here…", "Add a token here…"],
    }


def test_no_move_is_offered_if_no_node_can_take_the_token(database, operator):
    database.handle("ship", lose)
    instance = database.start("id: one\nnodes: [{id: ship, kind: service_task, handler: ship}]")
    offered = page_of(operator, instance, node="ship").buttons()
    assert {"Cancel a token…", "Cancel its token…"} <= set(offered)
    assert not {"Move a token…", "Move its token…"} & set(offered)

    instance.settle(instance.stages()["ship"].attempts[0].id, "failed", "Nothing was shipped")
    assert {"Move a token…", "Move its token…"} <= set(page_of(operator, instance, node="ship").buttons())


def test_the_cards_of_two_items_name_them(database, operator):
    database.handle("ship", lose)
    page = page_of(operator, database.start(ITEMS, parcels=["A-1", "B-2"]))
    for number, parcel in enumerate(["A-1", "B-2"], 1):
        assert f"The outcome of Ship (item {number}) is unknown" in page.text("problems")
        assert f'parcel "{parcel}"' in page.text("problems")


DECLARED = """
id: declared
variables:
  - {name: amount, type: number}
  - {name: code, type: string}
  - {name: day, type: date}
  - {name: address, type: object}
nodes: [{id: t, kind: user_task}]
"""


@pytest.mark.parametrize(
    ("name", "held", "typed", "saved"),
    [
        ("amount", "many", "500", 500),
        ("amount", "500", None, 500),
        ("amount", "007", None, "007"),
        ("code", 7, "500", "500"),
        ("code", None, None, None),
        ("day", None, "31 Jan 2030", {"$date": "2030-01-31"}),
        ("address", None, None, None),
        ("address", None, '{"a": 1}', {"a": 1}),
    ],
)
def test_a_variable_is_saved_as_it_is_declared(database, operator, name, held, typed, saved):
    instance = database.start(DECLARED, **{name: held})
    assert page_of(operator, instance).dialog(f"Edit {name}").submit(**{"value": typed} if typed else {})
    assert json.dumps(instance.variables()[name].exact) == json.dumps(saved)


def test_a_new_variable_is_read_as_it_looks_and_needs_a_plain_name(database, operator):
    instance = database.start(DECLARED)
    dialog = page_of(operator, instance).dialog("Add a variable")
    assert not dialog.submit(name="bad name!", value="500")
    assert dialog.submit(name="limit")
    assert instance.get_variable("limit") == 500


# Reasons


def test_every_act_keeps_its_reason(office, admin, user_with):
    engine, task = office.engine, office.invoice("a").tasks()[0].id
    created = engine.create("invoice", "b", {"amount": 1}, "ann", reason="Why 1")
    assert page_of(admin, created).dialog("Start with a reason…").submit(reason="Why 2")
    engine.start("invoice", "c", {"amount": 1}, "ann", reason="Why 3")
    engine.create("invoice", "d").start({"amount": 1}, "ann", reason="Why 4")
    admin.post(url("interlock_tasks:claim", task), {"reason": "Why 5"})
    admin.post(url("interlock_tasks:release", task), {"reason": "Why 6"})
    other = user_with("operator").username
    admin.post(url("interlock_tasks:reassign", task), {"assignee": other, "reason": "Why 7"})
    engine.complete_task(task, {"approved": True}, other, reason="Why 8")
    office.work()
    admin.post(url("acknowledge", engine.instance("a").intents()[0].id), {"reason": "Why 9"})
    admin.post(url("cancel_batch", engine.batches.create("suspend", ["a"]).id), {"reason": "Why 10"})
    created.terminate("Why 11", "ann")
    exported = created.export()
    office.clock.advance("1s")
    engine.purge(0, actor="ann", reason="Why 12")
    engine.restore(exported, "ann", reason="Why 13")
    kept = {line.rpartition(" Why ")[2] for line in audit(admin)}
    assert kept >= set(map(str, range(1, 14)))
    history = InstancePage(admin, url("instance", "a"), tab="history").text()
    assert all(f"Why {number}" in history for number in range(5, 10))
