id: order
name: Purchase order
access: {start: [staff]}
form:
  - {name: supplier, required: true, group: Supplier}
  - {name: contact, type: email, group: Supplier}
  - {name: site, type: url, label: Web site, group: Supplier}
  - {name: currency, type: choice, choices: [EUR, USD], default: EUR, required: true, group: Items}
  - name: items
    type: table
    required: true
    group: Items
    columns:
      - {name: article, required: true}
      - {name: quantity, type: number, min: 1, default: 1, required: true}
      - {name: price, type: money, currency: =currency, min: 0, required: true}
      - {name: sum, type: money, currency: =currency, read_only: true, default: =quantity * price.amount}
  - {name: total, type: money, currency: =currency, read_only: true, default: =sum(items.sum.amount), group: Items}
  - {type: note, text: Orders over 1000 need a second approval., show_if: total.amount > 1000, group: Items}
  - {name: urgent, type: checkbox, label: It is urgent}
  - {name: needed_by, type: datetime, required: true, show_if: urgent}
  - {name: why, type: long_text, label: Why it is urgent, show_if: urgent, default: A machine is down}
  - {name: quotes, type: file, multiple: true}
  - {name: buyer, type: user}
  - {name: watchers, type: user, multiple: true}
  - {name: centre, type: choice, label: Cost centre, choices: '=if urgent then ["Repairs", "Plant"] else ["Office", "Plant"]'}
  - {name: tags, type: choice, multiple: true, choices: [{value: it, label: IT}, {value: lab, label: Laboratory}]}
  - {name: policy, type: checkbox, label: I have read the policy, required: true}
nodes:
  - {id: start, kind: start}
  - id: approve
    kind: user_task
    label: Approve the order
    description: Check the prices against the quotes.
    inputs: {supplier: =supplier, items: =items, total: =total, quotes: =quotes}
    form:
      - name: granted
        type: money
        currency: [EUR, USD]
        default: =total
        check: {rule: granted.amount <= total.amount, message: Grant no more than was asked for.}
      - {name: comment, type: long_text, required: =decision != "approve"}
      - {name: advice, show_if: decision = "back"}
      - name: decision
        type: outcome
        choices: [{value: approve, label: Approve}, {value: reject, label: Reject}, {value: back, label: Send back}]
  - {id: again, kind: exclusive_gateway}
  - {id: end, kind: end}
edges:
  - start -> approve -> again
  - {source: again, target: approve, condition: decision = "back"}
  - {source: again, target: end, default: true}
