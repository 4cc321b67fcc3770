"""Scenarios that were transcribed from other engines' test suites."""

import pytest

from tests.support.corpus import corpus_files
from workflow_engine.testing import Scenario


@pytest.mark.parametrize("durable", [False, pytest.param(True, marks=pytest.mark.django_db)])
@pytest.mark.parametrize("path", corpus_files("execution/*/*.yaml"), ids=lambda path: path.stem)
def test_scenario(path, durable):
    (scenario,) = Scenario.load(path)
    scenario.run(handlers={}, durable=durable)
