id: blank
nodes:
  - {id: start, kind: start}
