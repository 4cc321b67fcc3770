"""A small process and a decision, with some history, to backtest changes of."""

ORDER = """
id: order
nodes:
  - {id: placed, kind: start}
  - {id: price, kind: script_task, label: Price, expression: '{fee: 5}'}
  - {id: large, kind: exclusive_gateway, label: "Large?"}
  - {id: approve, kind: user_task, label: Approve}
  - {id: pay, kind: service_task, label: Pay, handler: pay, inputs: {sum: =amount}}
  - {id: done, kind: end, label: Done, output: {paid: =amount}}
edges:
  - placed -> price -> large
  - {source: large, target: approve, condition: amount > 100}
  - {source: large, target: pay, default: true}
  - approve -> pay -> done
"""
STRICTER = ORDER.replace("amount > 100", "amount > 15")

DISCOUNT = """
id: discount
name: Discount
hit_policy: first
inputs: [{expression: amount, type: number}]
outputs: [{name: rate, type: number}]
rules:
  - {when: ['>= 1000'], then: [3]}
  - {when: ['>= 100'], then: [2]}
  - {when: ['>= 10'], then: [1]}
"""
QUOTE = """
id: quote
nodes:
  - {id: asked, kind: start}
  - {id: decide, kind: business_rule_task, label: Decide, decision: discount}
edges: [asked -> decide]
"""


def edited(source, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    return source


def answer_all(world, *instances, **answers):
    """Completes every task that opens, an hour after the last."""
    world.work()
    while tasks := [task for it in instances for task in it.tasks()]:
        world.advance("1h")
        world.engine.complete_task(tasks[0].id, answers)
        world.work()


def orders(world, *amounts):
    """Instance `oN` has the Nth amount, and has ended."""
    world.handle("pay")
    world.deploy(ORDER)
    for number, amount in enumerate(amounts, 1):
        answer_all(world, world.engine.start("order", f"o{number}", {"amount": amount}))


def quotes(world, *amounts):
    world.engine.publish(DISCOUNT)
    world.deploy(QUOTE)
    for number, amount in enumerate(amounts, 1):
        world.engine.start("quote", f"q{number}", {"amount": amount})
    world.work()
