"""A message that missed is found, sent again with its data or discarded, and then gone."""

from datetime import date

import pytest

from tests.monitor.pages import page_of
from tests.support.office import Page, said, url
from workflow_engine import NotFound, WorkflowError

ORDER = """
id: order
variables: [{name: ref, required: true}]
nodes: [{id: paid, kind: catch, label: Paid, message: {name: paid, key: =ref}}]
"""
SLIPS = [("ORD-9315", "9315"), ("4711", "ORD-4711"), ("1042", "1024"), ("A17", "A71"), ("R-0042", "R-0402")]


def miss(world, key, **variables):
    world.engine.send_message("paid", key, variables)
    return world.engine.missed_messages("paid", 1)[0].number


def submit(client, dialog, **changes):
    [form] = Page(client.get(dialog)).all("//form")
    return client.post(form.get("hx-post"), dict(form.form_values()) | changes)


def test_slips_are_near_misses_from_both_sides(office, client_as):
    for number in range(60):
        office.start(ORDER, ref=f"ORD-{9280 + number}" if number != 35 else "1025")
    for awaited, sent in SLIPS:
        instance = office.start(ORDER, f"order-{awaited}", ref=awaited)
        miss(office, sent)
        assert [it.key for it in instance.why().messages] == [sent]
    rows = Page(client_as("viewer").get(url("messages"))).rows("messages")
    for (awaited, _), row in zip(reversed(SLIPS), rows, strict=True):
        assert f"Nearest: order-{awaited} waits for the key" in row


def test_other_orders_do_not_crowd_out_the_typo(world):
    instance = world.start(ORDER, ref="ORD-9315")
    typos = [miss(world, key) for key in ("ORD-3915", "9315")]
    for number in range(9100, 9314):
        world.engine.send_message("paid", f"ORD-{number}")
    assert set(typos) <= {it.number for it in instance.why().messages}


def test_a_resent_message_keeps_its_data_and_completes_one_order(world):
    instance = world.start(ORDER, ref="1042")
    number = miss(world, "1024", on=date(2030, 1, 31), sum=5)
    world.engine.resend_message(number, key=1042, variables={"sum": 6}, actor="kim")
    world.work()
    found = instance.variables()
    assert (instance.state, found["on"].exact, found["sum"].value) == (
        "completed",
        {"$date": "2030-01-31"},
        6,
    )
    assert (world.start(ORDER, ref="1024").state, world.engine.missed_messages()) == ("running", [])
    for act in (world.engine.resend_message, world.engine.discard_message):
        with pytest.raises(WorkflowError, match="has been resent already"):
            act(number)
        with pytest.raises(NotFound):
            act(10**30)


def test_a_message_that_found_its_order_meanwhile_is_not_sent_again(world):
    number = miss(world, "1024")
    world.start(ORDER, "rightful", ref="1024")
    with pytest.raises(WorkflowError, match="delivered to 'rightful' already"):
        world.engine.resend_message(number, key="1042")


def test_a_refused_resend_leaves_the_message(world):
    world.engine.send_message("paid", ttl=0)
    world.advance("1m")
    for ref in "ab":
        world.start(ORDER, ref=ref)
    [missed] = world.engine.missed_messages()
    with pytest.raises(WorkflowError, match="ambiguous"):
        world.engine.resend_message(missed.number)
    assert world.engine.missed_messages() == [missed]


def test_two_operators_send_it_to_two_orders_and_one_gets_it(office, client_as):
    first, second = office.start(ORDER, "first", ref="x"), office.start(ORDER, "second", ref="y")
    miss(office, "first", sum=5)
    kim, lee = client_as("operator", name="kim"), client_as("operator", name="lee")
    page = Page(kim.get(url("messages")))
    assert "has this key as its id, but waits for the key “x”" in page.text("messages")
    [dialog] = page.all("//*[@id='messages']//@data-dialog")
    assert "is sent again" in said(submit(kim, dialog, reason="Wrong reference"))
    assert "resent already" in said(submit(lee, dialog, key="y"))
    office.work()
    assert (first.get_variable("sum"), second.state) == (5, "running")
    assert "with the key x , in place of first paid Wrong reference" in Page(kim.get(url("audit"))).text(
        "audit"
    )


