"""The standard's conformance cases, and a file that Camunda 7 wrote."""

import json
from decimal import Decimal

import pytest

from tests.decisions.tables import decisions
from tests.support.corpus import corpus_files
from workflow_engine.decisions import DecisionDefinition

MODELS = [
    pytest.param(index.parent / entry["model"], entry["cases"], id=entry["model"])
    for index in corpus_files("dmn/cases.json")
    for entry in json.loads(index.read_bytes())
]


def value_of(typed):
    value = typed["value"]
    match typed["type"]:
        case "number":
            return Decimal(value)
        case "list":
            return list(map(value_of, value))
        case "context":
            return {name: value_of(entry) for name, entry in value.items()}
    return value


@pytest.mark.parametrize(("path", "cases"), MODELS)
def test_the_cases_pass_as_imported_and_after_each_conversion(path, cases):
    imported = DecisionDefinition.load(path)
    through_yaml = DecisionDefinition.from_yaml(imported.to_yaml())
    assert cases
    for source in (imported.source, imported.to_dmn(), through_yaml.source, through_yaml.to_dmn()):
        assert decisions(DecisionDefinition.from_source(source)) == decisions(imported)
        for case in cases:
            inputs = {name: value_of(typed) for name, typed in case["inputs"].items()}
            for name, expected in case["expected"].items():
                assert DecisionDefinition.from_source(source, name).evaluate(inputs).value == value_of(
                    expected
                )


def test_camunda_7s_decisions_find_each_other_and_keep_their_places(corpus):
    imported = DecisionDefinition.load(corpus / "vendor/camunda-bpm-examples/dinnerDecisions.dmn")
    result = imported.evaluate({"season": "Fall", "guestCount": 4, "guestsWithChildren": True})
    assert result.value == ["Aecht Schlenkerla Rauchbier", "Apple Juice", "Water"]
    assert [(each.decision, each.value) for each in result.required] == [("dish", "Spareribs")]
    assert decisions(DecisionDefinition.from_dmn(imported.to_dmn())) == decisions(imported)
    assert imported.decision.layout == (55, 153, 180, 80)
