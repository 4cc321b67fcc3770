import pytest
from hypothesis import HealthCheck, settings

from tests.support.corpus import corpus_root

pytest_plugins = [
    "tests.support.browser",
    "tests.support.engines",
    "tests.support.events",
    "tests.support.mail",
    "tests.support.office",
    "tests.support.postgres",
    "tests.support.server",
    "tests.support.users",
    "tests.support.wheel",
]

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def corpus():
    """The folder of outside conformance material."""
    if root := corpus_root():
        return root
    pytest.skip("INTERLOCK_CORPUS is not set")
