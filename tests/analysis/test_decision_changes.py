"""The differences between two versions of a file of decisions."""

import pytest

from tests.decisions.tables import DISCOUNT, PRICE
from workflow_engine.analysis import decision_changes
from workflow_engine.decisions import DecisionDefinition

FIRST_RULE = 'Order total >= 1000; tier "gold", "silver"; rate 0.15; note Large and loyal'


def sentences(*sources):
    return list(map(str, decision_changes.between(*map(DecisionDefinition.from_source, sources))))


@pytest.mark.parametrize(
    ("old", "new", "sentence"),
    [
        ("first", "collect", "Changed the hit policy from 'first' to 'collect'."),
        ("rules:", "rules:\n  - {when: [1, a], then: 2}", 'Added rule 1: Order total 1; tier "a"; rate 2.'),
        ("  - {when: ['>= 1000', [", "# [", f"Removed rule 1: {FIRST_RULE}."),
        ("rate, type: number", "rate", "Changed output 1: type from number to none."),
    ],
)
def test_one_change_is_one_sentence(old, new, sentence):
    assert sentences(DISCOUNT, DISCOUNT.replace(old, new)) == [sentence]


def test_decisions_come_and_go_and_are_named_where_there_are_several():
    assert sentences(PRICE, DISCOUNT) == ["Removed the decision 'price'."]
    assert sentences(DISCOUNT, PRICE.replace("[0]", "[1]")) == [
        "Added the decision 'price'.",
        "Changed rule 3 of 'Discount': rate from 0 to 1.",
    ]


def test_the_format_and_the_layout_do_not_count():
    assert sentences(PRICE, DecisionDefinition.from_yaml(PRICE).to_dmn()) == []
