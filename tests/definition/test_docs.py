"""The reference names every key, and its examples are sound."""

import re
from pathlib import Path

import pytest

from workflow_engine.analysis import check
from workflow_engine.definition import ProcessDefinition, model

PAGE = (Path(__file__).parents[2] / "docs/definitions.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "text", re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL), ids=lambda text: text[:10]
)
def test_an_example_has_no_problem(text):
    assert check(ProcessDefinition.from_yaml(text)) == []


def test_every_key_kind_and_event_is_described():
    shapes = ["Process", "Variable", "Edge", "Node", "Timer", "ForEach", "Loop", "Retry", "FormField"]
    fields = [item for shape in shapes for item in getattr(model, shape).model_fields.items()]
    words = {field.alias or name for name, field in fields} | {*model.Kind, *model.EventType, *model.Effect}
    assert words - set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", PAGE)))) == set()
