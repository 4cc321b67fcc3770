"""`instance.why()`, on both stores."""

import json

from workflow_engine import TaskRefused

PAYMENT = """
id: payment
nodes:
  - {id: start, kind: start}
  - {id: check, kind: user_task, label: Check, groups: [clerks]}
  - {id: late, kind: boundary, attached_to: check, timer: {duration: 2d}}
  - {id: paid, kind: catch, label: Paid, message: {name: payment-received, key: invoice}}
  - {id: end, kind: end}
edges: [start -> check -> paid -> end, late -> end]
"""
BRANCHES = """
id: branches
nodes:
  - {id: start, kind: start}
  - {id: fork, kind: inclusive_gateway, label: Fork}
  - {id: pack, kind: user_task, label: Pack}
  - {id: weigh, kind: user_task, label: Weigh, assignee: clerk}
  - {id: insure, kind: user_task, label: Insure}
  - {id: wrap, kind: user_task, label: Wrap}
  - {id: join, kind: inclusive_gateway, label: Join}
  - {id: end, kind: end}
edges:
  - start -> fork
  - {source: fork, target: pack, condition: amount > 0}
  - {source: fork, target: weigh, condition: amount > 100}
  - {source: fork, target: wrap, condition: gift}
  - pack -> join
  - weigh -> insure -> join
  - wrap -> join -> end
"""
CALL = """
id: call
nodes:
  - {id: start, kind: start}
  - {id: ship, kind: service_task, label: Ship, handler: ship, retry: {max_retries: 1, backoff: 1m}}
edges: [start -> ship]
"""


def at_payment(world, id="order-1", invoice="INV-2041"):
    instance = world.start(PAYMENT, id, invoice=invoice)
    instance.complete_task("check")
    return instance


def send(world, *arguments, **options):
    world.engine.send_message(*arguments, **options)
    world.work()


def test_a_user_task_names_its_people_and_what_may_interrupt_it(world):
    instance = world.start(PAYMENT, invoice="1")
    why = instance.why()
    [waiting] = why.waits
    assert why.summary == waiting.sentence == "Check waits for someone in clerks to complete it"
    assert waiting.details == ["Meanwhile late waits for the timer 2d"]
    assert waiting.task_id == instance.tasks()[0].id
    assert json.loads(json.dumps(why.to_dict()))["waits"][0]["waits_for"] == "person"


def test_the_summary_follows_the_lifecycle(world):
    instance = world.engine.create(world.deploy(PAYMENT), variables={"invoice": "1"})
    assert instance.why().summary == "It has not been started."
    instance.start()
    instance.suspend()
    assert instance.why().summary == "It is suspended. Nothing moves until it is resumed."
    instance.terminate("Ordered twice")
    assert (instance.why().summary, instance.why().waits) == ("It is terminated: Ordered twice", [])


def test_a_join_names_the_missing_branch_and_where_its_token_is(world):
    instance = world.start(BRANCHES, amount=150)
    instance.complete_task("pack")
    weigh, join = instance.why().waits
    assert weigh.sentence == "Weigh waits for clerk to complete it"
    assert join.sentence == "Join waits for Insure"
    assert [(it.source, it.tokens_at) for it in join.missing] == [("insure", ["weigh"])]


def test_a_gateway_shows_its_conditions_and_the_values_they_saw_then(world):
    instance = world.start(BRANCHES, amount=50)
    instance.set_variable("amount", 500)
    [choice] = instance.why().choices
    assert choice.sentence == "Fork chose Pack, because `amount > 0` was true"
    assert [(it.target, it.value, it.read, it.taken) for it in choice.branches] == [
        ("pack", True, {"amount": 50}, True),
        ("weigh", False, {"amount": 50}, False),
        ("wrap", None, {"gift": None}, False),
    ]


def test_a_gateway_without_a_way_out_and_its_retry_are_two_choices(world):
    instance = world.start(BRANCHES, amount=0)
    assert instance.why().summary.startswith("Fork is stopped by an incident: Fork has no way out")
    instance.set_variable("amount", 1)
    instance.retry("fork")
    assert [sum(b.taken for b in choice.branches) for choice in instance.why().choices] == [0, 1]


def test_a_call_waits_for_a_pause_a_retry_or_a_settlement(world):
    fates = [ConnectionError("Line dropped"), TaskRefused("Busy")]

    def ship(task):
        raise fates.pop()

    world.handle("ship", ship)
    world.engine.pause(handler="ship", reason="Carrier is down", actor="ops")
    instance = world.start(CALL)
    [paused] = instance.why().waits
    assert paused.sentence == "Ship waits because ops has paused the handler 'ship'"
    assert paused.details == ["Carrier is down"]

    world.engine.unpause(handler="ship")
    world.work()
    [retry] = instance.why().waits
    assert (retry.sentence, retry.details) == ("Ship waits for its next retry", ["Attempt 1 failed: Busy"])
    assert (retry.due - world.clock()).total_seconds() == 60

    world.advance("1m")
    assert instance.why().summary == "Ship waits to be settled: the outcome of attempt 2 of Ship is unknown"


def test_a_missing_worker_is_named(database):
    [waiting] = database.start(CALL).why().waits
    assert waiting.details == ["No worker is running. Start one with `interlock worker`."]


def test_a_missing_handler_is_named(memory):
    [waiting] = memory.start(CALL).why().waits
    assert waiting.details[0].startswith("No running worker has this handler")


def test_many_items_are_explained_by_a_few(world):
    instance = world.start("id: many\nnodes: [{id: sign, kind: user_task, for_each: {count: 40}}]")
    waits = instance.why().waits
    assert waits[1].sentence == "sign (item 2) waits for someone to complete it"
    assert (len(waits), waits[-1].others) == (5, 35)


def test_messages_show_the_subscription_that_they_missed(world):
    instance = at_payment(world)
    send(world, "payment-recieved", "INV-2041")
    send(world, "payment-received", "inv-2041")
    send(world, "payment-received", "something else entirely")
    assert {it.nearest.differs: it.nearest.sentence for it in instance.why().messages} == {
        "name": "Paid waits for 'payment-received', not 'payment-recieved'",
        "key": "Paid waits for the key 'INV-2041', not 'inv-2041'",
    }


def test_a_message_that_came_too_early_expired_and_the_next_was_delivered(world):
    instance = world.start(PAYMENT, invoice="INV-1")
    send(world, "payment-received", "INV-1", ttl="1m")
    world.advance("1h")
    instance.complete_task("check")
    [early] = instance.why().messages
    assert early.state == "expired"
    assert early.nearest.sentence == "Paid began to wait only after it had expired"

    send(world, "payment-received", "INV-1")
    assert instance.state == "completed"
    assert "The message 'payment-received' with the key 'INV-1' was delivered to this instance" in [
        it.sentence for it in instance.why().messages
    ]


def test_a_message_for_another_instance_is_no_near_miss(world):
    instance = at_payment(world, "order-1001", "order-1001")
    other = world.start(PAYMENT, "order-1002", invoice="order-1002")
    send(world, "payment-received", "order-1002")
    assert instance.why().messages == []
    [waiting] = other.why().messages
    assert waiting.nearest.sentence == "Paid takes such messages, but no token waits there"
