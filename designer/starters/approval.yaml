id: approval
name: Approval
variables:
  - {name: subject, type: string, required: true, description: What is being asked for}
nodes:
  - {id: requested, kind: start, label: Requested}
  - id: review
    kind: user_task
    label: Review request
    groups: [managers]
    inputs: {subject: =subject}
    form:
      - {name: approved, type: boolean, label: Approve, required: true}
      - {name: comment, type: long_text, label: Comment}
  - {id: overdue, kind: boundary, label: Two days, attached_to: review, interrupting: false, timer: {duration: 2d}}
  - {id: remind, kind: intent_task, label: Remind reviewer, inputs: {subject: =subject}}
  - {id: reminded, kind: end, label: Reminded}
  - {id: decision, kind: exclusive_gateway, label: "Approved?"}
  - {id: accepted, kind: end, label: Approved, output: approved}
  - {id: rejected, kind: end, label: Rejected, output: rejected}
edges:
  - requested -> review -> decision
  - {source: decision, target: accepted, label: "Yes", condition: approved}
  - {source: decision, target: rejected, label: "No", default: true}
  - overdue -> remind -> reminded
