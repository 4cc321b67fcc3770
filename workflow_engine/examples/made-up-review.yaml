id: made-up-review
name: Review of an expense claim (made up)
description: None of the claims that this decided is real. Press Publish to see a backtest.
hit_policy: first
inputs:
  - {expression: amount, label: Amount in euros, type: number}
  - {expression: category, label: Category, type: string}
outputs:
  - {name: review, label: Review, type: string}
rules:
  - {when: ['-', [Equipment]], then: ['"full"'], description: Equipment goes into the inventory}
  - {when: ['<= 50', '-'], then: ['"none"'], description: Too small to be worth a look}
  - {when: ['<= 80', [Meals]], then: ['"none"'], description: A day's meals}
  - {when: ['<= 300', '-'], then: ['"manager"']}
  - {when: ['-', '-'], then: ['"full"']}
