"""The pages of messages, intents, the audit log and retention."""

import pytest

from monitor import audit
from tests.support.office import INVOICE, Page, said, url
from workflow_engine.store.models import Instance

TWO_RECEIPTS = """
id: two
nodes:
  - {id: start, kind: start}
  - {id: one, kind: catch, message: {name: receipt, key: '"one"'}}
  - {id: two, kind: catch, message: {name: receipt, key: '"two"'}}
edges: [start -> one, start -> two]
"""


@pytest.fixture
def admin(client_as):
    return client_as("admin")


@pytest.mark.parametrize(
    ("name", "key", "fate"),
    [
        ("receipt", "inv-0042", "Delivered Reached inv-0042"),
        ("receipt", "INV 42", "Waiting Nearest: inv-0042 waits for the key “inv-0042”, not “INV 42”."),
        ("receipt", "inv-0042x", "Nearest: inv-0042 waits for the key “inv-0042”"),
        ("reciept", "inv-0042", "Nearest: inv-0042 waits for “receipt”, not “reciept”."),
        ("receipt", "early", "Nearest: early has this key as its id. It is running, and waits for no such"),
        ("parcel", "zzz", "Waiting Nothing like it is awaited."),
    ],
)
def test_a_message_shows_whom_it_reached_or_came_nearest_to(office, admin, name, key, fate):
    for other in ("inv-0041", "inv-0042", "inv-0043"):
        office.invoice(other, checked=True)
    office.invoice("early")
    assert said(admin.post(url("send"), {"name": name, "key": key})) == "The message is sent."
    office.work()
    [row] = Page(admin.get(url("messages"))).rows("messages")
    assert fate in row


def test_expired_and_ambiguous_messages_say_why(office, admin):
    office.engine.send_message("receipt", "late", {"sum": 5}, ttl="1m")
    office.advance("5m")
    office.invoice("late", checked=True)
    page = Page(admin.get(url("messages"), {"state": "expired"}))
    assert "late began to wait for it only after it had expired" in page.text("messages")
    [again] = page.all("//*[@id='messages']//@data-dialog")
    [form] = Page(admin.get(again)).all("//form")
    admin.post(url("send"), dict(form.form_values()))
    office.work()
    assert office.engine.instance("late").get_variable("sum") == 5

    office.engine.send_message("receipt")
    office.start(TWO_RECEIPTS)
    page = Page(admin.get(url("messages"), {"state": "ambiguous", "q": "receipt"}))
    assert "would have taken it with the key" in page.text("messages")
    assert "is ambiguous" in said(admin.post(url("send"), {"name": "receipt"}))


def test_a_signal_says_how_many_it_reached(office, admin):
    listener = office.start(
        "{id: ear, nodes: [{id: s, kind: start}, {id: c, kind: catch, signal: go}], edges: [s -> c]}"
    )
    signal = {"kind": "signal", "name": "go"}
    assert "must be a record" in said(admin.post(url("send"), signal | {"variables": "a=1"}))
    assert (
        said(admin.post(url("send"), signal | {"variables": '{"a": 1}'})) == "The signal reached 1 instance."
    )
    office.work()
    assert listener.get_variable("a") == 1


def test_an_intent_is_listed_until_it_is_acknowledged(office, admin):
    office.invoice("paid", checked=True)
    page = Page(admin.get(url("intents")))
    assert page.text("intents").startswith("Tell supplier paid items = 100")
    admin.post(page.all("//*[@id='intents']//@hx-post")[0])
    assert Page(admin.get(url("intents"))).rows("intents") == []
    assert len(Page(admin.get(url("intents"), {"state": "acknowledged"})).rows("intents")) == 1


def deeds(page):
    return [
        " | ".join(row.xpath(f"normalize-space(td[{n}])") for n in (2, 3, 4, 5))
        for row in page.all("//tbody/tr")
    ]


def test_the_audit_log_says_who_did_what_and_why(office, admin, monkeypatch):
    engine = office.engine
    acts = {
        "ann | Started | a | ": lambda: engine.start("invoice", "a", {"amount": 1}, actor="ann"),
        'bob | bank was changed from "open" to "closed" | a | Typo': lambda: engine.instance(
            "a"
        ).set_variables({"bank": "closed"}, actor="bob", reason="Typo"),
        'bob | amount was changed from 1 to 2; bank was changed from "closed" to null | a | ': lambda: (
            engine.instance("a").set_variables({"amount": 2, "bank": None}, actor="bob")
        ),
        "admin | Sent a message with the key k | receipt | Lost": lambda: admin.post(
            url("send"), {"name": "receipt", "key": "k", "reason": "Lost"}
        ),
        "admin | Sent a signal that reached 0 instances | go | Drill": lambda: admin.post(
            url("send"), {"kind": "signal", "name": "go", "reason": "Drill"}
        ),
        "bob | Paused | handler bank.pay | Down": lambda: engine.pause(
            handler="bank.pay", reason="Down", actor="bob"
        ),
        "admin | Unpaused | handler bank.pay | Up": lambda: admin.post(
            Page(admin.get(f"{url('ask_to_pause')}?lift&handler=bank.pay")).all("//form/@hx-post")[0],
            {"reason": "Up"},
        ),
        "ann | Check invoice was completed | a | ": lambda: engine.complete_task(
            engine.instance("a").tasks()[0].id, {"approved": True}, "ann", claim=True
        ),
        "cy | Published version 2 | invoice | Renamed": lambda: engine.publish(
            f"{INVOICE}version: b", "cy", "Renamed"
        ),
        "bob | Migrated from version 1 to version 2 | a | ": lambda: engine.instance("a").migrate(
            2, actor="bob"
        ),
        "ann | Terminated | a | <b>Void</b>": lambda: engine.instance("a").terminate("<b>Void</b>", "ann"),
    }
    for act in acts.values():
        office.clock.advance("1m")
        act()
    newest_first = [*reversed(acts), "Not named | Published version 1 | invoice | "]
    assert deeds(Page(admin.get(url("audit"), {"actor": "bob"}))) == [
        it for it in newest_first if "bob" in it
    ]

    monkeypatch.setattr(audit, "SIZE", 3)
    seen, older = [], [""]
    while older:
        page = Page(admin.get(url("audit") + older[0]))
        seen += deeds(page)
        older = page.all("//a[contains(., 'Older')]/@href")
    assert seen == newest_first


def test_a_purge_is_counted_first_and_spares_what_is_still_open(office, admin):
    office.invoice("void").terminate("A duplicate")
    office.invoice("untold", checked=True).terminate("Its intent is not acknowledged")
    office.invoice("in-doubt", checked=True, bank="silent").terminate("Its outcome is unknown")
    office.clock.advance("31d")
    assert "No instance" in admin.post(url("preview_purge"), {"age": "60d"}).text
    assert admin.post(url("purge"), {"age": "a while"}).status_code == 400
    assert Page(admin.post(url("preview_purge"), {"age": "30d"})).texts("//button") == ["Remove 1 instance"]
    assert Instance.objects.count() == 3
    admin.post(url("purge"), {"age": "30d"})
    assert set(Instance.objects.values_list("id", flat=True)) == {"untold", "in-doubt"}
    assert "Ended instances 2;" in Page(admin.get(url("retention"))).texts("//dl")[0]
