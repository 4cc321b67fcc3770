"""A process and a decision with a little history, and drafts of both, for the tests of backtests."""

SHARE = """
id: share
name: Share
inputs: [{expression: amount, label: Amount, type: number}]
outputs: [{name: share, label: Share, type: number}]
rules:
  - {when: ['< 100'], then: [1]}
  - {when: ['[100..1000]'], then: [0.9]}
  - {when: ['> 1000'], then: [0.5]}
"""
CLAIM = """
id: claim
name: Claim
variables: [{name: amount, type: number, required: true}]
nodes:
  - {id: start, kind: start}
  - {id: rate, kind: business_rule_task, label: Find share, decision: share, into: share}
  - {id: large, kind: exclusive_gateway, label: "Large?"}
  - {id: approve, kind: user_task, label: Approve}
  - id: settle
    kind: subprocess
    label: Settle
    nodes: [{id: pay, kind: script_task, label: Pay, expression: amount * share, into: paid}]
  - {id: file, kind: task, label: File a copy}
  - {id: end, kind: end}
edges:
  - start -> rate -> large
  - {source: large, target: approve, condition: amount > 1000}
  - {source: large, target: settle, default: true}
  - approve -> settle -> file -> end
"""
STRICTER = (
    CLAIM.replace("amount > 1000", "amount > 500")
    .replace("  - {id: file, kind: task, label: File a copy}\n", "")
    .replace("settle -> file -> end", "settle -> end")
)
"""600 and 700 need an approval that nobody gave, 50 and 200 skip a task, and 2,000 still waits."""
MEANER = SHARE.replace("'< 100'", "'< 10'").replace("[100..1000]", "[10..1000]")
"""The first rule never fires, and 50 gets a smaller share."""
AMOUNTS = (50, 200, 600, 700, 2000)


def make_history(engine):
    engine.publish(SHARE)
    engine.publish(CLAIM)
    for amount in AMOUNTS:
        engine.start("claim", f"claim-{amount}", {"amount": amount})
