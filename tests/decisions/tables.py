"""Decisions for the tests to start from."""

import json

from workflow_engine.decisions import DecisionDefinition

DISCOUNT = """\
id: discount
name: Discount
hit_policy: first
inputs:
  - {expression: amount, label: Order total, type: number}
  - {expression: tier, type: string}
outputs:
  - {name: rate, type: number}
rules:
  - {when: ['>= 1000', [gold, silver]], then: [0.15], description: Large and loyal}
  - {when: ['>= 1000', '-'], then: [0.10]}
  - {when: ['-', '-'], then: [0]}
"""

PRICE = f"""\
id: price
requires: [discount]
expression: amount * (1 - discount)
---
{DISCOUNT}"""


def table(*rules, inputs=("x",), outputs=("y",), **keys):
    """A rule is its cells as YAML holds them, the inputs first."""
    width = len(inputs)
    rules = [{"when": rule[:width], "then": rule[width:]} for rule in rules]
    document = {"id": "t", "inputs": inputs, "outputs": outputs, "rules": rules} | keys
    return DecisionDefinition.from_yaml(json.dumps(document), strict=False)


def dmn(body, version="https://www.omg.org/spec/DMN/20191111/MODEL/"):
    camunda = 'xmlns:camunda="http://camunda.org/schema/1.0/dmn"'
    return (
        f'<definitions xmlns="{version}" {camunda} id="all" name="All" namespace="urn:t">{body}</definitions>'
    )


def decisions(definition):
    return {each.id: each.decision for each in (definition, *definition.companions)}
