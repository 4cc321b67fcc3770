# Long labels, five boundary events on one step, many branches, loops, and evidence across rows.
id: crowded
nodes:
  - {id: start, kind: start, label: A customer has sent in a complaint about a delivery}
  - {id: assess, kind: user_task, label: Assess}
  - {id: remind, kind: boundary, attached_to: assess, interrupting: false, label: After two working days, timer: {duration: 2d}}
  - {id: late, kind: boundary, attached_to: assess, label: No answer in a fortnight, timer: {duration: 14d}}
  - {id: withdrawn, kind: boundary, attached_to: assess, message: complaint-withdrawn}
  - {id: failed, kind: boundary, attached_to: assess, error: CUSTOMER_UNKNOWN}
  - {id: recalled, kind: boundary, attached_to: assess, label: Produktrückrufbenachrichtigung, signal: recall}
  - {id: nudge, kind: intent_task, label: Remind}
  - {id: nudged, kind: end}
  - {id: closed, kind: end, label: Closed without a decision}
  - {id: size, kind: exclusive_gateway, label: "How much does the customer ask for, and is it urgent?"}
  - {id: board, kind: user_task, label: Ask the board, requires: [assess]}
  - {id: manager, kind: user_task, label: Ask a manager, requires: [assess]}
  - {id: clerk, kind: user_task, label: Ask a clerk}
  - {id: agreed, kind: exclusive_gateway, label: 是否同意客户的赔偿要求}
  - {id: pay, kind: service_task, label: Pay, handler: pay, requires: [assess, board, clerk]}
  - {id: check, kind: service_task, label: Check, handler: check, verifies: pay, accept: result.paid}
  - {id: end, kind: end}
edges:
  - start -> assess -> size
  - remind -> nudge -> nudged
  - late -> closed
  - withdrawn -> closed
  - failed -> closed
  - recalled -> pay
  - {source: size, target: board, condition: amount > 100000 or customer.category = "wholesale" and urgent}
  - {source: size, target: manager, condition: amount > 1000}
  - {source: size, target: clerk, label: A small sum that a clerk may decide, condition: amount > 10}
  - {source: size, target: pay, default: true}
  - board -> agreed
  - manager -> agreed
  - clerk -> agreed
  - {source: agreed, target: pay, condition: agreed}
  - {source: agreed, target: assess, condition: not(complete)}
  - {source: agreed, target: closed, default: true}
  - pay -> check -> end
