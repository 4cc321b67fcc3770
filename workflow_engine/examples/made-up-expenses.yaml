# The demo makes up a few months of history for this process.
id: made-up-expenses
name: Expense claims (made up)
description: None of these claims is real. Press Publish to see a backtest.
title: =category + " for €" + string(amount) + " (made up)"
target: {working_days: 5, calendar: DE-BY}
variables:
  - {name: amount, type: number, required: true}
  - {name: category, type: string, default_value: Travel}
  - {name: department, type: string, default_value: Sales}
  - {name: by_post, type: boolean, default_value: false, description: The receipts come by post}
nodes:
  - {id: claimed, kind: start, label: Claimed}
  - {id: posted, kind: exclusive_gateway, label: "Receipts by post?"}
  - {id: receipts, kind: receive_task, label: Wait for the receipts, message: receipts-arrived}
  - {id: too_late, kind: boundary, attached_to: receipts, label: Four weeks, timer: {duration: 28d}}
  - {id: lapsed, kind: end, label: Lapsed}
  - {id: choose, kind: business_rule_task, label: Choose the review, decision: made-up-review, into: review}
  - {id: needed, kind: exclusive_gateway, label: "Review?"}
  - id: check
    kind: user_task
    label: Check the receipts
    groups: [staff]
    exclude: [=initiator]
    due: {working_days: 1, calendar: DE-BY}
    inputs: &claim {amount: =amount, category: =category}
    form: [{name: complete, type: boolean, label: The receipts are complete, required: true}]
  - {id: checked, kind: exclusive_gateway, label: "Complete?"}
  - id: correct
    kind: user_task
    label: Correct the claim
    assignee: =initiator
    form: [{name: amount, type: number, required: true, min: 1}]
  - id: approve
    kind: user_task
    label: Manager's approval
    groups: [managers]
    due: {working_days: 2, calendar: DE-BY}
    inputs: *claim
    form: &approval [{name: approved, type: boolean, label: Approve, required: true}]
  - {id: decided, kind: exclusive_gateway, label: "Approved?"}
  - id: confirm
    kind: user_task
    label: Finance's approval
    groups: [finance]
    exclude: ['=completed by("approve")']
    due: {working_days: 2, calendar: DE-BY}
    inputs: *claim
    form: *approval
  - {id: confirmed, kind: exclusive_gateway, label: "Confirmed?"}
  - {id: rejected, kind: end, label: Rejected}
  - id: refund
    kind: service_task
    label: Refund
    handler: expenses.refund
    effect: once
    inputs: {amount: =amount}
    outputs: {reference: =result.reference}
  - {id: refunded, kind: end, label: Refunded}
edges:
  - claimed -> posted
  - {source: posted, target: receipts, label: "Yes", condition: by_post}
  - {source: posted, target: choose, label: "No", default: true}
  - receipts -> choose -> needed
  - too_late -> lapsed
  - {source: needed, target: refund, label: None, condition: review = "none"}
  - {source: needed, target: approve, label: Manager, condition: review = "manager"}
  - {source: needed, target: check, label: Full, default: true}
  - check -> checked
  - {source: checked, target: approve, label: "Yes", condition: complete}
  - {source: checked, target: correct, label: "No", default: true}
  - correct -> check
  - approve -> decided
  - {source: decided, target: confirm, label: "Over €1,000", condition: approved and amount > 1000}
  - {source: decided, target: refund, label: "Up to €1,000", condition: approved and amount <= 1000}
  - {source: decided, target: rejected, label: "No", default: true}
  - confirm -> confirmed
  - {source: confirmed, target: refund, label: "Yes", condition: approved}
  - {source: confirmed, target: rejected, label: "No", default: true}
  - refund -> refunded
