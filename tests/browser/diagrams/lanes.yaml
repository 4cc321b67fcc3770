# Flows that change lanes in both directions, lanes and subprocesses within others, and a step without a lane.
id: lanes
name: Hiring
lanes:
  - {id: team, label: Team}
  - {id: office, label: Head office, lanes: [{id: people, label: Personnel}, {id: finance, label: Finance}]}
nodes:
  - {id: start, kind: start, label: A post is vacant, lane: team}
  - {id: describe, kind: user_task, label: Describe the post}
  - {id: fund, kind: user_task, label: Find the money, lane: finance}
  - {id: funded, kind: exclusive_gateway, label: "Funded?", lane: finance}
  - id: search
    kind: subprocess
    label: Search for candidates
    lane: people
    nodes:
      - {id: begin, kind: start}
      - id: round
        kind: subprocess
        nodes: [{id: open, kind: start}, {id: interview, kind: user_task}, {id: shut, kind: end}]
        edges: [open -> interview -> shut]
      - {id: finish, kind: end}
    edges: [begin -> round -> finish]
  - {id: slow, kind: boundary, attached_to: search, label: Three months, timer: {duration: P90D}, lane: people}
  - {id: end, kind: end, label: Hired, lane: team}
edges:
  - start -> describe -> fund -> funded
  - {source: funded, target: search, condition: budget >= salary}
  - {source: funded, target: describe, label: "No", default: true}
  - search -> end
  - slow -> describe
