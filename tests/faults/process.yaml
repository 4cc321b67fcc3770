id: faults
nodes:
  - {id: start, kind: start}
  - {id: fork, kind: parallel_gateway}
  - {id: charge, kind: service_task, handler: faults.once}
  - {id: book, kind: service_task, handler: faults.book}
  - {id: reserve, kind: service_task, handler: faults.idempotent, retry: {max_retries: 100}}
  - {id: write, kind: service_task, handler: faults.once, inputs: {}, accept: result.ok}
  - id: verify
    kind: service_task
    handler: faults.look_up
    verifies: write
    inputs: {key: =attempt.idempotency_key}
    retry: {max_retries: 100}
    accept: result.ok
  - {id: notify, kind: intent_task, inputs: {}, requires: [verify]}
  - {id: paid, kind: catch, message: paid}
  - {id: moment, kind: catch, timer: {duration: PT0.1S}}
  - {id: payout, kind: call_activity, process: faults-relay, outputs: {}}
  - {id: hurried, kind: call_activity, process: faults-tip, outputs: {}}
  - {id: late, kind: boundary, attached_to: hurried, timer: {duration: PT0.5S}}
  - {id: either, kind: exclusive_gateway}
  - {id: join, kind: parallel_gateway}
  - {id: end, kind: end}
edges:
  - start -> fork -> charge -> book -> reserve -> join -> end
  - fork -> write -> verify -> notify -> join
  - fork -> paid -> moment -> join
  - fork -> payout -> join
  - fork -> hurried -> either -> join
  - late -> either
---
id: faults-relay
nodes: [{id: relay, kind: call_activity, process: faults-payout}]
---
id: faults-payout
nodes: [{id: pay, kind: service_task, handler: faults.once}]
---
id: faults-tip
nodes: [{id: tip, kind: service_task, handler: faults.once}]
