"""The manual's examples pass the checks, with the settings that it shows beside them."""

import re
import shlex

import pytest

from tests.support.server import ROOT
from workflow_engine import ProcessDefinition, WorkflowEngine


@pytest.mark.parametrize("name", ["http-task", "email"])
def test_an_example_has_no_problem(name, monkeypatch):
    page = (ROOT / f"docs/{name}.md").read_text(encoding="utf-8")
    for variable, value in re.findall(r"^export (\w+)=(.*)", page, re.MULTILINE):
        monkeypatch.setenv(variable, *shlex.split(value))
    [source] = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert WorkflowEngine.in_memory().check(ProcessDefinition.from_yaml(source)) == []


def test_the_built_in_process_has_no_problem(settings):
    settings.INTERLOCK_EMAIL_FROM = "flows@shop.invalid"
    delivery = ProcessDefinition.load(ROOT / "workflow_engine/connectors/email/delivery.yaml")
    assert WorkflowEngine.in_memory().check(delivery) == []
