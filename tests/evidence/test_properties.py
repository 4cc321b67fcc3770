"""No stage starts on stale evidence, none starts again while unknown, and the offers lead to an end."""

import pytest

from tests.evidence.family_walk import FamilyWalk
from tests.evidence.models import MODELS
from tests.evidence.walk import Walk


@pytest.mark.parametrize("seed", range(4 * len(MODELS)))
def test_in_memory(memory, seed):
    Walk(memory, seed).run()


@pytest.mark.parametrize("seed", range(100, 100 + len(MODELS)))
def test_on_the_database(database, seed):
    Walk(database, seed).run()


@pytest.mark.parametrize("seed", range(4 * len(MODELS)))
def test_with_parts_in_subprocesses_and_calls(memory, seed):
    FamilyWalk(memory, seed).run()


@pytest.mark.parametrize("seed", range(100, 100 + len(MODELS), 2))
def test_with_parts_in_subprocesses_and_calls_on_the_database(database, seed):
    FamilyWalk(database, seed).run()
