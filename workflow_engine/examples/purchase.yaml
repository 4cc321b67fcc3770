# Purchase to pay. People do everything but the payment, and nobody approves their own order.
id: purchase
name: Purchase to pay
description: Order goods or services. Finance also approves an order of more than €1,000.
title: ="Order for " + supplier
access: {start: [staff], withdraw: true}
form:
  - {name: supplier, required: true, max: 80, group: Supplier}
  - {name: contact, type: email, label: Their e-mail address, group: Supplier}
  - {name: offer, type: url, label: Link to their offer, group: Supplier}
  - &items
    name: items
    type: table
    required: true
    min: 1
    group: Order
    columns:
      - {name: item, required: true}
      - {name: quantity, type: number, required: true, min: 1, default: 1}
      - {name: price, type: money, label: Unit price, currency: EUR, required: true, min: 0.01}
  - &quote
    name: quote
    type: file
    description: An order of more than €1,000 needs one.
    required: =sum(for row in items return row.quantity * row.price.amount) > 1000
    group: Order
  - name: cost_centre
    type: choice
    required: true
    choices: &centres [{value: "4100", label: Office}, {value: "4200", label: IT}, {value: "4300", label: Workshop}]
    group: Order
  - {name: urgent, type: boolean, required: true, default: false, group: Approval}
  - name: needed_by
    type: date
    show_if: urgent
    required: true
    check: {rule: needed_by >= today(), message: That day has passed.}
    group: Approval
  - {name: approver, type: user, groups: [managers], required: true, group: Approval}
  - {name: policy, type: checkbox, label: I have no private interest in this supplier, required: true}
nodes:
  - {id: filed, kind: start, label: Filed}
  - id: add_up
    kind: script_task
    label: Add up the order
    expression: '{amount: round half up(sum(for row in items return row.quantity * row.price.amount), 2), currency: "EUR"}'
    into: total
  - id: first
    kind: user_task
    label: Manager's approval
    title: ="Approve " + supplier
    assignee: =approver
    groups: [managers]
    exclude: [=initiator]
    reassign: candidates
    priority: =if urgent then 80 else 50
    due: {working_days: 2, calendar: DE-BY}
    remind: [1d]
    escalate: {after: 1d, groups: [managers]}
    inputs: &order
      requested_by: =initiator
      supplier: =supplier
      offer: =offer
      items: =items
      total: =total
      quote: =quote
    form:
      - name: remark
        type: long_text
        description: The requester sees it only if you send the order back. To tell them why you reject it, write a comment.
        required: =decision != "approve"
      - name: decision
        type: outcome
        choices:
          - {value: approve, label: Approve}
          - {value: send_back, label: Send back}
          - {value: reject, label: Reject}
  - {id: decided, kind: exclusive_gateway, label: Decision}
  - id: revise
    kind: user_task
    label: Revise the order
    title: ="Revise the order for " + supplier
    assignee: =initiator
    reassign: never
    inputs: {remark: =remark, items: =items, quote: =quote}
    form: [*items, *quote]
  - id: second
    kind: user_task
    label: Finance's approval
    title: ="Approve " + supplier
    groups: [finance]
    exclude: [=initiator, '=completed by("first")']
    priority: 80
    due: {working_days: 3, calendar: DE-BY}
    inputs: *order
    form:
      - {name: cost_centre, type: choice, choices: *centres, read_only: true, default: =cost_centre}
      - {name: checked, type: choice, multiple: true, choices: [Budget, Supplier, Tax]}
      - {name: terms, type: choice, label: Payment terms, choices: '=if total.amount > 5000 then ["30 days", "60 days"] else ["14 days", "30 days"]'}
      - name: remark
        type: long_text
        description: The requester does not see it. To tell them, write a comment.
        required: =decision != "approve"
      - {name: decision, type: outcome, choices: [{value: approve, label: Approve}, {value: reject, label: Reject}]}
  - {id: confirmed, kind: exclusive_gateway, label: "Approved?"}
  - {id: rejected, kind: end, label: Rejected}
  - id: receive
    kind: user_task
    label: Confirm the delivery
    title: ="Confirm the delivery from " + supplier
    assignee: =initiator
    inputs: {items: =items, total: =total}
    form:
      - {type: note, text: '=supplier + " is paid as soon as you confirm."'}
      - {name: delivered_at, type: datetime, required: true}
      - {name: invoice, type: file, required: true}
      - name: invoiced
        type: money
        label: Invoiced amount
        currency: EUR
        required: true
        min: 0.01
        check: {rule: invoiced.amount <= total.amount, message: That is more than was approved.}
  - id: pay
    kind: service_task
    label: Pay the supplier
    handler: payments.pay
    effect: once
    inputs: {amount: =invoiced.amount}
  - {id: paid, kind: end, label: Paid}
edges:
  - filed -> add_up -> first -> decided
  - {source: decided, target: second, label: "Over €1,000", condition: decision = "approve" and total.amount > 1000}
  - {source: decided, target: receive, label: "Up to €1,000", condition: decision = "approve" and total.amount <= 1000}
  - {source: decided, target: revise, label: Sent back, condition: decision = "send_back"}
  - {source: decided, target: rejected, label: Rejected, default: true}
  - revise -> add_up
  - second -> confirmed
  - {source: confirmed, target: receive, label: "Yes", condition: decision = "approve"}
  - {source: confirmed, target: rejected, label: "No", default: true}
  - receive -> pay -> paid
