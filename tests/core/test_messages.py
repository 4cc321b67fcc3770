import pytest

from tests.core.models import RACE, catch, process, throw
from workflow_engine import WorkflowError

PAYMENT = process("start -> before -> paid -> after", paid=catch(message={"name": "paid", "key": "order"}))
AT_ONCE = process("start -> paid -> after", paid=catch(message="paid"))


def test_a_message_finds_its_instance_by_name_and_key(start, world):
    first, second = start(PAYMENT, order=41), start(PAYMENT, order=42)
    first.do("before")
    second.do("before")
    world.engine.send_message("other", 41)
    world.engine.send_message("paid", "42", {"amount": 5}, actor="bank")
    world.work()
    assert (first.open, second.open, second.values["amount"]) == ([], ["after"], 5)
    assert second.seen("message.received")[0].data["by"] == "bank"


def test_a_key_that_is_null_is_an_incident(start):
    case = start(PAYMENT)
    case.do("before")
    assert (case.trouble, case.subscriptions()) == ([("expression", "paid")], [])


def test_a_message_without_a_key_goes_to_the_only_subscription_or_is_refused(start, world):
    first, second = start(AT_ONCE, "first"), start(AT_ONCE, "second")
    with pytest.raises(WorkflowError, match=r"ambiguous.*key"):
        world.engine.send_message("paid")
    first.send("paid")
    assert second.open == []
    world.engine.send_message("paid")
    world.work()
    assert second.open == ["after"]


@pytest.mark.parametrize(("waited", "left"), [("59m", ["after"]), ("61m", [])])
def test_a_message_waits_for_a_subscriber_until_its_time_is_up(start, world, waited, left):
    world.engine.send_message("paid", 7, ttl="1h")
    case = start(PAYMENT, order=7)
    world.advance(waited)
    case.do("before")
    assert case.open == left


def test_a_message_that_was_in_time_is_delivered_although_no_worker_ran(start, world):
    case = start(AT_ONCE)
    world.engine.send_message("paid", case.id, ttl="1m")
    world.clock.advance("1h")
    world.work()
    assert case.open == ["after"]


def test_a_message_is_delivered_once_and_deduplicated_by_its_id(start, world):
    case = start(process("start -> a -> b -> after", a=catch(message="m"), b=catch(message="m")))
    sent = []
    for _ in range(2):
        sent.append(world.engine.send_message("m", case.id, message_id="same"))
        world.work()
    assert (sent, case.snapshot().active_node_ids) == ([True, False], ["b"])


@pytest.mark.parametrize("keyed", [True, False])
@pytest.mark.parametrize("order", ["ab", "ba"])
def test_messages_sent_back_to_back_wait_for_their_subscriptions(start, world, order, keyed):
    case = start(process("start -> a -> b -> after", a=catch(message="a"), b=catch(message="b")))
    for name in order:
        world.engine.send_message(name, case.id if keyed else None)
    world.work()
    assert case.open == ["after"]


def test_kept_messages_arrive_in_the_order_of_sending(start, world):
    each = {"count": 3, "sequential": True, "collect": "n", "into": "got"}
    case = start(
        process("start -> before -> take", take={"kind": "receive_task", "message": "m", "for_each": each})
    )
    for n in (3, 1, 2):
        case.send("m", n=n)
    case.do("before")
    assert case.values["got"] == [3, 1, 2]


def test_the_loser_of_a_race_is_kept_for_a_later_subscription(start):
    nodes = {"race": RACE, "a": catch(message="a"), "b": catch(message="b"), "again": catch(message="a")}
    case = start(process("start -> before -> race -> a", "race -> b -> again -> after", **nodes))
    case.send("b")
    case.send("a")
    case.do("before")
    assert case.open == ["after"]


def test_a_message_starts_an_instance_at_its_own_start_event(world, everyone):
    world.deploy(process("start_a -> a", "start_b -> b", start_a={"message": "a"}, start_b={"message": "b"}))
    world.engine.send_message("b", variables={"n": 1})
    assert [(case.open, case.values) for case in everyone()] == [(["b"], {"n": 1})]


def test_the_order_of_sending_holds_across_a_deployment(world, everyone):
    world.engine.send_message("new", variables={"n": 1})
    world.deploy(process("start -> work", start={"message": "new"}))
    world.engine.send_message("new", variables={"n": 2})
    assert [case.values["n"] for case in everyone()] == [1, 2]


def test_a_waiting_instance_takes_a_message_before_a_start_event_does(world, everyone):
    more = catch(message={"name": "line", "key": "order"})
    world.deploy(process("start -> more -> after", start={"message": "line"}, more=more))
    for order in (1, 1, 2):
        world.engine.send_message("line", order, {"order": order})
    assert [(case.values["order"], case.open) for case in everyone()] == [(1, ["after"]), (2, [])]


def test_only_the_current_version_starts_instances(world, everyone):
    world.deploy(process("start -> old", start={"message": "a"}))
    world.deploy(process("start -> new", start={"message": "b"}))
    world.engine.send_message("a")
    world.engine.send_message("b")
    assert [case.open for case in everyone()] == [["new"]]


def test_a_receive_task_or_an_event_gateway_can_start_the_process(world, everyone):
    world.deploy(process("take -> taken", take={"kind": "receive_task", "message": "a", "instantiate": True}))
    nodes = {"race": {**RACE, "instantiate": True}, "b": catch(message="b"), "c": catch(message="c")}
    world.deploy(process("race -> b -> after_b", "race -> c -> after_c", id="q", **nodes))
    world.engine.send_message("a")
    world.engine.send_message("c")
    assert [case.open for case in everyone()] == [["taken"], ["after_c"]]


@pytest.mark.parametrize("kind", ["throw", "send_task", "end"])
def test_instances_send_each_other_messages(start, kind):
    receiver = start(AT_ONCE, "buyer")
    sending = throw(message={"name": "paid", "key": "to"}, inputs={"amount": 9}) | {"kind": kind}
    start(process("start -> tell", id="bank", tell=sending), to="buyer")
    assert (receiver.open, receiver.values) == (["after"], {"amount": 9})
