REVIEW = """
id: review
nodes:
  - {id: start, kind: start}
  - {id: check, kind: user_task}
  - {id: end, kind: end, output: done}
edges: [start -> check -> end]
"""

APPROVAL = """
id: approval
nodes:
  - {id: start, kind: start}
  - id: approve
    kind: user_task
    groups: [finance]
    form: [{name: limit, type: number, required: true, max: 100, default: 5}]
  - {id: end, kind: end}
edges: [start -> approve -> end]
"""

CHARGE = """
id: charge
nodes:
  - {id: start, kind: start}
  - {id: pay, kind: service_task, handler: payments.charge}
  - {id: declined, kind: boundary, attached_to: pay, error: DECLINED}
  - {id: tell, kind: intent_task, inputs: {to: ada}}
  - {id: end, kind: end}
  - {id: lost, kind: end, output: declined}
edges: [start -> pay -> tell -> end, declined -> lost]
"""

WAITS = """
id: waits
nodes:
  - {id: start, kind: start}
  - {id: paid, kind: catch, message: paid}
  - {id: opened, kind: catch, signal: opened}
  - {id: later, kind: catch, timer: {duration: 1h}}
  - {id: end, kind: end}
edges: [start -> paid -> opened -> later -> end]
"""

EVIDENCE = """
id: evidence
nodes:
  - {id: start, kind: start}
  - {id: write, kind: service_task, handler: write, inputs: {n: 1}, accept: result.ok}
  - {id: read, kind: service_task, handler: read, effect: none, verifies: write,
     inputs: {n: 1}, accept: result.ok}
  - {id: sign, kind: user_task}
  - {id: end, kind: end}
edges: [start -> write -> read -> sign -> end]
"""
