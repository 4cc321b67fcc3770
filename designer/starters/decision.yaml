id: decision
name: Untitled decision
inputs:
  - {expression: amount, label: Amount, type: number}
outputs:
  - {name: size, label: Size, type: string}
rules:
  - {when: ['< 1000'], then: [small]}
  - {when: ['>= 1000'], then: [large]}
