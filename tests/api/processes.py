REVIEW = """
id: review
nodes:
  - {id: start, kind: start}
  - {id: check, kind: user_task}
  - {id: end, kind: end, output: done}
edges: [start -> check -> end]
"""