def test_send_on_the_instance_page_starts_with_the_near_miss(office, operator):
    instance = office.start(ORDER, "a", ref="ORD-9315")
    miss(office, "9315", sum=5)
    miss(office, "ORD-9316", sum=7)
    [dialog] = Page(operator.get(url("instance", "a"))).all("//button[.='Send']/@data-dialog")
    assert submit(operator, dialog).status_code == 204
    office.work()
    assert (instance.get_variable("sum"), [it.key for it in office.engine.missed_messages()]) == (
        5,
        ["ORD-9316"],
    )


def test_any_missed_message_of_the_awaited_name_is_reachable(office, operator):
    instance = office.start(ORDER, "a", ref="ORD-9315")
    miss(office, "transfer of Mr Smith", sum=5)
    [link] = Page(operator.get(url("instance", "a"))).all("//a[starts-with(., 'Missed messages')]/@href")
    [dialog] = Page(operator.get(link)).all("//*[@id='messages']//@data-dialog")
    submit(operator, dialog)
    office.work()
    assert instance.get_variable("sum") == 5


def test_discarding_takes_a_reason_and_an_operator(office, client_as):
    number, operator, program = miss(office, "1024"), client_as("operator"), client_as("worker")
    assert program.post(url("discard_message", number)).status_code == 403
    assert program.post(url("send"), {"name": "paid", "key": "mine", "missed": number}).status_code == 403
    assert (
        said(operator.post(url("discard_message", number), {"reason": "A test"}))
        == "The message is discarded."
    )
    assert office.start(ORDER, ref="1024").state == "running"
    assert "with the key 1024 paid A test" in Page(operator.get(url("audit"))).text("audit")


def test_over_rest(database, operator):
    instance, base = database.start(ORDER, ref="1042"), "/api/v1/messages/"
    numbers = [miss(database, key, sum=5) for key in ("1024", "junk")]

    def missed():
        return [it["number"] for it in operator.get(base, {"missed": "true"}).json()["results"]]

    def post(path, **body):
        return operator.post(base + path, body, content_type="application/json")

    assert missed() == numbers[::-1]
    assert post(f"{numbers[0]}/resend/", key="1042").json()["state"] == "resent"
    assert [post(f"{number}/discard/", reason="Junk").status_code for number in (*numbers, 0)] == [
        409,
        200,
        404,
    ]
    database.work()
    assert (instance.get_variable("sum"), missed()) == (5, [])


def test_a_missed_message_is_not_sent_to_a_wait_that_has_been_answered_meanwhile(office, operator):
    instalments = ORDER.replace("kind: catch", "kind: receive_task, loop: {max: 2}")
    instance = office.start(instalments, ref="ORD-4711")
    number = miss(office, "4711")
    dialog = url("compose") + f"?name=paid&key=ORD-4711&like={number}"
    [form] = Page(operator.get(dialog)).all("//form")
    office.engine.send_message("paid", "ORD-4711")
    office.work()
    assert "has changed since" in operator.post(form.get("hx-post"), dict(form.form_values())).text
    office.work()
    assert (instance.state, len(office.engine.missed_messages())) == ("running", 1)
    submit(operator, dialog)
    office.work()
    assert instance.state == "completed"


def test_of_two_that_wait_for_one_key_a_page_names_the_one_that_gets_the_message(office, operator):
    first, second = (office.start(ORDER, id_, ref="ORD-4711") for id_ in ("first", "second"))
    miss(office, "4711")
    assert "Nearest: first" in Page(operator.get(url("messages"))).rows("messages")[0]
    dialog = page_of(operator, second).dialog("Send to this instance…")
    assert not dialog.submit()
    assert "first waits for the same name and key" in dialog.text
    assert page_of(operator, first).dialog("Send to this instance…").submit()
    office.work()
    assert (first.state, second.state) == ("completed", "running")
